"""Many episodes share a file, and the files are the same however the writing was interrupted."""

import io
import json
import os
import shutil
from functools import cache
from pathlib import Path

import av
import numpy as np
import pyarrow.parquet as pq
import pytest

import eisa
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.learning.datasets import packs
from eisa.learning.datasets.episode_index import add_video
from eisa.learning.datasets.lerobot import publish
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.remux import join_videos, split_video
from eisa.learning.datasets.statistics import video_stats
from eisa.learning.datasets.store import Store
from eisa.learning.datasets.video import pictures_in
from tests.learning.datasets.kept import contents

STORED = Path(__file__).parents[2] / "stored/0.2.0/dataset"
FPS = 10
CAMERA = CameraConfig(name="noise", pixels=(32, 32), position_m=(1, 0, 1), look_at_m=(0, 0, 0))


@cache
def noise(seed, frames, fps=FPS, **options):
    """A video whose every picture is unlike any other."""
    with av.open(file := io.BytesIO(), "w", format="mp4") as container:
        stream = container.add_stream("h264", rate=fps, options={"g": "8", "bf": "0", "threads": "1", **options})
        stream.width, stream.height = CAMERA.pixels
        for picture in np.random.default_rng(seed).integers(256, size=(frames, 32, 32, 3), dtype=np.uint8):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return file.getvalue()


def decoded(video):
    return np.array(list(pictures_in(io.BytesIO(video))))


def write(folder, episodes, *, crf=lambda index: "23"):
    """Does as `collect` with a camera does, with the two stored episodes by turns."""
    source = Dataset(STORED)
    with Store.open(folder, source.header.model_copy(update={"cameras": (CAMERA,), "packed": True})) as store:
        publish(store)
        for index in range(len(store.episodes), episodes):
            data = source.episode_data(index % 2)
            data = data._replace(notes=data.notes.model_copy(update={"seed": index}))
            store.add(source.episodes[index % 2].model_copy(update={"seed": index}), data)
            publish(store, newest=True)
        publish(store)
        for index in filter(store.lacking_videos, range(episodes)):
            video = noise(index, length := store.episode(index).length, crf=crf(index))
            add_video(store, index, CAMERA.key, video, video_stats(decoded(video), length))
        publish(store)
    return folder


def as_lerobot_reads(folder):
    """Checks each episode that LeRobot is told of, found as its loader finds it. Returns their rows."""
    info = json.loads((folder / "meta/info.json").read_text())
    rows = pq.read_table(folder / "meta/episodes").to_pylist()[: info["total_episodes"]]
    files = sorted(folder.glob("data/*/*.parquet"))
    indices = [index for file in files for index in pq.read_table(file, columns=["index"])["index"].to_pylist()]
    assert indices[: info["total_frames"]] == list(range(info["total_frames"]))
    for row in rows:
        file = folder / info["data_path"].format(chunk_index=row["data/chunk_index"], file_index=row["data/file_index"])
        own = pq.read_table(file, columns=["episode_index"])["episode_index"].to_pylist()
        assert own.count(row["episode_index"]) == row["length"]
        if CAMERA.key in info["features"]:
            at = {key.rpartition("/")[2]: value for key, value in row.items() if key.startswith("videos/")}
            with av.open(str(folder / info["video_path"].format(video_key=CAMERA.key, **at))) as container:
                shown = {round(frame.time, 4): frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)}
            times = np.linspace(at["from_timestamp"], at["to_timestamp"], row["length"], endpoint=False).round(4)
            expected = decoded(noise(row["episode_index"], row["length"], crf="23"))
            assert np.array_equal([shown[time] for time in times], expected)
    return rows


@pytest.fixture
def small_files(monkeypatch):
    monkeypatch.setattr(packs, "DATA_FILE_MB", 0.07)  # three episodes
    monkeypatch.setattr(packs, "VIDEO_FILE_MB", 2.5 * len(noise(0, 48, crf="23")) / packs.MB)


@pytest.mark.parametrize(("fps", "between"), [(30, "0"), (7, "2")])
def test_videos_are_joined_and_split_with_each_picture_unchanged(fps, between):
    lengths = (9, 3, 20) if between == "2" else (9, 1, 20)
    videos = [noise(seed, length, fps, bf=between) for seed, length in enumerate(lengths)]
    joined = join_videos(videos, fps)
    assert np.array_equal(decoded(joined), np.concatenate([decoded(video) for video in videos]))
    for part, video in zip(split_video(io.BytesIO(joined), fps, 9, lengths[1:]), videos[1:], strict=True):
        assert np.array_equal(decoded(part), decoded(video))
    with pytest.raises(ValueError, match="lacks the 21 pictures"):
        list(split_video(io.BytesIO(joined), fps, sum(lengths[:2]), [21]))


