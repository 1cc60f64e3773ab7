"""Support and containment, on boxes whose answers are plain."""

import math

import numpy as np
import pytest

from eisa.geometry import support
from eisa.geometry.convex import CUBE, ConvexSet, Polytope
from eisa.geometry.support import Body
from eisa.geometry.transform import Transform, angle_between, rotation_about, tilt_between

X, Y, Z = np.eye(3)


def slab(size, center=(0, 0, 0)):
    return Polytope.around(CUBE * size / 2 + center)


def box(size, x=0.0, bottom=0.0, mass_offset_m=(0, 0, 0)):
    return Body(ConvexSet((slab(size),)), Transform.of((x, 0, bottom + size[2] / 2)), mass_offset_m)


def cube(x=0.0, bottom=0.0):
    return box((0.04, 0.04, 0.04), x, bottom)


def open_box(side=0.2, height=0.1, bottom=0.0, walls=4):
    """Its floor and its walls are 10 mm thick, and its origin is in the middle of its underside."""
    offset = side / 2 - 0.005
    sides = [slab((0.01, side, height), (sign * offset, 0, height / 2)) for sign in (1, -1)]
    sides += [slab((side, 0.01, height), (0, sign * offset, height / 2)) for sign in (1, -1)]
    return Body(ConvexSet((slab((side, side, 0.01), (0, 0, 0.005)), *sides[:walls])), Transform.of((0, 0, bottom)))


TABLE = box((1, 1, 0.1), bottom=-0.1)


def test_a_point_drops_to_the_nearest_body_under_it():
    points = np.array([[0, 0, 0.1], [0.3, 0, 0.1], [2, 0, 0.1]])
    assert support.drops_m(points, [TABLE, cube()]) == pytest.approx([0.06, 0.1, math.inf])
    assert support.drops_m(points, []).tolist() == [math.inf] * 3


def test_a_sunken_point_has_a_negative_drop():
    assert support.drops_m(-0.002 * Z[None], [TABLE], sunk_m=0.005) == pytest.approx([-0.002])


def test_a_drop_onto_a_slope_is_vertical():
    ramp = Body(ConvexSet((slab((1, 1, 0.2), (0, 0, -0.1)),)), Transform(np.zeros(3), rotation_about(Y, math.pi / 4)))
    assert support.drops_m(0.1 * X[None], [ramp]) == pytest.approx([0.1])


def test_a_body_drops_by_its_height_even_onto_a_post_between_its_corners():
    assert support.drop_m(cube(bottom=0.25), [TABLE]) == pytest.approx(0.25)
    assert support.drop_m(cube(bottom=0.25), [TABLE, box((0.01, 0.01, 0.2))]) == pytest.approx(0.05)
    assert support.drop_m(cube(x=2), [TABLE]) == math.inf


@pytest.mark.parametrize(
    ("x", "bottom", "rests"),
    [(0, 0, True), (0, 0.002, True), (0, -0.001, True), (0, 0.004, False), (0.49, 0, True), (0.51, 0, False)],
)
def test_a_cube_rests_on_a_table_if_it_touches_and_its_center_is_over_it(x, bottom, rests):
    assert support.rests_on(cube(x, bottom), TABLE) is rests


def test_a_table_does_not_rest_on_its_load():
    assert not support.rests_on(TABLE, cube())


def test_a_stack_is_followed_up_and_down():
    bodies = {"top": cube(bottom=0.04), "aside": cube(x=0.2), "base": cube(), "table": TABLE}

    def is_on(upper, lower):
        return support.rests_on(bodies[upper], bodies[lower])

    assert support.supported_objects("base", bodies, is_on) == ["top"]
    assert support.supported_objects("table", bodies, is_on) == ["aside", "base", "top"]
    assert support.supports_beneath("top", {"top": "base", "base": "table"}.get) == ["base", "table"]


def test_two_that_lean_on_each_other_end_the_walk():
    assert support.supports_beneath("a", {"a": "b", "b": "a"}.get) == ["b"]
    assert support.supported_objects("a", "ab", lambda upper, lower: True) == ["b"]


def test_the_underside_of_an_arch_follows_its_opening():
    parts = (slab((0.3, 0.1, 0.02), (0, 0, 0.11)), *(slab((0.04, 0.1, 0.1), (x, 0, 0.05)) for x in (-0.13, 0.13)))
    points = Body(ConvexSet(parts), Transform.of()).underside(11)
    points = points[(np.abs(points[:, :2]) < (0.149, 0.049)).all(axis=1)]
    assert len(points) == 81
    assert points[:, 2] == pytest.approx(np.where(np.abs(points[:, 0]) > 0.11, 0, 0.1))


