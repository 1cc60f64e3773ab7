"""Files that eisa 0.1.0 wrote, which must still open whole. They are never made anew: add a folder for each release."""

import json
import math
import shutil
from pathlib import Path

import av
import pyarrow.parquet
import pytest

import eisa
from eisa.api.session import Session
from eisa.api.workcell_spec import WorkcellSpec
from eisa.bench.matrix import Cell
from eisa.isa.instruction import Instruction
from eisa.scene.identity import physical_digest
from eisa.trace import read_trace
from eisa.transport import Runtime

pytestmark = pytest.mark.slow

FRAMES = 47


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("0.1.0"), tmp_path / "stored")


def frames_of(video):
    with av.open(str(video)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def test_a_result_is_read_with_nothing_lost(stored):
    written = json.loads((stored / "run/result.json").read_text())
    result = eisa.RunResult.model_validate(written)
    assert result.status == "succeeded"
    assert result.model_dump(mode="json", exclude_unset=True) == written


def test_a_trace_is_intact_and_finds_its_scene_and_robot(stored):
    trace = read_trace(stored / "run/trace.mcap")
    assert (trace.ending.status, trace.header.origin.scene) == ("succeeded", "open_drawer")
    assert len(trace.ticks) > 400
    # A planner that has improved may move otherwise, which a diagnostic replay then reports. But the graph is taken.
    replayed = eisa.replay(stored / "run")
    assert replayed.anchored and replayed.compared["commands"] > 0
    assert "recorded by an earlier eisa" in replayed.notes[-1]


def test_a_stored_graph_ends_as_it_did(stored):
    replayed = eisa.replay(stored / "run", semantic=True)
    assert (replayed.status, replayed.difference) == ("same", None)
    assert replayed.compared["outcomes"] > 1


def test_a_stored_graph_runs_once_it_no_longer_pins_the_old_capability_profile(stored):
    assert eisa.run(stored / "run/graph.json").error.code == "REFERENCE.CAPABILITY_PROFILE_STALE"
    graph = json.loads((stored / "run/graph.json").read_text())
    del graph["capability_digest"]
    result = eisa.run(graph)
    assert result.status == "succeeded"
    assert "drawer" in result.write_report(stored / "report.html").read_text("utf-8")


def test_a_scene_is_the_same_whatever_is_inferred_of_it_and_another_if_its_physics_differs(stored):
    manifest = read_trace(stored / "run/trace.mcap").header.manifest

    def digest_with(**changes):
        entities = tuple(entity.model_copy(update=changes) for entity in manifest.entities)
        return physical_digest(manifest.model_copy(update={"entities": entities}))

    assert digest_with(rgba=(1, 0, 0, 1), handle=(), kind="drawer") == physical_digest(manifest)
    assert digest_with(friction=0.1) != physical_digest(manifest) != digest_with(joints=())
    with pytest.raises(eisa.InputError, match="is not the scene of this trace"):
        eisa.replay(stored / "run", scene="open_door")


def test_a_dataset_replays_and_is_drawn_and_cut(stored):
    dataset = stored / "dataset"
    replayed = eisa.replay_dataset(dataset, workers=1)
    assert (replayed.status, replayed.succeeded) == ("same", 1)
    assert pyarrow.parquet.read_table(next(dataset.glob("data/*/*.parquet"))).num_rows == FRAMES

    assert eisa.render(dataset, cameras="wrist:32x32", workers=1).pictures == FRAMES
    videos = sorted(dataset.glob("videos/*/*/*.mp4"))
    assert [len(frames_of(video)) for video in videos] == [FRAMES, FRAMES]

    eisa.cut(dataset, opcodes="GRASP", out=stored / "grasps")
    assert 0 < len(frames_of(next((stored / "grasps").glob("videos/*/*/*.mp4")))) < FRAMES


def test_a_dataset_is_not_mixed_with_episodes_of_another_expert(stored):
    before = {file: file.read_bytes() for file in stored.rglob("*") if file.is_file()}
    with pytest.raises(eisa.InputError, match=r"another version of eisa .* name another folder and give --seed 1"):
        eisa.collect("pick_place", robot="ur5e", episodes=2, fps=10, workers=1, out=stored / "dataset")
    assert {file: file.read_bytes() for file in stored.rglob("*") if file.is_file()} == before


def test_a_server_state_gives_its_events_and_does_not_run_an_instruction_twice(stored):
    instruction = Instruction.model_validate_json((stored / "instruction.json").read_text())

    def open_session(worker):
        return Session(*WorkcellSpec("pick_place", "panda", 0).load(), worker=worker)

    with Runtime(open_session, speed=math.inf, state=stored / "server.sqlite") as runtime:
        assert runtime.submit(instruction).error.code == "INVALID.IDEMPOTENCY_CONFLICT"  # its world is not known
        handle = runtime.inspect(instruction.instruction_id)
        events = list(runtime.subscribe(instruction.instruction_id))
    assert handle.state == "SUCCEEDED"
    assert [event.sequence for event in events] == list(range(6))


def test_a_bench_result_is_read_and_gives_the_same_figures(stored):
    written = json.loads((stored / "bench/bench.json").read_text())
    cells = [{key: cell[key] for key in Cell.model_fields} for cell in written["cells"]]
    matrix = eisa.Matrix.model_validate({key: written[key] for key in eisa.Matrix.model_fields} | {"cells": cells})
    assert json.loads(json.dumps(matrix.to_dict())) == written
