"""A deployment through the Python API and the command line."""

import json
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import eisa
from eisa.cli import app
from eisa.deployment import compose, load_deployment
from eisa.deployment.overrides import Overrides
from eisa.robots import load_robot
from eisa.robots.skills import SkillEngine
from eisa.trace import read_trace
from tests.deployment.folders import (
    ENV,
    FILES,
    INTEGRATION,
    MONITORED,
    ONCE,
    POLICY,
    PROGRAM,
    ROBOT,
    TASK,
    VERIFIED,
    deployed,
    edit,
)

pytestmark = pytest.mark.slow

START = [0.2, -1.57, 1.57, -1.57, -1.57, 0]
PROVIDER = "{kind: configured_pose, final_position: [0, 0, 1], final_quaternion_xyzw: [0, 0, 0, 1]}"


def overriding(text):
    return TASK, "init_rot: [0, 0, 180]", f"init_rot: [0, 0, 180], {text}"


def in_profile(line):
    return INTEGRATION, "", f"  {line}"


def test_the_reference_deployment_runs_and_is_only_projected(tmp_path):
    result = eisa.run(deployed(tmp_path))
    assert (result.status, result.task, result.robot) == ("projected", "TaskProgramRepeatedPickPlace-v1", "ur5e")
    assert [segment.name for segment in result.segments] == ["move_cube"] * 3
    assert result.objects["cube"].position_m == pytest.approx((-0.4, 0.48, 0.025), abs=0.02)


def test_init_qpos_overrules_the_configuration_that_a_robot_starts_in():
    robot = load_robot("g1")
    assert robot.body.start_of("left_arm") != robot.body.arms["left_arm"].home
    assert Overrides(init_qpos=[0.1] * 14).of_robot(robot).body.start_of("left_arm") == (0.1,) * 7


def test_overrides_place_the_robot_in_the_run_its_report_and_its_replays(tmp_path):
    overrides = overriding(f"uid: left_arm, init_pos: [0.05, 0.1, 0], init_qpos: {START}")
    task, out = deployed(tmp_path, ONCE, VERIFIED, MONITORED, overrides), tmp_path / "run"
    result = eisa.run(task, out=out)
    assert (result.status, result.robot) == ("succeeded", "left_arm") and result.write_report().is_file()
    assert read_trace(out / "trace.mcap").ticks[0].observation.joints["arm"].position == pytest.approx(START)
    assert eisa.replay(out).status == eisa.replay(out, semantic=True).status == "same"
    assert eisa.replay(out, semantic=True, robot="panda").status == "same"
    assert eisa.run(out / "graph.json").digests["motion"] == result.digests["motion"]
    edit(tmp_path, TASK, "[0.05, 0.1, 0]", "[2, 0, 0]")
    assert eisa.run(task).error.code == "PLANNING.OUT_OF_REACH"


def test_the_components_compose_into_a_profile_that_binds(tmp_path):
    deployment = load_deployment(deployed(tmp_path))
    robot = load_robot(deployment.robot)
    bound = compose(robot.embodiment.skill_profile, deployment.policy, deployment.integration).bind(
        SkillEngine(robot.body)
    )
    preset = bound.preset("pick_up")
    assert (preset.preset_id, preset.effect_assurance, list(preset.action_option_templates)) == (
        "trajectory",
        "projected",
        ["pick", "place"],
    )
    assert bound.source_profile.defaults["place"].resources == {"primary": "primary_manipulator"}


def test_check_lists_what_has_no_effect(tmp_path):
    task = deployed(
        tmp_path,
        (TASK, "component: env.yaml", "{default: env.yaml, newton: envs/newton.yaml}"),
        (TASK, "../components/ur5e.yaml", "ur5e"),
        (TASK, "task_program/program", "task_program\\program"),
        (TASK, "", "num_envs: 4\nobjective: {component: objective.yaml}"),
        overriding(f"init_qpos: {[*START, 0]}"),
    )
    checked = eisa.check(task)
    assert (checked.kind, checked.scene) == ("deployment", "repeated_pick_place")
    assert set(checked.unused) > {
        *("num_envs", "objective", "environment.newton", "embodiment.overrides.init_qpos[6:]"),
        *("motion.strategy", "runner.hold_on_completion", "scene_binding.rigid_objects[0].dynamics"),
    }
    assert "runner.hold_during_effect_verification" not in checked.unused


