"""A base moves only under an upright torso, so a NAVIGATE that finds it bent begins by standing up."""

from dataclasses import replace

import numpy as np

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.motion_search import search_motions
from eisa.executor.opcodes.configure import ConfigureOperation
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Failure
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Configure, Navigate
from eisa.model.torso import UPRIGHT
from eisa.planning.group import GroupState
from eisa.planning.stage import prefixed
from eisa.planning.state import SceneState


def is_bent(state: SceneState) -> bool:
    """Whether the torso is out of the posture in which the base may move."""
    return bool(np.abs(state.torso).max(initial=0) > UPRIGHT)


def _configure(navigate: Instruction, profile: CapabilityProfile) -> ConfigureOperation:
    assert isinstance(navigate.parameters, Navigate)
    parameters = Configure(configuration="upright", maintain=navigate.parameters.maintain)
    return ConfigureOperation(navigate.model_copy(update={"opcode": "CONFIGURE", "parameters": parameters}), profile)


def risen(navigate: Instruction, profile: CapabilityProfile, group: GroupState) -> GroupState:
    """The group as it will be once it has stood up. Raises `Failure` if it cannot."""
    try:
        *_, last = search_motions([_configure(navigate, profile)], group)
    except Failure as failure:
        raise prefixed("it must stand upright to move its base, and cannot", failure) from None
    return replace(group, state=last.solutions[-1].after.state)


def rise(context: ExecutionContext, profile: CapabilityProfile) -> Behavior[None]:
    """Stands up, with the arms in place of the base. A failure leaves it so, for the stop to go to what moves."""
    navigate = context.instruction
    configure = _configure(navigate, profile)
    context.instruction = configure.instruction
    yield from configure.run(context)
    take_base(context, navigate)


def take_base(context: ExecutionContext, navigate: Instruction) -> None:
    """Binds the base again, if the instruction has borrowed an arm. The base's claims include every arm's."""
    base = context.world.assembly.robot.base
    if base and context.resource != base:
        for arm in context.station.arms:
            context.station.reset(arm)
            context.station.reservations.leave(arm)
        context.instruction = navigate
        context.borrow([base])
