"""Endings that only the run can show to be wrong: each fails, with the part of the definition that it breaks."""

import json
import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import eisa
from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import Transform
from eisa.isa.world import Shape
from eisa.planning.stability import STEADY, rolls
from tests.api.success.scenes import CUBE, EDGE_M, PLATE, ball, bottle, call, hollow, loose, run, scene, target
from tests.executor.rig import box, graph, node, q, toward
from tests.executor.rig import pick as picking
from tests.program.phrases import move, program
from tests.scene.furniture import chest, locker

pytestmark = pytest.mark.slow

ONCE = {"policy_id": "once", "effect_assurance": "verified", "workflow_recovery": {"max_recovery_attempts": 0}}


@pytest.fixture
def once(tmp_path):
    (tmp_path / "policy.json").write_text(json.dumps(ONCE))
    return tmp_path / "policy.json"


def claims(result):
    return {each.claim: each for each in result.final_check.evidence}


def test_a_success_has_evidence_for_each_part(tmp_path):
    result = eisa.do("gently put the cube on the plate", scene=scene(tmp_path, CUBE, PLATE, bottle("vase", 0.3, 0.3)))
    assert result.status == "succeeded"
    assert {claim: each.truth for claim, each in claims(result).items()} == dict.fromkeys(
        ("on(cube, plate)", "lasting()", "unharmed()"), "true"
    )
    assert all(each.measurements for each in result.final_check.evidence)
    assert "gently" in {word.phrase for word in result.words}


def test_what_is_let_go_in_the_air_must_land_the_way_up_that_was_asked(tmp_path, once):
    file = scene(tmp_path, bottle("bottle", 0.45, -0.15, 0.014, 0.14))
    leaning = target((0.5, 0.15, 0.14), (math.sin(0.15), 0, 0, math.cos(0.15)))
    result = run(file, move("bottle", at="goal"), goal=leaning, policy=once)
    assert result.status == "failed" and "landed(bottle) is false" in result.error.message
    assert run(file, move("bottle", at="goal"), goal=target((0.5, 0.15, 0.075))).status == "succeeded"


def test_what_rights_itself_is_not_the_way_up_that_was_asked(tmp_path, once):
    leaning = target((0.5, 0.15, 0.03), (math.sin(0.11), 0, 0, math.cos(0.11)))
    result = run(scene(tmp_path, CUBE), move("cube", at="goal"), goal=leaning, policy=once)
    assert result.status == "failed" and "tilt 0.22" in result.error.message, result.error


def test_a_lid_that_slides_off_its_pot_is_not_collected(tmp_path, once):
    lid = loose(
        "lid",
        (0.45, -0.15, 0.003),
        '<geom type="cylinder" size="0.08 0.003" mass="0.1"/>'
        '<geom type="cylinder" size="0.012 0.012" pos="0 0 0.015" mass="0.02"/>',
    )
    file = scene(tmp_path, lid, hollow("pot", 0.5, 0.15, 0.06, 0.07))
    accepted = []
    for name, y in (("on", 0.15), ("off", 0.225)):
        task = program(move("lid", at="goal"), goal=target((0.5, y, 0.076)))
        accepted.append(
            eisa.collect(
                task, scene=file, policy=once, episodes=1, keep_failures=True, workers=1, out=tmp_path / name
            ).verified
        )
    assert accepted == [1, 0]


def test_what_was_set_on_a_tray_goes_along_with_it(tmp_path):
    file = scene(
        tmp_path,
        CUBE,
        box("tray", (0.5, 0.1, 0.008), (0.025, 0.09, 0.008), mass=0.2),
        box("shelf", (0.35, 0.25, 0.01), (0.05, 0.1, 0.01)),
    )
    result = run(file, move("cube", at="goal"), move("tray", on="shelf"), goal=target((0.5, 0.165, 0.037)))
    assert result.status == "succeeded", result.error
    assert result.objects["cube"].position_m[0] < 0.42 and claims(result)["landed(cube)"].truth == "true"


@pytest.mark.parametrize("robot", ["panda", "xarm7"])
def test_a_ball_with_no_rolling_friction_is_let_go_at_rest(tmp_path, robot):
    file = scene(tmp_path, ball("ball", (0.45, -0.1, 0.02), 0.02), box("cube", (0.45, 0.1, 0.02)))
    assert eisa.do("put the ball on the cube", scene=file, robot=robot).status == "succeeded"


def test_a_ball_that_rolls_on_is_no_success(tmp_path):
    """Its shelf is off level by so little that it rolls only two millimetres during the task."""
    slope = box("slope", (0.3, 0.3, 0.01), (0.05, 0.05, 0.01), more='euler="-0.001 0 0"')
    file = scene(tmp_path, CUBE, PLATE, slope, ball("ball", (0.3, 0.3, 0.04), 0.02))
    result = run(file, move("cube", on="plate"))
    assert result.status == "failed" and "lasting() is false: drift of ball" in result.error.message


