"""An arm's part of an action, in each action space: joint positions, the tool's pose, or the change of that pose."""

import math
from abc import ABC, abstractmethod
from typing import Literal, NamedTuple

import numpy as np

from eisa.executor.learned.differential_ik import DifferentialIk
from eisa.geometry.transform import Array, Transform, norm, rotation_about, turn_between
from eisa.hardware.arm_limits import Limits
from eisa.isa.errors import Code, Failure
from eisa.isa.safety import KinematicLimits
from eisa.scene.entities import ROBOT_PREFIX

POSE = ("x_m", "y_m", "z_m", "qx", "qy", "qz", "qw")
LEAD_S = 0.2  # a target may be as far off as the robot goes in this time, and in one frame
FARTHEST_M = 100.0
LEAST_QUATERNION = 0.5  # in length; a regression gives nearly 1, and what gives much less is no rotation


class Component(NamedTuple):
    """One number of an action, with its bounds."""

    name: str
    low: float
    high: float


class ArmActions(ABC):
    """Converts between an arm's joint target and its part of an action.

    `last` is the joint target of the frame before, and `base` the pose of the robot's base in the world.
    """

    components: list[Component]

    @abstractmethod
    def encode(self, joints: Array, last: Array, base: Transform) -> list[float]:
        """The values that ask for this joint target."""

    @abstractmethod
    def decode(self, values: Array, last: Array, base: Transform) -> Array:
        """The joint target that these values ask for. Raises `Failure` for what no robot should be given."""


class JointActions(ArmActions):
    """A position for each joint: in SI under its own name, or as LeRobot has a motor's, in degrees."""

    def __init__(self, limits: list[Limits], units: Literal["si", "lerobot"]) -> None:
        self._scale = 1.0 if units == "si" else math.degrees(1)
        suffix = "" if units == "si" else ".pos"
        self.components = []
        for joint in limits:
            low, high = (joint.low, joint.high) if math.isfinite(joint.low) else (-math.tau, math.tau)
            name = joint.name.removeprefix(ROBOT_PREFIX) + suffix
            self.components.append(Component(name, low * self._scale, high * self._scale))

    def values(self, joints: Array) -> list[float]:
        """Joint positions in its units."""
        return list((joints * self._scale).tolist())

    def encode(self, joints: Array, last: Array, base: Transform) -> list[float]:
        return self.values(joints)

    def decode(self, values: Array, last: Array, base: Transform) -> Array:
        return values / self._scale


class ToolActions(ArmActions):
    """What the two spaces of the tool share: its target is reached from the last one, and may not jump."""

    def __init__(self, ik: DifferentialIk, limits: KinematicLimits, fps: int) -> None:
        self._ik = ik
        self._speed_m_s = float(limits.max_speed or math.inf)
        self._turn_rad_s = float(limits.max_angular_speed or math.inf)
        self._lead_s = LEAD_S + 1 / fps

    def _check_step(self, shift_m: float, turn_rad: float) -> None:
        for step, speed, unit in ((shift_m, self._speed_m_s, "m"), (turn_rad, self._turn_rad_s, "rad")):
            if step > (most := speed * self._lead_s):
                cause = f"the policy moved the tool's target by {step:.3g} {unit} in a frame; the most is {most:.3g}"
                raise Failure(Code.KINEMATIC_LIMIT, f"{cause} {unit}", constraint="lead", value=step, bound=most)


class PoseActions(ToolActions):
    """The tool's position and xyzw quaternion in the world, as `observation.tool_pose` has them."""

    def __init__(self, resource: str, ik: DifferentialIk, limits: KinematicLimits, fps: int) -> None:
        super().__init__(ik, limits, fps)
        most = [FARTHEST_M] * 3 + [1.0] * 4
        self.components = [Component(f"{resource}.{key}", -end, end) for key, end in zip(POSE, most, strict=True)]

    def encode(self, joints: Array, last: Array, base: Transform) -> list[float]:
        return flat(base @ self._ik.tool(joints))

    def decode(self, values: Array, last: Array, base: Transform) -> Array:
        if (length := norm(values[3:])) < LEAST_QUATERNION:
            raise Failure(Code.POLICY, f"the policy gave a quaternion of length {length:.3g}; it should be 1")
        target = base.inverse() @ Transform.of(values[:3], values[3:])
        before = self._ik.tool(last)
        self._check_step(before.distance_to(target), before.angle_to(target))
        return self._ik.track(last, target)


class DeltaActions(ToolActions):
    """The change of the tool's target: a shift and a rotation vector, on the axes of the robot's base."""

    def __init__(self, resource: str, ik: DifferentialIk, limits: KinematicLimits, fps: int) -> None:
        super().__init__(ik, limits, fps)
        self._most = np.repeat([self._speed_m_s, self._turn_rad_s], 3) / fps
        keys = ("dx_m", "dy_m", "dz_m", "drx_rad", "dry_rad", "drz_rad")
        bounds = zip(keys, self._most.tolist(), strict=True)
        self.components = [Component(f"{resource}.{key}", -most, most) for key, most in bounds]

    def encode(self, joints: Array, last: Array, base: Transform) -> list[float]:
        before = self._ik.tool(last)
        after = self._ik.tool(joints)
        change = np.array([*(after.position - before.position), *turn_between(before.rotation, after.rotation)])
        return list((change / max(1, np.abs(change / self._most).max())).tolist())

    def decode(self, values: Array, last: Array, base: Transform) -> Array:
        turn_rad = norm(values[3:])
        self._check_step(norm(values[:3]), turn_rad)
        before = self._ik.tool(last)
        rotation = rotation_about(values[3:], turn_rad) @ before.rotation if turn_rad else before.rotation
        return self._ik.track(last, Transform(before.position + values[:3], rotation))


def flat(pose: Transform) -> list[float]:
    """A pose in the order of `POSE`. Of q and -q it has the one with x + y/2 + z/4 + w >= 0.

    The usual w >= 0 would flip with every tremor of a tool that points down, whose w is 0.
    """
    quaternion = pose.quaternion_xyzw.tolist()
    sign = math.copysign(1, sum(part * weight for part, weight in zip(quaternion, (1, 0.5, 0.25, 1), strict=True)))
    return [*pose.position.tolist(), *(sign * part for part in quaternion)]
