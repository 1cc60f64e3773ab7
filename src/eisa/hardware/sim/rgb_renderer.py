"""Color pictures of a state, rendered by OpenGL: on a GPU where there is one, and otherwise in software."""

import math
import os
import sys
from collections.abc import Collection, Iterable
from dataclasses import replace
from importlib import import_module
from typing import Any, Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import UP, Array, Transform
from eisa.hardware.sim.rgb_camera import CameraConfig, aimed
from eisa.hardware.sim.visual_randomization import backdrop, perturbed, restyle
from eisa.isa.errors import Code, InputError
from eisa.model import assemble
from eisa.robots import Robot
from eisa.scene import Scene

Picture = NDArray[np.uint8]
NEAR_M = 0.01
FAR_M = 50.0
SKY = mujoco.mjtTexture.mjTEXTURE_SKYBOX
FLAT = mujoco.mjtBuiltin.mjBUILTIN_FLAT
SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software")
OUTWARD = np.array([1.0, 0.0, 0.0])  # up, for a camera on a hand


class Renderer:
    """Renders a scene from some cameras. Close it after use.

    With a `seed` the appearance varies, but the `named` entities keep their colors. Shadows and anti-aliasing cost
    software several times the rest, so only a GPU has them.
    """

    def __init__(
        self,
        scene: Scene,
        robot: Robot,
        cameras: Iterable[CameraConfig],
        seed: int | None = None,
        named: Collection[str] = (),
    ) -> None:
        spec = scene.spec.copy()
        spec.worldbody.add_camera(name="eisa/studio")
        if all(int(texture.type) != int(SKY) for texture in spec.textures):
            rgb = backdrop(seed)
            spec.add_texture(name="eisa/sky", type=SKY, builtin=FLAT, rgb1=rgb, rgb2=rgb, width=8, height=48)
        self._assembly = assembly = assemble(replace(scene, spec=spec), robot, visuals=True)
        self._model = model = assembly.model
        self._data = mujoco.MjData(model)
        self._configs = tuple(aimed(cameras, assembly))
        self._poses = dict[str, Transform]()
        for config in self._configs:
            pose = config.pose(OUTWARD if (held := config.frame in robot.hands) else UP)
            self._poses[config.name] = pose if seed is None else perturbed(pose, config.name, seed, on_the_hand=held)
        model.vis.headlight.ambient[:] = 0.3
        model.vis.headlight.diffuse[:] = 0.25
        if seed is not None:
            restyle(model, assembly, named, seed)
        size = np.max([config.pixels for config in self._configs], axis=0).tolist()
        self._gl, self.renderer = _open_gl(*size)
        model.vis.global_.offwidth, model.vis.global_.offheight = size
        model.vis.map.znear = NEAR_M / model.stat.extent
        model.vis.map.zfar = FAR_M / model.stat.extent
        self._scene = mujoco.MjvScene(model, model.ngeom + 100)
        self._options = mujoco.MjvOption()
        self._options.sitegroup[:] = 0
        if any(word in self.renderer.lower() for word in SOFTWARE):
            model.vis.quality.offsamples = model.vis.quality.shadowsize = 0
            for flag in (mujoco.mjtRndFlag.mjRND_SHADOW, mujoco.mjtRndFlag.mjRND_REFLECTION):
                self._scene.flags[flag] = False
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._camera = mujoco.MjvCamera()
        self._camera.type = mujoco.mjtCamera.mjCAMERA_FIXED
        self._camera.fixedcamid = model.camera("eisa/studio").id

    def pictures(self, qpos: Array, mocap: Array) -> dict[str, Picture]:
        """Each camera's picture of this state, by its key: rows from the top, then columns, then RGB."""
        model = self._model
        data = self._data
        camera = self._camera.fixedcamid
        pictures = {}
        data.qpos[:] = qpos
        data.mocap_pos[:] = mocap[:, :3]
        data.mocap_quat[:] = mocap[:, 3:]
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight):
            stage(model, data)
        self._gl.make_current()
        for config in self._configs:
            pose = self._frame(config.frame) @ self._poses[config.name]
            width, height = config.pixels
            data.cam_xpos[camera] = pose.position
            data.cam_xmat[camera] = pose.rotation.ravel()
            model.cam_fovy[camera] = math.degrees(config.vertical_fov_rad or 0)
            mujoco.mjv_updateScene(
                model, data, self._options, None, self._camera, mujoco.mjtCatBit.mjCAT_ALL, self._scene
            )
            mujoco.mjr_render(view := mujoco.MjrRect(0, 0, width, height), self._scene, self._context)
            mujoco.mjr_readPixels(pixels := np.empty((height, width, 3), np.uint8), None, view, self._context)
            pictures[config.key] = np.ascontiguousarray(pixels[::-1])
        return pictures

    def _frame(self, name: str) -> Transform:
        assembly = self._assembly
        data = self._data
        if resource := assembly.robot.hands.get(name):
            site = assembly.limbs[resource].site
            return Transform(data.site_xpos[site], data.site_xmat[site].reshape(3, 3))
        return Transform.of() if name == "world" else assembly.base.pose(data) if assembly.base else assembly.mount

    def close(self) -> None:
        """Frees the OpenGL context."""
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _open_gl(width: int, height: int) -> tuple[Any, str]:
    """A context, and the name of what draws in it. Unless MUJOCO_GL is set, Linux uses EGL, which needs no screen."""
    try:
        backend = import_module("mujoco.egl") if sys.platform == "linux" and not os.getenv("MUJOCO_GL") else mujoco
        (context := backend.GLContext(width, height)).make_current()
        gl = import_module("OpenGL.GL")
        return context, gl.glGetString(gl.GL_RENDERER).decode()
    except Exception as fault:  # each backend fails in its own way
        cause = f"pictures need OpenGL, which does not start: {fault!r:.200}"
        raise InputError(f"{cause}; on Debian, install libegl1 and libgl1-mesa-dri", code=Code.FEATURE) from None
