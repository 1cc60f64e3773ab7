"""EXERT: chooses the kind of contact work, and goes on with it in strokes until the effect shows."""

import math
from collections.abc import Callable
from typing import ClassVar

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.motion_plan import hold_of
from eisa.executor.opcodes.base import SETTLE_S, Motion, check_empty, check_local
from eisa.executor.predicates.wipe_and_pour import SUNK_M, note_wipe
from eisa.executor.trajectory_execution import tighten
from eisa.executor.world_model import WorldModel
from eisa.geometry.footprint import Footprint
from eisa.geometry.transform import Array, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Exert
from eisa.isa.predicates import Relation
from eisa.isa.references import ResourceSelector
from eisa.isa.world import Manifest
from eisa.planning.checks.scene_constraints import check_meets
from eisa.planning.checks.swept_objects import clear_stroke
from eisa.planning.group import GroupState
from eisa.planning.pushing.goals import placement_of
from eisa.planning.stage import Solution, Solutions
from eisa.planning.stages.catalog import CONTACT_STAGES
from eisa.planning.stages.contact import ContactStage, Pace, force_direction, rubbing
from eisa.planning.stroke import Stroke, wanted_stroke
from eisa.retarget.exertion import USABLE, Exertion, exertion
from eisa.retarget.translation import DRIVING_SPEED_PER_N, PUSHING_SPEED_PER_N

MOST_STROKES = 40
IDLE_STROKES = 3  # in a row that move nothing
EXTRA_STROKES = 2  # for what has only just come into its region
MARGINAL_M = 0.008  # what was tilted under the fingers rocks back by a part of this
COASTS_S = 25.0
AT_REST_M_S = 0.002


def stroke_of(group: GroupState, exert: Exert) -> Stroke | None:
    """The stroke that the effect asks for, if it is about a joint. Raises if that would harm something loose."""
    if (stroke := wanted_stroke(group, exert)) is None:
        return None
    key = (stroke, id(group.state.poses), group.carried)
    if (cached := group.cache.get("stroke")) is None or cached[0] != key:  # it is the same for each grasp that is tried
        cached = group.cache["stroke"] = (key, clear_stroke(group, stroke), group.state)
    cleared: Stroke = cached[1]
    return cleared


def contact_stage(instruction: Instruction, group: GroupState, exert: Exert) -> ContactStage:
    """The stage for this work. Raises if the work is beyond the robot, or the hand does not hold what it takes."""
    target = exert.target.id
    stroke = stroke_of(group, exert)
    work = _exertion(instruction, group, exert)
    budget_n = USABLE * work.force_n
    limits = stroke.joint.limits if stroke and stroke.travel(group) else None
    if stroke and limits and not limits[0] - 1e-6 <= stroke.to <= limits[1] + 1e-6:
        cause = f"{stroke.joint.name!r} is to go to {stroke.to:.3g}, outside its range of {list(limits)}"
        raise Failure(Code.PARAMETER, cause, entity=target)
    if stroke and (spring_n := stroke.spring_n(group)) > budget_n:
        cause = f"the spring of {stroke.entity!r} takes {spring_n:.1f} N; the arm, the grasp and the limits leave"
        raise Failure(Code.TOO_WEAK, f"{cause} {budget_n:.3g} N", entity=target, needed=spring_n, budget=budget_n)
    pace = Pace(PUSHING_SPEED_PER_N * work.force_n, DRIVING_SPEED_PER_N * work.force_n, work.bearing_n)
    stages = (kind(exert, stroke, pace) for kind in CONTACT_STAGES)
    if stage := next((stage for stage in stages if stage.serves(group)), None):
        if group.load is None:
            check_meets(group.scene, group.limb.hand, target, "the robot")
        return stage
    if exert.interaction in ("push", "press"):
        check_empty(group, target)
    needs = "a tool" if exert.interaction == "wipe" else "its handle or a tool, and an effect on one of its joints"
    raise Failure(Code.UNSATISFIED, f"to {exert.interaction} {target!r} the hand must hold {needs}", entity=target)


def _exertion(instruction: Instruction, group: GroupState, exert: Exert) -> Exertion:
    """The forces of the work. Raises if the arm or the grasp is too weak for it."""
    hold = hold_of(group, group.load) if group.load else None
    return exertion(exert, instruction.safety, group.limb.manipulator, hold, rubbing(group, exert))


