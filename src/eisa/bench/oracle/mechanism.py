"""The prismatic and revolute joints of a recorded scene, and the position at which each is closed."""

import math
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import mujoco
import numpy as np

from eisa.bench.oracle.physics import Record
from eisa.bench.oracle.shapes import PLANE, Array, corners, rotation, solid, subtree

SLIDE = int(mujoco.mjtJoint.mjJNT_SLIDE)
CLEARLY_M = 0.008  # by this much less must a part stick out at a limit than at zero, to be shut there


@dataclass(frozen=True)
class Joint:
    """A slide or a hinge. Its positions are in meters or radians."""

    record: Record
    index: int

    @property
    def body(self) -> int:
        """The id of the body that it moves."""
        return int(self.record.model.jnt_bodyid[self.index])

    @property
    def address(self) -> int:
        """Its index in `qpos`."""
        return int(self.record.model.jnt_qposadr[self.index])

    @property
    def slides(self) -> bool:
        """Whether it is prismatic."""
        return bool(self.record.model.jnt_type[self.index] == SLIDE)

    @property
    def limits(self) -> tuple[float, float]:
        """Its lower and upper limit, which are infinite if it has none."""
        model = self.record.model
        low, high = model.jnt_range[self.index] if model.jnt_limited[self.index] else (-math.inf, math.inf)
        return float(low), float(high)

    @property
    def slack(self) -> float:
        """The tolerance on a position that no stop fixes."""
        return 0.005 if self.slides else 0.03

    @cached_property
    def shut(self) -> float:
        """The closed position: the limit at which the part protrudes least, or zero if that is about as good."""
        low, high = self.limits
        zero = min(max(0.0, low), high)
        if math.isinf(high) or (not self.slides and math.isclose(low, -high)):  # a swing door is shut in the middle
            return zero
        protrusions = self._protrusions_m([zero, low, high])
        if not len(protrusions):
            return zero
        at_zero, at_low, at_high = protrusions[protrusions.min(axis=1).argmin()]
        if at_zero < min(at_low, at_high) + CLEARLY_M:
            return zero
        return low if at_low < at_high else high

    @property
    def direction(self) -> int:
        """The sign of the motion that opens it, toward the limit that is farther from closed."""
        low, high = self.limits
        return 1 if high - self.shut >= self.shut - low else -1

    @property
    def span(self) -> float:
        """The travel from closed to fully open."""
        return max(abs(limit - self.shut) for limit in self.limits)

    def opening(self, qpos: Array) -> float:
        """How far it is from closed in this configuration."""
        return float(self.direction * (qpos[self.address] - self.shut))

    def is_shut(self, qpos: Array) -> bool:
        """Whether it is between closed and a stop just past that. With no stop there, whether within `slack`."""
        if min(abs(limit - self.shut) for limit in self.limits) > self.span / 8:
            return abs(self.opening(qpos)) <= self.slack
        return self.opening(qpos) <= (0.002 if self.slides else 0.005)

    def _protrusions_m(self, positions: list[float]) -> Array:
        """A row for each possible housing: at each position, the mean distance of the part's corners from its box."""
        model = self.record.model
        data = copy(self.record.start)
        shapes = solid(model) & (model.geom_type != PLANE) & ~self.record.robot
        part = []
        for position in positions:
            data.qpos[self.address] = position
            mujoco.mj_kinematics(model, data)
            part.append(corners(model, data, subtree(model, self.body) & shapes))
        rows = []
        for housing in self._housings(shapes):
            axes = rotation(data, housing)
            box = corners(model, data, shapes & (model.geom_bodyid == housing)) @ axes
            points = np.array(part) @ axes
            rows.append(np.linalg.norm(points - points.clip(box.min(axis=0), box.max(axis=0)), axis=2).mean(axis=1))
        return np.array(rows)

    def _housings(self, shapes: Array) -> list[int]:
        """The nearest ancestor that has a shape, or else each fixed body that has one."""
        model = self.record.model
        shaped = np.unique(model.geom_bodyid[shapes]).tolist()
        body = self.body
        while body := int(model.body_parentid[body]):
            if body in shaped:
                return [body]
        return [each for each in shaped if model.body_weldid[each] == 0]


def mechanisms(record: Record) -> list[Joint]:
    """The joints of the scene's fixtures. Those within a loose thing, such as a coat's, are left out."""
    model = record.model
    return [
        Joint(record, index)
        for index, body in enumerate(model.jnt_bodyid)
        if not record.robot_bodies[body] and model.body_rootid[body] not in record.loose
    ]


def joints_of(record: Record, name: str) -> list[Joint]:
    """The joints that move this body, which may be a handle, or else those of the parts below it."""
    model = record.model
    body = record.model.body(name).id
    if moving := model.body_weldid[body]:
        return [Joint(record, index) for index in np.flatnonzero(model.jnt_bodyid == moving).tolist()]
    parts = model.body_weldid[model.geom_bodyid[subtree(model, body)]]
    return [joint for joint in mechanisms(record) if joint.body in parts]
