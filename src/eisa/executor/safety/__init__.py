"""The safety envelope (A.7): whether it can be enforced, what it means for a plan, and its watch at each tick."""
