"""The stages of a pick."""

import numpy as np
import pytest

from eisa.isa.errors import Code, Failure
from eisa.planning.search import search
from eisa.planning.stages.lift import Lift
from eisa.planning.stages.place import Place
from tests.executor.rig import CUBE, box, q, toward
from tests.planning.given import carry, group_in, holding, last_solution, pick, tool_track


def walls(x, y, axis, apart_m, height_m=0.1):
    """Two long walls, one on each side of a point along this axis."""
    half = (0.003, 0.15, height_m / 2) if axis == 0 else (0.15, 0.003, height_m / 2)
    centers = (np.array([x, y, height_m / 2]) + np.eye(3)[axis] * side * apart_m / 2 for side in (-1, 1))
    return [box(f"wall{index}", center, half) for index, center in enumerate(centers)]


def test_the_hand_travels_to_a_standoff_and_goes_straight_in():
    group = group_in(CUBE)
    chosen, (closed,) = search(pick("cube"), group)
    assert chosen[-1].segments[-1].phase == "transit"
    (line,) = tool_track(closed, "approach")
    assert line[:, :2] == pytest.approx(np.tile((0.5, -0.15), (len(line), 1)), abs=1e-3)
    assert line[0, 2] - line[-1, 2] == pytest.approx(0.1, abs=1e-3)
    assert (closed.after.load.entity, closed.after.load.grasp.width_m) == ("cube", pytest.approx(0.04))


@pytest.mark.parametrize("axis", [0, 1])
def test_between_walls_the_jaws_close_along_them(axis):
    group = holding(group_in(CUBE, *walls(0.5, -0.15, axis, 0.055, 0.04)), "cube")
    assert abs(group.tool.rotation[1 - axis, 1]) > 0.99


@pytest.mark.parametrize("axis", [0, 1])
def test_the_grasp_suits_the_slot_that_the_object_goes_into(axis):
    slot = box("pad", (0.5, 0.2, 0.001), (0.025, 0.025, 0.001)), *walls(0.5, 0.2, axis, 0.058, 0.04)
    place = carry(Place, "cube", toward("on", "pad"), keep_heading=True)
    assert abs(last_solution(group_in(CUBE, *slot), pick("cube", place)).after.tool.rotation[1 - axis, 1]) > 0.99


def test_what_is_out_of_reach_is_refused_with_the_shortfall():
    with pytest.raises(Failure) as caught:
        holding(group_in(box("cube", (1.5, 0, 0.02), mass=0.1)), "cube")
    error = caught.value.error
    assert (error.code, error.details["entity"], error.details["gave_up"]) == (Code.OUT_OF_REACH, "cube", False)
    assert 0.5 < error.details["shortfall_m"] < 0.7


def test_a_lift_takes_along_what_rests_on_the_object():
    tray = box("tray", (0.5, 0, 0.015), (0.06, 0.03, 0.015), mass=0.2)
    crumb = box("crumb", (0.54, 0, 0.035), (0.008, 0.008, 0.005), mass=0.01)
    lift = carry(Lift, "tray", toward("lifted", "tray"), travel=q(0.1, "m"))
    poses = last_solution(group_in(tray, crumb), pick("tray", lift)).after.state.poses
    assert (poses["tray"].position[2], poses["crumb"].position[2]) == pytest.approx((0.115, 0.135), abs=1e-3)
