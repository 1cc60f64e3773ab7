"""Groups the instructions' results as the program was written, by the compiler's notes on the nodes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pydantic import JsonValue, ValidationError

from eisa.api.graph_status import label, never_ran
from eisa.api.result import CallResult, CheckResult, SegmentResult
from eisa.isa.base import Model
from eisa.isa.events import Result, State
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Node

Results = Mapping[str, Result]


class _Heading(Model, extra="ignore"):
    index: int
    id: str
    name: str


def segments(graph: ActionGraph, results: Results) -> tuple[SegmentResult, ...]:
    members = _grouped([node for node in graph.nodes if node.metadata.get("role") != "final_check"], "segment")
    return tuple(
        SegmentResult(
            **dict(heading),
            state=_decisive(nodes, results).state,
            calls=tuple(_call(index, own, results) for index, own in _grouped(nodes, "call").items()),
            post_policies=_checks(nodes, "post_policy", results),
            validators=_checks(nodes, "validator", results),
        )
        for heading in _headings(graph.metadata.get("segments"))
        if (nodes := members.get(heading.index))
    )


def final_check(graph: ActionGraph, results: Results) -> CheckResult | None:
    return next(reversed(_checks(graph.nodes, "final_check", results)), None)


def _headings(notes: JsonValue) -> list[_Heading]:
    """Metadata is free-form, so another author's `segments` may be anything."""
    try:
        return [_Heading.model_validate(each) for each in notes] if isinstance(notes, list) else []
    except ValidationError:
        return []


def _grouped(nodes: Sequence[Node], key: str) -> dict[int, list[Node]]:
    groups = defaultdict(list)
    for node in nodes:
        if isinstance(index := node.metadata.get(key), int):
            groups[index].append(node)
    return groups


def _decisive(nodes: Sequence[Node], results: Results) -> Result:
    """The first that did not succeed, or else the last. A step of a search counts only if nothing came after it."""
    last = next((node for node in reversed(nodes) if not never_ran(results[node.name])), nodes[0])
    own = [results[node.name] for node in nodes if node is last or node.metadata.get("role") != "search"]
    return next((result for result in own if result.state is not State.SUCCEEDED), own[-1])


def _call(index: int, nodes: Sequence[Node], results: Results) -> CallResult:
    actions = [node for node in nodes if node.metadata.get("role") in ("action", "search")] or nodes
    decisive = _decisive(actions, results)
    return CallResult(
        index=index,
        label=label(actions[-1]),
        state=decisive.state,
        error=decisive.error,
        node_ids=tuple(node.name for node in actions),
        effect_check=next(iter(_checks(nodes, "effect_check", results)), None),
    )


def _checks(nodes: Sequence[Node], role: str, results: Results) -> tuple[CheckResult, ...]:
    found = ((node, results[node.name]) for node in nodes if node.metadata.get("role") == role)
    return tuple(
        CheckResult(node_id=node.name, label=label(node), state=end.state, error=end.error, evidence=end.evidence)
        for node, end in found
    )
