"""Antipodal grasps, against the faces of simple shapes."""

from itertools import islice

import numpy as np
import pytest

from eisa.geometry.region import Zone
from eisa.geometry.transform import UP, Transform
from eisa.isa.errors import Code, Failure
from eisa.planning.samplers.antipodal import sample_antipodal_grasps
from eisa.planning.samplers.protocols import GraspQuery
from tests.executor.rig import box
from tests.planning.given import group_in


def grasps(half, approach=-UP, **query):
    """Of a box that stands square, so that its frame has the world's axes."""
    group = group_in(box("bar", (0.5, 0, half[2]), half, mass=0.1))
    return list(islice(sample_antipodal_grasps(group, GraspQuery("bar", approach, **query)), 200))


def test_the_jaws_close_square_on_the_only_faces_that_fit():
    found = grasps((0.06, 0.015, 0.05))
    assert len(found) > 10
    for grasp in found:
        assert abs(grasp.tool.rotation[1, 1]) == pytest.approx(1)
        assert (grasp.width_m, grasp.contact[1]) == pytest.approx((0.03, 0), abs=1e-4)


def test_the_best_is_from_above_and_over_the_center_of_mass():
    best = grasps((0.06, 0.015, 0.02))[0]
    assert best.tool.rotation[:, 2] == pytest.approx(-UP, abs=1e-6)
    assert best.contact[:2] == pytest.approx((0, 0), abs=1e-6)


def test_a_preferred_approach_comes_first():
    assert grasps((0.02, 0.02, 0.08), np.array([1.0, 0, 0]))[0].tool.rotation[0, 2] > 0.95


def test_a_grasp_by_an_end_leaves_the_middle_free():
    assert abs(grasps((0.08, 0.015, 0.02), by_an_end=True)[0].contact[0]) > 0.04


def test_both_pads_keep_within_an_allowed_zone():
    end = Zone(Transform.of((0.56, 0, 0.02)), np.array([0.015, 0.05, 0.05]), 0)
    along = [grasp.contact[0] for grasp in grasps((0.08, 0.015, 0.02), zones=[end])]
    assert 0.0449 < min(along) <= max(along) < 0.0751


def test_what_is_too_wide_is_refused_with_its_width():
    with pytest.raises(Failure) as caught:
        grasps((0.05, 0.06, 0.07))
    assert (caught.value.error.code, caught.value.error.details["width_m"]) == (Code.TOO_WIDE, pytest.approx(0.1))
