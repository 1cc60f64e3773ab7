"""Builds a run's result, with the results of its instructions grouped as the program was written."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from eisa.api.graph_status import never_ran
from eisa.api.result import CallResult, CheckResult, RunResult, SegmentResult, Verdict
from eisa.api.runner import GraphOutcome, Runner
from eisa.api.task import Task
from eisa.isa.annotations import NodeAnnotations, Role, SegmentHeading
from eisa.isa.capability import CapabilityProfile
from eisa.isa.events import Result, State
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Node
from eisa.isa.world import Manifest


class _Attempt(NamedTuple):
    node: Node
    annotations: NodeAnnotations
    result: Result


def build_result(
    task: Task,
    runner: Runner,
    verdict: Verdict,
    graph: ActionGraph | None,
    profile: CapabilityProfile,
    manifest: Manifest,
    digests: Mapping[str, str | None],
    **facts: Any,
) -> RunResult:
    """The result of a run whose first `graph` was this one. `facts` are its other fields."""
    outcomes = [outcome for outcome in runner.outcomes if outcome.results]
    graph = runner.outcomes[0].graph if runner.outcomes else graph
    attempts = _latest_attempts(outcomes)
    headings = graph.annotations.segments if graph else ()
    digests = {
        "manifest": manifest.digest(),
        "profile": profile.digest(),
        "graph": graph.digest() if graph else None,
        **digests,
    }
    return RunResult(
        status=verdict[0],
        error=verdict[1],
        task=task.name,
        scene=manifest.scene_id,
        robot=profile.robot_id,
        digests={key: digest for key, digest in digests.items() if digest},
        segments=_segments(headings, attempts),
        final_check=next(reversed(_checks(attempts, "final_check")), None),
        recoveries=tuple(runner.recoveries),
        instructions=tuple(outcome.results[node.name] for outcome in outcomes for node in outcome.graph.nodes),
        **task.facts,
        **facts,
    )


def _latest_attempts(outcomes: Sequence[GraphOutcome]) -> list[_Attempt]:
    """The latest attempt at each step, in the program's order. A step that a recovery adds keeps its place."""
    latest: dict[str, _Attempt] = {}
    ranks: dict[str, tuple[int, int]] = {}
    for number, outcome in enumerate(outcomes):
        if number and outcome.status == "refused":
            continue
        own = [_Attempt(node, node.annotations, outcome.results[node.name]) for node in outcome.graph.nodes]
        calls = {attempt.annotations.call for attempt in own} - {None}
        latest = {  # a regrasp that failed need not have been tried again
            key: old for key, old in latest.items() if not old.result.error or old.annotations.call not in calls
        }
        rank = (len(ranks) + len(own), 0)
        for attempt in reversed(own):
            key = (attempt.annotations.origin if number else None) or attempt.node.name
            rank = ranks.setdefault(key, (rank[0], rank[1] - 1) if number else (rank[0] - 1, 0))
            latest[key] = attempt
    return [latest[key] for key in sorted(latest, key=ranks.__getitem__)]


def _segments(headings: Sequence[SegmentHeading], attempts: Sequence[_Attempt]) -> tuple[SegmentResult, ...]:
    members = _grouped([attempt for attempt in attempts if attempt.annotations.role != "final_check"], "segment")
    return tuple(
        SegmentResult(
            index=heading.index,
            id=heading.id,
            name=heading.name,
            state=_decisive(own).state,
            calls=tuple(_call(index, steps) for index, steps in _grouped(own, "call").items()),
            post_policies=_checks(own, "post_policy"),
            validators=_checks(own, "validator"),
        )
        for heading in headings
        if (own := members.get(heading.index))
    )


def _grouped(attempts: Sequence[_Attempt], key: Literal["segment", "call"]) -> dict[int, list[_Attempt]]:
    groups = defaultdict(list)
    for attempt in attempts:
        if (index := attempt.annotations.segment if key == "segment" else attempt.annotations.call) is not None:
            groups[index].append(attempt)
    return groups


def _decisive(attempts: Sequence[_Attempt]) -> Result:
    """The first result that is no success, or else the last. A step of a search counts only if nothing followed it."""
    last = next((attempt for attempt in reversed(attempts) if not never_ran(attempt.result)), attempts[0])
    own = [attempt.result for attempt in attempts if attempt is last or attempt.annotations.role != "search"]
    return next((result for result in own if result.state is not State.SUCCEEDED), own[-1])


def _call(index: int, attempts: Sequence[_Attempt]) -> CallResult:
    actions = [attempt for attempt in attempts if attempt.annotations.role in ("action", "search")] or attempts
    decisive = _decisive(actions)
    return CallResult(
        index=index,
        label=actions[-1].node.label,
        state=decisive.state,
        error=decisive.error,
        node_ids=tuple(action.node.name for action in actions),
        effect_check=next(iter(_checks(attempts, "effect_check")), None),
    )


def _checks(attempts: Sequence[_Attempt], role: Role) -> tuple[CheckResult, ...]:
    return tuple(
        CheckResult(node_id=node.name, label=node.label, state=end.state, error=end.error, evidence=end.evidence)
        for node, annotations, end in attempts
        if annotations.role == role
    )
