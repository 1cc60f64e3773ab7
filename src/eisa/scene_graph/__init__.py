"""Levels 1 and 2: an observed world in the terms of everyday speech, and goals in the same terms."""
