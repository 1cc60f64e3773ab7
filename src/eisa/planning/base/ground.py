"""The ground under a robot on legs: its height, and the edges at which that changes. A pose is x, y and heading."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import Array, Transform
from eisa.model.assembly import moving_bodies
from eisa.planning.base.treads import APART_M, BESIDE_M, FLAT_M, FLOOR_M, Outline, find_treads, heights_m, is_roomy
from eisa.planning.scene import PlanningScene
from eisa.robots.legs import Legged

EDGE_ROOM_M = 0.08  # between a foot that stands and any edge
SHIN_ROOM_M = 0.15  # from the middle of a foot, since a shin leans
HIGHEST_STEP_M = 0.5  # what is higher is called an obstacle, and no step


class Edges(NamedTuple):
    """Points on the edges, a row each. A `normal` points down the step. One that is not `of_tread` is an obstacle's."""

    points: Array
    normals: Array
    tops_m: Array
    rises_m: Array
    of_tread: NDArray[np.bool_]
    entities: NDArray[np.str_]


class Ground:
    """The treads of a scene and their `edges`. `entities` have the treads, and `rest` is what else is solid of each.

    `area` is what the feet need to stand and sway: the least and the most x and y, in the base's frame.
    `too_high_m` has the rise of each entity that would be a step, if it were lower.
    """

    def __init__(self, scene: PlanningScene, poses: Mapping[str, Transform], legs: Legged) -> None:
        assembly = scene.assembly
        solids = {name: scene.solid(name).moved(pose) for name, pose in poses.items() if name not in scene.loose}
        moving = np.isin(assembly.model.geom_bodyid, moving_bodies(assembly.model))
        fixed = {name: solids[name] for name in sorted(solids) if not moving[scene.geoms_of([name])].any()}
        overhead = ConvexSet(tuple(part for solid in fixed.values() for part in solid.parts))
        self.max_step_m = legs.max_step_m
        self._start_m = float(assembly.mount.position[2])
        self.treads = find_treads(fixed, overhead, self._start_m, legs.max_step_m)
        self.area = _feet_area(legs)
        rims = [_no_edges(), *map(self._steps_down, self.treads)]
        self.is_level = not any(len(rim.points) for rim in rims)
        self.entities = frozenset(() if self.is_level else (tread.entity for tread in self.treads))
        self.rest = {name: self._above_ground(fixed[name]) for name in sorted(self.entities)}
        rims += [self._round(name, solid, legs.trunk_m[2]) for name, solid in self.rest.items()]
        self.edges = Edges(*map(np.concatenate, zip(*rims, strict=True)))
        slabs = {name: solid for name, solid in fixed.items() if len(solid.parts) == 1 and name not in self.entities}
        self.too_high_m = {name: rise_m for name, slab in slabs.items() if (rise_m := self._rise_m(name, slab))}

    def height_m(self, point: Array) -> float:
        """Its height at a point. Over a void, that of the start."""
        height_m = float(heights_m(self.treads, point[None, :2])[0])
        return height_m if math.isfinite(height_m) else self._start_m

    def depths_m(self, poses: Array) -> Array:
        """How far each edge point (a column) is within the feet's area at each pose (a row)."""
        x, y = np.moveaxis(self.edges.points - poses[:, None, :2], 2, 0)
        cos = np.cos(poses[:, 2:])
        sin = np.sin(poses[:, 2:])
        ahead_m = cos * x + sin * y
        left_m = cos * y - sin * x
        (back, right), (front, left) = self.area
        return np.asarray(np.min([ahead_m - back, front - ahead_m, left_m - right, left - left_m], axis=0))

    def astride(self, poses: Array) -> NDArray[np.bool_]:
        """Whether the feet are at an edge, for each pose."""
        return np.asarray((self.depths_m(poses) > 0).any(axis=1))

    def crosses(self, path: Array) -> bool:
        """Whether the feet come to an edge, on the straight lines between these poses."""
        return not self.is_level and any(self.astride(line).any() for line in lines_between(path))

    def _rise_m(self, entity: str, slab: ConvexSet) -> float | None:
        """The height of a roomy slab that lies on the ground, if that is too much for a step."""
        top = Outline.of(entity, slab.parts[0], top_face=True)
        ground_m = self.height_m(slab.vertices.mean(axis=0))
        if top is None or slab.vertices[:, 2].min() > ground_m + FLOOR_M:
            return None
        rise_m = top.top_m - ground_m
        return rise_m if self.max_step_m + FLAT_M < rise_m <= HIGHEST_STEP_M and is_roomy([top], slab) else None

    def _above_ground(self, solid: ConvexSet) -> ConvexSet:
        """Its parts that are no tread, nor under one."""
        tops_m = (heights_m(self.treads, part.vertices.mean(axis=0)[None, :2])[0] for part in solid.parts)
        pairs = zip(solid.parts, tops_m, strict=True)
        return ConvexSet(tuple(part for part, top_m in pairs if part.vertices[:, 2].max() > top_m + FLOOR_M))

    def _steps_down(self, tread: Outline) -> Edges:
        points, normals = tread.rim()
        is_top = heights_m(self.treads, points - FLAT_M * normals) < tread.top_m + FLAT_M
        rises_m = tread.top_m - heights_m(self.treads, points + BESIDE_M * normals)
        kept = is_top & (rises_m > FLOOR_M)
        return _edges(tread, points[kept], normals[kept], rises_m[kept], of_tread=True)

    def _round(self, entity: str, solid: ConvexSet, legs_m: float) -> Edges:
        """Legs may touch an entity that has a tread, so its other parts keep them off as edges do."""
        rims = [_no_edges()]
        for outline in filter(None, (Outline.of(entity, part, top_face=False) for part in solid.parts)):
            points, normals = outline.rim()
            grounds_m = heights_m(self.treads, points)
            kept = outline.part.vertices[:, 2].min() < grounds_m + legs_m
            rims.append(_edges(outline, points[kept], normals[kept], outline.top_m - grounds_m[kept], of_tread=False))
        return Edges(*map(np.concatenate, zip(*rims, strict=True)))


