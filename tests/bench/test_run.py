import json
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

import eisa
from eisa.bench.matrix import Cell
from eisa.bench.oracle.claims import Claims
from eisa.bench.outcome import Outcome
from eisa.bench.run import impossible
from eisa.cli.app import app
from eisa.robots import bundled_robots
from eisa.tasks import bundled_tasks
from tests.program.phrases import invoke, program

pytestmark = pytest.mark.slow


def test_a_slice_of_the_matrix_is_published_with_its_bad_cells(tmp_path):
    arguments = "bench --task pick_place --task hand_over --robot panda --seeds 2 --seed 5 --workers 1 --out"
    ran = CliRunner().invoke(app, [*arguments.split(), str(tmp_path)])
    assert ran.exit_code == 0 and "2 of 2 episodes succeeded (100.0%) in 1 possible pairings" in ran.stdout
    good, barred = json.loads((tmp_path / "bench.json").read_text())["cells"]
    assert ([each["seed"] for each in good["outcomes"]], good["succeeded"], good["overhead"] > 1) == ([5, 6], 2, True)
    assert (barred["refused"], barred["causes"], "one arm" in barred["impossible"]) == (
        2,
        {"UNSUPPORTED.RESOURCE": 2},
        True,
    )
    assert {"2/2", "impossible"} <= set(ElementTree.parse(tmp_path / "bench.svg").getroot().itertext())
    assert "| hand_over | panda | 0 of 2 |" in (tmp_path / "bench.md").read_text()


def test_the_interval_is_wilsons():
    outcomes = [Outcome(seed=seed, status="succeeded" if seed < 27 else "refused") for seed in range(30)]
    z, n, p = 1.959964, 30, 0.9
    middle, half = p + z * z / (2 * n), z * (p * (1 - p) / n + z * z / (4 * n * n)) ** 0.5
    expected = [(middle + sign * half) / (1 + z * z / n) for sign in (-1, 1)]
    assert Cell(task="t", robot="r", impossible=None, outcomes=outcomes).interval == pytest.approx(expected)


@pytest.mark.parametrize(
    ("task", "thing", "faults"),
    [
        ("hand_over", "can", ["can is not on plate", "can was not in two hands"]),
        ("repeated_pick_place", "cube", ["cube did not come to [-0.4, 0.48, 0.025]"]),
        ("hang_coat", "coat", ["coat does not hang from rack"]),
    ],
)
def test_a_run_that_only_looked_bears_out_no_claim(task, thing, faults, tmp_path):
    look = program(invoke("registered", call_id="eisa.scan", arguments={"target": thing}))
    assert eisa.run(look, scene=task, out=tmp_path, save_physics=True).status == "succeeded"
    assert set(faults) <= set(Claims.of(bundled_tasks()[task].program).faults(tmp_path))


def test_only_bundled_pairings_are_listed_as_impossible():
    assert all(task in bundled_tasks() and robot in bundled_robots() for task, robot in impossible())
