"""The generator of awkward problems, and `eisa bench --awkward`."""

import json
from dataclasses import replace

import mujoco
import numpy as np
import pytest
from typer.testing import CliRunner

import eisa
from eisa.bench.awkward import run
from eisa.bench.awkward.problems import FAMILIES, ROBOTS, generate
from eisa.bench.awkward.tally import Episode, Tally
from eisa.bench.oracle.mechanism import joints_of
from eisa.bench.oracle.physics import Record
from eisa.cli.app import app
from eisa.program import load_program

EASY = 11  # a cube for a plate, with one vase well clear of it


def seeds_of(family, rounds=6):
    return range(list(FAMILIES).index(family), rounds * len(FAMILIES), len(FAMILIES))


def idle_record(problem, folder):
    """Of the scene with no robot in it."""
    model = mujoco.MjModel.from_xml_string(problem.scene)
    model.opt.integrator, model.opt.cone = mujoco.mjtIntegrator.mjINT_IMPLICITFAST, mujoco.mjtCone.mjCONE_ELLIPTIC
    model.opt.timestep, model.opt.noslip_iterations = 0.004, 2
    data = mujoco.MjData(model)
    state = np.empty(mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_INTEGRATION))
    mujoco.mj_getState(model, data, state, mujoco.mjtState.mjSTATE_INTEGRATION)
    mujoco.mj_step(model, data)
    (folder / "physics").mkdir(exist_ok=True)
    mujoco.mj_saveModel(model, str(folder / "physics" / "model.mjb"))
    np.savez(folder / "physics" / "run.npz", state=state, ctrl=np.zeros((1, 0)), qpos=data.qpos)
    return Record(folder)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_varies_and_meets_each_robot_in_both_forms(family):
    problems = [generate(seed) for seed in seeds_of(family)]
    assert {(each.robot, each.spoken) for each in problems} == {(r, form) for r in ROBOTS for form in (True, False)}
    assert len({each.scene for each in problems}) == 6 and generate(problems[0].seed) == problems[0]
    assert all(load_program(each.program) for each in problems)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_scene_starts_at_rest_with_its_task_undone(family, tmp_path):
    for problem in map(generate, seeds_of(family, rounds=2)):
        record = idle_record(problem, tmp_path)
        assert np.linalg.norm(record.data.xipos - record.start.xipos, axis=1).max() < 0.001
        assert problem.claims.faults(record)


@pytest.mark.parametrize("family", ["sprung_drawer", "sprung_door", "heavy_lid"])
def test_the_judge_finds_the_shut_end_that_the_generator_built(family, tmp_path):
    problems = [generate(seed) for seed in seeds_of(family, rounds=10)]
    assert any(shut for each in problems for shut in each.shut.values())
    for problem in problems:
        ((name, shut),) = problem.shut.items()
        assert joints_of(idle_record(problem, tmp_path), name)[0].shut == pytest.approx(shut, abs=1e-6)


def test_each_seed_is_written_out_and_can_be_run_again(tmp_path):
    arguments = f"bench --awkward 2 --seed {EASY} --workers 1 --out"
    ran = CliRunner().invoke(app, [*arguments.split(), str(tmp_path)])
    assert ran.exit_code == 0 and "0 false successes" in ran.stdout and "crowded_pick" in ran.stdout
    spoken, written = json.loads((tmp_path / "awkward.json").read_text())["episodes"]
    assert spoken["status"] == "succeeded"
    assert (tmp_path / str(EASY) / "sentence.txt").read_text().strip() == spoken["sentence"]
    folder = tmp_path / str(written["seed"])
    again = eisa.run(folder / "program.yaml", scene=folder / "scene.xml", robot=written["robot"], seed=written["seed"])
    assert (again.status, again.sim_time_s) == (written["status"], written["sim_time_s"])


def test_a_false_success_is_named_and_fails_the_command(monkeypatch):
    problem = generate(EASY)
    problem = replace(problem, claims=replace(problem.claims, on=[("cube", "table")]))
    monkeypatch.setattr(run, "generate", lambda _: problem)
    tally = Tally(versions={}, perception=None, episodes=[Episode.of(problem, run.judge(EASY))])
    monkeypatch.setattr(run, "run_awkward", lambda *_, **__: tally)
    ran = CliRunner().invoke(app, ["bench", "--awkward", "1"])
    assert ran.exit_code == 1 and f"seed {EASY}, crowded_pick: cube is not on table" in ran.stdout


@pytest.mark.parametrize(("arguments", "cause"), [("0", "awkward"), ("5 --robot panda", "drop --robot")])
def test_bad_input_is_refused_before_any_episode(arguments, cause):
    ran = CliRunner().invoke(app, ["bench", "--awkward", *arguments.split()])
    assert ran.exit_code == 2 and cause in ran.stderr


def test_a_run_that_is_cut_short_keeps_the_earlier_results(tmp_path):
    def contents():
        return {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}

    def interrupt(*_):
        raise KeyboardInterrupt

    run.run_awkward(1, seed=EASY, workers=1, out=tmp_path)
    earlier = contents()
    with pytest.raises(KeyboardInterrupt):
        run.run_awkward(1, seed=EASY + 1, workers=1, out=tmp_path, overwrite=True, on_progress=interrupt)
    assert contents() == earlier and tmp_path / "awkward.json" in earlier

    run.run_awkward(1, seed=EASY + 1, workers=1, out=tmp_path, overwrite=True)
    assert [folder.name for folder in tmp_path.iterdir() if folder.is_dir()] == [str(EASY + 1)]


@pytest.mark.slow
def test_a_ball_that_tilts_its_loose_support_as_it_creeps_is_no_success():
    (episode,) = run.run_awkward(1, seed=50038, workers=1).episodes
    assert (episode.status, episode.code) == ("failed", "EXECUTION.NOT_AT_REST")
