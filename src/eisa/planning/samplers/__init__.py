"""Candidate grasps, placements, push poses and base poses, best first."""
