"""A task: the program or the graph to run, loaded from whatever a user gives for one."""

import math
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar
from uuid import uuid4

from eisa._util.documents import PROGRAM_LIMITS, Document, Limits, check_plain, read_document
from eisa.api.config import Name, Perception, RunConfig, Seed
from eisa.command.permissions import Permissions
from eisa.compiler import Compiler, StartState
from eisa.compiler.replan import GraphSource, Replanner
from eisa.deployment import ExecutionPolicy, Integration, load_policy
from eisa.deployment.deployment import Deployment, is_deployment, load_deployment
from eisa.deployment.integration import read_integration_file
from eisa.isa.annotations import GraphAnnotations
from eisa.isa.base import Model, suggest
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import WorldView
from eisa.isa.errors import Code, InputError
from eisa.isa.graph import ActionGraph, with_fresh_ids
from eisa.isa.instruction import Node
from eisa.isa.quantities import Speed
from eisa.isa.world import Manifest
from eisa.program import Program, TaskProgramCfg, load_program
from eisa.tasks import bundled_tasks

Bounded = TypeVar("Bounded", ActionGraph, Node)
TaskSource = str | os.PathLike[str] | dict[str, Any] | TaskProgramCfg | ActionGraph | Deployment
GRAPH_LIMITS = Limits(size_bytes=256 * 2**20, values=20_000_000)  # room for the largest program, compiled


class TaskDefaults(Model):
    """What a task runs with unless an option says otherwise. A graph keeps them in `metadata.defaults`."""

    scene: Name | None = None
    robot: Name | None = None
    seed: Seed | None = None
    perception: Perception | None = None


class DeploymentPin(Model):
    """The deployment that a graph was compiled from, as it was then. A graph keeps it in `metadata.deployment`."""

    file: Name
    fingerprint: str


class _Noted(Model, extra="ignore"):
    """The annotations of a graph that choose its workcell. A fault in one is the user's to hear of."""

    deployment: DeploymentPin | None = None
    defaults: TaskDefaults = TaskDefaults()


@dataclass(frozen=True)
class Task:
    """A program or a graph, with all that shapes its graphs. It needs no scene file and no simulator.

    Its methods raise `InputError` for a fault in the files, and `Failure` if the robot cannot do it.
    """

    name: str
    plan: Program | ActionGraph
    defaults: TaskDefaults = field(default_factory=TaskDefaults)
    file: Path | None = None
    deployment: Deployment | None = None
    pin: DeploymentPin | None = None
    policy: ExecutionPolicy | None = None
    integration: Integration | None = None
    max_speed: float | None = None
    annotations: GraphAnnotations = field(default_factory=GraphAnnotations)  # added to each of its graphs
    facts: dict[str, Any] = field(default_factory=dict)  # more fields for its result, filled in as it runs

    @property
    def files(self) -> tuple[Path | None, ...]:
        """Its own file and its program's, which differ for a deployment."""
        return self.file, self.plan.document.file if isinstance(self.plan, Program) else None

    @property
    def program(self) -> Program:
        """Its plan, if that is known to be a program."""
        assert isinstance(self.plan, Program)
        return self.plan

    def configured(self, options: RunConfig) -> Self:
        """The task with the execution policy, the integration and the speed limit that it is to run with."""
        if deployment := self.deployment:
            if fixed := next((key for key in deployment.fixed_options if getattr(options, key)), None):
                cause = f"is a deployment, which fixes its {fixed}; drop --{fixed}, or copy the file and edit that"
                raise InputError(cause, file=self.file)
            return replace(
                self, policy=deployment.policy, integration=deployment.integration, max_speed=options.max_speed
            )
        integration, _ = read_integration_file(options.integration)
        if isinstance(self.plan, ActionGraph) and (options.policy or integration):
            raise InputError("is a compiled graph; a policy or an integration applies to a program", file=self.file)
        policy = load_policy(options.policy) if options.policy else None
        return replace(self, policy=policy, integration=integration, max_speed=options.max_speed)

    def source(self, profile: CapabilityProfile, world: WorldView, allowed: Permissions | None = None) -> GraphSource:
        """The graphs of a run that starts in this world. What is `allowed` is only to plan by."""
        if isinstance(self.plan, ActionGraph):
            return GraphSource(self.graph(profile, world.manifest))
        return self.replanner(profile, world, clears_the_way=True)

    def replanner(self, profile: CapabilityProfile, world: WorldView, *, clears_the_way: bool = False) -> Replanner:
        """The same, for a program. Unless it `clears_the_way`, it moves obstacles only in a recovery."""
        held = {entity: hand for hand, entity in world.snapshot.held.items()}
        start = StartState(world.snapshot.revision, held)
        return Replanner(self.compiler(profile, world.manifest), start, world if clears_the_way else None)

    def compiler(self, profile: CapabilityProfile, manifest: Manifest) -> Compiler:
        """The compiler of its program."""
        self._check_deployment()
        return Compiler(
            self.program, manifest, profile, self.policy, self.integration, self.max_speed, self.annotations
        )

    def graph(self, profile: CapabilityProfile, manifest: Manifest) -> ActionGraph:
        """Its first graph, as far as that is known without observing the world."""
        if not isinstance(graph := self.plan, ActionGraph):
            return self.compiler(profile, manifest).compile().graph
        self._check_deployment()
        if self.max_speed and self.max_speed < (profile.limits.kinematic_limits.max_speed or math.inf):
            graph = _slowed(graph, self.max_speed)
        added = self.annotations.to_wire(brief=True)
        return graph.model_copy(update={"metadata": graph.metadata | added}) if added else graph

    def _check_deployment(self) -> None:
        if self.deployment:
            self.deployment.check_current((self.pin or self.deployment).fingerprint)


