"""Planar pushing: what slides, where it may end, the room that it has, and its route."""
