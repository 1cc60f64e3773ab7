"""Scenes from plain MJCF or `env.yaml`, and the manifest of what they hold."""

from eisa.scene.entities import owner_of_geoms
from eisa.scene.loader import Scene, load_scene

__all__ = ["Scene", "load_scene", "owner_of_geoms"]
