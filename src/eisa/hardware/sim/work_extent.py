"""Where in a scene a task's work is, which cameras look at and distractors keep away from."""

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
from eisa.isa.spatial import PoseSE3, Region3D
from eisa.isa.world import Manifest
from eisa.model import Assembly
from eisa.scene.shapes import PLANE, body_pose, box_corners


class Work(Model):
    """The entities and regions that a task has `named`, and the `targets` that it states, as points in named frames."""

    named: tuple[str, ...] = ()
    targets: tuple[tuple[str, Triple], ...] = ()

    @classmethod
    def of(cls, graph: ActionGraph) -> Self:
        """The work of a task's graph."""
        targets = {(pose.frame, pose.value.position.value) for pose in graph.find(PoseSE3)}
        targets |= {(region.frame, region.value.center.value) for region in graph.find(Region3D)}
        named = {entity.id for entity in graph.find(EntityRef)}
        named |= {entity for frame, _ in targets if (entity := frame_entity(frame))}  # such as the mark of a push
        targets = {(frame_entity(frame) or frame, point) for frame, point in targets}
        return cls(named=tuple(sorted(named)), targets=tuple(sorted(targets)))

    def parts(self, manifest: Manifest) -> set[str]:
        """The named entities, the owners of the named regions, and all that is attached below them."""
        regions = manifest.region_by_id
        wholes = (regions[name].owner if name in regions else name for name in self.named)
        return {part for name in wholes if name in manifest.by_id for part in manifest.subtree(name)}

    def corners(self, assembly: Assembly, data: mujoco.MjData) -> Array:
        """Points in the world that bound it. What is fixed and as wide as a table only bears the work."""
        manifest = assembly.manifest
        points = [np.zeros((0, 3))]
        for name in sorted(self.parts(manifest)):
            corners = entity_corners(assembly, data, name)
            if len(corners) and (manifest.by_id[name].mobility != "fixed" or not is_wide(corners)):
                points.append(corners)
        for region in (region for region in manifest.regions if region.id in self.named):
            pose = _frame_pose(assembly, data, region.owner) @ Transform.from_pose(region.shape.pose)
            points.append(pose.apply(CUBE * region.shape.half_size_m))
        for frame, point in self.targets:
            if frame in ("world", "base") or frame in manifest.by_id:
                points.append(_frame_pose(assembly, data, frame).apply(np.array([point])))
        return np.vstack(points)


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


def is_wide(corners: Array) -> bool:
    """Whether these points span as much as a table does."""
    return bool(np.ptp(corners[:, :2], axis=0).max() > WIDE_M)


def _frame_pose(assembly: Assembly, data: mujoco.MjData, frame: str) -> Transform:
    body = mujoco.mj_name2id(assembly.model, mujoco.mjtObj.mjOBJ_BODY, frame)
    if body < 0:
        return assembly.mount if frame == "base" else Transform.of()
    return body_pose(data, body)
