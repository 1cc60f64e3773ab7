"""Pushing, pulling and striking with a held tool, in runs whose physics records are stepped again."""

import numpy as np
import pytest

from eisa.geometry.convex import CUBE, ConvexSet, Polytope
from eisa.geometry.working_faces import loops, working_faces
from eisa.isa.errors import Code, InputError
from tests.executor.rig import box
from tests.planning.runs import AIM, aimed, call, ended, run, touched
from tests.program.phrases import pick

ROBOTS = pytest.mark.parametrize("robot", ["panda", "ur5e", "xarm7"])
STICK = box("stick", (0.4, -0.25, 0.012), (0.1, 0.012, 0.012), 0.05)
HOOK = """<body name="hook" pos="0.45 -0.25 0.01" euler="0 0 20"><freejoint/>
  <geom type="box" size=".2 .01 .01" mass=".04"/>
  <geom type="box" size=".01 .05 .01" pos=".19 .06 0" mass=".01"/></body>"""
MALLET = """<body name="mallet" pos="0.45 -0.2 0.02" euler="0 0 -30"><freejoint/>
  <geom type="capsule" fromto="-.12 0 0 .06 0 0" size=".012" mass=".08"/>
  <geom type="box" size=".02 .045 .02" pos=".08 0 0" mass=".15"/></body>"""
TROLLEY = """<body name="trolley" pos="0.5 0.1 0.002"><geom type="box" size=".04 .04 .02" pos="0 0 .02" mass=".3"/>
  <geom type="box" size=".005 .005 .05" pos="0 .035 .09" mass=".01"/>
  <geom type="box" size=".005 .005 .05" pos="0 -.035 .09" mass=".01"/>
  <geom type="box" size=".005 .04 .005" pos="0 0 .145" mass=".01"/>
  <joint name="x" type="slide" axis="1 0 0" damping="5"/>
  <joint name="y" type="slide" axis="0 1 0" damping="5"/></body>"""


def block(x, y):
    return box("block", (x, y, 0.02), (0.025, 0.025, 0.02), 0.1)


def nail(axis, at, resists='frictionloss="8"'):
    """A board with a nail that goes in by 30 mm along the axis."""
    along = np.array(axis)
    ends = [" ".join(map(str, np.concatenate([-a * along, -b * along]))) for a, b in ((0, 0.04), (0.04, 0.045))]
    joint = f'<joint name="in" type="slide" axis="{" ".join(map(str, axis))}" range="0 .03" {resists}/>'
    geoms = f'<geom type="cylinder" fromto="{ends[0]}" size=".003" contype="0" conaffinity="0" mass=".02"/>'
    geoms += f'<geom type="cylinder" fromto="{ends[1]}" size=".012" mass=".1"/>'
    board = f'<geom type="box" size=".05 .05 .05" pos="{" ".join(map(str, 0.05 * along))}"/>'
    return f'<body name="board" pos="{at}">{board}<body name="nail">{joint}{geoms}</body></body>'


def only_the_tool_touched(record, name, tool):
    return touched(record, name) - {"world"} == {tool}


@ROBOTS
def test_a_block_is_pushed_with_a_stick(tmp_path, robot):
    task = aimed((0.5, 0.2, 0.02), pick("stick"), call("push_with", object="block", target=AIM))
    record = ended(tmp_path, task, STICK, block(0.45, 0.02), robot=robot)
    assert record.data.body("block").xpos[:2] == pytest.approx((0.5, 0.2), abs=0.02)
    assert only_the_tool_touched(record, "block", "stick")


def test_a_hook_draws_in_what_the_hand_cannot_reach(tmp_path):
    bodies = HOOK, block(0.9, 0.05)
    assert run(tmp_path, aimed((0, 0, 0), pick("block")), *bodies).error.code == Code.OUT_OF_REACH
    (tmp_path / "hooked").mkdir()
    task = aimed((0.65, 0.05, 0.02), pick("hook"), call("pull_with", object="block", target=AIM))
    record = ended(tmp_path / "hooked", task, *bodies)
    assert record.data.body("block").xpos[:2] == pytest.approx((0.65, 0.05), abs=0.02)
    assert only_the_tool_touched(record, "block", "hook")


def test_a_body_on_slides_is_drawn_by_a_stick_through_its_loop(tmp_path):
    task = aimed((0.5, -0.05, 0.002), pick("stick"), call("pull_with", object="trolley", target=AIM))
    record = ended(tmp_path, task, STICK, TROLLEY)
    assert record.data.body("trolley").xpos[:2] == pytest.approx((0.5, -0.05), abs=0.02)


