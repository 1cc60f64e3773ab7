"""The solid shape of a hand in any posture of its fingers, in the tool's frame."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from eisa.geometry.convex import CUBE, unit_circle
from eisa.geometry.transform import UP, Array, Transform
from eisa.scene.body_tree import lineage
from eisa.scene.solidity import solid_geoms

DIRECTIONS = unit_circle(180)[:, :2]
END_FROM = 0.6  # of a link's length
FACE_M = 0.0005  # points that are about this near to the outermost share a contact with it
BALL = np.array(
    [[*(np.sqrt(1 - z * z) * each[:2]), z] for z in np.sin(np.linspace(-1.5, 1.5, 13)) for each in unit_circle(16)]
)


class Nearest(NamedTuple):
    """How far a point of the tool's y-z plane is from a solid, and the unit direction from the solid to it."""

    distance_m: float
    normal: Array


class HandShape:
    """Forward kinematics of the finger `joints`. `on_palm` is the tool's pose on the `palm`."""

    def __init__(self, model: mujoco.MjModel, joints: Sequence[int], palm: int, on_palm: Transform) -> None:
        self.model = model
        self.data = mujoco.MjData(model)
        self.joints = list(joints)
        self.palm = palm
        self.on_palm = on_palm
        self._qpos = model.jnt_qposadr[self.joints]
        self._geoms: dict[int, list[tuple[int, Array]]] = {}
        own = (geom for geom in solid_geoms(model) if _is_of_hand(model, model.geom_bodyid[geom], palm))
        for geom in own:
            self._geoms.setdefault(int(model.body_weldid[model.geom_bodyid[geom]]), []).append(
                (geom, _corners(model, geom))
            )
        mujoco.mj_kinematics(model, self.data)
        self.tool = Transform(self.data.xpos[palm].copy(), self.data.xmat[palm].reshape(3, 3).copy()) @ on_palm
        self._to_tool = self.tool.inverse()

    def place(self, positions: Array) -> None:
        """Puts the fingers in this posture."""
        self.data.qpos[self._qpos] = positions
        mujoco.mj_kinematics(self.model, self.data)

    def pieces(self, bodies: Iterable[int]) -> list[Array]:
        """The corners of each convex solid of these bodies, and of those that are fixed to them."""
        data = self.data
        to_tool = self._to_tool
        return [
            corners @ (to_tool.rotation @ data.geom_xmat[geom].reshape(3, 3)).T + to_tool.apply(data.geom_xpos[geom])
            for weld in dict.fromkeys(self.model.body_weldid[list(bodies)].tolist())
            for geom, corners in self._geoms.get(weld, ())
        ]

    def points(self, bodies: Iterable[int]) -> Array:
        """The corners of all the solids of these bodies."""
        return np.vstack([np.empty((0, 3)), *self.pieces(bodies)])

    def end(self, link: int) -> Array:
        """The corners of the far part of a digit's last link."""
        weld = self.model.body_weldid[link]
        points = self.points([link])
        out_m = np.linalg.norm(points - self.anchor(self.model.body_jntadr[weld]), axis=1)
        return np.asarray(points[out_m > END_FROM * out_m.max()])

    def anchor(self, joint: int) -> Array:
        """A joint's position."""
        return self._to_tool.apply(self.data.xanchor[joint])

    def axis(self, joint: int) -> Array:
        """A joint's axis."""
        return np.asarray(self._to_tool.rotation @ self.data.xaxis[joint])

    def jacobian(self, body: int, point: Array) -> Array:
        """The velocity of a point of a body for each finger joint, a column each."""
        full = np.zeros((3, self.model.nv))
        mujoco.mj_comPos(self.model, self.data)
        mujoco.mj_jac(self.model, self.data, full, None, self.tool.apply(point), body)
        return np.asarray(self._to_tool.rotation @ full[:, self.model.jnt_dofadr[self.joints]])


def _is_of_hand(model: mujoco.MjModel, body: int, palm: int) -> bool:
    return bool(model.body_weldid[palm] in model.body_weldid[lineage(model, body)])


def outermost(points: Array, direction: Array) -> Array:
    """Where a plane that comes against this direction meets the points. It changes smoothly as they turn."""
    heights_m = points @ direction
    weights = np.exp((heights_m - heights_m.max()) / FACE_M)
    middle = weights @ points / weights.sum()
    return np.asarray(middle + direction * (heights_m.max() - middle @ direction))


def nearest(pieces: Sequence[Array], center: Array) -> Nearest:
    """The nearest of these convex solids to the line along x through `center`, a y and a z. Inside, it is negative."""
    clear_m = np.array([DIRECTIONS @ center - (piece[:, 1:] @ DIRECTIONS.T).max(axis=0) for piece in pieces])
    row = clear_m[clear_m.max(axis=1).argmin()]
    return Nearest(float(row.max()), DIRECTIONS[row.argmax()])


def _corners(model: mujoco.MjModel, geom: int) -> Array:
    """Points on a geom whose hull is all but the geom, in its frame."""
    kind = mujoco.mjtGeom(model.geom_type[geom])
    radius_m, half_m, _ = size = model.geom_size[geom]
    if kind == mujoco.mjtGeom.mjGEOM_MESH:
        mesh = model.geom_dataid[geom]
        vertices = np.asarray(model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]], float)
        return np.asarray(vertices[ConvexHull(vertices).vertices])
    if kind == mujoco.mjtGeom.mjGEOM_SPHERE:
        return np.asarray(BALL * radius_m)
    if kind == mujoco.mjtGeom.mjGEOM_ELLIPSOID:
        return np.asarray(BALL * size)
    if kind in (mujoco.mjtGeom.mjGEOM_CAPSULE, mujoco.mjtGeom.mjGEOM_CYLINDER):
        end = radius_m * (BALL if kind == mujoco.mjtGeom.mjGEOM_CAPSULE else unit_circle(16))
        return np.vstack([end + UP * side * half_m for side in (-1, 1)])
    return np.asarray(model.geom_aabb[geom, :3] + CUBE * model.geom_aabb[geom, 3:])
