"""`eisa.run`: runs a task, and gives its result and its folder."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Unpack

from eisa.api.config import RunConfig, RunOptions
from eisa.api.environment_task import load_task_or_environment
from eisa.api.execute import execute
from eisa.api.result import RunResult
from eisa.api.runner import Runner
from eisa.api.task import TaskSource
from eisa.isa.control import ControlPlane
from eisa.isa.errors import InputError
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph

if TYPE_CHECKING:
    from eisa.hardware.sim.rgb_camera import CameraSource
    from eisa.learning.policy_loader import PolicySource


def run(
    task: TaskSource,
    *,
    executor: str | ControlPlane | None = None,
    agent: "PolicySource | None" = None,
    time_limit: float | None = None,
    learned: "Mapping[str, PolicySource] | None" = None,
    fps: int | None = None,
    cameras: "CameraSource | Iterable[CameraSource]" = (),
    actions: str | None = None,
    save_physics: bool = False,
    overwrite: bool = False,
    on_graph: Callable[[ActionGraph], object] | None = None,
    on_event: Callable[[Event], object] | None = None,
    **options: Unpack[RunOptions],
) -> RunResult:
    """Runs a task in simulation, or on a served executor.

    A failure or a refusal is a result; only bad input raises, as `InputError`.

    Args:
        task: A bundled task's name, or a program, a deployment or an action graph as a file, a dict or a model.
        robot: A bundled robot's name or a YAML file. By default the scene's own, the task's, or else `panda`.
        scene: An `env.yaml`, an MJCF file, or a bundled task's name. By default the task's own.
        integration: An integration file. By default one is derived from the scene.
        policy: An execution policy file. The default verifies each effect.
        program: A program file in place of a deployment's own. A deployment fixes the four above.
        seed: Seeds the scene's randomization and the planners. By default the one that a graph notes, or else 0.
        max_speed: A limit on the speed of each tool point, in m/s.
        disturb: Kinds of seeded disturbance: `shove`, `tug`, `block`, `person`, `topple` or `any`.
        driver: The name of a plug-in driver. By default the simulator. With `robosuite`, the scene is a BDDL file or
            the file of an environment, which may also be the task.
        perception: `state` reads poses and contacts from the simulator, and `camera` only what the robot's cameras
            see. By default the task's own, or else `state`.
        executor: The URL of a served executor, whose token is `EISA_TOKEN`, or a client of one. It has its own robot
            and scene.
        agent: A policy that does the whole task, its name as `file.py:name` or `module:name`, or a LeRobot
            checkpoint. The task's goals judge it.
        time_limit: The simulated seconds that an agent has. By default they follow from the task's length.
        learned: Policies, or their names, by the opcode that each implements.
        fps: Frames a second of those policies, in place of their own.
        cameras: Their cameras, as for `collect`, in place of their own.
        actions: The space of the policies' actions, unless they state it: `joint` (the default), `pose` or `delta`.
        out: The run folder. Without one nothing is written.
        save_physics: Also write the record from which stock MuJoCo can step the run again.
        overwrite: Accept a folder that is not empty, and replace the files that an earlier run wrote in it.
        on_graph: Called with each graph, just before it is submitted.
        on_event: Called with each of the executor's events.
    """
    config = RunConfig.of(options, RunOptions, time_limit=time_limit, actions=actions)
    if actions and agent is None and not learned:
        raise InputError("only a policy has actions; give --agent or --learned too")
    if time_limit and agent is None:
        raise InputError("only an agent has a time limit; give --agent too")
    if executor is not None and (agent or learned):
        raise InputError("a policy runs in this process, not on a served executor; drop --executor")
    if (fps is not None or cameras) and agent is None and not learned:
        raise InputError("only a learned policy has a frame rate and cameras; give --agent or --learned too")
    runner = Runner(on_graph, on_event)
    loaded = load_task_or_environment(task, config)
    return execute(loaded, config, runner, executor, save_physics, overwrite, agent, learned, fps, cameras)
