"""Loads each export with the program that it is for, and trains robomimic's behavior cloning on it.

python -m benchmarks.exports PYTHON SCHEMAS

That interpreter has lerobot 0.3.3, which reads v2.1, and robomimic 0.3.0. SCHEMAS is the folder of the npm package
`@foxglove/schemas`, which Node.js reads.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import jsonschema
import numpy as np
from mcap.reader import make_reader

import eisa
from eisa.learning.datasets.reader import Dataset

SCENE = "observation.images.scene"
CASES = (("pick_place", "so101", "joint"), ("pick_place", "ur5e", "delta"), ("hand_over", "aloha", "pose"))
LEROBOT = """
import sys, numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset
from lerobot.datasets.utils import dataset_to_policy_features
root, out = sys.argv[1:]
dataset = LeRobotDataset("local/checked", root=root, video_backend="pyav", delta_timestamps={"action": [0, 0.1]})
assert set(dataset_to_policy_features(dataset.features)) <= set(dataset.meta.stats)
item = dataset[len(dataset) - 5]
np.savez(out, frames=len(dataset), **{key: np.asarray(value) for key, value in item.items()})
"""
ROBOMIMIC = """
import sys, h5py, numpy as np
from robomimic.config import config_factory
from robomimic.scripts.train import train
from robomimic.utils.dataset import SequenceDataset
file, out = sys.argv[1:]
config = config_factory("bc")  # as it comes, with robosuite's observations
with config.values_unlocked():
    config.train.data, config.train.output_dir, config.train.num_epochs = file, out + "-run", 2
    config.train.hdf5_filter_key, config.train.hdf5_validation_filter_key = "train", "valid"
    config.train.batch_size = 8
    config.experiment.validate = True
    config.experiment.epoch_every_n_steps = config.experiment.validation_epoch_every_n_steps = 20
    config.experiment.rollout.enabled = config.experiment.logging.log_tb = False
config.lock()
train(config, "cpu")
keys = ["scene_image", "scene_depth", "robot0_joint_pos"]
dataset = SequenceDataset(file, keys, ["actions", "rewards", "dones", "states"], seq_length=2, load_next_obs=True)
item = dataset[len(dataset) - 5]
assert all(np.array_equal(item["next_obs"][key][0], item["obs"][key][1]) for key in keys)
scaling = h5py.File(file)["data"].attrs
action = scaling["action_offset"] + scaling["action_scale"] * item["actions"]
np.savez(out, frames=len(dataset), action=action, **item["obs"])
"""


def loaded(python, script, export):
    """What the script's reader gives for the fifth frame from the end."""
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(export.with_name("cache"))}
    out = export.with_suffix(".npz")
    done = subprocess.run([python, "-c", script, export, out], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr[-4000:]
    return np.load(out)


def check_dataset(python, folder, task, robot, actions):
    options = {"robot": robot, "actions": actions, "fps": 10, "cameras": ["scene:48x32", "scene_depth:48x32"]}
    dataset = Dataset(eisa.collect(task, episodes=2, out=folder / "dataset", workers=1, **options).folder)
    columns = dataset.columns(1)
    picture, depth = (list(dataset.pictures(1, key))[-5] for key in (SCENE, f"{SCENE}_depth"))

    item = loaded(python, LEROBOT, eisa.export(dataset.path, format="lerobot-v2.1", out=folder / "v2").path)
    assert (item["frames"], item["task"]) == (dataset.starts[-1], dataset.episode(1).task)
    assert np.array_equal(item["action"], columns["action"][-5:-3]) and item["subtask"] == columns["subtask"][-5]
    assert np.abs(255 * item[SCENE].transpose(1, 2, 0) - picture).max() < 1

    item = loaded(python, ROBOMIMIC, eisa.export(dataset.path, format="robomimic", out=folder / "demos.hdf5").path)
    assert item["frames"] == dataset.starts[-1] and np.allclose(item["action"], columns["action"][-5:-3], atol=1e-4)
    assert np.array_equal(item["scene_image"][0], picture) and np.array_equal(item["scene_depth"][0], depth)
    print(f"{task} on {robot}, {actions}: LeRobot and robomimic read {dataset.starts[-1]} frames; its BC trains")


def check_trace(package, folder):
    script = "console.log(JSON.stringify(require(process.argv[1])))"
    official = json.loads(subprocess.check_output(["node", "-e", script, Path(package, "jsonschema").absolute()]))
    validators = {f"foxglove.{name}": jsonschema.Draft7Validator(schema) for name, schema in official.items()}
    eisa.run("open_drawer", out=folder / "run")
    checked = 0
    with eisa.export(folder / "run", format="mcap", out=folder / "view.mcap").path.open("rb") as stream:
        for schema, _, message in make_reader(stream).iter_messages():
            if schema.name.startswith("foxglove."):
                validators[schema.name].validate(json.loads(message.data))
                checked += 1
    assert checked
    print(f"{checked} messages are valid by Foxglove's own schemas")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        check_trace(sys.argv[2], Path(name))
        for case in CASES:
            check_dataset(sys.argv[1], Path(name, case[1]), *case)
