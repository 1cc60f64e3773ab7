"""The simulated robot. It writes `data.ctrl` and nothing else, so objects move only by contact."""

from collections.abc import Callable
from pathlib import Path

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.hardware.declared import declared_poses
from eisa.hardware.protocol import Command, Driver, DriverInfo, Fault, JointCommand, JointState, Observation
from eisa.hardware.sim.actuators import ArmServos, EffortSensor, JawDrive, WristSensor
from eisa.hardware.sim.base_drive import BaseDrive
from eisa.hardware.sim.contact_sensor import ContactSensor
from eisa.hardware.sim.coupling import Coupling
from eisa.hardware.sim.fall_sensor import FallSensor
from eisa.hardware.sim.finger_drive import FingerDrive
from eisa.hardware.sim.legs.drive import LegDrive
from eisa.hardware.sim.legs.posture import Posture
from eisa.hardware.sim.physics_log import PhysicsLog, mocap_poses
from eisa.hardware.sim.torso_drive import TorsoDrive
from eisa.isa.errors import Code
from eisa.model import Assembly
from eisa.model.assembly import Limb, moving_bodies
from eisa.model.physics import TIMESTEP_S
from eisa.robots.skills.endpoints import BASE_CONTROLLER
from eisa.robots.torso import TORSO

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
NO_MOCAP = np.empty((0, 7))
MEAN = np.full(STEPS_A_PERIOD, 1 / STEPS_A_PERIOD)
STILL_M = 0.001
SETTLE_LOOK_S = 0.1
SETTLE_AT_MOST_S = 5.0


