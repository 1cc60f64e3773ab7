"""The runner of other people's suites, on a toy suite."""

import sys
from dataclasses import replace
from pathlib import Path

import mujoco
import pytest

from benchmarks.suites import __main__ as runner
from benchmarks.suites import episode, setups
from benchmarks.suites.adapters.__main__ import Server
from benchmarks.suites.adapters.export import export_scene
from benchmarks.suites.libero_names import SUITES
from benchmarks.suites.outcome import Outcome, append_outcome, read_outcomes
from benchmarks.suites.tables import PAGE, filled
from tests.suites import toy_suite

SOLVED = Outcome("goal_00", 0, "panda", "succeeded", "", cpu_s=1, horizon_s=30, first_success_s=4, at_end=True)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the command with the toy in robosuite's place, and gives the file's outcomes."""
    monkeypatch.setitem(sys.modules, "benchmarks.suites.adapters.robosuite_episode", toy_suite)
    server = Server("robosuite")
    server.call = lambda method, **arguments: getattr(server, method)(**arguments)
    for module in (runner, episode):
        monkeypatch.setattr(module, "suite_process", lambda *_: server)
    (tmp_path / "rs/bin").mkdir(parents=True)
    (tmp_path / "rs/bin/python").touch()

    def command(*arguments):
        runner.main(["robosuite", *arguments, "--envs", str(tmp_path), "--results", str(tmp_path / "results.jsonl")])
        return read_outcomes(tmp_path / "results.jsonl")

    return command


def test_an_exported_scene_has_the_reset_and_a_mount_in_place_of_the_robot(tmp_path):
    export_scene(toy_suite.reset("Lift", 2), (0, 0.1, 0), tmp_path / "scene.xml")
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "scene.xml"))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    mujoco.mj_kinematics(model, data)
    assert [model.body(body).name for body in range(1, model.nbody)] == ["cube_main", "chest", "drawer"]
    assert data.body("cube_main").xpos == pytest.approx((0.5, 0.1, 0.02), abs=0.001)
    assert data.body("drawer").xpos == pytest.approx((0.64, 0.42, 0.1))
    assert data.site("robot_mount").xpos == pytest.approx((0, 0.1, 0))


@pytest.mark.slow
def test_the_suites_check_sees_the_object_and_the_gripper_of_our_run(run):
    (outcome,) = run("Lift", "--seeds", "1")
    assert (outcome.claim, outcome.at_start, outcome.in_time, outcome.at_end) == ("succeeded", False, True, True)


@pytest.mark.slow
def test_a_claim_counts_for_nothing_if_the_suites_check_never_holds(run, monkeypatch):
    monkeypatch.setattr(toy_suite.ToyEpisode, "succeeded", lambda self: self.data.body("cube_main").xpos[2] > 1)
    (outcome,) = run("Lift", "--seeds", "1")
    assert (outcome.claim, outcome.at_any_step, outcome.disputed) == ("succeeded", False, True)


def test_a_run_goes_on_after_a_line_that_was_cut_short(run, tmp_path):
    earlier = replace(SOLVED, task="Unwritten")
    append_outcome(tmp_path / "results.jsonl", earlier)
    with (tmp_path / "results.jsonl").open("a") as file:
        file.write('{"task": "Unwritten", "se')
    first, second = run("Unwritten", "--seeds", "2")
    assert first == earlier
    assert (second.seed, second.claim, second.cause) == (1, "error", "the task has no program")


def test_a_suite_that_crashes_loses_only_that_episode():
    outcome = episode.run_episode(episode.Job("robosuite", Path("/bin/false"), "Lift", 0, "panda"))
    assert (outcome.claim, outcome.at_any_step) == ("error", False)
    assert "ended with 1" in outcome.cause
    assert episode.suite_process.cache_info().currsize == 0


@pytest.mark.parametrize(("names", "count"), [(["tens"], 4), (["plain"], 5), (["pro"], 16), (["tens", "goal_*"], 9)])
def test_liberos_groups_do_not_mix(names, count):
    assert len(runner.chosen_tasks([f"{suite}_00" for suite in SUITES], names)) == count


def test_an_unknown_task_is_an_error_that_lists_some(run):
    with pytest.raises(SystemExit, match="no task matches 'Lyft'; some are Lift"):
        run("Lyft")


def test_a_table_has_every_task_and_the_cause_of_its_misses(tmp_path):
    late = replace(SOLVED, seed=1, first_success_s=31, at_end=False)
    refused = replace(SOLVED, task="10_03", claim="refused", cause="NO_GRASP: none | fits", first_success_s=0)
    for outcome in (SOLVED, late, refused):
        append_outcome(tmp_path / "libero.jsonl", outcome)
    page = filled(PAGE.read_text(), tmp_path)
    assert "| All | 2 of 3 | 1 | 1 | 2 | 0 | 1.0 s |" in page
    assert "| goal_00 | panda | 2 of 2 | 1 | 1 | 2 | 0 | 1.0 s |  |" in page
    assert "| 10_03 | panda | 0 of 1 | 0 | 0 | 0 | 0 | 1.0 s | NO_GRASP: none / fits |" in page
    assert page.partition("### LIBERO-PRO")[2] == PAGE.read_text().partition("### LIBERO-PRO")[2]


def test_a_program_may_have_no_targets_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(setups, "FOLDER", tmp_path)
    (tmp_path / "metaworld").mkdir()
    (tmp_path / "metaworld/reach.yaml").write_text("targets: {}")
    with pytest.raises(ValueError, match="may use only the suite's `goal`"):
        setups.load_setup("metaworld", "reach")
