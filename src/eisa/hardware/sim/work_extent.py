"""Where in a scene a task's work is, which cameras look at and distractors keep away from."""

import re
from typing import Self

import mujoco
import numpy as np

from eisa.geometry.convex import CUBE
from eisa.geometry.support import WIDE_M
from eisa.geometry.transform import Array, Transform
from eisa.isa.base import Model, Triple
from eisa.isa.frames import frame_entity
from eisa.isa.graph import ActionGraph
from eisa.isa.references import EntityRef
from eisa.isa.spatial import ENTITY, ENTITY_ORIGIN, WORLD, PoseSE3, Region3D
from eisa.isa.world import Manifest, Region
from eisa.model import Assembly
from eisa.scene.shapes import PLANE, body_pose, box_corners


class Work(Model):
    """The entities and regions that a task has `named`, and the `targets` that it states, as points in named frames.

    `instruction` is the task in words.
    """

    named: tuple[str, ...] = ()
    targets: tuple[tuple[str, Triple], ...] = ()
    instruction: str = ""

    @classmethod
    def of(cls, graph: ActionGraph) -> Self:
        """The work of a task's graph."""
        targets = {(pose.frame, pose.value.position.value) for pose in graph.find(PoseSE3)}
        targets |= {(region.frame, region.value.center.value) for region in graph.find(Region3D)}
        named = {entity.id for entity in graph.find(EntityRef)}
        named |= {entity for frame, _ in targets if (entity := frame_entity(frame))}  # such as the mark of a push
        instruction = graph.annotations.instruction or ""
        return cls(named=tuple(sorted(named)), targets=tuple(sorted(targets)), instruction=instruction)

    def parts(self, manifest: Manifest) -> set[str]:
        """The named entities, the owners of the named regions, and all that is attached below them."""
        regions = manifest.region_by_id
        wholes = (regions[name].owner if name in regions else name for name in self.named)
        return {part for name in wholes if name in manifest.by_id for part in manifest.subtree(name)}

    def described(self, manifest: Manifest) -> set[str]:
        """Its `parts`, and what its words may only mention, as "the cube by the blue bin" does the bin.

        Any words may mean a marker, which is there only to be seen.
        """
        said = words_of(self.instruction)
        mentioned = [each.id for each in manifest.entities if said & words_of(f"{each.id} {each.called}")]
        markers = [each.id for each in manifest.entities if said and not each.shapes]
        return Work(named=(*self.named, *mentioned, *markers)).parts(manifest)

    def corners(self, assembly: Assembly, data: mujoco.MjData) -> Array:
        """Points in the world that bound it. What is fixed and as wide as a table only bears the work."""
        manifest = assembly.manifest
        points = [np.zeros((0, 3))]
        for name in sorted(self.parts(manifest)):
            corners = entity_corners(assembly, data, name)
            if len(corners) and (manifest.by_id[name].mobility != "fixed" or not is_wide(corners)):
                points.append(corners)
        points += [region_corners(assembly, data, region) for region in manifest.regions if region.id in self.named]
        for frame, point in self.targets:
            pose = _entity_pose(assembly, data, frame_entity(frame) or "")
            if frame.startswith((WORLD, ENTITY, ENTITY_ORIGIN)):  # any other moves with the robot
                points.append(
                    (pose if frame.startswith(ENTITY) else Transform.of(pose.position)).apply(np.array([point]))
                )
        return np.vstack(points)


def words_of(text: str) -> set[str]:
    """The words of a sentence or a name that have three letters or more, in lower case and without a plural's s."""
    return {word.lower().removesuffix("s") for word in re.findall("[A-Z][a-z]{2,}|[a-z]{3,}|[A-Z]{3,}", text)}


def start_data(assembly: Assembly) -> mujoco.MjData:
    """The poses of a model's bodies, geoms and cameras at its start."""
    data = mujoco.MjData(assembly.model)
    data.qpos[:] = assembly.start_qpos
    update_poses(assembly.model, data)
    return data


def update_poses(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Computes the poses of the bodies, geoms, cameras and lights from `qpos` and the mocap poses."""
    for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight):
        stage(model, data)


def entity_corners(assembly: Assembly, data: mujoco.MjData, name: str) -> Array:
    """The corners in the world of the bounding boxes of an entity's own geoms, of which a plane has none."""
    types = assembly.model.geom_type
    geoms = [geom for geom, owner in enumerate(assembly.owners) if owner == name and types[geom] != PLANE]
    return box_corners(assembly.model, data, geoms).reshape(-1, 3)


def region_corners(assembly: Assembly, data: mujoco.MjData, region: Region) -> Array:
    """The corners in the world of a region's bounding box."""
    pose = _entity_pose(assembly, data, region.owner) @ Transform.from_pose(region.shape.pose)
    return pose.apply(CUBE * region.shape.half_size_m)


def is_wide(corners: Array) -> bool:
    """Whether these points span as much as a table does."""
    return bool(np.ptp(corners[:, :2], axis=0).max() > WIDE_M)


def _entity_pose(assembly: Assembly, data: mujoco.MjData, name: str) -> Transform:
    """An entity's frame, which is the world's if it has no body."""
    return body_pose(data, max(0, mujoco.mj_name2id(assembly.model, mujoco.mjtObj.mjOBJ_BODY, name)))
