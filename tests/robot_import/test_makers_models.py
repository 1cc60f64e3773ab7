"""What makers' files do that a tidy model does not. Each is imported with no edit."""

import re

import mujoco
import numpy as np
import pytest
import trimesh
from ruamel.yaml import YAML

import eisa
from eisa.geometry.transform import Transform
from eisa.model.assembly import rig_of
from eisa.planning.ik import Kinematics
from eisa.robot_import import import_robot
from eisa.robots import load_robot
from eisa.robots.description import ModelFile
from tests.robot_import.toy_arms import ARM, FINGER, HAND, PALM, SLIDING_FINGERS, URDF, added, joint, link, mjcf

pytestmark = pytest.mark.slow


def settings(result):
    return YAML(typ="safe").load(result.file)["simulation"]


def assert_picks_and_places(file):
    result = eisa.run("pick_place", robot=file)
    assert result.status == "succeeded", result.error


def without(result, key):
    """The remedy that `verify` gives once a key is taken out of the file."""
    result.file.write_text(re.sub(rf"  {key}:.*\n", "", result.file.read_text()))
    return next(trial.remedy for trial in eisa.verify_robot(result.file).trials if trial.fault)


def four_bar(side, sign, friction=0):
    """A crank that carries the finger, and a rocker beside it. Turning them closes the hand."""
    bar = f'<geom type="capsule" size=".003" fromto="0 0 0 0 {sign * 0.02} .04" contype="0" conaffinity="0"/>'
    hinge = f'axis="{sign} 0 0" armature=".002" frictionloss="{friction}"'
    return f"""
      <body name="crank_{side}" pos="0 {sign * 0.035} .02"><joint name="crank_{side}" range="0 .9" {hinge}/>{bar}
        <body name="{side}" pos="0 {sign * 0.02} .04"><joint name="knuckle_{side}" {hinge}/>
          <geom type="box" size=".009 .003 .025" pos="0 {-sign * 0.014} .03"/></body></body>
      <body name="rocker_{side}" pos="0 {sign * 0.02} .02"><joint name="rocker_{side}" {hinge}/>{bar}</body>"""


def test_links_that_all_but_touch_in_every_posture_do_not_collide(tmp_path):
    result = added(tmp_path, mjcf(plinth_m=0.0697))
    assert settings(result)["touching"] == [["plinth", "turret"]]
    assert_picks_and_places(result.file)
    assert re.search(r"add \[(turret, plinth|plinth, turret)\] to simulation.touching", without(result, "touching"))


def test_a_palm_and_fixed_jaw_of_one_mesh_leave_the_opening_free(tmp_path):
    boxes = [((0.03, 0.11, 0.02), (0, 0, 0.01)), ((0.018, 0.008, 0.06), (0, -0.04, 0.05))]
    parts = [trimesh.creation.box(size).apply_translation(centre) for size, centre in boxes]
    trimesh.util.concatenate(parts).export(tmp_path / "palm.stl", "stl_ascii")
    jaw = f"""<geom type="mesh" mesh="palm"/><body name="jaw" pos="0 -.036 .03">
      <joint name="jaw" type="slide" axis="0 1 0" range="0 .07"/>{FINGER.format("")}</body>"""
    result = added(tmp_path, mjcf(jaw, more='<asset><mesh name="palm" file="palm.stl"/></asset>'))
    assert settings(result)["concave"] == ["palm"]
    assert_picks_and_places(result.file)
    assert "hull of palm fills the opening" in without(result, "concave")


def test_a_hand_with_only_visuals_is_a_hand_and_not_one_more_joint(tmp_path):
    hand = link("palm", ".03 .09 .02", "0 0 .01", 0.1) + joint("flange", "palm", "0 0 0")
    hand += link("thumb", ".018 .008 .07", "0 -.004 .035", 0.02) + joint("palm", "thumb", "0 -.012 .02")
    hand += link("jaw", ".018 .008 .07", "0 .004 .035", 0.02) + joint("palm", "jaw", "0 -.01 .02", "-1 0 0", "0 1.3")
    result = added(tmp_path, f'<robot name="toy">{ARM}{hand.replace("collision", "visual")}</robot>')
    body = settings(result)
    assert (body["control_parts"]["eef"], "attachments" in body) == (["to_jaw"], False)
    assert body["solid_visuals"] == ["palm", "thumb", "jaw"]
    assert_picks_and_places(result.file)


def test_a_four_bar_hand_with_dry_friction_lets_go(tmp_path):
    loops = "".join(
        f'<connect body1="rocker_{side}" body2="{side}" anchor="0 {y} .04" solref=".005 1"/>'
        for side, y in (("left", 0.02), ("right", -0.02))
    )
    drive = f"""<equality>{loops}<joint joint1="crank_right" joint2="crank_left" solref=".005 1"/></equality>
      <actuator><intvelocity joint="crank_left" kp="60" actrange="0 .9" forcerange="-20 20"/></actuator>"""
    result = added(tmp_path, mjcf(PALM + four_bar("left", 1, 0.8) + four_bar("right", -1, 0.8), more=drive))
    assert "joints" not in settings(result)
    assert_picks_and_places(result.file)


