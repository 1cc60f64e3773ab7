"""A body's solid geoms as its file gives them, before any concave mesh was split into parts."""

from typing import NamedTuple

import mujoco

from eisa.meshes.geoms import SPLIT_MARK
from eisa.scene.body_tree import welded_below
from eisa.scene.solidity import is_solid


class FileGeom(NamedTuple):
    """A geom of the file: its name and its body's, if any, and the indices of the entity's shapes that stand for it."""

    names: set[str]
    shapes: list[int]


def file_geoms(spec: mujoco.MjSpec, entity: str) -> list[FileGeom]:
    """An entity's solid geoms in the file's order: its body's own, and then those of the bodies welded to it."""
    found: list[FileGeom] = []
    shape_count = 0
    root = spec.body(entity)
    for body in (root, *welded_below(root)):
        sources: dict[str | int, FileGeom] = {}
        for index, geom in enumerate(body.geoms):
            is_split = geom.info.startswith(SPLIT_MARK)
            if not (is_split or is_solid(geom)):
                continue
            names = {geom.name, body.name} - {""}
            source = sources.setdefault(geom.info if is_split else index, FileGeom(names, []))
            if is_solid(geom):
                source.shapes.append(shape_count)
                shape_count += 1
        found += sources.values()
    return found
