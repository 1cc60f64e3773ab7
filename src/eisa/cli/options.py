"""The arguments that several commands take. The Python API checks their values."""

import math
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import Annotated, TypeVar

from typer import Argument, BadParameter, Option

Command = TypeVar("Command", bound=Callable[..., None])


def _speed(text: str) -> float:
    try:
        return math.inf if text == "max" else float(text)
    except ValueError:
        raise BadParameter(f"expected a number or max, not {text!r}") from None


Speed = Annotated[float, Option(metavar="FACTOR|max", parser=_speed, help="Of simulated time, against real time.")]
Task = Annotated[str, Argument(metavar="TASK", help="A bundled task's name, or a program, deployment or graph file.")]
TaskOrSentence = Annotated[
    str, Argument(metavar='TASK|"SENTENCE"', help="A bundled task, a program, deployment or graph file, or a command.")
]
Actions = Annotated[
    str | None,
    Option(metavar="joint|pose|delta", help="Joint targets, the tool's pose, or its change.", show_default="joint"),
]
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
    Option(metavar="KIND", help="A seeded shove, tug, block, person, topple, jostle or any. May be repeated."),
]
Driver = Annotated[str | None, Option(metavar="NAME", help="robosuite, or a plug-in.", show_default="the simulator")]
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
Wordings = Annotated[
    str | None,
    Option(
        metavar="generated|instruction|FILE",
        help="Each episode's task in words: made from its goals and objects, the task's own, or one of a list.",
        show_default="generated, or with --no-vary instruction",
    ),
]
Randomize = Annotated[
    list[str] | None,
    Option(
        metavar="PART",
        help="Turn on, or with no- before it off: colors, textures, room, lights, shadows, cameras, own-cameras, "
        "distractors[=N]; or all, or none. May be repeated.",
    ),
]
Textures = Annotated[list[str] | None, Option(metavar="DIR", help="Pictures for the table, floor and walls.")]
DistractorMeshes = Annotated[list[str] | None, Option(metavar="DIR", help="Meshes to use as distractors.")]
Workers = Annotated[int | None, Option(metavar="N", help="Processes to use.", show_default="all cores")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler, whose workers are used instead.")]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]
FirstSeed = Annotated[int | None, Option(metavar="N", help="The first seed.", show_default="0")]
SessionOut = Annotated[str | None, Option(metavar="DIR", help="Also write one trace of the whole session here.")]

# Groups for `shared`, by the keywords of the Python API.
SERVED = {"robot": Robot, "scene": Scene, "integration": SceneOverrides, "seed": Seed}
SETTING = SERVED | {"integration": Integration, "policy": Policy, "max_speed": MaxSpeed}
TASK = SETTING | {"program": Program}
DRIVER = {"disturb": Disturb, "driver": Driver, "perception": Perception}
LOOKS = {"randomize": Randomize, "textures": Textures, "distractor_meshes": DistractorMeshes}
POOL = {"workers": Workers, "cluster": Cluster}


def shared(**options: object) -> Callable[[Command], Command]:
    """Adds these options to a command, which gets them in its last parameter, `**shared`. Each defaults to None."""

    def add_options(command: Command) -> Command:
        *own, _ = signature(command).parameters.values()
        added = [Parameter(key, Parameter.KEYWORD_ONLY, default=None, annotation=kind) for key, kind in options.items()]
        listed = sorted([*added, *own], key=lambda parameter: parameter.default is not Parameter.empty)
        command.__dict__["__signature__"] = Signature([entry.replace(kind=Parameter.KEYWORD_ONLY) for entry in listed])
        return command

    return add_options
