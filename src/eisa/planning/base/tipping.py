"""How far a mobile robot is from tipping over an edge of what it stands on."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.spatial import ConvexHull, QhullError

from eisa.geometry.transform import Array, Transform, cross
from eisa.isa.errors import Code, Failure
from eisa.planning.base.support_polygon import polygon_of_feet
from eisa.planning.scene import PlanningScene
from eisa.planning.state import SceneState
from eisa.robots.mobile_base import Differential

STILL = (0.0, 0.0)


class Margins(NamedTuple):
    """How far the zero-moment point is inside the support polygon, and the angle by which the net force may lean."""

    support_m: float
    tipping_rad: float


class Weighing(NamedTuple):
    """A center of mass in the world, and the support polygon in the base's frame."""

    center: Array
    edges: Array


class Balance:
    """The statics of a mobile robot. Raises `Failure` if its file does not tell what it stands on."""

    def __init__(self, scene: PlanningScene) -> None:
        base = scene.assembly.base
        self._scene = scene
        self._model = scene.assembly.model
        assert base
        self._base = base
        self._data = mujoco.MjData(self._model)
        self.mass_kg = float(self._model.body_subtreemass[base.body])
        self.gravity = np.array(self._model.opt.gravity)
        self._feet = None if base.chassis.support_m else base.legs
        try:
            self._edges = polygon_of_feet(self._feet.drive) if self._feet else ConvexHull(self._points()).equations
        except (QhullError, ValueError, IndexError):
            cause = "the base's stability cannot be watched: its robot file does not say what area it stands on"
            remedy = "give `base.support_m` three or more points"
            raise Failure(Code.CONSTRAINT_UNENFORCEABLE, f"{cause}; {remedy}", constraint="stability") from None

    def _points(self) -> list[Sequence[float]]:
        """Those of the robot's file, or else its wheels and casters."""
        base = self._base
        drive = base.chassis.drive
        if base.chassis.support_m or not isinstance(drive, Differential):
            return list(base.chassis.support_m or ())
        mujoco.mj_kinematics(self._model, self._data)
        casters = self._scene.geoms_of(name for name in base.rolling if name.endswith(drive.casters))
        points = base.pose(self._data).inverse().apply(self._data.geom_xpos[casters])[:, :2].tolist()
        return [(0, drive.track_m / 2), (0, -drive.track_m / 2), *points]

    def weigh(
        self, state: SceneState, measured: tuple[Transform, Array] | None = None, *, stepping: bool = False
    ) -> Weighing:
        """The robot by itself, with a `measured` trunk and legs. While `stepping`, its support is its stance."""
        data = self._data
        self._scene.pose(data, state)
        if measured and self._base.legs:
            self._base.place_trunk(data.qpos, measured[0])
            data.qpos[self._base.legs.qpos] = measured[1]
        mujoco.mj_kinematics(self._model, data)
        mujoco.mj_comPos(self._model, data)
        edges = self._edges
        if self._feet and state.base and not stepping:
            soles = (Transform(data.site_xpos[site], data.site_xmat[site].reshape(3, 3)) for site in self._feet.soles)
            edges = polygon_of_feet(self._feet.drive, [state.base.inverse() @ sole for sole in soles])
        return Weighing(np.array(data.subtree_com[self._base.body]), edges)

    def at_rest(self, state: SceneState, acceleration_m_s2: float = 0.0, sway_m_s: Sequence[float] = STILL) -> Margins:
        """The margins with its load, less what this acceleration, and a sway forward and aside, would take at worst."""
        scene = self._scene
        assert state.base
        held = {name for load in state.loads.values() if not load.jointed for name in load.grips}
        load_kg = scene.mass_kg(sorted(held))
        center, edges = self.weigh(state)
        if held:
            center = np.average([center, scene.center_of(held, state.poses)], 0, [self.mass_kg, load_kg])
        force = self.gravity * (self.mass_kg + load_kg)
        pendulum_per_s = math.sqrt(-self.gravity[2] / max(center[2] - state.base.position[2], 1e-3))
        accelerations = acceleration_m_s2 + pendulum_per_s * np.abs(edges[:, :2]) @ sway_m_s[:2]
        return self.margins(state.base, Weighing(center, edges), force, np.zeros(3), accelerations / -self.gravity[2])

    def margins(
        self, base: Transform, weighing: Weighing, force: Array, torque: Array, lean: Array | float = 0.0
    ) -> Margins:
        """The margins under a wrench at the center: all but the floor's forces. `lean` tilts it outward, as a slope."""
        center = base.inverse().apply(weighing.center)
        force = force @ base.rotation
        torque = torque @ base.rotation
        if force[2] >= 0:
            return Margins(-float(center[2]), -math.pi / 2)  # it is being lifted off the floor
        moment = cross(center, force) + torque
        zero_moment_point = np.array([-moment[1], moment[0]]) / force[2]
        normals = weighing.edges[:, :2]
        offsets = weighing.edges[:, 2]
        height_m = center[2]
        static_m = -(normals @ center[:2] + offsets)
        dynamic_m = -(normals @ zero_moment_point + offsets) - lean * height_m
        tipping_rad = np.arctan2(static_m, height_m) - np.arctan2(static_m - dynamic_m, height_m)
        return Margins(float(dynamic_m.min()), float(tipping_rad.min()))
