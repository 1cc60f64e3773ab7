"""What a mechanism is, where it is held and where it is shut, from models that do not say."""

import math

import pytest

from eisa.isa.articulation import JointRange
from eisa.isa.extents import middle
from eisa.scene import load_scene
from tests.scene.furniture import chest, dial, locker, understood

BAR_M = (-0.144, 0, 0.03)
POST = 'type="box" size="0.02 0.005 0.005" pos="-0.119 0.04 0.03" contype="0" conaffinity="0"'
BLOCK = '<geom type="box" size="0.1 0.1 0.04" pos="0 0 0.04"/>'


def on_a_block(part):
    return f'<body name="unit" pos="0.6 0 0">{BLOCK}<body name="link_1" pos="0 0 0.09">{part}</body></body>'


LID = """<joint axis="0 1 0" pos="0.1 0 0" range="0 100"/><geom type="box" size="0.1 0.1 0.005"/>
  <geom type="sphere" size="0.012" pos="-0.07 0 0.02"/>"""
LEVER = """<joint axis="0 0 1" range="0 90"/><geom type="cylinder" size="0.015 0.01"/>
  <geom type="capsule" size="0.008" fromto="-0.03 0 0 -0.14 0 0"/>"""
BUTTON = '<joint type="slide" axis="0 0 1" range="-0.05 0" stiffness="90"/><geom type="cylinder" size="0.02 0.03"/>'
SASH = """<joint type="slide" axis="0 1 0" range="0 0.04"/><geom type="box" size="0.004 0.05 0.1" pos="0 0 0.1"/>
  <geom type="box" size="0.015 0.006 0.03" pos="-0.019 0 0.1"/>"""
PUCK = """<joint type="slide" axis="1 0 0" range="0 0.2"/><joint type="slide" axis="0 1 0" range="0 0.2"/>
  <geom type="cylinder" size="0.04 0.01"/>"""
FLAP = '<joint axis="0 1 0" range="-40 40"/><geom type="box" size="0.003 0.08 0.08" pos="0 0 0.08"/>'


@pytest.mark.parametrize(
    ("world", "kind", "handle_m"),
    [
        (chest(), "drawer", BAR_M),
        (locker(), "door", (-0.05, -0.19, 0.005)),
        (dial(), "knob", (0, 0, 0.023)),
        (on_a_block(LID), "lid", (-0.07, 0, 0.02)),
        (on_a_block(LEVER), "lever", (-0.085, 0, 0)),
        (on_a_block(SASH), "slider", (-0.019, 0, 0.1)),
        (on_a_block(BUTTON), "button", None),
        (on_a_block(PUCK), "", None),
        (on_a_block(FLAP), "", None),
    ],
    ids=["drawer", "door", "knob", "lid", "lever", "slider", "button", "puck", "flap"],
)
def test_kind_and_handle_come_from_shape(tmp_path, world, kind, handle_m):
    info = understood(tmp_path, world)
    assert (info.kind, info.joints[0].shut_at) == (kind, 0)
    assert (middle(info.handle) if info.handle else None) == (handle_m and pytest.approx(handle_m, abs=1e-6))
    topics = [reason.split(": ")[0] for reason in info.reasons]
    assert topics[: 1 + bool(handle_m)] == ["kind", "handle"][: 1 + bool(handle_m)]


@pytest.mark.parametrize("marker", [f'<geom name="Handle-3" {POST}/>', f'<geom material="brass_handle" {POST}/>'])
def test_a_name_on_a_visual_or_its_material_comes_before_shape(tmp_path, marker):
    info = understood(tmp_path, chest(extra=marker), '<material name="brass_handle"/>')
    assert middle(info.handle) == pytest.approx((-0.119, 0.04, 0.03))


def test_a_named_visual_that_covers_nothing_solid_is_passed_over(tmp_path):
    stray = '<geom name="handle" size="0.004" pos="0 0 -0.1" contype="0" conaffinity="0"/>'
    assert middle(understood(tmp_path, chest(extra=stray)).handle) == pytest.approx(BAR_M)


