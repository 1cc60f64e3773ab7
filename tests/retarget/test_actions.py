"""The canonical action, and the determinism of its making."""

import json
import math
import os
import re
import subprocess
import sys

import jsonschema
import numpy as np
import pytest
from pydantic import ValidationError
from scipy.spatial.transform import Rotation

import eisa
from eisa.conformance.schemas import json_schema
from eisa.isa.world import Pose
from eisa.retarget import CanonicalAction, canonical_json
from eisa.retarget.action import Timing
from eisa.robots import Descriptor
from tests.executor.rig import (
    ARM,
    CUBE,
    DOWN,
    PLATE,
    ROBOTS,
    Bench,
    carry,
    graph,
    node,
    pick,
    place,
    pose,
    q,
    reach,
    region,
    scene_file,
    toward,
    wait,
)
from tests.retarget.given import GRASP, PANDA, SNAPSHOT, TOOL, actions, holding, refusal

pytestmark = pytest.mark.slow

THERE = (0.5, 0.1, 0.2)
FIELDS = {"target_frame", "target_pose", "force_budget", "timing", "tactile_target", "monitors", "safety_envelope"}


def to(goal_pose):
    return node("REACH", {"goal": {"type": "pose", "pose": goal_pose}})


def test_ca1c_a_pose_is_reached_by_distance_and_geodesic_angle():
    target = actions(reach(THERE))[0].target_pose
    random = np.random.default_rng(0)
    for shift, turn in zip(random.normal(0, 0.003, (200, 3)), random.normal(0, 0.03, (200, 3)), strict=True):
        xyzw = (Rotation.from_rotvec(turn) * Rotation.from_quat(DOWN)).as_quat() * random.choice([-1, 1])
        there = np.linalg.norm(shift) <= 0.005 and 2 * math.acos(abs(xyzw @ DOWN)) <= 0.05
        assert target.reached_by(Pose(position_m=(THERE + shift).tolist(), quaternion_xyzw=xyzw.tolist())) == there


@pytest.mark.parametrize(
    "written", [reach(THERE, None), node("REACH", {"goal": {"type": "region", "region": region(THERE, [0.1] * 3)}})]
)
def test_ca2c_a_free_orientation_turns_least_and_the_executor_does_the_same(written):
    (action,) = actions(written)
    assert action.target_pose.quaternion_xyzw == pytest.approx(TOOL.quaternion_xyzw)
    assert action.target_pose.position_m == pytest.approx(THERE)
    bench = Bench()
    (expected,), before = actions(written, bench.executor.snapshot()), bench.tool()
    bench.succeed(written)
    assert expected.target_pose.reached_by(bench.tool().to_pose())
    assert bench.tool().angle_to(before) < 0.01


def test_ca3c_an_action_ends_at_rest_unless_it_says_that_it_blends():
    bench = Bench()
    bench.start(*pick(), *place())
    begun = []
    while not bench.executor.idle:
        bench.tick()
        if new := bench.executor.drain_actions():
            moving = bench.ticks[max(0, len(bench.ticks) - 2)].command.joints["arm"].velocity.any()
            assert moving == (bool(begun) and not begun[-1]["timing"]["stop_at_goal"])
            begun += new
    assert len(begun) > 7
    assert all(
        each["timing"]["stop_at_goal"] for each in begun if each["timing"]["phase"] in ("close", "touch", "open")
    )
    assert Timing(phase="transit").stop_at_goal


def test_ca4c_a_wish_is_clamped_and_a_hard_limit_beyond_the_robot_is_refused():
    (action,) = actions(reach(THERE, preferences={"speed": q(9, "m/s")}))
    assert dict(action.safety_envelope.motion_bounds) == {
        "v_max": 0.8, "a_max": 6, "j_max": 150, "w_max": 2.5, "alpha_max": 20,
    }  # fmt: skip
    error = refusal(reach(THERE, safety={"kinematic_limits": {"max_speed": q(9, "m/s")}}))
    assert (error.code, error.details["constraint"]) == ("INVALID.RELAXED_CONSTRAINT", "max_speed")


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_protective_stop_from_full_speed_is_within_the_stop_time(robot):
    bench = Bench(robot=robot)
    bench.succeed(reach((0.3, -0.5, 0.3)))
    bench.start(reach((0.3, 0.5, 0.3)))
    bench.until(lambda: bench.speeds()[-1] > 0.7)
    stop_s, began_s = bench.executor.drain_actions()[-1]["safety_envelope"]["stop_time_s"], bench.session.time_s
    bench.start(node("HALT", {"stop_mode": "protective"}))
    bench.until(lambda: bench.speeds()[-1] < 0.005)
    assert 0.1 < bench.session.time_s - began_s < stop_s


