"""Stands a robot in a scene."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import UP, Array, Transform
from eisa.isa.errors import Code, InputError
from eisa.isa.world import Manifest
from eisa.model.actuators import find_servos
from eisa.model.bare_tip import NO_JAWS, measure_tip
from eisa.model.drag import drag_by_shape
from eisa.model.files import attach
from eisa.model.gripper import Jaws, install_drive
from eisa.model.hand import install_hand
from eisa.model.leg_stance import standing_legs
from eisa.model.mobile_base import Base
from eisa.model.physics import tighten_tolerance
from eisa.model.robot_spec import robot_spec, tcp_name
from eisa.model.synergy import SynergyJaws
from eisa.model.torso import Torso
from eisa.robots import Manipulator, Robot
from eisa.robots.descriptor import CHASSIS
from eisa.scene import Scene, owner_of_geoms
from eisa.scene.body_tree import lineage
from eisa.scene.contacts import let_robot_touch
from eisa.scene.entities import ROBOT_PREFIX
from eisa.scene.floor import floor_height_m
from eisa.scene.shapes import PLANE

Indices = NDArray[np.intp]
Measured = Jaws | dict[str, SynergyJaws]  # a gripper's linkage, or each synergy of a hand
MOST_SUNK_M = 0.05  # a mount that is further below a surface was not meant to be on it


class Mimic(NamedTuple):
    """A joint that moves with the one at `leader` among an arm's, as the stages of a telescope do."""

    leader: int
    qpos: int
    dof: int
    offset: float
    ratio: float


