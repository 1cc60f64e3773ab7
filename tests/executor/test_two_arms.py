"""Two arms at once: they overlap in time, never in space, and one's failure stops the other."""

import numpy as np
import pytest
from ruamel.yaml import YAML

import eisa
from eisa.bench.oracle.claims import Claims
from eisa.planning.scene import PlanningScene
from eisa.tasks import bundled_tasks
from tests.executor.rig import DOWN, TWO_ARMED, Bench, box, node, pose, toward

pytestmark = pytest.mark.slow

BOTH = pytest.mark.parametrize("robot", TWO_ARMED)
CUBES = box("red", (0.05, 0.15, 0.015), (0.015,) * 3, 0.05), box("blue", (-0.05, -0.15, 0.015), (0.015,) * 3, 0.05)


def arm(side):
    return {"role": "end_effector", "id": side}


def take(side, entity):
    reach = node("REACH", {"resource": arm(side), "goal": toward("pregrasp", entity)})
    return reach, node("GRASP", {"resource": arm(side), "object": entity})


def go(side, position):
    return node("REACH", {"resource": arm(side), "goal": {"type": "pose", "pose": pose(position, DOWN)}})


def after(*pairs):
    return [{"sources": [f"n{a}"], "target": f"n{b}"} for a, b in pairs]


def overlap_s(first, second):
    return min(first.ended_s, second.ended_s) - max(first.started_s, second.started_s)


def least_gap_m(bench):
    """Between the arms, over every fifth tick."""
    scene = PlanningScene(bench.session.assembly)
    left, right = bench.session.assembly.limbs.values()
    gaps = []
    for tick in bench.ticks[::5]:
        joints = {
            name: tick.observation.joints[limb.manipulator.arm_part].position
            for name, limb in bench.session.assembly.limbs.items()
        }
        there = bench.executor._manager.world.state(joints)
        gaps.append(scene.distance_m(there, left.hand, right.hand, 1))
    return min(gaps)


def invoke(kind, entity, side=None, **more):
    return {
        "kind": "invoke",
        "call": {"kind": kind, "object": entity, **more} | ({"resources": {"primary": side}} if side else {}),
    }


def branch(*items):
    return {"kind": "sequence", "items": list(items)}


def parallel(*branches, **barrier):
    block = {"kind": "parallel", "branches": list(branches), "barrier": {"kind": "barrier", "name": "both", **barrier}}
    return {"program_id": "both", "program": block}


def sort(colour, side=None, into=None):
    return branch(
        invoke("pick", f"{colour}_cube", side), invoke("place", f"{colour}_cube", inside=f"{into or colour}_bin")
    )


@BOTH
def test_independent_picks_overlap(robot):
    results = Bench(*CUBES, robot=robot).succeed(
        *take("left", "red"), *take("right", "blue"), edges=after((0, 1), (2, 3))
    )
    assert overlap_s(results[0], results[2]) > 0.5
    assert [each.resources for each in results] == [("left",), ("left",), ("right",), ("right",)]


def test_two_nodes_on_one_arm_take_turns():
    first, second = Bench(*CUBES, robot="aloha").succeed(
        go("left", (0, 0.2, 0.15)), go("left", (0.1, 0.2, 0.2)), edges=[]
    )
    assert overlap_s(first, second) <= 0


@BOTH
def test_crossing_paths_keep_their_clearance(robot):
    bench = Bench(box("far", (1, 1, 0.02)), robot=robot)
    bench.succeed(go("left", (0.2, 0.1, 0.15)), go("right", (-0.2, -0.1, 0.15)), edges=[])
    there = go("left", (0, -0.05, 0.12)), go("left", (-0.2, 0.2, 0.15))
    back = go("right", (0, 0.05, 0.12)), go("right", (0.2, -0.2, 0.15))
    bench.succeed(*there, *back, edges=after((0, 1), (2, 3)))
    assert least_gap_m(bench) > 0.01
    assert not any(
        a.startswith("robot/") and b.startswith("robot/")
        for tick in bench.ticks
        for a, b, *_ in tick.observation.contacts
    )


