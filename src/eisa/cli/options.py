"""The arguments that several commands take. The Python API checks their values."""

from typing import Annotated

from typer import Argument, Option

Task = Annotated[str, Argument(metavar="TASK", help="A bundled task's name, or a program, deployment or graph file.")]
Robot = Annotated[str | None, Option(metavar="NAME|FILE", help="See `eisa robots`.", show_default="panda")]
Scene = Annotated[str | None, Option(metavar="NAME|FILE", help="An env.yaml, an MJCF file or a bundled task's name.")]
Integration = Annotated[str | None, Option(metavar="FILE", help="Names and affordances, if not from the scene.")]
Policy = Annotated[str | None, Option(metavar="FILE", help="An execution policy. The default verifies each effect.")]
Program = Annotated[str | None, Option(metavar="FILE", help="A program in place of a deployment's own.")]
Seed = Annotated[int | None, Option(metavar="N", help="Seeds the scene and the planners.", show_default="0")]
MaxSpeed = Annotated[float | None, Option(metavar="M_PER_S", help="Limit the speed of each tool point.")]
Disturb = Annotated[
    list[str] | None,
    Option(metavar="KIND", help="A seeded disturbance: shove, tug, block, person or any. May be repeated."),
]
Driver = Annotated[str | None, Option(metavar="NAME", help="A plug-in driver.", show_default="the simulator")]
Perception = Annotated[
    str | None,
    Option(metavar="state|camera", help="Know the simulator's state, or only what cameras see.", show_default="state"),
]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]
