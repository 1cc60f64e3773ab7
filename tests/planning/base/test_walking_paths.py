"""Paths on legs: room for the sway, doorways, and the steps and drops of the ground. Nothing is simulated."""

import math
import tempfile
from itertools import pairwise

import numpy as np
import pytest

from eisa.executor.world_model import WorldModel
from eisa.hardware.mujoco_driver import MujocoDriver
from eisa.isa.errors import Failure
from eisa.model import assemble
from eisa.planning.base.footprint import FootprintChecker
from eisa.planning.base.path import plan_base_path
from eisa.planning.base.rounding import rounded
from eisa.planning.group import GroupState
from eisa.robots import load_robot
from eisa.scene import load_scene
from tests.executor.rig import box, scene_file


def footprint_of(robot, *bodies):
    with tempfile.TemporaryDirectory() as folder:
        assembly = assemble(load_scene(scene_file(folder, *bodies)), load_robot(robot))
    driver = MujocoDriver(assembly)
    world = WorldModel(assembly, driver.info, 0)
    world.update(driver.observe())
    return FootprintChecker(GroupState(world.scene, world.state(), next(iter(world.scene.arms))))


def way(footprint, *goal, most_checks=10_000):
    return np.array(plan_base_path(footprint, np.array(goal, float), most_checks))


def slab(name, x, half_x, top_m, half_y=9, more=""):
    return box(name, (x, 0, top_m / 2), (half_x, half_y, top_m / 2), more=more)


def wall_with_door(width_m, y=0.7):
    return [box(f"wall{side}", (1.5, y + side * (4 + width_m / 2), 1), (0.05, 4, 1)) for side in (-1, 1)]


def at_x(path, x):
    """The run that crosses this x."""
    return next((a, b) for a, b in pairwise(path) if (a[0] - x) * (b[0] - x) < 0)


@pytest.mark.parametrize(("robot", "width_m"), [("spot", 0.7), ("g1", 0.8)])
def test_it_goes_straight_through_the_middle_of_a_doorway(robot, width_m):
    start, end = at_x(way(footprint_of(robot, *wall_with_door(width_m)), 3, -0.5, 0), 1.5)
    assert np.interp(1.5, (start[0], end[0]), (start[1], end[1])) == pytest.approx(0.7, abs=0.08)
    assert abs(start[2]) < 0.2


def test_sway_takes_room_at_its_sides_and_none_ahead():
    footprint = footprint_of("spot", box("wall", (2, 0, 1), (0.05, 3, 1)))
    scene = footprint.group.scene

    def least_gap_m(heading):
        pose = next(p for x in np.arange(1.9, 0, -0.005) if not footprint.collision(p := np.array([x, 0, heading])))
        state = footprint.group.with_base_at(footprint.placed(pose)).state
        return scene.distance_m(state, scene.assembly.robot_bodies, ["wall"], 1)

    assert least_gap_m(0) == pytest.approx(0.04, abs=0.006)
    assert least_gap_m(math.pi / 2) == pytest.approx(footprint.chassis.sway_m + 0.02, abs=0.006)


def test_a_long_way_is_walked_forward_in_one_curve_and_a_short_one_sideways():
    footprint = footprint_of("g1", box("far", (9, 9, 0.1)))
    far = way(footprint, 0, 3, 0)
    assert far[1:3, 2] == pytest.approx([math.pi / 2] * 2)
    (curve,) = rounded(footprint, far).values()
    assert curve[[0, -1]] == pytest.approx(far[[0, -1]])
    assert way(footprint, 0, 0.3, 0)[:, 2] == pytest.approx([0, 0])


@pytest.mark.parametrize("robot", ["g1", "spot"])
def test_a_step_is_crossed_squarely_and_the_base_follows_the_ground(robot):
    footprint = footprint_of(robot, slab("platform", 3, 1.5, 0.1))
    path = way(footprint, 3, 2.5, 1)
    start, end = at_x(path, 1.5)
    assert abs(start[2]) <= 0.15 and abs(math.atan2(*(end - start)[1::-1])) <= 0.15
    assert [footprint.placed(pose).position[2] for pose in path[[0, -1]]] == pytest.approx([0, 0.1])
    assert "stops only where they are level" in str(
        footprint.collision(np.array([1.5, 0, 0])).failure("PLANNING.X", "")
    )


