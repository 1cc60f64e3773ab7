"""The outcomes of generated problems, by family."""

from collections import Counter
from typing import Any, Literal, Self

from eisa.bench.awkward.problems import FAMILIES, Problem
from eisa.bench.outcome import STATUSES, Outcome
from eisa.isa.base import Model

HEADINGS = ("family", *STATUSES, "causes")


class Episode(Outcome):
    """The outcome of one generated problem. `sentence` is None where the task was a program."""

    family: str
    robot: str
    sentence: str | None

    @classmethod
    def of(cls, problem: Problem, outcome: Outcome) -> Self:
        """The outcome, labeled with its problem's family, robot and sentence."""
        sentence = problem.sentence if problem.spoken else None
        return cls(family=problem.family, robot=problem.robot, sentence=sentence, **outcome.model_dump())


class Tally(Model):
    """The outcomes of a run of generated problems."""

    format_version: Literal[1] = 1
    versions: dict[str, str]
    perception: str | None
    episodes: tuple[Episode, ...]

    @property
    def false_successes(self) -> list[Episode]:
        """The episodes whose claimed success the physics contradicts."""
        return [episode for episode in self.episodes if episode.status == "false"]

    def rows(self) -> list[tuple[str, ...]]:
        """A row under `HEADINGS` for episode family that was run."""
        rows = []
        for family in FAMILIES:
            if own := [episode for episode in self.episodes if episode.family == family]:
                statuses = Counter[str](episode.status for episode in own)
                causes = Counter(episode.code for episode in own if episode.code and episode.status != "false")
                listed = ", ".join(f"{count} {code}" for code, count in causes.most_common())
                rows.append((family, *(str(statuses[status]) for status in STATUSES), listed))
        return rows

    def headline(self) -> str:
        """The totals in one line."""
        succeeded = sum(episode.status == "succeeded" for episode in self.episodes)
        count = len(self.episodes)
        share = f"{succeeded} of {count} episodes succeeded ({succeeded / count:.1%})"
        seeds = f"seeds {self.episodes[0].seed} to {self.episodes[-1].seed}"
        return f"{share}, on {seeds}; {len(self.false_successes)} false successes"

    def to_dict(self) -> dict[str, Any]:
        """The contents of `awkward.json`: the count of episode status, and the fields."""
        counts = Counter[str](episode.status for episode in self.episodes)
        return {status: counts[status] for status in STATUSES} | self.model_dump(mode="json")
