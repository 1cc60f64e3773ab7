"""`eisa.compile_task`: a task's action graph, with no physics."""

from pathlib import Path

from eisa.api.job import Job
from eisa.api.options import Options
from eisa.api.task import TaskSource, load_task
from eisa.executor import capability_profile
from eisa.hardware.mujoco_driver import SIMULATOR
from eisa.hardware.sim.camera_driver import CAMERAS
from eisa.isa.graph import ActionGraph


def compile_task(
    task: TaskSource,
    *,
    robot: str | Path | None = None,
    scene: str | Path | None = None,
    integration: str | Path | None = None,
    policy: str | Path | None = None,
    program: str | Path | None = None,
    seed: int | None = None,
    max_speed: float | None = None,
    perception: str | None = None,
) -> ActionGraph:
    """The graph that `run` would submit. The arguments are those of `run`.

    Raises `InputError` for bad input, and `Failure` if the robot's capability profile rules the task out.
    """
    options = Options.given(
        robot=robot,
        scene=scene,
        integration=integration,
        policy=policy,
        program=program,
        seed=seed,
        max_speed=max_speed,
        perception=perception,
    )
    return compile_job(Job.load(load_task(task, options.program), options))


def compile_job(job: Job) -> ActionGraph:
    return job.graph(capability_profile(job.robot, CAMERAS if job.setting.perception == "camera" else SIMULATOR))
