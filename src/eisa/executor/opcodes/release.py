"""RELEASE: opens the jaws. It neither places nor withdraws."""

import math
from contextlib import suppress

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.control.gentle_release import needs_easing, slacken, unload
from eisa.executor.motion_plan import MotionPlan
from eisa.executor.opcodes.base import SETTLE_S, Motion, held_load, own
from eisa.executor.predicates.measurement import at_least
from eisa.executor.safety.path_constraints import LOOSE_RAD
from eisa.geometry.transform import UP, Transform, cross, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Release
from eisa.isa.predicates import AllOf, Clearance, Grasped, Not, Predicate
from eisa.planning.checks.landing import check_landing
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.scene import RESTING_GAP_M
from eisa.planning.stages.pick import JAW_ROOMS_M, held_width_m, release_gap_m
from eisa.planning.state import AttachedObject

HUNG_M = 0.05  # what touches something, with this much air below it, hangs


class ReleaseOperation(Motion[Release]):
    senses = ("contact", "object_pose")
    recoverable = ()

    @property
    def agent(self) -> str:
        return self.parameters.object.id

    @property
    def targets(self) -> list[str]:
        return []

    def plan(self, group: GroupState) -> MotionPlan:
        subject = self.parameters.object
        separation_m = self.parameters.separation
        load = held_load(group, subject.id)
        opening_m = group.limb.manipulator.gripper.opening_m
        width_m = held_width_m(group, load)
        gap_m = release_gap_m(group, load)
        free: Predicate = Not(of=Grasped(object=subject, resource=own(group)))
        if separation_m:
            gap_m = min(opening_m, max(gap_m, width_m + 2 * separation_m + JAW_ROOMS_M[-1]))
            free = AllOf(of=(free, Clearance(subject=own(group), obstacles=(subject,), distance=separation_m)))
        kept = load.jointed or group.state.holder(subject.id, group.resource)
        if not kept:
            _check_footing(group, load)
            if self.parameters.must_land:
                check_landing(group, load, self.parameters.max_drop)
        after = group.opened(gap_m).with_grasp_target(None).moving({} if kept else _fallen(group, load))
        segments = [PathSegment("open", group.joints[None], gap_m)]
        with suppress(Failure):
            segments += after.sidestep(subject.id, group.limb.jaws.aside_m(width_m, gap_m))
        return MotionPlan(segments, after.at(segments[-1].path[-1]), free, group.scene.subtree(subject.id))

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        grasp = context.world.grasps.get(context.resource)
        wanted = self.parameters.relation_id
        if grasp and wanted not in (None, grasp.id):
            raise Failure(Code.UNKNOWN_NAME, f"the grasp on {self.agent!r} is {grasp.id!r}, not {wanted!r}")
        support = self.parameters.support_required
        if support:
            yield from context.require(support, SETTLE_S, Code.NO_SUPPORT)
            context.evidence.clear()
        context.world.memory.note_left(self.agent, context.world.moment)
        eases = grasp is not None and needs_easing(context, grasp.load)
        if grasp and eases:
            yield from unload(context, grasp.load)
        motion_plan = yield from self.move(context, prelude=slacken(context) if eases else ())
        context.world.grasp_targets.pop(context.resource, None)
        if grasp and "object_pose" not in self.profile.sensing:
            context.world.believe({name: motion_plan.after.state.poses[name] for name in grasp.load.grips})
        if not self.instruction.projected:
            yield from context.require(motion_plan.goal, SETTLE_S, Code.NOT_RELEASED)
        if support:
            yield from context.require(support, self.instruction.contract.verify_within, Code.NO_SUPPORT)


def _check_footing(group: GroupState, load: AttachedObject) -> None:
    constraints = group.constraints
    poses = group.state.poses
    if constraints.footing_m or constraints.tipping_rad:
        margin_m, tipping_rad = group.scene.footing(load.entity, poses[load.entity], poses)
        figures = [
            at_least("support margin", margin_m, constraints.footing_m, "m"),
            at_least("tipping margin", tipping_rad, constraints.tipping_rad, "rad"),
        ]
        if unmet := [figure for figure in figures if not figure.met]:
            cause = f"{load.entity!r} may not be let go here: {unmet[0]}"
            raise Failure(Code.STABILITY, cause, constraint=unmet[0].name, value=unmet[0].value)


def _fallen(group: GroupState, load: AttachedObject) -> dict[str, Transform]:
    """Where the load should come to rest, if it drops straight down."""
    scene = group.scene
    poses = group.state.poses
    held = group.carried
    below = (scene.solid(name).moved(pose) for name, pose in poses.items() if name not in held)
    pose = poses[load.entity]
    up = poses[load.entity].rotation @ load.rest_rotation[2]
    if (
        group.arm.under_six_dof and 0 < (aslant := norm(cross(up, UP))) < 2 * LOOSE_RAD
    ):  # on an edge, from which it tips back
        pose = Transform(pose.position, rotation_about(cross(up, UP), math.asin(aslant)) @ pose.rotation)
    drop_m = min((scene.drop_m(load.entity, pose, solid) for solid in below), default=math.inf)
    if drop_m > HUNG_M and scene.distance_m(group.state, held, poses.keys() - held, 1) < RESTING_GAP_M:
        return {}
    change = pose.shifted(-UP * drop_m) @ poses[load.entity].inverse() if 0 < drop_m < math.inf else None
    return {name: change @ poses[name] for name in held & poses.keys()} if change else {}