def lines_between(path: Array) -> Iterator[Array]:
    """The poses on the straight line from each of these to the next."""
    return (np.linspace(a, b, math.ceil(math.dist(a, b) / APART_M) + 1) for a, b in pairwise(path))


def _feet_area(legs: Legged) -> Array:
    middles = np.array([leg.stance_m[:2] for leg in legs.legs])
    halves_m = np.array([leg.sole_size_m for leg in legs.legs]) / 2
    room_m = np.maximum(halves_m + np.array([EDGE_ROOM_M, max(EDGE_ROOM_M, legs.sway_m)]), (SHIN_ROOM_M, 0))
    return np.array([(middles - room_m).min(axis=0), (middles + room_m).max(axis=0)])


def _edges(outline: Outline, points: Array, normals: Array, rises_m: Array, *, of_tread: bool) -> Edges:
    count = len(points)
    tops_m = np.full(count, outline.top_m)
    return Edges(points, normals, tops_m, rises_m, np.full(count, of_tread), np.full(count, outline.entity))


def _no_edges() -> Edges:
    return Edges(np.empty((0, 2)), np.empty((0, 2)), np.empty(0), np.empty(0), np.empty(0, bool), np.empty(0, str))


_GROUNDS = WeakKeyDictionary[PlanningScene, Ground]()


def ground_of(scene: PlanningScene, poses: Mapping[str, Transform]) -> Ground | None:
    """The ground of a robot on legs. It is of what cannot move, and so is found once."""
    base = scene.assembly.base
    if not (base and base.chassis.legs):
        return None
    if scene not in _GROUNDS:
        _GROUNDS[scene] = Ground(scene, poses, base.chassis.legs)
    return _GROUNDS[scene]
