"""Grasps by a part, at a pose and along a direction: from graphs, programs and integrations."""

import json
import math

import mujoco
import numpy as np
import pytest

import eisa
from eisa.geometry.transform import Transform, rotation_about
from tests import household as h
from tests.executor.rig import ROBOTS, Bench, box, check, graph, node, pick, pose, q, scene_file

BAR = box("thing", (0.5, 0, 0.015), (0.08, 0.015, 0.015), 0.05)
POST = box("thing", (0.5, 0, 0.06), (0.015, 0.015, 0.06), 0.05)
DOWN_ACROSS_Y = [1, 0, 0, 0]


def picking(**constraints):
    reach, _, lift = pick("thing")
    return [reach, node("GRASP", {"object": "thing", "constraints": constraints}), lift]


def held(**constraints):
    return check({"type": "grasped", "object": "thing", "constraints": constraints}, target="thing")


def tool_on_thing(bench):
    return Transform.from_pose(bench.executor.snapshot().poses["thing"]).inverse() @ bench.tool()


def at(position, quaternion=None):
    return pose(position, quaternion, "entity/thing")


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize(
    ("geoms", "part", "other", "is_there"),
    [
        (h.mug(), "handle", "body", lambda x, y, z: x > 0.04),
        (h.bottle(), "neck", "body", lambda x, y, z: z > 0.12),
        (h.pan(), "rim", "handle", lambda x, y, z: x < 0.075 and math.hypot(x, y) > 0.06),
        (h.hammer(), "handle", "body", lambda x, y, z: x < 0.075),
    ],
    ids=["mug", "bottle", "pan", "hammer"],
)
def test_a_thing_is_held_by_the_part_that_is_asked_and_by_no_other(robot, geoms, part, other, is_there):
    bench = Bench(h.loose("thing", geoms, euler=(0, 0, 40)), robot=robot)
    *results, last = bench.run(*picking(part=part), held(part=part), held(part=other))
    assert {result.state for result in results} == {"SUCCEEDED"}
    assert is_there(*tool_on_thing(bench).position)
    assert f"distance of the pads from the {other}" in last.error.message


def test_a_reach_lines_up_with_the_grasp_that_follows():
    bench = Bench(h.loose("thing", h.mug()))
    _, grasp, _ = bench.start(*picking(part="handle"))
    bench.until(lambda: bench.state(grasp) == "RUNNING")
    before = bench.tool()
    bench.until(lambda: bench.state(grasp) == "SUCCEEDED")
    assert bench.tool().angle_to(before) < 0.02
    assert np.cross(bench.tool().position - before.position, before.rotation[:, 2]) == pytest.approx([0] * 3, abs=0.003)


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("quaternion", [DOWN_ACROSS_Y, [0.966, 0, 0.259, 0], None])
def test_an_authored_grasp_is_made_where_it_says(robot, quaternion):
    bench = Bench(BAR, robot=robot)
    results = bench.run(*picking(pose=at((0.04, 0, 0.008), quaternion)), held(pose=at((0.02, 0, 0.008))))
    assert [result.state for result in results] == ["SUCCEEDED"] * 3 + ["FAILED"]
    tool = tool_on_thing(bench)
    assert tool.position == pytest.approx((0.04, 0, 0.008), abs=0.003)
    if quaternion:
        assert tool.rotation[:, 2] == pytest.approx(Transform.of((0, 0, 0), quaternion).rotation[:, 2], abs=0.05)


@pytest.mark.parametrize(
    ("constraints", "cause"),
    [
        ({"part": "handle"}, "'thing' has no handle"),
        ({"pose": at((0.04, 0.012, 0.008), DOWN_ACROSS_Y)}, "12.0 mm off the middle"),
        ({"pose": at((0, 0, 0.008), [0.7071, 0.7071, 0, 0])}, "nothing between the pads that fits"),
        ({"pose": at((0, 0, 0.2))}, "not midway between two opposite faces"),
        ({"pose": at((0, 0, 0), [0, 0, 0, 1])}, "deep in 'ground'"),
        ({"approach": {"direction": [0, 0, 1]}}, "deep in 'ground'"),
    ],
)
def test_a_grasp_that_cannot_be_as_asked_is_refused_before_any_motion(constraints, cause):
    assert cause in Bench(BAR).submit(graph(*picking(**constraints))).message


def test_a_direction_binds_where_a_preference_would_not():
    direction = np.array([math.sin(0.3), 0, -math.cos(0.3)])
    bench = Bench(POST)
    results = bench.run(*picking(approach={"direction": direction.tolist(), "max_angle": q(0.05, "rad")}))
    assert {result.state for result in results} == {"SUCCEEDED"}
    assert bench.tool().rotation[:, 2] @ direction > math.cos(0.05)


