"""What a robot's file chooses reaches the compiler through the capability profile, and takes effect in a run."""

import json
import re
from pathlib import Path

import pytest

import eisa
from eisa._util.documents import read_document
from eisa.isa.references import ResourceSelector
from eisa.robots import bundled_robots, load_robot
from eisa.tasks import bundled_tasks
from tests.compiler.world import MONITOR, named
from tests.robots.skills.bodies import panda_with

pytestmark = pytest.mark.slow

ENDPOINTS = read_document(bundled_robots()["panda"]).data["skill_profile"]["resources"][0]["endpoints"]
ALIAS = {"resource_id": "right", "endpoints": ENDPOINTS, "members": ["primary_manipulator"]}
PROGRAM = read_document(bundled_tasks()["pick_place"].program).data
PLAIN = {
    "action_option_templates": {"pick": {"kind": "pick_up"}, "place": {"kind": "place"}},
    "effect_assurance": "verified",
    "effect_monitors": {"pick": MONITOR, "place": MONITOR},
}
BLIND = PLAIN | {"effect_assurance": "projected", "effect_monitors": {}}
PRESETS = {"plain": PLAIN, "gentle": PLAIN | {"motion_policy": {"velocity_limit": 0.1}}, "blind": BLIND}


def speeds(graph):
    nodes = named(graph)
    return [graph.expand(nodes[name]).safety.kinematic_limits.max_speed for name in ("call0.reach", "call1.carry")]


def selecting(runtime_preset):
    return PROGRAM | {"integration": {"robot_profile": "a", "scene_registry": "b", "runtime_preset": runtime_preset}}


def test_a_second_name_for_an_arm_is_the_same_manipulator(tmp_path):
    robot = panda_with(tmp_path, ALIAS, defaults={"pick_up": {"primary": "right"}})
    assert list(load_robot(robot).manipulators) == ["primary_manipulator"]
    graphs = []
    result = eisa.run("pick_place", robot=robot, on_graph=graphs.append)
    assert {each.id for each in graphs[0].find(ResourceSelector)} == {"right"}
    assert (result.status, result.instructions[0].resources) == ("succeeded", ("primary_manipulator",))


def test_where_nothing_chooses_the_graph_names_only_a_role(tmp_path):
    graph = eisa.compile_task("pick_place", robot=panda_with(tmp_path, ALIAS))
    assert {(each.role, each.id) for each in graph.find(ResourceSelector)} == {("end_effector", None)}


def test_a_named_resource_that_cannot_pick_is_refused(tmp_path):
    robot = panda_with(tmp_path, {"resource_id": "group", "members": ["primary_manipulator"]})
    call = {"kind": "pick", "object": "cube", "resources": {"primary": "group"}}
    result = eisa.run({"program_id": "p", "program": {"kind": "invoke", "call": call}}, scene="pick_place", robot=robot)
    assert (result.status, result.error.code) == ("refused", "UNSUPPORTED.RESOURCE")
    assert "'group' has no endpoint 'motion'" in result.error.message


def test_each_call_runs_under_the_preset_that_is_selected_for_it(tmp_path):
    robot = panda_with(tmp_path, presets=PRESETS, default_preset="plain", skill_presets={"place": "gentle"})
    assert speeds(eisa.compile_task("pick_place", robot=robot)) == [None, 0.1]
    assert speeds(eisa.compile_task("pick_place", robot=robot, max_speed=0.3)) == [0.3, 0.1]
    assert speeds(eisa.compile_task(selecting("gentle"), scene="pick_place", robot=robot)) == [0.1, 0.1]
    (policy := tmp_path / "policy.yaml").write_text("{policy_id: p, effect_assurance: verified}")
    assert speeds(eisa.compile_task("pick_place", robot=robot, policy=policy)) == [None, None]
    binding = {"contract_id": "s", "registry_id": "s"}
    requires = {"scene_contract": "s", "embodiment_contract": "single_arm_parallel_gripper"}
    task = {"skill_presets": {"pick_up": "gentle"}, "effect_monitors": PLAIN["effect_monitors"]}
    fields = {"integration_id": "i", "program_id": "pick_place", "requires": requires, "scene_binding": binding}
    (integration := tmp_path / "integration.json").write_text(json.dumps(fields | {"profile": task}))
    assert speeds(eisa.compile_task("pick_place", robot=robot, policy=policy, integration=integration)) == [0.1, None]
    with pytest.raises(eisa.InputError, match="robot_profile: the program is for 'a', not 'panda'"):
        eisa.check(selecting("plain"), scene="pick_place", robot=robot, integration=integration)
    with pytest.raises(eisa.InputError, match="runtime_preset: there is no preset 'gentel'; did you mean 'gentle'"):
        eisa.check(selecting("gentel"), scene="pick_place", robot=robot)


def test_a_selection_with_nothing_to_select_from_is_unused():
    unused = eisa.check(selecting("trajectory"), scene="pick_place").unused
    assert unused == ("integration.robot_profile", "integration.scene_registry", "integration.runtime_preset")


def only(**fields):
    return {"presets": {"mine": PLAIN | fields}, "default_preset": "mine"}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (only(action_option_templates={"pick": {"kind": "pick_up"}}), "preset 'mine' has no options for place"),
        (only(action_option_templates={"pick": {"kind": "place"}}), "pick must be exactly PickUpOptions"),
        (only(effect_monitors={"pick": MONITOR}), "place needs an entry in effect_monitors"),
        (only(effect_monitors=PLAIN["effect_monitors"] | {"eisa.opem": MONITOR}), "there is no call 'eisa.opem'"),
        (only(required_planner="curobo"), r"robot\.json:\d+: .*mine\.required_planner: .*the executor's is 'ompl'"),
        ({"presets": PRESETS, "skill_presets": {"place": "blind"}}, "a run has one assurance"),
        ({"grounding_providers": {"pick": "centre"}}, "declare no provider 'centre' for pick"),
        ({"defaults": {"pick_up": {"primary": "left"}}}, r"robot\.json:\d+: .*defaults\.pick_up: .*no resource 'left'"),
        ({"resources": [{"resource_id": "arm", "endpoints": ENDPOINTS[:1]}]}, "'arm' has no endpoint 'grasp'"),
    ],
)
def test_a_faulty_profile_is_bad_input_before_anything_moves(tmp_path, fields, cause):
    with pytest.raises(eisa.InputError, match=cause):
        eisa.check("pick_place", robot=panda_with(tmp_path, **fields))


def test_the_examples_of_the_page_work(tmp_path):
    page = (Path(__file__).parents[3] / "docs/skill-profiles.md").read_text(encoding="utf-8")
    resources, presets = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    body = bundled_robots()["panda"].read_text().partition("skill_profile:")[0]
    (file := tmp_path / "robot.yaml").write_text(body + resources + presets)
    assert speeds(eisa.compile_task("pick_place", robot=file)) == [None, 0.1]
    names = {}
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, names)
    assert names["bound"].resolve("pick_up").resource_ids == {"primary": "hand"}
    assert names["feeder"].resources["belt"].claim.claim_tokens == {"controller:belt"}
