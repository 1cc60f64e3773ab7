"""Regrasps, starting states and goals, on the graphs alone."""

import pytest

from eisa.compiler import StartState
from eisa.isa.errors import Code, Error, InputError
from tests.api.test_recovery import SLIP, UNMET, compiled, conducted, steps
from tests.compiler import workshop
from tests.compiler.world import TWO_ARMS, named
from tests.compiler.world import compiled as graph_of
from tests.program.phrases import invoke, move, pick, segment

ON_PLATE = {"type": "relation", "subject": "cube", "relation": "on", "object": "plate"}
SETTING_DOWN = [
    invoke("place", object="cube", on="desk"),
    workshop.call("set_down", target="desk", offset=[0, 0, 0.1]),
    workshop.call("hang", target="desk"),
]


def admitted(source, needs, node_id="call1.carry", **details):
    """With an executor that refuses each graph which lacks the node that it `needs`."""
    graphs = []

    def submit(graph):
        graphs.append(graph)
        refusal = Error(code=Code.OUT_OF_REACH, message="too far", details={"node_id": node_id, **details})
        return None if needs in named(graph) else refusal

    return source.admit(submit), graphs


@pytest.mark.parametrize("blamed", ["call0.reach", "call1.carry"])
@pytest.mark.parametrize("put", SETTING_DOWN)
def test_one_hand_regrasps_before_any_call_that_sets_down(put, blamed):
    source = compiled(pick("cube"), put, manifest=workshop.MANIFEST)
    (_, error), (_, graph) = admitted(source, "call1.stage", blamed, regrasp=True)
    nodes = named(graph)
    own = [name.removeprefix("call1.") for name in nodes if name.startswith("call1.")]
    assert error is None and source.graph is graph
    assert own == ["stage", "give", "leave", "reach", "grasp", "lift", "carry", "release", "withdraw", "check"]
    goal = nodes["call1.carry"].parameters.goal
    assert nodes["call1.stage"].parameters.goal.relation == "staged"
    assert nodes["call1.stage"].preferences.final_goal == nodes["call1.reach"].preferences.next_goal == goal
    assert nodes["call0.reach"].preferences.next_goal is None
    assert nodes["call1.grasp"].parameters.resource == nodes["call0.grasp"].parameters.resource


def test_one_hand_does_not_regrasp_unless_the_rejection_says_that_it_may_help():
    (_, error), graphs = admitted(compiled(move("cube", on="plate")), "call1.stage")
    assert (error.message, len(graphs)) == ("too far", 1)


def test_two_arms_try_a_relay_then_the_same_hand_then_a_hand_over():
    (_, error), graphs = admitted(compiled(move("cube", on="plate"), profile=TWO_ARMS), "call1.offer", regrasp=True)
    takers = [named(graph).get("call1.grasp") or named(graph)["call1.take"] for graph in graphs[1:]]
    assert error is None and [each.parameters.resource.variable for each in takers] == ["taker0", "hand0", "taker0"]


def test_a_turn_whose_pick_is_refused_tries_the_same_hand_and_then_the_other():
    source = compiled(pick("cube"), workshop.call("turn_over", target="plate"), profile=TWO_ARMS)
    (_, error), graphs = admitted(source, "call1.offer", "call0.reach")
    assert error is None and ["call1.stage" in named(graph) for graph in graphs] == [False, True, False]


def test_a_run_with_a_relay_recovers():
    source = compiled(move("cube", on="plate"), profile=TWO_ARMS)
    admitted(source, "call1.stage")
    verdict, (first, _, again) = conducted(source, {"call1.lift": SLIP})
    assert first.annotations.relayed == (1,)
    assert (verdict[0], steps(again)) == ("succeeded", [0, 1, "final_check"])


@pytest.mark.parametrize(
    ("failed", "held", "first"),
    [("offer", {}, "reach"), ("take", {"left": "cube"}, "offer"), ("release", {"right": "cube"}, "carry")],
)
def test_a_hand_over_goes_on_from_whichever_hand_has_the_object(failed, held, first):
    source = compiled(invoke("hand_over", object="cube", on="plate"), profile=TWO_ARMS)
    verdict, (*_, again) = conducted(source, {f"call0.{failed}": SLIP}, held=held)
    assert (verdict[0], again.nodes[0].annotations.origin) == ("succeeded", f"call0.{first}")


def test_the_pick_of_what_is_held_at_the_start_is_left_out():
    graph = graph_of(move("cube", on="plate"), profile=TWO_ARMS, start=StartState(held={"cube": "right"}))
    assert [node.opcode for node in graph.nodes] == ["CARRY", "RELEASE", "REACH", "OBSERVE", "OBSERVE"]
    assert graph.nodes[2].parameters.resource.id == "right"


def test_a_segment_for_recovery_runs_only_if_its_effect_has_come_undone():
    nodes = segment(move("cube", on="plate"), recovery_only=True), move("ball", inside="bin")
    _, (first, _, again) = conducted(compiled(*nodes, goals=[ON_PLATE]), {"call2.lift": SLIP})
    assert steps(first) == steps(again) == [2, 3, "final_check"]
    assert again.nodes[-1].contract.success.of[-1].moved == ("ball",)
    _, (*_, again) = conducted(compiled(*nodes, goals=[ON_PLATE]), {"final_check": UNMET, "look for cube": UNMET})
    assert steps(again) == [0, 1, "final_check"]


def test_what_was_only_set_aside_is_not_looked_for_in_a_program_with_goals():
    source = compiled(move("ball", inside="bin"), move("cube", on="plate"), goals=[ON_PLATE])
    _, (_, survey, again) = conducted(source, {"final_check": UNMET, "look for cube": UNMET})
    assert [node.label for node in survey.nodes[1:]] == ["look for cube"]
    assert steps(again) == [2, 3, "final_check"]


@pytest.mark.parametrize(
    "header", [{"goals": [ON_PLATE | {"object": "plat"}]}, {"protected": ["plat"]}, {"unmoved": ["plat"]}]
)
def test_an_unknown_name_in_the_header_is_bad_input(header):
    with pytest.raises(InputError, match=rf"{next(iter(header))}\[0\].*did you mean 'plate'"):
        compiled(move("cube", on="plate"), **header)