def run_pick(folder, body, call=None, affordance=None, **options):
    """The tool's pose on the thing, after a program of one pick."""
    calls = [{"kind": "invoke", "call": {"kind": "pick", "object": "thing", **(call or {})}}]
    grasps = [{"entity_id": "grip", "kind": "antipodal_grasp", **affordance}] if affordance else []
    integration = {
        "integration_id": "one_pick",
        "program_id": "one_pick",
        "requires": {"scene_contract": "bench", "embodiment_contract": "single_arm_parallel_gripper"},
        "scene_binding": {
            "contract_id": "bench",
            "registry_id": "bench",
            "rigid_objects": [{"entity_id": "thing", "affordances": grasps}],
        },
        "profile": {"action_options": {"pick": {"kind": "pick_up", **options}}},
    }
    (file := folder / "integration.json").write_text(json.dumps(integration))
    program = {"program_id": "one_pick", "program": {"kind": "sequence", "items": calls}}
    result = eisa.run(program, scene=scene_file(folder, body), integration=file, out=folder / "run", save_physics=True)
    assert result.status == "succeeded", result.error
    model = mujoco.MjModel.from_binary_path(str(folder / "run/physics/model.mjb"))
    data = mujoco.MjData(model)
    data.qpos[:] = np.load(folder / "run/physics/run.npz")["qpos"]
    mujoco.mj_kinematics(model, data)
    tcp = next(data.site(site) for site in range(model.nsite) if model.site(site).name.endswith("tcp"))
    thing = data.body("thing")
    return Transform(thing.xpos, thing.xmat.reshape(3, 3)).inverse() @ Transform(tcp.xpos, tcp.xmat.reshape(3, 3))


def matrix(position, rotation):
    return [*np.column_stack([rotation, position]).ravel().tolist(), 0, 0, 0, 1]


FROM_ABOVE = np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1.0]])  # the format's grasp frame, closing along the bar's y
CALIBRATION = Transform(np.array([0, 0, -0.1]), rotation_about(np.array([0, 0, 1.0]), 0.8))
CALIBRATED = Transform(np.array([0.04, 0, 0.005]), FROM_ABOVE) @ CALIBRATION


@pytest.mark.parametrize(
    "settings",
    [
        {"call": {"grasp_pose": {"position": [0.04, 0, 0.005], "quaternion_xyzw": DOWN_ACROSS_Y}}},
        {"call": {"grasp": "grip"}, "affordance": {"relative_pose": matrix((0.04, 0, 0.005), FROM_ABOVE)}},
        {"affordance": {"relative_pose": matrix((0.04, 0, 0.005), np.eye(3))}},
        {"fixed_object_to_eef": matrix((0.04, 0, 0.005), FROM_ABOVE)},
        {
            "fixed_object_to_eef": matrix(CALIBRATED.position, CALIBRATED.rotation),
            "grasp_frame_to_eef": matrix(CALIBRATION.position, CALIBRATION.rotation),
        },
    ],
    ids=["call", "affordance", "unturned affordance", "option", "calibrated option"],
)
def test_each_way_of_authoring_a_grasp_gives_the_same_one(tmp_path, settings):
    tool = run_pick(tmp_path, BAR, **settings)
    assert tool.position == pytest.approx((0.04, 0, 0.005), abs=0.003)
    assert (abs(tool.rotation[1, 1]), tool.rotation[2, 2]) == pytest.approx((1, -1), abs=0.01)


@pytest.mark.parametrize(("part", "side"), [("top", 1), ("bottom", -1)])
def test_pick_object_part_chooses_the_half(tmp_path, part, side):
    assert side * run_pick(tmp_path, POST, pick_object_part=part).position[2] > 0


def test_a_call_s_own_part_wins_over_the_options(tmp_path):
    assert run_pick(tmp_path, POST, {"part": "bottom"}, pick_object_part="top").position[2] < 0


def test_a_grasp_link_is_the_part_that_is_taken(tmp_path):
    end = f'<body name="end">{h.block((0.06, 0, 0.015), (0.02, 0.015, 0.015))}</body>'
    body = h.loose("thing", h.block((-0.02, 0, 0.015), (0.06, 0.015, 0.015)) + end)
    assert run_pick(tmp_path, body, affordance={"grasp_link": "end"}).position[0] > 0.04


def test_the_alignment_angle_makes_the_approach_direction_binding(tmp_path):
    direction = [math.sin(0.2), 0, -math.cos(0.2)]
    tool = run_pick(tmp_path, POST, approach_direction=direction, approach_alignment_max_angle=0.05)
    assert tool.rotation[:, 2] @ direction > math.cos(0.05)


@pytest.mark.parametrize("top", [1, -1])
def test_rotate_upright_leans_the_hand_toward_the_thing_s_top(tmp_path, top):
    tool = run_pick(tmp_path, BAR, rotate_upright=0.5, obj_upright_direction=[top, 0, 0])
    assert tool.rotation[:, 2] == pytest.approx((-top * math.sin(0.5), 0, -math.cos(0.5)), abs=0.07)
