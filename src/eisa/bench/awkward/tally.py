"""The outcomes of generated problems, by family."""

from collections import Counter
from typing import Any, Literal, Self

from eisa.bench.awkward.problems import FAMILIES, Problem
from eisa.bench.outcome import Outcome
from eisa.isa.base import Model

STATUSES = ("succeeded", "refused", "failed", "false")
HEADINGS = ("family", *STATUSES, "causes")


class Episode(Outcome):
    """`sentence` is None where the task was a program."""

    family: str
    robot: str
    sentence: str | None

    @classmethod
    def of(cls, problem: Problem, outcome: Outcome) -> Self:
        sentence = problem.sentence if problem.spoken else None
        return cls(family=problem.family, robot=problem.robot, sentence=sentence, **outcome.model_dump())


class Tally(Model):
    format_version: Literal[1] = 1
    versions: dict[str, str]
    perception: str | None
    episodes: tuple[Episode, ...]

    @property
    def false_successes(self) -> list[Episode]:
        return [each for each in self.episodes if each.status == "false"]

    def rows(self) -> list[tuple[str, ...]]:
        """A row under `HEADINGS` for each family that was run."""
        rows = []
        for family in FAMILIES:
            if own := [each for each in self.episodes if each.family == family]:
                statuses = Counter[str](each.status for each in own)
                causes = Counter(each.code for each in own if each.code and each.status != "false")
                listed = ", ".join(f"{count} {code}" for code, count in causes.most_common())
                rows.append((family, *(str(statuses[status]) for status in STATUSES), listed))
        return rows

    def headline(self) -> str:
        succeeded = sum(each.status == "succeeded" for each in self.episodes)
        count = len(self.episodes)
        share = f"{succeeded} of {count} episodes succeeded ({succeeded / count:.1%})"
        seeds = f"seeds {self.episodes[0].seed} to {self.episodes[-1].seed}"
        return f"{share}, on {seeds}; {len(self.false_successes)} false successes"

    def to_dict(self) -> dict[str, Any]:
        counts = Counter[str](each.status for each in self.episodes)
        return {status: counts[status] for status in STATUSES} | self.model_dump(mode="json")
