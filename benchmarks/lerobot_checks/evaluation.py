"""One checkpoint under `lerobot-train`'s periodic evaluation, `lerobot-eval`, `eisa eval` and `eisa run`."""

import json
import os
import pickle
import shutil
from pathlib import Path
from uuid import uuid4

import numpy as np
import pyarrow.parquet as pq

import eisa
from benchmarks.lerobot_checks.commands import PLUG_IN, call, train
from eisa.api.config import RunConfig
from eisa.learning.evaluation.episode import play
from eisa.learning.evaluation.evaluate import FIRST_SEED
from eisa.learning.evaluation.job import EvalJob
from eisa.learning.lerobot.interface import Interface

SENTENCE = "pick up the cube, and put it on the plate"
SETTING = {"scene": "pick_place", "robot": "ur5e", "time_limit": 1.0}
CAMERAS = ["wrist:64x48", {"name": "top", "pixels": [64, 48], "position_m": [0.5, 0, 0.9], "look_at_m": [0.5, 0, 0]}]
ENV = [*PLUG_IN, f"--env.task={SENTENCE}"]
ENV += [f"--env.{key}={value}" for key, value in SETTING.items()]
OPTIONS = [f"--{key.replace('_', '-')}={value}" for key, value in SETTING.items()]


def check(folder):
    dataset = folder / "cubes"
    eisa.collect("pick_place", robot="ur5e", episodes=1, fps=10, actions="delta", cameras=CAMERAS, out=dataset)
    run = train(dataset, "act", *ENV, "--env_eval_freq=2", "--eval.n_episodes=1")
    assert list(run.glob("eval/*/*/eval_episode_0.mp4"))
    model = run / "checkpoints/last/pretrained_model"
    print("lerobot-train evaluates in our environment")

    seeds = [FIRST_SEED, FIRST_SEED + 1]
    how = f"--seed={FIRST_SEED} --eval.n_episodes=2 --eval.batch_size=2 --eval.recording=true".split()
    call("lerobot-eval", f"--policy.path={model}", *ENV, *how, f"--output_dir={folder / 'theirs'}")
    (theirs,) = json.loads((folder / "theirs/eval_info.json").read_text())["per_task"]
    ours = json.loads(call("eisa", "eval", SENTENCE, "--agent", run, *OPTIONS, "--episodes=2", "--workers=1", "--json"))
    assert [(each["seed"], each["success"]) for each in theirs["metrics"]["per_episode"]] == [
        (each["seed"], each["status"] == "succeeded") for each in ours["results"]
    ]
    conditions = ours["conditions"]
    assert (conditions["fps"], conditions["actions"], len(conditions["cameras"])) == (10, "delta", 2)

    job = EvalJob(uuid4(), SENTENCE, RunConfig(**SETTING), True, pickle.dumps(run), Interface(), Path.cwd())
    played = [play(job, seed).actions for seed in seeds]
    recorded = [
        np.array(pq.read_table(data)["action"].to_pylist()) for data in sorted(folder.glob("theirs/*/*/*/data"))
    ]
    error = np.abs(np.array(played) - recorded).max()
    between = np.abs(played[0] - played[1]).max()
    assert error < between / 100, (error, between)
    print(f"lerobot-eval and eisa eval agree: actions within {error:.1g}, where two seeds' differ by {between:.1g}")

    cached = Path(os.environ["HF_HOME"], "hub/models--local--cubes")
    shutil.copytree(model, cached / "snapshots" / (commit := "0" * 40))
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(commit)
    result = eisa.run("pick_place", robot="ur5e", agent="local/cubes", time_limit=0.5)
    assert result.error.code == "EXECUTION.GOAL_NOT_REACHED", result.error
    print("eisa run takes the checkpoint by its id in the Hub's cache")
