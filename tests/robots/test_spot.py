"""Spot has its maker's motors, and works with its claw."""

import numpy as np
import pytest

import eisa
from eisa.geometry.transform import UP
from eisa.model.assembly import rig_of
from eisa.planning.samplers.antipodal import sample_antipodal_grasps
from eisa.planning.samplers.protocols import GraspQuery
from eisa.robots import load_robot
from tests.executor.rig import Bench, box, node, pick
from tests.planning.given import group_in

HIP_NM = 51 * 0.88
KNEE_NM = 100.4  # within 0.45 rad of its strongest angle
MAKERS_NM = [HIP_NM, HIP_NM, KNEE_NM] * 4 + [101 * 0.89] * 3 + [101 * 0.23] * 3
CLAW_NM = 56.55 * 0.2


def test_no_motor_is_stronger_than_the_makers():
    rig = rig_of(load_robot("spot"))
    *joints, claw = np.abs(rig.model.actuator_forcerange).max(axis=1)
    assert rig.model.actuator_forcelimited.all()
    assert np.all(joints <= np.array(MAKERS_NM))
    assert claw * abs(rig.model.wrap_prm[0]) <= CLAW_NM


@pytest.mark.parametrize("half_m", [0.012, 0.02, 0.03])
def test_the_claw_takes_a_cube_from_the_floor_at_the_first_try(half_m):
    bench = Bench(box("cube", (0.75, 0.1, half_m), (half_m,) * 3, mass=0.1), robot="spot")
    bench.succeed(*pick())
    assert bench.ticks[-1].observation.poses["cube"].position[2] > half_m + 0.04
    assert not bench.kinds("RECOVERY_ATTEMPTED")


def test_no_grasp_leaves_the_shorter_jaw_above_the_object():
    group = group_in(box("post", (0.75, 0, 0.05), (0.015, 0.015, 0.05), mass=0.1), robot="spot")
    tools = [grasp.tool for grasp in sample_antipodal_grasps(group, GraspQuery("post", -UP))]
    heights_m = [tool.position[2] for tool in tools if tool.rotation[2, 2] < -0.999]
    assert 0.03 < max(heights_m) < 0.05  # the tool point is level with that jaw's tooth, and the top is at 0.05


def test_its_base_stays_where_it_is_while_it_crouches_and_its_feet_roll():
    bench = Bench(box("far", (9, 9, 0.1)), robot="spot")
    bench.succeed(node("CONFIGURE", {"configuration": "crouched"}))
    first = bench.ticks[0].observation
    last = bench.ticks[-1].observation
    assert last.base.distance_to(first.base) == 0
    assert last.stance.trunk.position - first.stance.trunk.position == pytest.approx([0, 0, -0.18], abs=0.002)


@pytest.mark.slow
def test_it_fetches_a_can_from_the_next_room():
    assert eisa.run("fetch", robot="spot", seed=3).status == "succeeded"
