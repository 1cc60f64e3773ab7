"""Checks that the branches of a parallel block are independent, and builds the barrier at which they meet."""

from collections.abc import Sequence
from itertools import combinations

from eisa.compiler.context import Context
from eisa.compiler.profile_binding import refusal
from eisa.compiler.steps import ProgramStep, Step
from eisa.isa.errors import Code
from eisa.isa.events import EventKind, State
from eisa.isa.instruction import ARM_CLEARANCE
from eisa.isa.parameters import Wait
from eisa.isa.predicates import AllOf, EventSeen
from eisa.isa.quantities import Duration
from eisa.isa.references import EntityRef, ResourceSelector
from eisa.program import HandOverCfg, Segment

STEP_S = 0.04  # the format counts control steps. At its usual 25 Hz, so that no robot's rate changes the time.

Branches = Sequence[Sequence[ProgramStep]]


def check_robot(segment: Segment, context: Context) -> None:
    """Raises unless the robot has hands enough, and its executor keeps the arms from colliding."""
    setup = context.setup
    hands = context.hand_count
    needs = {call.branch: 1 for call in segment.calls}
    needs |= {call.branch: 2 for call in segment.calls if isinstance(call.cfg, HandOverCfg)}
    if (needed := sum(needs.values())) > hands:
        cause = f"these branches take {needed} hands at once, and {setup.profile.robot_id} has {hands}; use a sequence"
        raise refusal(setup.program.document, segment.location, cause, Code.RESOURCE)
    if ARM_CLEARANCE not in setup.profile.features:
        cause = f"the executor of {setup.profile.robot_id} lacks {ARM_CLEARANCE}, so nothing would keep its arms apart"
        raise refusal(setup.program.document, segment.location, cause, Code.FEATURE)


def check_branches(segment: Segment, branches: Branches, context: Context) -> None:
    """Raises if two branches claim one part of the robot, or one moves what another counts on."""
    resources = context.setup.skills.resources
    manifest = context.names.manifest
    claims = []
    moved = []
    named = []
    for steps in branches:
        hands = {selector.id for step in steps for selector in step.find(ResourceSelector) if selector.id}
        claims.append({claim for hand in hands for claim in resources[hand].claim.names})
        moved.append({part for step in steps if step.moved for part in manifest.subtree(step.moved)})
        named.append({entity.id for step in steps for entity in step.find(EntityRef)})
    for first, second in combinations(range(len(branches)), 2):
        cause = None
        if shared := claims[first] & claims[second]:
            cause = f"both claim {min(shared)}; give each its own resource"
        elif clash := moved[first] & named[second] or moved[second] & named[first]:
            cause = f"both count on {min(clash)!r}, which one of them moves; put those calls in a sequence"
        if cause:
            cause = f"branches {first + 1} and {second + 1} {cause}"
            raise context.setup.program.document.error(segment.location, cause, Code.PROGRAM)


def barrier(segment: Segment, branches: Branches) -> Step:
    """The step that waits for all branches. It runs beside them, so that its timeout is theirs."""
    assert segment.barrier
    ends = tuple(
        EventSeen(name=EventKind.RESULT, filter={"node_id": steps[-1].name, "state": State.SUCCEEDED.value})
        for steps in branches
    )
    timeout = Duration(round(segment.barrier.timeout_steps * STEP_S, 9))
    label = f"barrier {segment.barrier.name}"
    return Step("barrier", label, Wait(until=AllOf(of=ends)), "barrier", {"timeout": timeout})