def _slowed(graph: ActionGraph, speed: float) -> ActionGraph:
    """The graph under a speed limit. A node's own limit comes down too, or it would now relax the graph's."""

    def capped(owner: Bounded) -> Bounded:
        limits = owner.safety.kinematic_limits
        limits = limits.model_copy(update={"max_speed": Speed(min(speed, limits.max_speed or speed))})
        return owner.model_copy(update={"safety": owner.safety.model_copy(update={"kinematic_limits": limits})})

    nodes = tuple(capped(node) if node.safety.kinematic_limits.max_speed else node for node in graph.nodes)
    return capped(graph).model_copy(update={"nodes": nodes})


def load_task(source: TaskSource, options: RunConfig | None = None) -> Task:
    """Loads a task, and configures it. A graph gets new ids, since a used one is answered with its old result."""
    options = options or RunConfig()
    task = _load(source, options.program)
    if options.program and not task.deployment:
        cause = "is no deployment, so --program has nothing to replace; give that program as the task"
        raise InputError(cause, file=task.file or Path(task.name))
    return task.configured(options)


def _deployed(deployment: Deployment) -> Task:
    return Task(deployment.cfg.id, deployment.program, TaskDefaults(), deployment.cfg.document.file, deployment)


def _load(source: TaskSource, replacement: Path | None) -> Task:
    if isinstance(source, Deployment):
        return _deployed(load_deployment(source.cfg.document, replacement) if replacement else source)
    if isinstance(source, str) and (bundled := bundled_tasks().get(source)):
        return Task(source, load_program(bundled.program), scene_defaults(source))
    if isinstance(source, TaskProgramCfg):
        return Task(source.program_id, load_program(source))
    document = _document(source)
    if _is_graph(document.data):
        return _graph(document)
    if is_deployment(document.data):
        return _deployed(load_deployment(document, replacement))
    if isinstance(document.data, dict) and "environment_id" in document.data:
        raise document.error((), "is a scene, not a task; give it to --scene, or name it in a deployment")
    program = load_program(document)
    return Task(program.program_id, program, file=document.file)


def scene_defaults(scene: str | None) -> TaskDefaults:
    """The robot, seed and perception that a bundled task's scene is meant to run with."""
    bundled = bundled_tasks().get(scene or "")
    stated = (
        read_document(bundled.defaults).parse(TaskDefaults)
        if bundled and bundled.defaults.is_file()
        else TaskDefaults()
    )
    return stated.model_copy(update={"scene": scene})


def scene_file(scene: str) -> Path:
    """The file of a scene, for which a bundled task's name may stand."""
    bundled = bundled_tasks().get(scene)
    return bundled.scene if bundled else _existing(scene, "scene")


def _existing(name: str | os.PathLike[str], what: str) -> Path:
    """The path of a name. Raises for a word that is no file, since that was probably meant as a bundled name."""
    file = Path(name)
    if not file.suffix and len(file.parts) <= 1 and not os.path.isfile(file):  # noqa: PTH113 (never raises)
        cause = f"the {what} {str(name)!r} is no file and no bundled task; {suggest(str(name), bundled_tasks())}"
        raise InputError(cause, code=Code.UNKNOWN_NAME)
    return file


def _is_graph(data: object) -> bool:
    return isinstance(data, dict) and "program" not in data and not data.keys().isdisjoint({"nodes", "eisa_version"})


def _document(source: object) -> Document:
    if isinstance(source, ActionGraph):
        return Document(source.to_wire(brief=True))
    if isinstance(source, dict):
        check_plain(Document(source), GRAPH_LIMITS if _is_graph(source) else PROGRAM_LIMITS)
        return Document(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a task is a name, a file, a dict, a program, a graph or a deployment, not {source!r:.60}")
    file = _existing(source, "task")
    try:
        return read_document(file)
    except InputError as fault:
        # Only JSON may be large, since it is quick to parse and has no aliases to expand.
        large = fault.code == Code.TOO_LARGE and file.suffix.lower() == ".json"
        if large and _is_graph((document := read_document(file, GRAPH_LIMITS)).data):
            return document
        raise


def _graph(document: Document) -> Task:
    data = with_fresh_ids({"plan_id": str(uuid4()), **document.data})  # so that malformed nodes are the first fault
    graph = replace(document, data=data).parse(ActionGraph)
    try:
        graph.digest()
    except ValueError as error:  # free-form metadata may hold what canonical JSON cannot
        raise document.error((), str(error)) from None
    name = graph.annotations.program_id or (document.file.stem if document.file else "graph")
    noted = Document(graph.metadata).parse(_Noted, (document, ("metadata",)))
    return Task(name, graph, noted.defaults, document.file, pin=noted.deployment)
