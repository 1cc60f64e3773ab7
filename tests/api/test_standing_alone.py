"""A run or a dataset replays and is drawn when the files that it was made from have changed or are gone."""

import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import eisa
from eisa.api import own_robot
from eisa.api.config import RunConfig
from eisa.api.workcell_spec import WorkcellSpec
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.stored_world import open_world
from eisa.robots import bundled_robots
from eisa.tasks import bundled_tasks
from tests.api import runs
from tests.api.workcell import arm, motors, workcell

pytestmark = pytest.mark.slow

OWN_FILES = Path(__file__).parents[1] / "stored/0.1.0/own_files/files"
IDLE = runs.graph(runs.wait("idle"))


def pick(name):
    return {"program_id": "pick", "program": {"kind": "invoke", "call": {"kind": "pick", "object": name}}}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def textured(tmp_path):
    """A scene with a file that is too large to embed."""
    (folder := tmp_path / "mine").mkdir()
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (400, 400, 3), np.uint8)).save(folder / "noise.png")
    assets = '<asset><texture name="t" type="2d" file="noise.png"/><material name="m" texture="t"/></asset>'
    file = runs.scene(folder)
    file.write_text(
        file.read_text().replace("<worldbody>", f"{assets}<worldbody>").replace("<geom", '<geom material="m"', 1)
    )
    return file


def test_a_run_replays_on_its_copy_of_a_model_that_was_named_by_an_absolute_path(tmp_path):
    mine = shutil.copytree(OWN_FILES, tmp_path / "mine")
    robot = mine / "mjcf_arm.yaml"
    robot.write_text(re.sub(r"(\bpath: )", rf"\1{mine}/", robot.read_text(), count=1))
    assert eisa.run(IDLE, scene=mine / "env.yaml", robot=robot, out=tmp_path / "run").status == "succeeded"
    shutil.rmtree(mine)
    assert eisa.replay(tmp_path / "run").status == "same"


def test_a_run_and_a_dataset_outlive_the_users_scene_and_robot(tmp_path):
    mine = shutil.copytree(OWN_FILES, tmp_path / "mine")
    files = {"scene": mine / "env.yaml", "robot": mine / "mjcf_arm.yaml"}
    result = eisa.run(pick("cube"), out=tmp_path / "run", **files)
    eisa.collect(pick("cube"), episodes=1, fps=10, out=tmp_path / "data", workers=1, **files)
    shutil.rmtree(mine)
    assert result.write_report().is_file()
    (alone := tmp_path / "alone").mkdir()
    assert eisa.replay(shutil.copy(tmp_path / "run/trace.mcap", alone)).status == "same"
    assert eisa.replay(tmp_path / "run", semantic=True).status == "same"
    assert eisa.replay_dataset(tmp_path / "data", workers=1).exact == 1
    eisa.cut(tmp_path / "data", opcodes="GRASP", out=tmp_path / "grasps")
    shutil.rmtree(tmp_path / "data")
    assert eisa.render(tmp_path / "grasps", cameras="scene:32x32", workers=1).videos == 1


def test_a_run_outlives_a_change_to_what_is_bundled(tmp_path, monkeypatch):
    eisa.run(IDLE, scene="open_drawer", robot="panda_mobile", out=tmp_path / "run")
    monkeypatch.setitem(bundled_robots(), "panda_mobile", bundled_robots()["ur5e"])
    monkeypatch.delitem(bundled_tasks(), "open_drawer")
    assert eisa.replay(tmp_path / "run").status == "same"


def test_a_scene_that_is_named_again_is_taken_as_it_is_now(tmp_path):
    eisa.run(IDLE, scene=runs.scene(tmp_path), out=tmp_path / "run")
    edited = runs.scene(tmp_path, mass=20)
    assert eisa.replay(tmp_path / "run").status == "same"
    with pytest.raises(eisa.InputError, match="is not the scene of this trace"):
        eisa.replay(tmp_path / "run", scene=edited)


def test_a_scenes_own_robot_is_not_imported_again(tmp_path, monkeypatch):
    eisa.run(IDLE, scene=(file := workcell(tmp_path / "cell.xml")), out=tmp_path / "run")
    file.unlink()
    shutil.rmtree(tmp_path / "cache")
    monkeypatch.setattr(own_robot, "imported", None)
    assert eisa.replay(tmp_path / "run").status == eisa.replay(tmp_path / "run", semantic=True).status == "same"


