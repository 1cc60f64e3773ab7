"""What a run of the suite found."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any, Literal

from eisa.conformance.case import CLAUSES

Verdict = Literal["passed", "failed", "skipped"]
VERDICTS: tuple[Verdict, ...] = ("passed", "failed", "skipped")


@dataclass(frozen=True)
class Outcome:
    """The verdict on one case, with the reason if it did not pass."""

    clause: str
    case: str
    verdict: Verdict
    reason: str = ""


@dataclass(frozen=True)
class Report:
    """The outcomes of all the cases on one robot."""

    robot_id: str
    outcomes: tuple[Outcome, ...]

    @property
    def conforms(self) -> bool:
        """Whether no case failed and at least one passed."""
        return bool(self.having("passed")) and not self.having("failed")

    def having(self, verdict: Verdict) -> list[Outcome]:
        """The outcomes with this verdict."""
        return [outcome for outcome in self.outcomes if outcome.verdict == verdict]

    def by_clause(self) -> list[dict[str, Any]]:
        """For each clause that had a case, its title and the count of each verdict."""
        counts = Counter((outcome.clause, outcome.verdict) for outcome in self.outcomes)
        return [
            {"clause": clause, "title": title, **{verdict: counts[clause, verdict] for verdict in VERDICTS}}
            for clause, title in CLAUSES.items()
            if any(counts[clause, verdict] for verdict in VERDICTS)
        ]

    def to_dict(self) -> dict[str, Any]:
        """The report as `eisa conformance --json` prints it."""
        return {
            "conforms": self.conforms,
            "robot_id": self.robot_id,
            "clauses": self.by_clause(),
            "cases": [asdict(outcome) for outcome in self.outcomes],
        }
