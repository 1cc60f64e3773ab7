"""Runs a loaded task, here or on a served executor."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from eisa._util.extras import checked_gl_backend
from eisa.api.config import RunConfig
from eisa.api.remote_client import run_remotely
from eisa.api.result import RunResult
from eisa.api.run_folder import run_folder, source_files
from eisa.api.runner import Runner
from eisa.api.sentence import Sentence
from eisa.api.task import Task
from eisa.isa.control import ControlPlane

if TYPE_CHECKING:
    from eisa.hardware.sim.rgb_camera import CameraSource
    from eisa.learning.policy_loader import PolicySource


def execute(
    task: Task,
    config: RunConfig,
    runner: Runner,
    executor: str | ControlPlane | None,
    save_physics: bool,
    overwrite: bool,
    agent: "PolicySource | None" = None,
    learned: "Mapping[str, PolicySource] | None" = None,
    fps: int | None = None,
    cameras: "CameraSource | Iterable[CameraSource]" = (),
) -> RunResult:
    """Runs a loaded task, be it a sentence, a program or a graph. The other arguments are those of `run`."""
    writes = {"save_physics": save_physics, "plans": isinstance(task, Sentence), "remote": executor is not None}
    with run_folder(config, overwrite, inputs=task.files, **writes) as folder:
        if executor is not None:
            return run_remotely(executor, task, config, folder, runner, save_physics)

        with checked_gl_backend():  # only a local run needs MuJoCo
            from eisa.api.local_run import run_locally
            from eisa.api.workcell import load_workcell

        task, workcell = load_workcell(task, config)
        if folder and overwrite:  # a deployment or a graph may name the scene and the robot
            folder.add_inputs(source_files(workcell.spec.scene, workcell.spec.robot))
        if agent is None and not learned:
            return run_locally(task, workcell, folder, runner, save_physics)

        from eisa.learning.env_factory import EnvFactory
        from eisa.learning.learned_run import learned_control

        control = learned_control(EnvFactory(task, workcell), agent, learned or {}, config, fps, cameras)
        return run_locally(task, workcell, folder, runner, save_physics, control, tuple(learned or ["task"]))
