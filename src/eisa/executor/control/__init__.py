"""The controllers of arms, grippers and bases, which make a command in each period, and their manager."""
