import numpy as np
import pytest

from eisa.geometry.holes import holes, through_holes
from eisa.geometry.transform import Transform, rotation_about
from tests.geometry.solids import part, socket, solid, tube

ASKEW = Transform(np.array([0.1, -0.2, 0.05]), rotation_about(np.array([1.0, 2, 0.5]), 0.8))


@pytest.mark.parametrize("sides", [4, 6, 16])
def test_a_hole_is_found_whichever_way_it_lies_in_its_frame(sides):
    (hole,) = (hole for hole in holes(solid(*socket(sides, 0.02, 0.03)).moved(ASKEW)) if hole.kind == "hole")
    assert (hole.width_m, hole.length_m) == pytest.approx((0.02, 0.03), abs=1e-6)
    assert abs(hole.axis @ ASKEW.rotation[:, 2]) == pytest.approx(1)


def test_a_ring_can_be_passed_through_and_a_socket_cannot():
    (passage,) = through_holes(solid(*tube(8, 0.02, 0.006)).moved(ASKEW))
    assert passage.center == pytest.approx(ASKEW.apply(np.array([0, 0, 0.003])), abs=1e-4)
    assert (passage.radius_m, passage.depth_m) == pytest.approx((0.01, 0.006), abs=2e-4)
    assert through_holes(solid(*socket(8, 0.02, 0.03))) == ()


def test_two_walls_make_a_slot_and_a_corner_does_not():
    floor = part("box", (0.05, 0.05, 0.005))
    walls = [part("box", (0.04, 0.005, 0.03), (0, side * 0.02, 0.035)) for side in (-1, 1)]
    slots = {(round(slot.width_m, 6), round(slot.length_m, 6), slot.floored) for slot in holes(solid(floor, *walls))}
    assert slots == {(0.03, 0.06, False), (0.03, 0.08, True)}
    assert holes(solid(floor, walls[0])) == ()
