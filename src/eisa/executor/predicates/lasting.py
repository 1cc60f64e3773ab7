"""`eisa/lasting`: whether the world will stay as it is, by extrapolating each entity's recent motion."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from eisa.executor.memory import Baseline, Moment
from eisa.executor.pose_tracker import STILL_M
from eisa.executor.predicates.joint_equilibrium import balance
from eisa.executor.predicates.measurement import UnknownError, all_met, at_least, at_most, worst_of
from eisa.executor.world_model import WorldModel
from eisa.geometry.convex import unit_circle
from eisa.geometry.support import RESTING_GAP_M, drops_m
from eisa.geometry.transform import Array, norm, turn_between
from eisa.isa.articulation import LASTS_S, NEAR
from eisa.isa.events import Measurement
from eisa.planning.stability import center_height_m, is_ball, is_contained, is_rolling_shape, rolls_freely

DRIFT_M = 0.004  # of any point, within LASTS_S
CREEP_M = 0.008
CREEP_S = 60.0  # for what no walls keep in
ROOMS_M = (CREEP_M, CREEP_M / 2, CREEP_M / 4, CREEP_M / 16)
WINDOWS_S = (0.3, 1.5, LASTS_S)  # a longer one averages out a contact's chatter, or a small swing
SEEN_DRIFT_M = 0.008  # that cameras must be able to rule out
FROZEN_M = 1e-5
MOTIONLESS = 1e-7  # meters or radians a second
PERCHED = 0.3  # of its radius: a contact that far below a round thing's center bears it


def lasting(world: WorldModel, named: Iterable[str], baseline: Baseline) -> list[Measurement]:
    """Measures the drift of all that can move, but what is held, swings on a named object, or was never at rest."""
    scene = world.scene
    named = frozenset(named)
    held = scene.subtrees(world.held())
    loose = [name for name in scene.movable if name not in held]
    exempt = held | scene.subtrees(named.intersection(scene.movable)) | (baseline.restless - scene.subtrees(named))
    parts = [name for name in world.poses if scene.entities[name].mobility == "mechanism" and name not in exempt]
    if unseen := [name for name in loose if name not in world.poses]:
        raise UnknownError(f"{unseen[0]!r} has not been seen", unseen)
    suspects = (name for name in parts if _may_be_giving_way(world, name, scene.subtrees(named), baseline))
    efforts = worst_of(measurement for name in suspects for measurement in balance(world, name))
    if world.tracker:
        return worst_of(measurement for name in (*loose, *parts) for measurement in _watched(world, name)) + efforts
    windows = [window for seconds in WINDOWS_S if (window := world.memory.window(world.moment, seconds))]
    if not windows:
        return [at_least("time for which the world has been watched", 0, WINDOWS_S[0], "s")]
    return (
        worst_of(measurement for name in (*loose, *parts) for measurement in _steadiest(world, name, windows)) + efforts
    )


def _may_be_giving_way(world: WorldModel, name: str, named: frozenset[str], baseline: Baseline) -> bool:
    """Whether the robot leans on a part, or it moves at all. Cameras show neither, so any that has moved may."""
    if world.tracker:
        return name in named or world.sightings[name].time_s > baseline.time_s
    if any(contact.second in world.assembly.robot_bodies for contact in world.contacts(world.scene.subtree(name))):
        return True
    twist = world.twist(name)
    return twist is None or max(map(norm, twist)) > MOTIONLESS


def _steadiest(world: WorldModel, name: str, windows: Sequence[list[Moment]]) -> list[Measurement]:
    """Measures drift over the first window, or a longer one that shows rest, unless motion has only just begun."""
    points = _tracked_points(world, name)
    recent = _track(world, name, points, windows[0])
    measurements = list(_expected(world, name, recent, windows[0]))
    if all_met(measurements):
        return measurements
    for window in windows[1:]:
        track = _track(world, name, points, window)
        steady = _apart_m(track[: len(track) // 2], track[0]) >= _apart_m(recent, recent[-1]) / 2
        longer = list(_expected(world, name, track, window))
        if steady and all_met(longer):
            return longer
    return measurements


def _tracked_points(world: WorldModel, name: str) -> Array:
    """The corners of its box; or the center of what rolls and the axis of what hangs, whose spin changes nothing."""
    scene = world.scene
    if (pivot := _hung_from(world, name)) is not None:
        return np.array([world.poses[name].inverse().apply(pivot), scene.entities[name].center_of_mass_m])
    if not scene.solid(name).parts or (
        name in scene.movable and is_rolling_shape(scene, name, world.poses[name].rotation)
    ):
        return np.array([scene.entities[name].center_of_mass_m])
    return scene.solid(name).box_corners


def _hung_from(world: WorldModel, name: str) -> Array | None:
    """The point from which a rigid thing hangs, if all that it touches is about plumb over its center of mass."""
    scene = world.scene
    if name not in scene.movable or scene.dangles(name):
        return None
    points = np.array([contact.position_m for contact in world.contacts(scene.subtree(name))]).reshape(-1, 3)
    levers = points - scene.center(name, world.poses)
    return points.mean(axis=0) if len(points) and (np.linalg.norm(levers[:, :2], axis=1) < levers[:, 2]).all() else None


def _track(world: WorldModel, name: str, points: Array, window: list[Moment]) -> Array:
    """Where these points of it were at each moment."""
    return np.array([moment.poses.get(name, world.poses[name]).apply(points) for moment in window])


def _expected(world: WorldModel, name: str, track: Array, window: list[Moment]) -> Iterator[Measurement]:
    """How far it will go if it moves on as in the window, and gathers speed as it does."""
    span_s = window[-1].time_s - window[0].time_s
    rolls = track.shape[1] == 1
    excursion_m = _apart_m(track, track[-1])
    gain_m_s2 = _gain_m_s2(track, window) if rolls or excursion_m > FROZEN_M else 0
    drift_m = excursion_m * LASTS_S / span_s + gain_m_s2 * LASTS_S**2 / 2
    yield at_most(f"drift of {name} to expect in {LASTS_S:g} s", drift_m, DRIFT_M, "m")
    if excursion_m > FROZEN_M and _is_perched(world, name):
        yield at_most(f"motion of {name}, which is perched on a round thing,", excursion_m, FROZEN_M, "m")
    creep_m = _apart_m(track[-1], track[0]) * CREEP_S / span_s
    if rolls:  # nothing holds it back, on however slight a slope
        creep_m += gain_m_s2 * CREEP_S**2 / 2
    room_m = _room_m(world, name) if rolls and ROOMS_M[-1] < creep_m <= CREEP_M else CREEP_M
    if creep_m <= room_m or drift_m > DRIFT_M or not _is_walled_in(world, name):
        yield at_most(f"creep of {name} to expect in {CREEP_S:g} s", creep_m, room_m, "m")
    if [joint.kind for joint in world.scene.entities[name].joints] == ["hinge"]:
        turn = turn_between(window[0].poses.get(name, world.poses[name]).rotation, world.poses[name].rotation)
        turn_rad = math.hypot(*turn) * CREEP_S / span_s
        yield at_most(f"turn of {name} to expect in {CREEP_S:g} s", turn_rad, NEAR["hinge"], "rad")


def _gain_m_s2(track: Array, window: list[Moment]) -> float:
    """The rate at which its speed rose from the window's first half to its second, or zero.

    For a single point, which rolls, any change of velocity counts: one that slows on a slope will come back.
    """
    if len(window) < 3:
        return 0
    middle = len(window) // 2
    start_s, middle_s, end_s = (window[index].time_s for index in (0, middle, -1))
    early_m_s = (track[middle] - track[0]) / (middle_s - start_s)
    late_m_s = (track[-1] - track[middle]) / (end_s - middle_s)
    if track.shape[1] == 1:
        change_m_s = _apart_m(late_m_s, early_m_s)
    else:
        change_m_s = max(0, np.linalg.norm(late_m_s, axis=1).max() - np.linalg.norm(early_m_s, axis=1).max())
    return change_m_s / ((end_s - start_s) / 2)


def _apart_m(points: Array, others: Array) -> float:
    return math.sqrt(np.square(points - others).sum(axis=-1).max())


def _room_m(world: WorldModel, name: str) -> float:
    """How far a thing that rolls may go, any way, before it comes to an edge.

    A loose support leaves it next to none: that tilts toward the weight on it, so the roll feeds itself.
    """
    scene = world.scene
    poses = world.poses
    touched = {contact.second for contact in world.contacts(scene.subtree(name))}
    if touched <= scene.subtrees(scene.movable):
        return ROOMS_M[-1]
    center = scene.center(name, poses)
    others = scene.bodies(poses, without=scene.subtree(name))
    height_m = center_height_m(scene, name, poses[name].rotation)
    for room_m in ROOMS_M:
        if (drops_m(center + unit_circle(8) * room_m, others) < height_m + RESTING_GAP_M).all():
            return room_m
    return ROOMS_M[-1]


def _is_perched(world: WorldModel, name: str) -> bool:
    """Whether it is round, and rests on one other round thing alone. The least creep takes it off, walls or none."""
    if not _is_round(world, name):
        return False
    scene = world.scene
    poses = world.poses
    level_m = scene.center(name, poses)[2] - PERCHED * center_height_m(scene, name, poses[name].rotation)
    below = {contact.second for contact in world.contacts(scene.subtree(name)) if contact.position_m[2] < level_m}
    return len(below) == 1 and _is_round(world, *below)


def _is_round(world: WorldModel, name: str) -> bool:
    """A very small ball counts too, though its feet are too wide for it to pass as a rolling shape."""
    scene = world.scene
    if name not in scene.movable or not scene.solid(name).parts:
        return False
    return is_ball(scene, name) or is_rolling_shape(scene, name, world.poses[name].rotation)


def _is_walled_in(world: WorldModel, name: str) -> bool:
    scene = world.scene
    poses = world.poses
    others = (other for other in poses if other not in scene.subtree(name))
    return name in scene.movable and any(is_contained(scene, name, other, poses, walled=1) for other in others)


def _rolls_freely(world: WorldModel, name: str) -> bool:
    """Whether it is round, with neither rolling friction nor walls to stop it."""
    return rolls_freely(world.scene, name, world.poses[name].rotation) and not _is_walled_in(world, name)


def _watched(world: WorldModel, name: str) -> Iterator[Measurement]:
    """Measures how long an entity that moved has been seen still. Cameras miss a move within their uncertainty."""
    moved_s = world.sightings[name].time_s
    left = world.memory.last_released(name)
    still_since_s = max(moved_s, left.time_s) if left else moved_s
    if still_since_s == -math.inf:
        return
    estimates = world.estimates(name)
    uncertainty_m = estimates[0].uncertainty_m if estimates else STILL_M
    watched_s = world.memory.hidden_s.get(name, world.time_s) - still_since_s
    horizon_s = CREEP_S if _rolls_freely(world, name) else LASTS_S
    needed_s = (2 * uncertainty_m + STILL_M) * horizon_s / SEEN_DRIFT_M
    if watched_s < needed_s and not estimates:
        raise UnknownError(f"{name!r} went out of sight before it was seen to stay still", [name])
    yield at_least(f"time for which {name} was seen still", watched_s, needed_s, "s")
