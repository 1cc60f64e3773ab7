"""Estimates support and grasps for a robot that senses no contacts, from cameras, fingers and the wrist."""

from collections.abc import Iterable

import numpy as np

from eisa.executor.pose_tracker import HAND
from eisa.executor.predicates.measurement import UnknownError, all_met, at_least, at_most, between
from eisa.executor.world_model import WorldModel
from eisa.geometry.support import drops_m, support_margin_m
from eisa.geometry.transform import Transform
from eisa.isa.events import Measurement
from eisa.isa.predicates import Condition, Grasped, Relation
from eisa.isa.references import EntityRef
from eisa.planning.state import ParallelGrasp

TOUCHING_M = 0.0007  # beyond the uncertainty
WIDEST_GAP_M = 0.0027  # that passes for touching, however uncertain the poses are
PROBE_M = 0.005  # above the underside, where rays begin, since an estimate may put it a little within its support
ACROSS = 15
FAR_M = 1e3
ASKEW = 1.1  # by which a thing may be wider at the ends of the pads than between their middles


def located(world: WorldModel, entity: str, *, by_hand: bool = False) -> tuple[Transform, float]:
    """An entity's latest estimated pose and its uncertainty. What is fixed is exactly as declared."""
    estimate = next((estimate for estimate in world.estimates(entity) if (estimate.camera == HAND) == by_hand), None)
    if estimate is None:
        raise UnknownError(f"{entity!r} is not in sight")
    return estimate.pose, estimate.uncertainty_m


def let_go(world: WorldModel, entity: str) -> list[Measurement]:
    """Measures whether the robot is farther from the entity than its pose's uncertainty."""
    least_m = TOUCHING_M + located(world, entity)[1]
    limbs = world.assembly.limbs.values()
    robot = frozenset[str]().union(*(limb.bodies for limb in limbs))
    apart_m = world.scene.distance_m(world.state(), robot, world.scene.subtree(entity), 0.05)
    return [at_least("distance from the robot", apart_m, least_m, "m")]


class SupportEstimate:
    """Estimated contact with some supports: points of an entity's underside, and each one's gap down to them."""

    def __init__(self, world: WorldModel, entity: str, supports: Iterable[str]) -> None:
        scene = world.scene
        supports = set(supports)
        pose, uncertainty_m = located(world, entity, by_hand=world.holder(entity) is not None)
        body = scene.body(entity, pose)
        points = np.vstack([body.underside(ACROSS), body.lowest_corners(32)])
        self._center = body.center_of_mass
        self._points = points = points[points[:, 2] < self._center[2]]
        gaps_m = np.full(len(points), FAR_M)
        vaguest_m = 0.0
        for name in (name for name in world.poses if name in supports and name not in scene.subtree(entity)):
            below_m = drops_m(points, [scene.body(name, world.poses[name])], PROBE_M)
            if below_m.min(initial=FAR_M) < PROBE_M:
                at, out_m = located(world, name, by_hand=world.holder(name) is not None)
                below_m = drops_m(points, [scene.body(name, at)], PROBE_M)
                vaguest_m = max(vaguest_m, out_m)
            gaps_m = np.minimum(gaps_m, below_m)
        others_m = drops_m(points, scene.bodies(world.poses, without=supports | scene.subtree(entity)), PROBE_M)
        self._gaps_m = np.where(others_m < gaps_m - 1e-4, FAR_M, gaps_m)  # unless something else is in between
        self._error_m = TOUCHING_M + float(np.hypot(uncertainty_m, vaguest_m))
        self._touching_m = min(self._error_m, WIDEST_GAP_M)

    def gap(self, support: str) -> Measurement:
        """Measures whether the least gap is small enough to count as touching."""
        return at_most(f"gap down to {support}", float(self._gaps_m.min(initial=FAR_M)), self._touching_m, "m")

    def margin_m(self) -> float:
        """The support margin of the points that touch, less its uncertainty."""
        return support_margin_m(self._points[self._gaps_m <= self._touching_m], self._center) - self._error_m


def grasp_of(world: WorldModel, entity: str, resource: str) -> ParallelGrasp | None:
    """The grasp by which the hand holds the entity, or is about to."""
    if grasp := world.grasps.get(resource):
        return grasp.load.grasp if grasp.load.entity == entity else None
    target = world.grasp_targets.get(resource)
    return target.grasp if target and target.entity == entity else None


def squeeze_n(world: WorldModel, entity: str, resource: str) -> float:
    """The gripper's effort, unless its gap says that it is not this entity that the jaws press on."""
    if not all_met(gap(world, entity, resource)):
        return 0
    return world.now.grips[world.assembly.limbs[resource].manipulator.gripper_part].force_n or 0


def gap(world: WorldModel, entity: str, resource: str) -> list[Measurement]:
    """Measures the finger gap against the grasp's width: narrower is empty, and wider is on something else."""
    if (grasp := grasp_of(world, entity, resource)) is None:
        return [at_least("grasps of it that this hand has made", 0, 1)]
    error_m = world.assembly.limbs[resource].manipulator.gripper.tolerances.width_m
    least_m = max(grasp.width_m - error_m, grasp.width_m / 2)
    return between("finger gap", world.gap_m(resource), least_m, ASKEW * grasp.width_m + error_m, "m")


def source(world: WorldModel, predicate: Condition) -> str:
    """Names the indirect evidence on which a verdict rests."""
    subject = getattr(predicate, "subject", None)
    if isinstance(predicate, Grasped):
        return "finger gap and effort"
    if isinstance(subject, EntityRef) and world.holder(subject.id):
        bearing = isinstance(predicate, Relation) and predicate.relation.startswith("supported")
        return "wrist wrench, and the pose through the hand" if bearing else "the pose through the hand"
    return world.now.source
