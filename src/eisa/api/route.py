"""`eisa.route_task`: which robots can do a task, and how wrong each may be about where its objects are."""

import math
from collections.abc import Sequence
from pathlib import Path

from eisa.api.config import RunConfig
from eisa.api.retarget import Retargeted
from eisa.api.task import Task, TaskSource, load_task
from eisa.api.workcell import Workcell, load_workcell
from eisa.isa.base import Model
from eisa.isa.errors import Error, Failure, InputError
from eisa.retarget.grasp_tolerance import grasp_envelope_m
from eisa.robots import installed_robots


class Route(Model):
    """Whether one robot is `capable` of a task, apart from its `unrehearsed` motions.

    `envelope_m` is the error in position that the `tightest` of its grasps tolerates, and None if it makes none.
    """

    robot: str
    capable: bool
    tolerant: bool = False
    error: Error | None = None
    envelope_m: float | None = None
    tightest: str | None = None
    unrehearsed: tuple[str, ...] = ()


def route_task(
    task: TaskSource,
    *,
    robots: Sequence[str | Path] = (),
    uncertainty: float = 0.0,
    scene: str | Path | None = None,
    integration: str | Path | None = None,
    policy: str | Path | None = None,
    seed: int | None = None,
) -> list[Route]:
    """A verdict on each of `robots`, by default the bundled ones that are installed, with the most tolerant first.

    `uncertainty` is how far, in meters, an object may be from where the scene has it. Only bad input raises.
    """
    if not 0 <= uncertainty < math.inf:
        raise InputError(f"must be a distance of at least 0 m, not {uncertainty:g}", path="uncertainty")
    routes = []
    for robot in robots or installed_robots():
        options = RunConfig.given(robot=robot, scene=scene, integration=integration, policy=policy, seed=seed)
        routes.append(_route(str(robot), *load_workcell(load_task(task, options), options), uncertainty))
    return sorted(routes, key=lambda each: (not each.capable, -(each.envelope_m or 0), each.robot))


def _route(name: str, task: Task, workcell: Workcell, uncertainty_m: float) -> Route:
    try:
        preplanned = Retargeted.of(task, workcell)
    except Failure as failure:
        return Route(robot=name, capable=False, error=failure.error)
    grasps = [
        (grasp_envelope_m(workcell.robot.manipulators[step.resource].gripper, aim.grasp.width_m, aim.gap_m), aim.entity)
        for step in preplanned.steps
        if (aim := step.taken)
    ]
    envelope_m, tightest = min(grasps) if grasps else (None, None)
    return Route(
        robot=name,
        capable=True,
        tolerant=envelope_m is None or uncertainty_m <= envelope_m,
        envelope_m=envelope_m,
        tightest=tightest,
        unrehearsed=preplanned.unrehearsed,
    )
