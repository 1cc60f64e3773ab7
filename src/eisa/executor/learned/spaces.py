"""The flat vectors that a policy sees and gives, under LeRobot's names. Datasets hold the same ones."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eisa.executor.learned.arm_actions import POSE, Component, flat
from eisa.executor.learned.limb_space import LimbSpace
from eisa.executor.world_model import NO_TORSO, WorldModel
from eisa.geometry.transform import Array, Transform
from eisa.hardware.protocol import GripCommand, Twist
from eisa.isa.action_space import ActionSpace
from eisa.isa.errors import Code, Failure
from eisa.model import Assembly
from eisa.model.mobile_base import planar
from eisa.robots.descriptor import CHASSIS
from eisa.robots.torso import TORSO

STATE = "observation.state"
TOOL_POSE = "observation.tool_pose"
ENVIRONMENT = "observation.environment_state"
ACTION = "action"
Vector = NDArray[np.float32]


class Targets(NamedTuple):
    """An action, taken apart and in joint space. `joints` and `grips` go by resource."""

    joints: Mapping[str, Array]
    grips: Mapping[str, GripCommand]
    twist: Twist
    torso: Array = NO_TORSO


class Vectors:
    """The observation and action spaces of a robot in a scene.

    The environment's state has all that can move, and the `named` entities, which a task refers to. `names` has the
    name of each component, and `low` and `high` bound an action. A gripper whose action has no force presses with its
    greatest, or with `max_grip_n`. A torso has its joint positions in every action space, after the arms.
    """

    def __init__(
        self, assembly: Assembly, named: Iterable[str], actions: ActionSpace, fps: int, max_grip_n: float | None = None
    ) -> None:
        self.actions = actions
        self.limbs = {name: LimbSpace(assembly, name, actions, fps, max_grip_n or math.inf) for name in assembly.limbs}
        self._chassis = assembly.robot.body.base
        named = set(named)
        entities = [entity for entity in assembly.manifest.entities if entity.mobility != "fixed" or entity.id in named]
        self._entities = [entity.id for entity in entities]
        self._joints = [joint.name for entity in entities for joint in entity.joints]
        states = [name for limb in self.limbs.values() for name in limb.state_names]
        components = [each for limb in self.limbs.values() for each in (*limb.arm.components, *limb.gripper.components)]
        self._torso = assembly.torso
        for name, joint in self._torso.description.joints.items() if self._torso else ():
            states.append(f"{TORSO}.{name}")
            components.append(Component(states[-1], *joint.range))
        self._bending = slice(len(components) - len(self._torso.upright if self._torso else ()), len(components))
        self._twist: list[str] = []
        if chassis := self._chassis:
            self._twist = [key for key in Twist._fields if chassis.holonomic or key != "left_m_s"]
            most = Twist(chassis.max_speed_m_s, chassis.max_speed_m_s, chassis.max_turn_rad_s)
            states += ["base.x_m", "base.y_m", "base.heading_rad"]
            components += [Component(f"base.{key}", -getattr(most, key), getattr(most, key)) for key in self._twist]
        base = {CHASSIS.arm_part: assembly.robot.base or ""}
        self._tools = {name: name for name in self.limbs} or base  # the resource of each, by its name in a vector
        self.names = {
            STATE: states,
            TOOL_POSE: [f"{resource}.{key}" for resource in self._tools for key in POSE],
            ENVIRONMENT: [f"{name}.{key}" for name in self._entities for key in POSE] + self._joints,
            ACTION: [each.name for each in components],
        }
        self.low, self.high = np.array([bounds for _, *bounds in components], np.float32).T

    def observe(self, world: WorldModel) -> dict[str, Vector]:
        """The observation vectors by key. What has never been seen is all zeros."""
        state = [each for name, limb in self.limbs.items() for each in limb.state(world.joints(name), world.grip(name))]
        poses = (flat(world.poses[name]) if name in world.poses else [0.0] * len(POSE) for name in self._entities)
        vectors = {
            STATE: [*state, *world.torso, *(planar(world.base) if self._chassis else ())],
            TOOL_POSE: [value for name in self._tools.values() for value in flat(world.tool(name))],
            ENVIRONMENT: [value for pose in poses for value in pose]
            + [world.now.scene_joints.get(name, 0.0) for name in self._joints],
        }
        return {key: np.array(values, np.float32) for key, values in vectors.items()}

    def pack(self, targets: Targets, last: Mapping[str, Array], base: Transform) -> Vector:
        """Targets as one action. `last` has each arm's joint target of the frame before, and `base` is in the world."""
        values = list[float]()
        base = self._torso.mount(base, targets.torso) if self._torso else base
        for name, limb in self.limbs.items():
            values += limb.arm.encode(targets.joints[name], last[name], base)
            values += limb.gripper.encode(targets.grips[name])
        return np.array([*values, *targets.torso, *(getattr(targets.twist, key) for key in self._twist)], np.float32)

    def unpack(self, action: Array, last: Mapping[str, Array], base: Transform) -> Targets:
        """A row of `chunk` as targets, for the arms in `last`. A gripper's values are clipped to their range."""
        joints = {}
        grips = {}
        at = 0
        torso = action[self._bending].clip(self.low[self._bending], self.high[self._bending])
        base = self._torso.mount(base, torso) if self._torso else base
        for name, limb in self.limbs.items():
            arm = slice(at, at + len(limb.arm.components))
            jaws = slice(arm.stop, arm.stop + len(limb.gripper.components))
            at = jaws.stop
            if name in last:
                joints[name] = limb.arm.decode(action[arm], last[name], base)
                grips[name] = limb.gripper.decode(np.minimum(np.maximum(action[jaws], self.low[jaws]), self.high[jaws]))
        return Targets(
            joints, grips, Twist(**dict(zip(self._twist, action[self._bending.stop :].tolist(), strict=True))), torso
        )

    def chunk(self, actions: ArrayLike) -> Array:
        """One action or several, as rows. Raises `Failure` for what no robot should be given."""
        names = self.names[ACTION]
        try:
            rows = np.array(actions, float, ndmin=2)
        except (TypeError, ValueError):
            raise Failure(Code.POLICY, f"the policy gave {actions!r:.80}, which is no array of numbers") from None
        if rows.ndim != 2 or rows.shape[1] != len(names) or not len(rows):
            cause = f"the policy gave the shape {np.shape(actions)}; a {self.actions} action has {len(names)} values"
            raise Failure(Code.POLICY, f"{cause}: {', '.join(names)}")
        if not (finite := np.isfinite(rows)).all():
            row, column = np.argwhere(~finite)[0]
            raise Failure(Code.POLICY, f"the policy gave {rows[row, column]} for {names[column]!r}")
        return rows
