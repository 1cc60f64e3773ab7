import pytest
from pydantic import ValidationError

from eisa.isa.errors import Failure
from eisa.isa.graph import ActionGraph, with_fresh_ids
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import PARAMETERS

GOAL = {"type": "relation", "relation": "near", "entity": "door"}
STILL = {"type": "stable", "entity": "cup"}
EXAMPLES = {
    "OBSERVE": {"targets": ["cup"]},
    "NAVIGATE": {"goal": GOAL},
    "REACH": {"goal": GOAL},
    "GRASP": {"object": "cup", "handling": {"max_contact_force": {"value": 8, "unit": "N"}}},
    "RELEASE": {"object": "cup"},
    "CARRY": {"object": "cup", "goal": GOAL},
    "EXERT": {
        "target": "door",
        "wrench_goal": {"frame": "world/map", "direction": [1, 0, 0]},
        "effect_goal": STILL,
        "interaction": "push",
    },
    "CONFIGURE": {"configuration": "stowed"},
    "WAIT": {"until": {"type": "not", "of": STILL}},
    "HALT": {},
}


def node(name, opcode="HALT", **fields):
    return {"node_id": name, "opcode": opcode, "parameters": EXAMPLES.get(opcode, {}), **fields}


def graph(*nodes, edges=(), **fields):
    links = [{"sources": [source], "target": target} for source, target in edges]
    return ActionGraph.model_validate(
        with_fresh_ids({"eisa_version": "0.1.0", "nodes": list(nodes), "edges": links, **fields})
    )


def limit(value, unit="m/s"):
    return {"kinematic_limits": {"max_speed": {"value": value, "unit": unit}}}


@pytest.mark.parametrize("brief", [False, True])
def test_every_opcode_survives_the_wire(brief):
    original = graph(
        *(node(opcode, opcode) for opcode in PARAMETERS), node("own", "org.example/POUR@1.0", parameters={"ml": 5})
    )
    again = ActionGraph.model_validate(original.to_wire(brief=brief))
    assert again == original and again.digest() == original.digest()


def test_a_digest_ignores_units_but_not_values():
    wire = graph(node("a")).to_wire(brief=True)
    first, same, other = (
        ActionGraph(**wire, safety=each).digest() for each in (limit(0.07), limit(70, "mm/s"), limit(0.08))
    )
    assert first == same != other


@pytest.mark.parametrize(
    ("nodes", "edges", "cause"),
    [
        ([node("a"), node("a")], [], "2 nodes have the id 'a'"),
        ([node("first"), node("b")], [("frist", "b")], "did you mean 'first'"),
        ([node("a"), node("b")], ["ab", "ba"], "cycle"),
        ([node("a", "GRAB")], [], "did you mean 'GRASP'"),
        ([node("a", "WAIT", parameters={})], [], "give until, duration or both"),
        ([node("a", "GRASP", parameters={"objct": "cup"})], [], "did you mean 'object'"),
    ],
)
def test_a_malformed_graph_is_refused(nodes, edges, cause):
    with pytest.raises(ValidationError, match=cause):
        graph(*nodes, edges=edges)


def test_order_follows_the_edges():
    assert graph(node("a"), node("b"), node("c"), edges=["ca", "bc"]).order() == ["b", "c", "a"]


def test_a_node_expands_to_a_whole_instruction_and_cannot_relax_its_graph():
    plan = graph(node("a"), node("b", safety=limit(2)), safety=limit(0.5), world_revision=3)
    whole = Instruction.model_validate(plan.expand(plan.nodes[0]).to_wire())
    assert (whole.plan_id, whole.world_revision, whole.safety) == (plan.plan_id, 3, plan.safety)
    with pytest.raises(Failure, match="looser"):
        plan.expand(plan.nodes[1])


def test_bindings_are_substituted():
    plan = graph(node("a", "GRASP", bindings={"it": {"id": "cup"}}, parameters={"object": "$it"}))
    assert plan.nodes[0].parameters.object.id == "cup"


def test_fresh_ids_keep_references_within_the_graph():
    old = graph(node("a")).to_wire()
    old["nodes"][0]["parameters"] = {"scope": "plan", "target": old["plan_id"]}
    new = ActionGraph.model_validate(with_fresh_ids(old))
    assert str(new.plan_id) != old["plan_id"] and new.nodes[0].parameters.target == new.plan_id
