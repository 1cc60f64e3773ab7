"""The world changes under a running instruction (A.11)."""

from dataclasses import replace

import pytest

from eisa.isa.quantities import Timestamp
from tests.executor.rig import (
    ARM,
    CUBE,
    DOWN,
    PLATE,
    ROBOTS,
    Bench,
    carry,
    graph,
    node,
    pick,
    place,
    pose,
    prop,
    q,
    reach,
    wait,
)
from tests.robots.light_grip import light_grip

FAR = (0.45, 0.45, 0.2)


def policy(**fields):
    return {"contract": {"policy": fields}}


def above_cube(**more):
    return node("REACH", {"goal": {"type": "pose", "pose": pose((0, 0, 0.15), DOWN, "entity/cube")}}, **more)


@pytest.mark.parametrize(
    ("mode", "code", "y"),
    [("track", None, -0.05), ("freeze_snapshot", None, -0.15), ("abort", "REFERENCE.TARGET_MOVED", None)],
)
def test_a_target_that_moves_is_tracked_frozen_or_given_up(mode, code, y):
    bench = Bench()
    (only,) = bench.start(above_cube(**policy(on_target_motion=mode, max_recovery_attempts=0)))
    bench.tick(20)
    bench.shift("cube", (0, 0.1, 0))
    bench.finish()
    assert (bench.error(only) and bench.error(only).code) == code
    assert bench.kinds("REFERENCE_UPDATED")[0].details["distance_m"] == pytest.approx(0.1, abs=0.001)
    assert y is None or bench.position(ARM)[1] == pytest.approx(y, abs=0.002)


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("attempts", [0, 1])
def test_a_cube_shifted_just_before_the_fingers_close_is_grasped_anew_or_left_to_the_error_branch(robot, attempts):
    bench = Bench(robot=robot)
    edges = [{"sources": ["n0"], "target": "n1"}, {"type": "ON_ERROR", "code": "*", "sources": ["n1"], "target": "n2"}]
    _, grasp, branch = bench.start(pick()[0], pick()[1] | policy(max_recovery_attempts=attempts), wait(0), edges=edges)
    bench.until(lambda: bench.ticks and bench.ticks[-1].command.grips["eef"].gap_m == 0)
    bench.shift("cube", 0.03 * bench.tool().rotation[:, 0])
    bench.finish()
    result = bench.executor.inspect(grasp).result
    assert (result.recovery_attempts, len(bench.kinds("RECOVERY_ATTEMPTED"))) == (attempts, attempts)
    assert (result.state, bench.state(branch)) == (("SUCCEEDED", "CANCELLED") if attempts else ("FAILED", "SUCCEEDED"))


def blocked(goal, at, **fields):
    bench = Bench(CUBE, prop("box", (0.5, 0, 2), (0.05, 0.02, 0.2)))
    (only,) = bench.start(reach(goal, **policy(**fields)))
    bench.tick(5)
    bench.shift("box", (at[0] - 0.5, at[1], at[2] - 2))
    return bench, only


def touched(bench):
    return any("box" in contact[:2] for tick in bench.ticks for contact in tick.observation.contacts)


@pytest.mark.parametrize(("mode", "code"), [("replan", None), ("return", "EXECUTION.BLOCKED")])
def test_an_obstacle_that_comes_into_the_way_is_gone_round_or_reported(mode, code):
    bench, only = blocked(FAR, (0.47, 0.29, 0.2), on_local_blockage=mode)
    bench.finish()
    assert (bench.error(only) and bench.error(only).code) == code
    assert len(bench.kinds("RECOVERY_ATTEMPTED")) == (code is None)
    assert not touched(bench)


@pytest.mark.parametrize("leaves", [True, False])
def test_an_obstacle_on_the_goal_is_waited_for_but_not_for_ever(leaves):
    bench, only = blocked(FAR, FAR)
    bench.tick(150)
    bench.shift("box", (0, 0, 2 * leaves))
    bench.finish()
    assert bench.state(only) == ("SUCCEEDED" if leaves else "FAILED")
    assert leaves or (bench.error(only).code, bench.error(only).details["pair"][1]) == ("EXECUTION.BLOCKED", "box")
    assert not touched(bench)


