"""`eisa.add_robot`: from a model to a robot's file."""

import os
from importlib import metadata
from pathlib import Path

from eisa._util.documents.document import json_path
from eisa._util.documents.writer import writing
from eisa.api.command_result import CommandResult
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError
from eisa.robot_import import RobotDraft, UnfinishedImportError, import_robot
from eisa.robots.description import ModelFile


class Added(CommandResult):
    """What `add_robot` returns. `guesses` gives the reason for each setting that the model does not state."""

    robot: str
    file: Path
    guesses: dict[str, str]


def add_robot(
    model: str | Path, *, gripper: str | Path | None = None, name: str | None = None, out: str | Path | None = None
) -> Added:
    """Writes a robot's file, by default `<name>.yaml`, and never over one that exists. Raises `InputError`.

    `model` and `gripper` are URDF or MJCF files, or `PACKAGE:FILE` for one in an installed package. An arm with no
    gripper gets a Robotiq 2F-85. The name is by default that of `out`, or else of the model's file. If an arm is
    found but cannot be measured, the error comes after the file is written, marked `unfinished`.
    """
    name = name or Path(out or str(model).rpartition(":")[2]).stem
    file = Path(out or f"{name}.yaml")
    if file.suffix.lower() not in (".yaml", ".yml"):
        raise InputError("is to be a robot's file, so its name must end in .yaml", code=Code.FILE, file=file)
    if os.path.lexists(file):
        raise InputError("exists already; give --out another file", code=Code.FILE, file=file)
    with writing(file):
        folder = file.parent.resolve(strict=True)
    hand = _source(gripper, folder) if gripper else None
    try:
        sheet = import_robot(name, _source(model, folder), hand, folder / file.name, may_move=True)
    except UnfinishedImportError as error:
        _write(error.sheet, file)
        raise InputError(f"is written, but {error.cause}", code=Code.FILE, file=file) from None
    _write(sheet, file)
    guesses = {json_path(location).removeprefix("$."): reason for location, reason in sheet.guesses.items()}
    return Added(robot=name, file=file, guesses=guesses)


def _write(sheet: RobotDraft, file: Path) -> None:
    text = sheet.text()
    with writing(file):
        stream = file.open("x", encoding="utf-8")
        try:
            with stream:
                stream.write(text)
        except OSError:
            file.unlink()  # half a file would pass for a robot, and bar the next try
            raise


def _source(given: str | Path, folder: Path) -> ModelFile:
    package, colon, ending = str(given).partition(":")
    if not colon or not package or os.path.lexists(given):
        return ModelFile(path=os.path.relpath(Path(given).parent.resolve() / Path(given).name, folder))
    if installer := ModelFile(package=package, path=".").installer:
        raise InputError(f"{given} is no file, and {package} is not installed; run: {installer}", code=Code.FILE)
    models = [each.as_posix() for each in metadata.files(package) or () if each.suffix in (".urdf", ".xml")]
    match [each for each in models if f"/{each}".endswith(f"/{ending}")]:
        case [path]:
            return ModelFile(package=package, path=path)
        case []:
            cause = f"{package} has no model {ending!r}; {suggest(ending, (Path(each).name for each in models))}"
        case several:
            cause = f"{package} has {len(several)} such models; give more of the path: {', '.join(several[:3])}"
    raise InputError(cause, code=Code.UNKNOWN_NAME)