def test_a_four_bar_that_is_modelled_as_a_tree_keeps_its_pads_parallel(tmp_path):
    result = added(tmp_path, mjcf(PALM + four_bar("left", 1) + four_bar("right", -1)))
    assert settings(result)["joints"]["knuckle_left"] == {"follows": "crank_left", "ratio": -1}
    assert settings(result)["joints"]["rocker_right"] == {"follows": "crank_right", "ratio": 1}
    assert_picks_and_places(result.file)


def test_fingers_with_pads_of_their_own_press_no_harder_than_their_servos(tmp_path):
    pad = '<body name="{}_pad"><geom type="box" size=".008 .001 .01" pos="0 0 .04"/></body></body>'
    left, right, _ = SLIDING_FINGERS.split("</body>")
    servos = "".join(f'<position joint="{side}" kp="900" forcerange="-15 15"/>' for side in ("left", "right"))
    result = added(
        tmp_path,
        mjcf(PALM + left + pad.format("left") + right + pad.format("right"), more=f"<actuator>{servos}</actuator>"),
    )
    gripper = settings(result)["grippers"]["eef"]
    assert (sorted(gripper["pads"]), gripper["force_n"][1]) == (["left", "right"], 15)
    assert_picks_and_places(result.file)


@pytest.mark.parametrize(
    ("rpy", "words"),
    [("1.5708 0 0", "first joint lies along -y"), ("3.1416 0 0", "along -z"), ("0 0 1.5708", "turned")],
)
def test_an_arm_on_its_side_or_facing_away_is_mounted_to_face_the_work(tmp_path, rpy, words):
    tipped = URDF.replace('<child link="plinth"/><origin xyz="0 0 0"', f'<child link="plinth"/><origin rpy="{rpy}"')
    result = added(tmp_path, tipped.replace('lower="-2.8" upper="2.8"', 'lower="-1.5" upper="1.5"', 1))
    assert words in result.guesses["simulation.mounting"]
    data = mujoco.MjData(model := rig_of(load_robot(result.file)).model)
    mujoco.mj_kinematics(model, data)
    assert data.body("plinth").xpos == pytest.approx([0, 0, 0], abs=1e-3)
    assert data.joint("to_turret").xaxis == pytest.approx([0, 0, 1], abs=1e-3)
    assert_picks_and_places(result.file)


def test_an_arm_that_may_not_move_stays_where_its_model_has_it(tmp_path):
    (tmp_path / "toy.xml").write_text(mjcf().replace('name="plinth"', 'name="plinth" pos="0 0 .1"'))
    for may_move in (False, True):
        sheet = import_robot("toy", ModelFile(path="toy.xml"), None, tmp_path / "toy.yaml", may_move=may_move)
        assert ("mounting" in sheet.simulation) == may_move


@pytest.mark.parametrize(
    ("servo", "stiffness"),
    [
        ('<position joint="{0}" gear="10" kp="15" kv="1" forcerange="-4 4"/>', 1500),
        (
            '<general joint="{0}" gear="-2" gainprm="3" biastype="affine" biasprm="1 -400 -30" forcerange="-20 20"/>',
            1600,
        ),
        ('<intvelocity joint="{0}" kp="900" actrange="-3 3" forcerange="-40 40"/>', 2000),
        ('<velocity joint="{0}" kv="50" ctrlrange="-2 2" forcerange="-40 40"/>', 2000),
        ('<motor joint="{0}" gear="40" ctrlrange="-1 1"/>', 2000),
    ],
    ids=["geared", "scaled and reversed", "integrating", "velocity", "torque"],
)
def test_any_servo_becomes_one_of_position_with_the_same_torque_limit(tmp_path, servo, stiffness):
    result = added(tmp_path, mjcf(servo=servo))
    rig = rig_of(load_robot(result.file))
    data, limb = mujoco.MjData(rig.model), rig.limbs["primary_manipulator"]
    for error_rad, torque_nm in ((0.01, 0.01 * stiffness), (1, 40)):
        data.ctrl[limb.servos] = error_rad
        mujoco.mj_forward(rig.model, data)
        assert data.joint("pan").qfrc_actuator == pytest.approx(torque_nm)
    assert_picks_and_places(result.file)


def with_forearm_joint(more="", span="-2.8 2.8", axis="0 0 1"):
    """The URDF with a sixth joint, `to_twist`, at the end of its forearm."""
    twist = link("twist", ".02 .02 .01", "0 0 -.03", 0.05) + joint("lower", "twist", "0 0 .35", axis, span, more=more)
    wrist = '<parent link="{}"/><child link="wrist"/><origin xyz="0 0 {}"/>'
    return URDF.replace(wrist.format("lower", ".35"), wrist.format("twist", "0")).replace(
        "</robot>", twist + "</robot>"
    )


