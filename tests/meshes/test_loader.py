import logging

import mujoco
import numpy as np
import pytest
import trimesh
from PIL import Image

from eisa.meshes import Surface, decompose_geom, load_meshes, mesh_surface, read_surface, resolve_asset
from eisa.meshes.decomposition import close_fitting_parts

SQUARE = "v 0 0 0\nv 100 0 0\nv 100 100 0\nv 0 100 0\nf 1 2 3\nf 1 3 4\n"
CUP = [[0, 0], [0.04, 0], [0.04, 0.05], [0.034, 0.05], [0.034, 0.006], [0, 0.006]]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def load(tmp_path):
    def spec_of(mesh, geom="", rest="", **options):
        body = f'<body name="b"><freejoint/><geom name="g" type="mesh" mesh="m" {geom}/><geom size="0.001"/></body>'
        spec = mujoco.MjSpec.from_string(
            f'<mujoco><asset><mesh name="m" {mesh}/></asset><worldbody>{body}</worldbody>{rest}</mujoco>'
        )
        return spec, load_meshes(spec, tmp_path / "model.xml", **options)

    return spec_of


def corners(model, geom):
    """Of a mesh geom, in its body's frame."""
    mesh, rotation = model.mesh(model.geom(geom).dataid[0]), np.zeros(9)
    mujoco.mju_quat2Mat(rotation, model.geom(geom).quat)
    return model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]] @ rotation.reshape(3, 3).T + model.geom(geom).pos


@pytest.mark.parametrize(
    ("name", "kind"), [("a.stl", "stl"), ("a.STL", "stl_ascii"), ("a.dae", "dae"), ("a.glb", "glb"), ("a.ply", "ply")]
)
def test_each_format_loads_at_its_scale(load, tmp_path, name, kind):
    (tmp_path / "parts").mkdir()
    trimesh.creation.box([40, 50, 60]).export(tmp_path / "parts" / name, kind)
    spec, notes = load(f'file="{name}" scale="0.001 0.002 0.001"', rest='<compiler meshdir="parts"/>')
    model = spec.compile()
    assert np.ptp(corners(model, "g"), axis=0) == pytest.approx([0.04, 0.1, 0.06])
    assert (model.body("b").mass[0], notes) == (pytest.approx(0.24, rel=1e-3), [])


def test_a_collada_file_is_in_its_own_unit(tmp_path):
    text = trimesh.creation.box([40, 50, 60]).export(file_type="dae").decode()
    (tmp_path / "a.dae").write_text(text.replace("<up_axis>", '<unit name="mm" meter="0.001"/><up_axis>'))
    assert np.ptp(read_surface(tmp_path / "a.dae").vertices, axis=0) == pytest.approx([0.04, 0.05, 0.06])


def test_a_flat_mesh_becomes_a_thin_slab(load, tmp_path):
    (tmp_path / "a.obj").write_text(SQUARE)
    spec, (note,) = load('file="a.obj" scale="0.001 0.001 0.001" inertia="exact"')
    model = spec.compile()
    assert np.ptp(corners(model, "g"), axis=0) == pytest.approx([0.1, 0.1, 0.001], abs=1e-6)
    assert model.body("b").mass[0] == pytest.approx(0.01, rel=1e-2)
    assert "flat" in note


def test_only_a_mesh_that_is_merely_drawn_may_be_missing(load):
    spec, (note,) = load('file="absent.stl"', 'contype="0" conaffinity="0" mass="0"')
    assert spec.compile().ngeom == 1
    assert "not rendered" in note
    with pytest.raises(ValueError, match=r"'absent.stl' is not found"):
        load('file="absent.stl"')


@pytest.mark.parametrize("name", ["a.obj", "a.glb"])
def test_textures_and_colours_are_kept(load, tmp_path, name):
    picture = Image.new("RGB", (4, 4), (0, 0, 255))
    picture.paste((0, 255, 0), (0, 0, 4, 2))
    label, lid = trimesh.creation.box([0.1] * 3), trimesh.creation.box([0.05] * 3)
    label.visual = trimesh.visual.TextureVisuals(np.tile([0.5, 0.9], (8, 1)), image=picture)
    lid.visual = trimesh.visual.TextureVisuals(material=trimesh.visual.material.SimpleMaterial(diffuse=[255, 0, 0]))
    trimesh.Scene([label, lid]).export(tmp_path / name)
    spec, _ = load(f'file="{name}"', 'contype="0" conaffinity="0" mass="0"', own_materials=True)
    model = spec.compile()
    textured, plain = sorted((model.geom("g"), model.geom("g_1")), key=lambda geom: -geom.matid[0])
    assert (textured.matid[0], plain.rgba.tolist()) == (0, [1, 0, 0, 1])
    row = int(model.mesh_texcoord[0, 1] * 4)
    assert model.tex_data.reshape(4, 4, 3)[row, 2].tolist() == [0, 255, 0]  # the top of the picture


