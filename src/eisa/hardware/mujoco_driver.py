"""The simulated robot. It writes `data.ctrl` and nothing else, so objects move only by contact."""

from collections.abc import Callable
from pathlib import Path

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.hardware.declared import declared_poses
from eisa.hardware.protocol import Command, Contact, Driver, DriverInfo, Fault, JointState, Observation
from eisa.hardware.record import Record, mocap_poses
from eisa.hardware.servos import ArmServos, JawDrive, WristSensor
from eisa.hardware.wheels import BaseDrive
from eisa.isa.errors import Code
from eisa.model import Assembly
from eisa.model.physics import TIMESTEP_S
from eisa.robots.skills.endpoints import BASE_CONTROLLER

STEPS_A_PERIOD = 10
SIMULATOR = DriverInfo(
    name=f"mujoco {mujoco.__version__}",
    period_s=STEPS_A_PERIOD * TIMESTEP_S,
    senses=frozenset(
        {"joint_position", "joint_effort", "grip_force", "object_pose", "contact", "wrist_wrench", "people"}
    ),
    simulated=True,
)
UNSTABLE = Fault(Code.DRIVE_FAULT, "the simulation became unstable; check the scene's masses and sizes")
STILL_M = 0.001
SETTLE_LOOK_S = 0.1
SETTLE_AT_MOST_S = 5.0


class MujocoDriver:
    """With `record`, it keeps every control, so that anyone can step the run again with stock MuJoCo.

    A `scenario` is the world outside the robot, and has its turn before each physics step.
    """

    info = SIMULATOR

    def __init__(
        self, assembly: Assembly, *, record: bool = False, scenario: Callable[[mujoco.MjData], None] | None = None
    ) -> None:
        self._scenario = scenario
        self._assembly, self._model = assembly, assembly.model
        self._data = data = mujoco.MjData(model := assembly.model)
        data.qpos[:] = assembly.start_qpos
        limbs = assembly.limbs.values()
        self._limbs = {limb.manipulator.arm_part: limb for limb in limbs}
        self._arms = {
            part: ArmServos(model, limb, data.qpos[limb.qpos], STEPS_A_PERIOD) for part, limb in self._limbs.items()
        }
        self._jaws = {limb.manipulator.gripper_part: (limb, JawDrive(limb, self.info.period_s)) for limb in limbs}
        for limb in limbs:
            data.ctrl[limb.servos] = data.qpos[limb.qpos]
        self._wheels = assembly.base and BaseDrive(model, assembly.base, data.qpos, STEPS_A_PERIOD)
        mujoco.mj_forward(model, data)

        manifest = assembly.manifest
        bodies = {model.body(body).name: body for body in range(model.nbody)}
        moves = (model.body_weldid > 0) | (model.body_mocapid[model.body_rootid] >= 0)
        self._moving = {name: bodies[name] for name in manifest.by_id if moves[bodies.get(name, 0)]}
        self._poses, joints = declared_poses(assembly)
        self._scene_joints = {name: int(model.joint(name).qposadr[0]) for name in joints}

        self._wrists = {part: WristSensor(model, limb) for part, limb in self._limbs.items()}
        self._readings = np.tile(data.sensordata, (STEPS_A_PERIOD, 1))
        self._periods = 0
        self._record = Record(model, data, disturbed=scenario is not None) if record else None

    def observe(self) -> Observation:
        data = self._data
        mujoco.mj_kinematics(self._model, data)  # a step leaves poses one step behind the joints
        positions, rotations = data.xpos.copy(), data.xmat.reshape(-1, 3, 3).copy()
        moving = {name: Transform(positions[body], rotations[body]) for name, body in self._moving.items()}
        unstable = data.warning[int(mujoco.mjtWarning.mjWARN_BADQACC)].number
        return Observation(
            time_s=round(self._periods * self.info.period_s, 9),
            joints={
                part: JointState(data.qpos[limb.qpos], data.qfrc_actuator[limb.dofs])
                for part, limb in self._limbs.items()
            },
            grips={part: drive.state(data) for part, (_, drive) in self._jaws.items()},
            poses=self._poses | moving,
            source="simulator state",
            scene_joints={name: float(data.qpos[index]) for name, index in self._scene_joints.items()},
            contacts=self._contacts(),
            fault=UNSTABLE if unstable else None,
            wrenches={part: wrist.read(data, self._readings.mean(axis=0)) for part, wrist in self._wrists.items()},
            base=self._assembly.base.pose(data) if self._assembly.base else None,
        )

    def apply(self, command: Command) -> None:
        model, data = self._model, self._data
        rows = np.tile(data.ctrl, (STEPS_A_PERIOD, 1))
        for part, servos in self._arms.items():
            rows[:, self._limbs[part].servos] = servos.controls(data, command.joints.get(part))
        for part, (limb, drive) in self._jaws.items():
            rows[:, limb.jaw_drive] = drive.control(data, command.grips.get(part))
        if self._wheels and (base := self._assembly.base):
            rows[:, base.servos] = self._wheels.controls(data, command.controllers.get(BASE_CONTROLLER))
        ctrl, sensed = data.ctrl, data.sensordata
        for row, reading in zip(rows, self._readings, strict=True):
            ctrl[:] = row
            if self._scenario:
                self._scenario(data)
                if self._record:
                    self._record.note_disturbance()
            mujoco.mj_step(model, data)
            reading[:] = sensed
        self._periods += 1
        if self._record:
            self._record.note_controls(rows)

    def settle(self, through: Driver | None = None) -> None:
        """Holds the robot while objects that start in the air come to rest. A still scene takes no time.

        `through` is the driver that wraps this one, if any, which must see each period.
        """
        ahead = mujoco.MjData(self._model)
        bodies = list(self._moving.values())
        for _ in range(round(SETTLE_AT_MOST_S / SETTLE_LOOK_S)):
            mujoco.mj_copyData(ahead, self._model, self._data)
            before = ahead.xipos[bodies]
            mujoco.mj_step(self._model, ahead, round(SETTLE_LOOK_S / TIMESTEP_S))
            if np.abs(ahead.xipos[bodies] - before).max(initial=0) < STILL_M:
                return
            for _ in range(round(SETTLE_LOOK_S / self.info.period_s)):
                (through or self).apply(Command())

    @property
    def qpos(self) -> Array:
        return np.array(self._data.qpos)

    @property
    def mocap(self) -> Array:
        return mocap_poses(self._data)

    def save_record(self, folder: Path) -> None:
        if self._record is None:
            raise ValueError("this driver was made without record=True")
        self._record.save(folder)

    def _contacts(self) -> list[Contact]:
        data, owners = self._data, self._assembly.owners
        if not data.ncon or not data.nefc:
            return []
        contact = data.contact
        rows = contact.efc_address
        # With elliptic cones the first rows of a contact are its force in its own frame, on its second geom.
        local = data.efc_force.take(rows[:, None] + np.arange(3), mode="clip") * (np.arange(3) < contact.dim[:, None])
        forces = np.einsum("ci,cij->cj", local, contact.frame.reshape(-1, 3, 3))
        columns = zip(rows.tolist(), contact.geom.tolist(), contact.pos.tolist(), forces.tolist(), strict=True)
        return [Contact(owners[b], owners[a], at, force) for row, (a, b), at, force in columns if row >= 0]
