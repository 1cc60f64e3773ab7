"""With cameras, what cannot be seen is unknown, and what is seen to be harmed is a failure."""

import pytest

import eisa
from tests.api.success.scenes import CUBE, PLATE, bottle, hollow, run, scene
from tests.api.success.test_endings import dropped_onto
from tests.executor.rig import box
from tests.program.phrases import move

pytestmark = pytest.mark.slow


def test_bystanders_in_sight_are_accounted_for(tmp_path):
    result = run(
        scene(tmp_path, CUBE, PLATE, bottle("vase", 0.65, 0.28)), move("cube", on="plate"), perception="camera"
    )
    assert result.status == "succeeded", result.error
    lasting = next(each for each in result.final_check.evidence if each.claim == "lasting()")
    assert lasting.source == "camera" and lasting.measurements[0].value > 0.6


def test_a_thing_that_no_view_shows_leaves_the_run_unverified(tmp_path):
    safe = hollow("safe", 0.6, 0.3, 0.04, 0.06) + box("top", (0.6, 0.3, 0.062), (0.042, 0.042, 0.002))
    file = scene(tmp_path, CUBE, PLATE, safe, box("ring", (0.6, 0.3, 0.014), (0.01, 0.01, 0.01), mass=0.01))
    result = run(file, move("cube", on="plate"), perception="camera")
    assert (result.status, result.error.code) == ("failed", "EXECUTION.GOAL_UNVERIFIED")
    assert "'ring' has not been seen" in result.error.message


def test_a_vase_that_is_seen_toppled_is_a_failure(tmp_path):
    vase = bottle("vase", 0.5, 0.15, 0.008, 0.1).replace('mass="0.06"', 'mass="0.005"')
    result = eisa.run(dropped_onto(0.5, 0.172, 0.16), scene=scene(tmp_path, CUBE, vase), perception="camera")
    assert result.status == "failed" and "vase" in result.error.message, result.error
