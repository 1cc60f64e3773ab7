"""What may be removed from an output folder, and by whom."""

import json
import os
import shutil
from pathlib import Path

import pytest

import eisa
from eisa.api.folder_marker import MARKER
from tests.api import runs

IDLE = runs.graph(runs.wait("idle"))
RELEASED = Path(__file__).parents[1] / "stored/0.1.0"


def idle(out, **options):
    return eisa.run(IDLE, scene="pick_place", out=out, **options)


def plan(out, **options):
    return eisa.do("pick up the cube", scene="pick_place", dry_run=True, out=out, **options)


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("note", ["", "# mine\n"])
def test_a_planned_program_survives_the_run_that_it_is_given_to(tmp_path, note):
    plan(tmp_path)
    (program := tmp_path / "planned.yaml").write_text(text := note + program.read_text())
    assert eisa.run(program, scene="pick_place", out=tmp_path, overwrite=True).status == "succeeded"
    assert program.read_text() == text
    idle(tmp_path, overwrite=True)
    assert program.exists() == bool(note)  # once it is no input, it goes unless it was edited


def test_an_edited_program_is_not_replaced_by_a_new_plan(tmp_path):
    plan(tmp_path)
    plan(tmp_path, overwrite=True)
    (program := tmp_path / "planned.yaml").write_text("# mine\n" + program.read_text())
    before = contents(tmp_path)
    with pytest.raises(eisa.InputError, match=r"planned\.yaml: was edited"):
        plan(tmp_path, overwrite=True)
    assert contents(tmp_path) == before


def test_a_graph_survives_its_own_run_and_the_submitted_one_goes_beside_it(tmp_path):
    idle(tmp_path)
    given = (graph := tmp_path / "graph.json").read_text()
    (link := tmp_path.parent / f"{tmp_path.name}.json").symlink_to(graph)
    assert eisa.run(link, out=tmp_path, overwrite=True).status == "succeeded"
    assert graph.read_text() == given
    assert json.loads((tmp_path / "submitted.json").read_text())["plan_id"] != json.loads(given)["plan_id"]
    idle(tmp_path, overwrite=True)
    assert not (tmp_path / "submitted.json").exists()


@pytest.mark.parametrize("name", ["result.json", "graph.json", "report.html", "trace.mcap", "recovery.json"])
def test_a_users_file_with_a_name_that_the_run_needs_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text('{"status": "mine"}')
    with pytest.raises(eisa.InputError, match=f"{name}: was not written by an earlier run"):
        idle(tmp_path, overwrite=True)
    assert contents(tmp_path) == {name: b'{"status": "mine"}'}


def test_a_users_files_with_other_runs_names_stay(tmp_path):
    mine = dict.fromkeys(["events.jsonl", "planned.yaml", "physics/model.mjb", "inputs/notes.txt"], b"mine")
    for name, content in mine.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    for _ in range(2):
        idle(tmp_path, overwrite=True)
    assert contents(tmp_path).items() > mine.items()


def test_a_marker_cannot_reach_outside_its_folder(tmp_path):
    idle(out := tmp_path / "run")
    (outside := tmp_path / "thesis.tex").write_text("mine")
    with (out / MARKER).open("a") as marker:
        for name in ("../thesis.tex", str(outside)):
            marker.write(json.dumps({"kind": "run", "name": name, "sha256": "unfinished"}) + "\n")
    idle(out, overwrite=True)
    assert outside.exists()


def test_what_the_first_release_wrote_is_overwritten_though_it_has_no_marker(tmp_path):
    out = shutil.copytree(RELEASED / "run", tmp_path / "run")
    shutil.copytree(RELEASED / "bench", out, dirs_exist_ok=True)
    idle(out, overwrite=True)
    assert json.loads((out / "result.json").read_text())["scene"] == "pick_place"
    run = {name: content for name, content in contents(out).items() if not name.startswith(("bench", MARKER))}
    eisa.benchmark(tasks=["press_button"], robots=["panda"], seeds=1, workers=1, out=out, overwrite=True)
    assert "press_button" in (out / "bench.md").read_text() and contents(out).items() > run.items()
    (out / "bench.md").write_text("my remarks")
    with pytest.raises(eisa.InputError, match=r"bench\.md: was edited"):
        eisa.benchmark(tasks=["press_button"], robots=["panda"], seeds=1, out=out, overwrite=True)