def test_a_urdf_visual_names_the_handle(tmp_path):
    def box(tag, size, at, name=""):
        return f'<{tag} {name}><origin xyz="{at}"/><geometry><box size="{size}"/></geometry></{tag}>'

    tab = "0.008 0.03 0.01", "-0.054 0.03 0"  # too shallow to be found by its shape
    slab = box("collision", "0.1 0.2 0.04", "0 0 0") + box("collision", *tab) + box("visual", *tab, 'name="handle_0"')
    (tmp_path / "unit.urdf").write_text(
        f"""<robot name="unit"><link name="base">{box("collision", "0.1 0.2 0.1", "0 0 0.05")}</link>
        <link name="slab">{slab}</link>
        <joint name="j" type="prismatic"><parent link="base"/><child link="slab"/><origin xyz="0 0 0.13"/>
          <axis xyz="-1 0 0"/><limit lower="0" upper="0.08" effort="1" velocity="1"/></joint></robot>"""
    )
    (tmp_path / "env.yaml").write_text(
        "{environment_id: e, simulation: {articulation: [{uid: unit, fpath: unit.urdf, init_pos: [0.6, 0, 0]}]}}"
    )
    info = load_scene(tmp_path / "env.yaml").manifest.by_id["slab"]
    assert (info.kind, middle(info.handle)) == ("drawer", pytest.approx((-0.054, 0.03, 0)))


@pytest.mark.parametrize(
    ("world", "shut_at", "span", "at_first"),
    [
        (chest("-0.15 0", out_m=0.15), -0.15, 0.15, "open"),
        (chest("-0.01 0.16"), 0, 0.16, "closed"),
        (chest("-0.01 0.16", out_m=0.1, ref=0.1), 0, 0.16, "ajar"),
        (chest("0.2 0.35", ref=0.2), 0.2, 0.15, "closed"),
        (locker("-90 0", turned_deg=90), -math.pi / 2, math.pi / 2, "open"),
        (dial(ref_deg=50), 0, math.radians(120), "open"),
    ],
    ids=["drawn open", "past zero", "ref", "far from zero", "door drawn open", "knob on"],
)
def test_the_shut_end_is_the_one_in_the_housing(tmp_path, world, shut_at, span, at_first):
    info = understood(tmp_path, world)
    travel, start = JointRange(info, info.joints[0]), load_scene(tmp_path / "scene.xml").initial_joint_positions["j"]
    assert (travel.joint.shut_at, travel.span, travel.sign) == pytest.approx((shut_at, span, 1))
    assert travel.state(start) == at_first


PANELS = [f'<geom type="box" size="0.07 0.004 0.11" pos="0.74 {y} 0.18"/>' for y in (-0.106, 0.106)] + [
    f'<geom type="box" size="0.07 0.11 0.004" pos="0.74 0 {z}"/>' for z in (0.07, 0.29)
]
SIDE_WALL = '<body name="wall"><geom type="box" size="0.6 0.05 0.5" pos="0.4 0.18 0.5"/></body>'
CARCASSES = {
    "sibling": f'<body name="unit">{"".join(PANELS)}</body>',
    "sibling by a wall": f'<body name="unit">{"".join(PANELS)}</body>{SIDE_WALL}',
    "world geoms": "".join(PANELS),
    "a body a panel": "".join(f"<body>{panel}</body>" for panel in PANELS),
    "block": '<body name="unit"><geom type="box" size="0.07 0.11 0.15" pos="0.74 0 0.15"/></body>',
}


@pytest.mark.parametrize("carcass", CARCASSES)
@pytest.mark.parametrize(("limits", "turned_deg"), [("-90 0", 90), ("0 90", 0)], ids=["drawn open", "drawn shut"])
def test_a_door_is_shut_on_a_housing_that_is_not_its_ancestor(tmp_path, carcass, limits, turned_deg):
    door = locker(limits, turned_deg).split("/>", 1)[1]
    info = understood(tmp_path, f'{CARCASSES[carcass]}<body pos="0.74 0 0">{door}')
    assert info.joints[0].shut_at == pytest.approx(-math.radians(turned_deg))


def test_a_drawer_is_shut_in_a_housing_that_is_not_its_ancestor(tmp_path):
    apart = chest("-0.15 0", out_m=0.15).replace(
        '<body name="link_1"', '</body><body pos="0.72 0 0"><body name="link_1"'
    )
    assert understood(tmp_path, apart).joints[0].shut_at == -0.15


def test_a_wall_that_a_door_opens_against_is_not_its_housing(tmp_path):
    door = locker("0 90").split("/>", 1)[1]
    assert understood(tmp_path, f'{SIDE_WALL}<body pos="0.74 0 0">{door}').joints[0].shut_at == 0
