"""The manual and the examples, followed as a reader would, in an empty folder."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from eisa.cli import app

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"(?:Save this as `([^`]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# Servers, language models, plug-ins and clusters have tests of their own.
ELSEWHERE = re.compile(r"EISA_TOKEN|--model|pip install \S*examples|SLURM|^make ", re.MULTILINE)
PAGES = (
    "write-a-task bring-your-scene add-your-robot running commands "
    "datasets actions motion pictures export language policies evaluation bodies hands perception translation figures"
)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("examples", "src"):
        (tmp_path / name).symlink_to(ROOT / name)


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in PAGES.split())])
def test_each_command_of_a_page_succeeds(page):
    ran, names = 0, {}
    for file, language, text in BLOCK.findall((ROOT / page).read_text("utf-8")):
        if file:
            Path(file).write_text(text)
        elif language == "python" and not ELSEWHERE.search(text):
            exec(text, names)
        elif language == "sh" and not ELSEWHERE.search(text):
            for command in re.findall(r"(?:^|&& )eisa ([^&\n]*)", text, re.MULTILINE):
                arguments, _, into = command.partition(" > ")
                result = CliRunner().invoke(app, shlex.split(arguments, comments=True), catch_exceptions=False)
                assert result.exit_code == 0, (command, result.output)
                ran += 1
                if into:
                    Path(into.strip()).write_text(result.stdout)
    assert ran or names


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("example", "printed"),
    [
        ("01_run.py", "succeeded\n  share of its weight"),
        ("02_own_program.py", "panda succeeded.*ur5e succeeded.*aloha succeeded.*so101 refused"),
        ("03_sentence.py", "succeeded.*kitchen.html"),
        ("04_gymnasium.py", "reward of 1.0\nsucceeded"),
        ("05_dataset.py", "4 of 4.*4 replay.*4 grasps"),
        ("06_learned_reach.py 30 1", "met its goal in 1 of 1"),
        ("07_cloned_agent.py 3 1", ": 1 of 1"),  # of some outcome: three episodes teach little
    ],
)
def test_an_example_runs(example, printed, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", example.split())
    runpy.run_path(f"examples/{sys.argv[0]}", run_name="__main__")
    assert re.search(printed, capsys.readouterr().out, re.DOTALL)
