"""Runs the cases one at a time, and puts things back after each."""

from collections.abc import Callable, Collection, Iterator

from eisa.conformance import cases  # noqa: F401  (importing them registers them)
from eisa.conformance.case import CASES, CLAUSES, Case
from eisa.conformance.client import Probe
from eisa.conformance.report import Outcome, Report, Verdict
from eisa.conformance.target import Target
from eisa.conformance.verdicts import Skip, Violation
from eisa.isa.base import suggest
from eisa.isa.errors import InputError

# What comes of reading raw JSON that has another form.
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)
MAX_OVERDUE = 3


def run_suite(
    target: Target,
    *,
    clauses: Collection[str] = (),
    patience_s: float = 60,
    consent: Callable[[], bool] = lambda: False,
    on_outcome: Callable[[Outcome], None] = lambda outcome: None,
) -> Report:
    """Runs the cases of `clauses`, by default all, and then every audit. No one wait is longer than `patience_s`.

    The robot will move, so `consent` is asked unless the profile says simulation. Raises `InputError` if that is
    refused, or there is no profile to be had.
    """
    for clause in clauses:
        if clause not in CLAUSES:
            raise InputError(f"there is no clause {clause!r}; {suggest(clause, CLAUSES)}")
    try:
        probe = Probe(target, patience_s)
        robot_id = str(probe.profile["robot_id"])
        simulated = probe.profile.get("conditions", {}).get("simulation")
    except (Violation, *MALFORMED) as fault:
        raise InputError(f"found no capability profile: {_reason(fault)}") from None
    if simulated is not True and not consent():
        raise InputError(f"{robot_id!r} is not declared a simulation, and the suite has no consent to move it")
    outcomes = []
    for outcome in _outcomes(_in_order(clauses), probe):
        outcomes.append(outcome)
        on_outcome(outcome)
    return Report(robot_id, tuple(outcomes))


def _outcomes(chosen: list[Case], probe: Probe) -> Iterator[Outcome]:
    """Runs the cases. Once the robot's state is in doubt or the executor keeps timing out, it runs only the audits."""
    given_up = ""
    overdue = 0
    for case in chosen:
        if given_up and not case.audit:
            yield Outcome(case.clause, case.name, "skipped", f"not run, since {given_up}")
            continue
        began_s = probe.target.clock_s()
        outcome, undone = _run(case, probe)
        overdue += outcome.verdict == "failed" and probe.target.clock_s() - began_s >= probe.patience_s
        if not undone:
            given_up = f"{case.name!r} could not be undone"
        elif overdue == MAX_OVERDUE:
            given_up = f"{overdue} cases ran out of patience"
        yield outcome


def _in_order(clauses: Collection[str]) -> list[Case]:
    chosen = [case for case in CASES if case.audit or not clauses or case.clause in clauses]
    return sorted(chosen, key=lambda case: (case.audit, list(CLAUSES).index(case.clause)))


def _run(case: Case, probe: Probe) -> tuple[Outcome, bool]:
    """A case's outcome, and whether the robot is back as it was. After an interrupt it is only stopped."""
    try:
        verdict, reason = _attempt(lambda: case.check(probe))
    finally:
        undone, trouble = _attempt(probe.end_all)
    if undone == "passed":
        undone, trouble = _attempt(probe.afterwards.close)
        _attempt(probe.end_all)
    if undone != "passed" and verdict != "failed":
        verdict = "failed"
        reason = f"while putting things back: {trouble}"
    return Outcome(case.clause, case.name, verdict, reason), undone == "passed"


def _attempt(step: Callable[[], object]) -> tuple[Verdict, str]:
    try:
        step()
    except Skip as skip:
        return "skipped", str(skip)
    except (Violation, *MALFORMED) as fault:
        return "failed", _reason(fault)
    return "passed", ""


def _reason(fault: Exception) -> str:
    return str(fault) if isinstance(fault, Violation) else f"an answer is not in the wire format: {fault!r}"
