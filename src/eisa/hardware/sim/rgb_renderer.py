"""Colour pictures of a state, drawn by OpenGL: on a GPU where there is one, and otherwise in software."""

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
from eisa.hardware.sim.visual_randomization import backdrop, jostled, restyle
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
    """With a `seed` the looks vary, but the `named` entities keep their colours. Close it after use.

    Shadows and smooth edges cost software several times the rest, so only a GPU draws them.
    """

    def __init__(
        self,
        scene: Scene,
        robot: Robot,
        shots: Iterable[CameraConfig],
        seed: int | None = None,
        named: Collection[str] = (),
    ) -> None:
        spec = scene.spec.copy()
        spec.worldbody.add_camera(name="eisa/studio")
        if all(int(texture.type) != int(SKY) for texture in spec.textures):
            rgb = backdrop(seed)
            spec.add_texture(name="eisa/sky", type=SKY, builtin=FLAT, rgb1=rgb, rgb2=rgb, width=8, height=48)
        self._assembly = assembly = assemble(replace(scene, spec=spec), robot, visuals=True)
        self._model, self._data = model, _ = assembly.model, mujoco.MjData(assembly.model)
        self.shots = tuple(aimed(shots, assembly))
        self._poses = dict[str, Transform]()
        for shot in self.shots:
            pose = shot.pose(OUTWARD if (held := shot.frame in robot.hands) else UP)
            self._poses[shot.name] = pose if seed is None else jostled(pose, shot.name, seed, on_the_hand=held)
        model.vis.headlight.ambient[:] = 0.3
        model.vis.headlight.diffuse[:] = 0.25
        if seed is not None:
            restyle(model, assembly, named, seed)
        size = np.max([shot.pixels for shot in self.shots], axis=0).tolist()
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
        """By each shot's key: rows from the top, then columns, then red, green and blue."""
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
        for shot in self.shots:
            pose = self._frame(shot.frame) @ self._poses[shot.name]
            (width, height) = shot.pixels
            data.cam_xpos[camera] = pose.position
            data.cam_xmat[camera] = pose.rotation.ravel()
            model.cam_fovy[camera] = math.degrees(shot.vertical_fov_rad or 0)
            mujoco.mjv_updateScene(
                model, data, self._options, None, self._camera, mujoco.mjtCatBit.mjCAT_ALL, self._scene
            )
            mujoco.mjr_render(view := mujoco.MjrRect(0, 0, width, height), self._scene, self._context)
            mujoco.mjr_readPixels(pixels := np.empty((height, width, 3), np.uint8), None, view, self._context)
            pictures[shot.key] = np.ascontiguousarray(pixels[::-1])
        return pictures

    def _frame(self, name: str) -> Transform:
        assembly = self._assembly
        data = self._data
        if resource := assembly.robot.hands.get(name):
            site = assembly.limbs[resource].site
            return Transform(data.site_xpos[site], data.site_xmat[site].reshape(3, 3))
        return Transform.of() if name == "world" else assembly.base.pose(data) if assembly.base else assembly.mount

    def close(self) -> None:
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
