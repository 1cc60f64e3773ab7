"""Rigid transforms, convex solids, regions and support relations, in meters and radians."""
