"""Which files a scene or a robot reads: all are in its fingerprint, and a copy of them loads as they do."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from eisa.deployment.sources import Assets, Snapshot, Sources, fingerprint
from eisa.learning.datasets.demonstration import model_digest
from eisa.meshes import read_visuals
from eisa.robots import bundled_robots
from eisa.scene import load_scene

TILE = """mtllib tile.mtl\nusemtl glaze\nv 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\nvt 0 0\nvt 1 0\nvt 0 1
f 1/1 3/2 2/3\nf 1/1 2/2 4/3\nf 1/1 4/2 3/3\nf 2/1 3/2 4/3\n"""
RACK = """<robot name="rack"><link name="frame"><collision><geometry>
<mesh filename="package://racks/meshes/bar.stl"/></geometry></collision></link></robot>"""
ENV = """environment_id: shop
simulation:
  scene: {{fpath: room/main.xml}}
  rigid_object:
    - {{uid: tile, init_pos: [1, 0, 0.2], shape: {{shape_type: Mesh, fpath: ~/tile.obj}}}}
  articulation:
    - {{uid: rack, init_pos: [2, 0, 0.2], fpath: {root}/racks/urdf/rack.urdf}}
env:
  events:
    other:
      func: randomize_rigid_object_instance
      mode: reset
      params:
        entity_cfg: {{uid: tile}}
        shapes: [{{shape_type: Mesh, fpath: ../home/tile.obj}}, {{shape_type: Mesh, fpath: slab/slab.gltf}}]
