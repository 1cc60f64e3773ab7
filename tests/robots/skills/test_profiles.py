"""Binding, discovery and resolution, on the examples of the specification."""

from dataclasses import replace

import pytest
from pydantic import ValidationError

from eisa.isa.capability import PlannerProfile
from eisa.robots.presets import COMPOSITE_EFFECT, DynamicCollisionMode, MotionPolicy, SkillPolicyPreset
from eisa.robots.skills import (
    CARTESIAN_POSE_CAPABILITY,
    GRASP_CAPABILITY,
    SKILLS,
    AmbiguousSkillBindingError,
    ControlPartCommandProfile,
    ControlPartEndpoint,
    DisjointResourceSlots,
    DisjointSlotEndpoints,
    ProfileError,
    ResourceBinding,
    Skill,
    SkillBindingContract,
    SkillEndpointRequirement,
    SkillEngine,
    SkillResourceSlot,
    StaleProfileError,
    UnsupportedSkillError,
)
from tests.robots.skills.bodies import BODY, BOTH, JAWS, LEFT, PRESET, part, profile, resource

MOBILE = (
    BOTH
    | resource("base", motion=part("base", "motion.planar_pose"))
    | resource("torso", motion=part("torso"))
    | resource(
        "whole_body",
        ("base", "torso", "left_arm_leaf", "right_arm_leaf"),
        motion=part("full_body", "motion.whole_body"),
        wheels=part("base"),
    )
)


def bind(*resources, **fields):
    return profile(*resources, **fields).bind(SkillEngine(BODY))


def default(**slots):
    return ResourceBinding(resources=slots)


def preset(name, **fields):
    return {name: SkillPolicyPreset(**{**dict(PRESET), "preset_id": name, **fields})}


def skill(name, *constraints, **endpoints):
    wanted = [SkillEndpointRequirement(endpoint_id=key, capabilities=each) for key, each in endpoints.items()]
    slot = SkillResourceSlot(slot_id="body", endpoints=wanted, constraints=constraints)
    return Skill(name, SkillBindingContract(slots=[slot]))


def test_a_participant_binds_and_resolves():
    source = profile(LEFT, defaults={"pick_up": default(primary="left_participant")})
    bound = source.bind(SkillEngine(BODY))
    assert "pick_up" in bound.skills and "hand_over" not in bound.skills and bound.source_profile is source
    resolved = bound.resolve("pick_up")
    assert resolved.resource_ids == {"primary": "left_participant"}
    assert resolved.action_binding == {
        ("primary", "motion"): ("joint", "left_arm"),
        ("primary", "grasp"): ("joint", "left_hand"),
    }
    assert resolved.claim.leaf_resource_ids == {"left_arm_leaf", "left_hand_leaf"}
    assert resolved.claim.joint_ids == {*BODY.control_parts["left_arm"], *BODY.control_parts["left_hand"]}
    assert bound.preset(skill_id="pick_up").runner_cfg.command_timeout == 2


def test_the_order_of_declaration_never_chooses():
    bound = bind()
    assert bound.candidates("pick_up") == [default(primary="left_participant"), default(primary="right_participant")]
    with pytest.raises(AmbiguousSkillBindingError, match="primary=left_participant or primary=right_participant"):
        bound.resolve("pick_up")
    bound = bind(defaults={"pick_up": default(primary="right_participant")})
    assert bound.resolve("pick_up").resource_ids == {"primary": "right_participant"}
    chosen = bound.resolve("pick_up", selections={"primary": "left_participant"})
    assert chosen.resource_ids == {"primary": "left_participant"}
    assert not chosen.claim.conflicts_with(bound.resolve("pick_up").claim)


def test_one_selection_settles_two_slots_that_must_be_apart():
    bound = bind(defaults={"hand_over": default(source="left_participant", destination="right_participant")})
    swapped = bound.resolve("hand_over", {"source": "right_participant"})
    assert swapped.resource_ids == {"source": "right_participant", "destination": "left_participant"}


