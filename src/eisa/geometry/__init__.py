"""Rigid transforms and convex solids, in metres and radians."""
