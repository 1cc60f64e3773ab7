"""The benchmark's figures."""

import statistics
from collections import Counter
from typing import Any, Literal

from scipy.stats import binomtest

from eisa.bench.outcome import Outcome
from eisa.isa.base import Model


class Cell(Model):
    """One task on one robot. `impossible` is the physical reason, listed beforehand, why it must be refused."""

    task: str
    robot: str
    impossible: str | None
    outcomes: tuple[Outcome, ...]

    def count(self, status: str) -> int:
        return sum(each.status == status for each in self.outcomes)

    @property
    def rate(self) -> float:
        return self.count("succeeded") / len(self.outcomes)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        low, high = binomtest(self.count("succeeded"), len(self.outcomes)).proportion_ci(method="wilson")
        return float(low), float(high)

    @property
    def causes(self) -> dict[str, int]:
        return dict(Counter(each.code for each in self.outcomes if each.code).most_common())

    @property
    def sim_time_s(self) -> float | None:
        """This and `overhead` are medians over the successes, the latter of every fifth seed."""
        return _median([each.sim_time_s for each in self.outcomes if each.status == "succeeded"])

    @property
    def overhead(self) -> float | None:
        """CPU time over that of the same episode's bare physics."""
        return _median([each.cpu_s / each.bare_cpu_s for each in self.outcomes if each.bare_cpu_s])

    def to_dict(self) -> dict[str, Any]:
        counts = {status: self.count(status) for status in ("succeeded", "refused", "failed", "false")}
        figures = {key: getattr(self, key) for key in ("interval", "causes", "sim_time_s", "overhead")}
        return {"task": self.task, "robot": self.robot, **counts, **figures, **self.model_dump(mode="json")}


class Matrix(Model):
    """`conditions` are the options that each episode ran with."""

    format_version: Literal[1] = 1
    versions: dict[str, str]
    first_seed: int
    seeds: int
    conditions: dict[str, Any]
    cells: tuple[Cell, ...]

    @property
    def possible(self) -> list[Cell]:
        return [cell for cell in self.cells if not cell.impossible]

    @property
    def false_successes(self) -> int:
        return sum(cell.count("false") for cell in self.cells)

    @property
    def mean_rate(self) -> float | None:
        """Over the pairings that are possible, where a refusal counts as a failure."""
        return statistics.fmean(cell.rate for cell in self.possible) if self.possible else None

    def to_dict(self) -> dict[str, Any]:
        figures = {"mean_rate": self.mean_rate, "false_successes": self.false_successes}
        return self.model_dump(mode="json", exclude={"cells"}) | figures | {"cells": [c.to_dict() for c in self.cells]}


def _median(values: list[float]) -> float | None:
    return statistics.median(values) if values else None