@BOTH
def test_a_parallel_sort_is_quicker_than_its_sequential_twin(robot):
    program = YAML(typ="safe").load(bundled_tasks()["parallel_sort"].program)
    twin = program | {"program": branch(*program["program"]["branches"])}
    at_once, in_turn = (eisa.run(each, scene="parallel_sort", robot=robot) for each in (program, twin))
    assert at_once.status == in_turn.status == "succeeded"
    assert at_once.sim_time_s <= 0.7 * in_turn.sim_time_s


@BOTH
def test_branches_that_name_no_arm_get_one_each_and_may_cross(robot, tmp_path):
    program = parallel(sort("red", into="blue"), sort("blue", into="red"))
    result = eisa.run(program, scene="parallel_sort", robot=robot, out=tmp_path, save_physics=True)
    assert result.status == "succeeded", result.error
    assert {each.resources for each in result.instructions if each.opcode == "GRASP"} == {("left",), ("right",)}
    assert Claims(inside=[("red_cube", "blue_bin"), ("blue_cube", "red_bin")]).faults(tmp_path) == []


def test_a_failing_branch_stops_the_other_which_keeps_its_load():
    bench = Bench(*CUBES, robot="dual_ur5e")
    bench.succeed(*take("left", "red"))
    slow = {"kinematic_limits": {"max_speed": {"value": 0.05, "unit": "m/s"}}}
    carry = node("CARRY", {"object": "red", "goal": {"type": "pose", "pose": pose((0.05, 0.2, 0.25))}}, safety=slow)
    doomed = node("WAIT", {"duration": {"value": 9, "unit": "s"}}, contract={"timeout": {"value": 1, "unit": "s"}})
    carried, waited = bench.run(carry, doomed, edges=[], on_failure="abort")
    assert (waited.state, carried.error.code) == ("TIMED_OUT", "CANCELLED.FAIL_FAST")
    stopped = bench.position("red")
    bench.tick(25)
    assert 0.03 < stopped[2] < 0.1 and np.allclose(bench.position("red"), stopped, atol=0.001)
    assert bench.executor.snapshot().held == {"left": "red"}


def test_a_barrier_that_times_out_stops_both_branches():
    result = eisa.run(parallel(sort("red"), sort("blue"), timeout_steps=20), scene="parallel_sort", robot="aloha")
    assert result.status == "failed" and result.error.matches("TIMEOUT")
    assert result.sim_time_s < 2.5
    cut = [each for each in result.instructions if each.started_s is not None and each.state == "CANCELLED"]
    assert [each.error.code for each in cut] == ["CANCELLED.FAIL_FAST"] * 2


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (parallel(sort("red", "left"), sort("blue", "left")), "both claim"),
        (parallel(sort("red", "right"), sort("blue", "primary_manipulator")), "both claim"),
        (
            parallel(sort("red"), branch(invoke("pick", "blue_cube"), invoke("place", "blue_cube", on="red_cube"))),
            "both count on 'red_cube'",
        ),
        (
            parallel(sort("red"), parallel(sort("blue"), sort("red"))["program"]),
            "holds only invoke, sequence and repeat",
        ),
    ],
)
def test_branches_that_conflict_are_bad_input(program, message):
    with pytest.raises(eisa.InputError, match=message):
        eisa.compile_task(program, scene="parallel_sort", robot="aloha")


def test_one_arm_refuses_work_for_two():
    for task in ("parallel_sort", "hand_over"):
        result = eisa.run(task, robot="panda")
        assert (result.status, result.sim_time_s) == ("refused", 0) and result.error.matches("UNSUPPORTED")


@BOTH
def test_with_no_arm_named_the_nearer_one_is_bound(robot):
    for entity, side in (("red", "left"), ("blue", "right")):
        bench = Bench(*CUBES, robot=robot)
        (result,) = bench.succeed(node("REACH", {"goal": toward("pregrasp", entity)}))
        assert result.resources == (side,)
        assert "least way" in bench.kinds("RESOURCE_BOUND")[0].details["reason"]
