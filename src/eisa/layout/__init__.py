"""An observed world in the terms of everyday speech, and goals in the same terms."""
