"""Standing a lying thing up: the plan, and whole runs that are judged again from their physics records."""

import json

import pytest

import eisa
from eisa.api.config import RunConfig
from eisa.bench.outcome import measure
from eisa.isa.errors import Code, Failure
from eisa.planning.stages.stand import Stand
from tests.executor.rig import ROBOTS, box, crate, scene_file, toward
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
    stand = carry(Stand, entity, (goal or toward("on", "mat")) | {"attitude": "standing"})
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