def test_a_second_run_is_refused_while_the_first_goes_on(tmp_path):
    refusals = []

    def intrude(graph):
        with pytest.raises(eisa.InputError, match="is being written by another run") as refusal:
            idle(tmp_path, overwrite=True, seed=1)
        refusals.append(refusal)

    assert idle(tmp_path, on_graph=intrude).to_dict() == json.loads((tmp_path / "result.json").read_text())
    assert refusals and eisa.replay(tmp_path).status == "same"


def test_a_folder_that_was_filled_while_the_run_loaded_is_refused(tmp_path):
    with pytest.raises(eisa.InputError, match="is not empty"):
        plan(tmp_path, on_goals=lambda goals: idle(tmp_path))
    assert eisa.replay(tmp_path).anchored


def test_another_file_that_appears_while_the_run_loads_is_no_obstacle(tmp_path):
    assert plan(tmp_path, on_goals=(tmp_path / "goals.txt").write_text).status == "compiled"


def test_a_run_that_was_cut_short_frees_its_folder(tmp_path):
    def interrupt(event):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as kept_alive:
        idle(tmp_path, on_event=interrupt)
    assert idle(tmp_path, overwrite=True).status == "succeeded" and kept_alive


def test_a_report_goes_with_its_run_and_not_into_a_later_ones_folder(tmp_path):
    first = idle(tmp_path)
    assert first.write_report() == tmp_path / "report.html"
    idle(tmp_path, overwrite=True, seed=1)
    with pytest.raises(eisa.InputError, match="no longer holds this run"):
        first.write_report()
    assert not (tmp_path / "report.html").exists()


@pytest.mark.parametrize("name", ["report.html", "graph.json", "recovery.json", "physics/model.mjb", "physics/run.npz"])
def test_a_users_file_in_a_folder_of_the_first_release_is_left_alone(tmp_path, name):
    out = shutil.copytree(RELEASED / "run", tmp_path / "run")
    (out / name).parent.mkdir(exist_ok=True)
    (out / name).write_text(json.dumps({"plan_id": "mine", "nodes": [{"instruction_id": "mine"}]}))
    before = contents(out)
    with pytest.raises(eisa.InputError, match=f"{name}: was not written by an earlier run"):
        idle(out, overwrite=True, save_physics=True)
    assert contents(out) == before


def test_without_a_marker_each_file_is_known_by_its_content(tmp_path):
    other = idle(tmp_path / "other").write_report()
    report = idle(out := tmp_path / "run", save_physics=True).write_report()
    (out / MARKER).unlink()
    own = report.read_bytes()
    shutil.copy(other, report)
    with pytest.raises(eisa.InputError, match=r"report\.html: was not written"):
        idle(out, overwrite=True)
    report.write_bytes(own)
    idle(out, overwrite=True)
    assert contents(out).keys() == {MARKER, "result.json", "graph.json", "trace.mcap"}


def test_nothing_is_removed_or_replaced_through_a_symbolic_link(tmp_path):
    idle(out := tmp_path / "run", save_physics=True)
    archive = (out / "physics").rename(tmp_path / "archive")
    (out / "physics").symlink_to(archive)
    before = contents(archive)
    with pytest.raises(eisa.InputError, match=r"model\.mjb: is reached through a symbolic link"):
        idle(out, overwrite=True, save_physics=True)
    idle(out, overwrite=True)
    assert len(before) == 2 and contents(archive) == before

    (link := tmp_path / "latest").symlink_to(out)  # the folder itself may be one
    assert idle(link, overwrite=True).status == "succeeded"


def test_overwriting_a_copy_made_of_hard_links_leaves_the_original(tmp_path):
    idle(first := tmp_path / "first", save_physics=True).write_report()
    before, copy = contents(first), shutil.copytree(first, tmp_path / "copy", copy_function=os.link)

    def intrude(graph):
        with pytest.raises(eisa.InputError, match="is being written by another run"):
            idle(copy, overwrite=True)

    idle(copy, overwrite=True, save_physics=True, seed=1, on_graph=intrude).write_report()
    assert contents(first) == before
    assert idle(first, overwrite=True).status == "succeeded"


@pytest.mark.parametrize("name", ["bench.md", "bench.svg"])
def test_a_users_file_beside_a_benchmark_of_the_first_release_is_left_alone(tmp_path, name):
    out = shutil.copytree(RELEASED / "bench", tmp_path / "bench")
    (out / name).write_text("mine")
    with pytest.raises(eisa.InputError, match=f"{name}: was not written by an earlier run"):
        eisa.benchmark(tasks=["press_button"], robots=["panda"], seeds=1, out=out, overwrite=True)