def test_an_own_robot_is_imported_anew_when_only_its_texture_has_changed(tmp_path):
    assets = '<asset><texture name="t" type="2d" file="paint.png"/><material name="m" texture="t"/></asset>'
    robot = arm(pose='pos="0 0 0.7"').replace("<geom", '<geom material="m"', 1)
    file, found = workcell(tmp_path / "cell.xml", robot, motors() + assets), []
    for colour in ("red", "blue"):
        Image.new("RGB", (4, 4), colour).save(tmp_path / "paint.png")
        (texture,) = WorkcellSpec(str(file), "own", 0).load()[1].document.file.parent.rglob("*.png")
        found.append(Image.open(texture).getpixel((0, 0)))
    assert found == [(255, 0, 0), (0, 0, 255)]


def test_large_files_lie_beside_the_trace_and_go_with_their_run(tmp_path, textured):
    eisa.run(IDLE, scene=textured, out=(run := tmp_path / "run"))
    (asset,) = (run / "inputs").iterdir()
    alone = shutil.copy(run / "trace.mcap", tmp_path)
    assert eisa.replay(alone).status == "same"  # by the original
    shutil.rmtree(textured.parent)
    assert eisa.replay(run).status == "same"
    with pytest.raises(eisa.InputError, match=f"{asset.name}: is missing or damaged, and .*bench.xml is gone too"):
        eisa.replay(alone)
    eisa.run(IDLE, scene="pick_place", out=run, overwrite=True)
    assert not (run / "inputs").exists()


@pytest.mark.parametrize("form", ["run", "graph", "do"])
def test_a_stored_file_that_the_scene_now_reads_is_not_overwritten(tmp_path, textured, form):
    eisa.run(IDLE, scene=textured, out=(run := tmp_path / "run"))
    (asset,) = (run / "inputs").iterdir()
    (texture := textured.with_name("noise.png")).unlink()
    texture.symlink_to(asset)
    if form == "do":
        eisa.do("pick up the cube", scene=textured, dry_run=True, out=run, overwrite=True)
    elif form == "graph":
        eisa.run(IDLE | {"metadata": {"defaults": {"scene": str(textured)}}}, out=run, overwrite=True)
    else:
        eisa.run(IDLE, scene=textured, out=run, overwrite=True)
    assert texture.is_file()
    shutil.rmtree(textured.parent)
    assert eisa.replay(run).status == "same"


@pytest.mark.parametrize("change", ["edited", "archived"])
def test_a_stored_file_that_the_user_has_taken_over_is_not_removed(tmp_path, textured, change):
    eisa.run(IDLE, scene=textured, out=(run := tmp_path / "run"))
    (asset,) = (run / "inputs").iterdir()
    if change == "edited":
        asset.unlink()
        asset.write_text("mine")
    else:
        (run / "inputs").symlink_to((run / "inputs").rename(tmp_path / "archive"))
    eisa.run(IDLE, scene="pick_place", out=run, overwrite=True)
    assert asset.is_file()


def test_a_dataset_is_of_one_scene_down_to_its_textures(tmp_path, textured):
    texture, options = textured.with_name("noise.png"), {"scene": textured, "out": tmp_path / "data", "workers": 1}
    original = texture.read_bytes()

    def repaint(*progress):
        Image.new("RGB", (4, 4)).save(texture)

    with pytest.raises(eisa.InputError, match="is not the dataset's scene any more"):
        eisa.collect(pick("cube"), episodes=4, fps=10, on_progress=repaint, **options)
    with pytest.raises(eisa.InputError, match="was made with another scene"):
        eisa.collect(pick("cube"), episodes=4, fps=10, **options)
    shutil.rmtree(textured.parent)
    with open_world(Dataset(tmp_path / "data"), RunConfig()) as site:
        assert Path(site.spec.scene).with_name("noise.png").read_bytes() == original
    elsewhere = replace(site)  # as on a cluster's worker, which does not see the command's temporary files
    notes = Dataset(tmp_path / "data").episode_data(0).notes
    assert not os.path.lexists(site.spec.scene) and "cube" in elsewhere.workcell(notes).scene.manifest.by_id


def test_a_picture_of_a_scene_never_replaces_its_texture(textured):
    before = (texture := textured.with_name("noise.png")).read_bytes()
    with pytest.raises(eisa.InputError, match="is a file that the scene reads"):
        eisa.inspect_scene(textured, picture=texture)
    assert texture.read_bytes() == before
