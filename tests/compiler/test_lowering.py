import json
import math
from itertools import pairwise

import pytest

from eisa.compiler import StartState
from eisa.deployment import load_policy
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import PROJECTED
from eisa.isa.predicates import Grasped, Landed, Lasting, Relation, Unharmed
from eisa.isa.references import ResourceSelector
from tests.compiler.world import ONE_ARM, TWO_ARMS, compiled, named, roles
from tests.program.phrases import move, pick, place, repeat, segment

CHECKED = segment(
    move("cube", at="spot"),
    post=[
        {"kind": "wait_stable", "entity": "cube"},
        {"kind": "wait_stable", "entity": "cabinet", "preset": "articulation"},
    ],
    validators=[
        {"kind": "object_near_target", "object": "cube", "target": "spot"},
        {"kind": "object_lifted", "object": "cube"},
        {"kind": "object_upright", "object": "cube", "maximum_tilt_degrees": 10},
        {
            "kind": "object_relative_position",
            "object": "cube",
            "reference": "plate",
            "position_tolerance": [0.1, 0.2, None],
        },
        {"kind": "articulation_joint_position", "articulation": "cabinet", "joint": "runner", "maximum_position": 0},
    ],
)


def test_pick_and_place_are_one_chain_on_one_hand():
    graph = compiled(move("cube", on="plate"), start=StartState(world_revision=7))
    assert (
        " ".join(node.opcode for node in graph.nodes) == "REACH GRASP CARRY OBSERVE CARRY RELEASE REACH OBSERVE OBSERVE"
    )
    assert [(*edge.sources, edge.target) for edge in graph.edges] == list(pairwise(named(graph)))
    assert len(set(graph.find(ResourceSelector))) == 1
    assert graph.nodes[0].preferences.next_goal == graph.nodes[4].parameters.goal
    assert graph.nodes[-2].metadata == {"role": "effect_check", "segment": 1, "call": 1, "label": "place cube on plate"}
    assert (graph.capability_digest, graph.world_revision) == (ONE_ARM.digest(), 7)


@pytest.mark.parametrize(("relation", "support"), [("on", "supported_by"), ("inside", "caught_by")])
def test_a_relation_needs_support_before_release_and_rest_after(relation, support):
    nodes = named(compiled(move("cube", **{relation: "bin"})))
    required = nodes["call1.release"].parameters.support_required
    assert (required.subject.id, required.relation, required.object.id) == ("cube", support, "bin")
    assert required.distance == (0.025 if relation == "inside" else None)
    success = nodes["call1.check"].contract.success
    assert (success.relation, success.hold_for) == (relation, 0.3)


def test_place_at_releases_at_each_pose_in_turn():
    nodes = named(compiled(repeat(3, move("cube", at="spot"))))
    assert [nodes[f"call{n}.carry"].parameters.goal.pose.value.position.value[0] for n in (1, 3, 5)] == [0.3, 0.4, 0.3]
    assert len({nodes[f"call{n}.grasp"].parameters.resource.variable for n in (0, 2, 4)}) == 3
    assert nodes["call1.release"].parameters.support_required is None
    landed = nodes["call1.check"].contract.success
    assert isinstance(landed, Landed) and landed.pose == nodes["call1.carry"].parameters.goal.pose


def test_room_is_left_only_for_objects_that_will_share_the_support():
    def room(*moves):
        graph = compiled(*(move(name, inside=support) for name, support in moves))
        return [node.preferences.room_for for node in graph.nodes if node.name.endswith("carry")]

    assert room(("cube", "bin"), ("ball", "bin"), ("mug", "plate"), ("can", "bin")) == [2, 1, 0, 0]
    assert room(("cube", "bin"), ("cube", "plate"), ("ball", "bin")) == [0, 0, 0]
    assert room(("cube", "bin"), ("ball", "bin"), ("ball", "bin")) == [1, 0, 0]


