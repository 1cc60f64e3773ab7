import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from eisa.cli import app
from tests.api import runs

pytestmark = pytest.mark.slow


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def python(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, timeout=120
    )


def saved(folder, data):
    file = folder / "task.json"
    file.write_text(json.dumps(data, indent=1))
    return file


def test_a_compiled_graph_runs_with_no_options_and_says_what_it_verified(tmp_path):
    file = tmp_path / "graph.json"
    file.write_text(invoke("compile", "pick_place", "--robot", "ur5e", "--seed", 2).stdout)
    ran = invoke("run", file, "--out", tmp_path / "run")
    assert ran.exit_code == 0
    assert "succeeded: pick_place on ur5e, seed 2" in ran.stdout
    assert "on(cube, plate)" in ran.stdout
    assert "pick cube" in ran.stderr
    assert (tmp_path / "run/report.html").is_file()


def test_a_failure_exits_1_and_a_users_text_stays_text(tmp_path):
    task = saved(tmp_path, runs.graph(runs.wait("[/bold]\x1b[2J:smile:", fails=True)))
    ran = invoke("run", task, "--scene", runs.scene(tmp_path))
    assert ran.exit_code == 1
    assert r"[/bold]\x1b[2J:smile:: on(cube, plate) is false" in ran.stdout
    assert "\x1b" not in ran.stdout + ran.stderr


def test_a_refusal_exits_3_with_its_figures(tmp_path):
    ran = invoke("run", saved(tmp_path, runs.program()), "--scene", runs.scene(tmp_path, mass=20))
    assert ran.exit_code == 3
    assert "PLANNING.TOO_HEAVY" in ran.stdout
    assert "20 kg" in ran.stdout


@pytest.mark.parametrize("command", ["run", "check", "compile"])
def test_bad_input_exits_2_with_file_line_and_cause(tmp_path, command):
    file = tmp_path / "task.yaml"
    file.write_text("program_id: typo\nprogram:\n  kind: invoke\n  call: {kind: pick, object: cueb}\n")
    ran = invoke(command, file, "--scene", "pick_place", "--json")
    assert ran.exit_code == 2
    assert f"{file}:4:" in ran.stderr
    assert "did you mean 'cube'" in ran.stderr
    assert json.loads(ran.stdout)["error"]["details"]["line"] == 4


def test_check_lists_unused_settings(tmp_path):
    scene = tmp_path / "env.yaml"
    bundled = next(task for task in json.loads(invoke("tasks", "--json").stdout) if task["name"] == "pick_place")
    scene.write_text(Path(bundled["scene"]).read_text() + "num_envs: 4\n")
    checked = invoke("check", bundled["program"], "--scene", scene)
    assert checked.exit_code == 0
    assert any(line.startswith("unused:") and "num_envs" in line for line in checked.stdout.splitlines())


def test_the_catalogues_and_the_version():
    assert "ur5e" in invoke("robots").stdout
    assert "stack_three" in invoke("tasks").stdout
    assert [each["id"] for each in json.loads(invoke("robots", "--json").stdout)[0]["manipulators"]] == [
        "left",
        "right",
    ]
    assert invoke("--version").stdout.startswith("eisa 0.")


@pytest.mark.parametrize("command", ["--help", "check"])
def test_light_commands_import_nothing_heavy(tmp_path, command):
    code = """
import sys
from eisa.cli import main
try:
    main()
finally:
    print(sorted({"mujoco", "ruckig", "scipy", "trimesh"} & set(sys.modules)))
"""
    ran = python(code, command, saved(tmp_path, runs.program()))
    assert (ran.returncode, ran.stdout.splitlines()[-1]) == (0, "[]")


def test_native_output_stays_out_of_the_json(tmp_path):
    code = """
import ctypes, eisa
from eisa.cli import main
run = eisa.run
eisa.run = lambda *task, **options: (ctypes.CDLL(None).puts(b"noise"), run(*task, **options))[1]
main()
"""
    ran = python(code, "run", saved(tmp_path, runs.graph(runs.wait("a"))), "--scene", "pick_place", "--json")
    assert json.loads(ran.stdout)["status"] == "succeeded"
    assert "noise" in ran.stderr
