"""A scene and a robot as OpenGL has them, for pictures of one size."""

import math
from dataclasses import replace

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Array, Transform
from eisa.hardware.sim.level_of_detail import coarse_rig, coarse_scene, shown_geoms
from eisa.hardware.sim.opengl import open_gl
from eisa.hardware.sim.randomization import Look
from eisa.hardware.sim.randomization.room import Cutaway
from eisa.hardware.sim.shadows import Shadows
from eisa.hardware.sim.work_extent import update_poses
from eisa.model import assemble
from eisa.model.camera_mount import steady_base
from eisa.robots import Robot
from eisa.scene import Scene
from eisa.scene.shapes import MESH

NEAR_M = 0.01
FAR_M = 50.0
CAMERA = "eisa/studio"
SAMPLES = 4  # for each pixel of a smooth picture
FLAG = mujoco.mjtRndFlag


class Stage:
    """Renders one state from any viewpoint: `pose`, then `aim`, then `color` or `geom_ids_and_depth_m`."""

    def __init__(self, scene: Scene, robot: Robot, look: Look, pixels: tuple[int, int], *, smooth: bool) -> None:
        self._viewport = mujoco.MjrRect(0, 0, *pixels)
        rows = pixels[1]
        spec = coarse_scene(scene.spec, rows)
        spec.worldbody.add_camera(name=CAMERA)
        look.add_to(spec, scene, robot)
        self.assembly = assemble(replace(scene, spec=spec), robot, visuals=True, rig=coarse_rig(robot, rows))
        self.model = model = self.assembly.model
        self.data = mujoco.MjData(model)
        look.apply(self.assembly)
        _set_quality(model, pixels)
        model.vis.quality.offsamples = SAMPLES if smooth else 0
        update_poses(self.model, self.data)
        self._shadows = Shadows(self.assembly, self.data, rows) if look.randomization.shadows else None
        self._scene = mujoco.MjvScene(model, model.ngeom + 1000)  # tendons take some
        self._scene.flags[FLAG.mjRND_REFLECTION] = False
        self._scene.flags[FLAG.mjRND_SHADOW] = self._shadows is not None
        self._scene.flags[FLAG.mjRND_SKYBOX] = not look.randomization.room
        self._options = mujoco.MjvOption()
        self._options.sitegroup[:] = 0
        self._camera = mujoco.MjvCamera()
        self._camera.type = mujoco.mjtCamera.mjCAMERA_FIXED
        self._camera.fixedcamid = model.camera(CAMERA).id
        self.gl = open_gl()
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        self._cutaway = Cutaway(model, self.data)
        self._drawn: dict[bytes, list[int]] = {}  # the ids of the geoms of `_scene`, for each set of hidden ones

    def pose(self, qpos: Array, mocap: Array) -> None:
        """Puts each body where this state has it."""
        self.data.qpos[:] = qpos
        self.data.mocap_pos[:] = mocap[:, :3]
        self.data.mocap_quat[:] = mocap[:, 3:]
        update_poses(self.model, self.data)
        if self._shadows:
            assembly = self.assembly
            self._shadows.follow(steady_base(assembly, self.data), self.data)

    def aim(self, pose: Transform, vertical_fov_rad: float) -> None:
        """Puts the camera at this pose in the world."""
        camera = self._camera.fixedcamid
        self.data.cam_xpos[camera] = pose.position
        self.data.cam_xmat[camera] = pose.rotation.ravel()
        self.model.cam_fovy[camera] = math.degrees(vertical_fov_rad)
        self._cutaway.open_to(pose.position)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(self.model, self.data, self._options, None, self._camera, everything, self._scene)
        if self._shadows:
            for index in self._shadows.outside(self.data, self._geoms_drawn()):
                self._scene.geoms[index].category = int(mujoco.mjtCatBit.mjCAT_DECOR)  # which casts no shadow

    def color(self) -> NDArray[np.uint8]:
        """The RGB picture, rows from the top."""
        return self._render(None)

    def geom_ids_and_depth_m(self) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The geom at the middle of each pixel, or -1, and its distance along the camera's axis."""
        flags = self._scene.flags
        flags[FLAG.mjRND_SEGMENT] = flags[FLAG.mjRND_IDCOLOR] = True
        buffer = np.empty((self._viewport.height, self._viewport.width), np.float32)
        segments = self._render(buffer).astype(np.intp) @ (1, 1 << 8, 1 << 16)
        flags[FLAG.mjRND_SEGMENT] = flags[FLAG.mjRND_IDCOLOR] = False
        geoms = self._scene.geoms[: self._scene.ngeom]
        ids = [geom.objid if geom.objtype == int(mujoco.mjtObj.mjOBJ_GEOM) else -1 for geom in geoms]
        depth_m = NEAR_M * FAR_M / (NEAR_M + buffer[::-1] * (FAR_M - NEAR_M))
        return np.array([-1, *ids, -1]).take(segments, mode="clip"), depth_m.astype(np.float32)

    def close(self) -> None:
        """Frees what OpenGL holds of it."""
        self.gl.context.make_current()
        self._context.free()

    def _geoms_drawn(self) -> list[int]:
        """The model's geoms in the order of the scene, in which they come before any tendons."""
        if (groups := self.model.geom_group.tobytes()) not in self._drawn:
            geoms = self._scene.geoms[: self._scene.ngeom]
            self._drawn[groups] = [geom.objid for geom in geoms if geom.objtype == int(mujoco.mjtObj.mjOBJ_GEOM)]
        return self._drawn[groups]

    def _render(self, depth: NDArray[np.float32] | None) -> NDArray[np.uint8]:
        self.gl.context.make_current()
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        pixels = np.empty((self._viewport.height, self._viewport.width, 3), np.uint8)
        mujoco.mjr_readPixels(pixels, depth, self._viewport, self._context)
        return np.ascontiguousarray(pixels[::-1])


def _set_quality(model: mujoco.MjModel, pixels: tuple[int, int]) -> None:
    """Sets the buffers' size, and spares OpenGL the triangles that such a picture cannot show."""
    model.vis.global_.offwidth, model.vis.global_.offheight = pixels
    model.vis.map.znear = NEAR_M / model.stat.extent
    model.vis.map.zfar = FAR_M / model.stat.extent
    quality = model.vis.quality
    quality.shadowsize = 0
    quality.numslices = 4 * min(4 + pixels[1] // 120, 12)
    quality.numstacks = quality.numslices // 4
    quality.numquads = 1
    shown = [geom for geom in shown_geoms(model) if model.geom_type[geom] == MESH]
    model.mesh_facenum[np.setdiff1d(np.arange(model.nmesh), model.geom_dataid[shown])] = 0
