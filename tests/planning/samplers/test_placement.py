"""Resting poses of a 40 mm cube, against the boxes that it is to rest on."""

from itertools import islice

import numpy as np
import pytest

from eisa.isa.errors import Code, Failure
from eisa.planning.destination import Destination
from eisa.planning.samplers.placement import sample_placements
from tests.executor.rig import CUBE, PLATE, box, crate
from tests.planning.given import group_in, holding


def positions(destination, *bodies):
    group = holding(group_in(CUBE, *bodies), "cube")
    return np.array([pose.position for pose in islice(sample_placements(group, group.load, destination), 60)])


def test_it_rests_on_the_top_and_the_middle_comes_first():
    found = positions(Destination("plate"), PLATE)
    assert found[:, 2] == pytest.approx(0.03, abs=5e-4)
    assert np.abs(found[:, :2] - (0.5, 0.15)).max() < 0.06
    assert found[0, :2] == pytest.approx((0.5, 0.15), abs=0.01)


def test_it_keeps_clear_of_what_is_there():
    table = box("table", (0.5, 0.2, 0.005), (0.12, 0.12, 0.005))
    found = positions(Destination("table"), table, box("vase", (0.5, 0.2, 0.06), (0.03, 0.03, 0.05), mass=0.3))
    assert len(found) == 60 and np.abs(found[:, :2] - (0.5, 0.2)).max(axis=1).min() > 0.05


def test_inside_a_crate_it_is_on_the_floor_between_the_walls():
    found = positions(Destination("crate", enclosed=True), crate("crate", 0.5, 0.2, 0.06, 0.08))
    assert found[:, 2] == pytest.approx(0.024, abs=5e-4)
    assert np.abs(found[:, :2] - (0.5, 0.2)).max() < 0.037


def test_a_crate_that_is_too_small_has_none():
    with pytest.raises(Failure) as caught:
        positions(Destination("crate", enclosed=True), crate("crate", 0.5, 0.2, 0.015, 0.08))
    assert caught.value.error.code == Code.NO_FREE_SPOT