@ROBOTS
@pytest.mark.parametrize(("axis", "at"), [((0, 0, -1), "0.5 0.15 0.1"), ((0, 1, 0), "0.5 0.2 0.12")])
def test_a_nail_is_driven_in(tmp_path, robot, axis, at):
    task = aimed((0, 0, 0), pick("mallet"), call("strike", target="nail"))
    record = ended(tmp_path, task, MALLET, nail(axis, at), robot=robot)
    assert record.data.joint("in").qpos[0] > 0.025
    assert only_the_tool_touched(record, "nail", "mallet")


def test_a_nail_that_has_not_moved_is_not_at_a_shallow_depth(tmp_path):
    task = aimed((0, 0, 0), pick("mallet"), call("strike", target="nail", depth=0.004))
    record = ended(tmp_path, task, MALLET, nail((0, 0, -1), "0.5 0.15 0.1"))
    assert 0.002 < record.data.joint("in").qpos[0] < 0.006


def test_the_named_part_of_a_tool_does_the_work(tmp_path):
    task = aimed((0, 0, 0), pick("mallet"), call("strike", target="nail", tool_part="butt"))
    butt = '<geom name="butt" type="box" size=".01 .015 .015" pos="-.13 0 0" mass=".01"/></body>'
    record = ended(tmp_path, task, MALLET.replace("</body>", butt), nail((0, 1, 0), "0.5 0.2 0.12"))
    head = record.model.body("nail").geomadr[0] + 1
    met = {geom for each in record.contact_sets for pair in each.tolist() if head in pair for geom in pair}
    assert met == {head, record.model.geom("butt").id}


def test_a_nail_that_takes_more_than_the_budget_is_no_success(tmp_path):
    task = aimed((0, 0, 0), pick("mallet"), call("strike", target="nail", max_force=20))
    result = run(tmp_path, task, MALLET, nail((0, 0, -1), "0.5 0.15 0.1", 'frictionloss="200"'))
    assert result.status != "succeeded"
    assert result.error.code in (Code.JAMMED, Code.TOO_WEAK)


def test_what_would_spring_back_is_refused(tmp_path):
    task = aimed((0, 0, 0), pick("mallet"), call("strike", target="nail"))
    result = run(tmp_path, task, MALLET, nail((0, 0, -1), "0.5 0.15 0.1", 'stiffness="100" damping="5"'))
    assert (result.status, result.error.code) == ("refused", Code.UNSTABLE)


@pytest.mark.parametrize(
    ("calls", "cause"),
    [
        ([call("push_with", object="block", target=AIM)], "pick the tool first"),
        ([pick("stick"), call("pull_with", object="stick", target=AIM)], "on itself"),
        ([pick("stick"), call("push_with", object="block", target=AIM, part="handle")], "has no handle"),
        ([pick("stick"), call("strike", target="block")], "no mechanism"),
        ([pick("stick"), call("strike", target="nail", depth=0.05)], "deeper than"),
    ],
)
def test_what_makes_no_sense_is_bad_input(tmp_path, calls, cause):
    with pytest.raises(InputError, match=cause):
        run(tmp_path, aimed((0, 0, 0), *calls), STICK, block(0.5, 0), nail((0, 0, -1), "0.5 0.2 0.1"))


def boxes(*centers_and_halves):
    return ConvexSet(tuple(Polytope.around(CUBE * half + center) for center, half in centers_and_halves))


def test_the_inner_side_of_a_hook_is_a_face_and_the_end_of_its_shaft_under_the_crook_is_none():
    hook = boxes(((0, 0, 0), (0.2, 0.01, 0.01)), ((0.21, 0.025, 0), (0.01, 0.035, 0.01)))
    along = {(*face.point.round(3), round(face.normal[0])) for face in working_faces(hook) if abs(face.normal[0]) > 0.5}
    assert along == {(-0.2, 0, 0, -1), (0.2, 0.025, 0, -1), (0.22, 0.025, 0, 1)}


def test_a_frame_has_a_loop_only_as_seen_through_it():
    posts = [((0, y, 0), (0.005, 0.005, 0.05)) for y in (-0.03, 0.03)]
    frame = boxes(*posts, *(((0, 0, z), (0.005, 0.035, 0.005)) for z in (-0.05, 0.05)))
    (loop,) = loops(frame, np.eye(3)[:2])
    assert (*loop.mouth, *loop.inward, loop.width_m) == pytest.approx((-0.005, 0, 0, 1, 0, 0, 0.05), abs=0.002)
