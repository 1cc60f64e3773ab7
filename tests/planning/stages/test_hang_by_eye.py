"""Hanging a thing by its eye: whole runs that are judged again from their physics records."""

from itertools import pairwise

import pytest

from benchmarks import hanging
from benchmarks.insertion import block, tube
from eisa.api.config import RunConfig
from eisa.bench.outcome import measure
from tests.household import mug
from tests.planning.stages.test_insertion import outcome, scene
from tests.program.phrases import invoke

HANG = invoke("registered", call_id="eisa.hang", arguments={"target": "mate"})
DIE = '<body name="die" pos="0.5 -0.12 0.766"><freejoint/><geom type="box" size=".008 .008 .008"/></body>'


def paddle(eye_m):
    return block(0.02, 0.1, 0.02) + f'<frame pos="0 {0.054 + eye_m / 2} 0.007">{tube(8, eye_m, 0.006)}</frame>'


def hook(*points):
    """A post with a wire through these points, each as far out and as far up from where it begins."""
    ends = [f"{-out} 0 {0.28 + up}" for out, up in ((0, 0), *points)]
    wire = (f'<geom type="capsule" size="0.003" fromto="{a} {b}"/>' for a, b in pairwise(ends))
    return f'<frame pos="0.12 0 0">{block(0.02, 0.02, 0.3)}{"".join(wire)}</frame>'


@pytest.mark.parametrize(
    "points",
    [[(0.08, 0.01)], [(0.06, 0), (0.06, 0.025)], [(0.05, 0), (0.075, 0.025)]],
    ids=["peg", "square hook", "slanted hook"],
)
def test_a_thing_that_lies_is_hung_by_its_eye(tmp_path, points):
    result = outcome(tmp_path, scene(paddle(0.022), hook(*points)), HANG)
    assert (result.status, result.message) == ("succeeded", "")


def test_an_eye_that_is_narrower_than_the_hook_is_refused(tmp_path):
    assert outcome(tmp_path, scene(paddle(0.005), hook((0.08, 0.01))), HANG).status == "refused"


@pytest.mark.parametrize("kind", ["peg", "square", "curved"])
def test_a_mug_is_hung_by_its_handle(kind):
    result = hanging.episode(hanging.scene(kind, 0), "panda")
    assert (result.status, result.message) == ("succeeded", "")


def test_a_mug_that_shifts_as_a_linkage_lets_go_is_not_left_swinging():
    result = measure("hang_mug", RunConfig(robot="ur5e", seed=3))
    assert (result.status, result.message) == ("succeeded", "")


@pytest.mark.parametrize(
    ("part", "points", "more", "cause"),
    [
        (mug(), [(0.03, 0)], "", "room for it to hang clear"),
        (mug(), [(0.1, 0)], DIE, "'die' would fall"),
    ],
    ids=["short peg", "not empty"],
)
def test_a_mug_that_cannot_hang_is_refused_before_any_motion(tmp_path, part, points, more, cause):
    result = outcome(tmp_path, scene(part, hook(*points), more=more), HANG)
    assert result.status == "refused" and cause in result.message


@pytest.mark.slow
def test_a_mug_is_held_by_the_pads_alone_so_that_it_is_let_go_without_a_swing():
    assert measure("hang_mug", RunConfig(robot="xarm7", seed=12012)).status == "succeeded"
