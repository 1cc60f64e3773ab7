"""How far a mobile robot is from tipping over an edge of what it stands on."""

import math
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.spatial import ConvexHull, QhullError

from eisa.geometry.transform import Array, Transform, cross
from eisa.isa.errors import Code, Failure
from eisa.planning.scene import PlanningScene
from eisa.planning.state import SceneState
from eisa.robots.mobile_base import Differential


class Margins(NamedTuple):
    """How far the zero-moment point is inside the support polygon, and the angle by which the net force may lean."""

    support_m: float
    tipping_rad: float


class Balance:
    """The support polygon. `edges` has a row for each side, in the base's frame: its outward normal and offset."""

    def __init__(self, scene: PlanningScene) -> None:
        base = scene.assembly.base
        self._scene = scene
        self._model = scene.assembly.model
        assert base
        self._body = base.body
        self._data = mujoco.MjData(self._model)
        self.mass_kg = float(self._model.body_subtreemass[base.body])
        self.gravity = np.array(self._model.opt.gravity)
        feet = list(base.chassis.support_m or ())
        drive = base.chassis.drive
        if not feet and isinstance(drive, Differential):
            mujoco.mj_kinematics(self._model, self._data)
            casters = scene.geoms_of(name for name in base.rolling if name.endswith(drive.casters))
            feet = [(0, drive.track_m / 2), (0, -drive.track_m / 2)]
            feet += base.pose(self._data).inverse().apply(self._data.geom_xpos[casters])[:, :2].tolist()
        try:
            self.edges: Array = ConvexHull(feet).equations
        except (QhullError, ValueError, IndexError):
            cause = "the base's stability cannot be watched: its robot file does not say what area it stands on"
            remedy = "give `base.support_m` three or more points"
            raise Failure(Code.CONSTRAINT_UNENFORCEABLE, f"{cause}; {remedy}", constraint="stability") from None

    def center(self, state: SceneState) -> Array:
        """The robot's own center of mass, in the world."""
        self._scene.pose(self._data, state)
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_comPos(self._model, self._data)
        return np.array(self._data.subtree_com[self._body])

    def at_rest(self, state: SceneState, acceleration_m_s2: float = 0.0) -> Margins:
        """The margins with its load, less what this acceleration would take in the worst direction."""
        scene = self._scene
        assert state.base
        held = [name for load in state.loads.values() if not load.jointed for name in load.grips]
        load_kg = scene.mass_kg(held)
        center = self.center(state)
        if held:
            center = np.average([center, scene.center_of(held, state.poses)], 0, [self.mass_kg, load_kg])
        force = self.gravity * (self.mass_kg + load_kg)
        return self.margins(state.base, center, force, np.zeros(3), acceleration_m_s2 / -self.gravity[2])

    def margins(self, base: Transform, center: Array, force: Array, torque: Array, lean: float = 0.0) -> Margins:
        """The margins under a wrench at `center`: all but the floor's forces. `lean` tilts it outward, as a slope."""
        center = base.inverse().apply(center)
        force = force @ base.rotation
        torque = torque @ base.rotation
        if force[2] >= 0:
            return Margins(-float(center[2]), -math.pi / 2)  # it is being lifted off the floor
        moment = cross(center, force) + torque
        zero_moment_point = np.array([-moment[1], moment[0]]) / force[2]
        normals = self.edges[:, :2]
        offsets = self.edges[:, 2]
        height_m = center[2]
        static_m = -(normals @ center[:2] + offsets)
        dynamic_m = -(normals @ zero_moment_point + offsets) - lean * height_m
        tipping_rad = np.arctan2(static_m, height_m) - np.arctan2(static_m - dynamic_m, height_m)
        return Margins(float(dynamic_m.min()), float(tipping_rad.min()))
