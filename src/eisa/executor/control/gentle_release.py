"""Lets go of a thing that rolls or topples at a touch, without a kick.

A load that has just been set down is pressed onto its support with several times its weight. Jaws that open at once
turn that strain into a few millimeters a second, which a ball with no rolling friction keeps for ever.
"""

import math

from eisa.executor.context import Behavior, ExecutionContext
from eisa.geometry.transform import UP, norm
from eisa.planning.stability import STEADY, corners_of, rolls
from eisa.planning.state import AttachedObject
from eisa.retarget.grip_force import GRAVITY

YIELD_M_PER_N = 2e-5  # in a tick
FASTEST_M_S = 0.005
UNSTRAINED_N = 0.005
UNLOAD_WITHIN_S = 0.8
CALM_S = 0.2
SQUEEZE_M = 0.002
SLACKEN_S = 0.8
SLACKEN_TO = 1e-4  # jaws aim this far into the load at first, and that share last
PART_M = 0.001
PART_S = 0.6


def needs_easing(context: ExecutionContext, load: AttachedObject) -> bool:
    """Whether the load stands on a point, a line or a narrow foot, and its support bears it already."""
    world = context.world
    if load.jointed or world.scene.dangles(load.entity) or "wrist_wrench" not in world.info.senses:
        return False
    if not rolls(corners_of(world.scene, load.entity, world.poses[load.entity].rotation), STEADY):
        return False
    return bool(world.wrench(context.resource)[0][2] > GRAVITY * world.scene.mass_kg(load.grips) / 2)


def unload(context: ExecutionContext, load: AttachedObject) -> Behavior[None]:
    """Moves the arm, by at most 4 mm, until the support bears the load's weight and nothing more."""
    world = context.world
    controller = context.controller
    arm = world.arm(context.resource)
    weight_n = GRAVITY * world.scene.mass_kg(load.grips)
    speed_m_s = min(FASTEST_M_S, context.instruction.safety.kinematic_limits.max_speed or math.inf)
    end_s = context.active_s + UNLOAD_WITHIN_S
    while (
        context.active_s < end_s
        and (strain_n := norm(force := world.wrench(context.resource)[0] - UP * weight_n)) > UNSTRAINED_N
    ):
        step = force * min(YIELD_M_PER_N, speed_m_s * world.info.period_s / strain_n)
        controller.rest_at(arm.solve(arm.tool(controller.position).shifted(step), controller.position)[0])
        yield
    end_s = context.active_s + CALM_S
    while context.active_s < end_s:
        yield


def slacken(context: ExecutionContext) -> Behavior[None]:
    """Lets the squeeze die away by degrees, and then parts the jaws slowly."""
    began_s = context.active_s
    while (share := (context.active_s - began_s) / SLACKEN_S) < 1:
        gap_m = max(context.world.gap_m(context.resource) - SQUEEZE_M * SLACKEN_TO**share, 0)
        context.gripper.hold(gap_m)
        yield
    # Friction in a linkage leaves some of the squeeze, which a quick opening would take off one pad before the other.
    began_s = context.active_s
    from_m = context.world.gap_m(context.resource)
    while (share := (context.active_s - began_s) / PART_S) < 1:
        context.gripper.hold(from_m + PART_M * share**2)
        yield
