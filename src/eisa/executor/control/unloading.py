"""Ends the force that a stopped arm still exerts, by giving way to it."""

import numpy as np

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.control.admittance import GAIN_M_S_PER_N
from eisa.executor.predicates.measurement import at_most
from eisa.geometry.transform import norm
from eisa.isa.errors import Code, Failure
from eisa.isa.events import Evidence

UNLOAD_S = 3.0
SETTLED_TICKS = 5


def unload(context: ExecutionContext) -> Behavior[None]:
    """Moves the bound arm along the force on its hand, less its load's weight, until that is within the deadband."""
    world = context.world
    arm = context.arm
    gains = world.assembly.limbs[context.resource].manipulator.arm.admittance
    nothing = np.zeros_like(arm.position)
    end_s = context.active_s + UNLOAD_S
    calm = 0
    while calm < SETTLED_TICKS and context.active_s < end_s and norm(arm.offset) < gains.max_offset_m:
        force = world.wrench(context.resource)[0]
        calm = calm + 1 if norm(force) < gains.deadband_n else 0
        wanted = force * (gains.gain_m_s_per_n or GAIN_M_S_PER_N) * (norm(force) > gains.deadband_n / 2)
        velocity = arm.offset_velocity + (wanted - arm.offset_velocity) * world.info.period_s / gains.time_constant_s
        arm.comply(
            velocity * gains.max_speed_m_s / max(gains.max_speed_m_s, norm(velocity)), nothing, nothing, 0 * force
        )
        yield
    arm.drop()
    measurement = at_most(
        f"force on {context.resource}", norm(world.wrench(context.resource)[0]), gains.deadband_n, "N"
    )
    truth = "true" if measurement.met else "false"
    context.evidence.append(Evidence(claim="unloaded", truth=truth, source="wrist wrench", measurements=(measurement,)))
    if not measurement.met:
        raise Failure(Code.GOAL_NOT_REACHED, f"the arm has stopped, but could not be unloaded: {measurement}")
