"""The spots at which a push may end, given its effect."""

import math
from typing import NamedTuple

import numpy as np

from eisa.geometry.convex import unit_circle
from eisa.geometry.footprint import Footprint
from eisa.geometry.support import drops_m
from eisa.geometry.transform import Array, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import REGION_DROP_M
from eisa.isa.predicates import Condition, PoseIn, Relation
from eisa.planning.pushing.room import STEP_M
from eisa.planning.pushing.slider import Slider
from eisa.planning.stability import could_tip

ERROR_M = 0.006  # with which a push ends, so that it aims this far within the goal
RINGS = 6
ROUND_A_RING = 16
ON_AN_ENTITY_M = 0.02  # from the middle of a support or a container, where no region says more
RESTING = ("on", "inside", "supported_by", "supported_within")


class GoalSpots(NamedTuple):
    """Spots that meet the effect, the best first. Each has a cost, as a length of route that is as bad.

    With a `floor_m`, the slider is to drop from its support to that height.
    """

    spots: Array
    costs_m: Array
    floor_m: float | None = None


def placement_of(effect: Condition, entity: str) -> PoseIn | Relation | None:
    """The part of an effect that says where the entity is to be."""
    relations = (each for each in effect.find(Relation) if each.relation in RESTING)
    claims: tuple[PoseIn | Relation, ...] = (*effect.find(PoseIn), *relations)
    return next((claim for claim in claims if getattr(claim.subject, "id", None) == entity), None)


def goal_spots(slider: Slider, wanted: PoseIn | Relation) -> GoalSpots:
    """The spots that put the slider where it is wanted. Raises `Failure` if there is none."""
    ideal, spots, floor_m = _at_pose(slider, wanted) if isinstance(wanted, PoseIn) else _resting(slider, wanted)
    off_m = np.linalg.norm(spots - ideal, axis=1)
    order = np.argsort(off_m, kind="stable")
    if floor_m is not None:
        _check_drop(slider, slider.bottom_m - floor_m)
    return GoalSpots(spots[order], 3 * off_m[order], floor_m)


def _at_pose(slider: Slider, wanted: PoseIn) -> tuple[Array, Array, float | None]:
    frames = slider.group.frames
    point = slider.pose.apply(np.array(wanted.point_m or (0, 0, 0)))
    if wanted.pose:
        goal = frames.pose(wanted.pose)[0]
        tolerance_m = float(wanted.pose.tolerance.position)
    else:
        assert wanted.region
        zone = frames.zone(wanted.region)
        goal = zone.pose.position
        tolerance_m = float(zone.half_size_m.max() + zone.radius_m + wanted.region.tolerance.position)

    def beyond_m(points: Array) -> Array:
        if wanted.region:
            return np.asarray(zone.outside_m(points) - wanted.region.tolerance.position)
        return np.asarray(np.linalg.norm(points - goal, axis=-1) - tolerance_m)

    ideal = slider.spot + (goal - point)[:2]
    floor_m = _lower_floor_m(slider, ideal)
    fall_m = 0 if floor_m is None else slider.bottom_m - floor_m
    if abs(point[2] - fall_m - goal[2]) > abs(point[2] - goal[2]):  # the goal is in the air, and not down there
        floor_m = None
        fall_m = 0
    spots = slider.within_travel(_round(ideal, tolerance_m - ERROR_M))
    points = np.column_stack([spots - slider.spot + point[:2], np.full(len(spots), point[2] - fall_m)])
    beyond = beyond_m(points)
    if beyond[0] > 0 and beyond.min() > 0:
        why = "at the end of its slides" if norm(spots[0] - ideal) > 1e-6 else "at the height that it slides at"
        cause = f"{why}, {slider.entity!r} would be {beyond.min():.3f} m beyond the tolerance of its goal"
        raise Failure(Code.NO_FREE_SPOT, cause, entity=slider.entity, distance_m=float(beyond.min()))
    return ideal, spots[beyond <= max(-ERROR_M, beyond.min())], floor_m


def _resting(slider: Slider, wanted: Relation) -> tuple[Array, Array, float | None]:
    group = slider.group
    if region := group.scene.assembly.manifest.region_by_id.get(wanted.region or wanted.object.id):
        footprint = Footprint.of(region, group.state.poses[region.owner])
        ideal = footprint.middle[:2]
        steps = np.linspace(footprint.corners[:, :2].min(axis=0), footprint.corners[:, :2].max(axis=0), 4 * RINGS + 1)
        lattice = np.stack(np.meshgrid(*steps.T), axis=-1).reshape(-1, 2)
        spots = np.vstack([ideal, lattice[footprint.outside_m(lattice) < -ERROR_M]])
        level_m = footprint.floor[2]
    else:
        support = group.scene.body(wanted.object.id, group.state.poses[wanted.object.id])
        ideal = support.center[:2]
        spots = _round(ideal, ON_AN_ENTITY_M)
        above = np.append(ideal, support.high[2] + STEP_M)
        level_m = min(above[2] - support.depths_m(above[None])[0], support.high[2])
    if (rise_m := level_m - slider.bottom_m) > STEP_M:
        cause = f"{slider.entity!r} cannot be pushed up a step of {rise_m:.3f} m, over {STEP_M}; pick it up instead"
        raise Failure(Code.NO_FREE_SPOT, cause, entity=slider.entity, distance_m=rise_m)
    reachable = spots[np.linalg.norm(slider.within_travel(spots) - spots, axis=1) < 1e-6]
    if not len(reachable):
        raise Failure(Code.NO_FREE_SPOT, f"the slides of {slider.entity!r} end short of its goal", entity=slider.entity)
    return ideal, reachable, _lower_floor_m(slider, ideal) if rise_m < -STEP_M else None


def _round(center: Array, radius_m: float) -> Array:
    """The center, and rings of spots round it out to this radius."""
    radii_m = np.linspace(0, max(radius_m, 0), RINGS + 1)[1:]
    return np.vstack([center, *(center + unit_circle(ROUND_A_RING)[:, :2] * ring_m for ring_m in radii_m)])


def _lower_floor_m(slider: Slider, spot: Array) -> float | None:
    """The height of what a loose slider would drop onto at a spot, if it would."""
    drop_m = drops_m(np.append(spot, slider.bottom_m)[None], slider.others.values(), STEP_M)[0]
    return float(slider.bottom_m - drop_m) if not slider.slides and STEP_M < drop_m < math.inf else None


def _check_drop(slider: Slider, drop_m: float) -> None:
    """Raises unless the slider may fall so far. It tumbles as it goes over the edge."""
    scene = slider.group.scene
    entity = slider.entity
    if riders := sorted(slider.moved - scene.subtree(entity)):
        cause = f"{entity!r} would drop {drop_m:.3f} m, and spill {riders[0]!r}; move that first"
    elif could_tip(scene, entity, slider.pose.rotation):
        cause = f"{entity!r} would drop {drop_m:.3f} m, and topple; pick it up instead"
    elif drop_m > REGION_DROP_M:
        cause = f"{entity!r} would drop {drop_m:.3f} m, over {REGION_DROP_M}; pick it up instead"
    else:
        return
    raise Failure(Code.UNSTABLE, cause, entity=entity, distance_m=drop_m)
