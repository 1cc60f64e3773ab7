"""`eisa scene`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

import eisa
from eisa.cli import options
from eisa.cli.terminal import Line, console, guarded, plain, print_json, print_lines, print_text

if TYPE_CHECKING:
    from eisa.api.inspect_scene import Inspected, MechanismFacts, RegionFacts, RobotFacts, ThingFacts

commands = typer.Typer()


@commands.command()
def scene(
    file: Annotated[str, typer.Argument(metavar="FILE", help="An MJCF file, an env.yaml or a bundled task's name.")],
    integration: options.SceneOverrides = None,
    seed: options.Seed = None,
    picture: Annotated[str | None, typer.Option(metavar="OUT.png", help="Also render the scene, labeled.")] = None,
    as_json: options.Json = False,
) -> None:
    """Show what was understood of a scene, and why: its things, regions, mechanisms and robot."""
    with guarded(as_json):
        inspected = eisa.inspect_scene(file, integration=integration, seed=seed, picture=picture)
    if as_json:
        print_json(inspected.to_dict())
        return
    _heading("Things")
    _print_rows(("id", "called", "colour", "is"), _thing_rows(inspected))
    if inspected.regions:
        _heading("Regions")
        _print_rows(("id", "called", "is"), map(_region_row, inspected.regions))
    if inspected.mechanisms:
        _heading("Mechanisms")
    for mechanism in inspected.mechanisms:
        _print_mechanism(mechanism)
    _heading("Robot")
    print_lines(_robot_lines(inspected.robot))
    if inspected.unused:
        _heading("Unused")
    for spec in inspected.unused:
        print_text(spec)


def _heading(text: str) -> None:
    console().print()
    console().print(plain(text, "bold underline"))


def _print_rows(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints columns with each row on one line. A table that wraps would fold exporters' long names."""
    table = [headings, *rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print_text(line.rstrip(), "dim" if row is headings else "")


def _thing_rows(inspected: "Inspected") -> Iterator[Sequence[str]]:
    """A row for each object, with a part indented under its parent."""
    depths: dict[str | None, int] = {None: -1}
    for thing in inspected.things:  # wholes come first
        depths[thing.id] = depths[thing.part_of] + 1
        yield "  " * depths[thing.id] + thing.id, thing.called, thing.colour, _summary(thing)


def _summary(thing: "ThingFacts") -> str:
    facts = [thing.kind, thing.mobility, _centimeters(thing.size_m) if thing.size_m and any(thing.size_m) else ""]
    if thing.mobility == "movable":
        facts += [f"{thing.mass_kg:.3g} kg", f"on {thing.rests_on}" if thing.rests_on else ""]
    reasons = () if thing.mobility == "mechanism" else thing.reasons  # those have a section of their own
    return ", ".join(filter(None, facts)) + "".join(f" ({reason})" for reason in reasons)


def _region_row(region: "RegionFacts") -> Sequence[str]:
    place = f"{region.relation} {region.support}" if region.support else f"of {region.owner}, over no surface"
    return region.id, region.called, f"{place}{', covered' * region.covered}, {_centimeters(region.size_m)}"


def _print_mechanism(mechanism: "MechanismFacts") -> None:
    unit = "m" if mechanism.motion == "slide" else "rad"
    span = "without limits"
    if mechanism.limits:
        span = f"from {mechanism.limits[0]:.3g} to {mechanism.limits[1]:.3g} {unit}"
    reasons = dict(reason.partition(": ")[::2] for reason in mechanism.reasons)
    numbers = ", ".join(map(str, mechanism.handle))
    geoms = f"{'part of ' * mechanism.handle_is_partial}geom{'s' * (len(mechanism.handle) > 1)} {numbers}"
    findings = {
        "kind": mechanism.kind or "unknown",
        "shut": f"at {mechanism.shut_at:.3g} {unit}",
        "handle": geoms if mechanism.handle else "none",
    }
    joint = f"{mechanism.motion} {mechanism.joint}, {span}; starts {mechanism.state}, at {mechanism.starts_at:.3g}"
    print_lines([Line(mechanism.id, joint)])
    print_lines(
        Line(f"  {topic}", f"{finding} ({reasons[topic]})" if topic in reasons else finding, "dim")
        for topic, finding in findings.items()
    )


def _robot_lines(robot: "RobotFacts | None") -> Iterator[Line]:
    if robot is None:
        yield Line("none", "the task's robot, or the one that --robot names, is added")
        return
    x, y, z = robot.position_m
    yield Line(robot.root, f"at {x:g} {y:g} {z:g} m ({robot.reason})")
    if robot.fault:
        yield Line("  fault", f"the scene {robot.fault}", "red")
        return
    yield Line("  arm", f"{', '.join(robot.arm_joints)}; starts {robot.starts}", "dim")
    yield Line("  gripper", f"{', '.join(robot.gripper_joints)}; opens {robot.opening_m:g} m", "dim")
    if robot.second_arm:
        yield Line("  second arm", f"{robot.second_arm}, which is driven too", "dim")
    yield Line("  file", f"{robot.file}, which marks each guess", "dim")


def _centimeters(size_m: Sequence[float]) -> str:
    return " x ".join(f"{side_m * 100:.3g}" for side_m in size_m) + " cm"
