import numpy as np
import pytest
import trimesh

from eisa.isa.errors import InputError

INERTIAL = '<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>'
URDF = f"""<robot name="chest">
  <link name="case">{INERTIAL}<collision><geometry><box size="0.2 0.2 0.1"/></geometry></collision></link>
  <link name="tray">{INERTIAL}
    <collision><geometry><mesh filename="package://chest/tray.stl"/></geometry></collision>
  </link>
  <joint name="slide" type="prismatic"><parent link="case"/><child link="tray"/><axis xyz="1 0 0"/>
    <limit lower="0" upper="0.2" effort="1" velocity="1"/>
  </joint>
</robot>"""


def mesh(fpath, **more):
    return {"uid": "thing", "shape": {"shape_type": "Mesh", "fpath": fpath}, **more}


@pytest.mark.parametrize("name", ["box.obj", "box.stl", "box.glb"])
def test_a_convex_mesh_is_one_hull(env, tmp_path, name):
    trimesh.creation.box([40, 50, 60]).export(tmp_path / name)
    with pytest.raises(InputError, match=r"measures 40 x 50 x 60 m.*millimeters, set body_scale: \[0.001"):
        env(mesh(name))
    thing = env(mesh(name, body_scale=[0.001] * 3)).manifest.by_id["thing"]
    (hull,) = thing.shapes
    assert sorted(np.ptp(hull.vertices_m, axis=0)) == pytest.approx([0.04, 0.05, 0.06])
    assert thing.mass_kg == pytest.approx(0.12)


def test_a_ball_falls_into_a_cup_whose_parts_are_cached(env, simulate, tmp_path, cache):
    profile = [[0, 0], [0.04, 0], [0.04, 0.05], [0.034, 0.05], [0.034, 0.006], [0, 0.006]]
    trimesh.creation.revolve(profile, sections=6).export(tmp_path / "cup.obj")
    ball = {"uid": "ball", "shape": {"shape_type": "Sphere", "radius": 0.01}, "init_pos": [0, 0, 0.07]}
    scene = env(ball, background=[mesh("cup.obj")])
    assert simulate(scene, 1).body("ball").xpos[2] == pytest.approx(0.016, abs=0.004)
    assert [file.suffix for file in cache.rglob("*.*")] == [".json"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.glb", b"\xff" * 99, "not a readable GLB"),
        ("a.obj", b"v 0 0 0\nv 0.5 0 0\nv 1 0 0\nf 1 2 3\n", "has no area"),
        ("a.obj", b"", "0 triangles"),
        ("a.dae", b"<x/>", "not a readable DAE"),
        ("a.fbx", b"", "none of .obj"),
        ("absent/a.obj", None, "there is no file"),
    ],
)
def test_bad_meshes_are_refused(env, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause) as caught:
        env(mesh(name))
    assert caught.value.path.endswith("shape.fpath")


@pytest.fixture
def chest(tmp_path):
    (tmp_path / "chest.urdf").write_text(URDF)
    trimesh.creation.box([0.1, 0.1, 0.02]).export(tmp_path / "tray.stl")
    return {"uid": "chest", "fpath": "./chest.urdf"}


def test_a_part_keeps_the_names_that_are_free(env, chest):
    spare = chest | {"uid": "spare", "init_pos": [1, 0, 0], "root_props": {"fixed_base": False}}
    scene = env(articulation=[chest | {"init_qpos": [0.1]}, spare | {"qpos_limits": [[0, 0.05]]}])
    entities = scene.manifest.by_id
    assert scene.initial_joint_positions == {"slide": 0.1, "spare/slide": 0}
    assert scene.manifest.lineage("tray") == ["tray", "case", "chest"]
    assert (entities["chest"].mobility, entities["spare"].mobility) == ("fixed", "movable")
    assert entities["spare/tray"].joints[0].limits == (0, 0.05)


def test_a_part_must_start_within_its_limits(env, chest):
    with pytest.raises(InputError, match=r"starts at 0.3, outside its range of 0 to 0.2"):
        env(articulation=[chest | {"init_qpos": [0.3]}])


def test_a_mimic_joint_is_refused_rather_than_dropped(env, chest, tmp_path):
    (tmp_path / "chest.urdf").write_text(URDF.replace("<limit", '<mimic joint="other"/><limit'))
    with pytest.raises(InputError, match=r"chest.urdf:\d+: a mimic joint"):
        env(articulation=[chest])


def test_a_part_is_scaled_as_a_whole(env, chest):
    tray = env(articulation=[chest | {"body_scale": [0.5] * 3}]).manifest.by_id["tray"]
    assert (tray.joints[0].limits, tray.mass_kg) == ((0, 0.1), 1)
    assert sorted(tray.shapes[0].half_size_m) == pytest.approx([0.005, 0.025, 0.025])
    with pytest.raises(InputError, match="three equal factors"):
        env(articulation=[chest | {"body_scale": [1, 1, 2]}])


def test_a_parts_meshes_may_be_text_or_flat(env, chest, tmp_path, caplog):
    trimesh.creation.box([0.1, 0.1, 0.02]).export(tmp_path / "tray.stl", "stl_ascii")
    (tmp_path / "back.obj").write_text("v 0 0 0\nv 0 0.2 0\nv 0 0.2 0.1\nv 0 0 0.1\nf 1 2 3 4\n")
    (tmp_path / "chest.urdf").write_text(URDF.replace('<box size="0.2 0.2 0.1"/>', '<mesh filename="back.obj"/>'))
    entities = env(articulation=[chest]).manifest.by_id
    assert sorted(entities["tray"].shapes[0].half_size_m) == pytest.approx([0.01, 0.05, 0.05])
    assert sorted(entities["case"].shapes[0].half_size_m) == pytest.approx([0.0005, 0.05, 0.1])
    assert "'back.obj': it is flat" in caplog.text


def test_a_parts_visuals_keep_their_names_and_a_missing_one_costs_only_looks(env, chest, tmp_path):
    shapes = ('<box size="0.01 0.05 0.01"/>', '<sphere radius="0.01"/>', '<mesh filename="absent.dae"/>')
    visuals = "".join(f'<visual name="handle"><geometry>{shape}</geometry></visual>' for shape in shapes)
    (tmp_path / "chest.urdf").write_text(URDF.replace('<link name="tray">', f'<link name="tray">{visuals}'))
    scene = env(articulation=[chest])
    drawn = [geom.name for geom in scene.spec.body("tray").geoms if not geom.contype]
    assert (drawn, scene.manifest.by_id["tray"].mass_kg) == (["chest/handle", "chest/handle_2"], 1)


def test_a_mesh_object_keeps_its_colour_unless_it_is_given_one(env, tmp_path):
    block = trimesh.creation.box([0.04] * 3)
    block.visual = trimesh.visual.TextureVisuals(
        material=trimesh.visual.material.PBRMaterial(baseColorFactor=[0, 0, 255])
    )
    block.export(tmp_path / "block.glb")
    assert env(mesh("block.glb")).manifest.by_id["thing"].rgba == (0, 0, 1, 1)
    assert env(mesh("block.glb", color=[1, 0, 0])).manifest.by_id["thing"].rgba == (1, 0, 0, 1)
