"""One hand passes an object to the other."""

import json

import numpy as np
import pytest

import eisa
from eisa.trace import read_trace
from tests.executor.test_two_arms import BOTH

pytestmark = pytest.mark.slow


def integration(options=None, **provider):
    profile = {"action_options": {"hand_over": {"kind": "hand_over", **(options or {})}}}
    monitor = {"monitor_id": "builtin.composite_effect", "revision": "1"}
    services = {}
    if provider:
        profile["grounding_providers"] = {"hand_over": "simulation.configured_handover_pose"}
        services = {
            "handover_pose_providers": [
                {
                    "kind": "configured_pose",
                    "final_position": [0, 0, 0],
                    "final_quaternion_xyzw": [0, 0, 0, 1],
                    **provider,
                }
            ]
        }
    return {
        "integration_id": "passing",
        "program_id": "hand_over",
        "requires": {"scene_contract": "table", "embodiment_contract": "dual_arm_parallel_gripper"},
        "scene_binding": {"contract_id": "table", "registry_id": "table", "rigid_objects": [{"entity_id": "can"}]},
        "profile": profile | {"effect_monitors": {"hand_over": monitor}},
        "runtime_services": services,
    }


def run(folder, robot="aloha", settings=None):
    if settings:
        (folder / "integration.json").write_text(json.dumps(settings))
    result = eisa.run(
        "hand_over", robot=robot, integration=settings and folder / "integration.json", out=folder / "run"
    )
    return result, {each.node_id.partition(".")[2]: each for each in result.instructions}


def squeezes(folder):
    """Each tick's time, and the force at a pad of each hand."""
    ticks = read_trace(folder / "run" / "trace.mcap").ticks
    return np.array(
        [[each.observation.time_s, *(grip.force_n for grip in each.observation.grips.values())] for each in ticks]
    )


@BOTH
def test_the_receiver_holds_before_the_giver_opens(robot, tmp_path):
    result, steps = run(tmp_path, robot)
    assert result.status == "succeeded"
    assert steps["grasp"].resources != steps["take"].resources
    forces = squeezes(tmp_path)
    aloft = forces[(forces[:, 0] > steps["grasp"].ended_s) & (forces[:, 0] < steps["carry"].ended_s), 1:]
    assert aloft.max(axis=1).min() > 2 and aloft.min(axis=1).max() > 2
    assert [each.truth for each in steps["passed"].evidence] == ["true", "true"]


def test_the_combined_grip_stays_within_its_budget(tmp_path):
    result, _ = run(tmp_path, settings=integration({"max_combined_force": 18}))
    assert result.status == "succeeded", result.error
    assert 10 < squeezes(tmp_path)[:, 1:].sum(axis=1).max() <= 18


def test_a_budget_too_small_for_two_hands_is_refused(tmp_path):
    result, _ = run(tmp_path, settings=integration({"max_combined_force": 10}))
    assert result.status == "refused"


def test_a_provider_says_where_the_hands_meet(tmp_path):
    middle = [0.55, 0.0, 0.88]
    result, steps = run(tmp_path, settings=integration(middle_position=middle))
    assert result.status == "succeeded", result.error
    ticks = read_trace(tmp_path / "run" / "trace.mcap").ticks
    met = next(each for each in ticks if each.observation.time_s >= steps["take"].started_s)
    assert met.observation.poses["can"].position == pytest.approx(middle, abs=0.01)
