"""A cut follows its source, and a render that is refused leaves its dataset as it was."""

import json
import shutil

import pytest

import eisa
from tests.learning.datasets.kept import contents, unpacked

pytestmark = pytest.mark.slow

OPTIONS = {"robot": "ur5e", "fps": 5, "workers": 1}
CAMERA = "scene:32x32"


@pytest.fixture(scope="module")
def collected(tmp_path_factory):
    return eisa.collect("pick_place", episodes=2, out=tmp_path_factory.mktemp("two"), **OPTIONS).folder


@pytest.fixture
def source(collected, tmp_path):
    return shutil.copytree(collected, tmp_path / "source")


def grasps(source, name="cut"):
    return eisa.cut(source, opcodes="GRASP", out=source.with_name(name)).folder


def test_a_cut_gains_the_cameras_that_its_source_has_gained(source):
    grasps(source)
    eisa.render(source, cameras=CAMERA, workers=1)
    again = grasps(source)
    assert len(list(again.glob("videos/*/*/*.mp4"))) == 1 and contents(again) == contents(grasps(source, "fresh"))


def test_a_cut_that_grows_keeps_a_camera_of_its_own(source):
    eisa.render(cut := grasps(source), cameras=CAMERA, workers=1)
    eisa.collect("pick_place", episodes=3, out=source, **OPTIONS)
    info = json.loads((grasps(source) / "meta/info.json").read_text())
    assert info["total_episodes"] == 3 and "observation.images.scene" in info["features"]

    before = contents(cut)
    eisa.render(source, cameras="scene:48x32", workers=1)
    with pytest.raises(eisa.InputError, match="already has another camera 'scene'"):
        grasps(source)
    assert contents(cut) == before


@pytest.mark.parametrize("episode", [0, 1])
@pytest.mark.parametrize(("key", "words"), [("model", "is not that of episode"), ("other", "is missing or damaged")])
def test_a_refused_render_changes_nothing(source, episode, key, words):
    with unpacked(source, f"episode-00000{episode}.json") as file:
        file.write_text(json.dumps(json.loads(file.read_text()) | {"digests": {key: "of another scene"}}))
    before, names = contents(source), sorted(source.rglob("*"))
    with pytest.raises(eisa.InputError, match=words):
        eisa.render(source, cameras=CAMERA, workers=1)
    assert contents(source) == before and sorted(source.rglob("*")) == names


def test_a_render_that_is_cut_short_keeps_its_videos(source):
    def fill_the_disk(*progress):
        raise eisa.InputError("cannot be written", code="INVALID.FILE")

    with pytest.raises(eisa.InputError, match="cannot be written"):
        eisa.render(source, cameras=CAMERA, workers=1, on_progress=fill_the_disk)
    with pytest.raises(eisa.InputError, match="`eisa render` draws each video"):
        grasps(source)
    assert not source.with_name("cut").exists()
    assert eisa.render(source, workers=1).videos == 1
