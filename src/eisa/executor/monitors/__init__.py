"""Checks that run at each control tick while the robot moves."""