@pytest.mark.parametrize(
    ("edits", "file", "cause"),
    [
        ([(TASK, "env.yaml", "nev.yaml")], TASK, r":3: .*there is no file .*nev\.yaml"),
        ([(TASK, "../components/ur5e.yaml", "pando")], TASK, ":9: .*did you mean 'panda'"),
        ([(TASK, "component: env.yaml", "{component: a, default: b}")], TASK, "exactly one of component, default"),
        ([(TASK, "  execution_policy: ../components/policy.yaml\n", "")], TASK, "'execution_policy' is missing"),
        ([(TASK, "id: ", "id:\N{NO-BREAK SPACE}")], TASK, "line 1 has a no-break space"),
        ([(TASK, "id: ", "```yaml\nid: ")], TASK, "lines of a code fence"),
        ([(TASK, "", "max_episode_steps: 5")], TASK, "max_episode_steps belongs to the environment"),
        ([overriding("limits: {}")], TASK, "unknown key 'limits'"),
        ([overriding("init_qpos: [0, 0]")], TASK, ":10: .*has 2 values, but ur5e has 6 arm joints"),
        ([overriding("init_qpos: [0, 0, 9, 0, 0, 0]")], TASK, ":10: .*starts at 9, outside its range of -3.14"),
        ([(ENV, "", "robot: {}")], ENV, "unknown key 'robot'"),
        ([(ENV, "", "task_program: {}")], ENV, "unknown key 'task_program'"),
        (
            [(PROGRAM, "", "integration: {robot_profile: a, scene_registry: b, runtime_preset: c}")],
            PROGRAM,
            "makes this selection",
        ),
        ([(PROGRAM, "", "schema_version: 1")], PROGRAM, "unknown key 'schema_version'"),
        ([(PROGRAM, "repeated_cube", "other")], INTEGRATION, "the program is 'other_pick_place'"),
        ([(INTEGRATION, "uid: cube", "uid: cub")], INTEGRATION, ":9: .*no body 'cub'; did you mean 'cube'"),
        ([(INTEGRATION, "contract_id: repeated", "contract_id: other")], INTEGRATION, "requires.scene_contract is"),
        ([(INTEGRATION, "single_arm", "dual_arm")], INTEGRATION, "but ur5e has 'single_arm_parallel_gripper'"),
        ([(POLICY, "single_arm", "dual_arm")], POLICY, ":3: .*contract 'dual_arm_parallel_gripper'"),
        (
            [(INTEGRATION, "  rigid_o", "  antipodal_grasps: []\n  rigid_o")],
            INTEGRATION,
            "under its owner's affordances",
        ),
        (
            [(INTEGRATION, "antipodal_grasp", "antipodal_grasp, object_id: cube")],
            INTEGRATION,
            "unknown key 'object_id'",
        ),
        ([(INTEGRATION, "antipodal_grasp", "container, parent_id: cube")], INTEGRATION, "unknown key 'parent_id'"),
        ([(INTEGRATION, "id: cube_grasp", "id: cube")], INTEGRATION, "each needs its own"),
        ([(INTEGRATION, ", place: {kind: place}", "")], INTEGRATION, ":16: .*no options for place"),
        (
            [(INTEGRATION, "{primary: primary_manipulator}", "{}")],
            INTEGRATION,
            ":15: .*default of pick_up is incomplete",
        ),
        (
            [(INTEGRATION, "", "runtime_services: {registered_semantic_lowerers: [{kind: os.system}]}")],
            INTEGRATION,
            "unknown kind",
        ),
        ([in_profile("skill_presets: {place: fast}")], INTEGRATION, "no preset 'fast' in the policy or the robot"),
        ([in_profile("grounding_providers: {hand_over: centre}")], INTEGRATION, "no provider 'centre' for hand_over"),
        ([(POLICY, "effect_assurance: projected\n", "")], POLICY, "'effect_assurance' is missing"),
        ([MONITORED], INTEGRATION, "is projected, and so runs no monitor"),
        ([VERIFIED], INTEGRATION, "pick needs an entry in effect_monitors"),
        ([VERIFIED, MONITORED, (INTEGRATION, '"1"', '"2"')], INTEGRATION, "revision: expected '1', not '2'"),
    ],
)
def test_a_fault_is_named_in_the_component_that_has_it(tmp_path, edits, file, cause):
    with pytest.raises(eisa.InputError, match=cause) as caught:
        eisa.check(deployed(tmp_path, *edits))
    assert caught.value.file.resolve() == (tmp_path / file).resolve() and caught.value.line


