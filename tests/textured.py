"""A scene with a two-colored cube from each format that can carry a texture, each under a camera of its own."""

import numpy as np
import trimesh
from PIL import Image

GREEN, MAGENTA = (0, 200, 0), (220, 0, 220)
KINDS = ("mjcf", "mjcf_obj", "obj", "glb", "dae", "urdf")


def picture():
    """Its top half is green, and its bottom half magenta."""
    return Image.fromarray(np.array([GREEN] * 16 + [MAGENTA] * 16, np.uint8)[:, None].repeat(32, axis=1))


def box(size=(0.08, 0.08, 0.08)):
    """Green toward +y."""
    mesh = trimesh.creation.box(size)
    uv = 0.5 + 0.9 * mesh.vertices[:, :2] / size[:2]
    mesh.visual = trimesh.visual.TextureVisuals(uv, trimesh.visual.material.SimpleMaterial(picture(), (255,) * 4))
    return mesh


def collada(mesh, image):
    def listed(array):
        return " ".join(map(str, array.ravel()))

    def source(name, array, axes):
        params = "".join(f'<param name="{axis}" type="float"/>' for axis in axes)
        return f"""<source id="{name}"><float_array id="{name}s" count="{array.size}">{listed(array)}</float_array>
          <technique_common><accessor source="#{name}s" count="{len(array)}" stride="{len(axes)}">{params}</accessor>
          </technique_common></source>"""

    return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
      <asset><unit name="meter" meter="1"/><up_axis>Z_UP</up_axis></asset>
      <library_images><image id="image"><init_from>{image}</init_from></image></library_images>
      <library_effects><effect id="effect"><profile_COMMON>
        <newparam sid="surface"><surface type="2D"><init_from>image</init_from></surface></newparam>
        <newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
        <technique sid="common"><phong><diffuse><texture texture="sampler" texcoord="UV"/></diffuse></phong></technique>
      </profile_COMMON></effect></library_effects>
      <library_materials><material id="paint"><instance_effect url="#effect"/></material></library_materials>
      <library_geometries><geometry id="shape"><mesh>
        {source("point", mesh.vertices, "XYZ")}{source("uv", mesh.visual.uv, "ST")}
        <vertices id="corner"><input semantic="POSITION" source="#point"/></vertices>
        <triangles count="{len(mesh.faces)}" material="paint">
          <input semantic="VERTEX" source="#corner" offset="0"/><input semantic="TEXCOORD" source="#uv" offset="0"/>
          <p>{listed(mesh.faces)}</p></triangles></mesh></geometry></library_geometries>
      <library_visual_scenes><visual_scene id="scene"><node><instance_geometry url="#shape"><bind_material>
        <technique_common><instance_material symbol="paint" target="#paint"/></technique_common>
      </bind_material></instance_geometry></node></visual_scene></library_visual_scenes>
      <scene><instance_visual_scene url="#scene"/></scene></COLLADA>"""


def place(kind):
    return [0.55, 0.13 * (KINDS.index(kind) - 2), 0.04]


def write_scene(folder):
    """Writes `env.yaml` and all that it reads, and returns its path."""
    folder.mkdir(exist_ok=True)
    picture().save(folder / "halves.png")
    box().export(folder / "box.obj")
    box().export(folder / "box.glb")
    (folder / "box.dae").write_text(collada(box(), "halves.png"))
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
        for kind in ("obj", "glb", "dae")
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
