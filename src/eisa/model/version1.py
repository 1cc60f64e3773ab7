"""The steps by which loader version 1 built a robot, where later ones differ. Stored runs need them: change nothing."""

from collections.abc import Container, Mapping
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

from eisa.meshes import COLLISION_GROUP
from eisa.meshes.paths import resolve_package_v1
from eisa.model.actuators import add_servo
from eisa.model.collision_geometry import simplify_solids
from eisa.model.files import read_xml
from eisa.model.joints import couple
from eisa.robots.description import JointChange
from eisa.scene.solidity import is_solid

LEAST_MASS_KG = 1e-4
LEAST_INERTIA_KG_M2 = 1e-9
POSTURES = 60
ALWAYS = 0.9  # of the postures
TOUCHING_M = 0.005


def read_model(file: Path, pads: Container[str], *, visuals: bool) -> mujoco.MjSpec:
    """An MJCF or URDF file without what only its own scene needs. Raises `ValueError`."""
    root = read_xml(file)
    is_urdf = root.tag == "robot"
    spec = _read_urdf(root, file, visuals=visuals) if is_urdf else mujoco.MjSpec.from_file(str(file))
    for element in (*spec.keys, *spec.lights, *spec.sensors, *spec.worldbody.geoms):
        spec.delete(element)
    if not visuals:
        _discard_visuals(spec)
    for index, body in enumerate(spec.bodies[1:]):
        body.name = body.name or f"body_{index}"
    if is_urdf:
        simplify_solids(spec, pads)
        _exclude_standing_contacts(spec)
    return spec


def change_joints(spec: mujoco.MjSpec, changes: Mapping[str, JointChange]) -> None:
    """Applies a file's `joints`. A range is in the model's units, and a joint keeps whatever else moves it."""
    for name, change in changes.items():
        joint = spec.joint(name)
        if change.range:
            joint.range = change.range
            joint.limited = mujoco.mjtLimited.mjLIMITED_TRUE
        if change.follows:
            couple(spec, name, change.follows)
        if change.fixed:
            spec.delete(joint)


def servo_of(spec: mujoco.MjSpec, joint: mujoco.MjsJoint, effort: float | None) -> mujoco.MjsActuator | None:
    """The model's own position servo, with its gear, or else a new one. The first limit of its effort counts."""
    own = [each for each in spec.actuators if each.target == joint.name]
    servo = next((each for each in own if each.biasprm[1] < 0), None)
    motors = (each.ctrlrange * each.gainprm[0] * each.gear[0] for each in own if each is not servo)
    limits = ([effort or 0], *(each.forcerange * each.gear[0] for each in own), joint.actfrcrange, *motors)
    if not (most := next((float(np.abs(each).max()) for each in limits if np.any(each)), 0)):
        return None
    for other in (each for each in own if each is not servo):
        spec.delete(other)
    if servo is None:
        servo = add_servo(spec, joint, most)
    servo.forcerange = [-most, most]
    servo.forcelimited = mujoco.mjtLimited.mjLIMITED_TRUE
    return servo


def _discard_visuals(spec: mujoco.MjSpec) -> None:
    for geom in spec.geoms:
        if not is_solid(geom) and geom.parent.explicitinertial:
            spec.delete(geom)
    used = {geom.meshname for geom in spec.geoms}
    for mesh in spec.meshes:
        if (mesh.name or Path(mesh.file).stem) not in used:
            spec.delete(mesh)


def _read_urdf(robot: ElementTree.Element, file: Path, *, visuals: bool) -> mujoco.MjSpec:
    """Reads a URDF. A joint whose limits are equal is free, and a `safety_controller` is passed over."""
    for extension in robot.findall("mujoco"):
        robot.remove(extension)
    options = {"fusestatic": "false", "discardvisual": "false", "balanceinertia": "true", "strippath": "false"}
    ElementTree.SubElement(ElementTree.SubElement(robot, "mujoco"), "compiler", options)
    for limit in robot.findall("joint/limit"):
        if limit.get("lower") == limit.get("upper"):
            limit.attrib = {key: value for key, value in limit.items() if key not in ("lower", "upper")}
    files = _mesh_files(robot, file, visuals=visuals)
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, "unicode"))
    spec.compiler.boundmass = LEAST_MASS_KG
    spec.compiler.boundinertia = LEAST_INERTIA_KG_M2
    for mesh in spec.meshes:
        _hold_in_memory(mesh, files[mesh.file])
    for body in spec.bodies:
        if not all(map(is_solid, body.geoms)):
            for geom in filter(is_solid, body.geoms):
                geom.group = COLLISION_GROUP
    return spec


def _mesh_files(robot: ElementTree.Element, file: Path, *, visuals: bool) -> dict[str, Path]:
    """Gives each use of a mesh a name of its own, and removes the visuals that are missing or not wanted."""
    files: dict[str, Path] = {}
    for link in robot.findall("link"):
        for part in (*link.findall("visual"), *link.findall("collision")):
            mesh = part.find("geometry/mesh")
            name = "" if mesh is None else mesh.get("filename", "")
            path = file.parent / resolve_package_v1(name, file.parent).removeprefix("file://")
            if part.tag == "visual" and not (visuals and (mesh is None or path.is_file())):
                link.remove(part)
            elif mesh is not None:
                if not path.is_file():
                    raise ValueError(f"the mesh {name!r} of {link.get('name')!r} is not in or above {file.parent}")
                files[key := f"mesh{len(files)}.stl"] = path
                mesh.set("filename", key)
    return files


def _hold_in_memory(mesh: mujoco.MjsMesh, file: Path) -> None:
    import trimesh  # it takes half a second

    try:
        surface = trimesh.load_mesh(file, skip_materials=True)
    except Exception as error:  # its parsers raise whatever their input leads them to
        raise ValueError(f"the mesh {file} cannot be read ({error})") from None
    mesh.uservert = (surface.vertices * mesh.scale).ravel()
    mesh.userface = surface.faces.ravel()
    mesh.file = ""
    mesh.scale = np.ones(3)
    mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_CONVEX


def _exclude_standing_contacts(spec: mujoco.MjSpec) -> None:
    """Excludes links whose hulls meet however the joints stand, and the base and what turns on it."""
    model = spec.compile()
    model.geom_margin[:] = model.body_margin[:] = TOUCHING_M
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_MIDPHASE)
    data = mujoco.MjData(model)
    random = np.random.default_rng(0)
    seen = np.zeros((model.nbody, model.nbody))
    low, high = np.where(model.jnt_limited[:, None], model.jnt_range, [-np.pi, np.pi]).T
    for _ in range(POSTURES):
        data.qpos[model.jnt_qposadr] = random.uniform(low, high)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        seen[tuple(np.sort(model.geom_bodyid[data.contact.geom]).T)] += 1
    for first, second in combinations(range(1, model.nbody), 2):
        on_base = model.body_weldid[first] == model.body_weldid[model.body_parentid[model.body_weldid[second]]] == 0
        if seen[first, second] >= (1 if on_base else ALWAYS * POSTURES):
            spec.add_exclude(bodyname1=model.body(first).name, bodyname2=model.body(second).name)