class MujocoDriver(Driver):
    """The driver of a MuJoCo model. With `record` it keeps every control, for stock MuJoCo to step again.

    A `scenario` is the world outside the robot, and has its turn before each physics step.
    """

    info = SIMULATOR

    def __init__(
        self, assembly: Assembly, *, record: bool = False, scenario: Callable[[mujoco.MjData], None] | None = None
    ) -> None:
        self._scenario = scenario
        self._assembly = assembly
        self._model = assembly.model
        self._data = data = mujoco.MjData(model := assembly.model)
        data.qpos[:] = assembly.start_qpos
        limbs = assembly.limbs.values()
        self._limbs = {limb.manipulator.arm_part: limb for limb in limbs}
        self._arms = {part: ArmServos(model, data, limb, STEPS_A_PERIOD) for part, limb in self._limbs.items()}
        hands = {limb.manipulator.gripper_part: limb for limb in limbs if limb.manipulator.grasps}
        self._jaws = {part: (limb, self._hand_drive(limb)) for part, limb in hands.items()}
        for limb in limbs:
            data.ctrl[limb.servos] = data.qpos[limb.qpos]
        self._torso = TorsoDrive(model, data, assembly.torso, STEPS_A_PERIOD) if assembly.torso else None
        self._coupling = Coupling(assembly, data, self.info.period_s) if assembly.torso else None
        base = assembly.base
        self._legs = LegDrive(model, base, data.qpos, STEPS_A_PERIOD) if base and base.legs else None
        self._base_drive = self._legs or (base and BaseDrive(model, base, data.qpos, STEPS_A_PERIOD))
        self._fall = FallSensor(base) if base and base.free is not None else None
        if base and base.legs:
            data.ctrl[base.servos] = data.qpos[base.qpos]
        mujoco.mj_forward(model, data)

        manifest = assembly.manifest
        bodies = {model.body(body).name: body for body in moving_bodies(model).tolist()}
        self._moving = {name: bodies[name] for name in manifest.by_id if name in bodies}
        self._frames = {name: (data.xpos[body], data.xmat[body].reshape(3, 3)) for name, body in self._moving.items()}
        self._poses, joints = declared_poses(assembly, data)
        self._scene_joints = {name: int(model.joint(name).qposadr[0]) for name in joints}

        self._mean = data.sensordata.copy()
        self._touch = ContactSensor(data, assembly.owners)
        sensed = {part: limb for part, limb in self._limbs.items() if limb.manipulator.arm.wrist_sensor}
        self._wrists = {part: WristSensor(model, data, limb, self._mean) for part, limb in sensed.items()}
        self._mean_efforts = {
            part: EffortSensor(model, data, limb, self._mean, STEPS_A_PERIOD)
            for part, limb in self._limbs.items()
            if part not in sensed
        }
        self._readings = np.tile(data.sensordata, (STEPS_A_PERIOD, 1))
        self._controls = np.tile(data.ctrl, (STEPS_A_PERIOD, 1))
        # Views and flat indices are made once, since that is most of what it costs to use them.
        self._steps = list(zip(self._controls, self._readings, strict=True))
        self._qpos = data.qpos
        self._efforts = data.qfrc_actuator
        self._ctrl = data.ctrl
        self._sensed = data.sensordata
        slots = np.arange(self._controls.size).reshape(self._controls.shape)
        self._slots = {part: slots[:, limb.servos].ravel() for part, limb in self._limbs.items()}
        self._blow_ups = data.warning[int(mujoco.mjtWarning.mjWARN_BADQACC)]
        self._periods = 0
        self._record = PhysicsLog(model, data, disturbed=scenario is not None) if record else None

    def _hand_drive(self, limb: Limb) -> JawDrive | FingerDrive:
        if not limb.synergies:
            return JawDrive(self._data, limb, self.info.period_s)
        self._data.ctrl[limb.jaw_drive] = self._data.qpos[limb.jaw_qpos]
        return FingerDrive(self._model, self._data, limb, self.info.period_s)

    def observe(self) -> Observation:
        data = self._data
        mujoco.mj_kinematics(self._model, data)  # a step leaves poses one step behind the joints
        moving = {name: Transform(at.copy(), turn.copy()) for name, (at, turn) in self._frames.items()}
        MEAN.dot(self._readings, self._mean)
        joints = {
            part: JointState(self._qpos.take(limb.qpos), self._effort(part)) for part, limb in self._limbs.items()
        }
        base = self._base_drive.base(data) if self._base_drive else None
        stance = self._legs.stance(data) if self._legs else None
        if self._torso:
            joints[TORSO] = self._torso.state(base, stance)
        return Observation(
            time_s=round(self._periods * self.info.period_s, 9),
            joints=joints,
            grips={part: drive.state() for part, (_, drive) in self._jaws.items()},
            poses=self._poses | moving,
            source="simulator state",
            scene_joints={name: self._qpos.item(index) for name, index in self._scene_joints.items()},
            contacts=self._touch.read(),
            fault=UNSTABLE if self._blow_ups.number else self._fall.fault if self._fall else None,
            wrenches={part: wrist.read() for part, wrist in self._wrists.items()},
            base=base,
            stance=stance,
        )

    def _effort(self, part: str) -> Array:
        sensor = self._mean_efforts.get(part)
        return sensor.read() if sensor else self._efforts.take(self._limbs[part].dofs)

    def apply(self, command: Command) -> None:
        model = self._model
        data = self._data
        rows = self._controls
        joints = self._coupling.add(command.joints) if self._coupling else command.joints
        for part, servos in self._arms.items():
            rows.put(self._slots[part], servos.controls(joints.get(part)))
        for part, (limb, drive) in self._jaws.items():
            rows[:, limb.jaw_drive] = drive.control(command.grips.get(part))
        self._drive_torso(joints.get(TORSO))
        if self._base_drive and (base := self._assembly.base):
            rows[:, base.servos] = self._base_drive.controls(data, command.controllers.get(BASE_CONTROLLER))
        for sensor in self._mean_efforts.values():
            sensor.begin_period()
        ctrl = self._ctrl
        sensed = self._sensed
        step = mujoco.mj_step
        for row, reading in self._steps:
            ctrl[...] = row
            if self._scenario:
                self._scenario(data)
                if self._record:
                    self._record.note_disturbance()
            step(model, data)
            reading[...] = sensed
        self._periods += 1
        if self._fall:
            self._fall.update(data, self._legs.posture if self._legs else Posture())
            if self._legs and self._fall.fault:
                self._legs.give_up()
        if self._record:
            self._record.note_controls(rows.copy())

    def _drive_torso(self, command: JointCommand | None) -> None:
        if self._torso and (torso := self._assembly.torso):
            self._controls[:, torso.servos] = self._torso.controls(command)
            if self._legs:
                self._legs.posture = self._torso.posture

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
        """A copy of the simulator's joint positions."""
        return np.asarray(self._qpos.copy())

    @property
    def mocap(self) -> Array:
        """The poses of the bodies that a scenario steers."""
        return mocap_poses(self._data) if self._model.nmocap else NO_MOCAP

    def save_record(self, folder: Path) -> None:
        """Writes the physics record into a folder."""
        if self._record is None:
            raise ValueError("this driver was made without record=True")
        self._record.save(folder)