@dataclass(frozen=True)
class Limb:
    """Where one manipulator is in a model. Bodies go by their names, which begin with `robot/`.

    One with no gripper has `jaws` of no joints, no `pads`, and nothing in its `jaw_drive`. A hand with fingers has a
    servo there for each joint, and its `jaws` and `pads` are those of one of its `synergies`.
    """

    manipulator: Manipulator
    jaws: Jaws
    joints: Indices
    qpos: Indices
    dofs: Indices
    servos: Indices
    site: int
    jaw_qpos: Indices
    jaw_drive: Indices
    bodies: frozenset[str]  # all that its joints move
    roving: frozenset[str]  # but for the first link, which only turns on the spot
    hand: frozenset[str]
    pads: tuple[str, ...]
    root: int  # the body that it hangs from, under the world
    mimics: tuple[Mimic, ...]
    stiffness: Array  # of each servo
    max_efforts: Array
    following_errors: Array  # by which each joint may trail its command
    synergies: dict[str, SynergyJaws] = field(default_factory=dict)

    def shaped(self, synergy: str | None) -> "Limb":
        """With its hand in this synergy. None leaves it as it is."""
        return self if synergy is None or synergy == self.manipulator.synergy else self._shapes[synergy]

    @cached_property
    def _shapes(self) -> dict[str, "Limb"]:
        prefix = self.pads[0].removesuffix(self.manipulator.gripper.pads[0])
        shapes = {name: self.manipulator.shaped(name) for name in self.synergies}
        return {
            name: replace(self, manipulator=each, jaws=self.synergies[name], pads=_pads(each, prefix))
            for name, each in shapes.items()
        }

    def place(self, qpos: Array, joints: Array) -> None:
        """Writes joint positions into `qpos`, with those of their mimics."""
        qpos.put(self.qpos, joints)
        for mimic in self.mimics:
            qpos[mimic.qpos] = mimic.offset + mimic.ratio * joints[mimic.leader]

    def fold(self, by_dof: Array) -> Array:
        """Its joints' columns of a Jacobian, or entries of a force, each with those of its mimics."""
        folded = by_dof.take(self.dofs, -1)
        for mimic in self.mimics:
            folded[..., mimic.leader] += mimic.ratio * by_dof[..., mimic.dof]
        return folded

    def rolling(self, model: mujoco.MjModel) -> "Limb":
        """The limb for kinematics alone, with the x of its root's free joint ahead of its own joints."""
        free = model.body_jntadr[self.root]
        return replace(
            self,
            joints=np.append(free, self.joints),
            qpos=np.append(model.jnt_qposadr[free], self.qpos),
            dofs=np.append(model.jnt_dofadr[free], self.dofs),
            mimics=tuple(each._replace(leader=each.leader + 1) for each in self.mimics),
        )

    @classmethod
    def find(
        cls, model: mujoco.MjModel, robot: Robot, manipulator: Manipulator, measured: Measured, prefix: str
    ) -> "Limb":
        """Looks a manipulator up in a model whose robot's names have this prefix."""
        joints = np.array([model.joint(prefix + name).id for name in robot.body.control_parts[manipulator.arm_part]])
        site = model.site(prefix + tcp_name(manipulator.arm_part)).id
        servos = find_servos(model, joints)
        slides = model.jnt_type[joints] == int(mujoco.mjtJoint.mjJNT_SLIDE)
        synergies = measured if isinstance(measured, dict) else {}
        jaws = synergies[manipulator.synergy or ""] if isinstance(measured, dict) else measured
        if synergies:
            drives = find_servos(model, (model.joint(prefix + name).id for name in jaws.joint_names))
        else:
            drives = np.array([model.actuator(prefix + jaws.actuator).id] if manipulator.grasps else [], np.intp)
        arm = manipulator.arm
        parents = model.body_parentid.tolist()

        def below(root: int) -> frozenset[str]:
            found = {int(root)}
            for body in range(root + 1, model.nbody):  # parents come first
                found |= {body} if parents[body] in found else set()
            return frozenset(model.body(body).name for body in found)

        return cls(
            manipulator=manipulator,
            jaws=jaws,
            joints=joints,
            qpos=model.jnt_qposadr[joints],
            dofs=model.jnt_dofadr[joints],
            servos=servos,
            site=site,
            jaw_qpos=np.array([model.joint(prefix + name).qposadr[0] for name in jaws.joint_names], np.intp),
            jaw_drive=drives,
            bodies=below(model.jnt_bodyid[joints[0]]),
            roving=below(model.jnt_bodyid[joints[min(1, len(joints) - 1)]]),
            hand=below(model.site_bodyid[site]),
            pads=_pads(manipulator, prefix),
            synergies=synergies,
            root=lineage(model, model.site_bodyid[site])[-1],
            mimics=tuple(
                Mimic(joints.tolist().index(leader), model.jnt_qposadr[own], model.jnt_dofadr[own], *data[:2])
                for kind, own, leader, data in zip(
                    model.eq_type, model.eq_obj1id, model.eq_obj2id, model.eq_data, strict=True
                )
                if int(kind) == int(mujoco.mjtEq.mjEQ_JOINT) and leader in joints
            ),
            stiffness=np.array(arm.servo_stiffness or model.actuator_gainprm[servos, 0]),
            max_efforts=np.abs(model.jnt_actfrcrange[joints]).max(axis=1),
            following_errors=np.where(slides, arm.tolerances.following_error_m, arm.tolerances.following_error_rad),
        )

    @classmethod
    def of_chassis(cls, model: mujoco.MjModel, prefix: str) -> "Limb":
        """The limb with no joints and no bodies, by which a base that has no arm is planned for."""
        site = model.site(prefix + tcp_name(CHASSIS.arm_part)).id
        indices = dict.fromkeys(("joints", "qpos", "dofs", "servos", "jaw_qpos", "jaw_drive"), np.zeros(0, np.intp))
        values = dict.fromkeys(("stiffness", "max_efforts", "following_errors"), np.zeros(0))
        names = dict.fromkeys(("bodies", "roving", "hand"), frozenset[str]())
        empty: dict[str, Any] = {**indices, **values, **names, "pads": (), "mimics": ()}
        return cls(CHASSIS, NO_JAWS, site=site, root=lineage(model, model.site_bodyid[site])[-1], **empty)