@pytest.mark.parametrize(
    ("fields", "skill_id", "selections", "cause"),
    [
        ({}, "pick_up", {"primary": "left_arm_leaf"}, "'left_arm_leaf' has no endpoint 'motion'"),
        ({}, "pick_up", {"primary": "base"}, "base.motion lacks the capability 'motion.cartesian_pose'"),
        ({}, "pick_up", {"primary": "heir"}, "'heir' has no endpoint 'motion'"),
        ({"command_profiles": {}}, "pick_up", {}, "left_participant.grasp lacks the command 'open'"),
        ({}, "hand_over", dict.fromkeys(("source", "destination"), "left_participant"), "both claim joint:left_0"),
        ({}, "pick_up", {"primary": "left_particpant"}, "did you mean 'left_participant'"),
        ({}, "pick_up", {"source": "left_participant"}, "has no slot 'source'; valid: primary"),
        ({}, "pickup", {}, "did you mean 'pick_up'"),
    ],
)
def test_an_unsupported_selection_says_what_is_lacking(fields, skill_id, selections, cause):
    bound = bind(MOBILE | resource("heir", ("left_participant",)), **fields)
    with pytest.raises(UnsupportedSkillError, match=cause):
        bound.resolve(skill_id, selections)


def test_new_skills_use_a_base_and_a_whole_body_whose_views_may_overlap():
    engine, views = SkillEngine(BODY), {"motion": ["motion.whole_body"], "wheels": []}
    engine.register(skill("drive", motion=["motion.planar_pose"]))
    engine.register(skill("lean", **views))
    engine.register(skill("split", DisjointSlotEndpoints(endpoint_ids=views.keys()), **views))
    bound = profile(MOBILE).bind(engine)
    assert bound.resolve("drive").resource_ids == {"body": "base"}
    assert bound.resolve("lean").claim.conflicts_with(bound.resolve("pick_up", {"primary": "left_participant"}).claim)
    assert "split" in engine.skills and "split" not in bound.skills
    with pytest.raises(UnsupportedSkillError, match=r"whole_body\.motion and whole_body\.wheels both claim joint:x"):
        bound.resolve("split")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"resources": resource("a", control=part("left_leg"))}, "cannot use 'left_leg'; did you mean 'left_"),
        ({"resources": resource("a", motion=part("torso", CARTESIAN_POSE_CAPABILITY))}, "takes a part under arms"),
        ({"resources": resource("a", grasp=part("torso", GRASP_CAPABILITY))}, "takes a gripper"),
        ({"resources": LEFT | resource("twin", control=part("left_arm"))}, "and 'twin' both claim joint:left_0"),
        ({"resources": LEFT | resource("a", ("left_arm_leaf",), motion=part("torso"))}, "none of its members claims"),
        (
            {"resources": resource("a", grasp=ControlPartEndpoint(control_part="left_hand", command_preset="jaws"))},
            "there is no command preset 'jaws'",
        ),
        (
            {"command_profiles": {"left_hand": ControlPartCommandProfile.joint_positions(open=[0.04])}},
            "has 1 values, but 'left_hand' has 2 joints",
        ),
        ({"defaults": {"hand_over": default(source="left_participant")}}, "incomplete; give a resource for 'destin"),
        ({"defaults": {"pick_up": default(primary="left_arm_leaf")}}, "has no endpoint 'motion'"),
        ({"defaults": {"juggle": default(primary="left_participant")}}, "there is no skill 'juggle'"),
        ({"skill_presets": {"juggle": "default"}}, "there is no skill 'juggle'"),
        ({"presets": preset("default", required_planner="curobo")}, "planner 'curobo', but the executor's is 'ompl'"),
    ],
)
def test_binding_rejects_what_is_not_true_of_the_robot(fields, cause):
    declared = profile(**fields)
    with pytest.raises(ProfileError, match=cause):
        declared.bind(SkillEngine(BODY))


