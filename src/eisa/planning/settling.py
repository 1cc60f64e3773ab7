"""Where one rigid load comes to rest among fixed things, found by simulating it alone, with no robot."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import mujoco
import numpy as np

from eisa.geometry.convex import unit_circle
from eisa.geometry.support import Body
from eisa.geometry.transform import UP, Array, Transform, norm
from eisa.isa.world import Shape
from eisa.planning.scene import PlanningScene
from eisa.scene.shapes import KINDS

GEOM_TYPES = {kind: mujoco.mjtGeom(number) for number, kind in KINDS.items()}
TIMESTEP_S = 0.004
GRAVITY = 9.81
DAMPING_PER_S = 12.0  # so that it creeps to the nearest rest, and does not bounce past it
STEPS_A_LOOK = 15
MOST_LOOKS = 25
STILL_M_S = 0.002
JOLT_RAD = math.radians(5)  # by which gravity is tilted each way, to tell a rest from a balance
JOLTED_M = 0.002
DESCENT_STEPS_M = (0.016, 0.004, 0.001, 0.00025)


class Rest(NamedTuple):
    """A pose of rest. The load touches `touched[i]` at `points[i]`, which pushes it along `normals[i]`."""

    pose: Transform
    touched: tuple[str, ...]
    points: Array
    normals: Array


class Settling:
    """A model of the load, and of all that is within its own size of the `place`. It has scratch data.

    With `noslip` friction holds on a slope without creep, which costs some time.
    """

    def __init__(
        self, scene: PlanningScene, poses: Mapping[str, Transform], entity: str, place: Body, *, noslip: bool = False
    ) -> None:
        info = scene.entities[entity]
        self._solid = scene.solid(entity)
        self._center = np.array(info.center_of_mass_m)
        self._radius_m = self._solid.radius_about(self._center)
        self._lowest_m = place.low[2] - self._radius_m
        spec = mujoco.MjSpec()
        spec.option.timestep = TIMESTEP_S
        spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        spec.option.impratio = 10
        spec.option.noslip_iterations = 2 * noslip
        spec.default.geom.solref = (2 * TIMESTEP_S, 1)
        self._owners: list[str] = []
        for name, pose in poses.items():
            if name not in scene.subtree(entity) and scene.body(name, pose).gap_m(place) < 2 * self._radius_m:
                for shape in scene.entities[name].shapes:
                    _add_geom(spec, spec.worldbody, shape, pose)
                    self._owners.append(name)
        moment = self._radius_m**2 / 3
        body = spec.worldbody.add_body(mass=1, ipos=self._center, inertia=[moment] * 3, explicitinertial=True)
        body.add_freejoint()
        for shape in info.shapes:
            _add_geom(spec, body, shape, Transform.of())
        self._model = spec.compile()
        self._model.dof_damping[:] = DAMPING_PER_S * np.repeat([1, moment], 3)
        self._data = mujoco.MjData(self._model)

    def lowered(self, pose: Transform, most_m: float) -> Transform | None:
        """The pose straight below, just short of the first touch. None if it starts in touch, or meets nothing."""
        if self._touches(pose):
            return None
        drop_m = 0.0
        for step_m in DESCENT_STEPS_M:
            while not self._touches(pose.shifted(-UP * (drop_m + step_m))):
                drop_m += step_m
                if drop_m > most_m:
                    return None
        return pose.shifted(-UP * drop_m)

    def settled(self, pose: Transform, friction: float, still_m_s: float = STILL_M_S) -> Transform | None:
        """Where it stops if it is let go at this pose. None if it falls off, or does not stop."""
        data = self._data
        self._release(pose, friction)
        for _ in range(MOST_LOOKS):
            mujoco.mj_step(self._model, data, STEPS_A_LOOK)
            if data.xipos[1, 2] < self._lowest_m:
                return None
            if data.ncon and norm(data.qvel[:3]) + norm(data.qvel[3:]) * self._radius_m < still_m_s:
                return self._pose()
        return None

    def rest(self, pose: Transform, friction: float) -> Rest | None:
        """What holds it at this pose. None if a jolt would shift it."""
        self._release(pose, friction)
        try:
            for side in (*unit_circle(4), np.zeros(3)):
                self._model.opt.gravity = GRAVITY * (side * math.sin(JOLT_RAD) - UP)
                mujoco.mj_step(self._model, self._data, 2 * STEPS_A_LOOK)
                if self._solid.shift_m(pose, self._pose()) > JOLTED_M:
                    return None
        finally:
            self._model.opt.gravity = -GRAVITY * UP
        contacts = self._data.contact
        signs = np.where(contacts.geom[:, 0] < contacts.geom[:, 1], 1, -1)  # the load's geoms come last
        touched = tuple(self._owners[geom] for geom in contacts.geom.min(axis=1))
        return Rest(pose, touched, contacts.pos.copy(), contacts.frame[:, :3] * signs[:, None])

    def _put(self, pose: Transform) -> None:
        self._data.qpos[:3] = pose.position
        self._data.qpos[3:] = pose.quaternion_wxyz

    def _pose(self) -> Transform:
        return Transform.from_wxyz(self._data.qpos[:3], self._data.qpos[3:])

    def _release(self, pose: Transform, friction: float) -> None:
        mujoco.mj_resetData(self._model, self._data)
        self._model.geom_friction[:, 0] = friction
        self._put(pose)

    def _touches(self, pose: Transform) -> bool:
        self._put(pose)
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        return bool(self._data.ncon)


def _add_geom(spec: mujoco.MjSpec, body: mujoco.MjsBody, shape: Shape, frame: Transform) -> None:
    pose = frame @ Transform.from_pose(shape.pose)
    geom = body.add_geom(type=GEOM_TYPES[shape.kind], pos=pose.position, quat=pose.quaternion_wxyz)
    (x, y, z) = shape.half_size_m
    if shape.kind == "hull":
        geom.meshname = f"hull{len(spec.meshes)}"
        spec.add_mesh(name=geom.meshname, uservert=np.ravel(shape.vertices_m))
    else:
        geom.size = {"cylinder": (x, z, 0), "capsule": (x, z - x, 0), "plane": (0, 0, 1)}.get(shape.kind, (x, y, z))
