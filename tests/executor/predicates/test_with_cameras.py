"""Verdicts and monitors with no contacts and no simulator poses."""

from dataclasses import replace

import pytest

import eisa
from tests.executor.rig import (
    CUBE,
    PLATE,
    ROBOTS,
    Bench,
    box,
    carry,
    check,
    crate,
    graph,
    node,
    pick,
    place,
    q,
    reach,
    relation,
)

pytestmark = pytest.mark.slow

ON_PLATE = relation("cube", "on", "plate", hold_for=q(0.3, "s"))


def seeing(*bodies, **options):
    return Bench(*bodies, perception="camera", **options)


def cube_at(x, y, z):
    return box("cube", (x, y, z), mass=0.1)


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_pick_and_place_names_each_tier_of_evidence(robot):
    bench = seeing(robot=robot)
    results = bench.succeed(*pick(), *place())
    sources = [results[index].evidence[-1].source for index in (1, 3, 6)]
    assert sources == ["finger gap and effort", "wrist wrench, and the pose through the hand", "camera"]
    assert not bench.kinds("RECOVERY_ATTEMPTED")
    assert not [event for event in bench.kinds("REFERENCE_UPDATED") if event.details["change"] == "moved"]


def test_a_cube_held_just_above_the_plate_is_not_on_it():
    bench = seeing()
    bench.succeed(*pick(), carry((0.5, 0.15, 0.035)))
    for name in ("on", "supported_by"):
        (result,) = bench.run(check(relation("cube", name, "plate"), 1))
        assert result.evidence[-1].truth == "false"
        assert "gap down to plate" in result.error.message


def test_a_cube_that_is_down_but_still_held_is_not_on_the_plate():
    bench = seeing()
    bench.succeed(*pick(), place()[0])
    assert "distance from the robot" in bench.run(check(ON_PLATE, 1))[0].error.message


@pytest.mark.parametrize(("y", "stays"), [(0.15, True), (0.2, True), (0.2099, False), (0.2105, False)])
def test_a_cube_is_on_a_ledge_only_if_it_is_surely_within_its_edge(y, stays):
    bench = seeing(cube_at(0.5, y, 0.07), box("plate", (0.5, 0.15, 0.025), (0.06, 0.06, 0.025)))
    assert (bench.run(check(ON_PLATE, 1))[0].state == "SUCCEEDED") == stays


def test_a_cube_on_a_shim_is_not_on_the_plate_below():
    shim = box("shim", (0.5, 0.15, 0.0105), (0.03, 0.03, 0.0005))
    bench = seeing(cube_at(0.5, 0.15, 0.031), PLATE, shim)
    assert bench.run(check(ON_PLATE, 1))[0].error.code == "EXECUTION.GOAL_NOT_REACHED"
    bench.succeed(check(relation("cube", "on", "shim"), 1))


def test_a_cube_that_slides_is_not_at_rest():
    bench = seeing(cube_at(0.47, 0.15, 0.03), PLATE)
    (only,) = bench.start(check(ON_PLATE, 1))
    while not bench.executor.idle:
        bench.shift("cube", (0.0003, 0, 0))
        bench.tick()
    assert "speed" in bench.error(only).message


@pytest.mark.parametrize(("x", "inside"), [(0.5, True), (0.38, False)])
def test_inside_is_told_from_beside(x, inside):
    bench = seeing(cube_at(x, 0, 0.024), crate("bin", 0.5, 0, 0.07, 0.05))
    assert (bench.run(check(relation("cube", "inside", "bin"), 1))[0].state == "SUCCEEDED") == inside


def test_what_is_hidden_is_neither_on_the_plate_nor_off_it():
    bench = seeing(cube_at(0.5, 0.15, 0.03), PLATE, box("lid", (0.55, 0.15, 0.07), (0.2, 0.15, 0.005)))
    for claim in (ON_PLATE, {"type": "not", "of": ON_PLATE}):
        (result,) = bench.run(node("WAIT", {"duration": q(0, "s")}, contract={"success": claim}))
        assert result.error.code == "EXECUTION.GOAL_UNVERIFIED"


def test_jaws_that_close_past_the_width_are_empty():
    bench = seeing()
    _, grasp = bench.start(pick()[0], {**pick()[1], "contract": {"policy": {"max_recovery_attempts": 0}}})
    bench.until(lambda: bench.ticks and bench.ticks[-1].command.grips["eef"].gap_m == 0)
    bench.shift("cube", (0.2, 0, 0))
    bench.finish()
    assert bench.error(grasp).code == "EXECUTION.EMPTY_GRASP"
    assert "finger gap" in bench.error(grasp).message


def test_a_load_that_is_lost_is_noticed():
    bench = seeing()
    bench.succeed(*pick())
    (only,) = bench.start(carry((0.5, 0.15, 0.2)))
    bench.tick(10)
    bench.shift("cube", (0, -0.2, 0))
    bench.finish()
    assert bench.error(only).code == "EXECUTION.SLIP"
    assert not bench.executor.snapshot().held


def test_the_wrist_feels_what_no_camera_knows_of():
    bench = seeing(CUBE, box("post", (-2, 0, 0.1), (0.1, 0.1, 0.1), mass=5))
    step = bench.executor.step
    bench.executor.step = lambda seen: step(replace(seen, estimates=()))
    bench.shift("post", (2.45, 0.2, 0))
    (result,) = bench.run(reach((0.45, 0.2, 0.15), preferences={"speed": q(0.1, "m/s")}))
    assert result.error.code == "SAFETY.COLLISION"
    assert bench.tool().position[2] > 0.19


def test_what_takes_contacts_is_refused():
    bench = seeing()
    touch = {"type": "contact", "subject": "cube", "object": "plate", "state": "touching"}
    assert "contact" not in bench.executor.profile.sensing
    assert bench.submit(graph(check(touch))).code == "UNSUPPORTED.PREDICATE"
    limited = graph(*pick(), safety={"wrench_limits": [{"max_force": q(15, "N")}]})
    assert bench.submit(limited).code == "UNSUPPORTED.CONSTRAINT_UNENFORCEABLE"


def test_a_run_by_camera_replays_and_its_graph_keeps_the_camera(tmp_path):
    assert eisa.run("find_and_pick", out=tmp_path).status == "succeeded"
    assert eisa.replay(tmp_path).status == eisa.replay(tmp_path, semantic=True).status == "same"
    assert eisa.run(eisa.compile_task("pick_place", perception="camera")).status == "succeeded"
