"""Grasps hold by friction, and suit both the object and where it is going."""

import numpy as np
import pytest

from eisa.geometry.transform import Transform
from tests.executor.rig import (
    ARM,
    CUBE,
    PLATE,
    ROBOTS,
    Bench,
    box,
    carry,
    crate,
    graph,
    node,
    pick,
    place,
    pose,
    q,
    toward,
    wait,
)

pytestmark = [pytest.mark.parametrize("robot", ROBOTS), pytest.mark.slow]


def in_hand(bench):
    snapshot = bench.executor.snapshot()
    return (
        Transform.from_pose(snapshot.tool_poses[ARM]).inverse() @ Transform.from_pose(snapshot.poses["cube"])
    ).position


def pick_for(goal, entity="cube"):
    reach, *rest = pick(entity)
    return [reach | {"preferences": {"next_goal": goal}}, *rest]


def test_a_load_drifts_under_2_mm_in_a_minute_and_in_a_carry_at_the_limits(robot):
    bench = Bench(box("cube", (0.5, -0.15, 0.02), mass=0.5), robot=robot)
    bench.succeed(*pick()[:2])
    taken = in_hand(bench)
    bench.succeed(pick()[2], wait(60))
    assert np.linalg.norm(in_hand(bench) - taken) < 0.002
    bench.succeed(carry((0.45, 0.25, 0.25)))
    assert np.linalg.norm(in_hand(bench) - taken) < 0.002


def test_with_its_friction_cut_carry_reports_the_slip(robot):
    bench = Bench(box("cube", (0.5, -0.15, 0.02), mass=0.5), robot=robot)
    bench.succeed(*pick())
    model = bench.session.assembly.model
    model.geom_friction[model.body("cube").geomadr[0], 0] = 0.02
    (result,) = bench.run(carry((0.45, 0.25, 0.25)))
    assert (result.state, result.error.code) == ("FAILED", "EXECUTION.SLIP")


@pytest.mark.parametrize("force_n", [30, 45, 65])
def test_the_jaws_press_with_the_commanded_force(robot, force_n):
    handling = {"min_contact_force": q(force_n, "N")}
    grasp = Bench(robot=robot).succeed(pick()[0], node("GRASP", {"object": "cube", "handling": handling}))[1]
    assert grasp.evidence[0].measurements[0].value == pytest.approx(force_n, rel=0.15)


def test_a_shelf_overhead_makes_it_take_the_object_from_the_side(robot):
    geom = '<geom type="cylinder" size="0.025 0.07" mass="0.2"/>'
    can = f'<body name="cube" pos="0.45 -0.25 0.17"><freejoint/>{geom}</body>'
    stand = box("stand", (0.45, -0.25, 0.05), (0.04, 0.04, 0.05))
    ledge, roof = (box(name, (0.7, 0.2, z), (0.08, 0.12, 0.005)) for name, z in (("ledge", 0.2), ("roof", 0.43)))
    bench = Bench(can, stand, ledge, roof, robot=robot)
    bench.succeed(*pick_for(toward("on", "ledge")), place("ledge")[0])
    approach = Transform.from_pose(bench.executor.snapshot().tool_poses[ARM]).rotation[:, 2]
    assert approach[2] > -0.75
    bench.succeed(*place("ledge")[1:])


def test_an_object_can_be_laid_on_its_side(robot):
    lying = {"type": "pose", "pose": pose((0.5, 0.15, 0.12), [0, 0.7071, 0, 0.7071])}
    bench = Bench(box("cube", (0.5, -0.15, 0.05), (0.02, 0.02, 0.05), 0.1), robot=robot)
    bench.succeed(*pick_for(lying), node("CARRY", {"object": "cube", "goal": lying}))
    assert Transform.from_pose(bench.executor.snapshot().poses["cube"]).rotation[0, 2] > 0.99


def test_it_finds_a_free_spot_beside_what_is_there(robot):
    tray, squatter = box("plate", (0.5, 0.15, 0.005), (0.09, 0.09, 0.005)), box("other", (0.5, 0.15, 0.03), mass=0.1)
    bench = Bench(CUBE, tray, squatter, robot=robot)
    bench.succeed(*pick_for(toward("on", "plate")), *place())
    assert bench.position("other") == pytest.approx((0.5, 0.15, 0.03), abs=0.0005)


def test_a_crate_too_deep_for_the_hand_gets_the_object_from_just_above_its_floor(robot):
    bench = Bench(CUBE, crate("crate", 0.5, 0.2, 0.05, 0.1), robot=robot)
    goal, (_, *letting_go) = toward("inside", "crate", max_drop=q(0.05, "m")), place("crate", how="inside")
    bench.succeed(*pick_for(goal), node("CARRY", {"object": "cube", "goal": goal}), *letting_go)
    assert bench.position("cube")[2] == pytest.approx(0.024, abs=0.002)


def test_what_a_container_holds_comes_along(robot):
    cup = crate("cube", 0.5, -0.15, 0.025, 0.05).replace('0">', '0"><freejoint/>', 1)
    bench = Bench(cup, PLATE, box("sugar", (0.5, -0.15, 0.014), (0.01, 0.01, 0.01), 0.02), robot=robot)
    bench.succeed(*pick(), *place())
    assert bench.position("sugar")[:2] == pytest.approx(bench.position("cube")[:2], abs=0.015)


def test_a_search_finds_the_way_round_a_tall_screen(robot):
    bench = Bench(box("screen", (0.6, 0.25, 0.6), (0.3, 0.01, 0.6)), robot=robot)
    assert (
        bench.submit(graph(node("REACH", {"goal": {"type": "pose", "pose": pose((0.2, 0.6, 0.2), [1, 0, 0, 0])}})))
        is None
    )
    bench.finish()
    assert bench.position(ARM) == pytest.approx((0.2, 0.6, 0.2), abs=0.001)
    assert not any("screen" in contact[:2] for tick in bench.ticks for contact in tick.observation.contacts)


def test_a_tall_object_goes_straight_down_into_a_snug_crate(robot):
    bench = Bench(
        box("cube", (0.5, -0.15, 0.09), (0.02, 0.02, 0.09), 0.3), crate("crate", 0.5, 0.2, 0.035, 0.13), robot=robot
    )
    bench.succeed(*pick_for(toward("inside", "crate")), *place("crate", how="inside"))


def test_a_full_floor_makes_it_pile_the_object_on_what_is_there(robot):
    book = box("book", (0.5, 0.2, 0.014), (0.11, 0.11, 0.01), 0.5)
    bench = Bench(CUBE, crate("crate", 0.5, 0.2, 0.125, 0.06), book, robot=robot)
    bench.succeed(*pick_for(toward("inside", "crate")), *place("crate", how="inside"))
    assert bench.position("cube")[2] == pytest.approx(0.044, abs=0.001)


def test_a_ball_is_not_put_on_a_slope_that_would_hold_a_box(robot):
    slope = '<body name="plate" pos="0.5 0.15 0.02" euler="3 0 0"><geom type="box" size=".08 .08 .005"/></body>'
    ball = '<body name="cube" pos="0.5 -0.15 0.02"><freejoint/><geom size="0.02" mass="0.1"/></body>'
    assert "level enough" in Bench(ball, slope, robot=robot).submit(graph(*pick(), *place())).message
    Bench(CUBE, slope, robot=robot).succeed(*pick(), *place())
