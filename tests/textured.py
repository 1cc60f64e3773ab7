"""A scene with a two-colored cube from each format that can carry a texture, each under a camera of its own."""

import numpy as np
import trimesh
from PIL import Image

GREEN, MAGENTA = (0, 200, 0), (220, 0, 220)
KINDS = ("mjcf", "mjcf_obj", "obj", "glb", "urdf")


def picture():
    """Its top half is green, and its bottom half magenta."""
    return Image.fromarray(np.array([GREEN] * 16 + [MAGENTA] * 16, np.uint8)[:, None].repeat(32, axis=1))


def box(size=(0.08, 0.08, 0.08)):
    """Green toward +y."""
    mesh = trimesh.creation.box(size)
    uv = 0.5 + 0.9 * mesh.vertices[:, :2] / size[:2]
    mesh.visual = trimesh.visual.TextureVisuals(uv, trimesh.visual.material.SimpleMaterial(picture(), (255,) * 4))
    return mesh


def place(kind):
    return [0.55, 0.13 * (KINDS.index(kind) - 2), 0.04]


def write_scene(folder):
    """Writes `env.yaml` and all that it reads, and returns its path."""
    folder.mkdir(exist_ok=True)
    picture().save(folder / "halves.png")
    box().export(folder / "box.obj")
    box().export(folder / "box.glb")
    at = {kind: " ".join(map(str, place(kind))) for kind in KINDS}
    cameras = "".join(f'<camera name="over-{kind}" pos="0.55 {place(kind)[1]} 0.2" fovy="30"/>' for kind in KINDS)
    (folder / "scene.xml").write_text(f"""<mujoco>
      <asset>
        <texture name="halves" type="2d" file="halves.png"/> <material name="halves" texture="halves"/>
        <mesh name="box" file="box.obj"/>
      </asset>
      <worldbody>{cameras}
        <body name="table" pos="0.4 0 -0.02"><geom type="box" size="0.6 0.6 0.02" rgba="0.6 0.6 0.6 1"/></body>
        <body name="mjcf" pos="{at["mjcf"]}"><geom type="box" size="0.04 0.04 0.04" material="halves"/></body>
        <body name="mjcf_obj" pos="{at["mjcf_obj"]}"><geom type="mesh" mesh="box"/></body>
      </worldbody></mujoco>""")
    shape = '<geometry><mesh filename="box.obj"/></geometry>'
    (folder / "part.urdf").write_text(f"""<robot name="part">
      <material name="halves"><texture filename="halves.png"/></material>
      <link name="crate">
        <visual><geometry><box size="0.08 0.08 0.08"/></geometry><material name="halves"/></visual>
        <collision>{shape}</collision>
      </link></robot>""")
    meshes = "".join(
        f"\n    - {{uid: {kind}, init_pos: {place(kind)}, shape: {{shape_type: Mesh, fpath: box.{kind}}}}}"
        for kind in ("obj", "glb")
    )
    (folder / "env.yaml").write_text(f"""environment_id: textured
simulation:
  scene: {{fpath: scene.xml}}
  background:{meshes}
  rigid_object:
    - {{uid: cube, shape: {{shape_type: Cube, size: [0.03, 0.03, 0.03]}}, init_pos: [0.4, 0, 0.015]}}
  articulation:
    - {{uid: urdf, fpath: part.urdf, init_pos: {place("urdf")}}}
""")
    return folder / "env.yaml"
