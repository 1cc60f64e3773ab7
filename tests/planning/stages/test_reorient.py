"""Setting a thing down turned: the plan, and whole runs that are judged again from their physics records."""

import json
import math

import numpy as np
import pytest

import eisa
from benchmarks.orientation import episode
from eisa.api.config import RunConfig
from eisa.bench.oracle.claims import Claims
from eisa.bench.outcome import measure
from eisa.isa.errors import Code, Failure
from eisa.planning.stages.reorient import Reorient
from tests.executor.rig import ROBOTS, box, crate, q, scene_file, toward
from tests.executor.test_two_arms import BOTH
from tests.planning.given import carry, group_in, last_solution, pick
from tests.program.phrases import invoke, program

MAT = box("mat", (0.5, 0.2, 0.002), (0.12, 0.12, 0.002))
DEEP_CRATE = crate("crate", 0.5, 0.25, 0.06, 0.19)


def bottle(neck="0 1"):
    """180 mm long, and lying with its neck toward this x and y. Its own z points from its base to its neck."""
    return f"""<body name="bottle" pos="0.47 -0.12 0.026" zaxis="{neck} 0"><freejoint/>
      <geom type="cylinder" size=".026 .065" mass=".2"/>
      <geom type="cylinder" size=".012 .025" pos="0 0 .09" mass=".02"/></body>"""


def stood(*bodies, entity="bottle", goal=None):
    stand = carry(Reorient, entity, (goal or toward("on", "mat")) | {"attitude": "standing"})
    return last_solution(group_in(*bodies), pick(entity, stand)).after.state.poses[entity]


def standing(**arguments):
    return program(invoke("pick", object="bottle"), invoke("registered", call_id="eisa.stand", arguments=arguments))


@pytest.mark.parametrize("neck", ["1 0", "0 1"])
def test_a_bottle_ends_on_its_base_and_never_on_its_neck(neck):
    pose = stood(bottle(neck), MAT)
    assert (pose.rotation[2, 2], pose.position[2]) == pytest.approx((1, 0.069), abs=0.002)


def test_a_brick_is_stood_on_its_end():
    pose = stood(box("brick", (0.5, -0.15, 0.02), (0.025, 0.05, 0.02), mass=0.1), MAT, entity="brick")
    assert (abs(pose.rotation[2, 1]), pose.position[2]) == pytest.approx((1, 0.054), abs=0.002)


def test_a_ball_cannot_stand():
    ball = '<body name="ball" pos="0.5 -0.15 0.025"><freejoint/><geom size="0.025" mass="0.1"/></body>'
    with pytest.raises(Failure, match="no face on which it would stand") as caught:
        stood(ball, MAT, entity="ball")
    assert caught.value.error.code == Code.UNSTABLE


def test_it_is_never_laid_down_to_fit_under_a_roof():
    cubby = """<body name="shelf" pos="0.6 0.25 0"><geom type="box" size=".1 .15 .005" pos="0 0 .005"/>
      <geom type="box" size=".1 .15 .005" pos="0 0 .165"/>
      <site name="cubby" type="box" size=".09 .14 .07" pos="0 0 .08"/></body>"""
    with pytest.raises(Failure, match="it is 180 mm tall"):
        stood(bottle(), cubby, goal=toward("inside", "shelf", region="cubby"))


def test_where_one_grasp_will_not_do_the_refusal_asks_for_a_regrasp():
    with pytest.raises(Failure) as caught:
        stood(bottle(), DEEP_CRATE, goal=toward("inside", "crate"))
    assert caught.value.error.details["regrasp"]


BRICK = box("brick", (0.5, -0.15, 0.05), (0.015, 0.025, 0.05), mass=0.1)
FLOOR = box("floor", (0.5, 0, -0.01), (0.3, 0.4, 0.0101))
POST = box("post", (0.2, 0.45, 0.03))
UPRIGHT = {"start_xyzw": [0, 0, 0, 1]}


def turned(*bodies, entity="brick", support="mat", **orientation):
    stage = carry(Reorient, entity, toward("on", support) | orientation)
    return last_solution(group_in(*bodies), pick(entity, stage)).after.state.poses[entity]


def test_a_brick_is_laid_on_a_long_side():
    assert turned(BRICK, MAT, attitude="lying").rotation[2, 2] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("degrees", [30, -90, 180])
def test_a_brick_is_rotated_where_it_stands(degrees):
    pose = turned(BRICK, FLOOR, support="floor", turn=q(degrees, "deg"), **UPRIGHT)
    angle = math.radians(degrees)
    assert pose.rotation[:, 0] == pytest.approx((math.cos(angle), math.sin(angle), 0), abs=0.01)
    assert pose.position[:2] == pytest.approx((0.5, -0.15), abs=0.002)


@pytest.mark.parametrize("away", [False, True])
def test_an_axis_points_at_another_thing_from_wherever_it_is_set_down(away):
    pose = turned(BRICK, MAT, POST, facing={"axis": [0, 1, 0], "toward": "post", "away": away})
    to_post = np.array([0.2, 0.45]) - pose.position[:2]
    assert pose.rotation[:2, 1] == pytest.approx((-1) ** away * to_post / np.linalg.norm(to_post), abs=0.01)


def test_a_vertical_direction_chooses_the_side_that_is_up():
    pose = turned(BRICK, MAT, facing={"axis": [-1, 0, 0], "direction": [0, 0, 1]})
    assert pose.rotation[2, 0] == pytest.approx(-1, abs=0.001)


def test_an_axis_that_points_up_is_tipped_to_face_a_level_way():
    pose = turned(BRICK, MAT, facing={"axis": [0, 0, 1], "direction": [0, 2, 0]})
    assert pose.rotation[:, 2] == pytest.approx((0, 1, 0), abs=0.01)


