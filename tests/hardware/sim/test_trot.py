"""A quadruped trots after a twist, and ends standing where that took it."""

import cmath
import math
from pathlib import Path

import numpy as np
import pytest

from eisa.hardware.mujoco_driver import MujocoDriver
from eisa.hardware.protocol import Command, Twist
from eisa.hardware.sim.legs.quadruped.capture_point import Pendulum
from eisa.model import assemble
from eisa.model.mobile_base import planar
from eisa.robots import load_robot
from eisa.scene import load_scene

PERIOD_S = 0.02
RAMP_S = 1.0


class Walk:
    """A quadruped on a floor. `push` is a force on its trunk, and `load_kg` hangs on its hand."""

    def __init__(self, folder, geoms="", load_kg=1.0, friction=1.0, robot="spot"):
        floor = f'<geom type="plane" size="9 9 0.1" friction="{friction}"/>'
        (file := folder / "floor.xml").write_text(f"<mujoco><worldbody>{floor}{geoms}</worldbody></mujoco>")
        self.assembly = assembly = assemble(load_scene(file), load_robot(robot))
        hands = assembly.model.site_bodyid[[limb.site for limb in assembly.limbs.values()]]
        self.push = (0, 0, 0)

        def outside(data):
            data.xfrc_applied[assembly.base.body, :3] = self.push
            data.xfrc_applied[hands, 2] = -9.81 * load_kg

        self.driver = MujocoDriver(assembly, scenario=outside)
        self.asked = np.zeros(3)  # the integral of the twists
        self.seen = []
        self.hold(Twist(), 0.5)

    def hold(self, twist, time_s):
        for _ in range(round(time_s / PERIOD_S)):
            self.driver.apply(Command(controllers={"base": twist._asdict()} if any(twist) else {}))
            heading_rad = self.asked[2] + twist.turn_rad_s * PERIOD_S / 2
            velocity = complex(*twist[:2]) * cmath.rect(1, heading_rad)
            self.asked += np.array([velocity.real, velocity.imag, twist.turn_rad_s]) * PERIOD_S
            self.seen.append(self.driver.observe())
            assert self.seen[-1].fault is None

    def ramp(self, start, end):
        for share in np.linspace(0, 1, round(RAMP_S / PERIOD_S)):
            self.hold(Twist(*np.add(start, share * np.subtract(end, start)).tolist()), PERIOD_S)

    def go(self, twist, time_s):
        self.ramp(Twist(), twist)
        self.hold(twist, time_s)
        self.ramp(twist, Twist())

    def stand(self, time_s=2.0):
        """Sends no command. It must come to stand in that time, with its trunk at its place over the base's frame."""
        self.hold(Twist(), time_s)
        last = self.seen[-1]
        assert not last.stance.stepping
        assert last.stance.trunk.distance_to(last.base @ self.assembly.base.trunk) < 0.002
        return last.base


@pytest.mark.parametrize("twist", [Twist(0.5, 0, 0), Twist(0, -0.4, 0), Twist(0, 0, 0.6), Twist(-0.4, 0.2, 0.5)])
def test_it_ends_where_the_twist_took_it_and_sways_no_more_than_its_file_says(tmp_path, twist):
    walk = Walk(tmp_path)
    walk.go(twist, 1)
    assert planar(walk.stand(1.5)) == pytest.approx(walk.asked, abs=0.005)
    base = walk.assembly.base
    assert max(each.stance.trunk.distance_to(each.base @ base.trunk) for each in walk.seen) < base.legs.drive.sway_m


def test_it_makes_a_correction_of_a_few_millimeters(tmp_path):
    walk = Walk(tmp_path)
    walk.hold(Twist(0.01, 0.01, 0), 0.6)
    assert walk.stand().position[:2] == pytest.approx([0.006, 0.006], abs=0.002)


@pytest.mark.parametrize("phase_s", [0, 0.08, 0.16, 0.24])
def test_it_stands_when_the_commands_end_in_mid_stride_with_a_heavy_load(tmp_path, phase_s):
    walk = Walk(tmp_path, load_kg=5)
    walk.ramp(Twist(), twist := Twist(0.45, 0.2, 0.3))
    walk.hold(twist, phase_s)
    assert math.dist(walk.stand().position[:2], walk.asked[:2]) < 0.12  # braking takes 0.1 m


@pytest.mark.parametrize("eighth", range(8))
def test_it_recovers_from_a_shove_from_any_side(tmp_path, eighth):
    walk = Walk(tmp_path)
    walk.ramp(Twist(), twist := Twist(0.5, 0, 0))
    walk.hold(twist, 0.04 * eighth)
    walk.push = (200 * math.cos(eighth * math.pi / 4), 200 * math.sin(eighth * math.pi / 4), 0)
    walk.hold(twist, 0.2)
    walk.push = (0, 0, 0)
    walk.hold(twist, 1)
    walk.stand()


def test_standing_it_steps_only_for_a_shove_that_would_topple_it(tmp_path):
    walk = Walk(tmp_path)
    for force_n, steps in ((40, False), (250, True)):
        walk.push = (0, force_n, 0)
        walk.hold(Twist(), 0.2)
        walk.push = (0, 0, 0)
        walk.stand()
        assert any(each.stance.stepping for each in walk.seen) == steps


@pytest.mark.parametrize("twist", [Twist(0.3, 0, 0), Twist(-0.3, 0, 0), Twist(0, 0.3, 0)])
def test_it_crosses_a_platform_up_and_down(tmp_path, twist):
    x, y = np.multiply(twist[:2], 4)
    walk = Walk(tmp_path, f'<geom type="box" size="0.55 0.55 0.05" pos="{x} {y} 0.05" euler="0 0 10"/>')
    walk.go(twist, 7)
    assert planar(walk.stand()) == pytest.approx(walk.asked, abs=0.005)
    assert max(each.base.position[2] for each in walk.seen) == pytest.approx(0.1, abs=0.01)
    assert walk.seen[-1].base.position[2] == pytest.approx(0, abs=0.002)


def test_it_walks_on_a_slippery_floor(tmp_path):
    walk = Walk(tmp_path, friction=0.3)
    walk.go(Twist(0.4, 0.2, 0.3), 1)
    assert planar(walk.stand()) == pytest.approx(walk.asked, abs=0.01)


def test_a_smaller_quadruped_finds_footholds_beside_a_wall(tmp_path):
    wall = '<geom type="box" size="2 0.05 0.3" pos="0 0.29 0.3"/>'
    walk = Walk(tmp_path, wall, robot=Path(__file__).parents[2] / "robots" / "go1.yaml")
    walk.go(Twist(0.4, 0, 0), 1)
    assert planar(walk.stand()) == pytest.approx(walk.asked, abs=0.005)


def test_on_two_feet_the_error_is_steered_onto_the_next_diagonal():
    """Against the pendulum's own motion, stepped finely."""
    along = cmath.rect(1, 0.46)
    pendulum = Pendulum(4.4, 0.005j, 0.02j, 0j, 0j)
    foreseen = pendulum.on_line(0j, along, along.conjugate(), 0.24)[1]
    for left_s in np.arange(0.24, 0, -0.001):
        velocity = pendulum.velocity + 0.001 * pendulum.on_line(0j, along, along.conjugate(), left_s)[0]
        pendulum = pendulum._replace(com=pendulum.com + 0.001 * velocity, velocity=velocity)
    assert abs(pendulum.error - foreseen) < 0.001
    assert abs((pendulum.error * along).imag) < 0.1 * abs(pendulum.error)
