"""A biped walks after a twist, keeps its feet under shoves and on steps, and stands rigidly."""

import cmath
import math
from random import Random

import mujoco
import numpy as np
import pytest
from pydantic import ValidationError

from eisa.hardware.mujoco_driver import MujocoDriver
from eisa.hardware.protocol import Command, JointCommand, Twist
from eisa.hardware.sim.legs.biped.foot import Foothold, center_of, on_both_feet
from eisa.hardware.sim.legs.biped.pendulum import Pendulum
from eisa.hardware.sim.legs.posture import Posture
from eisa.hardware.sim.legs.terrain import Terrain
from eisa.isa.errors import Code
from eisa.model import assemble
from eisa.model.mobile_base import planar
from eisa.robots import load_robot
from eisa.robots.legs import Legged
from eisa.scene import load_scene

PERIOD_S = 0.02
FLOOR = '<geom type="plane" size="9 9 0.1"/>'


def box(start_m, length_m, top_m, bottom_m=0.0):
    half_m = (top_m - bottom_m) / 2
    return f'<geom type="box" size="{length_m / 2} 1 {half_m}" pos="{start_m + length_m / 2} 0 {bottom_m + half_m}"/>'


def assembled(folder, robot="g1", geoms=FLOOR):
    (file := folder / "floor.xml").write_text(f"<mujoco><worldbody>{geoms}</worldbody></mujoco>")
    return assemble(load_scene(file), load_robot(robot))


@pytest.fixture(scope="module")
def g1(tmp_path_factory):
    return assembled(tmp_path_factory.mktemp("g1"))


class Walk:
    """A robot under its driver alone. `push` is a force on its trunk, and `pull` one on each hand."""

    def __init__(self, assembly, *, may_fall=False):
        self.assembly = assembly
        self.base = assembly.base
        self.may_fall = may_fall
        self.push = self.pull = (0, 0, 0)
        self.asked = np.zeros(3)  # the integral of the twists
        self.seen = []
        hands = [assembly.model.site_bodyid[limb.site] for limb in assembly.limbs.values()]

        def outside(data):
            self.data = data
            data.xfrc_applied[self.base.body, :3] = self.push
            data.xfrc_applied[hands, :3] = self.pull

        self.driver = MujocoDriver(assembly, scenario=outside)
        self.hold(Twist(), PERIOD_S)

    @property
    def feet(self):
        return self.data.site_xpos[list(self.base.legs.soles)]

    def hold(self, twist, time_s, joints=None):
        feet = self.base.rolling
        for _ in range(round(time_s / PERIOD_S)):
            self.driver.apply(Command(joints or {}, controllers={"base": twist._asdict()} if any(twist) else {}))
            velocity = complex(*twist[:2]) * cmath.rect(1, self.asked[2] + twist.turn_rad_s * PERIOD_S / 2)
            self.asked += np.array([velocity.real, velocity.imag, twist.turn_rad_s]) * PERIOD_S
            self.seen.append(seen := self.driver.observe())
            if not self.may_fall:
                assert seen.fault is None
                assert not any(each.first in feet and each.second in feet for each in seen.contacts)

    def ramp(self, start, end, time_s=1.0):
        for share in np.linspace(0, 1, round(time_s / PERIOD_S)):
            self.hold(Twist(*np.add(start, share * np.subtract(end, start)).tolist()), PERIOD_S)

    def go(self, twist, time_s, ramp_s=1.0):
        self.ramp(Twist(), twist, ramp_s)
        self.hold(twist, time_s)
        self.ramp(twist, Twist(), ramp_s)

    def shove(self, force_n, bearing_rad, twist):
        self.push = force_n * math.cos(bearing_rad), force_n * math.sin(bearing_rad), 0
        self.hold(twist, 0.2)
        self.push = 0, 0, 0

    def pose(self, posture, time_s):
        """Leads the trunk to a posture, and gives its greatest error on the way."""
        goal = np.append(posture, self.assembly.torso.upright[3:])
        errors_m = []
        for phase in np.linspace(0, math.pi, round(time_s / PERIOD_S)):
            position = goal * (1 - math.cos(phase)) / 2
            self.hold(Twist(), PERIOD_S, {"torso": JointCommand(position, 0 * position)})
            errors_m.append(self.trunk_error_m(Posture(*position[:3])))
        return max(errors_m)

    def trunk_error_m(self, posture):
        return self.seen[-1].stance.trunk.distance_to(self.seen[-1].base @ posture.trunk(self.base.trunk))

    def stand(self, time_s=None):
        """Sends no command. It must be standing within its declared time, with its feet in their stance."""
        for _ in range(round((time_s or self.base.chassis.walking.closing_s) / PERIOD_S)):
            self.hold(Twist(), PERIOD_S)
            if not self.seen[-1].stance.stepping:
                break
        assert not self.seen[-1].stance.stepping
        frame = self.seen[-1].base
        assert self.feet == pytest.approx(np.array([sole.position for sole in self.base.legs.stance(frame)]), abs=0.004)
        return frame

    def assert_arrives(self):
        assert planar(self.stand()) == pytest.approx(self.asked, abs=0.003)


