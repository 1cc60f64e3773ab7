"""NAVIGATE and CONFIGURE, on a holonomic base and on one with two wheels."""

import math

import numpy as np
import pytest

import eisa
from eisa.geometry.transform import Transform
from tests.executor.rig import MOBILE, Bench, box, graph, node, pick, pose, prop, q, region, relation, toward

pytestmark = pytest.mark.slow

BOTH = pytest.mark.parametrize("robot", MOBILE)
AHEAD, LEFT = [0, 0, 0, 1], [0, 0, math.sqrt(0.5), math.sqrt(0.5)]
POST = box("post", (1.2, 0, 0.5), (0.15, 0.15, 0.5))
FAR = box("far", (9, 9, 0.1))
TABLE = box("table", (2, 0, 0.35), (0.25, 0.4, 0.35)), box("cube", (1.9, 0, 0.72), mass=0.1)
CORRIDOR = (
    box("north", (1.5, 0.8, 1), (3, 0.05, 1)),
    box("south", (1.5, -0.8, 1), (3, 0.05, 1)),
    box("west", (-1.5, 0, 1), (0.05, 0.8, 1)),
)


def drive(x, y, heading=AHEAD, parameters=None, **more):
    return node("NAVIGATE", {"goal": {"type": "pose", "pose": pose((x, y, 0), heading)}, **(parameters or {})}, **more)


def base(bench):
    return Transform.from_pose(bench.executor.snapshot().base_pose)


def track(bench):
    return np.array([tick.observation.base.position[:2] for tick in bench.ticks])


def touched(bench):
    pairs = {frozenset((a, b)) for tick in bench.ticks for a, b, *_ in tick.observation.contacts}
    return {
        name for pair in pairs if any(each.startswith("robot/") for each in pair) for name in pair if "/" not in name
    }


@BOTH
def test_it_drives_round_an_obstacle_to_a_pose(robot):
    bench = Bench(POST, robot=robot)
    (result,) = bench.succeed(drive(2.4, 0, LEFT))
    assert base(bench).position[:2] == pytest.approx((2.4, 0), abs=0.02)
    assert base(bench).rotation[:2, 0] == pytest.approx((0, 1), abs=0.05)
    assert "post" not in touched(bench) and np.abs(track(bench)[:, 1]).max() > 0.3
    assert result.outputs["final_pose"]


def test_wheels_never_carry_it_sideways():
    bench = Bench(FAR, robot="stretch")
    bench.succeed(drive(0, 0.5))
    lefts = np.array([tick.observation.base.rotation[:2, 1] for tick in bench.ticks])
    assert np.abs((np.diff(track(bench), axis=0) * lefts[1:]).sum(axis=1)).sum() < 0.05


@BOTH
def test_it_drives_into_a_region_and_stays_put_if_it_is_there(robot):
    bench, there = (
        Bench(FAR, robot=robot),
        node("NAVIGATE", {"goal": {"type": "region", "region": region((-0.8, 0, 0), (0.4, 0.4, 1))}}),
    )
    _, again = bench.succeed(there, there)
    assert -1 < base(bench).position[0] < -0.6 and again.ended_s - again.started_s < 0.5


@BOTH
def test_near_an_entity_is_where_the_next_manipulation_can_be_done(robot):
    bench = Bench(*TABLE, robot=robot)
    bench.succeed(
        node("NAVIGATE", {"goal": toward("near", "cube")}), *pick(), node("CONFIGURE", {"configuration": "stowed"})
    )
    bench.succeed(drive(0.3, 0.3, parameters={"maintain": [{"type": "grasped", "object": "cube"}]}))
    assert math.dist(bench.position("cube")[:2], (0.3, 0.3)) < 0.6 and "table" not in touched(bench)


def test_what_it_carries_is_part_of_its_footprint():
    pole = box("pole", (0.7, 0, 0.62), (0.015, 0.55, 0.015), 0.1), box("stand", (0.7, 0, 0.3025), (0.05, 0.05, 0.3025))
    wall = box("north", (-1.5, 2.45, 1), (0.05, 2, 1)), box("south", (-1.5, -2.45, 1), (0.05, 2, 1))
    bench = Bench(*pole, *wall, robot="panda_mobile")
    bench.succeed(*pick("pole"), node("CONFIGURE", {"configuration": "stowed"}), drive(-2.8, 0))
    assert not {"north", "south"} & {
        name for tick in bench.ticks for each in tick.observation.contacts for name in each[:2]
    }