def _pads(manipulator: Manipulator, prefix: str) -> tuple[str, ...]:
    if manipulator.hand and manipulator.synergy:
        return tuple(prefix + pad for group in manipulator.hand.synergies[manipulator.synergy].pads for pad in group)
    return tuple(prefix + pad for pad in manipulator.gripper.pads if manipulator.grasps)


@dataclass(frozen=True, eq=False)
class Rig:
    """A robot by itself, at the origin."""

    spec: mujoco.MjSpec
    model: mujoco.MjModel
    limbs: dict[str, Limb]

    @cached_property
    def planned_limbs(self) -> dict[str, Limb]:
        """Its limbs or, if it has no arm, its chassis as one."""
        return self.limbs or {CHASSIS.id: Limb.of_chassis(self.model, "")}


@dataclass(frozen=True, eq=False)
class Assembly:
    """A robot in a scene, as one model.

    `owners` gives each geom's entity, or its robot body. `limbs` go by resource. `mount` is where it starts. One that
    is `varied` lets the seed choose among good grasps.
    """

    model: mujoco.MjModel
    manifest: Manifest
    robot: Robot
    rig: Rig
    mount: Transform
    limbs: dict[str, Limb]
    owners: tuple[str, ...]
    start_qpos: Array
    base: Base | None
    varied: bool = False

    @cached_property
    def planned_limbs(self) -> dict[str, Limb]:
        """Its limbs or, if it has no arm, its chassis as one. Nothing commands that."""
        return self.limbs or {CHASSIS.id: Limb.of_chassis(self.model, ROBOT_PREFIX)}

    @cached_property
    def torso(self) -> Torso | None:
        """The joints that carry its arms, if its file declares any."""
        return Torso.find(self.model, self.robot, self.mount, ROBOT_PREFIX)

    @cached_property
    def above_waist(self) -> frozenset[str]:
        """The robot's bodies that its torso moves."""
        model = self.model
        first = model.dof_bodyid[self.torso.columns[0]] if self.torso else None
        return frozenset(name for name in self.robot_bodies if first in lineage(model, model.body(name).id))

    @cached_property
    def robot_bodies(self) -> frozenset[str]:
        """The names of the robot's bodies that have shapes."""
        return frozenset(name for name in self.owners if name.startswith(ROBOT_PREFIX))


def moving_bodies(model: mujoco.MjModel) -> Indices:
    """The bodies that are on a joint, or that a scenario steers."""
    return np.flatnonzero((model.body_weldid > 0) | (model.body_mocapid[model.body_rootid] >= 0))


@lru_cache(maxsize=16)
def rig_of(robot: Robot, visuals: bool = False) -> Rig:
    """Builds a robot's model, and measures its grippers."""
    try:
        spec = robot_spec(robot, visuals=visuals)
        hands = {each.gripper_part: each for each in robot.manipulators.values() if each.grasps}
        jaws: dict[str, Measured] = {
            part: install_hand(robot, each, spec) if each.hand else install_drive(robot, each, spec)
            for part, each in hands.items()
        }
        model = spec.compile()
    except ValueError as error:
        raise robot.document.error(("simulation",), f"the model does not compile: {error}") from None
    limbs = {
        name: Limb.find(model, robot, each, jaws[each.gripper_part] if each.grasps else measure_tip(model, each), "")
        for name, each in robot.manipulators.items()
    }
    return Rig(spec, model, limbs)


def mount_of(scene: Scene, robot: Robot) -> Transform:
    """Where the robot's base starts."""
    mount = scene.mount or Transform.of()
    if scene.work_area and not scene.mount:
        mount = scene.work_area @ Transform.of(robot.body.working_area_m).inverse()
    if robot.body.base and not scene.mount:
        floor_m = max((geom.pos[2] for geom in scene.spec.worldbody.geoms if int(geom.type) == PLANE), default=0)
        mount = Transform(np.array([*mount.position[:2], floor_m]), mount.rotation)
    return mount


