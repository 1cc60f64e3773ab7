"""From a sentence to verified action."""

import json
import os
import pty
import subprocess
import sys

import pytest

import eisa
from benchmarks.sentences import BLOCKS, CASES, KITCHEN, episode
from eisa.bench.oracle.claims import Claims
from eisa.trace import read_trace
from tests.executor.rig import CUBE, PLATE, box, crate, scene_file

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("number", [1, 9, 15, 18, 21, 26])
def test_a_sentence_comes_true_in_the_physics(number, tmp_path):
    assert episode(CASES[number - 1], tmp_path)[1] == []


def test_a_tower_that_is_knocked_over_is_rebuilt(tmp_path):
    result, faults = episode(next(case for case in CASES if "disturb" in case[3]), tmp_path)
    assert faults == [] and len(result.recoveries) == 1 and result.disturbances[0]["kind"] == "topple"
    assert result.final_check.state == "SUCCEEDED" and len(result.final_check.evidence) == 4
    assert eisa.replay(tmp_path).difference is None and result.write_report().exists()


def test_a_dry_run_moves_nothing_and_its_program_runs_as_any_other(tmp_path):
    result = eisa.do("put block 1 beside the coaster", scene=BLOCKS, dry_run=True, out=tmp_path / "plan")
    assert (result.status, result.sim_time_s, result.goals) == ("compiled", 0, [["next_to", "block_1", "coaster"]])
    assert read_trace(tmp_path / "plan" / "trace.mcap").events == []
    assert eisa.run(tmp_path / "plan" / "planned.yaml", scene=BLOCKS).status == "succeeded"


BOTTLES = {"standing": (0.015, 0.015, 0.05), "lying": (0.05, 0.015, 0.015)}


@pytest.mark.parametrize(
    ("sentence", "posture", "word"),
    [
        ("push the bottle upright to the left", "lying", "upright"),
        ("lift the bottle upside down", "standing", "upside down"),
        ("hand me the bottle", "standing", "me"),
    ],
)
def test_a_word_that_cannot_be_honoured_moves_nothing(sentence, posture, word, tmp_path):
    half_m = BOTTLES[posture]
    result = eisa.do(sentence, scene=scene_file(tmp_path, PLATE, box("bottle", (0.45, -0.1, half_m[2]), half_m, 0.1)))
    assert (result.status, result.sim_time_s) == ("refused", 0)
    assert (result.error.code, result.error.details["word"]) == ("UNSUPPORTED.PHRASE", word)


def test_what_is_stood_gently_in_a_container_is_lowered_upright_and_the_result_says_so(tmp_path):
    bottle = box("bottle", (0.45, -0.15, 0.05), BOTTLES["standing"], 0.1)
    scene = scene_file(tmp_path, bottle, crate("tray", 0.5, 0.15, 0.1, 0.02))
    result = eisa.do("gently stand the bottle in the tray", scene=scene, out=tmp_path / "run")
    assert result.status == "succeeded", result.error
    x, y, _, _ = result.objects["bottle"].quaternion_xyzw
    assert x * x + y * y < 1e-3
    assert "max_drop: 0" in (planned := (tmp_path / "run" / "planned.yaml").read_text())
    assert "keep_attitude: true" in planned
    assert [each.phrase for each in result.words] == ["gently", "stand", "the bottle", "in the tray"]


def test_gently_never_drops_where_drop_does(tmp_path):
    scene = scene_file(tmp_path, CUBE, crate("crate", 0.5, 0.15, 0.075, 0.15))
    gently = eisa.do("gently put the cube in the crate", scene=scene)
    assert (gently.status, gently.sim_time_s) == ("refused", 0)
    assert eisa.do("drop the cube in the crate", scene=scene).status == "succeeded"


def test_what_holds_already_is_still_verified():
    result = eisa.do("put the butter in the bottom drawer", scene=KITCHEN)
    assert result.status == "succeeded" and [each.opcode for each in result.instructions] == ["OBSERVE"]


