"""The whole body's kinematics and the limits of its stance, against MuJoCo's own and finite differences."""

import json
import tempfile
from dataclasses import replace
from functools import cache

import mujoco
import numpy as np
import pytest
from ruamel.yaml import YAML

from eisa.geometry.transform import UP, Transform, rotation_about
from eisa.isa.errors import Failure, InputError
from eisa.model import assemble
from eisa.planning.group import GroupState
from eisa.planning.ik import EXACT
from eisa.planning.scene import PlanningScene
from eisa.planning.state import AttachedObject, ParallelGrasp, SceneState
from eisa.robots import load_robot
from eisa.scene import load_scene
from tests.executor.rig import DOWN, box, scene_file

BASE = Transform(np.array([1.0, -2.0, 0]), rotation_about(UP, 0.7))
BENT = {"g1": [-0.09, -0.2, 0.6, 0.5, -0.2, 0.3], "spot": [0.05, -0.1, 0.2], "t1": [-0.04, -0.15, 0.4]}


@cache
def standing(robot):
    with tempfile.TemporaryDirectory() as folder:
        scene = load_scene(scene_file(folder, box("brick", (9, 0, 0.02), mass=6)))
    assembly = assemble(scene, load_robot(robot))
    stowed = assembly.robot.body.postures["stowed"]
    joints = {name: np.array(stowed[limb.manipulator.arm_part]) for name, limb in assembly.limbs.items()}
    poses = {name: Transform.of((9, 0, 0.02) if name == "brick" else (0, 0, 0)) for name in assembly.manifest.by_id}
    state = SceneState(joints, dict.fromkeys(joints, 0.04), poses, {}, base=BASE, torso=assembly.torso.upright)
    return GroupState(PlanningScene(assembly), state, list(joints)[-1])


def posed(group):
    model = group.scene.assembly.model
    data = mujoco.MjData(model)
    group.scene.pose(data, group.state)
    mujoco.mj_forward(model, data)
    return data


def holding(group, hand):
    tool = replace(group, resource=hand).tool
    load = AttachedObject(
        "brick", ParallelGrasp(Transform.of(), np.zeros(3), 0.04), {"brick": Transform.of()}, np.eye(3)
    )
    state = replace(group.state, loads={hand: load}, poses={**group.state.poses, "brick": tool})
    return replace(group, state=state)


@pytest.mark.parametrize("robot", BENT)
def test_a_bent_torso_keeps_the_feet_in_place_and_puts_the_tool_where_the_model_does(robot):
    group = standing(robot).with_torso_at(np.array(BENT[robot]))
    data = posed(group)
    legs = group.scene.assembly.base.legs
    for site, sole in zip(legs.soles, legs.stance(BASE), strict=True):
        assert np.linalg.norm(data.site_xpos[site] - sole.position) < 0.001
    alone = group.scene.arm(group.resource, BASE, group.state.torso).tool(group.state.joints[group.resource])
    for tool in (group.tool, alone):
        assert tool.position == pytest.approx(data.site_xpos[group.limb.site], abs=1e-9)
        assert tool.rotation.ravel() == pytest.approx(data.site_xmat[group.limb.site], abs=1e-9)


def test_the_gradients_of_the_limits_are_those_of_finite_differences():
    group = standing("g1")
    arm = group.arm
    joints = np.array([-0.121, -0.181, 0.961, 0.3, -0.1, 0.45, -1.6, -0.4, 0, 1.2, 0, 0, 0])  # near the waist's effort

    def bounds(at):
        arm.jacobian(at)
        return arm._bounds(at)

    margins_m, gradients = bounds(joints)
    numeric = np.transpose(
        [(bounds(joints + step).margins_m - margins_m) / 1e-5 for step in 1e-5 * np.eye(len(joints))]
    )
    near = margins_m < 0.08
    assert near[-1]
    assert gradients[near] == pytest.approx(numeric[near], abs=0.01)


def test_each_solution_has_its_center_of_mass_over_the_feet():
    group = standing("g1")
    random = np.random.default_rng(0)
    solved = 0
    for point in random.uniform((0.3, -0.3, 0.05), (0.65, 0, 1.3), (12, 3)):
        for joints, miss in group.arm.solutions(BASE @ Transform.of(point), group.joints, turn_m=0):
            if miss < EXACT:
                solved += 1
                data = posed(group.at(joints))
                assert abs(BASE.inverse().apply(data.subtree_com[group.scene.assembly.base.body])[0]) < 0.085 - 0.04
    assert solved >= 12


def test_a_load_in_either_hand_counts_for_balance_and_goes_along_with_the_chest():
    group = standing("g1")
    far = next(
        joints for joints, miss in group.arm.solutions(BASE @ Transform.of((0.65, -0.1, 0.9)), group.joints, turn_m=0)
    )
    assert group.checker().collision(far) is None
    assert "center of mass" in holding(group, "right").checker().collision(far).complaint
    moved = holding(group, "left").at(far)
    assert moved.state.poses["brick"].distance_to(replace(moved, resource="left").tool) < 1e-9
    assert moved.state.poses["brick"].distance_to(replace(group, resource="left").tool) > 0.05


def test_spare_joints_take_an_arm_off_the_knee():
    group = standing("g1")
    checker = group.checker().allow_contacts_at(group.joints)
    random = np.random.default_rng(0)
    mended = 0
    for x, y, yaw in random.uniform((0.25, -0.3, 0), (0.45, 0, 6.28), (20, 3)):
        target = BASE @ Transform(np.array([x, y, 0.08]), rotation_about(UP, yaw)) @ Transform.of(quaternion_xyzw=DOWN)
        plain = [joints for joints, miss in group.arm.solutions(target, group.joints) if miss < EXACT]
        if plain and all(map(checker.collision, plain)):
            try:
                (joints,) = group.approach(target, UP, (), checker)
            except Failure:
                continue
            assert checker.collision(joints) is None
            assert group.arm.tool(joints).distance_to(target) < 1e-4
            mended += 1
    assert mended >= 3


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda body: body["torso"]["joints"].pop("trunk_up"), "begin with trunk_forward, trunk_up, trunk_pitch"),
        (lambda body: body["torso"]["joints"]["trunk_up"].update(range=[-0.3, -0.1]), "with 0 between"),
        (lambda body: body["configurations"].update(low={"torso": [0, -0.9, 0]}), "trunk_up at -0.9, outside"),
        (lambda body: body["configurations"].update(low={"torso": [0, 0]}), "a value for each joint"),
    ],
)
def test_a_faulty_torso_is_bad_input(tmp_path, change, words):
    described = YAML(typ="safe").load(load_robot("t1").document.file.read_text())
    change(described["simulation"])
    (tmp_path / "robot.yaml").write_text(json.dumps(described))
    with pytest.raises(InputError, match=words):
        load_robot(tmp_path / "robot.yaml")
