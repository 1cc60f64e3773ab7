"""Letting a bowl go into another of its size, where a finger has no room between the two."""

import pytest

from eisa.api.config import RunConfig
from eisa.bench.outcome import measure

pytestmark = pytest.mark.slow


def test_a_thick_finger_takes_a_bowl_by_the_rim_so_that_it_falls_straight_in():
    assert measure("stack_bowls", RunConfig(robot="xarm7", seed=6001)).status == "succeeded"


def test_an_arm_that_reaches_few_of_the_second_best_grasps_finds_one():
    assert measure("stack_bowls", RunConfig(robot="so101", seed=6001)).status == "succeeded"


def test_pads_that_meet_at_their_heels_do_not_close_on_a_thin_wall():
    assert measure("stack_bowls", RunConfig(robot="stretch", seed=6001)).status == "refused"


def test_the_hand_keeps_room_for_a_bowl_that_lies_askew_to_right_itself():
    assert measure("stack_bowls", RunConfig(robot="panda", seed=12015)).status == "succeeded"
