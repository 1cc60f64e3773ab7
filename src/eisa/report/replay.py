"""What the viewer draws: meshes, colors, textures, and the pose of each moving body over time."""

import base64
import math
import zlib
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Array
from eisa.meshes import COLLISION_GROUP
from eisa.meshes.compiled import texels_of, texture_of, tint_of
from eisa.model import Assembly
from eisa.model.assembly import moving_bodies
from eisa.report.meshes import Geom, Mesh, geom_mesh, has_uv, simplified
from eisa.report.state_log import StateLog
from eisa.report.textures import mapping_of, packed_textures

MOST_FACES = 180_000
MOST_POSES = 150_000
LEVEL_COSINE = 0.9
UNMONITORED = 2  # more than any margin


def replay_data(assembly: Assembly, states: StateLog) -> dict[str, Any]:
    """The viewer's data. A run too long for the budget keeps every nth frame, and the viewer interpolates."""
    model = assembly.model
    data = mujoco.MjData(assembly.model)
    qpos = states.qpos
    period_s = states.period_s
    moving = moving_bodies(model)
    sites = [limb.site for limb in assembly.planned_limbs.values()]
    stride = math.ceil(len(qpos) * len(moving) / MOST_POSES)
    poses = []
    tools = np.empty((len(qpos), len(sites), 3))
    for index, row in enumerate(qpos):
        pose_bodies(model, data, np.nan_to_num(row), states.mocap[index])
        tools[index] = data.site_xpos[sites]
        if index % stride == 0 or index == len(qpos) - 1:
            poses.append(body_poses(data, moving))
    kept = np.minimum(np.arange(len(poses)) * stride, len(qpos) - 1)
    speeds = np.linalg.norm(np.diff(tools, axis=0, prepend=tools[:1]), axis=2).max(axis=1, initial=0) / period_s

    geoms = shown_geoms(assembly)
    keys = [(model.geom_type[g], model.geom_dataid[g], has_uv(model, g), *model.geom_size[g]) for g in geoms]
    shapes = dict(zip(keys, geoms, strict=True))  # one mesh for all the geoms that share it
    numbers = {key: number for number, key in enumerate(shapes)}
    meshes = simplified([geom_mesh(model, geom) for geom in shapes.values()], MOST_FACES)
    return {
        "start_s": states.start_s,
        "end_s": round(states.start_s + (len(qpos) - 1) * period_s, 9),
        "frames": len(poses),
        "frame_s": stride * period_s,
        "bodies": len(moving),
        "tools": len(sites),
        "poses": _packed_series(np.array(poses)),
        "tool_positions": _packed_series(tools[kept]),
        "tool_speeds": _packed_series(np.maximum.reduceat(speeds, kept)[:, None]),  # the peaks survive thinning
        "margins": [
            {"name": name, "shares": _packed_series(_troughs(shares, kept)[:, None], step=1e-3)}
            for name, shares in sorted(states.margins.items())
        ],
        "meshes": [_packed_mesh(mesh) for mesh in meshes],
        "textures": packed_textures(model, geoms),
        "geoms": [
            {"mesh": numbers[key], **_placed(assembly, data, geom, moving.tolist())}
            for geom, key in zip(geoms, keys, strict=True)
        ],
        "forward": assembly.mount.rotation[:, 0].tolist(),
    }


def pose_bodies(model: mujoco.MjModel, data: mujoco.MjData, qpos: Array, mocap: Array) -> None:
    """Computes the body poses of one row of a `StateLog`."""
    data.qpos[:] = qpos
    data.mocap_pos[:] = mocap[:, :3]
    data.mocap_quat[:] = mocap[:, 3:]
    mujoco.mj_kinematics(model, data)


def body_poses(data: mujoco.MjData, bodies: NDArray[np.intp]) -> Array:
    """A row of position and xyzw quaternion for each of these bodies."""
    return np.hstack([data.xpos[bodies], data.xquat[bodies][:, [1, 2, 3, 0]]])


def _troughs(shares: NDArray[Any], kept: NDArray[Any]) -> NDArray[Any]:
    return np.minimum.reduceat(np.nan_to_num(np.clip(shares, -9, 1), nan=UNMONITORED), kept)


def shown_geoms(assembly: Assembly) -> list[int]:
    """The geoms to render. What has no visual geom gets its solid ones: nothing that can be hit is invisible."""
    model = assembly.model
    visual = [bool(model.geom_group[g] < COLLISION_GROUP and tint_of(model, g)[3]) for g in range(model.ngeom)]
    dressed = {owner for owner, seen in zip(assembly.owners, visual, strict=True) if seen}
    solid = model.geom_contype | model.geom_conaffinity
    return [g for g, owner in enumerate(assembly.owners) if visual[g] or (solid[g] and owner not in dressed)]


def geom_color(model: mujoco.MjModel, geom: int) -> list[float]:
    """A geom's RGBA color, in which a texture counts as its mean."""
    rgba = tint_of(model, geom)
    if (texture := texture_of(model, geom)) >= 0:
        rgba[:3] *= texels_of(model, texture).mean(axis=(0, 1)) / 255
    return [round(part, 3) for part in rgba.tolist()]


def _placed(assembly: Assembly, data: mujoco.MjData, geom: int, moving: list[int]) -> dict[str, Any]:
    """A geom as the viewer gets it. Its pose is on its moving body, or else in the world."""
    model = assembly.model
    owner = assembly.owners[geom]
    body = int(model.geom_bodyid[geom])
    position = model.geom_pos[geom]
    wxyz = model.geom_quat[geom].copy()
    if body not in moving:
        position = data.geom_xpos[geom]
        mujoco.mju_mat2Quat(wxyz, data.geom_xmat[geom])
    *rgb, alpha = tint_of(model, geom).round(3).tolist()
    is_plane = int(model.geom_type[geom]) == int(Geom.mjGEOM_PLANE)
    return {
        "body": moving.index(body) if body in moving else None,
        "pose": [*position.tolist(), *wxyz[[1, 2, 3, 0]].tolist()],
        "rgba": [*rgb, alpha or 0.25],
        "texture": mapping_of(model, geom),
        "entity": owner if owner in assembly.manifest.by_id else None,
        "visitor": bool(model.body_mocapid[model.body_rootid[body]] >= 0),
        "robot": owner in assembly.robot_bodies,
        "ground": is_plane and bool(data.geom_xmat[geom][8] > LEVEL_COSINE),  # any other plane is a wall
    }


def _packed_mesh(mesh: Mesh) -> dict[str, Any]:
    packed = {"vertices": _packed_series(mesh.vertices), "faces": _packed_series(mesh.faces.reshape(-1, 1), step=1)}
    return packed if mesh.uv is None else packed | {"uv": _packed_series(mesh.uv, step=2e-4)}


def _packed_series(rows: NDArray[Any], step: float = 2e-5) -> dict[str, Any]:
    """The rows rounded to `step`, as differences from row to row, in planes of bytes, which deflate well."""
    whole = np.round(np.clip(rows / step, -(2**29), 2**29)).astype(np.int64)
    width = math.prod(rows.shape[1:])
    differences = np.diff(whole.reshape(-1, width), axis=0, prepend=0)
    zigzag = ((differences << 1) ^ (differences >> 63)).astype("<u4")
    planes = zigzag.reshape(-1, 1).view(np.uint8).T.tobytes()
    return {"step": step, "width": width, "data": base64.b64encode(zlib.compress(planes)).decode()}
