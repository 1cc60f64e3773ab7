"""Levels 1 and 2: the scene graph of an observed world, and goal predicates over it."""
