"""`eisa.check`: every static check that the given files allow."""

from typing import Any, Literal, Unpack

from eisa._util.documents.field_support import unused_paths
from eisa.api.config import OWN_ROBOT, RunConfig, TaskOptions
from eisa.api.task import Task, TaskSource, load_task
from eisa.compiler import check_program
from eisa.deployment.overrides import arm_joint_count
from eisa.isa.base import Model, suggest
from eisa.isa.errors import Code, Failure
from eisa.isa.graph import ActionGraph
from eisa.isa.references import EntityRef
from eisa.robots import load_robot


class Checked(Model):
    """The result of a check. `scene` and `robot` are None without a scene. `unused` lists settings with no effect."""

    status: Literal["valid"] = "valid"
    error: None = None
    task: str
    kind: Literal["program", "graph", "deployment"]
    scene: str | None = None
    robot: str | None = None
    instructions: int | None = None
    unused: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data: what `--json` prints."""
        return self.model_dump(mode="json")


def check(task: TaskSource, **options: Unpack[TaskOptions]) -> Checked:
    """Checks a task without stepping physics: against its scene and robot if it has a scene, and otherwise alone.

    The arguments are those of `run`. Raises `InputError` for bad input, and `Failure` for what a run would refuse.
    Reach, width and load are left to a run's admission, which needs to observe the world.
    """
    config = RunConfig.of(options)
    loaded = load_task(task, config)
    if isinstance(graph := loaded.plan, ActionGraph):
        for node in graph.nodes:
            graph.expand(node)
    has_scene = config.scene or loaded.defaults.scene or loaded.deployment or loaded.pin
    return _in_scene(loaded, config) if has_scene else _alone(loaded, config)


def _alone(task: Task, options: RunConfig) -> Checked:
    if options.robot and options.robot != OWN_ROBOT:
        load_robot(options.robot)
    if isinstance(task.plan, ActionGraph):
        return Checked(task=task.name, kind="graph", instructions=len(task.plan.nodes))
    check_program(task.plan)
    unused = tuple(path for part in (task.integration, task.policy) if part for path in part.unused)
    return Checked(task=task.name, kind="program", unused=unused)


def _in_scene(task: Task, options: RunConfig) -> Checked:
    from eisa.api.workcell import load_workcell  # only a scene needs MuJoCo

    task, workcell = load_workcell(task, options)
    manifest = workcell.scene.manifest
    robot = workcell.robot
    graph = task.graph(workcell.profile, manifest)
    for entity in graph.find(EntityRef):
        if entity.id not in manifest.by_id:
            raise Failure(Code.UNKNOWN_NAME, f"the scene has no {entity.id!r}; {suggest(entity.id, manifest.by_id)}")
    parts = (task.deployment, workcell.scene, task.integration, task.policy)
    unused = [*(path for part in parts if part for path in part.unused), *unused_paths(robot.embodiment)]
    if len(workcell.spec.overrides.init_qpos or ()) > (joints := arm_joint_count(robot)):
        unused.append(f"embodiment.overrides.init_qpos[{joints}:]")
    if not isinstance(task.plan, ActionGraph) and task.plan.cfg.integration:  # it selects only among what was given
        if not task.integration:
            unused += ["integration.robot_profile", "integration.scene_registry"]
        if not (task.policy or robot.embodiment.skill_profile.presets):
            unused.append("integration.runtime_preset")
    return Checked(
        task=task.name,
        kind="graph" if isinstance(task.plan, ActionGraph) else "deployment" if task.deployment else "program",
        scene=manifest.scene_id,
        robot=robot.id,
        instructions=len(graph.nodes),
        unused=tuple(unused),
    )
