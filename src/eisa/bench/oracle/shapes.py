"""What the oracle measures in one state of a MuJoCo model: shapes, tilts and support forces."""

import math
from copy import copy
from itertools import product
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
PLANE = int(mujoco.mjtGeom.mjGEOM_PLANE)
SPHERE = int(mujoco.mjtGeom.mjGEOM_SPHERE)
CAPSULE = int(mujoco.mjtGeom.mjGEOM_CAPSULE)
CYLINDER = int(mujoco.mjtGeom.mjGEOM_CYLINDER)
CORNERS = np.array(list(product((-1, 1), repeat=3)))
UP = np.array([0.0, 0, 1])
SIDES = np.array([[1.0, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])
FORCE_WINDOW_S = 0.02  # rigid contacts chatter from one physics step to the next
ELONGATED = 0.75  # the least principal inertia over the middle one; a box 1.3 times as long as it is wide has this


def subtree(model: mujoco.MjModel, body: int) -> Array:
    """A mask of the geoms of this body and of all below it."""
    below = np.arange(model.nbody) == body
    for each in range(body + 1, model.nbody):
        below[each] = below[model.body_parentid[each]]
    return np.asarray(below[model.geom_bodyid])


def solid(model: mujoco.MjModel) -> Array:
    """A mask of the geoms that collide."""
    return np.asarray((model.geom_contype | model.geom_conaffinity) > 0)


def label(model: mujoco.MjModel, body: int) -> str:
    """The body's name, or its id if it has none."""
    return str(model.body(body).name or f"body {body}")


def rotation(data: mujoco.MjData, body: int) -> Array:
    """The body's rotation matrix in the world."""
    return np.asarray(data.xmat[body].reshape(3, 3))


def corners(model: mujoco.MjModel, data: mujoco.MjData, geoms: Array) -> Array:
    """The corners of each masked geom's own bounding box, in the world."""
    boxes = model.geom_aabb[geoms]
    local = boxes[:, None, :3] + CORNERS * boxes[:, None, 3:]
    turned = local @ data.geom_xmat[geoms].reshape(-1, 3, 3).transpose(0, 2, 1)
    return np.asarray((data.geom_xpos[geoms][:, None] + turned).reshape(-1, 3))


def tilt_degrees(model: mujoco.MjModel, body: int, first: Array, second: Array) -> float:
    """How far the body's way up differs between two rotation matrices. A ball or a roller that rolls does not tilt."""
    geoms = np.flatnonzero(subtree(model, body) & solid(model))
    kind = int(model.geom_type[geoms[0]]) if len(geoms) == 1 else None
    if kind == SPHERE:
        return 0.0
    if kind in (CAPSULE, CYLINDER):
        axis = np.zeros(3)
        mujoco.mju_rotVecQuat(axis, np.array([0.0, 0, 1]), model.geom_quat[geoms[0]])
        return abs(_degrees(first[2] @ axis) - _degrees(second[2] @ axis))
    return _degrees(first[2] @ second[2])


def lean_degrees(model: mujoco.MjModel, data: mujoco.MjData, body: int) -> float | None:
    """The angle of the body's long axis from the vertical, 0 to 90. None if it has no long axis."""
    inertia = np.zeros((3, 3))
    parts = np.unique(model.geom_bodyid[subtree(model, body)])  # a part from a file has its mass in a child body
    center = np.average(data.xipos[parts], axis=0, weights=model.body_mass[parts] + 1e-12)
    for part in parts:
        axes = data.ximat[part].reshape(3, 3)
        offset = data.xipos[part] - center
        inertia += axes * model.body_inertia[part] @ axes.T
        inertia += model.body_mass[part] * (offset @ offset * np.eye(3) - np.outer(offset, offset))
    (least, middle, _), axes = np.linalg.eigh(inertia)
    return None if least >= ELONGATED * middle else _degrees(abs(axes[2, 0]))


def lifts(model: mujoco.MjModel, data: mujoco.MjData, body: int) -> Array:
    """For each geom, the share of the body's weight that it carries, as a mean over the next `FORCE_WINDOW_S`."""
    own = subtree(model, body)
    data = copy(data)
    steps = round(FORCE_WINDOW_S / model.opt.timestep)
    force = np.zeros(6)
    newtons = np.zeros(model.ngeom)
    for _ in range(steps):
        mujoco.mj_step(model, data)
        for index in np.flatnonzero(own[data.contact.geom].sum(axis=1) == 1):
            first, second = data.contact.geom[index]
            mujoco.mj_contactForce(model, data, index, force)
            upward = force[:3] @ data.contact.frame[index, 2::3]
            if own[second]:
                newtons[first] += upward
            else:
                newtons[second] -= upward
    return np.asarray(newtons / steps / (-model.opt.gravity[2] * model.body_subtreemass[body]))


def underside_m(model: mujoco.MjModel, data: mujoco.MjData, body: int) -> float:
    """The height of the body's lowest contact, or of its center of mass if it touches nothing."""
    touching = subtree(model, body)[data.contact.geom].any(axis=1)
    return float(data.contact.pos[touching, 2].min() if touching.any() else data.xipos[body, 2])


def walled_in(model: mujoco.MjModel, data: mujoco.MjData, body: int, walls: Array) -> bool:
    """Whether level rays from just above the body's underside meet these geoms on all four sides."""
    origin = np.array([*data.xipos[body, :2], underside_m(model, data, body) + 0.005])
    return all(ray_m(model, data, walls, origin, side) >= 0 for side in SIDES)


def racked(model: mujoco.MjModel, data: mujoco.MjData, body: int, bars: Array) -> bool:
    """Whether a loose body stands higher than it is thick among these geoms, and runs into them toward every side."""
    own = subtree(model, body)
    points = corners(model, data, own)
    thickness_m = np.ptp(points @ rotation(data, body), axis=0).min()
    is_sunk = points[:, 2].min() < corners(model, data, bars)[:, 2].max() - 0.005
    if not is_sunk or np.ptp(points[:, 2]) < 2 * thickness_m:
        return False
    first = model.jnt_qposadr[model.body_jntadr[body]]
    moved = copy(data)

    def runs_into(shift: Array) -> bool:
        moved.qpos[first : first + 3] = data.qpos[first : first + 3] + shift
        mujoco.mj_kinematics(model, moved)
        mujoco.mj_collision(model, moved)
        pairs = moved.contact.geom[moved.contact.dist < -0.001]
        return bool((own[pairs].any(axis=1) & bars[pairs].any(axis=1)).any())

    return all(any(runs_into(side * step_m) for step_m in np.arange(0.003, 0.04, 0.003)) for side in SIDES)


def ray_m(model: mujoco.MjModel, data: mujoco.MjData, geoms: Array, origin: Array, direction: Array) -> float:
    """How far a ray goes until it meets one of these geoms, or -1 if it meets none."""
    model.geom_group = geoms
    return float(mujoco.mj_ray(model, data, origin, direction, np.array([0, 1, 0, 0, 0, 0], np.uint8), True, -1, None))


def on_ground(model: mujoco.MjModel, data: mujoco.MjData, body: int) -> bool:
    """Whether the body touches a plane."""
    pairs = data.contact.geom
    return bool((subtree(model, body)[pairs].any(axis=1) & (model.geom_type[pairs] == PLANE).any(axis=1)).any())


def _degrees(cosine: float) -> float:
    return math.degrees(math.acos(min(1.0, max(-1.0, cosine))))