@pytest.mark.parametrize(
    ("orientation", "cause"),
    [
        ({"attitude": "upside_down"}, "stands alike on either end"),
        ({"facing": {"axis": [1, 0, 0], "direction": [1, 0, 1]}}, "slopes by 45 degrees"),
        ({"facing": {"axis": [1, 1, 1], "direction": [0, 0, 1]}}, "no resting pose in which it faces that way"),
        ({"facing": {"axis": [0, 0, 1], "direction": [1, 0, 0]}, "attitude": "standing"}, "no resting pose"),
        ({"facing": {"part": "spout", "direction": [1, 0, 0]}}, "has no .*spout"),
        ({"attitude": "turned_over", "since": "later"}, "counts from the node 'later'"),
    ],
)
def test_what_no_resting_pose_meets_is_refused(orientation, cause):
    with pytest.raises(Failure, match=cause):
        turned(BRICK, MAT, **orientation)


def test_a_thing_with_another_on_it_is_not_tipped():
    with pytest.raises(Failure, match="'die' would fall"):
        turned(BRICK, MAT, box("die", (0.5, -0.15, 0.105), (0.005, 0.005, 0.005), mass=0.002), attitude="lying")


@pytest.mark.slow
@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize(
    ("call", "shape"), [("lay", "can"), ("turn_over", "box"), ("rotate", "mug"), ("face", "box"), ("stand", "mug")]
)
def test_it_is_turned_and_the_physics_agrees(call, shape, robot, request):
    if (call, robot) == ("stand", "ur5e"):
        reason = "the grasp of this lying mug slips in the lift, and each recovery chooses it again"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    outcome = episode(call, shape, robot, 0)
    assert (outcome.status, outcome.message) == ("succeeded", "")


def turning(call, **arguments):
    call = invoke("registered", call_id=f"eisa.{call}", arguments={"target": "floor", **arguments})
    return program(invoke("pick", object="brick"), call)


@pytest.mark.slow
def test_the_oracle_passes_only_the_turn_that_was_made(tmp_path):
    (file := tmp_path / "program.json").write_text(json.dumps(turning("rotate", by=1.0)))
    result = eisa.run(file, scene=scene_file(tmp_path, BRICK, FLOOR, POST), out=tmp_path / "run", save_physics=True)
    assert result.status == "succeeded"
    record = Claims().record(tmp_path / "run")
    heading = [math.cos(1), math.sin(1), 0]
    true = [turning("rotate", by=1.0), turning("stand"), turning("face", axis=[1, 0, 0], direction=heading)]
    false = [
        *(turning("rotate", by=by) for by in (-1.0, 0.8, 1 + math.pi)),
        *(turning("lay"), turning("turn_over"), turning("face", axis=[1, 0, 0], toward="post")),
        turning("face", axis=[1, 0, 0], direction=heading, away=True),
    ]
    assert [len(Claims.of(each).faults(record)) for each in (*true, *false)] == [0] * len(true) + [1] * len(false)


@pytest.mark.slow
def test_a_half_turn_of_a_flat_thing_takes_a_regrasp(tmp_path):
    slab = box("brick", (0.5, -0.1, 0.015), (0.04, 0.025, 0.015), mass=0.1)
    (file := tmp_path / "program.json").write_text(json.dumps(turning("turn_over")))
    given = {"scene": scene_file(tmp_path, slab, FLOOR)}
    assert [node.opcode for node in eisa.compile_task(file, **given).nodes].count("GRASP") == 2
    outcome = measure(file, RunConfig(**given))
    assert (outcome.status, outcome.message) == ("succeeded", "")


SOAP = """<body name="brick" pos="0.5 -0.15 0.018"><freejoint/><geom type="box" size=".024 .05 .018" mass=".1"/>
  <geom type="ellipsoid" size=".03 .07 .016" mass=".01"/></body>"""  # it rests on no edge, since they bulge


@pytest.mark.slow
@BOTH
def test_what_rests_on_no_side_between_is_turned_over_from_hand_to_hand(tmp_path, robot):
    scene = scene_file(tmp_path, SOAP, FLOOR)
    result = eisa.run(turning("turn_over"), scene=scene, robot=robot, out=tmp_path / "run", save_physics=True)
    assert result.status == "succeeded", result.error
    steps = {each.node_id: each for each in result.instructions}
    assert steps["call0.grasp"].resources != steps["call1.take"].resources == steps["call1.release"].resources
    record = Claims().record(tmp_path / "run")
    assert [len(Claims.of(each).faults(record)) for each in (turning("turn_over"), turning("rotate", by=0))] == [0, 1]


@pytest.mark.slow
def test_one_arm_refuses_to_turn_over_what_rests_on_no_side_between(tmp_path):
    result = eisa.run(turning("turn_over"), scene=scene_file(tmp_path, SOAP, FLOOR))
    assert (result.status, result.sim_time_s) == ("refused", 0)
    assert "a regrasp does not help" in result.error.message


@pytest.mark.slow
@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize(
    ("target", "arguments", "grasps"),
    [(MAT, {"target": "mat"}, 1), (DEEP_CRATE, {"target": "crate", "inside": True}, 2)],
)
def test_it_stands_and_the_physics_agrees(tmp_path, robot, target, arguments, grasps):
    (file := tmp_path / "program.json").write_text(json.dumps(standing(**arguments)))
    given = {"scene": scene_file(tmp_path, bottle(), target), "robot": robot}
    assert [node.opcode for node in eisa.compile_task(file, **given).nodes].count("GRASP") == grasps
    outcome = measure(file, RunConfig(**given))
    assert (outcome.status, outcome.message) == ("succeeded", "")
