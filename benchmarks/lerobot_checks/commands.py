"""LeRobot's commands and eisa's, run as a user would."""

import subprocess
import sys
from pathlib import Path

TWO_STEPS = (
    "--policy.device=cpu --policy.push_to_hub=false --trackio.enable=false "
    "--dataset.repo_id=local/trained --steps=2 --batch_size=2 --num_workers=0"
)
PLUG_IN = ("--env.discover_packages_path=eisa.gym.lerobot", "--env.type=eisa")
SMALL = {
    "act": "pretrained_backbone_weights=null chunk_size=4 n_action_steps=4 dim_model=64 dim_feedforward=64",
    "diffusion": "down_dims=[32,64] horizon=8 n_action_steps=4 drop_n_last_frames=3 num_inference_steps=2",
}


def call(command, *arguments):
    """Returns its standard output."""
    done = subprocess.run([Path(sys.executable).with_name(command), *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout


def train(dataset, kind, *arguments):
    """Two steps of a small policy of this kind. Returns the training run's folder."""
    out = dataset.with_name(f"{dataset.name}-policy")
    policy = [f"--policy.{setting}" for setting in (f"type={kind}", *SMALL[kind].split())]
    call("lerobot-train", *TWO_STEPS.split(), *policy, f"--dataset.root={dataset}", f"--output_dir={out}", *arguments)
    return out
