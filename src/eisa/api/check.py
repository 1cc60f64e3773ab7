"""`eisa.check`: every static check that the given files allow."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from eisa._util.documents.field_support import unused_paths
from eisa.api.options import OWN_ROBOT, Options
from eisa.api.task import Task, TaskSource, load_task
from eisa.compiler import check_program
from eisa.deployment import load_policy
from eisa.deployment.integration import read_integration_file
from eisa.deployment.overrides import arm_joints
from eisa.isa.base import Model, suggest
from eisa.isa.errors import Code, Failure
from eisa.isa.graph import ActionGraph
from eisa.isa.references import EntityRef
from eisa.robots import load_robot

if TYPE_CHECKING:
    from eisa.api.job import Job


class Checked(Model):
    """`scene` and `robot` are None for a task that was checked alone. `unused` lists settings that have no effect."""

    status: Literal["valid"] = "valid"
    error: None = None
    task: str
    kind: Literal["program", "graph", "deployment"]
    scene: str | None = None
    robot: str | None = None
    instructions: int | None = None
    unused: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


def check(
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
) -> Checked:
    """Checks a task without stepping physics: against its scene and robot if it has a scene, and otherwise alone.

    The arguments are those of `run`. Raises `InputError` for bad input, and `Failure` for what a run would refuse.
    Reach, width and load are left to a run's admission, which needs to observe the world.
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
    loaded = load_task(task, options.program)
    if isinstance(graph := loaded.plan, ActionGraph):
        for node in graph.nodes:
            graph.expand(node)
    staged = options.scene or loaded.defaults.scene or loaded.deployment or loaded.pin
    return _in_scene(loaded, options) if staged else _alone(loaded, options)


def _alone(task: Task, options: Options) -> Checked:
    if options.robot and options.robot != OWN_ROBOT:
        load_robot(options.robot)
    integration, _ = read_integration_file(options.integration)
    unused = (
        *(integration.unused if integration else ()),
        *(load_policy(options.policy).unused if options.policy else ()),
    )
    if isinstance(task.plan, ActionGraph):
        return Checked(task=task.name, kind="graph", instructions=len(task.plan.nodes), unused=unused)
    check_program(task.plan)
    return Checked(task=task.name, kind="program", unused=unused)


def _in_scene(task: Task, options: Options) -> Checked:
    # Imported here, since only a scene needs MuJoCo.
    from eisa.api.compile import compile_job
    from eisa.api.job import Job

    job = Job.load(task, options)
    graph = compile_job(job)
    manifest = job.scene.manifest
    for entity in graph.find(EntityRef):
        if entity.id not in manifest.by_id:
            raise Failure(Code.UNKNOWN_NAME, f"the scene has no {entity.id!r}; {suggest(entity.id, manifest.by_id)}")
    return Checked(
        task=task.name,
        kind="graph" if isinstance(task.plan, ActionGraph) else "deployment" if task.deployment else "program",
        scene=manifest.scene_id,
        robot=job.robot.id,
        instructions=len(graph.nodes),
        unused=tuple(_unused(job)),
    )


def _unused(job: "Job") -> Iterator[str]:
    order = job.order
    plan = job.order.task.plan
    for part in (job.deployment, job.scene, order.integration, order.policy):
        yield from part.unused if part else ()
    yield from unused_paths(job.robot.embodiment)
    if len(job.setting.overrides.init_qpos or ()) > (joints := arm_joints(job.robot)):
        yield f"embodiment.overrides.init_qpos[{joints}:]"
    if not isinstance(plan, ActionGraph) and plan.cfg.integration:  # it selects only among what was given
        yield from () if order.integration else ("integration.robot_profile", "integration.scene_registry")
        yield from () if order.policy or job.robot.embodiment.skill_profile.presets else ("integration.runtime_preset",)
