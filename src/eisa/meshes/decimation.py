"""Quadric decimation of what is only rendered, to a tolerance. Results are cached on disk."""

import hashlib
import math
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from eisa._util.caches import cache_folder
from eisa.geometry.transform import Array
from eisa.meshes.surface import dimensions
from eisa.meshes.visuals import Visual

FEWEST_FACES = 12
SEARCH_STEPS = 6  # of a bisection for the fewest faces that keep to the tolerance
SAMPLES = 8000  # of each surface, by which its distance from the other is measured
PROBES = 1000
WITHIN_SHARE = 0.97  # of each surface must be within the tolerance of the other
CELL = 1.5  # times the tolerance: vertices that share such a cell are joined first
UNIT = 50  # times the tolerance. The library's thresholds are absolute, and in this unit they rise gradually
REVISION = 2  # raise it when the method changes, since its results are cached


def decimated(visual: Visual, tolerance_m: float) -> Visual:
    """The same surface in about as few triangles as keep it within the tolerance. A texture keeps its seams."""
    if len(visual.faces) <= 2 * FEWEST_FACES:
        return visual
    key = hashlib.sha256(repr((REVISION, version("fast-simplification"), tolerance_m)).encode())
    for array in (visual.vertices, visual.faces, *(() if visual.uv is None else (visual.uv,))):
        key.update(array.tobytes())
    file = cache_folder("decimated") / f"{key.hexdigest()}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(file) as entry:
        return replace(visual, vertices=entry["vertices"], faces=entry["faces"], uv=entry.get("uv"))
    result = _fewest_faces(_welded(visual), tolerance_m)
    with suppress(OSError):  # a cache that cannot be written costs only time
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=file.parent, suffix=".part", delete=False) as stream:
            if result.uv is None:
                np.savez(stream, vertices=result.vertices, faces=result.faces)
            else:
                np.savez(stream, vertices=result.vertices, faces=result.faces, uv=result.uv)
        Path(stream.name).replace(file)
    return result


def _welded(visual: Visual) -> Visual:
    """Joins the vertices that have the same position and texture coordinates."""
    rows = visual.vertices if visual.uv is None else np.hstack([visual.vertices, visual.uv])
    _, first, merged = np.unique(rows.round(6), axis=0, return_index=True, return_inverse=True)
    return _remapped(visual, first[merged.ravel()])


def _remapped(visual: Visual, onto: np.ndarray) -> Visual:
    """Moves each vertex onto another, and drops the faces and vertices that this leaves with no use."""
    faces = onto[visual.faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    used, corners = np.unique(faces, return_inverse=True)
    uv = None if visual.uv is None else visual.uv[used]
    return replace(visual, vertices=visual.vertices[used], faces=corners.reshape(-1, 3), uv=uv)


def _fewest_faces(visual: Visual, tolerance_m: float) -> Visual:
    if not _area_vectors(visual).any():
        return visual
    original = _Samples(visual)
    least_dimensions = dimensions(visual.vertices)
    best = visual
    coarse = _clustered(visual, CELL * tolerance_m) if visual.uv is None else visual
    low = FEWEST_FACES / 2
    high = 2.0 * len(coarse.faces)
    for _ in range(SEARCH_STEPS):
        count = math.sqrt(low * high)
        trial = _collapsed(coarse, round(count), UNIT * tolerance_m) if count + 1 < len(coarse.faces) else coarse
        whole = len(trial.vertices) >= 4 and dimensions(trial.vertices) >= least_dimensions
        if whole and _area_vectors(trial).any() and original.apart_m(_Samples(trial)) <= tolerance_m:
            best = trial
            high = count
        else:
            low = count
    return best


def _clustered(visual: Visual, cell_m: float) -> Visual:
    """Joins the vertices in each cell of a grid. That rids CAD of the slivers at which edge collapses stall."""
    _, first, cells = np.unique(visual.vertices // cell_m, axis=0, return_index=True, return_inverse=True)
    cells = cells.ravel()
    means = np.column_stack([np.bincount(cells, axis) / np.bincount(cells) for axis in visual.vertices.T])
    joined = _remapped(replace(visual, vertices=means[cells]), first[cells])
    least_first = np.take_along_axis(joined.faces, (joined.faces.argmin(axis=1)[:, None] + np.arange(3)) % 3, axis=1)
    return replace(joined, faces=np.unique(least_first, axis=0)) if len(joined.vertices) >= 4 else visual


def _collapsed(visual: Visual, count: int, unit_m: float) -> Visual:
    import fast_simplification

    textured = visual.uv is not None
    vertices, faces, collapses = fast_simplification.simplify(
        visual.vertices / unit_m,
        visual.faces,
        target_count=count,
        agg=4,
        return_collapses=True,
        preserve_border=textured,
    )
    if not textured:
        return replace(visual, vertices=vertices * unit_m, faces=faces.astype(np.int64))
    onto = np.arange(len(visual.vertices))  # the library has no texture coordinates, so only old vertices are kept
    for kept, gone in collapses[::-1].tolist():
        onto[gone] = onto[kept]
    return _remapped(visual, onto)


def _area_vectors(visual: Visual) -> Array:
    corners = visual.vertices[visual.faces]
    return np.asarray(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2)


class _Samples:
    """A surface as small discs that are spread evenly over it."""

    def __init__(self, visual: Visual) -> None:
        random = np.random.default_rng(0)
        vectors = _area_vectors(visual)
        areas = np.linalg.norm(vectors, axis=1)
        faces = random.choice(len(areas), SAMPLES, p=areas / areas.sum())
        self.points = np.einsum(
            "nc,ncj->nj", random.dirichlet((1, 1, 1), SAMPLES), visual.vertices[visual.faces[faces]]
        )
        self._normals = vectors[faces] / areas[faces, None]
        self._radius_m = 1.5 * math.sqrt(areas.sum() / SAMPLES)
        self._tree = KDTree(self.points, balanced_tree=False)

    def apart_m(self, other: "_Samples") -> float:
        """The distance within which nearly all of each surface is from the other."""
        both = self._distances_m(other.points[:PROBES]), other._distances_m(self.points[:PROBES])
        return float(np.quantile(both, WITHIN_SHARE, axis=1).max())

    def _distances_m(self, points: Array) -> Array:
        gaps_m, nearest = self._tree.query(points, 4)
        heights_m = np.abs(((points[:, None] - self.points[nearest]) * self._normals[nearest]).sum(axis=2))
        return np.asarray(np.maximum(heights_m, gaps_m - self._radius_m).min(axis=1))
