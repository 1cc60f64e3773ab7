"""What a run returns, and what `result.json` holds."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, JsonValue, PrivateAttr

from eisa.isa.base import Model
from eisa.isa.errors import Code, Error, InputError
from eisa.isa.events import Evidence, Result, State
from eisa.isa.world import Pose

Status = Literal["succeeded", "projected", "failed", "refused", "compiled"]
Verdict = tuple[Status, Error | None]
ReportWriter = Callable[[dict[str, Any], str | os.PathLike[str] | None], Path]  # of a result's data, to a file


class CheckResult(Model):
    """An effect check, a post-policy, a validator or the final check."""

    node_id: str
    label: str
    state: State
    error: Error | None = None
    evidence: tuple[Evidence, ...] = ()


class CallResult(Model):
    """The outcome of one call. `state` is that of its motion, and `effect_check` says whether it had its effect."""

    index: int
    label: str
    state: State
    error: Error | None = None
    node_ids: tuple[str, ...]
    effect_check: CheckResult | None = None


class SegmentResult(Model):
    """The outcome of one segment, with the latest attempt at each of its steps."""

    index: int
    id: str
    name: str
    state: State
    calls: tuple[CallResult, ...]
    post_policies: tuple[CheckResult, ...]
    validators: tuple[CheckResult, ...]


class Recovery(Model):
    """One workflow recovery. Its instructions' node ids begin with `recovery<number>.`.

    `cause` is the failure that it answers, at `time_s`. `error` is what ended it, if it did not finish the task.
    """

    number: int
    time_s: float
    cause: Error
    error: Error | None = None


class Score(Model):
    """One of the goals by which a whole-task policy is judged. `met_s` is when it was met, if it was."""

    label: str
    met_s: float | None
    evidence: tuple[Evidence, ...]


class Word(Model):
    """A phrase of a sentence, and the goal or constraint that it became."""

    phrase: str
    honoured_by: str


class RunResult(Model):
    """The outcome of a run. `error` is the failure that nothing recovered from. A remote `seed` is not known.

    `segments` have each step's latest attempt. `instructions` have all, graph by graph and in each graph's order.
    A sentence also has its `goals`, how its `words` were honored, and the `program` that was planned for them.
    A run by an agent has `scores`.
    """

    format_version: Literal[1] = 1
    status: Status
    error: Error | None
    sim_time_s: float
    task: str
    scene: str
    robot: str
    seed: int | None
    versions: dict[str, str]
    digests: dict[str, str]
    goals: list[list[str]] | None = None
    words: tuple[Word, ...] = ()
    program: dict[str, JsonValue] | None = None
    segments: tuple[SegmentResult, ...] = ()
    final_check: CheckResult | None = None
    scores: tuple[Score, ...] = ()
    objects: dict[str, Pose] = Field(default_factory=dict)
    disturbances: tuple[dict[str, JsonValue], ...] = ()
    recoveries: tuple[Recovery, ...] = ()
    instructions: tuple[Result, ...] = ()

    _report_writer: ReportWriter | None = PrivateAttr(None)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data: what `--json` prints."""
        return self.model_dump(mode="json")

    def write_report(self, file: str | os.PathLike[str] | None = None) -> Path:
        """Writes the offline HTML report, by default into the run's folder, and returns its path."""
        if self._report_writer is None:
            raise InputError("only the result that a local `eisa.run` returned has the motion to show", code=Code.FILE)
        return self._report_writer(self.to_dict(), file)

    def __repr_args__(self) -> list[tuple[str, Any]]:
        """Only the main fields, since the whole would fill many screens."""
        return [(key, getattr(self, key)) for key in ("status", "error", "task", "robot", "seed", "sim_time_s")]
