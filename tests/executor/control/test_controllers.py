"""The controllers under their manager, with no instruction above them."""

import numpy as np
import pytest

from eisa.executor.control.controller import Slowdown
from eisa.retarget.action import TactileTarget
from tests.executor.rig import ARM, Bench

CLOSE = TactileTarget(gap_m=0.04, contact=True)


def started(robot="panda"):
    bench = Bench(robot=robot)
    bench.tick()
    return bench, bench.executor._manager


def test_the_strictest_slowdown_counts_until_each_is_lifted():
    _, manager = started()
    arm = manager.arms[ARM]
    arm.slow(Slowdown.EFFORT, 0.5)
    manager.stop(ARM, Slowdown.PAUSE)
    assert arm.wanted_rate == 0
    manager.resume(ARM, Slowdown.PAUSE)
    assert arm.wanted_rate == 0.5
    manager.reset(ARM)
    assert arm.wanted_rate == 1


def test_closing_jaws_go_on_through_a_pause_freeze_for_a_person_and_slacken_at_an_ending():
    bench, manager = started()
    gripper = manager.grippers[ARM]
    gripper.begin(CLOSE, 40, now_s=0)
    bench.tick(10)
    gap_m = manager.world.gap_m(ARM)
    manager.stop(ARM, Slowdown.PAUSE)
    assert (gripper.update(), manager.at_rest(ARM)) == ((0, 40), False)
    manager.stop(ARM, Slowdown.PERSON)
    assert (gripper.update(), manager.at_rest(ARM)) == ((gap_m, 40), True)
    manager.resume(ARM, Slowdown.PERSON)
    assert gripper.update() == (0, 40)
    manager.stop(ARM, Slowdown.ENDING)
    assert gripper.update().gap_m == pytest.approx(gap_m + 0.003)
    assert manager.at_rest(ARM)


def test_a_base_has_no_gripper_and_is_sent_nothing_at_rest():
    bench, manager = started("panda_mobile")
    assert (list(manager.controllers), list(manager.grippers)) == ([ARM, "base"], [ARM])
    assert bench.ticks[-1].command.controllers == {}


def test_a_bases_heading_differs_by_the_shorter_way_round():
    _, manager = started("panda_mobile")
    difference = manager.world.groups["base"].difference(np.array([1, 0, -3.1 * 0.3]), np.array([0, 0, 3.1 * 0.3]))
    assert difference == pytest.approx([1, 0, (2 * np.pi - 6.2) * 0.3])
