"""Policies that LeRobot trained: finding a checkpoint, what it was trained with, and running it."""
