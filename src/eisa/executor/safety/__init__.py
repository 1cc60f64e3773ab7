"""The safety envelope (A.7): whether it can be enforced, its path constraints, and its monitoring at each tick."""