def test_a_joint_with_equal_limits_is_locked_there(tmp_path):
    result = added(tmp_path, with_forearm_joint(span=".3 .3", axis="0 1 0"))
    assert "to_twist" not in settings(result)["control_parts"]["arm"]
    assert "to_twist" in result.guesses["simulation.control_parts"]
    model = rig_of(load_robot(result.file)).model
    assert model.body("twist").quat == pytest.approx([np.cos(0.15), 0, np.sin(0.15), 0])
    result.file.write_text(result.file.read_text().replace("[to_turret,", "[to_twist,"))
    with pytest.raises(eisa.InputError, match="the model locks 'to_twist'"):
        eisa.run("pick_place", robot=result.file)


def test_a_safety_controller_narrows_the_range(tmp_path):
    soft = '<safety_controller k_velocity="10" soft_lower_limit="-1" soft_upper_limit="5"/>'
    model = rig_of(load_robot(added(tmp_path, with_forearm_joint(soft)).file)).model
    assert model.joint("to_twist").range == pytest.approx([-1, 2.8])


def test_a_mimic_among_the_arms_joints_moves_with_its_leader(tmp_path):
    result = added(tmp_path, with_forearm_joint('<mimic joint="to_upper" multiplier="-1" offset=".2"/>', axis="0 1 0"))
    assert settings(result)["control_parts"]["arm"] == ["to_turret", "to_upper", "to_lower", "to_wrist", "to_hub"]
    arm = Kinematics(rig_of(load_robot(result.file)), "primary_manipulator", Transform.of())
    assert arm.tool(np.array([0, 0.5, 0, 0, 0])).rotation[:, 2] == pytest.approx([np.sin(0.2), 0, np.cos(0.2)])
    assert_picks_and_places(result.file)


def test_a_joint_that_moves_neither_tool_nor_jaws_is_fixed(tmp_path):
    head = link("head", ".02 .02 .02", "-.06 0 0", 0.05) + joint("turret", "head", "0 0 .03", "0 0 1")
    result = added(tmp_path, f'<robot name="toy">{ARM}{head}{HAND}</robot>')
    assert settings(result)["joints"] == {"to_head": {"fixed": True}}
    assert len(settings(result)["control_parts"]["arm"]) == 5


def test_an_arm_is_found_among_its_scene_and_in_radians_that_it_does_not_declare(tmp_path):
    scene = """<body name="bench"><geom type="box" size=".3 .3 .1" pos=".5 0 .1"/></body>
      <body name="puck" pos=".5 0 .3"><freejoint/><geom size=".02"/></body><body name="target" mocap="true"/>"""
    more = '<option gravity="0 0 0"/><equality><weld body1="target" body2="palm"/></equality>'
    hand = PALM.replace("<geom", '<geom name="palm" contype="4" conaffinity="2"') + SLIDING_FINGERS
    result = added(tmp_path, mjcf(hand, beside=scene, more=more).replace('<compiler angle="radian"/>', ""))
    assert settings(result)["model"] == {"path": "toy.xml", "root": "plinth", "radians": True}
    assert rig_of(load_robot(result.file)).model.geom("palm").contype & 1
    assert_picks_and_places(result.file)


def test_a_gripper_that_points_along_x_and_repeats_an_asset_goes_on_the_flange(tmp_path):
    (tmp_path / "hand.xml").write_text(f"""<mujoco><asset><material name="grey"/><material name="grey"/></asset>
      <worldbody><body name="hand" euler="0 90 0">{PALM}{SLIDING_FINGERS}</body></worldbody></mujoco>""")
    result = added(tmp_path, f'<robot name="toy">{ARM}</robot>', gripper=tmp_path / "hand.xml")
    arm = Kinematics(rig_of(load_robot(result.file)), "primary_manipulator", Transform.of())
    assert arm.tool(np.zeros(5)).rotation[:, 2] == pytest.approx([0, 0, 1], abs=1e-6)


THIRD_FINGER = link("third", ".008 .018 .05", "0 0 .025") + joint(
    "palm", "third", ".03 0 .02", "1 0 0", "0 .03", "prismatic"
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (URDF.replace('effort="40"', 'effort="0.5"'), "cannot bear the arm's own weight"),
        (URDF.replace("</robot>", THIRD_FINGER + "</robot>").replace("<mimic", "<other"), "3 joints that move indep"),
        (URDF.replace('lower="-2.6" upper="2.6"', 'lower="-.1" upper=".1"'), "point the tool down nowhere"),
    ],
    ids=["weak", "three fingers", "stiff elbow"],
)
def test_an_import_that_cannot_finish_writes_a_file_that_says_why_and_does_not_run(tmp_path, text, cause):
    with pytest.raises(eisa.InputError, match=f"is written, but .*{cause}"):
        added(tmp_path, text)
    written = (tmp_path / "toy.yaml").read_text()
    assert "arm: [to_turret, to_upper, to_lower, to_wrist, to_hub]" in written
    assert "guess: a placeholder" in written
    with pytest.raises(eisa.InputError, match=cause):
        eisa.run("pick_place", robot=tmp_path / "toy.yaml")
