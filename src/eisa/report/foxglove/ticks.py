"""The messages of each tick: where everything is, and the values to plot."""

import math
from collections.abc import Iterator

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.hardware.protocol import Observation
from eisa.model import Assembly
from eisa.model.assembly import Limb
from eisa.report.foxglove import schemas
from eisa.report.foxglove.scene import body_frames
from eisa.report.foxglove.values import IDENTITY, WORLD, Message, axes, entity, known, stamp
from eisa.report.replay import pose_bodies
from eisa.report.state_log import Frame, frame_of
from eisa.robots.torso import TORSO
from eisa.scene.entities import ROBOT_PREFIX
from eisa.trace import TracedTick

LINE_LIST = 2
FORCE_SCALE_M_PER_N = 0.005
FORCE_STYLE = {"thickness": 2, "scale_invariant": True, "color": {"r": 1, "g": 0.5, "b": 0, "a": 1}}


class TickMessages:
    """Turns ticks into messages, in order. `data` has the poses of the last."""

    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self._model = assembly.model
        self._frames = body_frames(assembly.model)
        self._frame: Frame | None = None
        self._tools_before = dict[str, tuple[float, Array]]()
        self._unlisted = _legs_waist_and_fingers(assembly)
        self.data = mujoco.MjData(assembly.model)

    def of(self, tick: TracedTick) -> list[tuple[schemas.Topic, Message]]:
        """The next tick's messages."""
        observation = tick.observation
        self._frame = qpos, mocap = frame_of(self._assembly, observation, self._frame)
        pose_bodies(self._model, self.data, np.nan_to_num(qpos), mocap)
        stamped = {"timestamp": stamp(observation.time_s)}
        margins = [known(name=name, share=share) for name, share in tick.margins.items()]
        return [
            (schemas.TRANSFORMS, {"transforms": [stamped | each for each in self._transforms()]}),
            (schemas.CONTACTS, _contacts(observation)),
            (schemas.JOINTS, stamped | {"joints": list(self._joint_states(observation))}),
            (schemas.COMMANDS, stamped | {"joints": list(self._joint_commands(tick))}),
            (schemas.GRIPPERS, stamped | {"grippers": list(_grippers(tick))}),
            (schemas.TOOLS, stamped | {"tools": list(self._tools(observation))}),
            (schemas.MARGINS, stamped | {"margins": margins}),
        ]

    def _transforms(self) -> Iterator[Message]:
        for body, name in self._frames.items():
            yield _in_world(name, self.data.xpos[body], self.data.xquat[body])
        for resource, limb in self._assembly.limbs.items():
            mujoco.mju_mat2Quat(wxyz := np.empty(4), self.data.site_xmat[limb.site])
            yield _in_world(f"tool/{resource}", self.data.site_xpos[limb.site], wxyz)

    def _joint_states(self, observation: Observation) -> Iterator[Message]:
        for limb in self._assembly.limbs.values():
            state = observation.joints[limb.manipulator.arm_part]
            yield from self._joints(limb, position=state.position, effort=state.effort)
        if torso := observation.joints.get(TORSO):
            yield from self._torso(position=torso.position, effort=torso.effort)
        qpos = self.data.qpos
        for joint in self._unlisted:
            yield known(name=self._model.joint(joint).name, position=float(qpos[self._model.jnt_qposadr[joint]]))
        for name, position in observation.scene_joints.items():
            yield known(name=name, position=position)

    def _joint_commands(self, tick: TracedTick) -> Iterator[Message]:
        for limb in self._assembly.limbs.values():
            if tick.command and (target := tick.command.joints.get(limb.manipulator.arm_part)):
                yield from self._joints(limb, position=target.position, velocity=target.velocity, effort=target.effort)
        if tick.command and (torso := tick.command.joints.get(TORSO)):
            yield from self._torso(position=torso.position, velocity=torso.velocity)

    def _torso(self, **fields: Array | None) -> Iterator[Message]:
        torso = self._assembly.robot.body.torso
        for at, name in enumerate(torso.joints if torso else ()):
            yield known(
                name=ROBOT_PREFIX + name, **{key: float(each[at]) for key, each in fields.items() if each is not None}
            )

    def _joints(self, limb: Limb, **fields: Array | None) -> Iterator[Message]:
        for at, joint in enumerate(limb.joints):
            values = {key: float(each[at]) for key, each in fields.items() if each is not None}
            yield known(name=self._model.joint(joint).name, **values)

    def _tools(self, observation: Observation) -> Iterator[Message]:
        for resource, limb in self._assembly.limbs.items():
            position = self.data.site_xpos[limb.site].copy()
            before_s, before = self._tools_before.get(resource, (observation.time_s, position))
            self._tools_before[resource] = observation.time_s, position
            elapsed_s = observation.time_s - before_s
            wrench = observation.wrenches.get(limb.manipulator.arm_part)
            yield known(
                name=resource,
                position_m=axes(position),
                speed_m_s=math.dist(position, before) / elapsed_s if elapsed_s else None,
                force_n=wrench and axes(wrench.force_n),
                torque_nm=wrench and axes(wrench.torque_nm),
            )


def _legs_waist_and_fingers(assembly: Assembly) -> list[int]:
    """The robot's driven joints besides its arms', its wheels and its parallel jaws."""
    body = assembly.robot.body
    names = [
        *(body.base.drive.joints if body.base and body.base.legs else ()),
        *(body.torso.waist if body.torso else ()),
    ]
    names += [name for limb in assembly.limbs.values() if limb.synergies for name in limb.jaws.joint_names]
    return [assembly.model.joint(ROBOT_PREFIX + name).id for name in names]


def _in_world(frame: str, position: Array, wxyz: Array) -> Message:
    rotation = axes(np.roll(wxyz, -1))
    return {"parent_frame_id": WORLD, "child_frame_id": frame, "translation": axes(position), "rotation": rotation}


def _grippers(tick: TracedTick) -> Iterator[Message]:
    for part, state in tick.observation.grips.items():
        target_gap_m, max_force_n = (tick.command and tick.command.grips.get(part)) or (None, None)
        yield known(name=part, **state._asdict(), target_gap_m=target_gap_m, max_force_n=max_force_n)


def _contacts(observation: Observation) -> Message:
    """A line along each contact's force."""
    points = list[Message]()
    for contact in observation.contacts:
        tip = np.add(contact.position_m, FORCE_SCALE_M_PER_N * np.array(contact.force_n, float))
        points += [axes(contact.position_m), axes(tip)]
    line = {"type": LINE_LIST, "pose": IDENTITY, "points": points, "colors": [], "indices": [], **FORCE_STYLE}
    return {"deletions": [], "entities": [entity("forces", WORLD, observation.time_s, lines=[line] if points else [])]}