def test_authored_tolerances_speeds_and_clearances_are_kept():
    tolerance = {"position": q(1, "mm"), "orientation": q(1, "deg")}
    safety = {"kinematic_limits": {"max_speed": q(0.1, "m/s")}, "collision_policy": {"min_clearance": q(3, "cm")}}
    (action,) = actions(to(pose(THERE, DOWN, tolerance=tolerance)) | {"safety": safety})
    assert action.target_pose.position_tolerance_m == 0.001
    assert action.target_pose.orientation_tolerance_rad == pytest.approx(math.radians(1))
    assert (action.safety_envelope.motion_bounds.v_max, action.safety_envelope.clearance.required_m) == (0.1, 0.03)


def test_an_unknown_length_unit_is_an_error_not_zero():
    with pytest.raises(ValidationError, match="furlong"):
        actions(to({"frame": "world/map", "value": {"position": q([1, 0, 0], "furlong")}}))


def test_a_snapshot_places_frames_and_says_what_it_cannot_ground():
    based = SNAPSHOT.model_copy(update={"base_pose": Pose(position_m=(0, 0, 1))})
    assert actions(to(pose((0, 0, 0.1), frame="entity/cube")))[0].target_pose.position_m == (0.5, 0.1, 0.1)
    assert actions(to(pose((0, 0, 0.1), frame="robot/base")), based)[0].target_pose.position_m == (0, 0, 1.1)
    assert refusal(to(pose(THERE, frame="robot/base"))).code == "REFERENCE.FRAME_UNAVAILABLE"
    assert actions(wait(1)) == ()
    for written in (GRASP, carry(THERE), node("REACH", {"goal": toward("pregrasp", "cube")})):
        assert "Grounding" in refusal(written).message
    assert "in the hand" in refusal(reach(THERE), SNAPSHOT.model_copy(update={"held": {ARM: "cube"}})).message


def test_rd1c_the_bytes_are_the_same_across_processes_and_hash_seeds():
    command = [sys.executable, "-c", "from eisa.cli import main; main()", "retarget", "stack_three", "--robot", "ur5e"]
    printed = {
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True, check=True).stdout
        for seed in ("1", "2")
    }
    assert printed == {eisa.retarget_task("stack_three", robot="ur5e").json_lines().encode()}
    rows = list(map(json.loads, printed.pop().splitlines()))
    validator = jsonschema.Draft202012Validator(json_schema(CanonicalAction))
    assert len(rows) > 15
    for row in rows:
        assert row.pop("node_id")
        assert set(row) == FIELDS
        validator.validate(row)


def test_nodes_without_names_leave_no_uuid_and_what_was_not_rehearsed_is_named(tmp_path):
    plan = graph(reach(THERE), node("WAIT", {"until": {"type": "grasped", "object": "cube"}}), reach(THERE), edges=[])
    nameless = plan.model_copy(update={"nodes": tuple(n.model_copy(update={"node_id": None}) for n in plan.nodes)})
    retargeted = eisa.retarget_task(nameless, scene=scene_file(tmp_path, CUBE))
    assert not re.search("[0-9a-f]{8}-", retargeted.json_lines())
    assert ([step.node for step in retargeted.steps], retargeted.unrehearsed) == (["#0"], ("#2",))


def test_numbers_are_rounded_half_away_from_zero():
    assert canonical_json({"b": [2.5e-6, -2.5e-6, -1e-9], "a": 1 / 3}) == '{"a":0.333333,"b":[3e-06,-3e-06,0.0]}'


def test_rd2c_a_run_with_contact_does_the_printed_actions_within_a_tolerance(tmp_path):
    nodes, bench = [*pick(), *place()], Bench()
    steps = eisa.retarget_task(graph(*nodes), scene=scene_file(tmp_path, CUBE, PLATE)).steps
    bench.succeed(*nodes)
    for planned, done in zip((a for step in steps for a in step.actions), bench.executor.drain_actions(), strict=True):
        assert planned.timing.phase == done["timing"]["phase"]
        assert planned.safety_envelope.grip_n == done["safety_envelope"].get("grip_n")
        assert planned.target_pose.position_m == pytest.approx(done["target_pose"]["position_m"], abs=0.002)


def test_the_descriptor_meets_its_schema_and_is_all_that_retarget_needs():
    wire = json.loads(json.dumps(PANDA.descriptor.to_wire()))
    jsonschema.validate(wire, json_schema(Descriptor))
    assert actions(GRASP, holding("close"), Descriptor.model_validate(wire)) == actions(GRASP, holding("close"))
