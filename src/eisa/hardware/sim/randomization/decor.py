"""What a seed has added to a scene, as data. An episode stores it, and so needs neither the sampler nor any folder."""

import base64
import io
from typing import Annotated, Literal, Self

import mujoco
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field, model_validator

from eisa.geometry.transform import Transform
from eisa.isa.base import Id, Model, Number, Triple
from eisa.isa.world import Pose
from eisa.meshes import COLLISION_GROUP, VISUAL_GROUP, Visual, add_visual
from eisa.meshes.visuals import add_mesh
from eisa.scene import Scene
from eisa.scene.ground import add_plain_geom

JPEG_QUALITY = 88
HULL_VERTICES = 32
Kind = Literal["box", "cylinder", "sphere", "capsule", "ellipsoid"]


def encoded_picture(image: Image.Image) -> str:
    """A picture as JPEG, in base64."""
    image.save(stream := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return base64.b64encode(stream.getvalue()).decode()


def decoded_picture(text: str) -> NDArray[np.uint8]:
    """The RGB pixels of an `encoded_picture`. Raises `ValueError` if it is none."""
    try:
        return np.array(Image.open(io.BytesIO(base64.b64decode(text)), formats=["JPEG"]).convert("RGB"))
    except OSError:
        raise ValueError("a texture is no JPEG picture") from None


class Primitive(Model):
    """A solid part of a distractor, with MuJoCo's `size`."""

    kind: Kind
    size_m: Triple
    pose: Pose
    rgb: Triple


class MeshPart(Model):
    """The triangles of a distractor that have one color or texture. The arrays are little-endian, in base64."""

    vertices_m: str  # float32
    faces: str  # int32
    uv: str | None = None  # float32
    texture: str | None = None
    rgba: tuple[Number, Number, Number, Number] | None = None

    @classmethod
    def of(cls, visual: Visual) -> Self:
        """The stored form of a visual."""

        def packed(array: np.ndarray, kind: str) -> str:
            return base64.b64encode(array.astype(kind).tobytes()).decode()

        fields = {"vertices_m": packed(visual.vertices, "<f4"), "faces": packed(visual.faces, "<i4")}
        if visual.uv is not None and visual.texture is not None:
            fields |= {"uv": packed(visual.uv, "<f4"), "texture": encoded_picture(Image.fromarray(visual.texture))}
        return cls.model_validate(fields | {"rgba": visual.rgba})

    def visual(self) -> Visual:
        """The visual that it stores."""
        vertices = np.frombuffer(base64.b64decode(self.vertices_m), "<f4").reshape(-1, 3).astype(float)
        faces = np.frombuffer(base64.b64decode(self.faces), "<i4").reshape(-1, 3).astype(np.int64)
        if not (self.uv and self.texture):
            return Visual(vertices, faces, self.rgba)
        uv = np.frombuffer(base64.b64decode(self.uv), "<f4").reshape(len(vertices), 2).astype(float)
        return Visual(vertices, faces, self.rgba, uv, decoded_picture(self.texture))

    @model_validator(mode="after")
    def _decodes(self) -> Self:
        visual = self.visual()
        if not 0 <= visual.faces.min() <= visual.faces.max() < len(visual.vertices):
            raise ValueError("a distractor's face has a vertex that does not exist")
        return self


class Distractor(Model):
    """A solid object that is fixed at `pose` in the world: primitives, or a mesh that collides as its convex hull."""

    name: Id
    pose: Pose
    primitives: tuple[Primitive, ...] = ()
    mesh: tuple[MeshPart, ...] = ()


class Decor(Model):
    """An episode's distractors, and the `textures` that it took from a user's folders, one for each material."""

    distractors: tuple[Distractor, ...] = ()
    textures: Annotated[tuple[str, ...], Field(max_length=4)] = ()

    def pictures(self) -> list[NDArray[np.uint8]]:
        """The pixels of the textures."""
        return [decoded_picture(texture) for texture in self.textures]

    @model_validator(mode="after")
    def _decodes(self) -> Self:
        self.pictures()
        return self


def with_distractors(scene: Scene, decor: Decor) -> Scene:
    """The scene with each distractor as a fixed entity, or the same scene if there are none."""
    if not decor.distractors:
        return scene
    spec = scene.spec.copy()
    for distractor in decor.distractors:
        pose = Transform.from_pose(distractor.pose)
        body = spec.worldbody.add_body(name=distractor.name, pos=pose.position, quat=pose.quaternion_wxyz)
        for part in distractor.primitives:
            kind = getattr(mujoco.mjtGeom, f"mjGEOM_{part.kind.upper()}")
            geom = add_plain_geom(body, (*part.rgb, 1), type=kind, size=part.size_m, pos=part.pose.position_m)
            geom.quat = Transform.from_pose(part.pose).quaternion_wxyz
        if distractor.mesh:
            _add_mesh(spec, body, [part.visual() for part in distractor.mesh])
    return scene.rebuilt(spec)


def _add_mesh(spec: mujoco.MjSpec, body: mujoco.MjsBody, visuals: list[Visual]) -> None:
    points = np.vstack([visual.vertices for visual in visuals])
    hull = add_mesh(spec, f"{body.name}_hull", points, maxhullvert=HULL_VERTICES)
    solid = add_plain_geom(body, (0.5, 0.5, 0.5, 1), type=mujoco.mjtGeom.mjGEOM_MESH)
    solid.meshname = hull.name
    solid.group = COLLISION_GROUP
    for index, visual in enumerate(visuals):
        geom = add_plain_geom(body, (0.6, 0.6, 0.6, 1))
        for key, value in (add_visual(spec, f"{body.name}_{index}", visual) | {"group": VISUAL_GROUP}).items():
            setattr(geom, key, value)
