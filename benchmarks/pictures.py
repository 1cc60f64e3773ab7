"""What pictures cost: `speed` in pictures a CPU-second, or the `yield` of each bundled task among distractors.

python -m benchmarks.pictures speed
python -m benchmarks.pictures yield --seeds 3
"""

import argparse
import time
from uuid import uuid4

from eisa.api.config import RunConfig
from eisa.hardware.sim.rgb_camera import parse_cameras
from eisa.learning.datasets.demonstration import CollectJob, demonstrate, recipe_of
from eisa.learning.env_factory import EnvFactory
from eisa.tasks import bundled_tasks

FPS = 10
CONTROL_FPS = 50


def job_of(task, fps, cameras=(), **options):
    config = RunConfig.given(**options)
    factory = EnvFactory.load(task, config, vary=True)
    recipe = recipe_of(factory, config, fps, keep_failures=False)
    return factory, CollectJob(uuid4(), task, config, recipe, factory.aimed(parse_cameras(cameras)))


def speed(seeds):
    """Of `scene` and `wrist` over whole episodes, with each episode's setup and without the video's encoding."""
    _, job = job_of("pick_place", FPS)
    episodes = [demonstrate(job, seed).data.states for seed in range(seeds)]
    for size, randomize in (("96x96", ()), ("96x96", "no-shadows"), ("320x240", ())):
        factory, job = job_of("pick_place", FPS, [f"scene:{size}", f"wrist:{size}"], randomize=randomize)
        factory.workcell.renderer(job.cameras).close()  # which decimates the robot, once
        workcells = [factory.seeded(seed).workcell for seed in range(seeds)]
        began_s = time.process_time()
        count = 0
        for workcell, states in zip(workcells, episodes, strict=True):
            with workcell.renderer(job.cameras) as renderer:
                count += sum(map(len, map(renderer.pictures, states["qpos"], states["mocap"])))
        print(f"{size} {randomize or ''}: {count / (time.process_time() - began_s):.0f} pictures a CPU-second")


def yields(seeds):
    """Episodes that are accepted with distractors and seen by `scene`. One that is not is tried without either."""
    accepted = 0
    for task in bundled_tasks():
        _, job = job_of(task, CONTROL_FPS, "scene")
        lost = [attempt for seed in range(seeds) if not (attempt := demonstrate(job, seed).attempt).episode]
        accepted += seeds - len(lost)
        print(f"{task}: {seeds - len(lost)} of {seeds}", flush=True)
        for attempt in lost:
            bare = demonstrate(job_of(task, CONTROL_FPS, randomize="no-distractors")[1], attempt.seed).attempt
            print(f"  seed {attempt.seed}: {attempt.error.message}; without them it {bare.status}", flush=True)
    print(f"{accepted} of {seeds * len(bundled_tasks())}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["speed", "yield"])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    {"speed": speed, "yield": yields}[arguments.measure](arguments.seeds)
