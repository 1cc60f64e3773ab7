"""Lowers a program's segments in turn, and chains their steps into a graph."""

import gc
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import groupby
from uuid import uuid4

from eisa.compiler.catalog import BUILT_IN, known_calls, registered
from eisa.compiler.configuration import CompileConfig
from eisa.compiler.context import Context
from eisa.compiler.embodiment_steps import going_there, make_way
from eisa.compiler.final_check import can_close, closing_check
from eisa.compiler.limits import action_contract, check_runner, kinematic_limits
from eisa.compiler.name_resolution import Names
from eisa.compiler.parallel import barrier, check_branches, check_robot
from eisa.compiler.post_policies import lower_post_policies
from eisa.compiler.relay import NOTE, plan_relays, relay
from eisa.compiler.steps import chain, final_check, given, node_of
from eisa.compiler.transfers import plan_transfers
from eisa.compiler.validators import lower_baseline, lower_validators, segment_node
from eisa.deployment import ExecutionPolicy, Integration
from eisa.isa.capability import CapabilityProfile
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import ARM_CLEARANCE, EISA_VERSION, PROJECTED, Node
from eisa.isa.safety import KinematicLimits, SafetyEnvelope
from eisa.isa.world import Manifest
from eisa.program import Call, Program, Segment


@contextmanager
def _uncollected() -> Iterator[None]:
    """A graph is all new objects and no garbage. To search them again and again is half the time of a long program."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@_uncollected()
def compile_program(
    program: Program,
    *,
    manifest: Manifest,
    profile: CapabilityProfile,
    policy: ExecutionPolicy | None = None,
    integration: Integration | None = None,
    world_revision: int | None = None,
    max_speed_m_s: float | None = None,
    relayed: Collection[int] = (),
) -> ActionGraph:
    """The graph of a program for one scene and robot. Node ids are stable, and UUIDs fresh.

    `relayed` are the places, by index, for which the object goes from one arm to another.
    Raises `InputError` for a fault in the files, and `Failure` for what is sound but not supported.
    """
    kinds = registered(program, integration)
    setup = CompileConfig(
        program, profile, policy, integration, {key: kind.skill for key, kind in kinds.items() if kind.skill}
    )
    setup.check_calls(known_calls)
    for preset in setup.presets.values():
        check_runner(setup, preset)
    limits = {call_id: kinematic_limits(setup, preset, max_speed_m_s) for call_id, preset in setup.presets.items()}
    # The graph has what every call keeps to, and a node what its own preset adds.
    loosest = {key: [getattr(each, key) for each in limits.values()] for key in KinematicLimits.model_fields}
    shared = KinematicLimits(**{key: max(bounds) for key, bounds in loosest.items() if all(bounds)})
    names = Names(program.document, manifest, integration)
    context = Context(setup, names)
    for segment in (each for each in program.segments if each.barrier):
        check_robot(segment, context)
    context.lowerers.update({call.index: kinds[call.id](call, context) for call in program.calls if call.id in kinds})
    needs = {index: (lowerer.need, lowerer.resource) for index, lowerer in context.lowerers.items()}
    context.transfers.update(plan_transfers(setup, names, needs))
    context.may_relay.update(plan_relays(context, relayed))

    nodes = [node for segment in program.segments for node in _segment_nodes(segment, context, limits, shared)]
    nodes += _final_check(nodes, context, manifest)
    segments = [given(index=s.index, id=s.id, name=s.name, instruction=s.instruction) for s in program.segments]
    recoveries = min(each.workflow_recovery_policy.max_recovery_attempts for each in setup.presets.values())
    forks = any(segment.barrier for segment in program.segments)
    return ActionGraph(
        eisa_version=EISA_VERSION,
        plan_id=uuid4(),
        capability_digest=profile.digest(),
        world_revision=world_revision,
        nodes=tuple(nodes),
        edges=chain(nodes),
        metadata={"program_id": program.program_id, "instruction": program.instruction, "segments": segments}
        | given(
            registered_calls={call_id: kind.revision for call_id, kind in kinds.items()} or None,
            integration_fingerprint=integration and integration.digest(),
            relayed=sorted(relayed) or None,
            workflow_recoveries=(0 if relayed else recoveries) if setup.verified else None,
        ),
        **given(
            required_features=(PROJECTED,) * (not setup.verified) + (ARM_CLEARANCE,) * forks or None,
            on_failure="abort" if forks else None,
            safety=SafetyEnvelope(kinematic_limits=shared) if shared.model_fields_set else None,
        ),
    )


def _segment_nodes(
    segment: Segment, context: Context, limits: dict[str, KinematicLimits], shared: KinematicLimits
) -> Iterator[Node]:
    for step in lower_baseline(segment, context):
        yield node_of(segment_node(segment, step.name), step, {}, segment=segment.index)
    branches = [
        [node for call in calls for node in _call_nodes(segment, call, context, limits[call.id], shared)]
        for _, calls in groupby(segment.calls, lambda call: call.branch)
    ]
    if segment.barrier:
        check_branches(segment, branches, context)
        yield node_of(segment_node(segment, "barrier"), barrier(segment, branches), {}, segment=segment.index)
    yield from (node for nodes in branches for node in nodes)
    for step in (*lower_post_policies(segment, context), *lower_validators(segment, context)):
        yield node_of(segment_node(segment, step.name), step, {}, segment=segment.index)


def _call_nodes(
    segment: Segment, call: Call, context: Context, own: KinematicLimits, shared: KinematicLimits
) -> Iterator[Node]:
    lowerer = context.lowerers.get(call.index)
    setup = context.setup
    notes = given(segment=segment.index, call=call.index, branch=call.branch)
    allowed = action_contract(setup.preset(call), own)
    if lowerer:
        holds = lowerer.hand == "full" and not lowerer.releases
        notes |= given(
            call_id=call.id,
            holding=lowerer.transfer.object.id if holds else None,
            releases=lowerer.releases or None,
            pours=lowerer.pours or None,
        )
    notes |= {NOTE: True} if call.index in context.may_relay else {}
    own_steps = lowerer.steps() if lowerer else BUILT_IN[call.id](call, context)
    steps = going_there([*relay(call, context), *own_steps], setup.profile)
    if hand := context.left_in_the_way(call):
        last = max((index + 1 for index, step in enumerate(steps) if step.role == "action"), default=0)
        steps[last:last] = make_way(steps[last - 1].label, hand, setup.profile) if last else ()
    for step in steps:
        node = node_of(
            f"call{call.index}.{step.name}", step, allowed if step.role in ("action", "search") else {}, **notes
        )
        yield node if own == shared else node.model_copy(update={"safety": SafetyEnvelope(kinematic_limits=own)})


def _final_check(nodes: list[Node], context: Context, manifest: Manifest) -> list[Node]:
    """A later call can knock over what an earlier one achieved, so all of it is checked once more."""
    setup = context.setup
    effects = list(context.standing.values())
    if setup.verified and can_close(setup.profile) and manifest.entities:
        check = closing_check(effects, nodes, manifest)
    elif effects:
        step = final_check(effects)
        check = node_of(step.name, step, {})
    else:
        return []
    return [check.model_copy(update={"metadata": {**check.metadata, "segment": len(setup.program.segments) - 1}})]
