"""Timed paths and stops keep to their limits, by finite differences of the commands."""

import numpy as np
import pytest

from eisa.executor.control.controller import Slowdown
from eisa.executor.control.trajectory import TrajectoryController
from eisa.planning.scene import PlanningScene
from eisa.retarget import Hold, time_scale
from eisa.retarget.action import MotionBounds
from tests.executor.rig import ARM, Bench

PERIOD_S = 0.02
LIMITS = [(0.8, 6, 150), (0.05, 6, 150), (0.8, 0.5, 150), (0.5, 3, 8), (0.8, 6, 0.3)]


@pytest.fixture(scope="module")
def rig():
    assembly = Bench().session.assembly
    arm, share = PlanningScene(assembly).arms[ARM], np.linspace(0, 1, 40)[:, None]
    path = arm.home + share * [1, 0.5, 0, 0.3, 0, 0, -1] + np.sin(np.pi * share) * [0, -0.3, 0.2, 0.4, 0, 0, 0]
    return arm, assembly.limbs[ARM].manipulator.arm, path


def timed(rig, limits):
    arm, figures, path = rig
    bounds = MotionBounds(v_max=limits[0], a_max=limits[1], j_max=limits[2], w_max=2.5, alpha_max=20)
    return time_scale(path, [arm.tool(joints) for joints in path], figures, bounds, PERIOD_S)


def peaks(arm, positions):
    track = np.pad([arm.tool(joints).position for joints in positions], ((3, 3), (0, 0)), "edge")
    return np.array([np.linalg.norm(np.diff(track, n, axis=0), axis=1).max() / PERIOD_S**n for n in (1, 2, 3)])


@pytest.mark.parametrize("limits", LIMITS)
def test_tg2c_a_timed_path_keeps_its_shape_and_its_limits_and_wastes_no_time(rig, limits):
    arm, figures, path = rig
    trajectory = timed(rig, limits)
    assert trajectory.positions.tobytes() == timed(rig, limits).positions.tobytes()
    share = (trajectory.positions[:, :1] - arm.home[0]) / 1
    assert trajectory.positions[:, 3] == pytest.approx(
        arm.home[3] + (0.3 * share + 0.4 * np.sin(np.pi * share))[:, 0], abs=1e-4
    )
    assert trajectory.positions[[0, -1]] == pytest.approx(path[[0, -1]])
    assert not trajectory.velocities[[0, -1]].any()
    assert (np.abs(trajectory.velocities) <= figures.max_joint_speed).all()
    assert 0.3 < (peaks(arm, trajectory.positions) / limits).max() < 1


def step(controller):
    controller.advance()
    return controller.position


@pytest.mark.parametrize("limits", LIMITS)
def test_a_stop_and_restart_at_any_moment_keeps_to_the_limits(rig, limits):
    arm, _, path = rig
    trajectory = timed(rig, limits)
    for moment in np.linspace(1, len(trajectory.positions) - 2, 9).astype(int):
        controller = TrajectoryController(path[0], PERIOD_S, trajectory.limits)
        controller.play(trajectory)
        sent = [step(controller) for _ in range(moment)]
        controller.stop(Slowdown.PAUSE)
        while not controller.at_rest:
            sent.append(step(controller))
        controller.resume(Slowdown.PAUSE)
        while controller.playing:
            sent.append(step(controller))
        assert (peaks(arm, sent) <= limits).all()
        assert sent[-1] == pytest.approx(path[-1])


def test_the_force_for_an_acceleration_and_the_acceleration_for_a_force_are_inverses():
    centred, offset = (Hold("bar", 0.5, 0.6, lever, lever / 2, 0.03) for lever in (0, 0.02))
    assert centred.needed_n() == pytest.approx(0.5 * 9.81 / (2 * 0.6))
    assert offset.needed_n() > 2 * centred.needed_n()
    for hold in (centred, offset):
        assert hold.acceleration_at(hold.needed_n(3)) == pytest.approx(3)
        assert hold.acceleration_at(0.9 * hold.needed_n()) < 0
