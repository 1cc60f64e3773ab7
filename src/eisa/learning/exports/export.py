"""`eisa.export`: a dataset or a trace in another tool's format."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from eisa.api.command_result import CommandResult
from eisa.api.config import File, RunConfig
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError
from eisa.learning.datasets import Progress, is_dataset
from eisa.learning.exports.staging import staged


class Written(NamedTuple):
    """What a format's writer wrote. `notes` tell the user what the format could not hold as it was."""

    episodes: int
    frames: int
    notes: tuple[str, ...] = ()


class Format(NamedTuple):
    """A format. Its `module` has a `write(source, out, on_progress) -> Written`, and is imported when it is used."""

    module: str
    is_folder: bool


FORMATS = {
    "lerobot-v2.1": Format("eisa.learning.exports.lerobot_v2", is_folder=True),
    "lerobot-v3": Format("eisa.learning.exports.lerobot_v3", is_folder=True),
    "robomimic": Format("eisa.learning.exports.robomimic", is_folder=False),
    "libero": Format("eisa.learning.exports.libero", is_folder=False),
    "mcap": Format("eisa.learning.exports.mcap", is_folder=False),
}


class ExportOptions(RunConfig):
    """The validated arguments of `export`."""

    source: File
    format: str
    out: File


class Exported(CommandResult):
    """What `export` returns. A trace is one episode, with a frame for each tick."""

    format: str
    path: Path
    episodes: int
    frames: int
    notes: tuple[str, ...]


def export(source: str | Path, *, format: str, out: str | Path, on_progress: Progress | None = None) -> Exported:
    """Writes a copy of a dataset, or of a run's trace, in another format. It appears whole or not at all.

    Raises `InputError` for bad input, and if `out` exists and is not an empty folder.

    Args:
        source: A dataset's folder. For `mcap`, a run's folder or a trace.
        format: One of `FORMATS`.
        out: The new file or folder.
        on_progress: Called with `exporting`, the episodes done, and the episodes to do.
    """
    given = ExportOptions.given(source=source, format=format, out=out)
    if not (kind := FORMATS.get(given.format)):
        raise InputError(f"there is no format {format!r}; {suggest(given.format, FORMATS)}", code=Code.UNKNOWN_NAME)
    if is_dataset(given.source) and Path(os.path.realpath(given.out)).is_relative_to(os.path.realpath(given.source)):
        raise InputError("is inside the dataset; name a place outside it", code=Code.FILE, file=given.out)
    write: Callable[[Path, Path, Progress], Written] = import_module(kind.module).write
    with staged(given.out, is_folder=kind.is_folder) as partial:
        written = write(given.source, partial, on_progress or (lambda *_: None))
    return Exported(format=given.format, path=given.out, **written._asdict())
