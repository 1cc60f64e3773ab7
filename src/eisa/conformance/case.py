"""The register of cases, by the clause of Appendix A that each checks."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from eisa.conformance.client import Probe

CLAUSES = {
    "A.3": "Contracts, achieved and unverified goals",
    "A.4.1": "Units and boundary values",
    "A.4.2": "Frames and spatial types",
    "A.4.3": "Entities and resource selectors",
    "A.4.4": "Predicates",
    "A.5": "Envelope and idempotency",
    "A.6": "Core instructions",
    "A.7": "Safety constraints",
    "A.8": "State machine, cancel and pause",
    "A.8.1": "Event sequences",
    "A.8.2": "Results",
    "A.8.3": "Error codes",
    "A.9": "Capabilities",
    "A.10": "Graphs and resource conflicts",
    "A.11": "World revisions",
    "A.12": "Versions, features and extensions",
}
Check = TypeVar("Check", bound=Callable[..., None])


@dataclass(frozen=True)
class Case:
    """One check of one clause. An `audit` submits nothing: it runs last, over all that the other cases have seen."""

    clause: str
    name: str
    check: Callable[[Probe], None]
    audit: bool


CASES: list[Case] = []


def case(clause: str, variants: Collection[str] = (), *, audit: bool = False) -> Callable[[Check], Check]:
    """Registers a function of a `Probe` as a case. The function's name states the rule, and is the case's name.

    With `variants` it is registered once for each, and gets that as `variant`: of a mapping, the value.
    """

    def register(check: Check) -> Check:
        name = check.__name__.removeprefix("_").replace("_", " ")
        for label in variants:
            variant = variants[label] if isinstance(variants, Mapping) else label
            CASES.append(Case(clause, f"{name}: {label}", partial(check, variant=variant), audit))
        if not variants:
            CASES.append(Case(clause, name, check, audit))
        return check

    return register
