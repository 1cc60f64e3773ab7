"""What cannot be done is refused before anything moves, with its own code and its figures."""

import pytest

from eisa.planning import joint_path
from tests.executor.rig import CUBE, PLATE, ROBOTS, Bench, box, crate, graph, node, pick, place, q, reach


def refusal(bench, *nodes, **more):
    error = bench.submit(plan := graph(*nodes, **more))
    assert error is not None
    assert bench.executor.idle
    assert {result.state for result in bench.results(plan)} == {"REJECTED"}
    return error


@pytest.mark.parametrize("robot", ROBOTS)
def test_four_ways_for_a_plan_to_fail_have_four_codes(robot, monkeypatch):
    wall = box("wall", (0.5, 0.3, 0.15), (0.1, 0.05, 0.15))
    far = refusal(Bench(wall, robot=robot), reach((2, 0, 0.3)))
    assert far.code == "PLANNING.OUT_OF_REACH"
    assert 0.8 < far.details["shortfall_m"] < 1.1

    buried = refusal(Bench(wall, robot=robot), reach((0.5, 0.3, 0.2)))
    assert (buried.code, buried.details["pair"][1]) == ("PLANNING.GOAL_IN_COLLISION", "wall")
    assert buried.details["distance_m"] < -0.02

    stuck = refusal(Bench(box("lamp", (0.35, 0, 0.62), (0.1, 0.1, 0.05)), robot=robot), reach((0.5, 0, 0.2)))
    assert (stuck.code, stuck.details["pair"][1]) == ("PLANNING.START_IN_COLLISION", "lamp")

    monkeypatch.setattr(joint_path, "SEARCH_CHECKS", 20)
    screen = box("screen", (0.6, 0.25, 0.6), (0.3, 0.01, 0.6))
    spent = refusal(Bench(screen, robot=robot), reach((0.2, 0.6, 0.2)))
    assert (spent.code, spent.details["budget"]) == ("PLANNING.SEARCH_EXHAUSTED", 20)


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize(
    ("thing", "code", "figure"),
    [
        (box("thing", (1.5, 0.3, 0.02), mass=0.1), "PLANNING.OUT_OF_REACH", "beyond its reach"),
        (box("thing", (0.4, 0.35, 0.05), (0.05, 0.06, 0.05), 0.1), "PLANNING.TOO_WIDE", "100.0 mm"),
        (box("thing", (0.4, 0.35, 0.02), mass=9), "PLANNING.TOO_HEAVY", "9 kg"),
        (box("thing", (0.4, 0.35, 0.02), mass=1, more='friction="0.05"'), "PLANNING.TOO_HEAVY", "friction 0.05"),
    ],
)
def test_a_hopeless_later_step_is_refused_before_the_first_moves(robot, thing, code, figure):
    error = refusal(Bench(CUBE, PLATE, thing, robot=robot), *pick(), *place(), *pick("thing"))
    assert (error.code, error.details["node_id"]) == (code, "n7")
    assert "'thing'" in error.message
    assert figure in error.message


@pytest.mark.parametrize(
    ("support", "how", "code", "words"),
    [
        (crate("goal", 0.5, 0.2, 0.018, 0.05), "inside", "PLANNING.NO_FREE_SPOT", "no room inside 'goal'"),
        (box("goal", (0.5, 0.2, 0.005), (0.06, 0.06, 0.005)), "inside", "PLANNING.NO_FREE_SPOT", "walls"),
        (box("goal", (1.6, 0.2, 0.005), (0.06, 0.06, 0.005)), "on", "PLANNING.OUT_OF_REACH", "beyond its reach"),
    ],
)
def test_a_destination_that_cannot_take_the_object_is_refused(support, how, code, words):
    error = refusal(Bench(CUBE, support), *pick(), *place("goal", how=how))
    assert error.code == code
    assert words in error.message


@pytest.mark.parametrize(
    ("nodes", "more", "code"),
    [
        ([node("GRASP", {"object": "cub"})], {}, "REFERENCE.UNKNOWN_NAME"),
        ([node("GRASP", {"object": "plate"})], {}, "UNSUPPORTED.PARAMETER"),
        ([node("GRASP", {"object": "cube"})], {}, "PRECONDITION.UNSATISFIED"),
        ([node("GRASP", {"object": "cube", "grasp_intent": "suck"})], {}, "UNSUPPORTED.PARAMETER"),
        ([node("GRASP", {"object": "cube", "resource": {"role": "wheel"}})], {}, "UNSUPPORTED.RESOURCE"),
        (
            [node("NAVIGATE", {"goal": {"type": "relation", "relation": "near", "entity": "cube"}})],
            {},
            "UNSUPPORTED.OPERATION",
        ),
        (pick(), {"eisa_version": "1.0"}, "UNSUPPORTED.VERSION"),
        (pick(), {"required_features": ["org.example/flight"]}, "UNSUPPORTED.FEATURE"),
        (pick(), {"capability_digest": "sha256:0"}, "REFERENCE.CAPABILITY_PROFILE_STALE"),
        (pick(), {"safety": {"kinematic_limits": {"max_speed": q(9, "m/s")}}}, "INVALID.RELAXED_CONSTRAINT"),
    ],
)
def test_admission_names_what_is_wrong(nodes, more, code):
    assert refusal(Bench(), *nodes, **more).code == code
