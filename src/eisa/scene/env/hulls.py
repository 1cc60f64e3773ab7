"""Reads mesh files, and splits concave ones into convex parts: MuJoCo would put an unseen lid on a mug."""

import hashlib
import json
import os
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from io import BytesIO
from pathlib import Path

import numpy as np
import trimesh
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, QhullError

from eisa.geometry.transform import Array
from eisa.scene.mjcf import MOST_HULL_VERTICES

SUFFIXES = (".obj", ".stl", ".glb")
MOST_BYTES = 64 * 1024 * 1024
MOST_FACES = 1_000_000
CONVEX_FILL = 0.98  # of its hull's volume
COACD = {"threshold": 0.04, "seed": 0, "mcts_iterations": 60, "mcts_nodes": 15}


@dataclass(frozen=True, eq=False)
class Surface:
    vertices: Array
    faces: NDArray[np.int64]
    convex: bool
    digest: str


@dataclass(frozen=True, eq=False)
class Hull:
    vertices: Array
    volume: float


def read_surface(file: Path) -> Surface:
    """Raises `ValueError` with the rest of a sentence that begins with the file's name."""
    if file.suffix.lower() not in SUFFIXES:
        raise ValueError(f"is none of {', '.join(SUFFIXES)}; convert it, or list MJCF and URDF under articulation")
    try:
        if (size := file.stat().st_size) > MOST_BYTES:
            raise ValueError(f"has {size >> 20} MiB, over the limit of {MOST_BYTES >> 20}; simplify it")
        return _surface(file.read_bytes(), file.suffix.lower()[1:])
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None


@lru_cache(maxsize=16)
def _surface(content: bytes, kind: str) -> Surface:
    if kind == "obj":  # its comments and names come in any encoding, and its numbers in ASCII
        content = content.decode("ascii", "ignore").encode()
    try:
        loaded = trimesh.load_scene(BytesIO(content), file_type=kind, skip_materials=True, process=False)
        triangles = loaded.triangles if any(hasattr(each, "faces") for each in loaded.geometry.values()) else []
    except Exception:  # trimesh's parsers raise whatever their input leads them to
        raise ValueError(f"is not a readable {kind.upper()} file; export it again") from None
    if not 0 < len(triangles) <= MOST_FACES:
        raise ValueError(f"has {len(triangles):,} triangles, and needs 1 to {MOST_FACES:,}; export it again")
    if not np.isfinite(triangles).all():
        raise ValueError("has a vertex that is not finite; export it again")
    mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles))  # joins the vertices that faces share
    try:
        volume = ConvexHull(mesh.vertices).volume
    except QhullError:
        raise ValueError("is flat, so it has no volume; give it a thickness") from None
    convex = bool(mesh.is_watertight and CONVEX_FILL < abs(mesh.volume) / volume < 2 - CONVEX_FILL)
    return Surface(np.array(mesh.vertices), np.array(mesh.faces), convex, hashlib.sha256(content).hexdigest())


@lru_cache(maxsize=16)
def convex_parts(surface: Surface, most: int) -> list[Hull]:
    if surface.convex or most == 1:
        return [_hull(surface.vertices)]
    key = json.dumps([surface.digest, most, COACD, version("coacd")])
    file = _cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
    with suppress(OSError, ValueError, TypeError, QhullError):  # a damaged entry is made again
        if parts := [_hull(np.array(each, float)) for each in json.loads(file.read_bytes())]:
            return parts
    clouds = _decompose(surface, most)
    with suppress(OSError):  # a cache that cannot be written costs only time
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=file.parent, suffix=".part", delete=False) as stream:
            json.dump([cloud.tolist() for cloud in clouds], stream)
        Path(stream.name).replace(file)
    return [_hull(cloud) for cloud in clouds]


def _decompose(surface: Surface, most: int) -> list[Array]:
    import coacd

    coacd.set_log_level("off")  # it writes to standard output
    parts = coacd.run_coacd(coacd.Mesh(surface.vertices, surface.faces), max_convex_hull=most, **COACD)
    clouds = [np.array(vertices, float) for vertices, _ in parts]
    clouds = [cloud for cloud in clouds if np.linalg.matrix_rank(cloud - cloud[0], tol=1e-6 * np.ptp(cloud)) == 3]
    if not clouds:
        raise ValueError("cannot be split into convex parts; repair it, or set collision.approximation: convex_hull")
    # Remeshing an open surface swells it, which would leave the object sunk into its support.
    return [cloud.clip(surface.vertices.min(axis=0), surface.vertices.max(axis=0)) for cloud in clouds]


def _hull(points: Array) -> Hull:
    hull = ConvexHull(points, qhull_options=f"Q9 TA{MOST_HULL_VERTICES - 4}")  # adds the farthest points first
    return Hull(points[hull.vertices], float(ConvexHull(points).volume))


def _cache_folder() -> Path:
    default = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or default) / "eisa" / "hulls"
