"""A base on two wheels that rolls along while its arm works by contact."""

import numpy as np
import pytest

from tests.executor.opcodes.test_exert import by_handle, exert, joint, let_go
from tests.executor.rig import Bench, box, region
from tests.tasks.variants import Stated, outcome_of

pytestmark = pytest.mark.slow

DRAWER = """<body name="drawer" pos="0.2 -0.7 0.8" euler="0 0 -40">
  <joint name="slide" type="slide" axis="-1 0 0" range="0 0.2" damping="10" frictionloss="3"/>
  <geom type="box" size="0.1 0.1 0.04" mass="0.6"/>
  <geom name="handle" type="capsule" size="0.008" fromto="-0.18 -0.05 0 -0.18 0.05 0" mass="0.03"/></body>"""
PULL = exert("drawer", "pull", joint("drawer", "slide", "mm", minimum=150), (-1, 1, 0))
NO_GO = {"safety": {"workspace": {"prohibited": [region((-0.47, 0, 0.1), (0.3, 0.6, 0.2))]}}}


def rolled_m(bench):
    return (
        np.array([tick.observation.base.position[:2] for tick in bench.ticks])
        - bench.ticks[0].observation.base.position[:2]
    )


def test_it_rolls_along_with_a_drawer_that_its_arm_cannot_follow():
    bench = Bench(DRAWER, robot="stretch")
    bench.succeed(*by_handle(PULL), *let_go("drawer"))
    assert bench.data.joint("slide").qpos[0] > 0.15
    along_m, aside_m = rolled_m(bench).T
    assert along_m.min() < -0.03 and np.ptp(along_m) > 0.1 and np.ptp(aside_m) < 0.005


@pytest.mark.parametrize(("bodies", "more"), [([box("kerb", (-0.46, 0, 0.1), (0.15, 0.3, 0.1))], {}), ([], NO_GO)])
def test_it_finds_a_way_that_does_not_back_into_an_obstacle_or_a_prohibited_region(bodies, more):
    bench = Bench(DRAWER, *bodies, robot="stretch")
    bench.succeed(*(each | more for each in by_handle(PULL)))
    assert rolled_m(bench)[:, 0].min() > -0.002


def test_it_stops_when_something_gets_behind_it():
    bench = Bench(DRAWER, box("crate", (-2, 0, 0.1), (0.1, 0.1, 0.1), 50), robot="stretch")
    *_, pull = bench.start(*by_handle(PULL))
    bench.until(lambda: bench.data.joint("slide").qpos[0] > 0.01)
    bench.shift("crate", (2 + bench.ticks[-1].observation.base.position[0] - 0.42, 0, 0))
    bench.finish()
    assert bench.error(pull).code == "SAFETY.COLLISION" and "crate" in bench.error(pull).message


def test_a_pause_stops_the_base_too_and_the_work_goes_on_after_it():
    bench = Bench(DRAWER, robot="stretch")
    *_, pull = bench.start(*by_handle(PULL))
    bench.until(lambda: bench.data.joint("slide").qpos[0] > 0.05)
    bench.executor.pause(pull)
    bench.tick(100)
    assert np.ptp(rolled_m(bench)[-50:], axis=0).max() < 0.001
    bench.executor.resume(pull)
    bench.finish()
    assert bench.state(pull) == "SUCCEEDED"


@pytest.mark.parametrize(
    ("task", "objects"),
    [
        ("open_drawer", {"chest": Stated((-0.009, -0.149), 12, 1.1)}),
        ("drive_screw", {"holder": Stated((0.02, 0.033), 161), "workpiece": Stated((0.031, -0.043), 127)}),
    ],
)
def test_work_that_takes_a_sixth_joint_is_done(tmp_path, task, objects):
    assert outcome_of(tmp_path, task, "stretch", **objects) == ("succeeded", "")
