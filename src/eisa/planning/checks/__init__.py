"""Feasibility checks that refuse a step whatever motion is chosen for it."""
