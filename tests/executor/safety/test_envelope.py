"""Each field of the safety envelope (A.7) is planned for, and watched."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from eisa.executor import Executor
from tests.executor.rig import (
    ARM,
    CUBE,
    PLATE,
    ROBOTS,
    Bench,
    box,
    carry,
    graph,
    node,
    pick,
    place,
    prop,
    q,
    reach,
    region,
)
from tests.robots.light_grip import light_grip

FAR = (0.45, 0.45, 0.2)


def refused(bench, *nodes, **safety):
    return bench.submit(graph(*nodes, safety=safety))


def forces_on(bench, name):
    """By any one part of the robot, at each tick."""
    for tick in bench.ticks:
        sums = {}
        for first, second, _, force in tick.observation.contacts:
            if name in (first, second):
                sums[first, second] = sums.get((first, second), 0) + np.array(force)
        yield max([0, *(np.linalg.norm(total) for total in sums.values())])


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_whole_task_keeps_to_tight_kinematic_limits(robot):
    limits = {"max_speed": q(0.2, "m/s"), "max_acceleration": q(0.8, "m/s2"), "max_jerk": q(10, "m/s3")}
    limits |= {"max_angular_speed": q(20, "deg/s"), "max_angular_acceleration": q(2, "rad/s2")}
    bench = Bench(robot=robot)
    results = bench.succeed(*pick(), *place(), safety={"kinematic_limits": limits})
    track = bench.track(commanded=True)
    for order, bound in enumerate((0.2, 0.8, 10), 1):
        assert np.linalg.norm(np.diff(track, order, axis=0), axis=1).max() / 0.02**order < bound
    assert results[0].margins["speed"] == pytest.approx(
        1 - bench.speeds()[: round(results[0].ended_s * 50)].max() / 0.2
    )


@pytest.mark.parametrize("value", [math.nan, -0.1, 0])
def test_a_limit_that_is_no_limit_does_not_load(value):
    with pytest.raises(ValidationError):
        graph(reach(FAR), safety={"kinematic_limits": {"max_speed": q(value, "m/s")}})


def test_a_limit_that_is_too_loose_or_cannot_be_sensed_is_refused():
    bench = Bench()
    for loose in (
        {"kinematic_limits": {"max_jerk": q(999, "m/s3")}},
        {"human_safety": {"min_distance": q(1, "cm")}},
        {"human_safety": {"allowed_contact_types": ["handshake"]}},
    ):
        assert refused(bench, reach(FAR), **loose).code == "INVALID.RELAXED_CONSTRAINT"
    assert (
        refused(bench, reach(FAR), wrench_limits=[{"max_pressure": q(9, "kPa")}]).code
        == "UNSUPPORTED.CONSTRAINT_UNENFORCEABLE"
    )
    numb = Executor(bench.session.assembly, replace(bench.session.driver.info, senses=frozenset({"joint_position"})))
    numb.observe(bench.session.opening[0])
    for safety in (
        {"wrench_limits": [{"max_force": q(9, "N")}]},
        {"human_safety": {"min_distance": q(1, "m")}},
        {"collision_policy": {"min_clearance": q(1, "cm")}},
        {"stability": {"min_grasp_margin": 2}},
        {"workspace": {"prohibited": [region((0, 0, 0), (0.1, 0.1, 0.1)) | {"frame": "entity/cube"}]}},
    ):
        assert numb.submit(graph(reach(FAR), safety=safety)).error.code == "UNSUPPORTED.CONSTRAINT_UNENFORCEABLE"
    assert numb.submit(graph(*pick())).error.code == "UNSUPPORTED.FEATURE"
    assert numb.submit(graph(reach(FAR))).error is None


@pytest.mark.parametrize("robot", ROBOTS)
def test_driving_into_an_unseen_wall_stops_with_safety_and_does_not_go_on_pushing(robot):
    bench = Bench(prop("wall", (0.4, 0, -1), (0.15, 0.15, 0.02)), robot=robot)
    step, believed = bench.executor.step, bench.session.opening[0].poses
    bench.executor.step = lambda observation: step(replace(observation, poses=believed))
    bench.shift("wall", (0, 0, 1.3))
    (result,) = bench.run(reach((0.4, 0, 0.1)), safety={"kinematic_limits": {"max_speed": q(0.1, "m/s")}})
    bench.tick(25)
    assert result.error.code in ("SAFETY.COLLISION", "SAFETY.KINEMATIC_LIMIT")
    assert list(forces_on(bench, "wall"))[-1] < 15


def test_a_protective_stop_begins_in_the_tick_of_the_observation_that_calls_for_it():
    def commands(intrudes):
        bench = Bench(prop("person", (0.45, 3, 0.9), (0.15, 0.15, 0.9)))
        bench.start(reach(FAR))
        bench.tick(20)
        bench.shift("person", (0.2, -2.9 * intrudes, 0))
        bench.tick(3)
        seen = next((n for n, tick in enumerate(bench.ticks) if tick.observation.poses["person"].position[1] < 1), None)
        return bench.speeds(commanded=True), seen

    (free, _), (stopped, seen) = commands(False), commands(True)
    assert (stopped[: seen - 1] == free[: seen - 1]).all()
    assert stopped[seen - 1] < free[seen - 1]


def test_the_arm_slows_near_a_person_stops_nearer_and_goes_on_when_they_leave():
    bench = Bench(prop("person", (1.05, 0, 0.9), (0.15, 0.6, 0.9)))
    (only,) = bench.start(reach(FAR))
    bench.tick(50)
    assert 0.1 < bench.speeds().max() < 0.25
    bench.shift("person", (-0.3, 0, 0))
    bench.tick(50)
    assert not bench.speeds(commanded=True)[-35:].any()
    assert bench.executor.margins["human_distance"] < 0
    bench.shift("person", (3, 0, 0))
    bench.finish()
    assert bench.state(only) == "SUCCEEDED"
    assert [event.details["response"] for event in bench.events if "response" in event.details] == [
        "slow",
        "protective_stop",
    ]


def test_on_violation_can_ask_for_an_emergency_stop():
    bench = Bench(prop("person", (0.68, 0, 0.9), (0.15, 0.6, 0.9)))
    assert (
        bench.run(reach((0.3, -0.2, 0.4)), safety={"on_violation": ["emergency_stop"]})[0].error.code
        == "SAFETY.HUMAN_DISTANCE"
    )
    bench.tick(2)
    assert bench.ticks[-1].observation.fault.code == "HARDWARE.EMERGENCY_STOP"


def inside(points, center, size):
    return (np.abs(points - center) < np.array(size) / 2).all(axis=1)


@pytest.mark.parametrize("field", ["workspace", "human_safety"])
def test_paths_go_round_a_prohibited_region_or_a_human_zone(field):
    free, fenced = Bench(), Bench()
    free.succeed(reach((0.1, 0.6, 0.2)))
    center, size = free.track()[np.argmax(free.track()[:, 1] > 0.36)] + (0.08, 0.02, -0.03), (0.2, 0.03, 0.1)
    if field == "human_safety":
        center += (0.08, 0, -0.05)
    (result,) = fenced.succeed(
        reach((0.1, 0.6, 0.2)),
        safety={field: {"prohibited" if field == "workspace" else "zones": [region(center, size)]}},
    )
    assert inside(free.track(), center, np.add(size, 0.3 * (field == "human_safety"))).any()
    assert not inside(fenced.track(), center, np.add(size, 0.2 * (field == "human_safety"))).any()
    assert result.margins["prohibited_region" if field == "workspace" else "human_distance"] > 0


def test_a_goal_outside_the_workspace_is_refused_and_a_soft_boundary_warns():
    bench = Bench()
    workspace = {"permitted": [region((0.4, 0, 0.4), (0.6, 0.6, 0.6))], "min_soft_boundary": q(5, "cm")}
    assert "workspace" in refused(bench, reach(FAR), workspace=workspace).message
    bench.succeed(reach((0.45, 0.2, 0.3)), safety={"workspace": workspace})
    assert not bench.kinds("CONSTRAINT_APPROACHED")
    bench.succeed(reach((0.45, 0.27, 0.3)), safety={"workspace": workspace})
    assert bench.kinds("CONSTRAINT_APPROACHED")[0].details["constraint"] == "permitted_region"


def test_a_prohibited_region_that_moves_onto_the_robot_stops_it():
    bench = Bench(prop("cart", (2, 0, 0.5), (0.01,) * 3))
    zone = region((-0.6, 0, 0), (0.4, 0.4, 0.4)) | {"frame": "entity/cart"}
    (only,) = bench.start(reach(FAR), safety={"workspace": {"prohibited": [zone]}})
    bench.tick(5)
    bench.shift("cart", (-1, 0, 0))
    bench.finish()
    assert bench.error(only).code == "SAFETY.WORKSPACE"


def test_a_clearance_is_planned_for_and_watched():
    policy = {"collision_policy": {"prohibited": ["post"], "min_clearance": q(8, "cm")}}
    scene = (
        CUBE,
        box("plate", (0.45, 0.4, 0.005), (0.06, 0.06, 0.005)),
        prop("post", (0.55, 0.12, 0.1), (0.02, 0.02, 0.1)),
    )
    bench = Bench(*scene)
    results = bench.succeed(*pick(), *place(), safety=policy)
    assert 0 < min(result.margins.get("clearance", 1) for result in results) < 0.6
    (only,) = bench.start(reach((0.3, -0.2, 0.5)), safety=policy)
    bench.tick(2)
    bench.shift("post", np.subtract(bench.position(ARM), (0.47, 0.12, 0.1)))
    bench.finish()
    assert bench.error(only).code == "SAFETY.CLEARANCE"


def test_a_general_clearance_spares_what_is_handled_and_what_that_stands_on():
    bench = Bench(CUBE, PLATE, box("vase", (0.5, 0, 0.1), (0.02, 0.02, 0.1), 0.3))
    assert "vase" in refused(bench, *pick(), collision_policy={"min_clearance": q(14, "cm")}).message
    bench.succeed(*pick(), *place(), safety={"collision_policy": {"min_clearance": q(15, "mm")}})


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_force_limit_bounds_the_grip_and_the_set_down(robot, tmp_path):
    bench = Bench(box("cube", (0.5, -0.15, 0.02), mass=0.45), PLATE, robot=light_grip(robot, tmp_path))
    bench.succeed(*pick(), *place(), safety={"wrench_limits": [{"max_force": q(12, "N")}]})
    assert 5 < max(forces_on(bench, "cube")) < 12
    error = refused(bench, *pick(), wrench_limits=[{"object": "cube", "max_force": q(5, "N")}])
    assert error.code == "UNSUPPORTED.PARAMETER"


@pytest.mark.parametrize("limit", [{"max_force": q(15, "N")}, {"max_torque": q(0.05, "N*m")}])
def test_a_wrench_past_its_limit_stops_the_arm(limit, tmp_path):
    bench = Bench(robot=light_grip("panda", tmp_path))
    handling = {"min_contact_force": q(12, "N")}
    bench.succeed(pick()[0], node("GRASP", {"object": "cube", "handling": handling}), pick()[2])
    (only,) = bench.start(carry(FAR), safety={"wrench_limits": [{"object": "cube", **limit}]})
    bench.tick(10)
    bench.data.xfrc_applied[bench.session.assembly.model.body("cube").id] = (0, 0, -18, 0, 0, 0.07)
    bench.tick(4)
    bench.data.xfrc_applied[:] = 0
    bench.finish()
    assert bench.error(only).code == "SAFETY.WRENCH"


def test_an_impulse_adds_up_over_a_contact():
    safety = {"wrench_limits": [{"object": "plate", "max_impulse": q(0.02, "N*s")}]}
    assert Bench().run(*pick(), *place(), safety=safety)[3].error.details["constraint"] == "impulse on plate"


def test_stability_margins_raise_the_grip_and_refuse_what_would_be_precarious():
    bench = Bench(CUBE, PLATE, box("peg", (0.4, 0.35, 0.02), (0.008, 0.008, 0.02)))
    assert refused(bench, *pick(), stability={"min_payload_margin": q(2.95, "kg")}).code == "PLANNING.TOO_HEAVY"
    for stability in ({"min_support_margin": q(12, "mm")}, {"min_tipping_margin": q(30, "deg")}):
        assert refused(bench, *pick(), *place("peg"), stability=stability).code == "SAFETY.STABILITY"
    in_the_air = node("RELEASE", {"object": "cube"})
    assert refused(bench, *pick(), in_the_air, stability={"min_support_margin": q(1, "mm")}).code == "SAFETY.STABILITY"
    stability = {"min_grasp_margin": 25, "min_support_margin": q(12, "mm"), "min_tipping_margin": q(30, "deg")}
    results = bench.succeed(*pick(), *place(), safety={"stability": stability})
    assert results[1].outputs["force_n"] > 25 * 0.1 * 9.81 / 2
    assert results[3].margins["grasp_margin"] > 0


def test_the_watchdog_stops_a_robot_whose_client_falls_silent():
    bench = Bench()
    (only,) = bench.start(
        reach(FAR), safety={"timeout": {"max_silence": q(0.2, "s")}, "kinematic_limits": {"max_speed": q(0.1, "m/s")}}
    )
    for _ in range(10):
        bench.tick(5)
        bench.executor.heartbeat()
    bench.finish()
    assert bench.error(only).code == "SAFETY.WATCHDOG"
    assert bench.kinds("CONSTRAINT_TRIGGERED")[0].time_s == pytest.approx(1.2, abs=0.03)
