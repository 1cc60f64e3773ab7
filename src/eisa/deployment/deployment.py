"""A deployment: one program, fixed to one scene, robot, integration and execution policy."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eisa._util.documents import Document, Location, read_document
from eisa.deployment import sources
from eisa.deployment.integration import Integration
from eisa.deployment.policy import ExecutionPolicy
from eisa.deployment.schema import DeploymentFile
from eisa.deployment.settings import Source
from eisa.isa.base import digest_of, suggest
from eisa.isa.errors import Code, Failure, InputError
from eisa.program import Program, load_program
from eisa.robots import bundled_robots, load_robot
from eisa.tasks import bundled_tasks

FOREIGN_KEYS = frozenset({"class_type", "robot_type", "urdf_cfg", "fpath", "solver_cfg"})  # of its `simulation`
ROBOTS_OWN = ("uid", "init_qpos")  # the overrides that mean nothing to a stand-in


@dataclass(frozen=True)
class Deployment:
    """A loaded deployment. `scene` and `embodiment` are bundled names or absolute paths.

    `fingerprint` covers each component but the program, and every file that the scene and the robot read. A `foreign`
    embodiment is written for EmbodiChain's simulator, and another robot must stand in for it.
    """

    cfg: DeploymentFile
    program: Program
    integration: Integration
    policy: ExecutionPolicy
    scene: str
    embodiment: str
    fingerprint: str
    foreign: bool = False

    @property
    def robot(self) -> str:
        """The robot's bundled name or path. Raises `InputError` for a foreign embodiment."""
        if self.foreign:
            cause = (
                "is written for EmbodiChain's simulator, and holds no MuJoCo model; give --robot to stand in "
                f"for it (one of {', '.join(bundled_robots())}, or a file from `eisa robots add`)"
            )
            raise InputError(cause, code=Code.FEATURE, file=Path(self.embodiment))
        return self.embodiment

    @property
    def fixed_options(self) -> tuple[str, ...]:
        """The options of a run that it settles itself."""
        return (*(() if self.foreign else ("robot",)), "scene", "policy", "integration")

    @property
    def unused(self) -> tuple[str, ...]:
        """The paths of the file's settings that have no effect here."""
        _, *others = self.cfg.environment.given()
        unused = [*self.cfg.unused, *(".".join(map(str, ("environment", *location))) for location in others)]
        if self.foreign:
            written = self.cfg.document.data["embodiment"].get("overrides") or {}
            unused += ["embodiment.component", *(f"embodiment.overrides.{key}" for key in ROBOTS_OWN if key in written)]
        return tuple(unused)

    def check_current(self, fingerprint: str) -> None:
        """Raises `Failure` unless the files, as they are now, are those that had this fingerprint."""
        source = self.cfg.document.file or self.cfg.document
        if (now := _fingerprint(DeploymentFile.load(source))) != fingerprint:
            cause = f"a component of {self.cfg.id} has changed since the task was loaded or compiled; do that again"
            raise Failure(Code.DEPLOYMENT_STALE, cause, expected=fingerprint, found=now)


def is_deployment(data: object) -> bool:
    """Whether a file's data is that of a deployment, and not of a program or a graph."""
    keys = {"task_program", "embodiment", "environment"}
    return isinstance(data, dict) and "program_id" not in data and not keys.isdisjoint(data)


def load_deployment(source: Source, program: str | Path | None = None) -> Deployment:
    """Loads a deployment, with `program` in place of its own. Raises `InputError` for a fault, but in the scene."""
    cfg = DeploymentFile.load(source)
    loaded = load_program(program or _part(cfg, "program"))
    if loaded.cfg.integration:
        raise loaded.document.error(("integration",), f"the deployment {cfg.id} makes this selection; remove it")
    integration = Integration.load(_part(cfg, "integration"))
    policy = ExecutionPolicy.load(_part(cfg, "execution_policy"))
    scene = _scene(cfg)
    robot = _robot(cfg)
    fingerprint = _fingerprint(cfg)
    if foreign := _is_foreign(robot):
        overrides = cfg.embodiment.overrides.model_copy(update=dict.fromkeys(ROBOTS_OWN))
        cfg = cfg.model_copy(update={"embodiment": cfg.embodiment.model_copy(update={"overrides": overrides})})
    return Deployment(cfg, loaded, integration, policy, scene, robot, fingerprint, foreign)


def _is_foreign(robot: str) -> bool:
    data = None if robot in bundled_robots() else read_document(Path(robot)).data
    simulation = data.get("simulation") if isinstance(data, dict) else None
    return isinstance(simulation, dict) and "arms" not in simulation and not FOREIGN_KEYS.isdisjoint(simulation)


def _fingerprint(cfg: DeploymentFile) -> str:
    scene = _scene(cfg)
    robot = _robot(cfg)
    files = [bundled_tasks()[scene].scene if scene in bundled_tasks() else Path(scene)]
    if not _is_foreign(robot):
        load_robot(robot)  # which raises for a fault in it
        files.append(bundled_robots().get(robot) or Path(robot))
    models = (
        Integration.load(_part(cfg, "integration")),
        ExecutionPolicy.load(_part(cfg, "execution_policy")),
        cfg.embodiment.overrides,
    )
    return digest_of("".join([*(each.digest() for each in models), *map(sources.fingerprint, files)]).encode())


def _part(cfg: DeploymentFile, key: str) -> str:
    return _locate(cfg.document, ("task_program", key), getattr(cfg.task_program, key), dict)


def _scene(cfg: DeploymentFile) -> str:
    location, name = next(iter(cfg.environment.given().items()))
    return _locate(cfg.document, ("environment", *location), name, bundled_tasks)


def _robot(cfg: DeploymentFile) -> str:
    return _locate(cfg.document, ("embodiment", "component"), cfg.embodiment.component, bundled_robots)


def _locate(document: Document, location: Location, name: str, bundled: Callable[[], dict[str, Any]]) -> str:
    if name in (names := bundled()):
        return name
    file = (document.file.parent if document.file else Path()) / os.path.expanduser(name)  # noqa: PTH111 (never raises)
    if os.path.isfile(file):  # noqa: PTH113 (never raises)
        return str(file.absolute())
    if names and not file.suffix:
        raise document.error(location, f"nothing bundled is called {name!r}; {suggest(name, names)}", Code.UNKNOWN_NAME)
    raise document.error(location, f"there is no file {str(file)!r}; give a path relative to this file", Code.FILE)
