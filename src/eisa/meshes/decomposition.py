"""Convex decomposition, cached on disk. MuJoCo collides with a mesh's hull, which puts a lid on a mug."""

import hashlib
import json
import logging
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from eisa._util.caches import cache_folder
from eisa.geometry.transform import Array
from eisa.meshes.plane_cuts import cut_into_convex
from eisa.meshes.surface import Surface

MAX_HULL_VERTICES = 128
COACD = {"threshold": 0.04, "seed": 0, "mcts_iterations": 60, "mcts_nodes": 15}
CUTTING_REVISION = 1  # raise it when `cut_into_convex` changes, since its results are cached

log = logging.getLogger("eisa.meshes")


@dataclass(frozen=True, eq=False)
class ConvexPart:
    """One convex hull of a decomposition."""

    vertices: Array
    volume: float

    @classmethod
    def around(cls, points: Array) -> "ConvexPart":
        """The hull of these points, with at most `MAX_HULL_VERTICES`."""
        hull = ConvexHull(points, qhull_options=f"Q9 Q12 TA{MAX_HULL_VERTICES - 4}")  # the farthest points first
        return cls(points[hull.vertices], float(ConvexHull(points).volume))


_UNSAVED: dict[Path, list[ConvexPart]] = {}


def convex_parts(surface: Surface, max_parts: int = 32) -> list[ConvexPart]:
    """Decomposes by CoACD into few and plump parts, to about 2% of the size. That takes seconds, or minutes for a scan.

    The surface must not be flat. Raises `ValueError` with the rest of a sentence that begins with the mesh's name.
    """
    if max_parts == 1 or surface.is_convex:
        return [ConvexPart.around(surface.vertices)]
    return _cached(surface, [max_parts, COACD, version("coacd")], lambda: _run_coacd(surface, max_parts))


def close_fitting_parts(surface: Surface, tolerance: float, max_parts: int) -> list[ConvexPart]:
    """Decomposes by plane cuts, to a tolerance in the mesh's units: exact for flat walls, and within a second.

    A mesh that already is a set of convex solids, as a decomposition saved in one file is, gives just those.
    """

    def cut() -> list[Array]:
        pieces = surface.components()
        if 1 < len(pieces) <= max_parts and all(not piece.is_flat and piece.is_convex for piece in pieces):
            return [piece.vertices for piece in pieces]
        return cut_into_convex(surface, tolerance, max_parts)

    return _cached(surface, [max_parts, tolerance, CUTTING_REVISION], cut)


def _cached(surface: Surface, settings: list[object], decompose: Callable[[], list[Array]]) -> list[ConvexPart]:
    key = json.dumps([surface.digest, *settings])
    file = cache_folder("hulls") / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
    with suppress(OSError, ValueError, TypeError, QhullError):  # a damaged entry is made again
        return _read_entry(file)
    if file in _UNSAVED:
        return _UNSAVED[file]
    # A warning, since that is the level which Python shows unasked, and the wait needs a reason.
    log.warning("splitting %s into convex parts (%d triangles); this is done once", surface.name, len(surface.faces))
    clouds = decompose()
    parts = [ConvexPart.around(cloud) for cloud in clouds]
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=file.parent, suffix=".part", delete=False) as stream:
            json.dump([cloud.tolist() for cloud in clouds], stream)
        Path(stream.name).replace(file)
    except OSError:  # a cache that cannot be written costs only time
        _UNSAVED[file] = parts
    return parts


@lru_cache(maxsize=256)
def _read_entry(file: Path) -> list[ConvexPart]:
    if not (clouds := json.loads(file.read_bytes())):
        raise ValueError("the entry is empty")
    return [ConvexPart.around(np.array(cloud, float)) for cloud in clouds]


def _run_coacd(surface: Surface, max_parts: int) -> list[Array]:
    import coacd

    coacd.set_log_level("off")  # it writes to standard output
    mesh = coacd.Mesh(surface.vertices, surface.faces)
    parts = coacd.run_coacd(mesh, max_convex_hull=max_parts, **COACD)
    # Remeshing an open surface swells it, which would leave the object sunk into its support.
    low = surface.vertices.min(axis=0)
    high = surface.vertices.max(axis=0)
    clouds = [np.array(vertices, float).clip(low, high) for vertices, _ in parts]
    clouds = [cloud for cloud in clouds if np.linalg.matrix_rank(cloud - cloud[0], tol=1e-6 * np.ptp(cloud)) == 3]
    if not clouds:
        raise ValueError("cannot be split into convex parts; repair it, or give its convex hull")
    return clouds
