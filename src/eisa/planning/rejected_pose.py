"""Carries the pose of a rejected candidate from where it fails to the refusal, so that a report can draw it.

A search rejects thousands of candidates and reports one. So a `Failure` gets only a number in its `details`, which
survives each rewording by a stage, and the search exchanges that for the pose if the failure becomes its refusal.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from typing import Any, NamedTuple, Protocol

import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.isa.errors import Failure
from eisa.isa.explanation import DECIMALS, RejectedPose
from eisa.isa.world import Pose
from eisa.model.mobile_base import rolled
from eisa.planning.collision_model import Parts
from eisa.planning.ik import TURN_M, Kinematics
from eisa.planning.scene import NOWHERE, PlanningScene
from eisa.planning.state import SceneState

KEY = "rejected_pose"
REACHED_M = 1e-4
MOST_KEPT = 4000  # a bound on memory. The search itself holds on to the one that got furthest.


class _Group(Protocol):
    """What is needed here of a `GroupState`, which itself records its rejections through this module."""

    @property
    def scene(self) -> PlanningScene: ...
    @property
    def state(self) -> SceneState: ...
    @property
    def resource(self) -> str: ...
    @property
    def arm(self) -> Kinematics: ...
    @property
    def anchor(self) -> Transform | None: ...
    @property
    def joints(self) -> Array: ...


class Candidate(NamedTuple):
    """An arm in a state, at these `joints`; or with its `parts` at a `tool` pose, wherever the joints put them.

    Without joints it is as near to the `target`, a pose or a point that it missed, as it gets.
    """

    scene: PlanningScene
    state: SceneState
    resource: str
    arm: Kinematics
    anchor: Transform | None
    joints: Array | None
    parts: Parts = "all"
    tool: Transform | None = None
    target: Transform | Array | None = None

    @classmethod
    def of(cls, group: _Group) -> "Candidate":
        """The group as it stands."""
        return cls(group.scene, group.state, group.resource, group.arm, group.anchor, group.joints)


Overlap = tuple[str, str, float]  # what moves, what is in its way, and their distance
Entry = tuple[Candidate, Overlap | None]
_entries: ContextVar[dict[int, Entry] | None] = ContextVar("rejected candidates", default=None)
_numbers = count()


@contextmanager
def recording() -> Iterator[None]:
    """Keeps the candidates that are rejected meanwhile, by number."""
    entries: dict[int, Entry] = {}
    token = _entries.set(entries)
    try:
        yield
    finally:
        _entries.reset(token)
        entries.clear()  # a refusal's traceback would keep them alive


def rejected(candidate: Candidate | None, overlap: Overlap | None = None) -> dict[str, Any]:
    """The details for the `Failure` that rejects this candidate. There are none outside a search."""
    entries = _entries.get()
    if entries is None or candidate is None:
        return {}
    if len(entries) >= MOST_KEPT:
        for number in list(entries)[: MOST_KEPT // 10]:
            del entries[number]
    number = next(_numbers)
    entries[number] = candidate, overlap
    return {KEY: number}


def unreached(group: _Group, target: Transform | Array, joints: Array | None = None) -> dict[str, Any]:
    """The details for a `Failure` to get the tool to a pose or a point. `joints` are where a path to it ends."""
    return rejected(Candidate(group.scene, group.state, group.resource, group.arm, group.anchor, joints, target=target))


def entry_of(failure: Failure) -> Entry | None:
    """The candidate that this failure rejects, if the search under way still has it."""
    number = failure.error.details.get(KEY)
    return (_entries.get() or {}).get(number) if isinstance(number, int) else None


def with_pose(failure: Failure, entry: Entry | None, stage: _Group, start: _Group) -> Failure:
    """The failure with its pose in place of its number. One that has none gets the state in which its `stage` began."""
    details = dict(failure.error.details)
    if isinstance(details.pop(KEY, None), dict):  # from a search within the stage
        return failure
    if entry or _differs(stage.state, start.state):
        candidate, overlap = entry or (Candidate.of(stage), None)
        details[KEY] = _described(candidate, overlap, start.state).to_wire(brief=True)
    return Failure(failure.error.code, str(failure), **details)


def _described(candidate: Candidate, overlap: Overlap | None, start: SceneState) -> RejectedPose:
    """The candidate for a result. Of the scene it has only what differs from the `start` of the search."""
    scene, state, resource = candidate[:3]
    target = candidate.target
    posture, base, tool = _posture(candidate)
    torso, joints = np.split(posture, [len(state.torso)])
    hand = tool or scene.arm(resource, base, torso).tool(joints)
    load = state.loads.get(resource)
    grips = load.grips if load and not load.jointed else {}
    moved = {name: state.poses[name] for name in scene.movable if _has_moved(name, start, state)}
    moved |= {name: hand @ grip for name, grip in grips.items()}
    point = target.position if isinstance(target, Transform) else target
    return RejectedPose(
        kind="collision" if overlap else "last_valid" if target is None else "out_of_reach",
        resource=resource,
        parts=candidate.parts if candidate.parts in ("hand", "load") else "robot",
        joints={name: _rounded(each) for name, each in {**state.joints, resource: joints}.items()},
        gaps_m={name: round(float(gap_m), DECIMALS) for name, gap_m in state.gaps_m.items()},
        synergies=dict(state.synergies),
        torso=_rounded(torso),
        base=_pose(base) if base else None,
        tool=_pose(tool) if tool else None,
        target_m=None if point is None else _rounded(point),
        pair=overlap[:2] if overlap else (),
        distance_m=float(overlap[2]) if overlap else None,
        load=tuple(grips),
        poses={name: _pose(pose) for name, pose in moved.items()},
        scene_joints={
            name: round(float(position), DECIMALS)
            for name, position in state.scene_joints.items()
            if position != start.scene_joints.get(name)
        },
    )


def _posture(candidate: Candidate) -> tuple[Array, Transform | None, Transform | None]:
    """The torso's and the arm's joints, the pose of a mobile base, and the tool pose that those miss, if any."""
    _, state, resource = candidate[:3]
    joints = candidate.joints
    wanted = candidate.tool or candidate.target
    missed = wanted if isinstance(wanted, Transform) else None
    if candidate.parts == "body" and missed and state.base and joints is not None:  # the base took it there
        return joints, missed @ candidate.arm.tool(joints).inverse() @ state.base, None
    if joints is None or candidate.tool:
        assert wanted is not None
        joints = _nearest(candidate, wanted)
        got = candidate.arm.tool(joints)
        if missed and got.distance_to(missed) + TURN_M * got.angle_to(missed) < REACHED_M:
            missed = None
    if candidate.anchor and len(joints) > len(state.joints[resource]):
        return joints[1:], rolled(candidate.anchor, joints[0]), missed
    return joints, state.base, missed


def _nearest(candidate: Candidate, wanted: Transform | Array) -> Array:
    """The posture that comes nearest to a pose or a point."""
    arm = candidate.arm
    near = (
        arm.home if candidate.anchor else np.append(candidate.state.torso, candidate.state.joints[candidate.resource])
    )
    if isinstance(wanted, Transform):
        solutions = arm.solutions(wanted, near)
    else:
        solutions = arm.solutions(Transform.of(wanted), near, turn_m=0)
    return min(solutions, key=lambda solution: round(solution[1], 4))[0]


def _differs(state: SceneState, start: SceneState) -> bool:
    """Whether the steps before have moved anything, or else the scene as it is says as much."""
    posture = all(np.array_equal(joints, start.joints[name]) for name, joints in state.joints.items())
    return not posture or state.poses is not start.poses or state.base is not start.base


def _has_moved(name: str, start: SceneState, state: SceneState) -> bool:
    pose = state.poses.get(name, NOWHERE)
    return pose is not NOWHERE and pose is not start.poses.get(name)


def _pose(pose: Transform) -> Pose:
    return Pose(position_m=_rounded(pose.position), quaternion_xyzw=_rounded(pose.quaternion_xyzw))


def _rounded(values: Iterable[float]) -> Any:
    return tuple((np.round(np.array(values), DECIMALS) + 0.0).tolist())
