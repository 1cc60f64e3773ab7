"""Finds the bundled tasks, without loading their scenes."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from eisa._util.documents import read_document


@dataclass(frozen=True)
class BundledTask:
    """A bundled task's name, and the files of its program and scene."""

    name: str
    program: Path
    scene: Path

    @property
    def defaults(self) -> Path:
        """The file in which it may state the options that it runs with, such as `perception`."""
        return self.program.with_name("defaults.yaml")

    @cached_property
    def description(self) -> str:
        """The program's instruction."""
        return str(read_document(self.program).data["instruction"])


@cache
def bundled_tasks() -> dict[str, BundledTask]:
    """The bundled tasks, by name."""
    programs = sorted(Path(__file__).parent.glob("*/program.yaml"))
    return {each.parent.name: BundledTask(each.parent.name, each, each.with_name("env.yaml")) for each in programs}
