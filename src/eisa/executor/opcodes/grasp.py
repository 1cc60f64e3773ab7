"""GRASP: a short move in, and a squeeze. It does not lift."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.motion_plan import MotionPlan, hold_of
from eisa.executor.motion_search import FULL_HORIZON, known
from eisa.executor.opcodes.base import Motion, check_empty, check_local, check_movable
from eisa.executor.opcodes.exert import stroke_of
from eisa.executor.trajectory_execution import open_jaws
from eisa.executor.world_model import GraspRecord
from eisa.geometry.grasp_bounds import GraspBounds
from eisa.geometry.parts import part_zones
from eisa.geometry.region import Zone
from eisa.geometry.transform import UP, Array, norm
from eisa.isa.contract import Preferences
from eisa.isa.errors import Code, Failure
from eisa.isa.grasp import GraspConstraints
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Grasp
from eisa.isa.references import ResourceSelector
from eisa.isa.world import Manifest
from eisa.planning.checks.grasp_constraints import check_bounds
from eisa.planning.checks.scene_constraints import check_free, check_meets
from eisa.planning.group import STANDOFFS_M, GroupState
from eisa.planning.jaws import least_gap_m
from eisa.planning.samplers.handle import handle_approach
from eisa.planning.samplers.protocols import GraspQuery
from eisa.planning.stage import Solution, Solutions, Stage
from eisa.planning.stages.handle_grasp import ChooseHandleGrasp
from eisa.planning.stages.pick import ChooseGrasp, CloseGripper, Pick, grasp_pose, serves
from eisa.planning.state import AttachedObject
from eisa.retarget.bounds import grip_bounds, grip_ceiling_n, grip_for
from eisa.retarget.exertion import check_compliant
from eisa.retarget.grip_force import FORCE_ERROR
from eisa.robots import Manipulator, Robot

FIRM_WITHIN_S = 0.3
LINED_UP_RAD = 0.1
OFF_CENTRE_M = 0.008
TOWARD_GIVER_RAD = 0.347  # below the horizontal, at which a hand comes to take from another


class GraspOperation(Motion[Grasp]):
    """Closes the jaws on an object or a handle, and verifies the grasp by its force and its pose."""

    senses = ("contact", "object_pose")
    recoverable = (Code.EMPTY_GRASP, Code.TARGET_MOVED)

    @classmethod
    def choices_on(cls, robot: Robot) -> dict[str, tuple[str, ...]]:
        intents = (intent for each in robot.manipulators.values() for intent in intents_of(each))
        return {"grasp_intent": tuple(dict.fromkeys(intents))}

    @property
    def agent(self) -> ResourceSelector:
        return self.parameters.resource

    @property
    def horizon(self) -> int:
        return FULL_HORIZON

    @property
    def starts_at_rest(self) -> bool:
        return bool(self.begins_with)

    def check(self, manifest: Manifest) -> None:
        entity = self.parameters.object.id
        check_movable(manifest, entity)
        if (constraints := self.parameters.constraints) and constraints.part:
            part_zones(manifest.by_id[entity], constraints.part)

    def solutions(self, group: GroupState) -> Solutions:
        entity = self.parameters.object.id
        check_empty(group, entity)
        check_local(group, entity, "GRASP")
        zones = [group.frames.zone(region) for region in self.parameters.allowed_regions]
        grip = partial(_gripped, self.instruction)
        constraints = self.parameters.constraints
        if (path := _straight_in(group, entity, zones, constraints, _asked_intent(self.parameters))) is not None:
            yield Solution(group, then=(CloseGripper(grip, path, constraints),))
        else:
            choose = pick_stage(self, group, entity, STANDOFFS_M[1:], zones)
            yield Solution(group, then=(choose, CloseGripper(grip, None, constraints)))

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        motion_plan = yield from self.move(context)
        world = context.world
        load = motion_plan.after.load
        to_tool = world.tool(context.resource).inverse()
        assert load is not None
        if not self.instruction.projected:
            try:
                yield from _verify(context, motion_plan, load)
            except Failure:
                yield from open_jaws(context, world.grasp_targets[context.resource].gap_m)
                raise
        load = replace(load, grips={name: to_tool @ world.poses[name] for name in load.grips})
        relation_id = f"grasp:{self.instruction.name}"
        world.grasps[context.resource] = GraspRecord(relation_id, load, world.time_s)
        world.memory.note_grasped(load.entity, world.moment)
        context.outputs |= {"relation_id": relation_id, "force_n": load.force_n, "gap_m": world.gap_m(context.resource)}
        context.outputs |= {"synergy": load.grasp.synergy} if load.grasp.synergy else {}


def intents_of(manipulator: Manipulator) -> tuple[str, ...]:
    """The grasp intents that one hand can honor. With `hold`, the planner chooses."""
    return ("hold", "pinch", "power") if manipulator.hand and manipulator.hand.serving("power") else ("hold", "pinch")


def _straight_in(
    group: GroupState, entity: str, zones: Sequence[Zone], constraints: GraspConstraints | None, intent: str | None
) -> Array | None:
    """The path to the grasp that the hand has lined up with, if it has and that is one that the GRASP allows."""
    target = group.state.grasp_targets.get(group.resource)
    if target is None or target.entity != entity or abs(group.state.gaps_m[group.resource] - target.gap_m) >= 0.002:
        return None
    grasp = target.grasp
    if grasp.shared or grasp.synergy != group.synergy or not serves(group, grasp, intent):
        return None
    pads = (grasp.contact + grasp.tool.rotation[:, 1] * side * grasp.width_m / 2 for side in (-1, 1))
    pose = group.state.poses[entity]
    if zones and not all(any(zone.outside_m(pose.apply(pad)) <= 1e-4 for zone in zones) for pad in pads):
        return None
    tool = grasp_pose(group, target)
    if tool.angle_to(group.tool) < LINED_UP_RAD + 2 * group.constraints.slack_rad * group.arm.under_six_dof:
        with suppress(Failure):
            bounds = _bounds(group, entity, constraints)
            check_bounds(group, entity, bounds, grasp.tool, least_gap_m(group, grasp.width_m))
            return group.cartesian_path(tool)
    return None


def _bounds(group: GroupState, entity: str, constraints: GraspConstraints | None) -> GraspBounds:
    return GraspBounds.of(constraints, group.scene.entities[entity], group.frames) if constraints else GraspBounds()


def grasp_ahead(motion: Motion[Any], entity: str) -> GraspOperation | None:
    """The GRASP of the entity that this motion is, or that it leads up to."""
    grasps = (step for step in (motion, *motion.lookahead.later[:1]) if isinstance(step, GraspOperation))
    return next((step for step in grasps if step.parameters.object.id == entity), None)


def _asked_intent(grasp: Grasp) -> str | None:
    """Its `pinch` or `power`, unless it leaves that to the planner."""
    return grasp.grasp_intent if grasp.grasp_intent in ("pinch", "power") else None


def _verify(context: ExecutionContext, motion_plan: MotionPlan, load: AttachedObject) -> Behavior[None]:
    """Requires it squeezed, and where it was meant to be: a corner that the jaws happened to catch is no grasp."""
    world = context.world
    entity = load.entity
    try:
        yield from context.require(motion_plan.goal, FIRM_WITHIN_S, Code.EMPTY_GRASP)
    except Failure as failure:
        gap_m = world.gap_m(context.resource)
        width_m = load.grasp.width_m
        cause = f"the jaws closed to {gap_m * 1000:.1f} mm, for a width of {width_m * 1000:.1f} mm: {failure}"
        raise Failure(failure.error.code, cause, entity=entity, gap_m=gap_m, width_m=width_m) from None
    now = world.tool(context.resource).inverse() @ world.poses[entity]
    most_m = max(OFF_CENTRE_M, world.assembly.limbs[context.resource].manipulator.gripper.tolerances.width_m)
    if (off_m := norm(now.apply(load.grasp.contact) - load.grip.apply(load.grasp.contact))) > most_m:
        cause = f"{entity!r} is {off_m:.3f} m from where the jaws were to take it; the most is {most_m} m"
        raise Failure(Code.EMPTY_GRASP, cause, entity=entity, distance_m=off_m)


def pick_stage(
    motion: Motion[Any], group: GroupState, entity: str, standoffs_m: tuple[float, ...], zones: Sequence[Zone] = ()
) -> Stage:
    """The stage that chooses a grasp for this motion, with the cheap tests of the motions that come later."""
    check_empty(group, entity)
    check_free(group.scene, entity)
    check_meets(group.scene, group.limb.hand, entity, "the robot")
    preferences = motion.instruction.preferences
    grip = partial(grip_n, motion.instruction)
    hint = None if zones else motion.hint  # only the sampler keeps to the zones
    ahead = grasp_ahead(motion, entity)
    bounds = _bounds(group, entity, ahead.parameters.constraints if ahead else None)
    intent = _asked_intent(ahead.parameters) if ahead else None
    if group.scene.entities[entity].mobility == "mechanism":
        work = preferences.next_exert
        if work and group.scene.assembly.base:  # now, and not after a long search for somewhere to stand
            check_compliant(group.limb.manipulator)
        query = GraspQuery(entity, handle_approach(group, entity), zones, bounds=bounds, intent=intent)
        return ChooseHandleGrasp(Pick(query, standoffs_m, grip, hint=hint), stroke_of(group, work) if work else None)
    next_relation = getattr(preferences.next_goal, "relation", None)
    query = GraspQuery(entity, _approach(group, entity, preferences), zones, next_relation == "offered", bounds, intent)
    later = takewhile(
        lambda step: getattr(step, "relation", None) != "pregrasp", known(motion.lookahead.later, group.state)
    )
    tests = [test for step in later if (test := step.grasp_test(entity))]
    return ChooseGrasp(Pick(query, standoffs_m, grip, tests, hint))


def _approach(group: GroupState, entity: str, preferences: Preferences) -> Array:
    """The direction in which the hand had best come: as preferred, or else from above unless that cannot work."""
    if (preferred := np.array(preferences.approach_direction or (0, 0, 0))).any():
        return np.asarray(preferred / norm(preferred))
    outward = (group.scene.center(entity, group.state.poses) - group.arm.shoulder) * (1, 1, 0)
    if group.arm.under_six_dof and getattr(preferences.next_goal, "relation", None) == "pouring_into":
        return np.asarray(outward / norm(outward))  # it can tip only by its last joint
    if group.state.holder(entity):
        return np.asarray(outward / norm(outward) * math.cos(TOWARD_GIVER_RAD) - UP * math.sin(TOWARD_GIVER_RAD))
    return -UP


def _gripped(instruction: Instruction, group: GroupState, load: AttachedObject) -> AttachedObject:
    """The load with its grip force, and with the most that it may be gripped with."""
    robot = group.scene.assembly.robot.descriptor
    load = replace(load, ceiling_n=grip_ceiling_n(instruction, robot, group.resource, hold_of(group, load)))
    return replace(load, force_n=grip_n(instruction, group, load))


def grip_n(instruction: Instruction, group: GroupState, load: AttachedObject) -> float:
    """The grip force at each pad. While another hand holds it too, the two press with no more than it bears."""
    force_n = grip_for(instruction, group.scene.assembly.robot.descriptor, group.resource, hold_of(group, load))
    giver = group.state.holder(load.entity, group.resource)
    bearable_n = grip_bounds(instruction, load.entity).bearable_n
    if giver and (both_n := FORCE_ERROR * (force_n + group.state.loads[giver].force_n)) > bearable_n:
        cause = f"two hands would press {load.entity!r} with up to {both_n:.1f} N; it bears {bearable_n:g} N"
        raise Failure(Code.TOO_HEAVY, cause, entity=load.entity, needed_n=both_n, max_force_n=bearable_n)
    return force_n
