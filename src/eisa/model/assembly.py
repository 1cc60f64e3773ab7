"""Stands a robot in a scene."""

from dataclasses import dataclass
from functools import lru_cache

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Array, Transform
from eisa.isa.errors import Code, InputError
from eisa.isa.world import Manifest
from eisa.model.files import attach
from eisa.model.jaws import Jaws, install_drive, lineage
from eisa.model.robot_spec import robot_spec, tcp_name
from eisa.robots import Manipulator, Robot
from eisa.scene import Scene, owner_of_geoms
from eisa.scene.entities import ROBOT_PREFIX

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Limb:
    """Where one manipulator is in a model. Bodies go by their names, which begin with `robot/`."""

    manipulator: Manipulator
    jaws: Jaws
    joints: Indices
    qpos: Indices
    dofs: Indices
    servos: Indices
    site: int
    jaw_qpos: Indices
    jaw_drive: int
    bodies: frozenset[str]  # all that its joints move
    roving: frozenset[str]  # but for the first link, which only turns on the spot
    hand: frozenset[str]
    pads: tuple[str, ...]

    @classmethod
    def find(cls, model: mujoco.MjModel, robot: Robot, manipulator: Manipulator, jaws: Jaws, prefix: str) -> "Limb":
        joints = np.array([model.joint(prefix + name).id for name in robot.body.control_parts[manipulator.arm_part]])
        on_joint = model.actuator_trntype == int(mujoco.mjtTrn.mjTRN_JOINT)
        site = model.site(prefix + tcp_name(manipulator.arm_part)).id

        def below(root: int) -> frozenset[str]:
            return frozenset(model.body(b).name for b in range(model.nbody) if root in lineage(model, b))

        return cls(
            manipulator=manipulator,
            jaws=jaws,
            joints=joints,
            qpos=model.jnt_qposadr[joints],
            dofs=model.jnt_dofadr[joints],
            servos=np.array([np.flatnonzero(on_joint & (model.actuator_trnid[:, 0] == j))[0] for j in joints]),
            site=site,
            jaw_qpos=np.array([model.joint(prefix + name).qposadr[0] for name in jaws.joint_names]),
            jaw_drive=model.actuator(prefix + jaws.actuator).id,
            bodies=below(model.jnt_bodyid[joints[0]]),
            roving=below(model.jnt_bodyid[joints[min(1, len(joints) - 1)]]),
            hand=below(model.site_bodyid[site]),
            pads=tuple(prefix + pad for pad in manipulator.gripper.pads),
        )


@dataclass(frozen=True, eq=False)
class Rig:
    """A robot by itself, at the origin."""

    spec: mujoco.MjSpec
    model: mujoco.MjModel
    limbs: dict[str, Limb]


@dataclass(frozen=True, eq=False)
class Assembly:
    """`owners` gives each geom's entity, or its robot body. `limbs` are keyed by resource."""

    model: mujoco.MjModel
    manifest: Manifest
    robot: Robot
    rig: Rig
    mount: Transform
    limbs: dict[str, Limb]
    owners: tuple[str, ...]
    start_qpos: Array


@lru_cache(maxsize=16)
def rig_of(robot: Robot, visuals: bool = False) -> Rig:
    try:
        spec = robot_spec(robot, visuals=visuals)
        hands = {each.gripper_part: each for each in robot.manipulators.values()}
        jaws = {part: install_drive(robot, each, spec) for part, each in hands.items()}
        model = spec.compile()
    except ValueError as error:
        raise robot.document.error(("simulation",), f"the model does not compile: {error}") from None
    limbs = {name: Limb.find(model, robot, m, jaws[m.gripper_part], "") for name, m in robot.manipulators.items()}
    return Rig(spec, model, limbs)


def assemble(scene: Scene, robot: Robot, *, visuals: bool = False) -> Assembly:
    rig = rig_of(robot, visuals)
    mount = scene.mount or Transform.of()
    if scene.work_area and not scene.mount:
        mount = scene.work_area @ Transform.of(robot.body.working_area_m).inverse()
    spec = scene.spec.copy()
    attach(
        spec,
        rig.spec.copy(),
        ROBOT_PREFIX,
        frame=spec.worldbody.add_frame(pos=mount.position, quat=mount.quaternion_wxyz),
    )
    try:
        model = spec.compile()
    except ValueError as error:
        raise InputError(f"does not compile with the robot: {error}", code=Code.SCENE, file=scene.file) from None

    limbs = {name: Limb.find(model, robot, own.manipulator, own.jaws, ROBOT_PREFIX) for name, own in rig.limbs.items()}
    qpos = model.qpos0.copy()
    for name, position in scene.initial_joint_positions.items():
        qpos[model.joint(name).qposadr[0]] = position
    for limb in limbs.values():
        qpos[limb.qpos] = limb.manipulator.arm.home
        qpos[limb.jaw_qpos] = limb.jaws.positions(limb.manipulator.gripper.opening_m)
    entities = owner_of_geoms(model, scene.manifest)
    owners = tuple(entity or model.body(body).name for entity, body in zip(entities, model.geom_bodyid, strict=True))
    return Assembly(model, scene.manifest, robot, rig, mount, limbs, owners, qpos)
