"""The controllers that turn timed trajectories into a command for each control period."""
