"""The words in a dataset, and those that a policy is given."""

import json
import re
from itertools import groupby

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import eisa
from eisa.cli import app
from eisa.gym.env import TaskEnv
from eisa.learning.datasets.reader import Dataset
from tests.learning.language.described import loose, narrators, plate, program, put, scene

pytestmark = pytest.mark.slow
CUBE = "the (red )?(cube|block)"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return eisa.collect("pick_place", episodes=3, fps=10, out=tmp_path_factory.mktemp("words"), workers=1).folder


def tasks(folder):
    return [each for (each,) in pq.read_table(folder / "meta/episodes")["tasks"].to_pylist()]


def steps(task, **options):
    """The text of each instruction of the task's own graph."""
    (narrator,) = narrators(task, 1, **options)
    graph = narrator.task.graph(narrator.workcell.profile, narrator.world.manifest)
    return [text for node in graph.nodes if (text := narrator.steps.text(node))]


def test_each_frame_has_the_text_of_its_step(folder):
    frames = Dataset(folder).columns(0)
    said = [text for text, _ in groupby(frames["subtask"])]
    wanted = [
        "(reach for|.* gripper to)",
        "(grasp|grab|grip)",
        "(lift|raise)",
        "(put|place|set|move)",
        "(release|let go)",
    ]
    assert len(said) in (5, 6) and "plate" in said[3]
    assert all(re.match(f"{verb}( of)? {CUBE}", text) for verb, text in zip(wanted, said, strict=False)), said
    assert set(frames["subtask"][frames["opcode"] == "GRASP"]) == {said[1]}


def test_lerobots_annotations_give_each_frame_that_text(folder):
    features = json.loads((folder / "meta/info.json").read_text())["features"]
    assert features["language_persistent"] == {"dtype": "language", "shape": [1], "names": None}
    for frame in pq.read_table(folder / "data").to_pylist():
        active = [row for row in frame["language_persistent"] if row["timestamp"] <= frame["timestamp"]][-1]
        assert (active["content"], active["style"], frame["language_events"]) == (frame["subtask"], "subtask", [])


def test_a_cut_is_labeled_with_its_steps(folder, tmp_path):
    cut = eisa.cut(folder, opcodes="GRASP", out=tmp_path).folder
    assert all(re.fullmatch(f"(grasp|grab|grip) {CUBE}", task) for task in tasks(cut))
    assert set(Dataset(cut).columns(1)["subtask"]) == {tasks(cut)[1]}


def test_a_policy_is_given_the_wording_of_the_same_seeds_episode(folder):
    stored = tasks(folder)
    assert len(set(stored)) == 3
    env = TaskEnv("pick_place", fps=10)
    for seed in (2, 1):
        assert env.reset(seed=seed)[1]["task"] == env.instruction == stored[seed]
    given = []
    eisa.run("pick_place", agent=lambda seen: given.append(seen["task"]), time_limit=0.1)
    assert set(given) == {"Put the cube on the plate."}


def refuses_with_its_task(observation):
    raise ValueError(observation["task"])


def test_so_is_one_that_is_evaluated(folder):
    agent = f"{__name__}:refuses_with_its_task"
    scored = eisa.evaluate("pick_place", agent=agent, episodes=2, seed=1, fps=10, workers=1)
    assert all(task in each.error.message for task, each in zip(tasks(folder)[1:], scored.results, strict=True))


def test_the_command_says_which_listed_wordings_were_untrue_and_keeps_the_list(tmp_path):
    listed = ["put the blue cube on the plate", "Leg den Würfel auf den Teller"]
    (file := tmp_path / "w.txt").write_text("\n".join(listed), "utf-8")
    command = ["collect", "pick_place", "--episodes=3", "--fps=10", "--workers=1", f"--out={tmp_path / 'd'}"]
    ran = CliRunner().invoke(app, [*command, f"--wordings={file}"])
    said = " ".join(ran.stdout.split())
    assert ran.exit_code == 0 and "no cube is blue" in said and "unchecked" in said
    assert set(tasks(tmp_path / "d")) == {listed[1]}
    assert Dataset(tmp_path / "d").header.recipe.wordings == tuple(listed)
    ran = CliRunner().invoke(app, command)
    assert ran.exit_code == 2 and "other wordings" in ran.output


@pytest.mark.parametrize("options", [{"wordings": "instruction"}, {"vary": False}])
def test_the_one_instruction_can_be_kept(options):
    env = TaskEnv("pick_place", **options)
    assert {env.reset(seed=seed)[1]["task"] for seed in range(3)} == {"Put the cube on the plate."}


@pytest.mark.parametrize(
    ("task", "wanted"),
    [
        ("open_drawer", "handle of the (brown )?drawer\nopen the (brown )?drawer"),
        ("hand_over", "to the other hand\nreach for .* with the other"),
        ("wipe_table", "wipe the (tray|white) table with the (yellow )?sponge"),
        ("pour_water", "tumbler into the (white )?cup\n.* upright"),
        ("fetch", "(drive|go) to the desk"),
        ("find_and_pick", "^(look|search) for"),
        ("drive_screw", "drive the screw in with the (red )?screwdriver"),
    ],
)
def test_steps_of_other_skills(task, wanted):
    said = "\n".join(steps(task))
    assert re.search(wanted, said) and "_" not in said, said


def test_a_step_does_not_give_a_place_that_an_earlier_one_has_changed(tmp_path):
    file = scene(tmp_path, plate(), loose("cube_1", 0.45, -0.15), loose("cube_2", 0.45, 0.15))
    said = steps(program(*put("cube_1"), *put("cube_2", "cube_1")), scene=file)
    assert "right" in said[0] and "the other" in said[6]
    assert not re.search("left|right", " ".join(said[3:]))
