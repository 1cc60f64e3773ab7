"""A suite's scene at one reset as plain MJCF, without its robot. Solid shapes, masses and joints stay as they are."""

import xml.etree.ElementTree as ET
from collections.abc import Iterable
from pathlib import Path

import mujoco
import numpy as np

from benchmarks.suites.adapters.episode import Episode, joint_name
from benchmarks.suites.adapters.mjcf_text import place, text

FREE = int(mujoco.mjtJoint.mjJNT_FREE)


def export_scene(episode: Episode, mount_offset_m: Iterable[float], file: Path) -> None:
    """Writes the scene. A site `robot_mount` is where the suite's arm stood, plus an offset in the world."""
    root = ET.fromstring(episode.xml)
    world = root.find("worldbody")
    bodies = dict(enumerate(world.iter("body"), start=1))  # MuJoCo numbers them in the file's order
    for index, body in bodies.items():
        _copy_reset(episode, index, body)
    _copy_sites(episode, world)
    robot = episode.model.body(episode.robot_base).rootid[0]
    for body in [bodies[robot], *(bodies[episode.model.body(name).id] for name in episode.left_out)]:
        world.remove(body)
    _drop_dangling(root)
    _drop_textures(root)
    kept = set(world.iter("body"))
    geoms = {
        episode.model.body_geomadr[index] + order: geom
        for index, body in {0: world, **bodies}.items()
        if body is world or body in kept
        for order, geom in enumerate(body.findall("geom"))
    }
    episode.lighten(root, geoms, file.parent)
    _drop_unused_meshes(root)
    _add_mount(episode, world, np.array(mount_offset_m))
    _add_start_keyframe(episode, root)
    ET.ElementTree(root).write(file)


def _copy_reset(episode: Episode, index: int, body: ET.Element) -> None:
    """A reset writes the poses of fixtures into the model, and those of loose objects into the state."""
    compiled = episode.model.body(index)
    joints = range(compiled.jntadr[0], compiled.jntadr[0] + compiled.jntnum[0])
    elements = [child for child in body if child.tag in ("joint", "freejoint")]
    for joint, element in zip(joints, elements, strict=True):
        element.set("name", joint_name(episode.model, joint))
    if any(episode.model.jnt_type[joint] == FREE for joint in joints):
        place(body, episode.data.xpos[index], episode.data.xquat[index])
    else:
        place(body, compiled.pos, compiled.quat)
    # MuJoCo's saved XML loses the rule for which geoms have mass, so each body states its own.
    for inertial in body.findall("inertial"):
        body.remove(inertial)
    inertial = ET.SubElement(body, "inertial", mass=text(compiled.mass), diaginertia=text(compiled.inertia))
    place(inertial, compiled.ipos, compiled.iquat)


def _copy_sites(episode: Episode, world: ET.Element) -> None:
    """From where the simulator has them, since it ignores a new position for a site that was at its body's origin."""
    for site in world.iter("site"):
        if (name := site.get("name")) and "fromto" not in site.attrib:
            body = episode.data.body(episode.model.site(name).bodyid[0])
            site.set("pos", text((episode.data.site(name).xpos - body.xpos) @ body.xmat.reshape(3, 3)))


def _drop_dangling(root: ET.Element) -> None:
    """Removes the robot's motors and sensors, and whatever else refers to a body, joint or geom that is gone."""
    names = {element.get("name") for element in root.find("worldbody").iter()}
    references = ("joint", "joint1", "joint2", "body1", "body2", "geom1", "geom2", "site", "tendon")
    for section in list(root):
        if section.tag in ("sensor", "keyframe", "size"):
            root.remove(section)
        elif section.tag in ("actuator", "equality", "contact", "tendon"):
            for element in list(section):
                if any(part.get(key) not in names for part in element.iter() for key in references):
                    section.remove(element)


def _drop_textures(root: ET.Element) -> None:
    """They change nothing that is solid, and are slow to compile."""
    for assets in root.findall("asset"):
        assets[:] = [asset for asset in assets if asset.tag != "texture"]
        for material in assets.findall("material"):
            material.attrib.pop("texture", None)
            material[:] = []


def _drop_unused_meshes(root: ET.Element) -> None:
    used = {geom.get("mesh") for geom in root.iter("geom")}
    for assets in root.findall("asset"):
        assets[:] = [asset for asset in assets if asset.tag != "mesh" or asset.get("name") in used]


def _add_mount(episode: Episode, world: ET.Element, offset_m: np.ndarray) -> None:
    """The mount faces the suite's tool point, to the nearest quarter turn."""
    base_m = episode.data.body(episode.robot_base).xpos
    toward = episode.tool()[0] - base_m
    yaw = np.round(np.arctan2(toward[1], toward[0]) / (np.pi / 2)) * np.pi / 2
    mount = ET.SubElement(world, "site", name="robot_mount", rgba="0 0 0 0")
    place(mount, base_m + offset_m, [np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)])


def _add_start_keyframe(episode: Episode, root: ET.Element) -> None:
    names = [joint_name(episode.model, joint) for joint in range(episode.model.njnt)]
    kept = {element.get("name") for element in root.find("worldbody").iter() if element.tag in ("joint", "freejoint")}
    qpos = [episode.data.joint(joint).qpos for joint, name in enumerate(names) if name in kept]
    if any(len(position) == 1 for position in qpos):
        ET.SubElement(ET.SubElement(root, "keyframe"), "key", name="start", qpos=text(np.concatenate(qpos)))
