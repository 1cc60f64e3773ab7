"""The run folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eisa.isa.errors import Code, InputError

RESULT, GRAPH, TRACE, REPORT, PHYSICS = "result.json", "graph.json", "trace.mcap", "report.html", "physics"
OWN_FILES = (RESULT, GRAPH, TRACE, REPORT, f"{PHYSICS}/model.mjb", f"{PHYSICS}/run.npz")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror or error}", code=Code.FILE, file=path) from None


@dataclass(frozen=True)
class RunFolder:
    """Refuses a folder in use at once, but changes nothing until `clear`, so that bad input costs no earlier run."""

    path: Path
    overwrite: bool

    def __post_init__(self) -> None:
        with writing(self.path):
            used = self.path.exists() and any(self.path.iterdir())
        if used and not self.overwrite:
            raise InputError("is not empty; name another folder, or pass --overwrite", code=Code.FILE, file=self.path)

    def clear(self) -> None:
        """Removes all of an earlier run, so that none of it can pass for this one's."""
        with writing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            for name in OWN_FILES:
                (self.path / name).unlink(missing_ok=True)
            if (physics := self.path / PHYSICS).is_dir() and not any(physics.iterdir()):
                physics.rmdir()

    def write_json(self, name: str, data: dict[str, Any]) -> None:
        with writing(self.path / name):
            (self.path / name).write_text(json.dumps(data, indent=2) + "\n", encoding="utf-8")
