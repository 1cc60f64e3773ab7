"""Pushes an arm off the expert's path, and steers it back, after DART (Laskey et al., 2017).

The offset e of the joint target follows e' = decay * e + push. The expert's correction is the first term alone.
"""

import math
from collections.abc import Collection, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Array, norm
from eisa.learning.rollout import Rollout
from eisa.planning.collision import HAND_RADIUS_M

NoiseLevel = Annotated[float, Field(ge=0, le=3, strict=True)]
RETURN_S = 0.15  # the time constant with which the expert steers back
AHEAD_S = 0.8  # within which any offset has died away
KNOT_S = 0.3  # between two random values of the push
PUSH = np.array([0.12, 0.12, 0.08, 0.08, 0.08, 0.3])  # at level 1: standard deviations in m/s and then rad/s
ROOM_SHARE = 0.5  # of the distance to the nearest thing or to a joint's limit, that an offset may take
MOST_ROOM_M = 0.12
LEAST_M = 2e-4  # an offset that is given up at once
JOINT_M_S = 1.0  # a joint's offset counts as the tool's would at this top speed, or a singularity would swing the arm
SPARE_SPEED = 0.4  # of each limit; a motion that leaves less has less room, or the arm could not keep up


class Pushes:
    """The seeded noise of one arm. Only what can die away before the hand needs the room is let in."""

    def __init__(self, rollout: Rollout, resource: str, level: float, random: np.random.Generator) -> None:
        self._world = world = rollout.world
        self._bounds = rollout.terms.bounds
        self._speeds = np.array(world.assembly.limbs[resource].manipulator.arm.max_joint_speed)
        self._resource = resource
        self._level = level
        self._frame_s = 1 / rollout.fps
        self._decay = math.exp(-self._frame_s / RETURN_S)
        self._random = random
        self._knots = [np.zeros(len(PUSH))]
        self._time_s = 0.0
        self._offset = np.zeros_like(world.joints(resource))

    def step(self, planned: Array, rooms_m: Sequence[float]) -> tuple[Array, Array]:
        """The joint targets of a frame: the expert's correction, and that with the push added.

        `rooms_m` has the hand's room in this frame and in those that follow. After the last there is none.
        """
        push = self._push()
        if not rooms_m[0]:
            self._offset = np.zeros_like(planned)
            return planned, planned
        arm = self._world.arm(self._resource)
        correction = self._decay * self._offset
        offset = correction + arm.nudge(planned, push[:3], push[3:])
        twist = arm.jacobian(planned) @ offset
        size_m = max(norm(twist[:3]) + HAND_RADIUS_M * norm(twist[3:]), JOINT_M_S * abs(offset / self._speeds).max())
        most_m = min(max(ROOM_SHARE * room_m, LEAST_M) / self._decay**k for k, room_m in enumerate((*rooms_m, 0)))
        spare = ROOM_SHARE * np.minimum(arm.lower - planned, 0), ROOM_SHARE * np.maximum(arm.upper - planned, 0)
        self._offset = np.clip(offset / max(1, size_m / most_m), *spare)
        return planned + np.clip(correction, *spare), planned + self._offset

    def share_of_room(self, before: Array, planned: Array) -> float:
        """How much of its room an arm has the speed to use, as it goes from one target to the next. At rest, none."""
        velocity = (planned - before) / self._frame_s
        twist = self._world.arm(self._resource).jacobian(planned) @ velocity
        used = max(
            abs(velocity / self._speeds).max(),
            norm(twist[:3]) / self._bounds.v_max,
            norm(twist[3:]) / self._bounds.w_max,
        )
        return float(np.clip((1 - used) / SPARE_SPEED, 0, 1) ** 2) if velocity.any() else 0.0

    def _push(self) -> Array:
        """The tool's shift and turn in one frame, from a smooth curve through random velocities."""
        self._time_s += self._frame_s
        knot, share = divmod(self._time_s / KNOT_S, 1)
        while len(self._knots) < knot + 2:
            self._knots.append(self._random.normal(0, self._level * PUSH))
        before, after = self._knots[int(knot) : int(knot) + 2]
        return np.asarray((before + (after - before) * share**2 * (3 - 2 * share)) * self._frame_s)


def room_m(world: WorldModel, resource: str, held: Collection[str]) -> float:
    """The distance from a hand and its load to anything else. The arm's links move less, so theirs counts twice."""
    scene = world.scene
    if any(name not in scene.movable for name in held):  # a handle goes only where its joint lets it
        return 0.0
    limb = world.assembly.limbs[resource]
    state = world.state()
    load = scene.subtrees(each for name in held for each in (name, *scene.supported_objects(name, world.poses)))
    others = (frozenset(scene.entities) - load).union(
        *(each.bodies for each in world.assembly.limbs.values() if each is not limb)
    )
    hand_m = scene.distance_m(state, limb.hand | load, others, MOST_ROOM_M)
    return max(0.0, 2 * scene.distance_m(state, limb.roving - limb.hand, others, max(hand_m, 0) / 2))
