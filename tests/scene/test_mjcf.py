import math

import mujoco
import numpy as np
import pytest
import trimesh

from eisa.isa.errors import InputError
from eisa.scene import load_scene, owner_of_geoms

BALL = '<body name="ball" pos="0.5 0 0.1"><freejoint/><geom size="0.02" mass="0.1"/></body>'
DOOR = '<body name="door"><joint name="hinge" range="0 90"/><geom size="0.1"/></body>'


def test_an_entity_includes_what_is_fixed_to_it(mjcf):
    scene = mjcf("""
        <body name="mallet" pos="1 0 0" euler="0 0 90"><freejoint/>
          <geom type="box" size="0.1 0.02 0.01" mass="0.1" friction="0.7" rgba="1 0 0 1"/>
          <geom size="0.01" mass="0" contype="0" conaffinity="0" friction="0.1"/>
          <body name="head" pos="0.1 0 0"><geom type="capsule" size="0.02 0.03" mass="0.3"/></body>
        </body>""")
    mallet, head = scene.manifest.by_id["mallet"], scene.manifest.by_id["head"]
    assert (mallet.mobility, head.mobility, head.parent) == ("movable", "fixed", "mallet")
    assert (mallet.mass_kg, mallet.friction, mallet.rgba) == (pytest.approx(0.4), 0.7, (1, 0, 0, 1))
    assert mallet.center_of_mass_m == pytest.approx((0.075, 0, 0))
    assert [shape.kind for shape in mallet.shapes] == ["box", "capsule"]
    assert mallet.shapes[1].pose.position_m == pytest.approx((0.1, 0, 0))
    assert mallet.shapes[1].half_size_m == pytest.approx((0.02, 0.02, 0.05))


def test_every_solid_geom_has_an_owner_and_the_robots_have_none(mjcf):
    scene = mjcf(f"""
        <geom type="plane" size="0 0 1"/><geom size="0.1"/><geom name="ball" size="0.1"/>{BALL}
        <body><body><geom size="0.1"/></body></body>
        <body name="shelf"><body><geom size="0.1"/></body></body>
        <body><joint/><geom size="0.1"/></body>""")
    spec = scene.spec.copy()
    spec.worldbody.add_body(name="robot/base").add_body().add_geom(size=[0.1, 0, 0])
    *owners, robots = owner_of_geoms(spec.compile(), scene.manifest)
    assert owners == ["ground", "geom", "ball_geom", "ball", "body_2", "shelf", "body"]
    assert robots is None
    assert set(owners) == set(scene.manifest.by_id)
    assert scene.initial_joint_positions == {"body_joint": 0}


def test_a_ground_is_added_below_the_lowest_geom_whatever_the_defaults(mjcf, simulate):
    scene = mjcf(
        '<geom type="box" size="0.3 0.1 0.1" euler="0 90 0" contype="1"/>',
        '<default><geom contype="0" conaffinity="0" euler="90 0 0"/></default>',
    )
    ground = simulate(scene).geom("ground")
    assert (ground.xpos[2], ground.xmat[8]) == pytest.approx((-1.05, 1))
    assert scene.manifest.by_id["ground"].shapes[0].kind == "plane"


def test_the_mount_site_is_found_in_the_world_frame(mjcf):
    scene = mjcf('<body name="stand" pos="0 0 1" euler="0 0 90"><site name="robot_mount" pos="0.2 0 0"/></body>')
    assert scene.mount.apply(np.array([1.0, 0, 0])) == pytest.approx([0, 1.2, 1])


def test_idle_motors_are_listed_and_change_nothing(mjcf):
    rest = '<actuator><motor name="m" joint="hinge"/></actuator>'
    scene = mjcf(DOOR, rest)
    assert scene.manifest.by_id["door"].joints[0].limits == pytest.approx((0, math.pi / 2))
    assert scene.initial_joint_positions == {"hinge": 0}
    assert [each.split(":")[0] for each in scene.unused] == ["actuator 'm'"]


@pytest.mark.parametrize("name", ["scene.xml", "scene.mjcf", "SCENE.XML"])
def test_includes_and_a_byte_order_mark(tmp_path, name):
    (tmp_path / "ball.xml").write_text(f"<mujoco><worldbody>{BALL}</worldbody></mujoco>")
    (tmp_path / name).write_text('<mujoco><include file="ball.xml"/></mujoco>', encoding="utf-8-sig")
    assert load_scene(tmp_path / name).manifest.by_id["ball"].mass_kg == 0.1


def test_a_dense_mesh_gets_a_small_hull_and_keeps_its_mass(mjcf, tmp_path):
    trimesh.creation.icosphere(3, 0.03).export(tmp_path / "orb.stl")
    body = '<body name="orb"><freejoint/><geom type="mesh" mesh="orb"/></body>'
    orb = mjcf(body, '<asset><mesh file="orb.stl"/></asset>').manifest.by_id["orb"]
    assert len(orb.shapes[0].vertices_m) == 128
    assert np.linalg.norm(orb.shapes[0].vertices_m, axis=1) == pytest.approx(0.03, abs=1e-5)
    assert orb.mass_kg == mujoco.MjModel.from_xml_path(str(tmp_path / "scene.xml")).body("orb").mass[0]


@pytest.mark.parametrize(
    ("world", "rest", "line", "cause"),
    [
        ('<geom sze="1"/>', "", 3, "'sze'"),
        ('<geom size="0"/>', "", 3, "must be positive"),
        ('<geom size="1" pos="0 nan 0"/>', "", 3, "not finite"),
        ("<body></geom>", "", 3, "not well-formed"),
        ('<include file="absent.xml"/>', "", 3, "absent.xml"),
        (BALL + BALL, "", 3, "repeated name 'ball'"),
        ('<body name="robot/arm"/>', "", None, "kept for the robot"),
        (BALL, '<option gravity="0 0 -1.6"/>', None, "gravity is 0 0 -1.6"),
        (BALL, '<option viscosity="0.5"/>', None, "viscosity is 0.5"),
        (BALL, '<option density="1000"/>', None, "density is 1000"),
        (BALL, '<option density="1.2" wind="5 0 0"/>', None, "wind"),
        (BALL, '<compiler settotalmass="1"/>', None, "settotalmass"),
        (BALL.replace("pos=", 'gravcomp="1" pos='), "", None, "gravcomp"),
        ('<body name="b"><joint type="ball"/><geom size="1"/></body>', "", None, "ball joint"),
        (
            '<geom type="hfield" hfield="h"/>',
            '<asset><hfield name="h" nrow="2" ncol="2" size="1 1 1 1"/></asset>',
            None,
            "hfield",
        ),
    ],
)
def test_faults_name_the_file_the_line_and_the_cause(mjcf, world, rest, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        mjcf(world, rest)
    assert (caught.value.file.name, caught.value.line) == ("scene.xml", line)