def test_a_grounding_provider_serves_only_its_own_call(tmp_path):
    selection = in_profile("grounding_providers: {hand_over: simulation.configured_handover_pose}")
    task = deployed(
        tmp_path, selection, (INTEGRATION, "", f"runtime_services: {{handover_pose_providers: [{PROVIDER}]}}")
    )
    assert eisa.check(task).status == "valid"
    edit(tmp_path, INTEGRATION, "{hand_over:", "{pick:")
    with pytest.raises(eisa.InputError, match=r"no provider 'simulation\.configured_handover_pose' for pick"):
        eisa.check(task)


@pytest.mark.parametrize("command", ["run", "check", "compile", "retarget"])
def test_only_the_program_may_be_replaced(tmp_path, command):
    def invoke(*arguments):
        return CliRunner().invoke(app, [command, *map(str, arguments)], catch_exceptions=False)

    task, other = deployed(tmp_path, (PROGRAM, "object: cube", "object: nothing")), tmp_path / "other.yaml"
    other.write_text(
        "{program_id: repeated_cube_pick_place, program: {kind: invoke, call: {kind: pick, object: cube}}}"
    )
    assert (invoke(task).exit_code, invoke(task, "--program", other).exit_code) == (2, 0)
    for key in ("robot", "scene", "policy", "integration"):
        refused = invoke(task, "--program", other, f"--{key}", "panda")
        assert refused.exit_code == 2 and f"fixes its {key}" in refused.stderr
    assert "nothing to replace" in invoke("pick_place", "--program", other).stderr


def test_a_served_executor_takes_no_deployment(tmp_path):
    with pytest.raises(eisa.InputError, match="run its program with --integration and --policy"):
        eisa.run(deployed(tmp_path), executor=object())


@pytest.mark.parametrize(
    "change",
    [
        (ENV, "-0.08", "-0.1"),
        (INTEGRATION, "{kind: pick_up}", "{kind: pick_up, lift_height: 0.2}"),
        (POLICY, "max_replans: 0", "max_replans: 1"),
        (ROBOT, "value: 0.8", "value: 0.7"),
        (TASK, "180", "170"),
    ],
)
def test_a_component_that_changed_since_loading_or_compiling_is_refused_before_motion(tmp_path, change):
    loaded = load_deployment(deployed(tmp_path, ONCE))
    (graph := tmp_path / "graph.json").write_text(json.dumps(eisa.compile_task(loaded).to_wire(brief=True)))
    edit(tmp_path, PROGRAM, "", "instruction: another program")
    edit(tmp_path, POLICY, "", "# a comment")
    assert eisa.check(graph).status == "valid"
    edit(tmp_path, *change)
    for task in (loaded, graph):
        result = eisa.run(task)
        assert (result.status, result.error.code, result.sim_time_s) == ("refused", "REFERENCE.DEPLOYMENT_STALE", 0)


def test_a_part_of_the_scene_that_changed_since_compiling_is_refused_too(tmp_path):
    part = "  articulation: [{uid: post, fpath: post.xml, init_pos: [2, 2, 0]}]\n  rigid_object:"
    task = deployed(tmp_path, ONCE, (ENV, "  rigid_object:", part))
    (post := task.with_name("post.xml")).write_text('<mujoco><worldbody><geom size="0.1"/></worldbody></mujoco>')
    graph = eisa.compile_task(task)
    post.write_text(post.read_text().replace("0.1", "0.2"))
    assert eisa.run(graph).error.code == "REFERENCE.DEPLOYMENT_STALE"


def test_the_deployment_of_the_page_is_the_reference(tmp_path):
    page = (Path(__file__).parents[2] / "docs/deployments.md").read_text(encoding="utf-8")
    task = deployed(tmp_path, (TASK, FILES[TASK], re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)[0]))
    assert eisa.check(task).instructions == 18


def test_the_guide_works_from_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs/write-a-task.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"as `(\S+)`:\n\n```yaml\n(.*?)```", page, re.DOTALL):
        Path(name).write_text(text)
    commands = re.findall(r"^eisa (.*)$", page, re.MULTILINE)
    assert sum(line.startswith("run") for line in commands) >= 3
    for line in commands:
        done = CliRunner().invoke(app, shlex.split(line, comments=True), catch_exceptions=False)
        assert done.exit_code == 0 and ("succeeded" in done.stdout or not line.startswith("run")), line
