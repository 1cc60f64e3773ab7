"""What each format's readers need. `python -m benchmarks.exports` tries the readers themselves."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import eisa
from eisa.api.config import RunConfig
from eisa.cli.app import app
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.video import pictures_in
from eisa.learning.env_factory import EnvFactory
from eisa.learning.exports.export import FORMATS
from eisa.learning.exports.parts import parts_of
from tests.learning.datasets.kept import contents

STORED = Path(__file__).parents[2] / "stored"
OLD = STORED / "0.2.0/dataset"
SCENE = "observation.images.scene"
OF_DATASETS = ("lerobot-v2.1", "lerobot-v3", "robomimic")


def lines(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


@pytest.fixture(scope="module")
def deltas(tmp_path_factory):
    options = {"robot": "ur5e", "fps": 10, "actions": "delta", "workers": 1}
    options["cameras"] = [f"scene{kind}:32x32" for kind in ("", "_depth", "_segmentation")]
    return Dataset(eisa.collect("pick_place", episodes=2, out=tmp_path_factory.mktemp("deltas"), **options).folder)


@pytest.mark.slow
def test_lerobot_v2_has_each_episode_in_files_of_its_own(deltas, tmp_path):
    done = eisa.export(deltas.path, format="lerobot-v2.1", out=tmp_path)
    info, stats = (json.loads((tmp_path / f"meta/{name}.json").read_text()) for name in ("info", "stats"))
    tasks = {row["task_index"]: row["task"] for row in lines(tmp_path / "meta/tasks.jsonl")}
    assert (done.episodes, done.frames) == (info["total_episodes"], info["total_frames"]) == (2, deltas.starts[-1])
    assert (info["codebase_version"], info["total_tasks"]) == ("v2.1", len(tasks))
    for index, row in enumerate(lines(tmp_path / "meta/episodes.jsonl")):
        at = {"episode_chunk": 0, "episode_index": index, "video_key": SCENE}
        frames = pq.read_table(tmp_path / info["data_path"].format(**at)).to_pydict()
        assert set(frames) == {key for key, feature in info["features"].items() if feature["dtype"] != "video"}
        assert np.array_equal(frames["action"], deltas.columns(index)["action"])
        assert {tasks[number] for number in frames["task_index"]} == set(row["tasks"]) == {deltas.episode(index).task}
        with (tmp_path / info["video_path"].format(**at)).open("rb") as video:
            assert np.array_equal(list(pictures_in(video)), list(deltas.pictures(index, SCENE)))
        assert [tasks[number] for number in frames["annotation.subtask"]] == deltas.columns(index)["subtask"].tolist()
        steps = [step["text"] for step in row["sub_tasks"] for _ in range(step["start"], step["end"])]
        assert steps == frames["subtask"] and "cube" in row["segmentation_labels"]
        others = json.loads((tmp_path / "meta/other_videos.json").read_text())
        assert list(others["videos"]) == [f"{SCENE}_depth", f"{SCENE}_segmentation"] and done.notes
        for key in others["videos"]:
            with (tmp_path / others["video_path"].format(**at | {"video_key": key})).open("rb") as video:
                assert np.array_equal(list(pictures_in(video)), list(deltas.pictures(index, key)))
            assert key not in info["features"]
        own = lines(tmp_path / "meta/episodes_stats.jsonl")[index]["stats"]
        assert own["action"]["mean"] == pytest.approx(np.mean(frames["action"], axis=0))
        assert np.shape(own[SCENE]["std"]) == (3, 1, 1)
    assert {len(figures) for figures in stats["action"].values()} == {7}  # GR00T slices each of them

    modality = json.loads((tmp_path / "meta/modality.json").read_text())
    actions = {name: (each["start"], each["end"], each["absolute"]) for name, each in modality["action"].items()}
    assert actions == {
        "eef_delta_position": (0, 3, False),
        "eef_delta_rotation": (3, 6, False),
        "gripper": (6, 7, True),
    }
    assert list(modality["state"]) == ["single_arm", "gripper", "eef_position", "eef_quaternion_xyzw"]
    assert modality["video"] == {"scene": {"original_key": SCENE}}


@pytest.mark.slow
def test_robomimic_has_the_frames_with_actions_that_a_tanh_can_give(deltas, tmp_path):
    eisa.export(deltas.path, format="robomimic", out=tmp_path / "demos.hdf5")
    columns = deltas.episode_data(1).columns
    with h5py.File((tmp_path / "demos.hdf5").rename(tmp_path / "moved.hdf5")) as file:
        data, demo = file["data"], file["data/demo_1"]
        assert (data.attrs["total"], demo.attrs["num_samples"]) == (deltas.starts[-1], len(demo["states"]))
        assert json.loads(demo.attrs["ep_meta"])["lang"] == deltas.episode(1).task
        assert json.loads(data.attrs["env_args"])["env_kwargs"]["actions"] == "delta"
        assert [file[f"mask/{name}"][:].tolist() for name in ("train", "valid")] == [[b"demo_0"], [b"demo_1"]]
        scaled = np.concatenate([each["actions"] for each in data.values()])
        assert np.abs(scaled).max(axis=0) == pytest.approx(1, abs=0.5) and np.abs(scaled).max() <= 1
        assert not data.attrs["action_offset"].any()
        assert np.allclose(demo["actions"][:] * data.attrs["action_scale"], columns["action"], atol=1e-9)
        assert demo["rewards"][:].tolist() == demo["dones"][:].tolist() == [0] * (len(demo["dones"]) - 1) + [1]
        assert np.array_equal(demo["obs/robot0_eef_quat"], columns["observation.tool_pose"][:, 3:])
        assert np.array_equal(demo["obs/object"], columns["observation.environment_state"])
        assert np.array_equal(demo["obs/scene_image"], list(deltas.pictures(1, SCENE)))
        assert np.array_equal(demo["obs/scene_depth"], list(deltas.pictures(1, f"{SCENE}_depth")))
        labels = json.loads(demo.attrs["ep_meta"])["segmentation_labels"]
        assert {labels[number] for number in np.unique(demo["obs/scene_segmentation"])} >= {"(robot)", "plate"}
        assert demo["subtask"].asstr("utf-8")[:].tolist() == columns["subtask"].tolist()
        for name, values in demo["obs"].items():
            assert np.array_equal(demo["next_obs"][name], [*values[1:], values[-1]])


@pytest.mark.parametrize("source", [STORED / "0.1.0/dataset", OLD])
def test_an_old_dataset_is_exported_and_left_as_it_is(source, tmp_path):
    before, dataset = contents(source), Dataset(source)
    for format in OF_DATASETS:
        assert eisa.export(source, format=format, out=tmp_path / format).frames == dataset.starts[-1]
    assert contents(source) == before

    packed, last = Dataset(tmp_path / "lerobot-v3"), len(dataset.episodes) - 1
    assert packed.packs.episodes == packed.packs.videos[SCENE] == (last + 1,) and packed.attempts == dataset.attempts
    np.testing.assert_equal(packed.episode_data(last)[1:], dataset.episode_data(last)[1:])
    assert np.array_equal(list(packed.pictures(last, SCENE)), list(dataset.pictures(last, SCENE)))
    with h5py.File(tmp_path / "robomimic") as file:
        actions = file["data"].attrs["action_offset"] + file["data"].attrs["action_scale"] * file["data/demo_0/actions"]
        assert np.allclose(actions, dataset.columns(0)["action"], atol=1e-9)


@pytest.mark.parametrize(
    ("task", "robot", "actions", "expected"),
    [
        ("pick_place", "so101", "joint", "joints0:5 gripper0:1"),
        ("pick_place", "panda_mobile", "pose", "position0:3 quaternion0:4 gripper0:1 base_twistNone:3"),
        ("hand_over", "aloha", "joint", "joints0:6 gripper0:1 grip_force0:1 joints1:6 gripper1:1 grip_force1:1"),
    ],
)
def test_an_action_is_taken_apart_by_its_names(task, robot, actions, expected):
    names = EnvFactory.load(task, RunConfig(robot=robot, actions=actions)).vectors(10).names
    assert " ".join(f"{kind}{arm}:{end - start}" for kind, arm, start, end in parts_of(names, "action")) == expected


@pytest.mark.parametrize("format", FORMATS)
def test_nothing_is_replaced(format, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/thesis.tex").write_text("mine")
    (tmp_path / "link").symlink_to(tmp_path / "nowhere")
    names = sorted(tmp_path.rglob("*"))
    for name in ("folder", "folder/thesis.tex", "link"):
        with pytest.raises(eisa.InputError, match="an export replaces nothing"):
            eisa.export(OLD, format=format, out=tmp_path / name)
    assert sorted(tmp_path.rglob("*")) == names and (tmp_path / "folder/thesis.tex").read_text() == "mine"


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(eisa.InputError, match="exists"):
        eisa.export(OLD, format="robomimic", out=(out := tmp_path / "x"), on_progress=lambda *_: out.write_text("mine"))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("format", OF_DATASETS)
def test_a_damaged_dataset_leaves_no_export(format, tmp_path):
    source = shutil.copytree(OLD, tmp_path / "source")
    (source / "eisa/episodes/chunk-000/file-001.npz").write_text("damaged")
    with pytest.raises(eisa.InputError, match=r"file-001\.npz: is missing or damaged"):
        eisa.export(source, format=format, out=tmp_path / "new/out")
    (source / f"videos/{SCENE}/chunk-000/file-001.mp4").unlink()
    with pytest.raises(eisa.InputError, match="`eisa render` draws"):
        eisa.export(source, format=format, out=tmp_path / "out")
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize(
    ("source", "format", "out", "words"),
    [
        (OLD, "robomimik", "out", "did you mean 'robomimic'"),
        (OLD, "robomimic", OLD / "data/out", "is inside the dataset"),
        (STORED / "0.1.0/run", "robomimic", "out", "is no dataset"),
    ],
)
def test_bad_input_is_named(source, format, out, words, tmp_path):
    ran = CliRunner().invoke(app, ["export", str(source), "--format", format, "--out", str(tmp_path / out)])
    assert ran.exit_code == 2 and words in " ".join(ran.stderr.split()) and not any(tmp_path.iterdir())


def test_the_command_prints_what_it_wrote_and_its_help_lists_each_format(tmp_path):
    ran = CliRunner().invoke(app, ["export", str(OLD), "--format=lerobot-v2.1", f"--out={tmp_path}", "--json"])
    assert json.loads(ran.stdout) == {
        **{"format": "lerobot-v2.1", "path": str(tmp_path)},
        **{"episodes": 2, "frames": 96, "notes": []},
    }
    shown = CliRunner().invoke(app, ["export", "--help"]).stdout
    assert all(format in shown for format in FORMATS)
