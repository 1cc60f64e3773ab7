"""A flat thing that is too wide for the jaws is slid over an edge, and picked up there."""

import numpy as np
import pytest

from eisa.geometry.convex import CUBE, ConvexSet, Polytope
from eisa.geometry.overhang import overhang_of
from eisa.geometry.support import Body
from eisa.geometry.transform import Transform
from eisa.isa.errors import Code
from tests.executor.rig import box
from tests.planning.runs import call, ended, run
from tests.program.phrases import pick, program

DESK = box("desk", (0.55, 0.25, 0.1), (0.2, 0.25, 0.1))
SLIDE = call("slide_to_edge", object="book")
FLAT = {
    "book": 'type="box" size=".06 .08 .008"',
    "disc": 'type="cylinder" size=".06 .004"',
}


def lying(shape, yaw_deg=20):
    height_m = 0.2 + float(FLAT[shape].split()[-1].strip('"'))
    geom = f'<geom {FLAT[shape]} mass=".1"/>'
    return f'<body name="book" pos="0.55 0.17 {height_m}" euler="0 0 {yaw_deg}"><freejoint/>{geom}</body>'


@pytest.mark.parametrize("task", [program(pick("book")), "pick up the book"], ids=["program", "sentence"])
def test_a_pick_slides_it_there_by_itself(tmp_path, task):
    assert ended(tmp_path, task, DESK, lying("book")).data.body("book").xpos[2] > 0.22


def test_with_no_edge_the_pick_is_refused(tmp_path):
    result = run(tmp_path, program(pick("book")), box("book", (0.5, 0, 0.008), (0.06, 0.08, 0.008), 0.1))
    assert (result.status, result.error.code) == ("refused", Code.NO_GRASP)
    assert "sliding it to an edge does not help" in result.error.message


@pytest.mark.parametrize("shape", FLAT)
@pytest.mark.parametrize("robot", ["panda", "ur5e", "xarm7"])
def test_over_an_edge_it_is_picked(tmp_path, robot, shape):
    record = ended(tmp_path, program(SLIDE, pick("book")), DESK, lying(shape), robot=robot)
    assert record.data.body("book").xpos[2] > 0.22


def test_the_edge_may_face_any_way(tmp_path):
    turned = f'<frame euler="0 0 115">{DESK}{lying("book")}</frame>'
    assert ended(tmp_path, program(SLIDE, pick("book")), turned, robot="xarm7").data.body("book").xpos[2] > 0.22


def test_left_there_it_overhangs_and_stays(tmp_path):
    record = ended(tmp_path, program(SLIDE), DESK, lying("disc"))
    x, y, z = record.data.body("book").xpos
    assert 0.012 < min(x - 0.35, y) < 0.06 - 0.025
    assert z == pytest.approx(0.204, abs=0.001)


@pytest.mark.parametrize(
    ("step", "bodies"),
    [
        (SLIDE, [box("book", (0.5, 0, 0.008), (0.06, 0.08, 0.008), 0.1)]),
        (call("slide_to_edge", object="book", overhang=0.055), [DESK, lying("disc")]),
    ],
    ids=["no edge", "would fall"],
)
def test_what_cannot_overhang_is_refused(tmp_path, step, bodies):
    result = run(tmp_path, program(step), *bodies)
    assert (result.status, result.error.code) == ("refused", Code.NO_FREE_SPOT)


@pytest.mark.parametrize(("x", "height_m", "expected_m"), [(0.18, 0.2, 0.03), (0.1, 0.2, None), (0.18, 0.02, None)])
def test_an_overhang_is_measured_square_to_the_edge_and_needs_air_below(x, height_m, expected_m):
    def slab(half, at):
        return Body(ConvexSet((Polytope.around(CUBE * half),)), Transform.of(at))

    supports = [slab((0.2, 0.2, height_m / 2), (0, 0, height_m / 2)), slab((1, 1, 0.1), (0, 0, -0.1))]
    found = overhang_of(slab((0.05, 0.07, 0.005), (x, 0, height_m + 0.005)), supports)
    assert (found and found.length_m) == pytest.approx(expected_m, abs=0.002)
    assert not found or np.allclose(found.outward, (1, 0, 0))
