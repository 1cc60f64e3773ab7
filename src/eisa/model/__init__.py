"""A scene and a robot assembled into one MuJoCo model, with the indices that find things in it."""

from eisa.model.assembly import Assembly, assemble

__all__ = ["Assembly", "assemble"]
