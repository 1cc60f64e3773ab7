"""LeRobot's commands and eisa's, run as a user would."""

import subprocess
import sys
from pathlib import Path

SMALL_ACT = (
    "--policy.type=act --policy.device=cpu --policy.push_to_hub=false --policy.pretrained_backbone_weights=null "
    "--policy.chunk_size=4 --policy.n_action_steps=4 --policy.dim_model=64 --policy.dim_feedforward=64 "
    "--dataset.repo_id=local/trained --dataset.video_backend=pyav --steps=2 --batch_size=2 --num_workers=0 "
    "--trackio.enable=false"
)


def call(command, *arguments, status=0):
    """Returns its standard output."""
    done = subprocess.run([Path(sys.executable).with_name(command), *arguments], capture_output=True, text=True)
    assert done.returncode == status, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout


def train(dataset, *arguments):
    """Two steps of ACT. Returns the training run's folder."""
    out = dataset.with_name(f"{dataset.name}-policy")
    call("lerobot-train", *SMALL_ACT.split(), f"--dataset.root={dataset}", f"--output_dir={out}", *arguments)
    return out
