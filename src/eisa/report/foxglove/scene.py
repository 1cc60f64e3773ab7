"""The scene and the robot as a binary glTF model for each body that moves, and one for all that does not."""

import base64
from collections import defaultdict

import mujoco
import numpy as np
import trimesh
from numpy.typing import NDArray

from eisa.geometry.transform import Array
from eisa.model import Assembly
from eisa.model.assembly import moving_bodies
from eisa.report.foxglove.values import IDENTITY, WORLD, Message, axes, entity
from eisa.report.meshes import geom_mesh, simplified
from eisa.report.replay import MOST_FACES, geom_color, shown_geoms

Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])  # glTF has y up, and the viewer turns it back
GAMMA = 2.2  # glTF's colors are linear
HIDDEN_ALPHA = 0.25  # of a solid that the scene makes invisible


def body_frames(model: mujoco.MjModel) -> dict[int, str]:
    """The name of each moving body's frame."""
    return {body: model.body(body).name or f"body/{body}" for body in moving_bodies(model).tolist()}


def scene_update(assembly: Assembly, data: mujoco.MjData, time_s: float) -> Message:
    """All that there is to see. `data` has the poses of any one moment."""
    model = assembly.model
    frames = body_frames(model)
    geoms = shown_geoms(assembly)
    meshes = defaultdict[str, list[trimesh.Trimesh]](list)
    for geom, mesh in zip(geoms, simplified([geom_mesh(model, geom) for geom in geoms], MOST_FACES), strict=True):
        body = int(model.geom_bodyid[geom])
        vertices = mesh.vertices @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
        if body in frames:
            vertices = (vertices - data.xpos[body]) @ data.xmat[body].reshape(3, 3)
        if len(mesh.faces):
            meshes[frames.get(body, WORLD)].append(_colored(vertices, mesh.faces, geom_color(model, geom)))
    entities = [entity(frame, frame, time_s, models=[_model(own)]) for frame, own in meshes.items()]
    return {"deletions": [], "entities": entities}


def _colored(vertices: Array, faces: NDArray[np.intp], rgba: list[float]) -> trimesh.Trimesh:
    *rgb, alpha = rgba
    material = trimesh.visual.material.PBRMaterial(
        baseColorFactor=[*np.clip(rgb, 0, 1) ** GAMMA, min(alpha, 1) or HIDDEN_ALPHA],
        metallicFactor=0,
        alphaMode="BLEND" if alpha < 1 else "OPAQUE",
    )
    visual = trimesh.visual.TextureVisuals(material=material)
    return trimesh.Trimesh(vertices @ Y_UP.T, faces, visual=visual, process=False)


def _model(meshes: list[trimesh.Trimesh]) -> Message:
    content = trimesh.Scene(meshes).export(file_type="glb", include_normals=False)
    return {
        "pose": IDENTITY,
        "scale": axes((1, 1, 1)),
        "color": dict.fromkeys("rgba", 1),
        "override_color": False,
        "url": "",
        "media_type": "model/gltf-binary",
        "data": base64.b64encode(content).decode(),
    }