@BOTH
def test_it_plans_again_when_something_comes_into_its_way(robot):
    bench = Bench(prop("trolley", (1.8, 3, 0.5), (0.15, 0.15, 0.5)), robot=robot)
    (motion,) = bench.start(drive(2.8, 0))
    bench.until(lambda: base(bench).position[0] > 0.2)
    bench.shift("trolley", (0, -3, 0))
    bench.finish()
    assert bench.state(motion) == "SUCCEEDED" and "trolley" not in touched(bench)
    assert bench.kinds("RECOVERY_ATTEMPTED")[0].details["cause"]["code"] == "EXECUTION.BLOCKED"


def test_a_way_that_stays_shut_is_a_failure_with_evidence():
    bench = Bench(*CORRIDOR, prop("door", (2, 0, 4), (0.05, 0.74, 1)), robot="panda_mobile")
    (motion,) = bench.start(drive(3.2, 0))
    bench.until(lambda: base(bench).position[0] > 0.2)
    bench.shift("door", (0, 0, -3))
    bench.finish()
    error = bench.error(motion)
    assert error.code.endswith("BLOCKED") and "stays shut" in error.message and "door" in error.details["pair"]
    assert "door" not in touched(bench)


def test_it_slows_near_a_person():
    bench = Bench(prop("person", (1.5, 0.7, 0.9), (0.15, 0.15, 0.9)), robot="panda_mobile")
    bench.succeed(drive(4, 0))
    speeds, x = np.linalg.norm(np.diff(track(bench), axis=0), axis=1) / 0.02, track(bench)[1:, 0]
    assert speeds[np.abs(x - 1.5) < 0.2].max() <= 0.25 < 0.5 < speeds.max()


def test_a_broken_maintain_stops_it():
    bench = Bench(POST, robot="panda_mobile")
    near = relation({"role": "mobile_base"}, "near", "post", distance=q(1.2, "m"))
    (result,) = bench.run(drive(-2, 0, parameters={"maintain": [near]}))
    assert result.state == "FAILED" and -1.2 < base(bench).position[0] < -0.2


@BOTH
def test_it_pauses_resumes_and_halts(robot):
    bench = Bench(FAR, robot=robot)
    (motion,) = bench.start(drive(3, 0))
    for request, state, x in (
        (bench.executor.pause, "PAUSED", 0.3),
        (lambda _: bench.start(node("HALT", {})), "CANCELLED", 1),
    ):
        bench.until(lambda x=x: base(bench).position[0] > x)
        request(motion)
        bench.until(lambda state=state: bench.state(motion) == state)
        stopped = base(bench).position
        bench.tick(25)
        assert base(bench).position == pytest.approx(stopped, abs=0.002)
        bench.executor.resume(motion)


def test_a_goal_inside_a_wall_is_refused():
    error = Bench(POST, robot="stretch").submit(graph(drive(1.2, 0)))
    assert error.code == "PLANNING.GOAL_IN_COLLISION" and "post" in error.details["pair"]


def test_observe_does_not_drive_off():
    bench = Bench(box("cube", (4, 0, 0.02), mass=0.1), robot="panda_mobile", perception="camera")
    viewpoint = {"region": region((3.8, 0, 0.4), (0.2, 0.2, 0.2))}
    (result,) = bench.run(node("OBSERVE", {"targets": ["cube"], "viewpoint": viewpoint}))
    assert result.error.code == "PERCEPTION.VIEWPOINT_UNREACHABLE"
    assert np.abs(track(bench)).max() < 0.002


def test_configure_takes_each_arm_home_and_knows_only_what_is_published():
    bench = Bench(FAR, robot="aloha")
    home = {side: bench.executor.snapshot().tool_poses[side].position_m for side in ("left", "right")}
    goals = ((side, {"type": "pose", "pose": pose((0.1, y, 0.2))}) for side, y in (("left", 0.25), ("right", -0.25)))
    bench.succeed(
        *(node("REACH", {"resource": {"role": "end_effector", "id": side}, "goal": goal}) for side, goal in goals)
    )
    bench.succeed(node("CONFIGURE", {"configuration": "ready"}))
    assert all(math.dist(bench.executor.snapshot().tool_poses[side].position_m, home[side]) < 0.005 for side in home)
    assert bench.submit(graph(node("CONFIGURE", {"configuration": "crouch"}))).matches("UNSUPPORTED")


def test_only_a_robot_with_a_base_is_told_to_navigate():
    def opcodes(robot):
        return {each.opcode for each in eisa.compile_task("fetch", robot=robot).nodes}

    assert "NAVIGATE" in opcodes("stretch") - opcodes("panda")
    result = eisa.run("fetch", robot="panda")
    assert (result.status, result.error.code) == ("refused", "PLANNING.OUT_OF_REACH")


def test_a_mobile_run_replays_and_has_a_report(tmp_path):
    result = eisa.run("pick_place", robot="stretch", out=tmp_path)
    assert result.status == "succeeded" and eisa.replay(tmp_path).difference is None
    assert result.write_report().stat().st_size > 10_000
