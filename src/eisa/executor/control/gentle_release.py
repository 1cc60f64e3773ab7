"""Lets go of a thing that rolls, topples or swings at a touch, without a kick.

A load that has just been set down is pressed onto its support with several times its weight. Jaws that open at once
turn that strain into a few millimeters a second, which a ball with no rolling friction keeps for ever.
"""

import math
from collections.abc import Iterable
from itertools import chain

import numpy as np

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.predicates.relations import squeeze_n
from eisa.executor.world_model import LOST_AFTER_S
from eisa.geometry.transform import UP, cross, norm
from eisa.planning.constrained_motion import ConstrainedMotion
from eisa.planning.stability import STEADY, corners_of, rolls
from eisa.planning.state import AttachedObject
from eisa.retarget.grip_force import GRAVITY

YIELD_M_PER_N = 2e-5  # in a tick
FASTEST_M_S = 0.005
UNSTRAINED_N = 0.005
UNLOAD_WITHIN_S = 0.8
CALM_S = 0.2
LIGHT_N = 4.0
PLUMB_M = 3e-5
PLUMB_PER_S = 4.0  # the rate at which the error dies away
PLUMB_WITHIN_S = 2.5
SQUEEZE_M = 0.002
SLACKEN_S = 0.8
SLACKEN_TO = 1e-4  # jaws aim this far into the load at first, and that share last
CREEP_M_S = 0.0002  # of the gap, while a pad still touches: what it drags along keeps a part of this speed
CREEP_M_S_PER_N = 0.001  # so that the last of a squeeze takes longer to go than a hung thing takes to swing
SQUEEZED_N = 0.005
CREEP_WITHIN_S = 6.0
PART_M = 0.001
PART_S = 0.6


def needs_easing(context: ExecutionContext, load: AttachedObject, *, hangs: bool) -> bool:
    """Whether the load stands on a point, a line or a narrow foot, or hangs, and its support bears it already."""
    world = context.world
    if load.jointed or world.scene.dangles(load.entity) or "wrist_wrench" not in world.info.senses:
        return False
    if world.assembly.limbs[context.resource].manipulator.gripper.gap_steps:  # it cannot loosen by degrees
        return False
    if not (hangs or rolls(corners_of(world.scene, load.entity, world.poses[load.entity].rotation), STEADY)):
        return False
    return bool(world.wrench(context.resource)[0][2] > GRAVITY * world.scene.mass_kg(load.grips) / 2)


def ease(context: ExecutionContext, load: AttachedObject, *, hangs: bool) -> Behavior[Iterable[None]]:
    """Moves the arm until the load needs no hand, and gives the rest, in which only the jaws move."""
    yield from _unload(context, load)
    loosening = _loosen(context)
    if hangs:  # it shifts as the pads regain their shape, so most of the squeeze goes first
        for _ in loosening:
            yield
            if squeeze_n(context.world, load.entity, context.resource) < LIGHT_N:
                break
        yield from _plumb(context, load)
    return chain(loosening, _part(context, load))


def _is_felt(context: ExecutionContext, load: AttachedObject) -> bool:
    """Whether the hand senses a contact with the load."""
    world = context.world
    hand = world.assembly.limbs[context.resource].hand
    return not world.infers_touch and any(
        each.second in hand for each in world.contacts(world.scene.subtree(load.entity))
    )


def _unload(context: ExecutionContext, load: AttachedObject) -> Behavior[None]:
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


def _plumb(context: ExecutionContext, load: AttachedObject) -> Behavior[None]:
    """Turns a hung load about the spot that bears it until its center of mass is right below, so it will not swing."""
    world = context.world
    controller = context.controller
    arm = world.arm(context.resource)
    hand = world.assembly.limbs[context.resource].hand
    members = world.scene.subtree(load.entity)
    speed_m_s = min(FASTEST_M_S, context.instruction.safety.kinematic_limits.max_speed or math.inf)
    end_s = context.active_s + PLUMB_WITHIN_S
    askew_s = context.active_s
    while context.active_s < min(end_s, askew_s + CALM_S):
        yield
        grasp = world.grasps.get(context.resource)
        if grasp is None or world.time_s - grasp.touched_s > LOST_AFTER_S / 3:
            return  # it hangs free already
        bearing = [each for each in world.contacts(members) if each.second not in hand and each.force_n[2] > 0]
        if not bearing:  # it bounces as the pads give
            askew_s = context.active_s
            continue
        pivot = np.average([each.position_m for each in bearing], axis=0, weights=[each.force_n[2] for each in bearing])
        lever = pivot - world.scene.center_of(members, world.poses)
        aside_m = norm(lever[:2])
        if not PLUMB_M < aside_m < lever[2]:
            continue
        askew_s = context.active_s
        angle_rad = min(PLUMB_PER_S * aside_m, speed_m_s) * world.info.period_s / lever[2]
        turn = ConstrainedMotion(cross(lever, UP) / aside_m, 0, 1, pivot).shift(angle_rad)
        controller.rest_at(arm.solve(turn @ arm.tool(controller.position), controller.position)[0])


def _loosen(context: ExecutionContext) -> Behavior[None]:
    """Lets the squeeze die away by degrees."""
    for share in np.arange(0, 1, context.world.info.period_s / SLACKEN_S).tolist():
        gap_m = max(context.world.gap_m(context.resource) - SQUEEZE_M * SLACKEN_TO**share, 0)
        context.gripper.hold(gap_m)
        yield


def _part(context: ExecutionContext, load: AttachedObject) -> Behavior[None]:
    """Opens loosened jaws slowly."""
    # Friction in a linkage leaves some of the squeeze, which a quick opening would take off one pad before the other.
    from_m = max(context.world.gap_m(context.resource), 0)
    end_s = context.active_s + CREEP_WITHIN_S
    while context.active_s < end_s and _is_felt(context, load):
        force_n = squeeze_n(context.world, load.entity, context.resource)
        speed_m_s = CREEP_M_S_PER_N * min(force_n, 1) if force_n > SQUEEZED_N else CREEP_M_S
        from_m += speed_m_s * context.world.info.period_s
        context.gripper.hold(from_m)
        yield
    began_s = context.active_s
    while (share := (context.active_s - began_s) / PART_S) < 1:
        context.gripper.hold(from_m + PART_M * share**2)
        yield
