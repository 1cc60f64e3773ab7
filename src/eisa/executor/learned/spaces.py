"""The flat vectors that a policy sees and gives, under LeRobot's names. Datasets hold the same ones."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Array, Transform
from eisa.hardware.arm_limits import limits_of
from eisa.hardware.protocol import GripCommand, Twist
from eisa.isa.errors import Code, Failure
from eisa.model import Assembly
from eisa.model.mobile_base import planar
from eisa.scene.entities import ROBOT_PREFIX

STATE = "observation.state"
TOOL_POSE = "observation.tool_pose"
ENVIRONMENT = "observation.environment_state"
ACTION = "action"
POSE = ("x_m", "y_m", "z_m", "qx", "qy", "qz", "qw")
Vector = NDArray[np.float32]


class Targets(NamedTuple):
    """An action, taken apart. `joints` and `grips` go by resource."""

    joints: Mapping[str, Array]
    grips: Mapping[str, GripCommand]
    twist: Twist


class Vectors:
    """The observation and action spaces of a robot in a scene.

    The environment's state has all that can move, and the `named` entities, which a task refers to. `names` has the
    name of each component, and `low` and `high` bound an action.
    """

    def __init__(self, assembly: Assembly, named: Iterable[str] = ()) -> None:
        self._limbs = assembly.limbs
        self._chassis = assembly.robot.body.base
        named = set(named)
        entities = [entity for entity in assembly.manifest.entities if entity.mobility != "fixed" or entity.id in named]
        self._entities = [entity.id for entity in entities]
        self._joints = [joint.name for entity in entities for joint in entity.joints]
        states = list[str]()
        actions = list[tuple[str, float, float]]()
        for limb in self._limbs.values():
            part = limb.manipulator.gripper_part
            gripper = limb.manipulator.gripper
            own = [
                (name.removeprefix(ROBOT_PREFIX), *((low, high) if math.isfinite(low) else (-math.tau, math.tau)))
                for name, low, high, *_ in limits_of(assembly.model, limb)
            ]
            own.append((f"{part}.gap_m", 0, gripper.opening_m))
            states += [name for name, _, _ in own]
            actions += [*own, (f"{part}.force_n", *gripper.force_n)]
        self._twist: list[str] = []
        if chassis := self._chassis:
            self._twist = [key for key in Twist._fields if chassis.holonomic or key != "left_m_s"]
            most = Twist(chassis.max_speed_m_s, chassis.max_speed_m_s, chassis.max_turn_rad_s)
            states += ["base.x_m", "base.y_m", "base.heading_rad"]
            actions += [(f"base.{key}", -getattr(most, key), getattr(most, key)) for key in self._twist]
        self.names = {
            STATE: states,
            TOOL_POSE: [f"{resource}.{key}" for resource in self._limbs for key in POSE],
            ENVIRONMENT: [f"{name}.{key}" for name in self._entities for key in POSE] + self._joints,
            ACTION: [name for name, _, _ in actions],
        }
        self.low, self.high = np.array([bounds for _, *bounds in actions], np.float32).T

    def observe(self, world: WorldModel) -> dict[str, Vector]:
        """The observation vectors by key. What has never been seen is all zeros."""
        state = [value for name in self._limbs for value in (*world.joints(name), world.gap_m(name))]
        poses = (flat(world.poses[name]) if name in world.poses else [0.0] * len(POSE) for name in self._entities)
        vectors = {
            STATE: [*state, *(planar(world.base) if self._chassis else ())],
            TOOL_POSE: [value for name in self._limbs for value in flat(world.tool(name))],
            ENVIRONMENT: [value for pose in poses for value in pose]
            + [world.now.scene_joints.get(name, 0.0) for name in self._joints],
        }
        return {key: np.array(values, np.float32) for key, values in vectors.items()}

    def pack(self, targets: Targets) -> Vector:
        """Targets as one action vector."""
        arms = [value for name in self._limbs for value in (*targets.joints[name], *targets.grips[name])]
        return np.array([*arms, *(getattr(targets.twist, key) for key in self._twist)], np.float32)

    def unpack(self, action: Array) -> Targets:
        """A row of `chunk` as targets, with the gripper's values clipped to their range."""
        joints = {}
        grips = {}
        at = 0
        for name, limb in self._limbs.items():
            end = at + len(limb.joints)
            jaws = slice(end, end + 2)
            joints[name] = action[at:end]
            at = jaws.stop
            grips[name] = GripCommand(*np.minimum(np.maximum(action[jaws], self.low[jaws]), self.high[jaws]).tolist())
        return Targets(joints, grips, Twist(**dict(zip(self._twist, action[at:].tolist(), strict=True))))

    def chunk(self, actions: ArrayLike) -> Array:
        """One action or several, as rows. Raises `Failure` for what no robot should be given."""
        names = self.names[ACTION]
        try:
            rows = np.array(actions, float, ndmin=2)
        except (TypeError, ValueError):
            raise Failure(Code.POLICY, f"the policy gave {actions!r:.80}, which is no array of numbers") from None
        if rows.ndim != 2 or rows.shape[1] != len(names) or not len(rows):
            cause = f"the policy gave the shape {np.shape(actions)}; an action has {len(names)} values"
            raise Failure(Code.POLICY, f"{cause}: {', '.join(names)}")
        if not (finite := np.isfinite(rows)).all():
            row, column = np.argwhere(~finite)[0]
            raise Failure(Code.POLICY, f"the policy gave {rows[row, column]} for {names[column]!r}")
        return rows


def flat(pose: Transform) -> list[float]:
    """A pose in the order of `POSE`. Of q and -q it has the one with x + y/2 + z/4 + w >= 0.

    The usual w >= 0 would flip with every tremor of a tool that points down, whose w is 0.
    """
    quaternion = pose.quaternion_xyzw.tolist()
    sign = math.copysign(1, sum(part * weight for part, weight in zip(quaternion, (1, 0.5, 0.25, 1), strict=True)))
    return [*pose.position.tolist(), *(sign * part for part in quaternion)]
