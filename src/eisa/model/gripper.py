"""A gripper's drive and the measured relation between its actuator and its gap, whatever the linkage."""

from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import mujoco
import numpy as np

from eisa.geometry.convex import CUBE
from eisa.geometry.transform import Array, Transform
from eisa.model.actuators import add_jaw_motor, make_motor
from eisa.model.joints import reference, stiffen
from eisa.model.robot_spec import tcp_name
from eisa.robots import Manipulator, Robot
from eisa.scene.arms import tendon_joints
from eisa.scene.body_tree import lineage
from eisa.scene.solidity import solid_geoms

DAMPING_N_S_PER_M = 50.0  # of the gap: it bounds the jaws' speed, and lets a loop at the control rate be stable
STIFFNESS_N_PER_M = 2000.0
FIXED_JAW_ROOM_M = 0.005
MOST_ROTOR_MASS_KG = 2.0  # as felt at the gap; a heavier one would ring under that stiffness and damping
STATIONS = 12
STEPS_A_STATION = 100


@dataclass(frozen=True)
class Jaws:
    """A gripper's measured linkage, as tables over a rising gap. `idle_effort` holds its own springs still."""

    actuator: str
    joint_names: tuple[str, ...]
    gaps_m: Array
    lengths: Array  # of the actuator's transmission
    idle_effort: Array
    joint_positions: Array
    tip_depths_m: Array  # how far the fingertips reach past the tool point
    middles_m: Array  # of the gap, along the tool's y: it wanders if only one jaw moves
    across_m: float = 0.0  # the middle of the pads along the tool's x
    spread_m: float = 0.0  # the mean distance of several pads from that, with which their friction resists a twist

    def gap_m(self, length: float) -> float:
        """The gap at this length of the actuator."""
        return _between(*self._by_length, length)

    def at(self, table: Array, gap_m: float) -> float:
        """The value of one of its tables at this gap."""
        return _between(self._gaps_m, table, gap_m)

    @cached_property
    def _gaps_m(self) -> list[float]:
        return list(self.gaps_m.tolist())

    @cached_property
    def _by_length(self) -> tuple[list[float], Array]:
        step = 1 if self.lengths[-1] > self.lengths[0] else -1
        return self.lengths[::step].tolist(), self.gaps_m[::step]

    def positions(self, gap_m: float) -> list[float]:
        """The finger joints' positions at this gap."""
        return [self.at(column, gap_m) for column in self.joint_positions.T]

    def aside_m(self, width_m: float, gap_m: float) -> float:
        """How far along its y the tool stands from where it holds an object, so that a fixed jaw has room too."""
        wander_m = self.at(self.middles_m, width_m) - self.at(self.middles_m, gap_m)
        return 0.0 if abs(wander_m) < 0.0005 else float(np.clip(wander_m, -FIXED_JAW_ROOM_M, FIXED_JAW_ROOM_M))

    def roomy_gap_m(self, width_m: float, room_m: float) -> float:
        """The gap at which something this wide passes between the fingertips with this much room."""
        return width_m + room_m

    def leverage(self) -> Array:
        """Gap per unit of actuator travel. By virtual work it is also actuator effort per newton at each pad."""
        return np.asarray(np.gradient(self.gaps_m, self.lengths))


def _between(marks: list[float], values: Array, at: float) -> float:
    """As `np.interp`, which for one point takes five times as long."""
    index = bisect(marks, at, 1, len(marks) - 1)
    low = marks[index - 1]
    high = marks[index]
    before = values.item(index - 1)
    after = values.item(index)
    return float(
        before if at <= low else after if at >= high else before + (after - before) * (at - low) / (high - low)
    )


def install_drive(robot: Robot, manipulator: Manipulator, spec: mujoco.MjSpec) -> Jaws:
    """Turns the gripper's actuator into a damped, force-limited motor, and measures its linkage."""
    gripper = manipulator.gripper
    part = manipulator.gripper_part
    joints = robot.body.control_parts[part]
    commands = robot.embodiment.commands(part)
    travel = np.subtract(commands["open"], commands["grasp"])
    motor = gripper.actuator or f"{part}_motor"
    if not gripper.actuator and travel.any():
        shut = np.array(commands["grasp"])
        if robot.loader_version >= 2:
            shut = shut - [reference(spec.joint(name)) for name in joints]
        add_jaw_motor(spec, motor, joints, shut, travel, gripper.opening_m)
    model = spec.compile()
    data = mujoco.MjData(model)
    ends = []
    for command in ("grasp", "open"):
        for name, value in zip(joints, commands[command], strict=True):
            data.joint(name).qpos[0] = value
        mujoco.mj_forward(model, data)
        ends.append(float(data.actuator(motor).length[0]) if travel.any() else 0)
    if ends[0] == ends[1]:
        raise robot.document.error(("skill_profile", "command_presets"), f"open and grasp do not move {part!r}")
    leverage = gripper.opening_m / (ends[1] - ends[0])
    for name in joints:  # on the joints, since an actuator's damping of two is not implicit
        spec.joint(name).damping[0] = DAMPING_N_S_PER_M * gripper.opening_m**2 / (travel @ travel)

    if robot.loader_version >= 2:
        _ease_linkage(spec, model, manipulator, dict(zip(joints, travel, strict=True)))

    make_motor(drive := spec.actuator(motor))
    drive.forcelimited = mujoco.mjtLimited.mjLIMITED_TRUE
    drive.forcerange = [-1e6, 1e6]
    jaws = _measure(spec.compile(), manipulator, motor, data.qpos, np.linspace(ends[1], ends[0], STATIONS), leverage)
    if (stalls := np.flatnonzero(np.diff(jaws.gaps_m) <= 0)).size:
        cause = f"the pads stop closing at {jaws.gaps_m[stalls[-1] + 1]:.4f} m apart, between open and grasp"
        raise robot.document.error(("skill_profile", "command_presets"), f"{cause}; keep both to where the pads move")
    if jaws.gaps_m[-1] < gripper.opening_m - 0.001:
        cause = f"the pads go from {jaws.gaps_m[-1]:.4f} to {jaws.gaps_m[0]:.4f} m apart between open and grasp"
        raise robot.document.error(("simulation", "grippers", part, "opening_m"), f"{cause}, not {gripper.opening_m}")
    most = gripper.force_n[1] * np.abs(jaws.leverage()).max() + np.abs(jaws.idle_effort).max()
    drive.forcerange = [-most, most]
    return jaws


