"""What is read from a LeRobot checkpoint and its dataset. `make test-lerobot` runs real ones."""

import json
import math
from dataclasses import replace
from functools import cache

import pytest

import eisa
from eisa.api.config import RunConfig
from eisa.hardware.sim.rgb_camera import parse_cameras
from eisa.learning.env_factory import EnvFactory
from eisa.learning.lerobot import hub
from eisa.learning.lerobot.checkpoint import Checkpoint
from eisa.learning.lerobot.interface import Interface, checkpoint_interface

IMAGES = "observation.images."
TOP = {"name": "top", "pixels": [96, 64], "position_m": [0.5, 0, 0.9], "look_at_m": [0.5, 0, 0]}


@cache
def factory(robot="ur5e"):
    return EnvFactory.load("pick_place", RunConfig(robot=robot))


def write(file, data):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(data))


def trained(root, *, actions="delta", robot="ur5e", cameras=("wrist",), recorded=(), step=20, renamed=None):
    """Writes the descriptions of a dataset in `data` and of a training run in `outputs/act`, and gives the latter."""
    names = replace(factory(robot), actions=actions).vectors(15).names
    names = {key: names[key] for key in ("observation.state", "action")}
    columns = {key: {"dtype": "float32", "shape": [len(each)], "names": each} for key, each in names.items()}
    video = {"dtype": "video", "shape": [64, 96, 3], "names": ["height", "width", "channels"]}
    columns |= {IMAGES + name: video for name in cameras}
    write(root / "data/meta/info.json", {"fps": 15, "robot_type": robot, "features": columns})
    if recorded:
        write(root / "data/eisa/dataset.json", {"cameras": recorded})
    seen = ("camera1", "camera2") if renamed else cameras
    inputs = {IMAGES + name: {"type": "VISUAL", "shape": [3, 64, 96]} for name in seen}
    inputs["observation.state"] = {"type": "STATE", "shape": [len(names["observation.state"])]}
    outputs = {"action": {"type": "ACTION", "shape": [len(names["action"])]}}
    model = root / f"outputs/act/checkpoints/{step:06d}/pretrained_model"
    write(model / "config.json", {"type": "act", "input_features": inputs, "output_features": outputs, "a": math.inf})
    write(model / "train_config.json", {"dataset": {"repo_id": "local/data", "root": "data"}})
    write(model / "policy_preprocessor.json", {"steps": [{"config": {"rename_map": renamed or {}}}]})
    return root / "outputs/act"


def interface(folder, robot="ur5e", **given):
    found = checkpoint_interface(Checkpoint.read(folder), factory(robot), Interface(**given))
    return found.fps, found.actions, {camera.name: camera.pixels for camera in found.cameras}


@pytest.mark.parametrize("inner", ["", "checkpoints", "checkpoints/000100", "checkpoints/000100/pretrained_model"])
def test_any_folder_of_a_training_run_means_its_last_checkpoint(inner, tmp_path):
    trained(tmp_path, step=20)
    run = trained(tmp_path, step=100)
    assert Checkpoint.read(run / inner).folder == run / "checkpoints/000100/pretrained_model"


@pytest.mark.parametrize("actions", ["joint", "pose", "delta"])
def test_the_dataset_tells_the_rate_the_space_and_the_cameras(actions, tmp_path):
    assert interface(trained(tmp_path, actions=actions)) == (15, actions, {"wrist": (96, 64)})


def test_a_camera_is_where_it_was_for_the_dataset(tmp_path):
    checkpoint = Checkpoint.read(trained(tmp_path, cameras=["top"], recorded=[TOP]))
    assert checkpoint_interface(checkpoint, factory(), Interface()).cameras == parse_cameras(TOP)


def test_a_camera_that_nothing_places_is_asked_for(tmp_path):
    run = trained(tmp_path, cameras=["top"])
    with pytest.raises(eisa.InputError, match="--camera with a file that has 'top', at 96x64"):
        interface(run)
    with pytest.raises(eisa.InputError, match=r"sees observation\.images\.top"):
        interface(run, cameras=parse_cameras("wrist"))
    assert interface(run, cameras=parse_cameras(TOP))[2] == {"top": (96, 64)}


def test_without_its_dataset_it_asks_for_what_it_cannot_tell(tmp_path):
    run = trained(tmp_path)
    (tmp_path / "data").rename(tmp_path / "moved")
    with pytest.raises(eisa.InputError, match="its dataset data is not to be found; give --fps and --actions"):
        interface(run)
    with pytest.raises(eisa.InputError, match="actions of 7 values, and a joint action of ur5e has 8"):
        interface(run, fps=15, actions="joint")
    assert interface(run, fps=15, actions="delta") == (15, "delta", {"wrist": (96, 64)})


@pytest.mark.parametrize("has_dataset", [True, False])
def test_a_fine_tuned_model_gets_its_datasets_cameras_and_not_its_bases(has_dataset, tmp_path):
    run = trained(tmp_path, renamed={IMAGES + "wrist": IMAGES + "camera1"})
    if not has_dataset:
        (tmp_path / "data").rename(tmp_path / "moved")
    assert interface(run, fps=15, actions="delta")[2] == {"wrist": (96, 64)}


def test_another_robot_or_action_space_is_refused(tmp_path):
    run = trained(tmp_path)
    with pytest.raises(eisa.InputError, match=r"a dataset of ur5e, .* unlike those of panda"):
        interface(run, "panda")
    with pytest.raises(eisa.InputError, match=r"7 values of observation\.state, and this robot and scene have 8"):
        interface(run, "panda", actions="delta")
    with pytest.raises(eisa.InputError, match="trained on 'delta' actions, not 'pose'"):
        interface(run, actions="pose")


def test_without_lerobot_it_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(hub, "find_spec", lambda name: None)
    monkeypatch.chdir(tmp_path)
    for agent in (trained(tmp_path), "someone/policy"):
        with pytest.raises(eisa.InputError, match=r"LeRobot is not installed.*pip install '\.\[lerobot\]'"):
            eisa.run("pick_place", robot="ur5e", agent=agent)
    for agent in ("data", "outputs/atc"):
        with pytest.raises(eisa.InputError, match="is no LeRobot checkpoint"):
            Checkpoint.read(agent)
