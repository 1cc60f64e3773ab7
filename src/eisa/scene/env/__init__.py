"""`env.yaml`: a list of objects, and how they vary from seed to seed."""

from eisa.scene.env.reader import read_env

__all__ = ["read_env"]