def test_the_final_check_covers_what_should_still_stand():
    moves = move("cube", on="plate"), move("ball", on="plate"), move("cube", inside="bin"), move("ball", at="spot")
    last = compiled(*moves, pick("can")).nodes[-1]
    assert last.metadata["role"] == "final_check"
    inside, landed, *rest = last.contract.success.of
    assert (inside, landed.entity.id) == (Relation(subject="cube", relation="inside", object="bin"), "ball")
    assert rest == [
        Grasped(object="can"),
        Lasting(named=["ball", "bin", "can", "cube", "plate"]),
        Unharmed(named=["bin", "plate"], moved=["ball", "can", "cube"]),
    ]


def test_a_segment_runs_baseline_calls_post_policies_then_validators():
    graph = compiled(repeat(2, CHECKED))
    call = ["action"] * 3 + ["effect_check"]
    assert roles(graph) == 2 * ["baseline", *call, *call, *["post_policy"] * 2, *["validator"] * 5] + ["final_check"]
    nodes = named(graph)
    near, lifted, upright, relative, joint = (nodes[f"segment1.validator{n}"].contract.success for n in range(5))
    assert nodes["segment1.validator0"].contract.verify_within == 0
    assert (near.pose.value.position.value, near.pose.value.quaternion_xyzw) == ((0.4, 0, 0.1), None)
    assert (near.pose.tolerance.position, lifted.height, lifted.since) == (0.03, 0.05, "segment1.baseline")
    assert upright.maximum == pytest.approx(math.radians(10))
    assert (relative.region.frame, relative.region.value.size.value) == ("entity_origin/plate", (0.2, 0.4, 2e6))
    assert (joint.entity.id, joint.key, joint.minimum) == ("drawer", "joint/runner", None)
    assert joint.maximum.to_wire() == {"value": 0, "unit": "m"}
    wait = nodes["segment1.post1"]
    limits = [(each.entity.id, each.key, each.maximum) for each in wait.parameters.until.of]
    assert (limits, wait.contract.timeout) == ([("drawer", "speed", 0.02), ("drawer", "angular_speed", 0.1)], 4.8)


def test_projected_assurance_drops_only_the_effect_checks():
    policy = load_policy({"policy_id": "blind", "effect_assurance": "projected"})
    nodes = move("ball", on="plate"), CHECKED
    graph = compiled(*nodes, policy=policy)
    assert graph.required_features == (PROJECTED,)
    assert roles(graph) == [role for role in roles(compiled(*nodes)) if role not in ("effect_check", "final_check")]


def test_a_slow_run_has_time_to_cross_the_workspace():
    slow = compiled(move("cube", on="plate"), max_speed_m_s=0.01)
    assert slow.safety.kinematic_limits.max_speed == 0.01
    assert all(node.contract.timeout * 0.01 > 3 for node in slow.nodes if node.metadata["role"] == "action")
    assert compiled(pick("cube"), max_speed_m_s=50).safety.kinematic_limits.max_speed == 1


def test_a_hand_named_by_either_call_serves_both():
    graph = compiled(pick("cube"), place("cube", "left", on="plate"), profile=TWO_ARMS)
    assert {selector.id for selector in graph.find(ResourceSelector)} == {"left"}


def test_a_brief_graph_is_short_and_loads_to_the_same_digest():
    graph = compiled(move("ball", inside="bin"), CHECKED, max_speed_m_s=0.07)
    text = json.dumps(graph.to_wire(brief=True))
    assert ActionGraph.model_validate_json(text).digest() == graph.digest()
    assert len(text) < len(json.dumps(graph.to_wire())) / 1.8


def test_node_ids_are_stable_and_uuids_fresh():
    first, second = (compiled(CHECKED) for _ in range(2))
    assert list(named(first)) == list(named(second))
    ids = [each for graph in (first, second) for each in (graph.plan_id, *(n.instruction_id for n in graph.nodes))]
    assert len(set(ids)) == len(ids)


def test_the_longest_repeat_compiles():
    assert len(compiled(repeat(1000, move("cube", on="plate"))).nodes) == 8001
