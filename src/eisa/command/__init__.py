"""Level 1: who may ask for what, and from a sentence to the goals that it means."""