@pytest.mark.parametrize(
    "unit",
    [chest(joint='stiffness="1" damping="300"'), locker(joint='stiffness="0.004" damping="2"')],
    ids=["a soft-close drawer", "a slow door closer"],
)
def test_what_is_closing_itself_is_not_open(tmp_path, unit, once):
    result = run(scene(tmp_path, unit), call("open", target="unit"), policy=once)
    assert result.status == "failed" and "link_1" in result.error.message, result.error


def dropped_onto(x, y, z):
    """A graph that lets the cube go in the air, and says nothing of what is to become of it."""
    there = {"type": "pose", "pose": {"frame": "world/map", "value": {"position": q([x, y, z], "m")}}}
    steps = [node("CARRY", {"object": "cube", "goal": there}), node("RELEASE", {"object": "cube"})]
    return graph(*picking(), *steps, node("REACH", {"goal": toward("clear_of", "cube")}))


@pytest.mark.parametrize(
    ("bystanders", "above", "cause"),
    [
        ([], (0.4, EDGE_M + 0.08, 0.05), "fall of cube to the floor"),
        (
            [bottle("vase", 0.5, 0.15, 0.008, 0.1).replace('mass="0.06"', 'mass="0.005"')],
            (0.5, 0.172, 0.16),
            "tilt of vase",
        ),
        ([ball("marble", (0.5, 0.15, 0.016))], (0.5, 0.175, 0.09), "of marble"),
    ],
    ids=["on the floor", "toppled", "shoved"],
)
def test_a_graph_written_by_hand_is_judged_for_its_side_effects(tmp_path, bystanders, above, cause):
    result = eisa.run(dropped_onto(*above), scene=scene(tmp_path, CUBE, *bystanders))
    assert (result.status, result.error.code) == ("failed", "EXECUTION.SIDE_EFFECT"), result.error
    assert cause in result.error.message


def test_such_a_graph_succeeds_if_it_harms_nothing(tmp_path):
    result = eisa.run(dropped_onto(0.5, 0.15, 0.04), scene=scene(tmp_path, CUBE, bottle("vase", 0.3, 0.3)))
    assert result.status == "succeeded" and set(claims(result)) == {"lasting()", "unharmed()"}


def test_the_middle_of_a_thing_counts_and_not_its_origin(tmp_path):
    block = loose("block", (0.33, -0.15, 0), '<geom type="box" size="0.02 0.02 0.02" pos="0.12 0 0.02" mass="0.05"/>')
    plate = box("plate", (0.5, 0.1, 0.005), (0.05, 0.05, 0.005), more='euler="0 0 30"')
    result = eisa.do("put the block to the left of the plate", scene=scene(tmp_path, block, plate))
    assert result.status == "succeeded", result.error
    x, y, _ = Transform.from_pose(result.objects["block"]).apply(np.array([0.12, 0, 0.02]))
    assert y - 0.1 > 0.07 > abs(x - 0.5)


@pytest.mark.parametrize(("friction_n", "status"), [(0.05, "failed"), (1, "succeeded")])
def test_a_spring_too_slow_to_see_is_weighed_against_the_friction(tmp_path, friction_n, status, once):
    """Against this damper the drawer would take hours to shut."""
    unit = chest(joint=f'stiffness="0.5" damping="1000" frictionloss="{friction_n}"')
    result = run(scene(tmp_path, unit), call("open", target="unit", amount=0.9), policy=once)
    assert result.status == status, result.error
    assert status == "succeeded" or "of its spring" in result.error.message


def test_a_goal_that_a_later_step_must_undo_is_refused(tmp_path):
    """The plate is where the drawer comes out."""
    plate = box("plate", (0.53, 0.05, 0.005), (0.03, 0.03, 0.005))
    file = scene(tmp_path, chest(), plate, bottle("bottle", 0.4, -0.2, 0.02, 0.17))
    result = eisa.do("put the bottle on the plate, then open the drawer", scene=file)
    assert result.status == "refused" and "'bottle'" in result.error.message


def test_a_push_onto_a_mark_is_judged_by_the_middle_of_the_thing(tmp_path):
    geom = '<geom type="box" size="0.025 0.025 0.02" pos="0.1 0.1 0.02" mass="0.1"/>'
    disc = '<geom type="cylinder" size="0.04 0.0002" contype="0" conaffinity="0"/>'
    mark = f'<body name="goal" pos="0.5 0.12 0">{disc}</body>'
    result = eisa.do("push the box onto the goal", scene=scene(tmp_path, loose("box", (0.35, -0.2, 0), geom), mark))
    assert result.status == "succeeded", result.error
    middle = Transform.from_pose(result.objects["box"]).apply(np.array([0.1, 0.1, 0]))
    assert np.linalg.norm(middle[:2] - (0.5, 0.12)) < 0.02


@pytest.mark.parametrize("heading_deg", [0, 11, 34])
def test_a_lying_cylinder_rolls_whichever_way_it_points(heading_deg):
    lying = Rotation.from_euler("xz", [90, heading_deg], degrees=True).as_matrix()
    corners = ConvexSet.of([Shape(kind="cylinder", half_size_m=(0.02, 0.02, 0.06))]).vertices
    assert rolls(corners @ lying.T, STEADY) and not rolls(corners, STEADY)
