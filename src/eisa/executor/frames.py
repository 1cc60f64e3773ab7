"""Frames, under the executor's name for them."""

from eisa.geometry.frames import BASE, Frames, frame_entity

__all__ = ["BASE", "Frames", "frame_entity"]