@pytest.mark.parametrize("twist", [Twist(0.35, 0, 0), Twist(0, -0.15, 0), Twist(0, 0, 0.5), Twist(-0.25, 0.1, -0.3)])
def test_it_ends_where_the_twist_took_it_with_a_load_that_it_was_not_told_of(g1, twist):
    walk = Walk(g1)
    walk.pull = 0, 0, -9.81
    walk.go(twist, 0.6)
    walk.assert_arrives()


def test_the_same_gait_walks_another_biped(tmp_path):
    walk = Walk(assembled(tmp_path, "t1"))
    walk.go(Twist(0.2, 0.08, 0.3), 1)
    walk.assert_arrives()


@pytest.mark.parametrize("twist", [Twist(0.025, 0, 0), Twist(0, 0.1, 0)])
def test_it_moves_by_as_little_as_five_millimeters(g1, twist):
    walk = Walk(g1)
    walk.go(twist, 0, ramp_s=0.2)
    assert planar(walk.stand())[:2] == pytest.approx(walk.asked[:2], abs=0.0015)


@pytest.mark.parametrize("after_s", [0.1, 0.22, 0.34])
def test_a_twist_that_goes_missing_ends_standing_with_no_more_sway_than_the_file_says(g1, after_s):
    walk = Walk(g1)
    tool = g1.limbs["right"].site
    path = []
    for tick in range(round((2.2 + after_s) / PERIOD_S)):
        time_s = tick * PERIOD_S
        walk.hold(Twist(min(0.4 * time_s, 0.35) if time_s < 1.2 + after_s else 0), PERIOD_S)
        path.append(walk.data.site_xpos[tool].copy())
    speeds_m_s = np.abs(np.diff(path, axis=0)).max(axis=0) / PERIOD_S
    assert (speeds_m_s < np.add(g1.base.chassis.walking.sway.speed_m_s, (0.35, 0, 0))).all()
    assert 0 < walk.stand(1.0).position[0] - walk.asked[0] < 0.08


@pytest.mark.parametrize("seed", range(6))
def test_it_survives_a_shove_in_mid_walk(g1, seed):
    walk = Walk(g1)
    twist = Twist(0.3)
    walk.ramp(Twist(), twist, 0.7)
    walk.hold(twist, Random(seed).uniform(0, 0.76))
    walk.shove(110, seed * math.tau / 6 + math.pi / 2, twist)
    assert walk.seen[-1].stance.shoved
    walk.stand(4)


@pytest.mark.parametrize("bearing_rad", [0, 1.9, math.pi])
def test_a_standing_one_steps_to_catch_a_shove(g1, bearing_rad):
    walk = Walk(g1)
    walk.shove(120, bearing_rad, Twist())
    walk.hold(Twist(), 0.3)
    assert walk.seen[-1].stance.stepping
    assert (complex(*walk.stand(4).position[:2]) / cmath.rect(1, bearing_rad)).real > 0


def test_it_gives_way_to_a_wall_that_its_hands_meet(tmp_path):
    walk = Walk(assembled(tmp_path, geoms=FLOOR + box(0.6, 0.1, 1.6)))
    walk.ramp(Twist(), Twist(0.35))
    walk.hold(Twist(0.35), 1.5)
    assert any(each.stance.shoved for each in walk.seen)
    walk.hold(Twist(), 4)
    assert not walk.seen[-1].stance.stepping
    assert walk.seen[-1].base.position[0] < 0.4


def test_it_crosses_a_step_with_no_sole_on_an_edge(tmp_path):
    walk = Walk(assembled(tmp_path, geoms=FLOOR + box(0.45, 0.6, 0.1)))
    walk.go(Twist(0.3), 4)
    walk.assert_arrives()
    assert max(each.base.position[2] for each in walk.seen) == pytest.approx(0.1, abs=0.005)
    touched = np.array([contact.position_m for each in walk.seen for contact in each.contacts])
    assert np.abs(touched[:, :1] - [0.45, 1.05]).min() > 0.015


@pytest.mark.parametrize(
    "geoms", [box(0.5, 1, 0.16), box(-1, 1.5, 0.16) + '<site name="robot_mount" pos="0 0 0.16"/>'], ids=["up", "down"]
)
def test_it_stops_short_of_a_step_that_is_too_high(tmp_path, geoms):
    walk = Walk(assembled(tmp_path, geoms=FLOOR + geoms))
    walk.go(Twist(0.35), 1.6)
    assert 0.3 < walk.stand(3).position[0] < 0.5 - 0.085


def test_the_trunk_stands_rigidly_under_a_pull_and_follows_a_posture(g1):
    walk = Walk(g1)
    for share in np.minimum(np.linspace(0, 2, 40), 1):
        walk.pull = 10 * share, 5 * share, 0
        walk.hold(Twist(), PERIOD_S)
        assert walk.trunk_error_m(Posture()) < 0.001
    walk.pull = 0, 0, 0
    walk.hold(Twist(), 0.5)
    assert walk.pose(Posture(-0.08, -0.2, 0.5), 1.6) < 0.0015
    assert all(each.base is walk.seen[0].base for each in walk.seen)


