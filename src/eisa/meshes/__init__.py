"""The one mesh loader, for scenes, parts and robots: finding files, reading them, and convex decomposition."""

from eisa.meshes.decomposition import MAX_HULL_VERTICES, ConvexPart, convex_parts
from eisa.meshes.geoms import COLLISION_GROUP, VISUAL_GROUP, copy_geom, decompose_geom, split_geom
from eisa.meshes.loader import load_meshes, mesh_surface
from eisa.meshes.paths import resolve_asset
from eisa.meshes.reader import read_surface, read_visuals
from eisa.meshes.surface import Surface
from eisa.meshes.visuals import Visual, add_visual

__all__ = [
    "COLLISION_GROUP",
    "MAX_HULL_VERTICES",
    "VISUAL_GROUP",
    "ConvexPart",
    "Surface",
    "Visual",
    "add_visual",
    "convex_parts",
    "copy_geom",
    "decompose_geom",
    "load_meshes",
    "mesh_surface",
    "read_surface",
    "read_visuals",
    "resolve_asset",
    "split_geom",
]
