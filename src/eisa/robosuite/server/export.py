"""A simulator's scene at one moment, and its robot, as plain MJCF. Solid shapes, masses and joints stay as they are."""

from __future__ import annotations

import xml.etree.ElementTree as ET
from collections.abc import Iterable

import mujoco
import numpy as np

from eisa.robosuite.server.mjcf_text import place, section, text

FREE = int(mujoco.mjtJoint.mjJNT_FREE)
JOINTS = ("joint", "freejoint")
REFERENCES = ("joint", "joint1", "joint2", "body1", "body2", "geom1", "geom2", "site", "tendon")


class Export:
    """A model's XML, which has no includes, with the poses that its reset gave it.

    `geoms` has the element of each geom that is left, by its id.
    """

    def __init__(self, xml: str, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self.root = ET.fromstring(xml)
        self._model = model
        self._data = data
        self._world = section(self.root, "worldbody")
        self._bodies = dict(enumerate(self._world.iter("body"), start=1))  # MuJoCo numbers them in the file's order
        for index, body in self._bodies.items():
            self._copy_reset(index, body)
        self._copy_sites()
        self._drop_textures()

    @property
    def geoms(self) -> dict[int, ET.Element]:
        """The element of each geom that is left, by its id."""
        kept = {self._world, *self._world.iter("body")}
        return {
            self._model.body_geomadr[index] + order: geom
            for index, body in {0: self._world, **self._bodies}.items()
            if body in kept
            for order, geom in enumerate(body.findall("geom"))
        }

    def remove(self, names: Iterable[str]) -> None:
        """Removes the whole tree of each of these bodies."""
        for name in names:
            self._world.remove(self._bodies[self._model.body(name).rootid[0]])
        self._drop_dangling()

    def keep_solids_of(self, name: str) -> None:
        """Leaves only this top body, at the origin, and only the geoms of it that collide."""
        top = self._bodies[self._model.body(name).id]
        place(top, (0, 0, 0), (1, 0, 0, 0))
        self._world[:] = [top]
        self.root[:] = [group for group in self.root if group.tag not in ("option", "visual", "statistic")]
        model = self._model
        solid = {
            geom for index, geom in self.geoms.items() if model.geom_contype[index] or model.geom_conaffinity[index]
        }
        for body in top.iter("body"):
            body[:] = [child for child in body if child in solid or child.tag not in ("geom", "camera")]
        for geom in solid:
            geom.set("rgba", "0.85 0.85 0.85 1")
        used = {geom.get("material") for geom in solid}
        for assets in self.root.findall("asset"):
            assets[:] = [asset for asset in assets if asset.tag != "material" or asset.get("name") in used]
        self._drop_dangling()

    def add_mount(self, position_m: Iterable[float], quaternion_wxyz: Iterable[float]) -> None:
        """Adds the site at which a robot is to stand."""
        place(ET.SubElement(self._world, "site", name="robot_mount", rgba="0 0 0 0"), position_m, quaternion_wxyz)

    def add_start_keyframe(self) -> None:
        """Adds the positions of the joints that are left, unless each is a free one."""
        kept = {element.get("name") for element in self._world.iter() if element.tag in JOINTS}
        joints = (joint for joint in range(self._model.njnt) if joint_name(self._model, joint) in kept)
        qpos = [self._data.joint(joint).qpos for joint in joints]
        if any(len(position) == 1 for position in qpos):
            ET.SubElement(section(self.root, "keyframe"), "key", name="start", qpos=text(np.concatenate(qpos)))

    def text(self) -> str:
        """The MJCF, without the meshes that no geom has."""
        used = {geom.get("mesh") for geom in self.root.iter("geom")}
        for assets in self.root.findall("asset"):
            assets[:] = [asset for asset in assets if asset.tag != "mesh" or asset.get("name") in used]
        return ET.tostring(self.root, encoding="unicode")

    def _copy_reset(self, index: int, body: ET.Element) -> None:
        """A reset writes the poses of fixtures into the model, and those of loose objects into the state."""
        compiled = self._model.body(index)
        joints = range(compiled.jntadr[0], compiled.jntadr[0] + compiled.jntnum[0])
        for joint, element in zip(joints, [child for child in body if child.tag in JOINTS]):
            element.set("name", joint_name(self._model, joint))
        if any(self._model.jnt_type[joint] == FREE for joint in joints):
            place(body, self._data.xpos[index], self._data.xquat[index])
        else:
            place(body, compiled.pos, compiled.quat)
        # MuJoCo's saved XML loses the rule for which geoms have mass, so each body states its own.
        for inertial in body.findall("inertial"):
            body.remove(inertial)
        inertial = ET.SubElement(body, "inertial", mass=text(compiled.mass), diaginertia=text(compiled.inertia))
        place(inertial, compiled.ipos, compiled.iquat)

    def _copy_sites(self) -> None:
        """From where the simulator has them: it ignores a new position for a site that was at its body's origin."""
        for site in self._world.iter("site"):
            if (name := site.get("name")) and "fromto" not in site.attrib:
                body = self._data.body(self._model.site(name).bodyid[0])
                site.set("pos", text((self._data.site(name).xpos - body.xpos) @ body.xmat.reshape(3, 3)))

    def _drop_dangling(self) -> None:
        """Removes the sensors, and whatever refers to a body, joint or geom that is gone."""
        names = {None, *(element.get("name") for element in self._world.iter())}
        for tag in ("tendon", "actuator", "equality", "contact"):
            for group in self.root.findall(tag):
                group[:] = [
                    each for each in group if all(part.get(key) in names for part in each.iter() for key in REFERENCES)
                ]
                if tag == "tendon":
                    names |= {tendon.get("name") for tendon in group}
        self.root[:] = [group for group in self.root if group.tag not in ("sensor", "keyframe", "size")]

    def _drop_textures(self) -> None:
        """They change nothing that is solid, and are slow to compile."""
        for assets in self.root.findall("asset"):
            assets[:] = [asset for asset in assets if asset.tag != "texture"]
            for material in assets.findall("material"):
                material.attrib.pop("texture", None)
                material[:] = []


def joint_name(model: mujoco.MjModel, joint: int) -> str:
    """The joint's name in an export, in which each has one."""
    return model.joint(joint).name or f"joint_{joint}"


def with_body_poses(xml: str, model: mujoco.MjModel) -> str:
    """The whole XML with each body where the model has it, to the last bit, which MuJoCo's own saving rounds."""
    root = ET.fromstring(xml)
    for index, body in enumerate(section(root, "worldbody").iter("body"), start=1):
        place(body, model.body_pos[index], model.body_quat[index], digits=17)
    return ET.tostring(root, encoding="unicode")