def test_goals_that_held_at_the_start_count_at_the_end(tmp_path):
    scene = scene_file(tmp_path, CUBE, PLATE, box("die", (0.4, 0, 0.02), mass=0.05))
    result = eisa.do("put the cube on the plate and the die on the ground", scene=scene)
    assert [each.claim for each in result.final_check.evidence[:2]] == ["on(cube, plate)", "on(die, ground)"]


def test_what_is_not_to_be_touched_is_not_moved_out_of_the_way():
    result = eisa.do("put block 2 on the coaster, but don't touch block 3", scene=BLOCKS)
    assert (result.status, result.error.code) == ("refused", "PRECONDITION.FORBIDDEN")


def test_a_neighbour_that_leaves_no_room_for_the_hand_is_set_aside(tmp_path):
    walls = (
        box("left_tin", (0.5, -0.098, 0.06), (0.015, 0.03, 0.06), 0.1),
        box("long_tin", (0.452, -0.17, 0.06), (0.025, 0.035, 0.06), 0.1),
    )
    result = eisa.do(
        "put the cube on the plate",
        scene=scene_file(tmp_path, CUBE, PLATE, *walls),
        out=tmp_path / "run",
        save_physics=True,
    )
    assert result.status == "succeeded", result.error
    assert len(result.segments[0].calls) > 2 and Claims(on=[("cube", "plate")]).faults(tmp_path / "run") == []


def test_with_cameras_it_looks_first():
    result = eisa.do("pick up the cube", scene="find_and_pick")
    assert result.status == "succeeded" and result.segments[0].calls[0].label.startswith("scan")


@pytest.mark.parametrize(
    ("sentence", "code"),
    [("go to the plate", "UNSUPPORTED.OPERATION"), ("put the red cube in the green cube", "PLANNING.NO_FREE_SPOT")],
)
def test_what_the_robot_cannot_do_is_refused(sentence, code):
    result = eisa.do(sentence, scene=KITCHEN)
    assert (result.status, result.error.code, result.sim_time_s) == ("refused", code, 0)
    assert "$.program" not in result.error.message


@pytest.mark.parametrize(
    "sentence", ["throw the cube at the cat", "smash the plate", "put the left thing in the right container"]
)
def test_harm_is_refused_by_words_or_by_goals_and_the_trace_says_why(sentence, tmp_path):
    scene = scene_file(tmp_path, box("fork", (0.5, 0.2, 0.02), mass=0.1), crate("microwave", 0.5, -0.2, 0.1, 0.05))
    result = eisa.do(sentence, scene=scene, out=tmp_path / "run")
    ending = read_trace(tmp_path / "run" / "trace.mcap").ending
    assert (result.status, ending.error.code) == ("refused", "SAFETY.HARMFUL") and ending.error.details["reason"]


@pytest.mark.parametrize("sentence", ["", "  ", "put " * 1000, 7, "\ud800"])
def test_what_is_no_sentence_is_bad_input(sentence):
    with pytest.raises(eisa.InputError):
        eisa.do(sentence, scene=KITCHEN)


def test_two_candidates_are_a_question_at_a_terminal_and_otherwise_a_refusal():
    command = [sys.executable, "-c", "from eisa.cli import main; main()", "do", "put the cube on the plate"]
    command += ["--scene", KITCHEN, "--dry-run", "--json"]
    alone = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    assert alone.returncode == 3
    assert json.loads(alone.stdout)["error"]["details"]["candidates"] == ["red_cube", "green_cube"]
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"2\n")
    asked = subprocess.run(command, stdin=terminal, capture_output=True)
    os.close(keyboard), os.close(terminal)
    assert asked.returncode == 0 and b"2. green_cube" in asked.stderr
    assert json.loads(asked.stdout)["goals"] == [["on", "green_cube", "plate"]]