def monitored(**params):
    return preset("p", effect_assurance="verified", effect_monitors={"pick": {**dict(COMPOSITE_EFFECT), **params}})


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: profile(resource("a", ("b",)) | resource("b", ("a",))), "members form a cycle"),
        (lambda: profile(resource("a", ("b",))), "the member 'b' is no resource"),
        (lambda: profile([*LEFT.values(), *LEFT.values()]), "two resources are called 'left_arm_leaf'"),
        (lambda: profile({"other": LEFT["left_arm_leaf"]}), "make them the same"),
        (lambda: resource("a"), "needs endpoints or members"),
        (lambda: profile(default_preset="defualt"), "did you mean 'default'"),
        (lambda: SkillPolicyPreset(preset_id="p", action_option_templates={}), "effect_assurance\n  Field required"),
        (lambda: preset("p", effect_monitors={"pick": COMPOSITE_EFFECT}), "is projected, and so runs no monitor"),
        (lambda: monitored(revision="2"), "revision\n  Input should be '1'"),
        (lambda: monitored(monitor_id="mine"), "should be 'builtin.composite_effect'"),
        (lambda: monitored(params={"attached_rotation_threshold": float("nan")}), "finite number"),
        (lambda: monitored(params={"consecutive_samples": print}), "valid integer"),
        (lambda: skill("a", DisjointSlotEndpoints(endpoint_ids=["m", "n"]), m=[]), "names no endpoint 'n'"),
        (
            lambda: SkillBindingContract(
                slots=SKILLS["place"].contract.slots, constraints=[DisjointResourceSlots(slots=["primary", "b"])]
            ),
            "names no slot 'b'",
        ),
    ],
)
def test_a_malformed_declaration_cannot_be_built(build, cause):
    with pytest.raises(ValidationError, match=cause):
        build()


def test_a_preset_is_the_runtimes_then_the_skills_then_the_default():
    presets = preset("default") | preset("gentle", required_planner="ompl") | preset("fast")
    declared = profile(presets=presets, skill_presets={"place": "gentle"})
    for runtime_preset, expected in [(None, ["default", "gentle"]), ("fast", ["fast", "fast"])]:
        bound = declared.bind(SkillEngine(BODY), runtime_preset=runtime_preset)
        assert [bound.preset(name).preset_id for name in ("pick_up", "place")] == expected
    with pytest.raises(ProfileError, match="no preset is selected for place"):
        bind(default_preset=None).preset("place")


@pytest.mark.parametrize("way", [{"default_preset": "safe"}, {"skill_presets": {"place": "safe"}}, {}])
def test_a_reachable_safe_preset_must_avoid_obstacles_that_move(way):
    def bound(strategy, dynamic_obstacles=True, avoids=True):
        presets = preset("default") | preset("safe", motion_policy=MotionPolicy(strategy=strategy))
        engine = SkillEngine(BODY, planner=PlannerProfile(id="ompl", dynamic_collisions=avoids))
        runtime_preset = None if way else "safe"
        return profile(presets=presets, **way).bind(
            engine, runtime_preset=runtime_preset, dynamic_obstacles=dynamic_obstacles
        )

    guarded = bound("motion_gen")
    assert guarded.preset("place").motion_policy.dynamic_collision_mode is DynamicCollisionMode.REQUIRED
    assert guarded.source_profile.presets["safe"].motion_policy.dynamic_collision_mode == "auto"
    assert bound("ik_interp", False, False).preset("place").motion_policy.dynamic_collision_mode == "auto"
    with pytest.raises(ProfileError, match="its strategy must be motion_gen, not ik_interp"):
        bound("ik_interp")
    with pytest.raises(ProfileError, match="obstacles that move, which this executor cannot follow"):
        bound("motion_gen", avoids=False)


def test_other_presets_keep_their_collision_mode():
    bound = profile(presets=preset("default") | preset("safe")).bind(SkillEngine(BODY), dynamic_obstacles=True)
    assert bound.preset("place").motion_policy.dynamic_collision_mode == "auto"


def test_a_change_to_the_catalog_invalidates_the_bound_profile():
    engine, declared = SkillEngine(BODY), profile(LEFT)
    bound = declared.bind(engine)
    engine.register(replace(SKILLS["place"], skill_id="inner", agent_visible=False))
    assert "inner" in engine.actions and "inner" not in engine.skills and "inner" not in bound.skills
    with pytest.raises(ProfileError, match="installed already"):
        engine.register(SKILLS["place"])
    engine.register(SKILLS["place"], replace=True)
    for question in (lambda _: bound.skills, bound.candidates, bound.resolve, bound.preset):
        with pytest.raises(StaleProfileError, match="bind example_robot again"):
            question("pick_up")
    assert "pick_up" in declared.bind(engine).skills


def test_a_profile_keeps_its_own_copy_of_what_it_was_given():
    resources, commands = dict(LEFT), {"left_hand": JAWS}
    declared = profile(resources, command_profiles=commands)
    resources.clear()
    commands.clear()
    bound = declared.bind(SkillEngine(BODY))
    bound.preset("pick_up").action_option_templates.clear()
    declared.presets.clear()
    assert "pick" in bound.preset("pick_up").action_option_templates and "pick_up" in bound.skills
