"""Finds a robot by its bundled name or its path."""

from functools import cache
from pathlib import Path

from eisa._util.documents import read_document
from eisa._util.documents.loader_versions import LOADER_VERSION
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError
from eisa.robots.embodiment import Embodiment, Robot


@cache
def bundled_robots() -> dict[str, Path]:
    """The file of each bundled robot, by name."""
    return {file.stem: file for file in sorted((Path(__file__).parent / "bundled").glob("*.yaml"))}


def installed_robots() -> list[str]:
    """The names of the bundled robots whose models are installed."""
    return [name for name in bundled_robots() if not load_robot(name).body.installer]


def load_robot(robot: str | Path, loader_version: int = LOADER_VERSION) -> Robot:
    """Reads a robot by its bundled name or its path. Raises `InputError` for a bad file."""
    bundled = bundled_robots()
    if isinstance(robot, str) and robot in bundled:
        return _bundled(bundled[robot], loader_version)
    if not Path(robot).suffix:
        raise InputError(f"there is no robot {str(robot)!r}; {suggest(str(robot), bundled)}", code=Code.UNKNOWN_NAME)
    if Path(robot).suffix.lower() in (".xml", ".urdf"):
        cause = "is a robot's model, and not its YAML file; make that with `eisa robots add`, and give it instead"
        raise InputError(cause, file=Path(robot))
    return _read(Path(robot), loader_version)


def _read(file: Path, loader_version: int) -> Robot:
    document = read_document(file)
    return Robot(document.parse(Embodiment), document, loader_version)


_bundled = cache(_read)
