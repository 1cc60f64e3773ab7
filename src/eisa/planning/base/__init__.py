"""Path planning for a mobile base, in SE(2)."""