def test_a_package_is_found_by_its_name_before_a_nearer_file(tmp_path, monkeypatch):
    for folder in ("src/arm/meshes", "src/hand/meshes", "opt/share/tool/meshes", "ws/repo/cart/meshes"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "base.stl").touch()
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "opt"))
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(tmp_path / "ws"))
    for package in ("arm", "hand", "tool", "cart"):
        assert resolve_asset(f"package://{package}/meshes/base.stl", tmp_path / "src/arm/urdf").parts[-3] == package
    assert resolve_asset("package://renamed/meshes/base.stl", tmp_path / "src/arm/urdf").parts[-3] == "arm"
    with pytest.raises(ValueError, match="put the package 'hand'"):
        resolve_asset("package://hand/meshes/tip.stl", tmp_path / "src/arm")


def test_convex_parts_keep_the_pose_inertia_and_pairs_of_their_geom(load, tmp_path, caplog):
    trimesh.creation.revolve(CUP, sections=4).export(tmp_path / "cup.stl")
    rest = '<worldbody><geom name="far" size="0.1" pos="1 0 0"/></worldbody>'
    rest += '<contact><pair geom1="far" geom2="g" friction="0.2 0.2"/></contact>'
    for _ in range(2):
        placed = 'file="cup.stl" scale="2 2 -1" refpos="0.1 0 0" refquat="1 1 0 0"'
        spec, _ = load(placed, 'pos="0 0.2 0" euler="10 20 30" friction="0.4"', rest)
        before = spec.compile()
        with caplog.at_level(logging.WARNING):
            parts = decompose_geom(spec, spec.geom("g"), mesh_surface(spec.mesh("m")))
    after = spec.compile()
    points = np.vstack([corners(after, part.name) for part in parts])
    assert len(parts) > 4
    assert points.min(axis=0) == pytest.approx(corners(before, "g").min(axis=0), abs=0.002)
    assert points.max(axis=0) == pytest.approx(corners(before, "g").max(axis=0), abs=0.002)
    for key in ("mass", "inertia", "ipos"):
        assert getattr(after.body("b"), key) == pytest.approx(getattr(before.body("b"), key))
    assert (after.geom("g").contype[0], after.geom(parts[0].name).friction[0]) == (0, 0.4)
    assert after.pair_friction[:, 0].tolist() == [0.2] * len(parts)
    assert caplog.text.count("splitting cup.stl") == 1  # the second time, from the cache


def top_heights(parts, points_xy):
    """Of the highest part above each point."""
    meshes = [trimesh.convex.convex_hull(part.vertices) for part in parts]
    heights = np.full(len(points_xy), -np.inf)
    for mesh in meshes:
        normals, offsets = mesh.face_normals, (mesh.face_normals * mesh.triangles[:, 0]).sum(axis=1)
        levels = (offsets - points_xy @ normals[:, :2].T) / np.where(normals[:, 2] == 0, 1e-12, normals[:, 2])
        high, low = levels[:, normals[:, 2] >= 0].min(axis=1), levels[:, normals[:, 2] < 0].max(axis=1)
        heights = np.where(high >= low, np.maximum(heights, high), heights)
    return heights


@pytest.mark.parametrize("kind", ["solid", "inside out", "a single sheet"])
def test_the_parts_of_a_smooth_bowl_follow_its_inside(kind):
    radii = np.linspace(0, 0.08, 20)
    inside = np.column_stack([radii, 0.005 + 8 * radii**2])
    profile = inside if kind == "a single sheet" else np.vstack([inside - [0, 0.005], inside[::-1]])
    bowl = trimesh.creation.revolve(profile, sections=48)
    faces = bowl.faces[:, ::-1] if kind == "inside out" else bowl.faces
    parts = close_fitting_parts(Surface(np.array(bowl.vertices), np.array(faces)), 0.002, 64)
    points = np.random.default_rng(0).uniform(-0.05, 0.05, (300, 2))
    errors = top_heights(parts, points) - (0.005 + 8 * (points**2).sum(axis=1))
    assert errors.min() > -0.001  # no hole
    assert errors.max() < 0.005


def test_an_attached_models_meshes_come_from_its_own_folder_as_in_stock_mujoco(tmp_path):
    def model(folder, size_m, *children):
        """Each has a mesh file of the same name."""
        (tmp_path / folder / "shapes").mkdir(parents=True)
        trimesh.creation.box([size_m] * 3).export(tmp_path / folder / "shapes/base.stl")
        assets = "".join(f'<model file="../{child}/model.xml"/>' for child in children)
        attached = "".join(f'<attach model="{child}" body="b" prefix="{child}_"/>' for child in children)
        (tmp_path / folder / "assets.xml").write_text(
            f'<mujoco><asset><mesh file="base.stl"/>{assets}</asset></mujoco>'
        )
        (file := tmp_path / folder / "model.xml").write_text(
            f'<mujoco model="{folder}"><compiler meshdir="shapes"/><include file="assets.xml"/><worldbody>'
            f'<body name="b"><geom type="mesh" mesh="base"/>{attached}</body></worldbody></mujoco>'
        )
        return file

    model("bulb", 0.1), model("lamp", 0.2, "bulb"), model("vase", 0.3)
    file = model("room", 0.4, "lamp", "vase")
    load_meshes(spec := mujoco.MjSpec.from_file(str(file)), file)
    sizes = spec.compile().geom_size
    assert np.array_equal(sizes, mujoco.MjModel.from_xml_path(str(file)).geom_size)
    assert sorted(2 * sizes[:, 0]) == pytest.approx([0.1, 0.2, 0.3, 0.4])
