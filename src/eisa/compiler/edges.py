"""Builds the edges that order a program's steps."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from eisa.compiler.steps import ProgramStep
from eisa.isa.graph import Edge
from eisa.isa.parameters import Exert, Observe

Chain = list[ProgramStep]


def edges_of(steps: Sequence[ProgramStep]) -> tuple[Edge, ...]:
    """Orders the steps one after another, except that a barrier and the branches that follow it start together."""
    edges = list[Edge]()
    ends = tuple[str, ...]()
    for chains in _stages(steps):
        for chain in chains:
            if len(ends) > 1:
                edges.append(Edge(type="JOIN_ALL", sources=ends, target=chain[0].name))
            elif ends:
                edges.append(Edge(sources=ends, target=chain[0].name))
            edges += _along(chain)
        ends = tuple(chain[-1].name for chain in chains)
    return tuple(edges)


def _stages(steps: Sequence[ProgramStep]) -> list[list[Chain]]:
    """Splits the steps into stages, each of which is the chains that run side by side."""
    stages: list[list[Chain]] = []
    for step in steps:
        own = step.annotations
        first = stages[-1][0][0].annotations if stages else None
        barrier = first if first and first.role == "barrier" else None
        if barrier and own.branch is not None and own.segment == barrier.segment:
            if stages[-1][-1][-1].annotations.branch != own.branch:
                stages[-1].append([])
        elif barrier or not stages or own.role == "barrier":
            stages.append([[]])
        stages[-1][-1].append(step)
    return stages


def _along(chain: Chain) -> Iterator[Edge]:
    work = None  # the step that is being tidied up after
    looks: list[str] = []
    for index, (before, step) in enumerate(pairwise(chain)):
        tidies = step.annotations.tidies and step.annotations.call == before.annotations.call
        if before.annotations.role == "search" and isinstance(before.parameters, Observe):
            looks.append(before.name)
            if step.annotations.role == "search":
                yield Edge(type="ON_ERROR", code="PERCEPTION", sources=(before.name,), target=step.name)
            else:
                yield Edge(type="JOIN_ANY", sources=tuple(looks), target=step.name)
                looks = []
        elif tidies and not work:
            work = before
            yield Edge(type="AFTER_TERMINAL", sources=(work.name,), target=step.name)
            if earlier := _before_work(chain[: index + 1]):  # work that never began has left nothing to tidy
                yield Edge(sources=(earlier.name,), target=step.name)
        elif work and not tidies:
            yield Edge(type="JOIN_ALL", sources=(work.name, before.name), target=step.name)
            work = None
        else:
            yield Edge(sources=(before.name,), target=step.name)


def _before_work(chain: Chain) -> ProgramStep | None:
    """The step before the last. EXERTs in a row count as one, so that a handle is let go whichever of them fails."""
    is_exert = isinstance(chain[-1].parameters, Exert)
    return next((step for step in chain[-2::-1] if not (is_exert and isinstance(step.parameters, Exert))), None)
