import json
import pickle

import mujoco
import numpy as np
import pytest

import eisa
from eisa.api.folder_marker import MARKER
from tests.api import runs


def test_a_success_has_separate_verdicts_with_evidence():
    post, validator = {"kind": "wait_stable", "entity": "cube"}, {"kind": "object_upright", "object": "cube"}
    result = eisa.run(runs.program(post=[post], validators=[validator]), scene="pick_place", seed=3)
    assert (result.status, result.error) == ("succeeded", None)
    assert (result.task, result.robot, result.seed) == ("move", "panda", 3)
    assert result.versions["mujoco"] == mujoco.__version__
    (segment,) = result.segments
    checks = [*(call.effect_check for call in segment.calls), *segment.post_policies, *segment.validators]
    assert len({check.node_id for check in checks}) == 4
    for check in (*checks, result.final_check):
        assert check.state == "SUCCEEDED"
        assert {evidence.truth for evidence in check.evidence} == {"true"}
        assert any(evidence.measurements for evidence in check.evidence)


def test_the_folder_holds_the_result_and_a_record_of_its_length(tmp_path_factory):
    result, folder = runs.succeeded(tmp_path_factory)
    assert json.loads((folder / "result.json").read_text()) == result.to_dict()
    assert eisa.RunResult.model_validate(result.to_dict()).to_dict() == result.to_dict()
    nodes = json.loads((folder / "graph.json").read_text())["nodes"]
    assert [node["instruction_id"] for node in nodes] == [str(each.instruction_id) for each in result.instructions]
    timestep = mujoco.MjModel.from_binary_path(str(folder / "physics/model.mjb")).opt.timestep
    assert len(np.load(folder / "physics/run.npz")["ctrl"]) * timestep == pytest.approx(result.sim_time_s)


def test_a_saved_graph_runs_again_the_same_with_new_ids_and_writes_nothing(tmp_path_factory, tmp_path, monkeypatch):
    first, folder = runs.succeeded(tmp_path_factory)
    monkeypatch.chdir(tmp_path)
    events = []
    again = eisa.run(folder / "graph.json", on_event=events.append)
    assert (again.status, again.seed, again.digests["motion"]) == ("succeeded", 3, first.digests["motion"])
    ids = {each.instruction_id for each in again.instructions}
    assert ids == {event.instruction_id for event in events}
    assert ids.isdisjoint(each.instruction_id for each in first.instructions)
    assert not list(tmp_path.iterdir())


def test_a_failed_validator_fails_the_run_but_not_its_calls(tmp_path_factory):
    result = runs.failed(tmp_path_factory).result
    (segment,) = result.segments
    (validator,) = segment.validators
    assert result.status == "failed"
    assert result.error.code == validator.error.code
    assert result.error.message.startswith(validator.label)
    assert [call.effect_check.state for call in segment.calls] == ["SUCCEEDED"] * 2
    assert result.final_check.state == "CANCELLED"


def test_a_refusal_takes_no_time_and_names_the_step(tmp_path_factory):
    result, folder = runs.refused(tmp_path_factory)
    assert (result.status, result.error.code, result.sim_time_s) == ("refused", "PLANNING.TOO_HEAVY", 0)
    assert "cube" in result.error.details["step"]
    assert {each.state for each in result.instructions} == {"REJECTED"}
    assert len(np.load(folder / "physics/run.npz")["ctrl"]) == 0


def test_a_result_can_be_sent_to_another_process_and_still_be_drawn(tmp_path_factory, tmp_path):
    result = pickle.loads(pickle.dumps(runs.refused(tmp_path_factory).result))
    assert "PLANNING.TOO_HEAVY" in result.write_report(tmp_path / "sent.html").read_text()


def test_a_folder_in_use_is_kept_unless_overwritten_and_then_only_our_files_go(tmp_path):
    out, task = tmp_path / "run", runs.graph(runs.wait("idle"))
    eisa.run(task, scene="pick_place", out=out, save_physics=True)
    (out / "notes.txt").write_text("mine")
    before = (out / "result.json").read_text()
    with pytest.raises(eisa.InputError, match="not empty"):
        eisa.run(task, scene="pick_place", out=out)
    with pytest.raises(eisa.InputError, match="cueb"):
        eisa.run(runs.program("cueb"), scene="pick_place", out=out, overwrite=True)
    assert (out / "result.json").read_text() == before

    eisa.run(task, scene="pick_place", out=out, overwrite=True)
    assert {file.name for file in out.iterdir()} == {"notes.txt", "result.json", "graph.json", "trace.mcap", MARKER}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seed": -1}, "seed"),
        ({"seed": 2**64}, "seed"),
        ({"seed": True}, "seed"),
        ({"max_speed": float("nan")}, "max_speed.*finite"),
        ({"max_speed": -0.1}, "max_speed"),
        ({"robot": "pandas"}, "did you mean 'panda'"),
        ({"robot": 7}, "a name or a path"),
        ({"scene": "stack_tree"}, "did you mean 'stack_three'"),
        ({"disturb": ["shov"]}, "did you mean 'shove'"),
        ({"driver": "nonesuch"}, "nonesuch"),
        ({"out": __file__}, "cannot be written"),
        ({"save_physics": True}, "needs a folder"),
    ],
)
def test_bad_options_are_input_errors(options, cause):
    with pytest.raises(eisa.InputError, match=cause):
        eisa.run("pick_place", **options)


def test_a_scene_that_blows_up_is_refused_and_leaves_no_log(tmp_path, monkeypatch):
    spring = (
        '<body name="spring" pos="1 1 0"><joint type="slide" stiffness="1e15" springref="1"/><geom size=".02"/></body>'
    )
    (tmp_path / "scene.xml").write_text(f"<mujoco><worldbody>{spring}</worldbody></mujoco>")
    monkeypatch.chdir(tmp_path)
    result = eisa.run(runs.graph(runs.wait("a")), scene="scene.xml", out="run")
    assert (result.status, result.error.code) == ("refused", "HARDWARE.DRIVE_FAULT")
    assert result.write_report().is_file()
    assert {file.name for file in tmp_path.iterdir()} == {"scene.xml", "run"}
