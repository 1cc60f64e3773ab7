"""GRASP: a short move in, and a squeeze. It does not lift."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import ClassVar

import numpy as np

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.motion_plan import MotionPlan, hold_of
from eisa.executor.opcodes.base import Motion, check_empty, check_local, check_movable, frames_of, own
from eisa.executor.opcodes.destination import destination_of
from eisa.executor.opcodes.exert import plan_exertion
from eisa.executor.opcodes.exert.grounding import stroke_of
from eisa.executor.trajectory_execution import open_jaws
from eisa.executor.world_model import Grasp as GraspRecord
from eisa.geometry.region import Zone
from eisa.geometry.transform import norm
from eisa.isa.errors import Code, Failure
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Grasp
from eisa.isa.predicates import Grasped
from eisa.isa.quantities import Duration
from eisa.isa.references import ResourceSelector
from eisa.isa.world import Manifest
from eisa.planning.checks.scene_constraints import check_free, check_meets
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.stages.handle_grasp import handle_load, handle_takings
from eisa.planning.stages.handover import offering
from eisa.planning.stages.pick import STANDOFFS_M, Taking, ajar, closing_in, load_of, takings
from eisa.planning.state import AttachedObject, Destination
from eisa.retarget.bounds import grip_bounds, grip_ceiling_n, grip_for
from eisa.retarget.exertion import check_compliant
from eisa.retarget.grip_force import FORCE_ERROR

FIRM_FOR = Duration(0.04)
FIRM_WITHIN_S = 0.3
LINED_UP_RAD = 0.1
OFF_CENTRE_M = 0.008
ROUTES_TRIED = 2


class GraspOperation(Motion[Grasp]):
    choices: ClassVar = {"grasp_intent": ("hold", "pinch")}
    senses = ("contact", "object_pose")
    recoverable = (Code.EMPTY_GRASP, Code.TARGET_MOVED)

    @property
    def agent(self) -> ResourceSelector:
        return self.parameters.resource

    def check(self, manifest: Manifest) -> None:
        check_movable(manifest, self.parameters.object.id)

    def plan(self, group: GroupState) -> MotionPlan:
        entity = self.parameters.object.id
        check_empty(group, entity)
        segments, (aim, approach, _) = self._way_in(group, entity)
        aside, there = closing_in(group.at(approach[-1]).opened(aim.gap_m), entity, aim.grasp.width_m)
        jointed = group.scene.entities[entity].mobility == "mechanism"
        load = handle_load(there, aim) if jointed else load_of(group, entity, aim.grasp, there.tool)
        robot = group.scene.assembly.robot.descriptor
        hold = hold_of(group, load)
        load = replace(load, ceiling_n=grip_ceiling_n(self.instruction, robot, group.resource, hold))
        segments += [
            PathSegment("approach", approach),
            *aside,
            PathSegment("close", there.joints[None], aim.grasp.width_m),
        ]
        after = there.with_grasp_target(aim).holding(replace(load, force_n=grip_n(self.instruction, group, load)))
        firm = Grasped(object=self.parameters.object, resource=own(group), hold_for=FIRM_FOR)
        return MotionPlan(segments, after, firm, after.carried)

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
        world.memory.note_taken(load.entity, world.moment)
        context.outputs |= {"relation_id": relation_id, "force_n": load.force_n, "gap_m": world.gap_m(context.resource)}

    def _way_in(self, group: GroupState, entity: str) -> tuple[list[PathSegment], Taking]:
        """Straight in, if the hand is lined up; otherwise it lines up first."""
        pose = group.state.poses[entity]
        wishes = self.instruction.preferences
        aim = group.state.grasp_targets.get(group.resource)
        check_local(group, entity, "GRASP")
        zones = [frames_of(group).zone(region) for region in self.parameters.allowed_regions]
        destination = destination_of(group, entity, wishes.next_goal, wishes)
        if aim and aim.entity == entity:
            destination = destination or aim.destination
            pads = [
                pose.apply(aim.grasp.contact + aim.grasp.tool.rotation[:, 1] * side * aim.grasp.width_m / 2)
                for side in (-1, 1)
            ]
            allowed = not zones or all(any(zone.outside_m(pad) <= 1e-4 for zone in zones) for pad in pads)
            if allowed and abs(group.state.gaps_m[group.resource] - aim.gap_m) < 0.002:
                with suppress(Failure):
                    tool = ajar(group, pose @ aim.grasp.tool, aim.grasp.width_m, aim.gap_m)
                    if (
                        tool.angle_to(group.tool)
                        < LINED_UP_RAD + 2 * group.constraints.slack_rad * group.arm.under_six_dof
                    ):
                        return [], Taking(aim, group.cartesian_path(tool))
        return line_up(self.instruction, group, entity, destination, STANDOFFS_M[1:], zones)


def _verify(context: ExecutionContext, motion_plan: MotionPlan, load: AttachedObject) -> Behavior[None]:
    """Squeezed, and where it was meant to be: a corner that the jaws happened to catch is no grasp."""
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
    if (off_m := norm(now.apply(load.grasp.contact) - load.grip.apply(load.grasp.contact))) > OFF_CENTRE_M:
        cause = f"{entity!r} is {off_m:.3f} m from where the jaws were to take it; the most is {OFF_CENTRE_M} m"
        raise Failure(Code.EMPTY_GRASP, cause, entity=entity, distance_m=off_m)


def line_up(
    instruction: Instruction,
    group: GroupState,
    entity: str,
    destination: Destination | None,
    standoffs_m: tuple[float, ...],
    zones: Sequence[Zone] = (),
) -> tuple[list[PathSegment], Taking]:
    """The best grasp that there is a way to, and the way to where its approach begins."""
    check_empty(group, entity)
    check_free(group.scene, entity)
    check_meets(group.scene, group.limb.hand, entity, "the robot")
    wished = np.array(instruction.preferences.approach_direction or (0, 0, 0))
    check_hold = partial(grip_n, instruction)
    approach = wished / norm(wished) if wished.any() else None
    if (
        approach is None and group.arm.under_six_dof and destination and destination.pouring
    ):  # it can tip only by its last joint
        outward = (group.scene.center(entity, group.state.poses) - group.arm.shoulder) * (1, 1, 0)
        approach = outward / norm(outward)
    work = instruction.preferences.next_exert
    if group.scene.entities[entity].mobility == "mechanism":
        if work and group.scene.assembly.base:  # now, and not after a long search for somewhere to stand
            check_compliant(group.limb.manipulator)
        options = handle_takings(group, entity, stroke_of(group, work) if work else None, standoffs_m, zones)
    else:
        offer = partial(offering, check_hold=check_hold)
        use = partial(plan_exertion, instruction, exert=work) if work else None
        options = takings(group, entity, check_hold, destination, approach, standoffs_m, zones, offer, use)
    failures = []
    for taking in islice(options, ROUTES_TRIED):
        try:
            return group.connect(taking.approach[0], taking.aim.gap_m), taking
        except Failure as failure:
            failures.append(failure)
    raise failures[0]


def grip_n(instruction: Instruction, group: GroupState, load: AttachedObject) -> float:
    """While another hand holds it too, the two together press with no more than the object bears."""
    force_n = grip_for(instruction, group.scene.assembly.robot.descriptor, group.resource, hold_of(group, load))
    giver = group.state.holder(load.entity, group.resource)
    bearable_n = grip_bounds(instruction, load.entity).bearable_n
    if giver and (both_n := FORCE_ERROR * (force_n + group.state.loads[giver].force_n)) > bearable_n:
        cause = f"two hands would press {load.entity!r} with up to {both_n:.1f} N; it bears {bearable_n:g} N"
        raise Failure(Code.TOO_HEAVY, cause, entity=load.entity, needed_n=both_n, max_force_n=bearable_n)
    return force_n