def finger_joints(model: mujoco.MjModel, manipulator: Manipulator) -> list[int]:
    """The joints that hang from the body of a manipulator's tool point."""
    palm = model.site(tcp_name(manipulator.arm_part)).bodyid[0]
    return [j for j in range(model.njnt) if palm in lineage(model, model.body_parentid[model.jnt_bodyid[j]])]


def _ease_linkage(
    spec: mujoco.MjSpec, model: mujoco.MjModel, manipulator: Manipulator, travel: dict[str, float]
) -> None:
    """Takes the dry friction out of a hand, since the declared force is what reaches the pads, and bounds its inertia.

    `travel` is that of the driven joints. The passive ones of a linkage are taken to go as far as those.
    """
    joints = [spec.joint(model.joint(index).name) for index in finger_joints(model, manipulator)]
    usual = max(map(abs, travel.values()))
    mass_kg = sum(
        each.armature * (travel.get(each.name, usual) / manipulator.gripper.opening_m) ** 2 for each in joints
    )
    for joint in joints:
        joint.frictionloss = 0
        if mass_kg > MOST_ROTOR_MASS_KG:
            joint.armature *= MOST_ROTOR_MASS_KG / mass_kg
    names = {joint.name for joint in joints}
    tendons = {each.name: each for each in spec.tendons if names.intersection(tendon_joints(each))}
    for tendon in tendons.values():
        tendon.frictionloss = 0
    for equality in spec.equalities:
        if equality.type == mujoco.mjtEq.mjEQ_TENDON and equality.name1 in tendons:
            stiffen(equality)


def _measure(
    model: mujoco.MjModel, manipulator: Manipulator, motor: str, qpos: Array, lengths: Array, leverage: float
) -> Jaws:
    """Closes the empty hand in steps, since only simulation resolves a closed linkage."""
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT | mujoco.mjtDisableBit.mjDSBL_GRAVITY)
    data = mujoco.MjData(model)
    data.qpos[:] = qpos
    actuator = model.actuator(motor).id
    site = data.site(tcp_name(manipulator.arm_part))
    joints = finger_joints(model, manipulator)
    gripper = manipulator.gripper
    arm = np.flatnonzero(~np.isin(model.dof_jntid, joints))
    model.dof_armature[arm] += 1e6  # the arm stands still meanwhile, wherever its servos would take it
    rows = []
    for length in lengths:
        for _ in range(STEPS_A_STATION):
            data.ctrl[actuator] = STIFFNESS_N_PER_M * leverage**2 * (length - data.actuator_length[actuator])
            mujoco.mj_step(model, data)
        mujoco.mj_forward(model, data)
        tool = Transform(site.xpos, site.xmat.reshape(3, 3)).inverse()
        pads = (tool.apply(solid_points(model, data, model.body(pad).id)) for pad in gripper.pads)
        state = (data.actuator_length[actuator], data.actuator_force[actuator], *data.qpos[model.jnt_qposadr[joints]])
        rows.append((*between_pads(pads, gripper.pad_length_m), *state))
    gaps_m, middles_m, tips_m, lengths, efforts, *positions = np.array(rows[::-1]).T
    names = tuple(model.joint(joint).name for joint in joints)
    return Jaws(motor, names, gaps_m, lengths, efforts, np.transpose(positions), tips_m, middles_m)


def between_pads(jaws: Iterable[Array], pad_length_m: float) -> tuple[float, float, float]:
    """The gap, its middle, and how far the tips reach, from the points of two jaws in the tool's frame."""
    tips = (points[points[:, 2] >= points[:, 2].max() - pad_length_m] for points in jaws)
    left, right = sorted(tips, key=lambda points: points[:, 1].mean())
    low = left[:, 1].max()
    high = right[:, 1].min()
    return high - low, (high + low) / 2, max(left[:, 2].max(), right[:, 2].max())


def solid_points(model: mujoco.MjModel, data: mujoco.MjData, body: int) -> Array:
    """World points that bound a body's solid geoms."""
    geoms = (geom for geom in solid_geoms(model) if model.geom_bodyid[geom] == body)
    return np.vstack([np.empty((0, 3)), *(_points(model, data, geom) for geom in geoms)])


def _points(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Array:
    points = model.geom_aabb[geom, :3] + CUBE * model.geom_aabb[geom, 3:]
    if int(model.geom_type[geom]) == int(mujoco.mjtGeom.mjGEOM_MESH):
        mesh = model.geom_dataid[geom]
        points = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    return np.asarray(points @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom])
