"""What a run of the suite found."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any, Literal

from eisa.conformance.case import CLAUSES

Verdict = Literal["passed", "failed", "skipped"]
VERDICTS: tuple[Verdict, ...] = ("passed", "failed", "skipped")


@dataclass(frozen=True)
class Outcome:
    clause: str
    case: str
    verdict: Verdict
    reason: str = ""


@dataclass(frozen=True)
class Report:
    robot_id: str
    outcomes: tuple[Outcome, ...]

    @property
    def conforms(self) -> bool:
        """A run that skipped everything has shown nothing."""
        return bool(self.having("passed")) and not self.having("failed")

    def having(self, verdict: Verdict) -> list[Outcome]:
        return [each for each in self.outcomes if each.verdict == verdict]

    def by_clause(self) -> list[dict[str, Any]]:
        counts = Counter((each.clause, each.verdict) for each in self.outcomes)
        return [
            {"clause": clause, "title": title, **{verdict: counts[clause, verdict] for verdict in VERDICTS}}
            for clause, title in CLAUSES.items()
            if any(counts[clause, verdict] for verdict in VERDICTS)
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "conforms": self.conforms,
            "robot_id": self.robot_id,
            "clauses": self.by_clause(),
            "cases": [asdict(each) for each in self.outcomes],
        }