def test_the_number_of_files_does_not_follow_the_episodes(tmp_path):
    assert contents(write(tmp_path / "six", 6)).keys() == contents(write(tmp_path / "one", 1)).keys()
    assert len(as_lerobot_reads(tmp_path / "six")) == 6
    assert pq.read_metadata(tmp_path / "six/data/chunk-000/file-000.parquet").num_row_groups == 6


def test_files_keep_to_their_limits_and_are_the_same_if_the_dataset_grew_in_steps(tmp_path, small_files):
    rows = as_lerobot_reads(whole := write(tmp_path / "whole", 7))
    assert [row["data/file_index"] for row in rows] == [0, 0, 0, 1, 1, 1, 2]
    assert [row[f"videos/{CAMERA.key}/file_index"] for row in rows] == [0, 0, 1, 1, 2, 2, 3]
    for pattern, limit in (("data/*/*", packs.DATA_FILE_MB), ("videos/*/*/*", packs.VIDEO_FILE_MB)):
        assert max(file.stat().st_size for file in whole.glob(pattern)) < limit * packs.MB
    for episodes in (1, 3, 4, 7):
        write(tmp_path / "grown", episodes)
    assert contents(tmp_path / "grown") == (expected := contents(whole))

    for lost in (1, 3):
        (whole / f"videos/{CAMERA.key}/chunk-000/file-00{lost}.mp4").unlink()
    assert [index for index in range(7) if Dataset(whole).lacking_videos(index)] == [2, 3, 6]
    assert contents(write(whole, 7)) == expected


@pytest.mark.slow
def test_a_kill_at_any_rename_or_removal_loses_nothing(tmp_path, small_files, monkeypatch):
    begun = write(tmp_path / "begun", 2)
    expected = contents(write(shutil.copytree(begun, tmp_path / "whole"), 4))
    seen = list[dict[str, str]]()

    def keeping(change):
        def kept(file, *arguments):
            change(file, *arguments)
            if "partial" not in Path(arguments[0] if arguments else file).name:
                seen.append(contents(tmp_path / "killed"))
                if seen[-1] not in seen[:-1]:
                    shutil.copytree(tmp_path / "killed", tmp_path / f"states/{len(seen)}")

        return kept

    shutil.copytree(begun, tmp_path / "killed")
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", keeping(os.replace))
        patch.setattr(os, "unlink", keeping(os.unlink))
        write(tmp_path / "killed", 4)
    states = list((tmp_path / "states").iterdir())
    assert len(states) > 30
    for folder in states:
        assert len(as_lerobot_reads(folder)) >= max(2, len(Dataset(folder).episodes) - 1)
        assert contents(write(folder, 4)) == expected, folder.name


def test_videos_of_another_encoder_begin_a_file(tmp_path):
    dataset = Dataset(write(tmp_path, 3, crf=lambda index: "30" if index else "23"))
    assert dataset.packs.videos == {CAMERA.key: (1, 3)}
    assert np.array_equal(list(dataset.pictures(2, CAMERA.key)), decoded(noise(2, dataset.episode(2).length, crf="30")))


def test_a_reader_follows_episodes_that_are_packed_meanwhile(tmp_path, small_files):
    with Store.open(write(tmp_path, 3)) as store:
        data = store.episode_data(0)
        notes = data.notes.model_copy(update={"seed": 3})
        store.add(store.episodes[0].model_copy(update={"seed": 3}), data._replace(notes=notes))
        reader = Dataset(tmp_path)
        publish(store)
    assert not reader.packs.episodes[1:] and reader.episode_data(3).notes == notes


def test_a_video_that_is_cut_short_is_bad_input(tmp_path):
    file = write(tmp_path, 2) / f"videos/{CAMERA.key}/chunk-000/file-000.mp4"
    dataset = Dataset(tmp_path)
    for content in (dataset.video(0, CAMERA.key), b"", file.read_bytes()[:2000]):
        file.write_bytes(content)
        with pytest.raises(eisa.InputError, match=r"file-000\.mp4: is missing or damaged"):
            list(dataset.pictures(1, CAMERA.key))


@pytest.mark.slow
def test_a_dataset_of_format_2_keeps_its_files_and_is_replayed_drawn_and_cut(tmp_path):
    before = contents(folder := shutil.copytree(STORED, tmp_path / "dataset"))
    assert eisa.replay_dataset(folder, workers=1).exact == 2
    assert eisa.render(folder, cameras="wrist:32x32", workers=1).videos == 2
    after = contents(folder)
    assert {name for name in before if after[name] != before[name] and "meta/" not in name} == {"eisa/dataset.json"}
    assert len(list(folder.glob("videos/*/*/*.mp4"))) == 4
    assert Dataset(eisa.cut(folder, opcodes="GRASP", out=tmp_path / "cut").folder).packs.episodes == (2,)
