"""Each setting of a policy or an integration is honoured, listed as unused, or refused by name."""

import pytest

from eisa.deployment import DEFAULT_POLICY, load_policy
from eisa.isa.errors import InputError
from eisa.isa.references import EntityRef
from tests.compiler.world import MONITOR, TWO_ARMS, compiled, integration, named, robot
from tests.program.phrases import move, pick, place

POLICY = """\
policy_id: careful
preset_id: safe
requires: {embodiment_contract: gripper}
effect_assurance: verified
motion: {sample_count: 90, dynamic_collision_mode: off, velocity_limit: 0.25}
tracking: {kind: joint_position, in_flight_max_abs_error: 0.5, terminal_max_abs_error: 0.1}
recovery: {max_replans: 3, max_action_retries: 1, action_timeout: 100}
workflow_recovery: {max_recovery_attempts: 2}
runner: {hold_on_completion: true, hold_during_effect_verification: true}
planner: {type: toppra}
"""
QUARTER_TURN_UP = [0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0.04, 0, 0, 0, 1]


def surface(name, **fields):
    return {"kind": "support_surface", "entity_id": name, **fields}


def plate_with(*affordances):
    return integration({"rigid_objects": [{"entity_id": "plate", "affordances": list(affordances)}]})


@pytest.fixture
def policy(tmp_path):
    (file := tmp_path / "policy.yaml").write_text(POLICY)
    return load_policy(file)


def test_a_policy_sets_speed_time_and_recovery(policy):
    graph = compiled(pick("cube"), policy=policy)
    contract = graph.nodes[0].contract
    assert graph.safety.kinematic_limits.max_speed == 0.25
    assert (contract.timeout, contract.policy.max_recovery_attempts, contract.policy.moved_distance) == (120, 4, 0.02)
    assert policy.unused == ("motion.sample_count", "motion.dynamic_collision_mode", "planner")
    assert DEFAULT_POLICY.unused == ()


def test_a_policy_must_state_its_assurance_and_suit_the_robot(policy):
    with pytest.raises(InputError, match="'effect_assurance' is missing"):
        load_policy({"policy_id": "vague"})
    with pytest.raises(InputError, match=r"policy\.yaml:3: .*'gripper', but arm has 'suction'"):
        compiled(pick("cube"), policy=policy, profile=robot(main="a").model_copy(update={"contract_id": "suction"}))


def test_verified_needs_monitors_and_projected_forbids_them(policy):
    monitored = integration(effect_monitors={"pick": MONITOR})
    with pytest.raises(InputError, match="place needs an entry in effect_monitors"):
        compiled(move("cube", on="plate"), policy=policy, integration=monitored)
    blind = load_policy({"policy_id": "blind", "effect_assurance": "projected"})
    with pytest.raises(InputError, match=r"profile\.effect_monitors: policy 'blind' is projected"):
        compiled(pick("cube"), policy=blind, integration=monitored)


def test_options_defaults_and_monitors_take_effect():
    tuned = integration(
        defaults={"pick_up": {"primary": "left"}},
        action_options={
            "pick": {
                "kind": "pick_up",
                "lift_height": 0.2,
                "pre_grasp_distance": 0.07,
                "approach_direction": [2, 0, 0],
            },
            "place": {"kind": "place", "preserve_current_object_orientation": True, "hand_interp_steps": 9},
        },
        effect_monitors={
            "pick": MONITOR | {"params": {"consecutive_samples": 6, "attached_translation_threshold": 0.01}}
        },
    )
    reach, _, lift, check, carry, *_ = compiled(move("cube", at="spot"), profile=TWO_ARMS, integration=tuned).nodes
    assert (reach.parameters.resource.id, reach.parameters.goal.distance) == ("left", 0.07)
    assert (reach.preferences.approach_direction, lift.preferences.travel) == ((1, 0, 0), 0.2)
    assert (check.contract.success.max_slip, check.contract.success.hold_for) == (0.01, 0.1)
    assert carry.preferences.keep_heading and carry.parameters.goal.pose.value.quaternion_xyzw is None
    assert tuned.unused == ("profile.action_options.place.hand_interp_steps",)
    assert (
        compiled(pick("cube", "right"), profile=TWO_ARMS, integration=tuned).nodes[0].parameters.resource.id == "right"
    )


def test_entities_aliases_and_links_become_the_scenes_names():
    grasp = {"kind": "antipodal_grasp", "entity_id": "sides"}
    bound = integration(
        {
            "rigid_objects": [
                {"entity_id": "die", "simulation_uid": "cube", "aliases": ["d6"], "affordances": [grasp]}
            ],
            "articulations": [{"entity_id": "chest", "simulation_uid": "cabinet"}],
            "links": [{"entity_id": "tray", "articulation_id": "chest", "native_link_name": "drawer"}],
        }
    )
    graph = compiled(pick("die", grasp="sides"), place("d6", inside="tray"), integration=bound)
    assert {each.id for each in graph.find(EntityRef)} == {"cube", "drawer"}


@pytest.mark.parametrize(("axes", "frame"), [("parent", "entity/plate"), ("world_axes", "entity_origin/plate")])
def test_an_affordance_fixes_the_spot(axes, frame):
    middle = surface("middle", object_target_pose=QUARTER_TURN_UP, object_target_frame=axes, is_default=True)

    def pose(name):
        graph = compiled(move("cube", on=name), integration=plate_with(surface("anywhere"), middle))
        return named(graph)["call1.carry"].parameters.goal.pose

    assert pose("plate") == pose("middle") and pose("anywhere") is None
    assert (pose("plate").frame, pose("plate").value.position.value) == (frame, (0, 0, 0.04))
    assert pose("plate").value.quaternion_xyzw == pytest.approx((0, 0, 0.5**0.5, 0.5**0.5))


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: plate_with(surface("a"), surface("b")), "name 'a' or 'b'"),
        (lambda: plate_with(surface("plate")), "each needs its own"),
        (lambda: plate_with(surface("a", object_target_pose=[2, *QUARTER_TURN_UP[1:]])), "must be a rotation"),
        (lambda: integration({"rigid_objects": [{"entity_id": "x", "simulation_uid": "cub"}]}), "did you mean 'cube'"),
        (lambda: integration({"contract_id": "other"}), "scene_contract"),
        (lambda: integration({"containers": []}), "put each under its owner's affordances"),
        (lambda: integration(action_options={"pik": {"kind": "pick_up"}}), "did you mean 'pick'"),
        (lambda: integration(action_options={"pick": {"kind": "place"}}), "must be of kind pick_up"),
        (lambda: integration(defaults={"pick_up": {"primary": "left"}}), "valid: main"),
        (lambda: integration().model_copy(update={"program_id": "other"}), "is for 'other'"),
    ],
)
def test_a_faulty_integration_is_bad_input(build, cause):
    with pytest.raises(InputError, match=cause):
        compiled(move("cube", on="plate"), integration=build())