def test_a_load_that_shifts_in_the_jaws_is_gripped_harder_and_still_set_down(tmp_path):
    bench = Bench(robot=light_grip("panda", tmp_path))
    bench.succeed(*pick())
    ids = bench.start(*place())
    bench.tick(10)
    cube, closing = bench.session.assembly.model.body("cube").id, bench.tool().rotation[:, 1]
    bench.data.xfrc_applied[cube, 3:] = 0.17 * closing
    bench.until(lambda: bench.executor.snapshot().poses["cube"].quaternion_xyzw[3] < 0.993)
    bench.data.xfrc_applied[cube] = 0
    bench.finish()
    assert [bench.error(each) for each in ids] == [None] * 4
    assert bench.kinds("RECOVERY_ATTEMPTED")[0].details["cause"]["code"] == "EXECUTION.SLIP"
    assert max(tick.command.grips["eef"].force_n for tick in bench.ticks) == 16


def hiding(bench, name):
    """Puts the entity out of the executor's sight while the list that it gives is not empty."""
    hidden, step = [name], bench.executor.step

    def blinkered(observation):
        return step(replace(observation, poses={key: at for key, at in observation.poses.items() if key not in hidden}))

    bench.executor.step = blinkered
    return hidden


@pytest.mark.parametrize(
    ("mode", "hidden_s", "state"),
    [("observe", 2, "SUCCEEDED"), ("observe", 6, "FAILED"), ("pause", 6, "SUCCEEDED"), ("fail", 2, "FAILED")],
)
def test_a_frame_out_of_sight_stops_the_arm_and_follows_the_policy(mode, hidden_s, state):
    bench = Bench()
    (only,) = bench.start(above_cube(**policy(on_occlusion=mode)))
    bench.tick(10)
    hidden = hiding(bench, "cube")
    bench.tick(50 * hidden_s)
    assert bench.position(ARM)[2] > 0.3
    hidden.clear()
    bench.finish()
    assert bench.state(only) == state
    assert state == "SUCCEEDED" or bench.error(only).code == "PERCEPTION.LOST_TRACK"
    assert bench.kinds("REFERENCE_UPDATED")[0].details == {"change": "occluded", "entities": ["cube"]}


def test_what_is_out_of_sight_is_unknown():
    bench = Bench()
    hiding(bench, "plate")
    on = {"type": "relation", "subject": "cube", "relation": "on", "object": "plate"}
    assert (
        bench.run(wait(0, contract={"success": {"type": "not", "of": on}}))[0].error.code == "EXECUTION.GOAL_UNVERIFIED"
    )


def test_a_value_older_than_its_frames_last_move_is_refused():
    bench = Bench()
    bench.tick(5)
    seen = pose((0, 0, 0.15), DOWN, "entity/cube", stamp=Timestamp.at(bench.executor.epoch_s + 0.08).to_wire())
    goal = node("REACH", {"goal": {"type": "pose", "pose": seen}})
    bench.succeed(goal)
    bench.shift("cube", (0.05, 0, 0))
    bench.tick(2)
    assert bench.submit(graph(goal)).code == "REFERENCE.FRAME_STALE"
    assert (
        bench.submit(graph(node("REACH", {"goal": {"type": "pose", "pose": pose((0, 0, 0), frame="moon")}}))).code
        == "REFERENCE.FRAME_UNAVAILABLE"
    )


def test_a_plan_for_an_older_world_is_told_what_changed_and_one_for_a_future_world_refused():
    bench = Bench(CUBE, PLATE)
    revision = bench.executor.snapshot().revision
    bench.shift("cube", (0.05, 0, 0))
    bench.tick(3)
    assert bench.submit(graph(*pick(), world_revision=revision + 99)).code == "REFERENCE.WORLD_STALE"
    bench.succeed(*pick(), carry((0.5, 0, 0.2), contract={"timeout": q(9, "s")}), world_revision=revision)
    assert bench.kinds("REFERENCE_UPDATED")[0].details == {
        "change": "moved",
        "entities": ["cube"],
        "since_revision": revision,
    }
