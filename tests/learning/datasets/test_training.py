"""What LeRobot's tools and its training need of a dataset. `make test-lerobot` tries LeRobot itself."""

import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

import eisa
from eisa.learning.datasets import episode_index, packs, statistics
from eisa.learning.datasets.lerobot import publish
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.statistics import STAT_NAMES, column_stats
from eisa.learning.datasets.store import Store
from eisa.learning.datasets.video import pictures_in
from tests.learning.datasets.kept import RECIPE, contents, five

pytestmark = pytest.mark.slow

POSES = "observation.environment_state"
RELEASED = Path(__file__).parents[2] / "stored/0.1.0/dataset"


def features(folder):
    """Those that `info.json` lists, which the frames, the statistics and each episode's statistics must all have."""
    listed = json.loads((folder / "meta/info.json").read_text())["features"]
    numeric = {key for key, each in listed.items() if each["dtype"] not in ("string", "language")}
    assert set(json.loads((folder / "meta/stats.json").read_text())) == numeric
    for row in pq.read_table(folder / "meta/episodes").to_pylist():
        given = {key for key, value in row.items() if key.startswith("stats/") and value}
        assert given == {f"stats/{key}/{name}" for key in numeric for name in STAT_NAMES}
    for file in folder.glob("data/*/*"):
        assert set(pq.read_schema(file).names) == {key for key, each in listed.items() if each["dtype"] != "video"}
    return listed


def test_each_episode_has_the_statistics_of_its_own_frames(tmp_path_factory):
    folder = five(tmp_path_factory)
    assert POSES in features(folder)
    actions = np.stack(pq.read_table(folder / "data")["action"].to_numpy()).astype(float)
    for row in pq.read_table(folder / "meta/episodes").to_pylist():
        own = actions[row["dataset_from_index"] : row["dataset_to_index"]]
        expected = {"min": own.min(0), "mean": own.mean(0), "std": own.std(0), "q50": np.median(own, 0)}
        for name, figure in (expected | {"count": [len(own)]}).items():
            assert row[f"stats/action/{name}"] == pytest.approx(figure, abs=1e-5)


def test_an_index_that_grew_by_an_episode_at_a_time_is_the_one_written_whole(tmp_path_factory, tmp_path, monkeypatch):
    monkeypatch.setattr(episode_index, "CHUNK", 2)
    monkeypatch.setattr(packs, "MOST_EPISODES", 2)
    source = Dataset(five(tmp_path_factory))
    with Store.open(tmp_path, source.header) as store:
        for index in range(4):
            store.add(source.episodes[index], source.episode_data(index))
            publish(store, newest=True)
        grown = pq.read_table(tmp_path / "meta/episodes")
        publish(store)
    assert grown.num_rows == 4 and grown.to_pylist() == pq.read_table(tmp_path / "meta/episodes").to_pylist()


def test_the_statistics_cover_every_episode_so_far(tmp_path_factory, tmp_path, monkeypatch):
    monkeypatch.setattr(statistics, "SAMPLED_ROWS", 200)
    source = Dataset(five(tmp_path_factory))
    with Store.open(tmp_path, source.header) as store:
        for index in range(5):
            store.add(source.episodes[index], source.episode_data(index))
            publish(store, newest=True)
            found = json.loads((tmp_path / "meta/stats.json").read_text())
            actions = np.concatenate([source.columns(each)["action"] for each in range(index + 1)], dtype=float)
            assert found["action"]["count"] == [len(actions)]
            assert found["action"]["mean"] == pytest.approx(actions.mean(axis=0))
            assert found["index"]["q90"] == pytest.approx([0.9 * len(actions)], rel=0.02)
        publish(store)
    assert json.loads((tmp_path / "meta/stats.json").read_text()) == found


@pytest.mark.parametrize("noise", [0, 1e-7])
def test_a_value_that_changes_in_one_frame_is_normalised_to_a_sane_size(noise):
    ramp = np.linspace(0, 1, 500)
    values = np.column_stack([np.where(ramp == 0, 0.08, 0.002) + noise * ramp, ramp])
    figures = {key: np.array(each) for key, each in column_stats({"action": values})["action"].items()}
    for low, high in (("q01", "q99"), ("q10", "q90")):
        assert np.abs(2 * (values - figures[low]) / (figures[high] - figures[low]) - 1).max() < 1.3
    assert [figures[key][1] for key in ("q01", "q10", "q90", "q99")] == pytest.approx([0.01, 0.1, 0.9, 0.99])


def test_with_a_camera_the_true_poses_are_kept_but_are_no_input(tmp_path):
    options = {"episodes": 1, "fps": 5, "workers": 1, "robot": RECIPE["robot"]}
    later = eisa.collect("pick_place", out=tmp_path / "later", **options).folder
    before = Dataset(later).columns(0)[POSES]
    eisa.render(later, cameras="scene:32x32", workers=1)
    other = eisa.collect("press_button", out=tmp_path / "other", cameras="scene:32x32", **options, keep_failures=True)
    assert POSES not in features(later) and features(later) == features(other.folder)  # so LeRobot can merge them

    (row,) = pq.read_table(later / "meta/episodes").to_pylist()
    with next(later.glob("videos/*/*/*.mp4")).open("rb") as video:
        pixels = np.array(list(pictures_in(video))) / 255
    assert np.ravel(row["stats/observation.images.scene/mean"]) == pytest.approx(pixels.mean((0, 1, 2)), abs=0.01)

    assert eisa.replay_dataset(later, workers=1).exact == 1
    eisa.render(later, object_poses=True, workers=1)
    assert POSES in features(later) and np.array_equal(Dataset(later).columns(0)[POSES], before)


def test_a_dataset_without_cameras_gives_up_its_poses_on_request(tmp_path_factory):
    whole = contents(folder := five(tmp_path_factory))
    eisa.collect("pick_place", episodes=5, out=folder, object_poses=False, **RECIPE)
    assert POSES not in features(folder)
    eisa.render(folder, object_poses=True)
    assert {name for name, digest in contents(folder).items() if whole[name] != digest} == {"eisa/dataset.json"}


def test_poses_padded_to_one_width_make_the_features_of_two_scenes_equal(tmp_path_factory, tmp_path):
    whole = contents(cubes := five(tmp_path_factory))
    own = Dataset(cubes).columns(1)[POSES]
    options = {"episodes": 1, "out": tmp_path, "workers": 1, "keep_failures": True}
    button = eisa.collect("press_button", **options, **RECIPE).folder
    assert features(cubes) != features(button)
    with pytest.raises(eisa.InputError, match="has 14 values of object poses, so --pose-width 13 is too few"):
        eisa.render(cubes, pose_width=13)
    for folder in (cubes, button):
        eisa.render(folder, pose_width=20, workers=1)
    assert features(cubes) == features(button) and features(cubes)[POSES]["shape"] == [20]
    assert np.array_equal(Dataset(cubes).columns(1)[POSES], np.hstack([own, np.zeros((len(own), 6))]))
    assert eisa.replay_dataset(button, workers=1).exact == 1
    eisa.render(cubes, object_poses=True, workers=1)
    assert {name for name, digest in contents(cubes).items() if whole[name] != digest} == {"eisa/dataset.json"}


def test_a_released_dataset_gains_the_statistics_and_keeps_its_columns(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "dataset")
    frames = pq.read_table(folder / "data")
    assert eisa.render(folder).videos == 0
    assert POSES in features(folder) and pq.read_table(folder / "data") == frames
    eisa.render(folder, object_poses=False)
    assert POSES not in features(folder) and eisa.replay_dataset(folder, workers=1).exact == 1
