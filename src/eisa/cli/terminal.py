"""Terminal output for every command: escaped text, clean standard output, and the exit status."""

import ctypes
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import NamedTuple

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

EXIT_STATUS = {
    "succeeded": 0,
    "projected": 0,
    "compiled": 0,
    "failed": 1,
    "invalid": 2,
    "refused": 3,
    "interrupted": 130,
}
STDOUT = 1
STDERR = 2


def console(*, stderr: bool = False) -> Console:
    """A console for standard output or standard error, with markup turned off."""
    stream = sys.stderr if stderr else sys.stdout
    if reconfigure := getattr(stream, "reconfigure", None):
        reconfigure(errors="replace")  # a terminal that knows only ASCII
    return Console(file=stream, markup=False, emoji=False, highlight=False, width=None if stream.isatty() else 120)


def plain(text: object, style: str = "") -> Text:
    """Text with its control characters escaped, or a name in a file could rewrite the screen."""
    return Text("".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text)), style)


def print_text(text: object, style: str = "", *, stderr: bool = False) -> None:
    """Prints one line of escaped text, without wrapping it."""
    console(stderr=stderr).print(plain(text, style), soft_wrap=True)


def print_json(data: object) -> None:
    """Prints data as indented JSON."""
    print(json.dumps(data, indent=2))


class Line(NamedTuple):
    """A line of output, printed as `heading: text`. `style` is the heading's."""

    heading: str
    text: str
    style: str = "bold"


def print_lines(lines: Iterable[Line]) -> None:
    """Prints each line with its heading."""
    for heading, text, style in lines:
        console().print(Text.assemble(plain(f"{heading}: ", style), plain(text)), soft_wrap=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a table in which only the last column wraps."""
    table = Table(*headings, box=None, header_style="dim", pad_edge=False)
    table.columns[0].style = "bold"
    for column in table.columns[:-1]:
        column.no_wrap = True
    table.columns[-1].overflow = "fold"
    for row in rows:
        table.add_row(*map(plain, row))
    console().print(table)


@contextmanager
def guarded(as_json: bool = False) -> Iterator[None]:
    """Wraps a command's work: keeps standard output clean, and turns a user's error into a message and a status."""
    from eisa._util.extras import checked_gl_backend
    from eisa.isa.errors import Failure, InputError

    try:
        with _stdout_to_stderr(), checked_gl_backend():
            yield
    except (InputError, Failure) as fault:
        status, word = ("invalid", "error") if isinstance(fault, InputError) else ("refused", "refused")
        first, *rest = fault.error.message.strip().split("\n")  # MuJoCo's messages run to several lines
        message = Text.assemble((f"{word}: ", "bold red"), plain(first), (f" [{fault.error.code}]", "dim"))
        console(stderr=True).print(Text("\n  ").join([message, *map(plain, rest)]), soft_wrap=True)
        if as_json:
            print_json({"status": status, "error": fault.error.model_dump(mode="json"), "sim_time_s": 0})
        raise typer.Exit(EXIT_STATUS[status]) from None
    except KeyboardInterrupt:
        console(stderr=True).print("interrupted")
        raise typer.Exit(EXIT_STATUS["interrupted"]) from None


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Native libraries write to the descriptor itself, through a buffer of their own."""
    sys.stdout.flush()
    saved = os.dup(STDOUT)
    os.dup2(STDERR, STDOUT)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        if os.name == "posix":
            ctypes.CDLL(None).fflush(None)
        os.dup2(saved, STDOUT)
        os.close(saved)
