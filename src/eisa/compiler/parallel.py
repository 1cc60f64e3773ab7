"""A parallel block: what its branches may not share, and the barrier at which they meet."""

from collections.abc import Sequence
from itertools import combinations

from eisa.compiler.context import Context
from eisa.compiler.profile_binding import refusal
from eisa.compiler.steps import Step
from eisa.isa.errors import Code
from eisa.isa.events import EventKind, State
from eisa.isa.instruction import ARM_CLEARANCE, Node
from eisa.isa.parameters import Carry, Exert, Grasp, Release, Wait
from eisa.isa.predicates import AllOf, EventSeen
from eisa.isa.quantities import Duration
from eisa.isa.references import EntityRef, ResourceSelector
from eisa.program import HandOverCfg, Segment
from eisa.program.grasp_state import independent

STEP_S = 0.04  # the format counts control steps. At its usual 25 Hz, so that no robot's rate changes the time.

Branches = Sequence[Sequence[Node]]


def check_robot(segment: Segment, context: Context) -> None:
    """Disjoint resources prove nothing about collisions, so the executor must say that it keeps its arms apart."""
    setup = context.setup
    hands = independent(context.setup.hands)
    needs = {call.branch: 1 for call in segment.calls} | {
        call.branch: 2 for call in segment.calls if isinstance(call.cfg, HandOverCfg)
    }
    if (needed := sum(needs.values())) > hands:
        cause = f"these branches take {needed} hands at once, and {setup.profile.robot_id} has {hands}; use a sequence"
        raise refusal(setup.program.document, segment.location, cause, Code.RESOURCE)
    if ARM_CLEARANCE not in setup.profile.features:
        cause = f"the executor of {setup.profile.robot_id} lacks {ARM_CLEARANCE}, so nothing would keep its arms apart"
        raise refusal(setup.program.document, segment.location, cause, Code.FEATURE)


def check_branches(segment: Segment, branches: Branches, context: Context) -> None:
    """Raises if two claim one part of the robot, or one changes what another counts on."""
    resources = context.setup.skills.resources
    manifest = context.names.manifest

    def claims(nodes: Sequence[Node]) -> set[str]:
        named = (each.id for node in nodes for each in node.find(ResourceSelector) if each.id)
        return {claim for name in named for claim in resources[name].claim.names}

    def changed(nodes: Sequence[Node]) -> set[str]:
        done = (node.parameters for node in nodes)
        moved = (
            each.target if isinstance(each, Exert) else each.object
            for each in done
            if isinstance(each, Exert | Grasp | Carry | Release)
        )
        return {name for entity in set(moved) for name in manifest.subtree(entity.id)}

    facts = [
        (claims(nodes), changed(nodes), {each.id for node in nodes for each in node.find(EntityRef)})
        for nodes in branches
    ]
    for (first, one), (second, other) in combinations(enumerate(facts, 1), 2):
        cause = None
        if shared := one[0] & other[0]:
            cause = f"both claim {min(shared)}; give each its own resource"
        elif clash := one[1] & other[2] or other[1] & one[2]:
            cause = f"both count on {min(clash)!r}, which one of them moves; put those calls in a sequence"
        if cause:
            raise context.setup.program.document.error(
                segment.location, f"branches {first} and {second} {cause}", Code.PROGRAM
            )


def barrier(segment: Segment, branches: Branches) -> Step:
    """It runs beside the branches, so that its timeout is theirs."""
    assert segment.barrier
    ends = tuple(
        EventSeen(name=EventKind.RESULT, filter={"node_id": nodes[-1].name, "state": State.SUCCEEDED.value})
        for nodes in branches
    )
    timeout = Duration(round(segment.barrier.timeout_steps * STEP_S, 9))
    return Step(
        "barrier", f"barrier {segment.barrier.name}", Wait(until=AllOf(of=ends)), "barrier", {"timeout": timeout}
    )
