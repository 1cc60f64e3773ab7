"""From all that a run submitted to its result."""

from typing import Any

from eisa.api.graph_status import never_ran
from eisa.api.result import RunResult, Status
from eisa.api.runner import GraphOutcome, Runner
from eisa.api.segments import final_check, segments
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import WorldView
from eisa.isa.errors import Error
from eisa.isa.events import Result
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Node
from eisa.isa.world import Manifest, Pose


def build_result(
    runner: Runner,
    verdict: tuple[Status, Error | None],
    graph: ActionGraph | None,
    profile: CapabilityProfile,
    manifest: Manifest,
    digests: dict[str, str],
    **facts: Any,
) -> RunResult:
    """The segments show each step's latest attempt, and `instructions` all of them."""
    rounds = [each for each in runner.rounds if each.results]
    results = {name: result for each in rounds for name, result in each.results.items()}
    graph = runner.rounds[0].graph if runner.rounds else graph
    whole = _as_it_went(rounds, results) if rounds else None
    return RunResult(
        status=verdict[0],
        error=verdict[1],
        scene=manifest.scene_id,
        robot=profile.robot_id,
        digests={
            "manifest": manifest.digest(),
            "profile": profile.digest(),
            **({"graph": graph.digest()} if graph else {}),
            **digests,
        },
        segments=segments(whole, results) if whole else (),
        final_check=final_check(whole, results) if whole else None,
        recoveries=tuple(runner.recoveries),
        instructions=tuple(each.results[node.name] for each in rounds for node in each.graph.nodes),
        **facts,
    )


def _as_it_went(rounds: list[GraphOutcome], results: dict[str, Result]) -> ActionGraph:
    """Each step's latest attempt. A new plan for the same goals replaces the steps that had not begun."""
    latest: dict[object, Node] = {node.name: node for node in rounds[0].graph.nodes}
    notes = rounds[0].graph.metadata
    for graph in (each.graph for each in rounds[1:] if each.status != "refused"):
        if "goals" in graph.metadata:
            latest = {key: node for key, node in latest.items() if not never_ran(results[node.name])}
            notes = graph.metadata
        latest |= {node.metadata["origin"]: node for node in graph.nodes}
    return rounds[0].graph.model_copy(update={"nodes": tuple(latest.values()), "metadata": notes})


def loose_objects(world: WorldView) -> dict[str, Pose]:
    return {
        name: pose for name, pose in world.snapshot.poses.items() if world.manifest.by_id[name].mobility == "movable"
    }
