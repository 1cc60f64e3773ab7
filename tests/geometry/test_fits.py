import math

import numpy as np
import pytest

from eisa.geometry.fits import fits, least_engagement_m
from eisa.geometry.transform import UP, Transform, rotation_about
from tests.geometry.solids import part, socket, solid, tube

SQUARE_PEG = solid(part("box", (0.01, 0.01, 0.04)))
ROUND_PEG = solid(part("cylinder", (0.01, 0.01, 0.04)))


def heading_degrees(fit):
    rotation = fit.pose(0).rotation
    return round(math.degrees(math.atan2(rotation[1, 0], rotation[0, 0]))) % 360


def test_a_square_peg_goes_in_four_ways_by_either_end():
    found = fits(SQUARE_PEG, solid(*socket(4, 0.0205, 0.03)))
    assert sorted(map(heading_degrees, found)) == [0, 0, 90, 90, 180, 180, 270, 270]
    for fit in found:
        assert (fit.clearance_m, fit.full_m) == pytest.approx((0.00025, 0.03), abs=1e-6)
        assert fit.pose(0.03).position == pytest.approx([0, 0, 0.04])
        assert fit.inward == pytest.approx(-UP)


@pytest.mark.parametrize("sides, width", [(4, 0.0195), (16, 0.025), (4, 0.07)], ids=["narrow", "round", "loose"])
def test_a_square_peg_does_not_fit(sides, width):
    assert fits(SQUARE_PEG, solid(*socket(sides, width, 0.015))) == ()


def test_a_ring_goes_over_a_peg():
    found = fits(solid(*tube(8, 0.022, 0.01)), ROUND_PEG)
    assert found and all(fit.over and fit.depths.seat_m == math.inf for fit in found)
    assert [fit.engagement_m(fit.pose(0.004)) for fit in found] == pytest.approx([0.004] * len(found))


def test_round_prongs_go_in_only_together_and_up_to_the_shoulder():
    prongs = [part("cylinder", (0.002, 0.002, 0.01), (side * 0.01, 0, -0.01)) for side in (-1, 1)]
    plug = solid(part("box", (0.018, 0.008, 0.015), (0, 0, 0.015)), *prongs)
    rails = [part("box", (0.04, 0.02, 0.015), (0, side * 0.0225, 0)) for side in (-1, 1)]
    webs = [part("box", (half, 0.003, 0.015), (x, 0, 0)) for half, x in ((0.0075, 0), (0.02, -0.0325), (0.02, 0.0325))]
    outlet = solid(*rails, *webs)
    found = fits(plug, outlet)
    assert found
    for fit in found:
        assert fit.full_m == pytest.approx(0.02)
        assert heading_degrees(fit) in (0, 180)


def test_a_peg_that_lies_across_the_hole_or_stands_beside_it_is_not_engaged():
    found = fits(SQUARE_PEG, solid(*socket(4, 0.024, 0.03)))
    across = Transform(np.array([0, 0, 0.04]), rotation_about(np.array([1.0, 0, 0]), math.pi / 2))
    for pose in (across, Transform.of((0.035, 0, 0.04)), Transform.of((0, 0, 0.0701))):
        assert max(fit.engagement_m(pose) for fit in found) == 0


def test_a_shallow_recess_does_not_count_beside_a_deep_hole():
    board = solid(*tube(4, 0.022, 0.04), *tube(4, 0.04, 0.005, (0, 0, 0.04)), part("box", (0.05, 0.05, 0.005)))
    found = fits(SQUARE_PEG, board)
    assert {round(least_engagement_m(fit, found), 4) for fit in found} == {0.0175}
