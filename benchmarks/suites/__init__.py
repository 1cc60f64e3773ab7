"""Runs LIBERO, robosuite and Meta-World from their own packages, and scores by their own checks."""
