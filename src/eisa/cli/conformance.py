"""`eisa conformance` and `eisa schema`, for those who write their own executor or compiler."""

import json
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table
from rich.text import Text

from eisa.cli import options
from eisa.cli.terminal import EXIT_STATUS, Line, console, guarded, plain, print_json, print_lines

if TYPE_CHECKING:
    from eisa.conformance import Report

commands = typer.Typer()
STYLES = {"passed": "green", "failed": "bold red", "skipped": "yellow"}
# By name, so that the command line starts without importing them all.
SCHEMAS = {
    "instruction": "eisa.isa.instruction:Instruction",
    "graph": "eisa.isa.graph:ActionGraph",
    "receipt": "eisa.isa.control:Receipt",
    "handle": "eisa.isa.control:Handle",
    "event": "eisa.isa.events:Event",
    "result": "eisa.isa.events:Result",
    "error": "eisa.isa.errors:Error",
    "profile": "eisa.isa.capability:CapabilityProfile",
    "world": "eisa.isa.control:WorldView",
    "program": "eisa.program.tree:TaskProgramCfg",
    "deployment": "eisa.deployment.schema:DeploymentFile",
    "robot": "eisa.robots.embodiment:Embodiment",
    "descriptor": "eisa.robots.descriptor:Descriptor",
    "action": "eisa.retarget.action:CanonicalAction",
}


@commands.command()
def conformance(
    url: Annotated[str, typer.Argument(metavar="URL", help="An executor's address. Its token is EISA_TOKEN.")],
    clause: Annotated[
        list[str] | None, typer.Option(metavar="A.N", help="Run only this clause's cases. May be repeated.")
    ] = None,
    patience: Annotated[
        float, typer.Option(metavar="SECONDS", help="The longest wait for any one answer or instruction.")
    ] = 60,
    yes: Annotated[bool, typer.Option("--yes", help="Move a robot that is no simulation, without asking.")] = False,
    as_json: options.Json = False,
) -> None:
    """Test any executor against EISA v0.1.0. This moves its robot."""
    from eisa.conformance import HttpTarget, run_suite
    from eisa.isa.errors import InputError

    with guarded(as_json):
        if not 0 < patience <= 3600:
            raise InputError(f"--patience is {patience:g} s; it must be above 0 and at most 3600")
        screen = console(stderr=True)
        report = run_suite(
            HttpTarget(url, os.environ.get("EISA_TOKEN"), patience_s=patience),
            clauses=clause or (),
            patience_s=patience,
            consent=lambda: yes or _ask(),
            on_outcome=lambda each: screen.print(each.verdict[0].replace("p", "."), end="", style=STYLES[each.verdict]),
        )
        screen.print()
    if as_json:
        print_json(report.to_dict())
    else:
        _print_report(report)
    raise typer.Exit(EXIT_STATUS["succeeded" if report.conforms else "failed"])


@commands.command()
def schema(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help=", ".join(SCHEMAS))] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write it, or with no NAME all, to files.")] = None,
) -> None:
    """Print the JSON Schema of a message or a file, or list those that there are."""
    from eisa.conformance.schemas import json_schema
    from eisa.isa.base import suggest
    from eisa.isa.errors import InputError

    if name is None and out is None:
        print("\n".join(SCHEMAS))
        return
    with guarded():
        if name is not None and name not in SCHEMAS:
            raise InputError(f"there is no schema {name!r}; {suggest(name, SCHEMAS)}")
        texts = {}
        for each in [name] if name else SCHEMAS:
            module, model = SCHEMAS[each].split(":")
            texts[f"{each}.schema.json"] = json.dumps(json_schema(getattr(import_module(module), model)), indent=2)
        if out is not None:
            _write_schemas(out, texts)
    print(*(texts.values() if out is None else (out / file for file in texts)), sep="\n")


def _write_schemas(folder: Path, texts: dict[str, str]) -> None:
    """Writes the files, replacing only earlier schemas of the same messages. If any is another, it writes none."""
    from eisa._util.documents.writer import write_whole, writing
    from eisa.isa.errors import Code, InputError

    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            if (file := folder / name).exists() and _title(file.read_bytes()) != _title(text.encode()):
                cause = "is not a schema that eisa wrote; move it, or name another folder"
                raise InputError(cause, code=Code.FILE, file=file)
    for name, text in texts.items():
        write_whole(folder / name, f"{text}\n".encode())


def _title(content: bytes) -> object:
    """The title of a JSON Schema, or of the definition that it refers to. False for anything else."""
    try:
        schema = json.loads(content)
        return schema["$schema"], schema.get("title") or schema["$ref"]
    except (ValueError, LookupError, TypeError):
        return False


def _ask() -> bool:
    screen = console(stderr=True)
    screen.print("This robot is no simulation. The suite will move its arm, and lift an object and put it back.")
    screen.print("Is its workspace clear, and an emergency stop at hand? [y/N] (--yes skips this) ", end="")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _print_report(report: "Report") -> None:
    screen = console()
    table = Table("clause", "", box=None, header_style="dim", pad_edge=False)
    for verdict in STYLES:
        table.add_column(verdict, justify="right")
    for row in report.by_clause():
        table.add_row(row["clause"], row["title"], *(Text(str(row[key] or ""), style) for key, style in STYLES.items()))
    screen.print(table)
    for case in (*report.having("skipped"), *report.having("failed")):
        print_lines([Line(case.verdict, f"{case.clause} {case.case}: {case.reason}", STYLES[case.verdict])])
    counts = ", ".join(f"{sum(row[key] for row in report.by_clause())} {key}" for key in STYLES)
    word, style = ("conforms", "bold green") if report.conforms else ("does not conform", "bold red")
    screen.print(Text.assemble((f"{word}: ", style), plain(f"{report.robot_id}: {counts}")))
