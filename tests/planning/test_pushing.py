"""Pushes with the fingertips, in runs whose physics records are stepped again."""

import numpy as np
import pytest

from eisa.bench.oracle.physics import Record
from eisa.isa.errors import Code, InputError
from tests.executor.rig import box
from tests.planning.runs import AIM, aimed, call, ended, run, touched

BLOCK = box("block", (0.5, -0.2, 0.02), (0.025, 0.025, 0.02), 0.2)
WALL = box("wall", (0.5, 0, 0.015), (0.06, 0.01, 0.015))
BALL = '<body name="ball" pos="0.5 -0.1 0.025"><freejoint/><geom size="0.025" mass="0.05"/></body>'
PUCK = """<body name="puck" pos="0.5 0 0.016"><geom type="box" size=".05 .05 .015" mass=".1"/>
  <joint name="x" type="slide" axis="1 0 0" range="-.15 .15" damping="2"/>
  <joint name="y" type="slide" axis="0 1 0" range="-.15 .15" damping="2"/></body>"""


def pushed(name, to, **arguments):
    return aimed(to, call("push", object=name, target=AIM, **arguments))


def pitted(depth_m):
    """A platform of this height, with a square hole of 0.12 m about (0.5, 0.1)."""
    slabs = [(0.5, -0.13, 0.2, 0.17), (0.5, 0.23, 0.2, 0.07), (0.37, 0.1, 0.07, 0.06), (0.63, 0.1, 0.07, 0.06)]
    geoms = "".join(f'<geom type="box" pos="{x} {y} 0" size="{a} {b} {depth_m}"/>' for x, y, a, b in slabs)
    return f'<body name="platform">{geoms}</body>', box("block", (0.5, -0.1, depth_m + 0.02), mass=0.1)


@pytest.mark.parametrize("robot", ["panda", "ur5e"])
def test_a_block_goes_round_a_wall_without_touching_it(tmp_path, robot):
    record = ended(tmp_path, pushed("block", (0.5, 0.2, 0.02)), BLOCK, WALL, robot=robot)
    assert record.data.body("block").xpos == pytest.approx((0.5, 0.2, 0.02), abs=0.02)
    assert not touched(record, "wall")


def test_a_block_drops_into_a_hole(tmp_path):
    record = ended(tmp_path, pushed("block", (0.5, 0.1, 0.02), tolerance=0.05), *pitted(0.03))
    assert record.data.body("block").xpos[2] == pytest.approx(0.02, abs=0.002)


def test_a_body_on_two_slides_is_pushed_along_both(tmp_path):
    record = ended(tmp_path, pushed("puck", (0.42, 0.1, 0.016)), PUCK)
    assert record.data.body("puck").xpos[:2] == pytest.approx((0.42, 0.1), abs=0.02)


def test_a_named_part_goes_to_the_target_in_place_of_the_origin(tmp_path):
    tab = '<site name="tab" size=".012" pos=".035 0 .015"/></body>'
    record = ended(tmp_path, pushed("puck", (0.5, 0.1, 0.016), part="tab"), PUCK.replace("</body>", tab))
    assert record.data.site("tab").xpos[:2] == pytest.approx((0.5, 0.1), abs=0.02)


def test_what_stands_against_a_wall_is_dragged_by_its_top(tmp_path):
    walls = box("back", (0.5, -0.07, 0.04), (0.3, 0.015, 0.04)), box("side", (0.57, 0, 0.04), (0.015, 0.3, 0.04))
    record = ended(tmp_path, pushed("puck", (0.42, 0.1, 0.016)), PUCK, *walls)
    assert record.data.body("puck").xpos[:2] == pytest.approx((0.42, 0.1), abs=0.02)


def test_a_ball_is_rolled_up_to_a_backstop(tmp_path):
    backstop = box("backstop", (0.5, 0.14, 0.03), (0.1, 0.01, 0.03))
    run(tmp_path, pushed("ball", (0.5, 0.1, 0.025), tolerance=0.04), BALL, backstop)
    assert touched(Record(tmp_path / "run"), "backstop") == {"ball"}


def test_a_sentence_has_it_pushed_to_the_free_part_of_a_region(tmp_path):
    zone = '<site name="drop_zone" type="box" pos="0.5 0.15 0.002" size="0.09 0.09 0.002"/>'
    stone = box("stone", (0.5, 0.15, 0.01), (0.015, 0.015, 0.01), 0.05)
    record = ended(tmp_path, "push the block into the drop zone", BLOCK, stone, zone)
    assert np.abs(record.data.body("block").xpos[:2] - (0.5, 0.15)).max() < 0.09
    assert touched(record, "stone") == {"world"}


@pytest.mark.parametrize(
    ("task", "bodies", "code", "cause"),
    [
        (pushed("block", (0.5, 0, 0.02)), (BLOCK, WALL), Code.GOAL_IN_COLLISION, "would hit 'wall'"),
        (pushed("block", (0.5, 0.1, 0.02), tolerance=0.05), pitted(0.15), Code.UNSTABLE, "would drop 0.150 m"),
        (pushed("puck", (0.5, 0.25, 0.016)), (PUCK,), Code.NO_FREE_SPOT, "at the end of its slides"),
        (pushed("ball", (0.5, 0.1, 0.025)), (BALL,), Code.UNSTABLE, "no rolling friction"),
        (
            pushed("pin", (0.5, 0.1, 0.06)),
            (box("pin", (0.5, -0.1, 0.06), (0.004, 0.004, 0.06), 0.05),),
            Code.UNSTABLE,
            "and tip it",
        ),
    ],
    ids=["blocked goal", "deep hole", "end of travel", "no backstop", "would tip"],
)
def test_a_push_that_cannot_end_well_is_refused_before_any_motion(tmp_path, task, bodies, code, cause):
    result = run(tmp_path, task, *bodies)
    assert (result.status, result.error.code) == ("refused", code)
    assert cause in result.error.message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"object": "block", "target": "block"}, "to itself"),
        ({"object": "wall", "target": "block"}, "pushed"),
        ({"object": "block", "target": AIM, "inside": True}, "and not a pose"),
    ],
)
def test_what_makes_no_sense_is_bad_input(tmp_path, arguments, cause):
    with pytest.raises(InputError, match=cause):
        run(tmp_path, aimed((0, 0, 0), call("push", **arguments)), BLOCK, WALL)
