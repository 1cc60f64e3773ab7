"""The arguments that several commands take. The Python API checks their values."""

import math
from typing import Annotated

from typer import Argument, BadParameter, Option


def _speed(text: str) -> float:
    try:
        return math.inf if text == "max" else float(text)
    except ValueError:
        raise BadParameter(f"expected a number or max, not {text!r}") from None


Speed = Annotated[float, Option(metavar="FACTOR|max", parser=_speed, help="Of simulated time, against real time.")]
Task = Annotated[str, Argument(metavar="TASK", help="A bundled task's name, or a program, deployment or graph file.")]
Robot = Annotated[
    str | None, Option(metavar="NAME|FILE", help="See `eisa robots`.", show_default="the scene's own, or else panda")
]
Scene = Annotated[str | None, Option(metavar="NAME|FILE", help="An env.yaml, an MJCF file or a bundled task's name.")]
Integration = Annotated[str | None, Option(metavar="FILE", help="Names and affordances, if not from the scene.")]
SceneOverrides = Annotated[str | None, Option(metavar="FILE", help="An integration file, for its scene_overrides.")]
Policy = Annotated[str | None, Option(metavar="FILE", help="An execution policy. The default verifies each effect.")]
Program = Annotated[str | None, Option(metavar="FILE", help="A program in place of a deployment's own.")]
Seed = Annotated[int | None, Option(metavar="N", help="Seeds the scene and the planners.", show_default="0")]
MaxSpeed = Annotated[float | None, Option(metavar="M_PER_S", help="Limit the speed of each tool point.")]
Disturb = Annotated[
    list[str] | None,
    Option(metavar="KIND", help="A seeded disturbance: shove, tug, block, person, topple or any. May be repeated."),
]
Driver = Annotated[str | None, Option(metavar="NAME", help="A plug-in driver.", show_default="the simulator")]
Perception = Annotated[
    str | None,
    Option(metavar="state|camera", help="Know the simulator's state, or only what cameras see.", show_default="state"),
]
Executor = Annotated[str | None, Option(metavar="URL", help="A served executor, with the token in EISA_TOKEN.")]
Out = Annotated[str | None, Option(metavar="DIR", help="Write the result, the graph, the trace and the report here.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier run in that folder.")]
SavePhysics = Annotated[bool, Option("--save-physics", help="Also write a record that stock MuJoCo can step again.")]
Principals = Annotated[str | None, Option(metavar="FILE", help="Who else may command the robot, and how far.")]
Viewpoint = Annotated[str, Option(metavar="robot|facing", help="Whose left is meant: the robot's, or yours facing it.")]
Workers = Annotated[int | None, Option(metavar="N", help="Processes to use.", show_default="all cores")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler, whose workers are used instead.")]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]