"""
MAIN = """<mujoco><include file="parts/assets.xml"/><asset><model name="lamp" file="../../lamp/lamp.xml"/></asset>
<!-- <include file="unused.xml"/> -->
<worldbody><geom type="plane" size="3 3 1" material="wood"/><geom type="mesh" mesh="post"/>
<body name="stand" pos="0 1 0"><attach model="lamp" body="shade" prefix="lamp_"/></body></worldbody></mujoco>"""
ASSETS = """<mujoco><compiler meshdir="{root}/R&amp;D" texturedir="empty/../skins"/>
<asset><mesh file="post.stl"/><texture name="grain" type="2d" file='grain.png'/><material name="wood" texture="grain"/>
</asset></mujoco>"""
LAMP = """<mujoco><compiler assetdir="shapes"/><asset><mesh file="shade.stl"/></asset>
<worldbody><body name="shade"><geom type="mesh" mesh="shade"/></body></worldbody></mujoco>"""


def put(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)


def picture(file, colour):
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (8, 8), colour).save(file)


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A scene that names a file in every way there is. All the files here are read, and no others."""
    root = tmp_path / "user"
    monkeypatch.setenv("HOME", str(root / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    put(root / "shop/env.yaml", ENV.format(root=root))
    put(root / "shop/room/main.xml", MAIN)
    put(root / "shop/room/parts/assets.xml", ASSETS.format(root=root))
    (root / "shop/room/empty").mkdir()
    picture(root / "shop/room/skins/grain.png", "brown")
    put(root / "lamp/lamp.xml", LAMP)
    put(root / "racks/urdf/rack.urdf", RACK)
    put(root / "home/tile.obj", TILE)
    put(root / "home/tile.mtl", f"newmtl glaze\nmap_Kd {root}/glazes/blue.png\n")
    picture(root / "glazes/blue.png", "blue")
    for index, name in enumerate(("R&D/post.stl", "lamp/shapes/shade.stl", "racks/meshes/bar.stl")):
        put(root / name, trimesh.creation.box([0.1, 0.1, 0.1 + index / 10]).export(file_type="stl"))
    for name, content in trimesh.exchange.gltf.export_gltf(trimesh.creation.box([0.1, 0.1, 0.02])).items():
        put(root / "shop/slab" / name.replace("model", "slab"), content)
    return root


def looks(file, seed):
    model = load_scene(file, seed).spec.compile()
    return model_digest(model), model.tex_data.tobytes()


def test_every_file_that_is_read_is_in_the_fingerprint(root):
    files, scene = {each for each in root.rglob("*") if each.is_file()}, root / "shop/env.yaml"
    put(root / "shop/room/unused.xml", "<mujoco/>")
    assert set(Sources(scene).files) == files
    seen = {fingerprint(scene)}
    for file in files:
        put(file, file.read_bytes() + (b"num_envs: 2\n" if file == scene else b" "))
        seen.add(fingerprint(scene))
    assert len(seen) == len(files) + 1


def test_line_ends_and_yaml_comments_are_not(root):
    before = fingerprint(scene := root / "shop/env.yaml")
    scene.write_text("# mine\n" + scene.read_text(), newline="\r\n")
    (root / "lamp/lamp.xml").write_text(LAMP, newline="\r\n")
    assert fingerprint(scene) == before


@pytest.mark.parametrize("embed", [True, False])
def test_a_copy_gives_the_same_models_once_the_originals_are_gone(root, tmp_path, embed):
    scene, assets = root / "shop/env.yaml", Assets(tmp_path / "run")
    before = [looks(scene, seed) for seed in range(8)]
    assert len(set(before)) == 2
    snapshot = Snapshot.take(scene, bundled_robots()["panda"], assets, embed=embed)
    shutil.rmtree(root)
    snapshot = Snapshot.model_validate_json(snapshot.model_dump_json())
    copy = snapshot.unpack(snapshot.scene, assets, tmp_path / "copy")
    assert [looks(copy, seed) for seed in range(8)] == before
    assert bool(snapshot.assets) != embed


def test_a_robots_models_are_followed_unless_eisa_pins_their_package(tmp_path):
    mobile = Sources(bundled_robots()["panda_mobile"])
    assert [file.name for file in mobile.files] == ["panda_mobile.yaml", "holonomic_base.xml"]
    assert list(mobile.packages) == ["envpool-assets-mujoco-large"]
    put(file := tmp_path / "robot.yaml", "simulation: {model: {package: mujoco, path: mujoco/testdata/model.xml}}")
    snapshot = Snapshot.take(file, file, assets := Assets(tmp_path))
    copy = snapshot.unpack(snapshot.robot, assets, tmp_path / "copy")
    model = json.loads(copy.read_text())["simulation"]["model"]
    assert list(model) == ["path"] and Path(model["path"]).is_relative_to(tmp_path / "copy")
    assert "<mujoco" in Path(model["path"]).read_text()


def test_runs_share_a_large_file_until_the_last_is_gone(root, tmp_path):
    def take(name, embed=False):
        snapshot = Snapshot.take(root / "lamp/lamp.xml", root / "lamp/lamp.xml", Assets(tmp_path / name), embed=embed)
        return [Assets(tmp_path / name).file(digest) for digest in snapshot.assets]

    (first, _), (second, _) = take("first"), take("second")
    assert first.samefile(second)
    first.chmod(0o644)
    first.write_bytes(b"damaged")
    assert take("third")[0].read_bytes() != b"damaged"
    for name in ("first", "second", "third"):
        shutil.rmtree(tmp_path / name)
    take("fourth", embed=True)
    assert not list((tmp_path / "cache/eisa/inputs").iterdir())


def test_a_copy_cannot_name_a_file_outside_itself(root, tmp_path):
    data = Snapshot.take(root / "lamp/lamp.xml", root / "lamp/lamp.xml", Assets(tmp_path)).to_wire()
    data["scene"]["files"] = {"../lamp.xml": data["scene"]["files"]["lamp.xml"]}
    with pytest.raises(ValueError, match="no path within the copy"):
        Snapshot.model_validate(data)


def test_a_mesh_is_read_again_when_only_its_texture_has_changed(root):
    assert np.all(read_visuals(root / "home/tile.obj")[0].texture == (0, 0, 255))
    picture(root / "glazes/blue.png", "red")
    assert np.all(read_visuals(root / "home/tile.obj")[0].texture == (255, 0, 0))
