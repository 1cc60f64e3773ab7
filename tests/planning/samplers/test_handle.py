"""Grasps of a drawer's bar."""

from itertools import islice

import numpy as np
import pytest

from eisa.planning.samplers.handle import handle_approach, sample_handle_grasps, sample_slanted_grasps
from eisa.planning.samplers.protocols import GraspQuery
from tests.planning.given import group_in

DRAWER = """<body name="drawer" pos="0.6 0 0.2"><joint name="slide" type="slide" axis="-1 0 0" range="0 0.2"/>
  <geom type="box" size=".1 .12 .05"/><geom name="handle" type="box" size=".006 .05 .006" pos="-.14 0 0"/></body>"""


def grasps(sampler):
    group = group_in(DRAWER)
    return list(islice(sampler(group, GraspQuery("drawer", handle_approach(group, "drawer"))), 30))


def test_the_hand_comes_from_above_and_against_the_way_that_it_opens():
    assert handle_approach(group_in(DRAWER), "drawer") == pytest.approx(np.array([1, 0, -1]) / 2**0.5)


def test_the_bar_is_grasped_and_not_the_box():
    found = grasps(sample_handle_grasps)
    assert [grasp.contact[0] for grasp in found] == pytest.approx([-0.14] * 30, abs=0.0061)
    assert found[0].width_m == pytest.approx(0.012)


def test_a_slanted_grasp_spans_the_edges_of_the_bar():
    best = grasps(sample_slanted_grasps)[0]
    slant_rad = np.radians(22)
    assert best.width_m == pytest.approx(0.012 * (np.cos(slant_rad) + np.sin(slant_rad)))
