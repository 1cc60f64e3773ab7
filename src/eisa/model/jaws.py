"""A gripper's drive and the measured relation between its actuator and its gap, whatever the linkage."""

from dataclasses import dataclass

import mujoco
import numpy as np

from eisa.geometry.solid import CUBE
from eisa.geometry.transform import Array
from eisa.model.robot_spec import tcp_name
from eisa.robots import Manipulator, Robot

DAMPING_N_S_PER_M = 50.0  # of the gap: it bounds the jaws' speed, and lets a loop at the control rate be stable
STIFFNESS_N_PER_M = 2000.0
STATIONS = 12
STEPS_A_STATION = 100


@dataclass(frozen=True)
class Jaws:
    """Tables over the gap, which rises along them. `idle_effort` holds the linkage's own springs still."""

    joint_names: tuple[str, ...]
    gaps_m: Array
    lengths: Array  # of the actuator's transmission
    idle_effort: Array
    joint_positions: Array
    tip_depths_m: Array  # how far the fingertips reach past the tool point

    def gap_m(self, length: float) -> float:
        step = 1 if self.lengths[-1] > self.lengths[0] else -1
        return float(np.interp(length, self.lengths[::step], self.gaps_m[::step]))

    def at(self, table: Array, gap_m: float) -> float:
        return float(np.interp(gap_m, self.gaps_m, table))

    def positions(self, gap_m: float) -> list[float]:
        return [self.at(column, gap_m) for column in self.joint_positions.T]

    def leverage(self) -> Array:
        """Gap per unit of actuator travel. By virtual work it is also actuator effort per newton at each pad."""
        return np.asarray(np.gradient(self.gaps_m, self.lengths))


def install_drive(robot: Robot, manipulator: Manipulator, spec: mujoco.MjSpec) -> Jaws:
    """Turns the gripper's actuator into a damped, force-limited motor, and measures its linkage."""
    gripper, part = manipulator.gripper, manipulator.gripper_part
    model = spec.compile()
    data = mujoco.MjData(model)
    actuator = model.actuator(gripper.actuator).id
    ends = []
    for command in ("grasp", "open"):
        for name, value in zip(robot.body.control_parts[part], robot.embodiment.commands(part)[command], strict=True):
            data.joint(name).qpos[0] = value
        mujoco.mj_forward(model, data)
        ends.append(float(data.actuator_length[actuator]))
    if ends[0] == ends[1]:
        raise robot.document.error(("skill_profile", "command_presets"), f"open and grasp do not move {part!r}")
    leverage = gripper.opening_m / (ends[1] - ends[0])
    commands = robot.embodiment.commands(part)
    travel = np.subtract(commands["open"], commands["grasp"])
    for name in robot.body.control_parts[part]:  # on the joints, since an actuator's damping of two is not implicit
        spec.joint(name).damping[0] = DAMPING_N_S_PER_M * gripper.opening_m**2 / (travel @ travel)

    drive = spec.actuator(gripper.actuator)
    drive.gainprm[:], drive.biasprm[:] = 0, 0
    drive.gainprm[0] = 1
    drive.biastype, drive.ctrllimited = mujoco.mjtBias.mjBIAS_NONE, mujoco.mjtLimited.mjLIMITED_FALSE
    drive.forcelimited, drive.forcerange = mujoco.mjtLimited.mjLIMITED_TRUE, [-1e6, 1e6]
    jaws = _measure(spec.compile(), manipulator, data.qpos, np.linspace(ends[1], ends[0], STATIONS), leverage)
    if jaws.gaps_m[-1] < gripper.opening_m - 0.001 or (np.diff(jaws.gaps_m) <= 0).any():
        cause = f"the pads go from {jaws.gaps_m[-1]:.4f} to {jaws.gaps_m[0]:.4f} m apart between open and grasp"
        raise robot.document.error(("simulation", "grippers", part, "opening_m"), f"{cause}, not {gripper.opening_m}")
    most = gripper.force_n[1] * np.abs(jaws.leverage()).max() + np.abs(jaws.idle_effort).max()
    drive.forcerange = [-most, most]
    return jaws


def _measure(model: mujoco.MjModel, manipulator: Manipulator, qpos: Array, lengths: Array, leverage: float) -> Jaws:
    """Closes the empty hand in steps, since only simulation resolves a closed linkage."""
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT | mujoco.mjtDisableBit.mjDSBL_GRAVITY)
    data = mujoco.MjData(model)
    data.qpos[:] = qpos
    actuator, site = model.actuator(manipulator.gripper.actuator).id, data.site(tcp_name(manipulator.arm_part))
    palm = model.site_bodyid[site.id]
    joints = [j for j in range(model.njnt) if palm in lineage(model, model.body_parentid[model.jnt_bodyid[j]])]
    solid = (model.geom_contype | model.geom_conaffinity) > 0
    pads = [np.flatnonzero(solid & (model.geom_bodyid == model.body(pad).id)) for pad in manipulator.gripper.pads]
    rows = []
    for length in lengths:
        for _ in range(STEPS_A_STATION):
            data.ctrl[actuator] = STIFFNESS_N_PER_M * leverage**2 * (length - data.actuator_length[actuator])
            mujoco.mj_step(model, data)
        mujoco.mj_forward(model, data)
        left, right = sorted(
            (
                (np.concatenate([_points(model, data, int(g)) for g in pad]) - site.xpos) @ site.xmat.reshape(3, 3)
                for pad in pads
            ),
            key=lambda points: points[:, 1].mean(),
        )
        gap, tip = right[:, 1].min() - left[:, 1].max(), max(left[:, 2].max(), right[:, 2].max())
        state = (data.actuator_length[actuator], data.actuator_force[actuator], *data.qpos[model.jnt_qposadr[joints]])
        rows.append((gap, tip, *state))
    table = np.array(rows[::-1]).T
    names = tuple(model.joint(joint).name for joint in joints)
    return Jaws(names, table[0], table[2], table[3], table[4:].T, table[1])


def lineage(model: mujoco.MjModel, body: int) -> list[int]:
    return [int(body), *lineage(model, model.body_parentid[body])] if body else []


def _points(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Array:
    """World points that bound a geom."""
    points = model.geom_aabb[geom, :3] + CUBE * model.geom_aabb[geom, 3:]
    if int(model.geom_type[geom]) == int(mujoco.mjtGeom.mjGEOM_MESH):
        mesh = model.geom_dataid[geom]
        points = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    return np.asarray(points @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom])
