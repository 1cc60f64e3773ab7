"""From whatever a user calls a task to a program or a graph, and what it comes with."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from eisa._util.documents import PROGRAM_LIMITS, Document, Limits, check_plain, read_document
from eisa.api.options import Name, Perception, Seed
from eisa.deployment.deployment import Deployment, is_deployment, load_deployment
from eisa.isa.base import Model, suggest
from eisa.isa.errors import Code, InputError
from eisa.isa.graph import ActionGraph, with_fresh_ids
from eisa.program import Program, TaskProgramCfg, load_program
from eisa.tasks import bundled_tasks

TaskSource = str | os.PathLike[str] | dict[str, Any] | TaskProgramCfg | ActionGraph | Deployment
GRAPH_LIMITS = Limits(size_bytes=256 * 2**20, values=20_000_000)  # room for the largest program, compiled


class Defaults(Model):
    """What a task runs with unless an option says otherwise. A graph keeps them in `metadata.defaults`."""

    scene: Name | None = None
    robot: Name | None = None
    seed: Seed | None = None
    perception: Perception | None = None


class Pin(Model):
    """The deployment that a graph was compiled from, as it was then. A graph keeps it in `metadata.deployment`."""

    file: Name
    fingerprint: str


class _Notes(Model, extra="ignore"):
    deployment: Pin | None = None
    defaults: Defaults = Defaults()


class _NotedGraph(Model, extra="ignore"):
    metadata: _Notes = _Notes()


@dataclass(frozen=True)
class Task:
    name: str
    plan: Program | ActionGraph
    defaults: Defaults
    file: Path | None = None
    deployment: Deployment | None = None
    pin: Pin | None = None

    @property
    def files(self) -> tuple[Path | None, ...]:
        """Its own, and its program's, which differ for a deployment."""
        return self.file, self.plan.document.file if isinstance(self.plan, Program) else None


def load_task(source: TaskSource, program: Path | None = None) -> Task:
    """`program` replaces a deployment's. A graph gets new ids, since a used one is answered with its old result."""
    task = _load(source, program)
    if program and not task.deployment:
        cause = "is no deployment, so --program has nothing to replace; give that program as the task"
        raise InputError(cause, file=task.file or Path(task.name))
    return task


def _deployed(deployment: Deployment) -> Task:
    return Task(deployment.cfg.id, deployment.program, Defaults(), deployment.cfg.document.file, deployment)


def _load(source: TaskSource, replacement: Path | None) -> Task:
    if isinstance(source, Deployment):
        return _deployed(load_deployment(source.cfg.document, replacement) if replacement else source)
    if isinstance(source, str) and (bundled := bundled_tasks().get(source)):
        return Task(source, load_program(bundled.program), scene_defaults(source))
    if isinstance(source, TaskProgramCfg):
        return Task(source.program_id, load_program(source), Defaults())
    document = _document(source)
    if _is_graph(document.data):
        return _graph(document)
    if is_deployment(document.data):
        return _deployed(load_deployment(document, replacement))
    if isinstance(document.data, dict) and "environment_id" in document.data:
        raise document.error((), "is a scene, not a task; give it to --scene, or name it in a deployment")
    program = load_program(document)
    return Task(program.program_id, program, Defaults(), document.file)


def scene_defaults(scene: str | None) -> Defaults:
    """What a bundled task's scene is meant to run with."""
    bundled = bundled_tasks().get(scene or "")
    stated = read_document(bundled.defaults).parse(Defaults) if bundled and bundled.defaults.is_file() else Defaults()
    return stated.model_copy(update={"scene": scene})


def scene_file(scene: str) -> Path:
    """A bundled task's name stands for its scene."""
    bundled = bundled_tasks().get(scene)
    return bundled.scene if bundled else _existing(scene, "scene")


def _existing(name: str | os.PathLike[str], what: str) -> Path:
    """A word that is no file was probably meant as a bundled name."""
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
    name = graph.metadata.get("program_id") or (document.file.stem if document.file else "graph")
    notes = document.parse(_NotedGraph).metadata
    return Task(str(name), graph, notes.defaults, document.file, pin=notes.deployment)
