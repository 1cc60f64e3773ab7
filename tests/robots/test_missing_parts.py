"""A robot with no gripper, or no arm, does what it can and is refused the rest before it moves."""

from pathlib import Path

import pytest
from ruamel.yaml import YAML

import eisa
from eisa.bench.oracle.claims import Claims
from eisa.executor.capabilities import capability_profile
from eisa.hardware.mujoco_driver import SIMULATOR
from eisa.robots import bundled_robots, load_robot
from eisa.tasks import bundled_tasks
from tests.executor.rig import box, pose, q, scene_file
from tests.program.phrases import invoke, program

ARMLESS = Path(__file__).with_name("go1.yaml")
ALWAYS = {"OBSERVE", "WAIT", "HALT"}
COAT_GRAPH = bundled_tasks()["hang_coat"].program.with_name("graph.yaml")


def without_gripper(folder, robot, part):
    """A bundled robot whose gripper of this control part stays on its arm, and is not driven."""
    yaml = YAML(typ="safe")
    data = yaml.load(bundled_robots()[robot])
    profile = data["skill_profile"]
    del data["simulation"]["grippers"][part]
    fingers = data["simulation"]["control_parts"].pop(part)
    data["simulation"].setdefault("joints", {}).update({name: {"fixed": True} for name in fingers})
    profile["command_presets"] = [each for each in profile["command_presets"] if each["preset_id"] != part]
    for resource in profile["resources"]:
        resource["endpoints"] = [each for each in resource["endpoints"] if each.get("control_part") != part]
    yaml.dump(data, file := folder / "bare.yaml")
    return file


def walk(forward_m, **safety):
    goal = {"type": "pose", "pose": pose((forward_m, 0, 0), [0, 0, 0, 1], "robot/base")}
    return {"eisa_version": "0.1.0", "nodes": [{"opcode": "NAVIGATE", "parameters": {"goal": goal}, "safety": safety}]}


@pytest.mark.parametrize(
    ("robot", "opcodes"), [("t1", {"NAVIGATE", "REACH", "CONFIGURE", "EXERT"}), (ARMLESS, {"NAVIGATE"})]
)
def test_the_profile_offers_what_its_parts_can_do(robot, opcodes):
    profile = capability_profile(load_robot(robot), SIMULATOR)
    assert {opcode for opcode in profile.operations if "/" not in opcode} == ALWAYS | opcodes
    assert all(resource.max_opening is None for resource in profile.resources)


@pytest.mark.parametrize(("robot", "part"), [("t1", "gripper"), (ARMLESS, "arm")])
def test_a_program_a_graph_and_a_sentence_are_refused_by_the_missing_part(robot, part):
    results = (
        eisa.run("pick_place", robot=robot),
        eisa.run(COAT_GRAPH, robot=robot),
        eisa.do("put the can on the desk", scene="fetch", robot=robot),
    )
    for result in results:
        assert result.status == "refused" and f"has no {part}, so it cannot" in result.error.message


@pytest.mark.slow
@pytest.mark.parametrize("task", ["press_button", "push_to_goal"])
def test_an_arm_with_no_gripper_presses_and_pushes(task, tmp_path):
    out = tmp_path / "run"
    result = eisa.run(task, robot=without_gripper(tmp_path, "panda", "eef"), out=out, save_physics=True)
    assert result.status == "succeeded", result.error
    assert Claims.of(bundled_tasks()[task].program).faults(out) == []


@pytest.mark.slow
def test_of_two_arms_only_the_one_with_a_gripper_picks(tmp_path):
    robot = without_gripper(tmp_path, "aloha", "right_eef")
    assert load_robot(robot).graspers == ("left",)
    assert eisa.run("pick_place", robot=robot).status == "succeeded"
    named = program(invoke("pick", object="cube", resources={"primary": "right"}))
    assert eisa.run(named, scene="pick_place", robot=robot).error.code == "UNSUPPORTED.RESOURCE"


@pytest.mark.slow
def test_a_base_with_no_arm_walks_and_keeps_its_envelope():
    free, slow = (
        eisa.run(graph, scene="fetch", robot=ARMLESS)
        for graph in (walk(0.4), walk(0.4, kinematic_limits={"max_speed": q(0.5, "m/s")}))
    )
    assert (free.status, slow.status) == ("succeeded", "succeeded")
    margins = slow.instructions[0].margins
    assert 0 < margins["speed"] < free.instructions[0].margins["speed"] < 1


def test_a_robot_needs_something_that_moves(tmp_path):
    yaml = YAML(typ="safe")
    data = yaml.load(ARMLESS)
    del data["simulation"]["base"]
    yaml.dump(data, file := tmp_path / "statue.yaml")
    with pytest.raises(eisa.InputError, match="give it `arms`, a `base`, or both"):
        load_robot(file)


@pytest.mark.slow
def test_a_humanoid_with_no_grippers_walks_to_a_wall_and_presses_its_button(tmp_path):
    button = (
        '<body name="button" pos="1.18 0 0.9">'
        '<joint type="slide" axis="1 0 0" range="0 0.008" stiffness="400" damping="5"/>'
        '<geom type="box" size="0.01 0.04 0.04" mass="0.05"/></body>'
    )
    scene = scene_file(tmp_path, box("wall", (1.3, 0, 0.7), (0.1, 0.6, 0.7)), button)
    result = eisa.do("press the button", scene=scene, robot="t1", out=tmp_path / "run", save_physics=True)
    assert result.status == "succeeded", result.error
    assert Claims(work=[("eisa.press", {"target": "button"})]).faults(tmp_path / "run") == []