def test_a_step_that_is_too_high_is_named_with_its_height():
    with pytest.raises(Failure, match=r"'platform' is a step of 0.12 m, and the robot can step 0.1 m"):
        way(footprint_of("g1", slab("platform", 2, 0.5, 0.12, half_y=90)), 4, 0, 0, most_checks=500)


def test_a_drop_is_an_obstacle_where_stairs_lead_up_to_it():
    stairs = slab("low", 1.6, 0.6, 0.1, half_y=1), slab("high", 3.2, 1, 0.2, half_y=1)
    footprint = footprint_of("g1", *stairs)
    assert len(way(footprint, 3.2, 0, 0)) == 2 and footprint.placed(np.array([3.2, 0, 0])).position[2] == pytest.approx(
        0.2
    )
    off_the_end = footprint.first_collision(np.array([3.2, 0, 0]), np.array([5, 0, 0]))
    assert (off_the_end.obstacle, off_the_end.distance_m) == ("high", pytest.approx(0.2))
    assert np.abs(way(footprint, 5, 0, 0)[:, 1]).max() > 1


def test_stairs_that_are_too_steep_for_its_stance_are_refused():
    footprint = footprint_of("spot", slab("low", 3, 1.5, 0.1), slab("high", 3.15, 1.35, 0.2))
    hit = footprint.first_collision(footprint.start, np.array([3, 0, 0]))
    assert "would span over 0.15 m" in str(hit.failure("PLANNING.X", ""))


def test_the_foot_of_a_stand_and_the_bottom_of_a_cupboard_are_no_steps():
    stand = '<body name="stand" pos="2 2 0.015"><geom type="cylinder" size="0.16 0.015"/></body>'
    boards = "".join(f'<geom type="box" size="0.3 0.5 0.02" pos="0 0 {z}"/>' for z in (0.02, 0.8))
    footprint = footprint_of("g1", stand, f'<body name="cupboard" pos="2 0 0">{boards}</body>')
    assert footprint.steps is None and footprint.collision(np.array([2, 2, 0])).obstacle == "stand"


def test_what_else_a_room_in_one_body_holds_is_still_an_obstacle():
    geoms = '<geom type="box" size="1.5 3 0.05" pos="3 0 0.05"/><geom type="box" size="0.1 0.1 0.1" pos="3 0 0.2"/>'
    footprint = footprint_of("g1", f'<body name="room">{geoms}</body>')
    assert footprint.collision(np.array([3, 0, 0])).obstacle == "room" and not footprint.collision(np.array([3, 1, 0]))


def test_a_foot_keeps_off_a_thin_loose_thing_but_not_off_a_loose_mat():
    phone = box("phone", (1, 0.1, 0.004), (0.075, 0.04, 0.004), 0.15)
    footprint = footprint_of("t1", phone, box("mat", (3, 0, 0.004), (0.4, 0.3, 0.004), 1))
    assert footprint.collision(np.array([1, 0, 0])).obstacle == "phone"
    assert footprint.collision(np.array([3, 0, 0])) is None


def test_on_a_platform_the_soles_may_touch_it_while_the_torso_moves():
    footprint = footprint_of("g1", slab("platform", 3, 1.5, 0.08))
    group = footprint.group.with_base_at(footprint.placed(np.array([3, 0, 0])))
    assert group.checker(parts="torso").collision(group.joints) is None


def test_a_thing_on_the_lower_floor_is_an_obstacle_and_a_mat_on_the_upper_one_is_not():
    mat = box("mat", (3, 0, 0.102), (0.3, 0.3, 0.002))
    footprint = footprint_of(
        "spot", slab("platform", 3, 1.5, 0.1), mat, box("brick", (6, 0.15, 0.04), (0.05, 0.05, 0.04), 1)
    )
    assert (
        not footprint.collision(np.array([3, 0, 0])) and footprint.collision(np.array([5.7, 0, 0])).obstacle == "brick"
    )