def assemble(scene: Scene, robot: Robot, *, visuals: bool = False, rig: Rig | None = None) -> Assembly:
    """Stands a robot in a scene, at its home posture and with its jaws open. A `rig` takes the place of its own."""
    rig = rig or rig_of(robot, visuals)
    mount = mount_of(scene, robot)
    spec = (scene.spec if visuals else scene.physics_spec or scene.spec).copy()
    let_robot_touch(spec, robot_copy := rig.spec.copy())
    if scene.loader_version >= 2 and (spec.option.density or spec.option.viscosity):
        drag_by_shape(robot_copy, rig.model)
    attach(
        spec,
        robot_copy,
        ROBOT_PREFIX,
        frame=spec.worldbody.add_frame(pos=mount.position, quat=mount.quaternion_wxyz),
    )
    try:
        model = spec.compile()
    except ValueError as error:
        raise InputError(f"does not compile with the robot: {error}", code=Code.SCENE, file=scene.file) from None
    if scene.loader_version >= 2:
        tighten_tolerance(model)
    if visuals and scene.own_robot:
        scene.own_robot.hide_collision_shapes(model)

    limbs = {
        name: Limb.find(model, robot, own.manipulator, own.synergies or own.jaws, ROBOT_PREFIX)
        for name, own in rig.limbs.items()
    }
    qpos = model.qpos0.copy()
    for name, position in scene.initial_joint_positions.items():
        qpos[model.joint(name).qposadr[0]] = position
    for limb in limbs.values():
        names = robot.body.control_parts[limb.manipulator.arm_part]
        limb.place(
            qpos, np.array(list(map(scene.robot_posture.get, names, robot.body.start_of(limb.manipulator.arm_part))))
        )
        qpos[limb.jaw_qpos] = limb.jaws.positions(limb.manipulator.gripper.opening_m)
    if not robot.body.base and 0.001 < (sunk_m := _sunk_m(model, qpos, limbs, mount)) < MOST_SUNK_M:
        return assemble(replace(scene, mount=mount.shifted(UP * sunk_m)), robot, visuals=visuals, rig=rig)
    if robot.body.base and (buried_m := _buried_m(model, scene, mount)) > 0.001:
        return assemble(replace(scene, mount=mount.shifted(UP * buried_m)), robot, visuals=visuals, rig=rig)
    entities = owner_of_geoms(model, scene.manifest)
    owners = tuple(entity or model.body(body).name for entity, body in zip(entities, model.geom_bodyid, strict=True))
    base = Base.find(model, robot.body.base, mount, ROBOT_PREFIX) if robot.body.base else None
    if base and base.legs:
        qpos[base.legs.qpos] = standing_legs(model, base, qpos, robot)
    return Assembly(model, scene.manifest, robot, rig, mount, limbs, owners, qpos, base)


def _buried_m(model: mujoco.MjModel, scene: Scene, mount: Transform) -> float:
    """How far a mobile base that stands on the scene's plane is below the floor proper, or zero."""
    if scene.mount or scene.loader_version < 3:
        return 0
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    plane_m = float(mount.position[2])
    floor_m = floor_height_m(model, data, mount.position, plane_m if scene.lowest_m is None else scene.lowest_m)
    return 0 if floor_m is None else floor_m - plane_m


def _sunk_m(model: mujoco.MjModel, qpos: Array, limbs: dict[str, Limb], mount: Transform) -> float:
    """How far the mount is below a fixed surface that an arm's first link is stuck in, or zero.

    A scene may sink the mount into its table, if the robot that it was made for has a tall pedestal.
    """
    data = mujoco.MjData(model)
    data.qpos[:] = qpos
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    first_links = {model.body(name).id for limb in limbs.values() for name in limb.bodies - limb.roving}
    surfaces_m = [
        contact.pos[2] - contact.dist / 2
        for contact in data.contact
        for link, other in (model.geom_bodyid[contact.geom], model.geom_bodyid[contact.geom[::-1]])
        if link in first_links and not model.body_weldid[other] and contact.dist < 0 and abs(contact.frame[2]) > 0.99
    ]
    return float(max(surfaces_m, default=mount.position[2]) - mount.position[2])
