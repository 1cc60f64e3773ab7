"""What a lowerer yields: an instruction that has no place in a graph yet."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal
from uuid import uuid4

from eisa.isa.base import Model
from eisa.isa.graph import Edge
from eisa.isa.instruction import Node
from eisa.isa.parameters import Observe
from eisa.isa.predicates import AllOf, Predicate
from eisa.isa.quantities import Duration, Length
from eisa.isa.references import EntityRef
from eisa.isa.spatial import Placement, PoseSE3, Position

VERIFY_WITHIN_S = 15.0  # for what was set down to come to rest: a ball may roll across its box first
FINAL_HOLD = Duration(0.1)
Role = Literal[
    "action", "search", "effect_check", "post_policy", "validator", "baseline", "final_check", "survey", "barrier"
]


@dataclass(frozen=True)
class Step:
    """`name` tells it from the other steps of its call or segment. `label` is for people.

    The steps that `tidies` marks follow the one before them even if that fails, and do not make its failure good.
    A `search` goes on only while its looks fail, and the step after it follows the first that succeeds.
    """

    name: str
    label: str
    parameters: Model
    role: Role = "action"
    contract: dict[str, Any] = field(default_factory=dict)
    preferences: dict[str, Any] = field(default_factory=dict)
    tidies: bool = False


def given(**values: Any) -> dict[str, Any]:
    """The values that are not None: a field that is never set stays out of a brief graph."""
    return {key: value for key, value in values.items() if value is not None}


def length(metres: float | None) -> Length | None:
    return None if metres is None else Length(metres)


def pose_in(frame: str, position: tuple[float, ...], xyzw: tuple[float, ...] | None = None, **more: Any) -> PoseSE3:
    return PoseSE3(frame=frame, value=Placement(position=Position.of(position), quaternion_xyzw=xyzw), **more)


def check(
    name: str,
    label: str,
    role: Role,
    success: Predicate,
    within_s: float | None = None,
    targets: tuple[EntityRef, ...] = (),
) -> Step:
    """Observes the entities that a predicate is about, and succeeds only if it is true."""
    targets = tuple(dict.fromkeys(success.find(EntityRef))) or targets
    within = None if within_s is None else Duration(within_s)
    return Step(name, label, Observe(targets=targets), role, given(success=success, verify_within=within))


def final_check(claims: Iterable[Predicate], *targets: EntityRef) -> Step:
    """The `targets` are observed if the claims are about none."""
    everything = AllOf(of=tuple(claims), hold_for=FINAL_HOLD)
    return check("final_check", "final check", "final_check", everything, VERIFY_WITHIN_S, targets)


def node_of(node_id: str, step: Step, contract: dict[str, Any], **notes: int | str) -> Node:
    return Node(
        instruction_id=uuid4(),
        node_id=node_id,
        opcode=type(step.parameters).__name__.upper(),
        parameters=step.parameters,
        metadata={"role": step.role, **notes, "label": step.label, **given(tidies=step.tidies or None)},
        **given(contract=contract | step.contract or None, preferences=step.preferences or None),
    )


def chain(nodes: Sequence[Node]) -> tuple[Edge, ...]:
    """One after another, but that a barrier and the branches that follow it start together."""
    edges = list[Edge]()
    ends = list[str]()
    for lines in _stages(nodes):
        for line in lines:
            edges += (
                [Edge(type="JOIN_ALL", sources=tuple(ends), target=line[0].name)]
                if len(ends) > 1
                else [Edge(sources=(end,), target=line[0].name) for end in ends]
            )
            edges += _in_line(line)
        ends = [line[-1].name for line in lines]
    return tuple(edges)


def _stages(nodes: Sequence[Node]) -> list[list[list[Node]]]:
    """Each is the lines that run side by side."""
    stages: list[list[list[Node]]] = []
    for node in nodes:
        lines = stages[-1] if stages else []
        notes = node.metadata
        fork = lines[0][0].metadata if lines and lines[0][0].metadata["role"] == "barrier" else None
        if fork and "branch" in notes and notes["segment"] == fork["segment"]:
            lines += [] if lines[-1][-1].metadata.get("branch") == notes["branch"] else [[]]
        elif fork or not lines or notes["role"] == "barrier":
            stages.append([[]])
        stages[-1][-1].append(node)
    return stages


def _in_line(nodes: Sequence[Node]) -> tuple[Edge, ...]:
    edges: list[Edge] = []
    work = None  # the node that is being tidied up after
    looks: list[str] = []
    for index, (before, node) in enumerate(pairwise(nodes)):
        tidies = "tidies" in node.metadata and node.metadata["call"] == before.metadata.get("call")
        if before.metadata["role"] == "search" and isinstance(before.parameters, Observe):
            looks.append(before.name)
            if node.metadata["role"] == "search":
                edges.append(Edge(type="ON_ERROR", code="PERCEPTION", sources=(before.name,), target=node.name))
            else:
                edges.append(Edge(type="JOIN_ANY", sources=tuple(looks), target=node.name))
                looks = []
        elif tidies and not work:
            work = before
            edges.append(Edge(type="AFTER_TERMINAL", sources=(work.name,), target=node.name))
            if index:  # work that never began has left nothing to tidy
                edges.append(Edge(sources=(nodes[index - 1].name,), target=node.name))
        elif work and not tidies:
            edges.append(Edge(type="JOIN_ALL", sources=(work.name, before.name), target=node.name))
            work = None
        else:
            edges.append(Edge(sources=(before.name,), target=node.name))
    return tuple(edges)
