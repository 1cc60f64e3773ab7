"""The benchmark's results, for each task on each robot."""

import statistics
from collections import Counter
from typing import Any, Literal

from scipy.stats import binomtest

from eisa.bench.outcome import STATUSES, Outcome
from eisa.isa.base import Model


class Cell(Model):
    """One task on one robot. `impossible` is the physical reason, listed beforehand, why it must be refused."""

    task: str
    robot: str
    impossible: str | None
    outcomes: tuple[Outcome, ...]

    def count(self, status: str) -> int:
        """How many episodes ended with this status."""
        return sum(outcome.status == status for outcome in self.outcomes)

    @property
    def rate(self) -> float:
        """The share of episodes that succeeded."""
        return self.count("succeeded") / len(self.outcomes)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Wilson score interval of the success rate."""
        low, high = binomtest(self.count("succeeded"), len(self.outcomes)).proportion_ci(method="wilson")
        return float(low), float(high)

    @property
    def causes(self) -> dict[str, int]:
        """How often each error code occurred, the commonest first."""
        return dict(Counter(outcome.code for outcome in self.outcomes if outcome.code).most_common())

    @property
    def sim_time_s(self) -> float | None:
        """The median simulated time of the successes."""
        return _median([outcome.sim_time_s for outcome in self.outcomes if outcome.status == "succeeded"])

    @property
    def overhead(self) -> float | None:
        """The median ratio of CPU time to that of the bare physics, over the successes of every fifth seed."""
        return _median([outcome.cpu_s / outcome.bare_cpu_s for outcome in self.outcomes if outcome.bare_cpu_s])

    def to_dict(self) -> dict[str, Any]:
        """The fields, the counts and the statistics, as JSON data."""
        counts = {status: self.count(status) for status in STATUSES}
        derived = {key: getattr(self, key) for key in ("interval", "causes", "sim_time_s", "overhead")}
        return {"task": self.task, "robot": self.robot, **counts, **derived, **self.model_dump(mode="json")}


class Matrix(Model):
    """The results of a benchmark. `conditions` are the options that each episode ran with."""

    format_version: Literal[1] = 1
    versions: dict[str, str]
    first_seed: int
    seeds: int
    conditions: dict[str, Any]
    cells: tuple[Cell, ...]

    @property
    def possible(self) -> list[Cell]:
        """The cells that are not listed as impossible."""
        return [cell for cell in self.cells if not cell.impossible]

    @property
    def false_successes(self) -> int:
        """How many claimed successes the physics contradicts."""
        return sum(cell.count("false") for cell in self.cells)

    @property
    def mean_rate(self) -> float | None:
        """The mean success rate of the possible cells, in which a refusal counts as a failure."""
        return statistics.fmean(cell.rate for cell in self.possible) if self.possible else None

    def to_dict(self) -> dict[str, Any]:
        """The contents of `bench.json`."""
        derived = {"mean_rate": self.mean_rate, "false_successes": self.false_successes}
        return self.model_dump(mode="json", exclude={"cells"}) | derived | {"cells": [c.to_dict() for c in self.cells]}


def _median(values: list[float]) -> float | None:
    return statistics.median(values) if values else None
