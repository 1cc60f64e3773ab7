"""Scores a learned policy over many seeds."""
