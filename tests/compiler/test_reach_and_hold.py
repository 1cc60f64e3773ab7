"""`eisa.reach` and `eisa.hold`, in runs whose physics records are stepped again."""

import math

import numpy as np
import pytest

import eisa
from eisa.bench.oracle.physics import Record
from eisa.isa.errors import Code, InputError
from eisa.isa.predicates import PoseIn
from tests.executor.rig import box, scene_file
from tests.program.phrases import by, invoke, pick, place, program

CUBE = box("cube", (0.5, -0.15, 0.02), (0.02, 0.02, 0.02), mass=0.1)
POST = """<body name="post" pos="0.5 0.2 0" euler="0 0 90"><geom type="box" size=".03 .03 .1" pos="0 0 .1"/>
  <site name="spot" size=".02" pos="0.1 0 .25"/></body>"""
AIM = {"kind": "target_ref", "target": "aim"}
POINT_M = (0.45, 0.05, 0.3)
DOWN = (1, 0, 0, 0)
TILTED = (math.sin(0.25), 0, 0, math.cos(0.25))


def reach(target=AIM, hand=None, **arguments):
    return invoke("registered", call_id="eisa.reach", arguments={"target": target, **arguments}, **by(hand))


def hold(target=AIM, **arguments):
    return invoke("registered", call_id="eisa.hold", arguments={"target": target, **arguments})


def aimed(*calls, at=POINT_M, xyzw=(0, 0, 0, 1)):
    return program(*calls, aim={"kind": "cyclic_pose", "values": [{"position": [*at], "quaternion_xyzw": [*xyzw]}]})


@pytest.fixture
def scene(tmp_path):
    return scene_file(tmp_path, CUBE, POST)


@pytest.fixture
def ended(scene, tmp_path):
    def run(task, robot="panda"):
        result = eisa.run(task, scene=scene, robot=robot, out=tmp_path / "run", save_physics=True)
        assert (result.status, result.error) == ("succeeded", None)
        return Record(tmp_path / "run")

    return run


def tools(record):
    return [
        record.data.site(site) for site in range(record.model.nsite) if record.model.site(site).name.endswith("tcp")
    ]


def final_poses(task, **options):
    return list(eisa.compile_task(task, **options).nodes[-1].contract.success.find(PoseIn))


@pytest.mark.parametrize(
    ("call", "expected_m"),
    [(reach(), POINT_M), (reach("spot"), (0.5, 0.3, 0.25)), (reach("post", offset=[0.05, 0, 0.3]), (0.55, 0.2, 0.3))],
)
def test_the_tool_ends_at_a_target_a_region_or_an_offset_from_an_entity(ended, call, expected_m):
    (tool,) = tools(ended(aimed(call)))
    assert tool.xpos == pytest.approx(expected_m, abs=0.002)


def test_an_oriented_reach_turns_the_tool_too(ended):
    (tool,) = tools(ended(aimed(reach(oriented=True), xyzw=DOWN)))
    assert tool.xmat == pytest.approx(np.diag([1, -1, -1]).flatten(), abs=0.02)


@pytest.mark.parametrize(("oriented", "upright"), [(False, 1), (True, math.cos(0.5))])
def test_an_object_stays_in_the_hand_at_its_pose(ended, oriented, upright):
    record = ended(aimed(pick("cube"), hold(oriented=oriented), xyzw=TILTED))
    assert record.in_hand("cube")
    assert record.data.body("cube").xpos == pytest.approx(POINT_M, abs=0.003)
    assert record.data.body("cube").xmat[8] == pytest.approx(upright, abs=0.01)


@pytest.mark.parametrize(
    ("task", "code"),
    [
        (aimed(reach(), at=(2, 0, 0.3)), Code.OUT_OF_REACH),
        (aimed(reach(), at=(0.5, 0.2, 0.1)), Code.GOAL_IN_COLLISION),
        (aimed(pick("cube"), hold(), at=(0.5, 0.2, 0.1)), Code.GOAL_IN_COLLISION),
    ],
)
def test_a_point_that_cannot_be_met_is_refused_before_any_motion(scene, task, code):
    result = eisa.run(task, scene=scene)
    assert (result.status, result.error.code, result.sim_time_s) == ("refused", code, 0)


def test_a_blocked_point_is_met_within_its_tolerance(ended):
    point_m = (0.5, 0.2, 0.215)  # where the cube would be 5 mm deep in the post
    record = ended(aimed(pick("cube"), hold(tolerance=0.04), at=point_m))
    assert 0.005 < math.dist(record.data.body("cube").xpos, point_m) < 0.04


def test_a_point_on_the_floor_is_met_by_an_object_that_is_held_over_it(ended):
    record = ended(aimed(pick("cube"), hold(tolerance=0.04), at=(0.45, 0, 0)))
    assert math.dist(record.ended.body("cube").xpos, (0.45, 0, 0)) < 0.04


def test_goals_do_not_replace_the_claim_of_a_last_reach(scene):
    reach = invoke("registered", call_id="eisa.reach", arguments={"target": "cube", "offset": [0, 0, 0.2]})
    task = program(reach) | {"goals": [{"type": "stable", "entity": "cube"}]}
    assert list(eisa.compile_task(task, scene=scene).nodes[-1].contract.success.find(PoseIn))


def test_it_waits_for_its_duration(scene):
    short, long = (eisa.run(aimed(reach(duration=seconds)), scene=scene).sim_time_s for seconds in (0.5, 2.5))
    assert long - short == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize(
    ("calls", "claims"),
    [
        ([reach()], 1),
        ([reach("spot"), reach()], 1),
        ([reach(), pick("cube")], 0),
        ([pick("cube"), hold()], 1),
        ([pick("cube"), hold(), place("cube", on="post")], 0),
    ],
)
def test_the_final_check_repeats_a_pose_unless_a_later_call_moves_on(scene, calls, claims):
    assert len(final_poses(aimed(*calls), scene=scene)) == claims


@pytest.mark.parametrize(
    ("calls", "cause"),
    [
        ([hold()], "hold"),
        ([pick("cube"), reach()], "cube"),
        ([reach("post", oriented=True)], "gives only a point"),
        ([pick("cube"), hold("cube", offset=[0, 0, 0.1])], "moves with the held object"),
    ],
)
def test_what_makes_no_sense_is_bad_input(scene, calls, cause):
    with pytest.raises(InputError, match=cause):
        eisa.compile_task(aimed(*calls), scene=scene)


@pytest.mark.slow
def test_each_of_two_hands_stays_at_its_own_point(ended):
    calls = reach(hand="left", offset=[0, 0.15, 0.1]), reach(hand="right", offset=[0, -0.25, 0])
    points_m = sorted((tool.xpos for tool in tools(ended(aimed(*calls), "dual_ur5e"))), key=lambda point: point[1])
    assert np.array(points_m) == pytest.approx(np.array([(0.45, -0.2, 0.3), (0.45, 0.2, 0.4)]), abs=0.003)


@pytest.mark.slow
@pytest.mark.parametrize("calls", [[reach()], [pick("cube"), hold()]])
def test_a_mobile_robot_drives_there(tmp_path, ended, calls):
    scene_file(
        tmp_path, box("table", (1.2, 0, 0.35), (0.2, 0.3, 0.35)), box("cube", (1.1, 0, 0.72), (0.02,) * 3, mass=0.1)
    )
    record = ended(aimed(*calls, at=(1.5, -1.5, 0.7)), "panda_mobile")
    assert tools(record)[0].xpos == pytest.approx((1.5, -1.5, 0.7), abs=0.03)