def test_it_leans_back_from_a_pull_that_would_tip_it(g1):
    walk = Walk(g1)
    for share in np.minimum(np.linspace(0, 2, 150), 1):
        walk.pull = 19 * share, 0, 0
        walk.hold(Twist(), PERIOD_S)
    assert not any(each.stance.stepping for each in walk.seen)
    assert walk.seen[-1].stance.trunk.position[0] < g1.base.trunk.position[0] - 0.015


def test_a_pull_to_one_side_does_not_spin_the_feet_of_one_that_leans(g1):
    walk = Walk(g1)
    for share in np.minimum(np.linspace(0, 2, 100), 1):
        walk.pull = np.array([[0, 0, 0], [34 * share, 0, 0]])
        walk.hold(Twist(), PERIOD_S)
    assert not any(each.stance.stepping for each in walk.seen)
    assert walk.feet[:, :2] == pytest.approx(np.array([[0, 0.1], [0, -0.1]]), abs=0.002)


def test_it_rises_from_a_deep_posture_to_walk_and_returns_to_it(g1):
    walk = Walk(g1)
    posture = Posture(-0.12, -0.1, 1.1)
    walk.pose(posture, 2.4)
    walk.go(Twist(0.2), 0.6)
    assert walk.seen[-1].stance.trunk.rotation[2, 2] > math.cos(0.3)
    assert walk.stand(4).position[0] > 0.15
    assert walk.trunk_error_m(posture) < 0.004


def test_a_fall_is_a_lasting_fault_after_which_the_legs_are_still(g1):
    walk = Walk(g1, may_fall=True)
    walk.shove(900, math.pi, Twist())
    walk.hold(Twist(0.3), 2.5)
    faults = [each.fault for each in walk.seen if each.fault]
    assert {each.code for each in faults} == {Code.FALL}
    assert all(each.fault for each in walk.seen[-len(faults) :])
    assert not walk.seen[-1].stance.stepping
    assert np.abs(walk.data.qvel[g1.base.legs.dofs]).max() < 1


def test_a_walk_is_the_same_bit_for_bit_whether_or_not_it_is_observed(g1):
    walk = Walk(g1)
    walk.hold(Twist(0.2, 0, 0.2), 1)
    unseen = MujocoDriver(g1)
    unseen.apply(Command())
    for _ in range(50):
        unseen.apply(Command(controllers={"base": Twist(0.2, 0, 0.2)._asdict()}))
    assert np.array_equal(unseen.qpos, walk.driver.qpos)


def test_the_backward_pass_agrees_with_integration():
    pendulum = Pendulum(0j, 0j, 0j, omega=3.8)
    dcm = pendulum.dcm_before(0.3 + 0.1j, 0.2, -0.1j, 0.2 + 0.1j)
    for zmp in np.linspace(-0.1j, 0.2 + 0.1j, 4000):
        dcm += 3.8 * (dcm - zmp) * 0.2 / 4000
    assert dcm == pytest.approx(0.3 + 0.1j, abs=2e-4)


@pytest.mark.parametrize(("zmp", "nearest"), [(0.07 + 0.01j, 0.07 + 0.01j), (0.1 + 0.3j, 0.1 + 0.12j)])
def test_two_feet_give_the_nearest_zmp_that_they_can(zmp, nearest):
    pressures = on_both_feet([Foothold(0.1 + 0.1j, 0, 0), Foothold(-0.1j, 0, 0)], zmp, 0.08 + 0.02j)
    assert center_of(pressures) == pytest.approx(nearest, abs=1e-3)


def test_the_terrain_has_steps_and_walls_but_no_table_top_and_nothing_loose():
    loose = '<body pos="5.5 0 0.05"><freejoint/><geom type="box" size="0.2 0.2 0.05"/></body>'
    geoms = FLOOR + box(1, 1, 0.1) + box(2.5, 1, 2) + box(4, 1, 0.75, 0.7) + loose
    model = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{geoms}</worldbody></mujoco>")
    terrain = Terrain(model, model.qpos0)
    assert [terrain.height_m(complex(x), 0) for x in (0, 1.5, 3, 4.5, 5.5)] == pytest.approx([0, 0.1, 2, 0, 0])
    assert [terrain.is_level(complex(x), 0.3, 0) for x in (0, 0.8, 4.5)] == [True, False, True]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"joints": list("abcde"), "home": [0] * 5}, "needs 6 joints"),
        ({"sole_size_m": [0, 0]}, "sole_size_m"),
        ({"stance_m": [0, -0.2, 0]}, "one y to the left"),
        ({"stance_m": [0, 0.6, 0]}, "0.7 m wide"),
    ],
)
def test_legs_on_which_a_biped_cannot_balance_are_refused(g1, change, complaint):
    drive = g1.base.legs.drive.model_dump(mode="json")
    drive["legs"][0] |= change
    with pytest.raises(ValidationError, match=complaint):
        Legged.model_validate(drive)
