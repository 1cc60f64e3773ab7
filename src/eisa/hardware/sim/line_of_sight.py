"""Whether a camera sees an entity, by rays from the camera to points of it. It needs no OpenGL."""

import math
from collections.abc import Sequence
from dataclasses import replace

import mujoco
import numpy as np

from eisa.geometry.convex import CUBE
from eisa.geometry.transform import Array, Transform
from eisa.hardware.sim.randomization import Look
from eisa.hardware.sim.rgb_camera import CameraConfig, world_pose
from eisa.hardware.sim.work_extent import Work, region_corners, start_data, update_poses
from eisa.meshes import COLLISION_GROUP
from eisa.model import assemble
from eisa.robots import Robot
from eisa.scene import Scene
from eisa.scene.entities import ROBOT_PREFIX
from eisa.scene.shapes import PLANE

SPOTS = np.vstack([np.zeros(3), 0.6 * CUBE])  # of a geom's bounding box
MOST_GEOMS = 4  # of an entity, the largest first
MOST_BACK_FACES = 8  # that a ray passes
OPAQUE_ALPHA = 0.6
LEAST_PIXELS = 1.0  # across an entity
MOST_FRAMES = 60  # of an episode, that are looked at
LEAST_SHARE = 0.25  # of them must show one of the task's objects
BLOCKING = np.array([1, 0, 0, 0, 0, 0], np.uint8)  # the geom groups that stop a ray


class LineOfSight:
    """The lines of sight in a scene. What is rendered and opaque blocks one, and so do the robot's solids.

    `targets` are the entities of the `work` that can be seen at all, each with the geoms of its parts.
    """

    def __init__(self, scene: Scene, robot: Robot, work: Work) -> None:
        self.assembly = assembly = assemble(replace(scene, physics_spec=None), robot)
        self.data = start_data(assembly)
        model = assembly.model
        of_robot = np.array([owner.startswith(ROBOT_PREFIX) for owner in assembly.owners])
        material_alphas = np.append(model.mat_rgba[:, 3], 1)[model.geom_matid]
        alphas = np.minimum(model.geom_rgba[:, 3], material_alphas)
        shown = (model.geom_group < COLLISION_GROUP) & (alphas > 0)
        model.geom_group[:] = np.where(of_robot | (shown & (alphas >= OPAQUE_ALPHA)), 0, 1)
        owners = work.parts(assembly.manifest)
        self._regions = [region for region in assembly.manifest.regions if region.owner in owners]
        self.targets: dict[str, list[int]] = {}
        for name in work.named:
            parts = Work(named=(name,)).parts(assembly.manifest)
            geoms = [geom for geom in np.flatnonzero(shown).tolist() if assembly.owners[geom] in parts]
            if geoms := [geom for geom in geoms if model.geom_type[geom] != PLANE]:
                self.targets[name] = sorted(geoms, key=lambda geom: -model.geom_rbound[geom])

    def pose(self, qpos: Array, mocap: Array) -> None:
        """Puts each body where this state has it."""
        self.data.qpos[:] = qpos
        self.data.mocap_pos[:] = mocap[:, :3]
        self.data.mocap_quat[:] = mocap[:, 3:]
        update_poses(self.assembly.model, self.data)

    def share_seen(self, camera: CameraConfig, pose: Transform, target: str) -> float:
        """The share of a target's points that are in the picture of a camera at this pose, and not behind another."""
        model = self.assembly.model
        own = self.targets[target]
        geoms = own[:MOST_GEOMS]
        boxes = model.geom_aabb[geoms, None]
        rotations = self.data.geom_xmat[geoms].reshape(-1, 3, 3)
        points = np.einsum("gij,gpj->gpi", rotations, boxes[..., :3] + SPOTS * boxes[..., 3:])
        points = (points + self.data.geom_xpos[geoms, None]).reshape(-1, 3)
        return self._share(camera, pose, points, own, 2 * model.geom_rbound[geoms[0]])

    def share_of_places_seen(self, camera: CameraConfig, pose: Transform) -> float:
        """The same for the middles of the regions that the work's entities have, such as a shelf's boards."""
        points = [region_corners(self.assembly, self.data, region).mean(axis=0) for region in self._regions]
        return self._share(camera, pose, np.array(points), (), math.inf) if points else 0

    def _share(self, camera: CameraConfig, pose: Transform, points: Array, own: Sequence[int], size_m: float) -> float:
        rays = points - pose.position
        local = rays @ pose.rotation
        pixel_m = -local[:, 2:] * 2 * math.tan((camera.vertical_fov_rad or 0) / 2) / camera.pixels[1]
        framed = (np.abs(local[:, :2]) < pixel_m * camera.pixels / 2).all(axis=1)
        shown = points[framed & (size_m >= LEAST_PIXELS * pixel_m[:, 0])]
        return sum(self._blocker(pose.position, point) in (None, *own) for point in shown) / len(points)

    def _blocker(self, start: Array, end: Array) -> int | None:
        """The first geom that faces a line. A camera within a housing sees out, since OpenGL draws no back faces."""
        hit = np.zeros(1, np.int32)
        normal = np.zeros(3)
        for _ in range(MOST_BACK_FACES):
            ray = end - start
            along = mujoco.mj_ray(self.assembly.model, self.data, start, ray, BLOCKING, 1, -1, hit, normal)
            if not 0 <= along < 1:
                return None
            if normal @ ray < 0:
                break
            start = start + (along + 1e-4) * ray
        return int(hit[0])


def blindness(
    scene: Scene, robot: Robot, look: Look, cameras: Sequence[CameraConfig], qpos: Array, mocap: Array
) -> str | None:
    """Why these cameras do not show an episode of these rows of `qpos` and `mocap`, or None if they do.

    Each of the task's objects must be seen at some time, and some of them for `LEAST_SHARE` of the time.
    """
    sight = LineOfSight(scene, robot, look.work)
    offsets = {camera: look.camera_offset(camera, robot) for camera in cameras}
    frames = list(zip(qpos, mocap, strict=True))
    frames = frames[:: math.ceil(len(frames) / MOST_FRAMES)]
    unseen = set(sight.targets)
    showing = 0
    for state in frames:
        if not sight.targets or (not unseen and showing >= LEAST_SHARE * len(frames)):
            break
        sight.pose(*state)
        views = [(camera, world_pose(camera, sight.assembly, sight.data, offsets[camera])) for camera in cameras]
        seen = {target for target in sight.targets if any(sight.share_seen(*view, target) for view in views)}
        unseen -= seen
        showing += bool(seen)
    names = ", ".join(dict.fromkeys(camera.viewpoint for camera in cameras))
    if unseen:
        return f"no camera ({names}) ever sees {', '.join(map(repr, sorted(unseen)))}"
    if sight.targets and showing < LEAST_SHARE * len(frames):
        share = f"{showing / len(frames):.0%} of the episode, and the least is {LEAST_SHARE:.0%}"
        return f"the cameras ({names}) see the task's objects in {share}"
    return None
