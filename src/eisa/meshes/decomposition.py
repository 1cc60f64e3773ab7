"""Convex decomposition by CoACD, cached on disk. MuJoCo collides with a mesh's hull, which puts a lid on a mug."""

import hashlib
import json
import logging
import os
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from eisa.geometry.transform import Array
from eisa.meshes.surface import Surface

MAX_HULL_VERTICES = 128
THRESHOLD = 0.04  # the concavity that a part may keep, as a share of half the mesh's longest side
SEARCH = {"seed": 0, "mcts_iterations": 60, "mcts_nodes": 15}

log = logging.getLogger("eisa.meshes")


@dataclass(frozen=True, eq=False)
class ConvexPart:
    vertices: Array
    volume: float

    @classmethod
    def around(cls, points: Array) -> "ConvexPart":
        hull = ConvexHull(points, qhull_options=f"Q9 Q12 TA{MAX_HULL_VERTICES - 4}")  # the farthest points first
        return cls(points[hull.vertices], float(ConvexHull(points).volume))


def convex_parts(surface: Surface, max_parts: int = 32, threshold: float = THRESHOLD) -> list[ConvexPart]:
    """At most `max_parts` convex solids that together have the shape of a surface that is not flat.

    Raises `ValueError` with the rest of a sentence that begins with the mesh's name.
    """
    if max_parts == 1 or surface.is_convex:
        return [ConvexPart.around(surface.vertices)]
    key = json.dumps([surface.digest, max_parts, threshold, SEARCH, version("coacd")])
    file = _cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
    with suppress(OSError, ValueError, TypeError, QhullError):  # a damaged entry is made again
        return _read_entry(file)
    clouds = _decompose(surface, max_parts, threshold)
    with suppress(OSError):  # a cache that cannot be written costs only time
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=file.parent, suffix=".part", delete=False) as stream:
            json.dump([cloud.tolist() for cloud in clouds], stream)
        Path(stream.name).replace(file)
    return [ConvexPart.around(cloud) for cloud in clouds]


@lru_cache(maxsize=256)
def _read_entry(file: Path) -> list[ConvexPart]:
    if not (clouds := json.loads(file.read_bytes())):
        raise ValueError("the entry is empty")
    return [ConvexPart.around(np.array(cloud, float)) for cloud in clouds]


@lru_cache(maxsize=16)
def _decompose(surface: Surface, max_parts: int, threshold: float) -> list[Array]:
    import coacd

    # A warning, since that is the level which Python shows unasked, and the wait needs a reason.
    log.warning("splitting %s into convex parts (%d triangles); this is done once", surface.name, len(surface.faces))
    coacd.set_log_level("off")  # it writes to standard output
    mesh = coacd.Mesh(surface.vertices, surface.faces)
    parts = coacd.run_coacd(mesh, threshold=threshold, max_convex_hull=max_parts, **SEARCH)
    # Remeshing an open surface swells it, which would leave the object sunk into its support.
    low, high = surface.vertices.min(axis=0), surface.vertices.max(axis=0)
    clouds = [np.array(vertices, float).clip(low, high) for vertices, _ in parts]
    clouds = [cloud for cloud in clouds if np.linalg.matrix_rank(cloud - cloud[0], tol=1e-6 * np.ptp(cloud)) == 3]
    if not clouds:
        raise ValueError("cannot be split into convex parts; repair it, or give its convex hull")
    return clouds


def _cache_folder() -> Path:
    default = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or default) / "eisa" / "hulls"