class ExertOperation(Motion[Exert]):
    """Pushes, pulls, presses, twists or wipes within a force budget."""

    choices: ClassVar = {"interaction": ("push", "pull", "press", "twist", "wipe")}
    senses = ("object_pose",)
    recoverable = (Code.SLIP,)

    @property
    def agent(self) -> ResourceSelector:
        return self.parameters.resource

    @property
    def targets(self) -> list[str]:
        return [self.parameters.target.id]

    @property
    def horizon(self) -> int:
        """The hand must be able to leave the place where its work ends."""
        return 1

    def check(self, manifest: Manifest) -> None:
        exert = self.parameters
        if "wrist_wrench" not in self.profile.sensing:
            cause = "a force budget cannot be enforced: this robot has no force sensor at the wrist"
            raise Failure(Code.CONSTRAINT_UNENFORCEABLE, cause, constraint="wrench_goal", sense="wrist_wrench")
        if exert.interaction == "wipe" and not exert.contact_region:
            raise Failure(Code.PARAMETER, "wiping needs a contact_region")

    def solutions(self, group: GroupState) -> Solutions:
        stage = contact_stage(self.instruction, group, self.parameters)
        try:
            check_local(group, self.parameters.target.id, "EXERT")
        except Failure:
            first = next((item for item in stage.solutions(group) if isinstance(item, Solution)), None)
            if first is None or first.segments or first.transit:  # with neither, the effect holds already
                raise
        yield Solution(group, then=(stage,))

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        exert = self.parameters
        world = context.world
        idle = extra = 0
        is_marginal = False
        group = GroupState(world.scene, world.state(), context.resource)
        watch = (
            _wiping(context, exert, force_direction(group, exert))
            if exert.interaction == "wipe"
            else _thread(context, exert, group)
        )
        if group.load and (grip_n := _exertion(self.instruction, group, exert).grip_n):
            yield from tighten(context, grip_n)  # which may shift a tool, so before its way is planned
        if exert.target.id in world.poses:
            world.memory.note_grasped(exert.target.id, world.moment)
        is_placed = placement_of(exert.effect_goal, exert.target.id) is not None
        for _ in range(MOST_STROKES):
            before = world.poses[exert.target.id], dict(world.now.scene_joints)
            try:
                yield from self.move(context, watch)
            except Failure as failure:
                if not (is_marginal and failure.error.matches("PLANNING")):
                    raise
                break  # the effect holds, and no stroke would better it
            repeatable = exert.interaction == "twist" or exert.target.id in world.scene.movable or is_placed
            if is_placed:
                yield from _await_rest(context, exert.target.id)
            is_met = not repeatable or (yield from context.await_true(exert.effect_goal, 0.1)).truth == "true"
            is_marginal = is_met and extra < EXTRA_STROKES and _is_at_the_outline(world, exert)
            extra += is_marginal
            if is_met and not is_marginal:
                break
            turned = any(abs(world.now.scene_joints[name] - value) > 0.1 for name, value in before[1].items())
            idle = 0 if turned or world.poses[exert.target.id].distance_to(before[0]) > 0.002 else idle + 1
            if idle >= IDLE_STROKES:
                break
        if not self.instruction.projected:
            yield from context.require(exert.effect_goal, SETTLE_S)


def _is_at_the_outline(world: WorldModel, exert: Exert) -> bool:
    """Whether the target is to be pushed into a region, and its center of mass is not well within that."""
    wanted = placement_of(exert.effect_goal, exert.target.id)
    if not isinstance(wanted, Relation) or not (
        region := world.assembly.manifest.region_by_id.get(wanted.region or "")
    ):
        return False
    center = world.scene.center(exert.target.id, world.poses)
    return bool(Footprint.of(region, world.poses[region.owner]).outside_m(center) > -MARGINAL_M)


def _await_rest(context: ExecutionContext, entity: str) -> Behavior[None]:
    """Waits while what was pushed coasts, rolls or drops, since the next stroke starts from where it stops."""
    end_s = context.active_s + COASTS_S
    while context.active_s < end_s and (twist := context.world.twist(entity)) and norm(twist[0]) > AT_REST_M_S:
        yield


def _touches(world: WorldModel, tool: str, surface: str) -> bool:
    """Whether the tool is on the surface. On the way there the wrist feels only the hand's inertia."""
    scene = world.scene
    return scene.distance_m(world.state(), scene.subtree(tool), scene.subtree(surface), 1) < SUNK_M


def _wiping(context: ExecutionContext, exert: Exert, direction: Array) -> Callable[[], None]:
    """Notes where the tool has been, and how hard it pressed, for the predicate `eisa/wiped`."""
    world = context.world
    target = exert.target.id
    world.wipes[target] = []

    def note() -> None:
        grasp = world.grasps.get(context.resource)
        if grasp and (world.wipes[target] or _touches(world, grasp.load.entity, target)):
            note_wipe(
                world, target, grasp.load.entity, direction, -float(world.wrench(context.resource)[0] @ direction)
            )

    return note


def _thread(context: ExecutionContext, exert: Exert, group: GroupState) -> Callable[[], None]:
    """Fails when a screw's advance parts from its turn, as with a stripped or a crossed thread."""
    world = context.world
    stroke = wanted_stroke(group, exert)
    pitch_m = exert.thread_pitch
    if not stroke or not pitch_m:
        return lambda: None
    direction = world.poses[stroke.entity].rotation.T @ force_direction(group, exert)
    start = dict(world.now.scene_joints)
    joints = world.scene.entities[stroke.entity].joints

    def moved(kind: str) -> float:
        own = (each for each in joints if each.kind == kind)
        return float(
            sum((world.now.scene_joints[each.name] - start[each.name]) * (direction @ each.axis) for each in own)
        )

    def check() -> None:
        turns = moved("hinge") / (2 * math.pi)
        advance_m = moved("slide")
        if abs(advance_m - turns * pitch_m) > abs(pitch_m) * max(0.35, abs(turns) / 2):
            cause = (
                f"{stroke.entity!r} advanced {advance_m * 1000:.2f} mm in {turns:.2f} turns of {pitch_m * 1000:g} mm"
            )
            raise Failure(
                Code.DECOUPLED, f"{cause}: its thread is stripped or crossed", advance_m=advance_m, turns=turns
            )

    return check
