"""A predicate over time: composition in three-valued logic, and `hold_for`."""

from typing import NamedTuple

from eisa.executor.predicates.evaluate import PredicateEvaluator, claim
from eisa.executor.predicates.measurement import at_least
from eisa.isa.events import Evidence, Truth
from eisa.isa.predicates import AllOf, AnyOf, Condition, Not

ORDER: tuple[Truth, ...] = ("false", "unknown", "true")


class Verdict(NamedTuple):
    """A predicate's truth and evidence. `pending` marks an unknown that only awaits the end of a `hold_for`."""

    truth: Truth
    evidence: tuple[Evidence, ...]
    pending: bool = False

    @property
    def broken(self) -> bool:
        """Whether something that must hold throughout has to be taken as not holding."""
        return self.truth != "true" and not self.pending

    def __str__(self) -> str:
        return "; ".join(str(item) for item in self.evidence if item.truth != "true" or self.truth == "true")


class TemporalPredicate:
    """A predicate, simple or composite, that is followed from tick to tick."""

    def __init__(self, predicate: Condition, evaluator: PredicateEvaluator) -> None:
        self._predicate = predicate
        self._evaluator = evaluator
        self._true_since_s: float | None = None
        self._looked_s = evaluator.world.time_s
        parts = predicate.of if isinstance(predicate, AllOf | AnyOf) else ()
        parts = (predicate.of,) if isinstance(predicate, Not) else parts
        self._parts = [TemporalPredicate(part, evaluator) for part in parts]
        self._claim = "" if parts else claim(predicate)
        self.needs_s: float = predicate.hold_for + max((part.needs_s for part in self._parts), default=0)

    def look(self) -> Verdict:
        """The verdict now. Call it once a tick: a tick that is missed restarts `hold_for`."""
        verdict = self._now()
        world = self._evaluator.world
        hold_s = self._predicate.hold_for
        if not hold_s:
            return verdict
        if verdict.truth != "true" or world.time_s - self._looked_s > 1.5 * world.info.period_s:
            self._true_since_s = None
        self._looked_s = world.time_s
        if verdict.truth != "true":
            return verdict
        if self._true_since_s is None:
            self._true_since_s = world.time_s
        held = at_least("true for", round(world.time_s - self._true_since_s, 9), hold_s, "s")
        truth: Truth = "true" if held.met else "unknown"
        evidence = tuple(
            each.model_copy(update={"truth": truth, "measurements": (*each.measurements, held)})
            for each in verdict.evidence
        )
        return Verdict(truth, evidence, not held.met)

    def _now(self) -> Verdict:
        if not self._parts:
            evidence = self._evaluator.evidence(self._predicate, self._claim)
            return Verdict(evidence.truth, (evidence,))
        verdicts = [part.look() for part in self._parts]
        if isinstance(self._predicate, Not):
            (inner,) = verdicts
            return Verdict(_opposite(inner.truth), tuple(map(_negated, inner.evidence)), inner.pending)
        every = isinstance(self._predicate, AllOf)
        truth = (min if every else max)((verdict.truth for verdict in verdicts), key=ORDER.index)
        deciding = [verdict for verdict in verdicts if verdict.truth == truth]
        pending = (all if every else any)(verdict.pending for verdict in deciding)
        cited = verdicts if every else deciding
        return Verdict(truth, tuple(item for verdict in cited for item in verdict.evidence), pending)


def _opposite(truth: Truth) -> Truth:
    return ORDER[2 - ORDER.index(truth)]


def _negated(evidence: Evidence) -> Evidence:
    truth = _opposite(evidence.truth)
    measurements = tuple(
        each.model_copy(update={"required": "", "met": truth == "true"}) for each in evidence.measurements
    )
    return Evidence(claim=f"not {evidence.claim}", truth=truth, source=evidence.source, measurements=measurements)
