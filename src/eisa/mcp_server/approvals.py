"""Plans that wait for a person. They pass through a folder, which the agent's tools cannot reach."""

import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from eisa._util.documents import read_document
from eisa._util.documents.writer import writing
from eisa.api.task import GRAPH_LIMITS
from eisa.isa.errors import Code, Failure
from eisa.isa.graph import ActionGraph

PATIENCE_S = 600.0
POLL_S = 0.05


@dataclass(frozen=True)
class Approvals:
    """The folder of waiting plans. Each is named by its digest, so a yes is for that plan only, and for once."""

    folder: Path

    def open(self) -> None:
        """Makes the folder."""
        with writing(self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def await_yes(self, graph: ActionGraph, given_up: Callable[[], bool]) -> None:
        """Waits for a person to approve the plan. Raises `Failure` if none does."""
        plan, yes, no = (self._file(graph, suffix) for suffix in (".json", ".yes", ".no"))
        try:
            with writing(self.folder):
                draft = plan.with_suffix(".draft")
                draft.write_text(json.dumps(graph.to_wire(brief=True)), encoding="utf-8")
                draft.replace(plan)
            end_s = time.monotonic() + PATIENCE_S
            while not yes.exists():
                if given_up():
                    raise Failure(Code.HALTED, "it was stopped while it awaited approval")
                if no.exists() or time.monotonic() > end_s:
                    why = "a person declined it" if no.exists() else "nobody approved it in time"
                    raise Failure(Code.UNCONFIRMED, f"the plan did not run: {why}")
                time.sleep(POLL_S)
        finally:
            for file in (plan, yes, no):
                file.unlink(missing_ok=True)

    def waiting(self) -> list[ActionGraph]:
        """The plans that wait, the oldest first."""
        with writing(self.folder):
            files = sorted(self.folder.glob("*.json"), key=os.path.getmtime)
        return [read_document(file, GRAPH_LIMITS).parse(ActionGraph) for file in files]

    def answer(self, graph: ActionGraph, *, yes: bool) -> bool:
        """Approves or declines a plan. False if it no longer waits."""
        if waits := self._file(graph, ".json").exists():
            with writing(self.folder):
                self._file(graph, ".yes" if yes else ".no").touch()
        return waits

    def _file(self, graph: ActionGraph, suffix: str) -> Path:
        return self.folder / (graph.digest().removeprefix("sha256:") + suffix)
