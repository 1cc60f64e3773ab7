"""From all that a run submitted to its result."""

from typing import Any

from eisa.api.conduct import Conductor
from eisa.api.result import RunResult, Status
from eisa.api.segments import final_check, segments
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import WorldView
from eisa.isa.errors import Error
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Node
from eisa.isa.world import Manifest, Pose


def conclude(
    conductor: Conductor,
    verdict: tuple[Status, Error | None],
    graph: ActionGraph | None,
    profile: CapabilityProfile,
    manifest: Manifest,
    digests: dict[str, str],
    **facts: Any,
) -> RunResult:
    """The segments show each step's latest attempt, and `instructions` all of them."""
    rounds = [each for each in conductor.rounds if each.results]
    results = {name: result for each in rounds for name, result in each.results.items()}
    latest: dict[object, Node] = {node.name: node for node in rounds[0].graph.nodes} if rounds else {}
    for each in rounds[1:]:
        if each.status != "refused":
            latest |= {node.metadata["origin"]: node for node in each.graph.nodes}
    whole = graph.model_copy(update={"nodes": tuple(latest.values())}) if graph and latest else None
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
        recoveries=tuple(conductor.recoveries),
        instructions=tuple(each.results[node.name] for each in rounds for node in each.graph.nodes),
        **facts,
    )


def loose_objects(world: WorldView) -> dict[str, Pose]:
    return {
        name: pose for name, pose in world.snapshot.poses.items() if world.manifest.by_id[name].mobility == "movable"
    }