def test_the_support_margin_is_the_distance_to_the_polygons_edge():
    feet = CUBE * (0.1, 0.05, 0)
    assert support.support_margin_m(feet, Z) == pytest.approx(0.05)
    assert support.support_margin_m(feet, 0.13 * X) == pytest.approx(-0.03)
    assert support.support_margin_m(np.empty((0, 3)), Z) == -1


def test_static_margins_shrink_with_an_overhang_and_an_offset_mass():
    assert support.static_margins(cube(), [TABLE]) == pytest.approx((0.02, math.pi / 4))
    assert support.static_margins(cube(x=0.49), [TABLE])[0] == pytest.approx(0.01, abs=0.002)
    assert support.static_margins(cube(x=0.51), [TABLE])[0] < 0
    assert support.static_margins(cube(bottom=0.01), [TABLE])[0] == -1
    lopsided = box((0.04, 0.04, 0.04), mass_offset_m=(0.015, 0, 0))
    assert support.static_margins(lopsided, [TABLE])[0] == pytest.approx(0.005)


@pytest.mark.parametrize(
    ("body", "container", "share"),
    [
        (cube(bottom=0.01), open_box(), 1),
        (box((0.04, 0.04, 0.3), bottom=0.01), open_box(), 1),  # though it stands out
        (cube(bottom=0.096), open_box(), 0),  # not deep enough under the rim
        (cube(x=0.15), open_box(), 0),
        (cube(bottom=0.01), open_box(walls=3), 7 / 8),
        (cube(bottom=0.01), open_box(walls=0), 0),
        (cube(bottom=0.01), box((0.2, 0.2, 0.1)), 0),  # within its material
    ],
)
def test_containment_is_the_share_of_sides_with_a_wall(body, container, share):
    assert support.containment(body, container) == share


def test_a_container_holds_by_its_pose_and_not_by_its_frame():
    frame = Transform(np.array([0.1, 0.2, 0.3]), rotation_about(X + Y, 1.1))
    container = Body(open_box().shape.moved(frame), frame.inverse())
    assert support.containment(cube(bottom=0.01), container) == 1
    upside_down = Body(open_box().shape, Transform(0.1 * Z, rotation_about(X, math.pi)))
    assert support.containment(cube(), upside_down) == 0


def test_the_smallest_container_counts():
    others = {"crate": open_box(0.4, 0.2), "cup": open_box(0.1, 0.08, bottom=0.01), "table": TABLE}
    assert support.smallest_container(cube(bottom=0.02), others) == "cup"
    assert support.smallest_container(cube(x=0.12, bottom=0.01), others) == "crate"
    assert support.smallest_container(cube(x=0.3), others) is None


@pytest.mark.parametrize(
    ("body", "bearer"),
    [
        (cube(x=0.3), "table"),
        (cube(x=0.3, bottom=0.007), "table"),  # as cameras may see it
        (cube(x=0.3, bottom=0.02), None),
        (cube(bottom=0.01), "bin"),
        (box((0.3, 0.3, 0.01), bottom=0.1), "bin"),  # a lid, on the rim
    ],
)
def test_the_direct_support_is_the_nearest_below(body, bearer):
    assert support.direct_support(body, {"table": TABLE, "bin": open_box()}, None, loose=True) == bearer


def test_a_fixture_may_float_a_little_over_a_wide_surface():
    assert support.surface_under_fixture(cube(bottom=0.03), {"table": TABLE}) == "table"
    assert support.surface_under_fixture(cube(bottom=0.06), {"table": TABLE}) is None
    assert support.surface_under_fixture(cube(bottom=0.07), {"block": cube()}) is None


def test_a_turn_about_the_vertical_is_no_tilt_but_shifts_the_corners():
    start = rotation_about(X, 0.7)
    assert tilt_between(start, rotation_about(Z, 1) @ start) == pytest.approx(0, abs=1e-7)
    assert angle_between(start, rotation_about(Z, 1) @ start) == pytest.approx(1)
    assert tilt_between(start, rotation_about(Y, 0.3) @ start) == pytest.approx(0.3)
    turned = Transform(np.zeros(3), rotation_about(Z, math.pi / 2))
    assert cube().shape.shift_m(Transform.of(), turned) == pytest.approx(0.04)
