"""What bears or holds what, for a robot that senses no contacts: from cameras, fingers and the wrist."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from eisa.executor.judging.figures import UnknownError, at_least, at_most, between
from eisa.executor.sight import HAND
from eisa.executor.world import WIDTH_ERROR_M, World
from eisa.geometry.solid import compass
from eisa.geometry.transform import UP, Array, Transform
from eisa.isa.events import Measurement
from eisa.isa.predicates import Condition, Grasped, Relation
from eisa.isa.references import EntityRef
from eisa.motion.situation import Pinch

TOUCHING_M = 0.0007  # beyond the uncertainty, which may be no more than this:
UNCERTAIN_M = 0.002
PROBE_M = 0.005  # above the underside, where the ray to what is below begins
ACROSS = 15


def located(world: World, entity: str, *, by_hand: bool = False) -> tuple[Transform, float]:
    """Its latest estimate, and how far that may be out. What is fixed is exactly as declared."""
    estimate = next((each for each in world.estimates(entity) if (each.camera == HAND) == by_hand), None)
    if estimate is None or estimate.uncertainty_m > UNCERTAIN_M:
        raise UnknownError(f"{entity!r} is not seen to within {UNCERTAIN_M * 1000:g} mm")
    return estimate.pose, estimate.uncertainty_m


def let_go(world: World, entity: str) -> list[Measurement]:
    least_m, limbs = TOUCHING_M + located(world, entity)[1], world.assembly.limbs.values()
    robot = frozenset[str]().union(*(limb.bodies for limb in limbs))
    apart_m = world.cell.distance_m(world.situation(), robot, world.cell.family(entity), 0.05)
    return [at_least("distance from the robot", apart_m, least_m, "m")]


class Footing:
    """The points of an entity's underside, and the gap from each down to the nearest of some bearers."""

    def __init__(self, world: World, entity: str, bearers: Iterable[str]) -> None:
        cell, held = world.cell, world.holder(entity) is not None
        pose, uncertainty_m = located(world, entity, by_hand=held)
        solid, self._center = cell.solid(entity).moved(pose), cell.center(entity, {entity: pose})
        low, high = solid.vertices.min(axis=0), solid.vertices.max(axis=0)
        grid = np.array(list(product(*np.linspace(low[:2], high[:2], ACROSS).T, [low[2]])))
        rises = solid.cast(grid, UP)
        lowest = solid.vertices[np.argsort(solid.vertices[:, 2])[:32]]
        points = np.vstack([grid[np.isfinite(rises)] + np.outer(rises[np.isfinite(rises)], UP), lowest])
        self._points = points = points[points[:, 2] < self._center[2]]
        self._gaps_m = np.full(len(points), 1e3)
        bearers, other_gaps_m, vaguest_m = set(bearers), self._gaps_m.copy(), 0.0
        for name in (name for name in world.poses if name not in cell.family(entity)):
            gaps_m = cell.solid(name).cast(*_down(world.poses[name], points)) - PROBE_M
            if name not in bearers:
                np.minimum(other_gaps_m, gaps_m, out=other_gaps_m)
            elif gaps_m.min(initial=1) < PROBE_M and world.sight and world.sight.tracks(name):
                at, out_m = located(world, name)
                gaps_m, vaguest_m = cell.solid(name).cast(*_down(at, points)) - PROBE_M, max(vaguest_m, out_m)
            if name in bearers:
                np.minimum(self._gaps_m, gaps_m, out=self._gaps_m)
        self._gaps_m[other_gaps_m < self._gaps_m - 1e-4] = 1e3  # something else is in between
        self.tolerance_m = TOUCHING_M + float(np.hypot(uncertainty_m, vaguest_m))

    def gap(self, bearer: str) -> Measurement:
        return at_most(f"gap down to {bearer}", float(self._gaps_m.min(initial=1e3)), self.tolerance_m, "m")

    def margin_m(self) -> float:
        """How far its centre of mass is inside the points that touch, less what that may be out by."""
        feet = self._points[self._gaps_m <= self.tolerance_m]
        return float(((feet - self._center) @ compass(72).T).max(axis=0, initial=-1).min()) - self.tolerance_m


def _down(pose: Transform, points: Array) -> tuple[Array, Array]:
    """Rays down from just above the points, in the frame of what they are cast at."""
    return pose.inverse().apply(points + UP * PROBE_M), -UP @ pose.rotation


def lift_n(world: World, resource: str) -> float:
    """With which the world bears up what the hand holds."""
    return float(world.wrench(resource)[0][2])


def pinch_of(world: World, entity: str, resource: str) -> Pinch | None:
    """By which the hand holds the entity, or has lined up to take it."""
    if grasp := world.grasps.get(resource):
        return grasp.load.pinch if grasp.load.entity == entity else None
    aim = world.aims.get(resource)
    return aim.pinch if aim and aim.entity == entity else None


def squeeze_n(world: World, entity: str, resource: str) -> float:
    """The gripper's effort, unless its gap says that it is not this entity that the jaws press on."""
    if not all(figure.met for figure in gap(world, entity, resource)):
        return 0
    return world.now.grips[world.assembly.limbs[resource].manipulator.gripper_part].force_n or 0


def gap(world: World, entity: str, resource: str) -> list[Measurement]:
    """Jaws that have closed past the width are empty, and those that stop short of it are on something else."""
    if (pinch := pinch_of(world, entity, resource)) is None:
        return [at_least("grasps of it that this hand has made", 0, 1)]
    least_m = max(pinch.width_m - WIDTH_ERROR_M, pinch.width_m / 2)
    return between("finger gap", world.gap_m(resource), least_m, pinch.width_m + WIDTH_ERROR_M, "m")


def source(world: World, predicate: Condition) -> str:
    """Names the lower tiers of evidence."""
    subject = getattr(predicate, "subject", None)
    if isinstance(predicate, Grasped):
        return "finger gap and effort"
    if isinstance(subject, EntityRef) and world.holder(subject.id):
        bearing = isinstance(predicate, Relation) and predicate.relation.startswith("supported")
        return "wrist wrench, and the pose through the hand" if bearing else "the pose through the hand"
    return world.now.source
