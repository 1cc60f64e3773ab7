"""Pictures of a state, rendered by OpenGL: on a GPU where there is one, and otherwise in software."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Array
from eisa.hardware.sim.opengl import open_gl
from eisa.hardware.sim.randomization import PLAIN, Look
from eisa.hardware.sim.rgb_camera import CameraConfig, Modality, world_pose
from eisa.hardware.sim.segmentation import label_colors, labels_in
from eisa.hardware.sim.stage import Stage
from eisa.robots import Robot
from eisa.scene import Scene

Picture = NDArray[Any]
DEPTH_RANGE_M = (0.01, 10.0)
FADING_M = 1.0
LABEL_STEPS = np.array([157, 211, 67])  # of red, green and blue, from one label to the next


class Renderer:
    """Renders a scene from some cameras, each of which has been aimed. Close it after use.

    What a camera shows does not depend on which others there are. Anti-aliasing costs software half as much
    again, so only a GPU has it. `renderer` is OpenGL's name for what draws.
    """

    def __init__(self, scene: Scene, robot: Robot, cameras: Iterable[CameraConfig], look: Look = PLAIN) -> None:
        self._cameras = tuple(cameras)
        self._offsets = {camera.name: look.camera_offset(camera, robot) for camera in self._cameras}
        gl = open_gl()
        self.renderer = gl.renderer
        self._stages: dict[tuple[tuple[int, int], bool], Stage] = {}
        self._stage_of: dict[str, Stage] = {}
        for camera in self._cameras:
            smooth = camera.modality == "rgb" and not gl.is_software
            if (camera.pixels, smooth) not in self._stages:
                self._stages[camera.pixels, smooth] = Stage(scene, robot, look, camera.pixels, smooth=smooth)
            self._stage_of[camera.name] = self._stages[camera.pixels, smooth]
        self._label_colors = {stage: label_colors(stage.assembly) for stage in self._stages.values()}

    def pictures(self, qpos: Array, mocap: Array) -> dict[str, Picture]:
        """Each camera's picture of this state, by its key: rows from the top, then columns, then channels."""
        for stage in self._stages.values():
            stage.pose(qpos, mocap)
        return {camera.key: self._picture(camera, self._stage_of[camera.name]) for camera in self._cameras}

    def _picture(self, camera: CameraConfig, stage: Stage) -> Picture:
        assert camera.vertical_fov_rad
        stage.aim(world_pose(camera, stage.assembly, stage.data, self._offsets[camera.name]), camera.vertical_fov_rad)
        if camera.modality == "rgb":
            return stage.color()
        geoms, depth_m = stage.geom_ids_and_depth_m()
        if camera.modality == "depth":
            return depth_m.clip(*DEPTH_RANGE_M)[..., None]
        return self._label_colors[stage][geoms]

    def close(self) -> None:
        """Frees what OpenGL holds of it."""
        while self._stages:
            self._stages.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def viewable(picture: Picture, modality: Modality) -> NDArray[np.uint8]:
    """A picture as RGB for a person to look at: what is nearer is brighter, and each label has a color of its own."""
    if modality == "depth":
        return np.asarray(255 * np.exp(-picture / FADING_M)).astype(np.uint8).repeat(3, axis=2)
    if modality == "segmentation":
        return np.asarray(labels_in(picture)[..., None] * LABEL_STEPS % 256).astype(np.uint8)
    return picture
