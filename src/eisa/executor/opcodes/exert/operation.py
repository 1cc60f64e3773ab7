"""Chooses the kind of work, and goes on with it in strokes until the effect shows."""

import math
from collections.abc import Callable
from typing import ClassVar

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.motion_plan import MotionPlan, hold_of
from eisa.executor.opcodes.base import SETTLE_S, Motion, check_empty, check_local
from eisa.executor.opcodes.exert import handwork, toolwork
from eisa.executor.opcodes.exert.grounding import direction_of, stroke_of, wanted_stroke
from eisa.executor.predicates.wipe_and_pour import SUNK_M, note_wipe
from eisa.executor.trajectory_execution import tighten
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Exert
from eisa.isa.predicates import PoseIn
from eisa.isa.references import ResourceSelector
from eisa.isa.world import Manifest
from eisa.planning.checks.scene_constraints import check_meets
from eisa.planning.group import GroupState
from eisa.retarget.exertion import USABLE, Exertion, exertion

MOST_STROKES = 40
IDLE_STROKES = 3  # in a row that move nothing


def plan_exertion(instruction: Instruction, group: GroupState, exert: Exert) -> MotionPlan:
    target = exert.target.id
    load = group.load
    stroke = stroke_of(group, exert)
    scene = group.scene
    budget_n = USABLE * _exertion(instruction, group, exert).force_n
    limits = stroke.joint.limits if stroke and stroke.travel(group) else None
    if stroke and limits and not limits[0] - 1e-6 <= stroke.to <= limits[1] + 1e-6:
        cause = f"{stroke.joint.name!r} is to go to {stroke.to:.3g}, outside its range of {list(limits)}"
        raise Failure(Code.PARAMETER, cause, entity=target)
    if stroke and (spring_n := stroke.spring_n(group)) > budget_n:
        cause = f"the spring of {stroke.entity!r} takes {spring_n:.1f} N; the arm, the grasp and the limits leave"
        raise Failure(Code.TOO_WEAK, f"{cause} {budget_n:.3g} N", entity=target, needed=spring_n, budget=budget_n)
    if load and load.jointed and stroke and load.entity in scene.subtree(stroke.entity):
        segments, after = handwork.work_handle(group, stroke)
    elif load and not load.jointed and exert.interaction == "wipe":
        segments, after = toolwork.wipe(group, load, exert)
    elif load and not load.jointed and exert.interaction == "twist" and stroke:
        segments, after = toolwork.screw(group, load, exert, stroke)
    elif exert.interaction not in ("push", "press"):
        needs = "a tool" if exert.interaction == "wipe" else "its handle or a tool, and an effect on one of its joints"
        raise Failure(Code.UNSATISFIED, f"to {exert.interaction} {target!r} the hand must hold {needs}", entity=target)
    else:
        check_empty(group, target)
        check_meets(scene, group.limb.hand, target, "the robot")
        sliding = target in scene.movable and next(exert.effect_goal.find(PoseIn), None)
        segments, after = handwork.push(group, exert) if sliding else handwork.poke(group, exert, stroke)
    return MotionPlan(segments, after, exert.effect_goal, scene.subtree(target), _rubbing(group, exert))


def _rubbing(group: GroupState, exert: Exert) -> float:
    if group.load is None or exert.interaction != "wipe":
        return 0
    return min(group.scene.entities[name].friction for name in (exert.target.id, group.load.entity))


def _exertion(instruction: Instruction, group: GroupState, exert: Exert) -> Exertion:
    """Raises if the arm or the grasp is too weak for it."""
    hold = hold_of(group, group.load) if group.load else None
    return exertion(exert, instruction.safety, group.limb.manipulator, hold, _rubbing(group, exert))


class ExertOperation(Motion[Exert]):
    choices: ClassVar = {"interaction": ("push", "pull", "press", "twist", "wipe")}
    senses = ("object_pose",)
    recoverable = (Code.SLIP,)

    @property
    def agent(self) -> ResourceSelector:
        return self.parameters.resource

    @property
    def targets(self) -> list[str]:
        return [self.parameters.target.id]

    def check(self, manifest: Manifest) -> None:
        exert = self.parameters
        if "wrist_wrench" not in self.profile.sensing:
            cause = "a force budget cannot be enforced: this robot has no force sensor at the wrist"
            raise Failure(Code.CONSTRAINT_UNENFORCEABLE, cause, constraint="wrench_goal", sense="wrist_wrench")
        if exert.interaction == "wipe" and not exert.contact_region:
            raise Failure(Code.PARAMETER, "wiping needs a contact_region")

    def plan(self, group: GroupState) -> MotionPlan:
        motion_plan = plan_exertion(self.instruction, group, self.parameters)
        if motion_plan.segments:  # with none, the effect holds already
            check_local(group, self.parameters.target.id, "EXERT")
        return motion_plan

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        exert = self.parameters
        world = context.world
        idle = 0
        group = GroupState(world.scene, world.state(), context.resource)
        watch = (
            _wiping(context, exert, direction_of(group, exert))
            if exert.interaction == "wipe"
            else _thread(context, exert, group)
        )
        if (
            group.load
            and (grip_n := _exertion(self.instruction, group, exert).grip_n or 0) > context.controller.grip.force_n
        ):
            yield from tighten(context, grip_n)  # which may shift a tool, so before its way is planned
        if exert.target.id in world.poses:
            world.memory.note_taken(exert.target.id, world.moment)
        for _ in range(MOST_STROKES):
            before = world.poses[exert.target.id], dict(world.now.scene_joints)
            yield from self.move(context, watch)
            repeatable = exert.interaction == "twist" or exert.target.id in world.scene.movable
            if not repeatable or (yield from context.await_true(exert.effect_goal, 0.1)).truth == "true":
                break
            turned = any(abs(world.now.scene_joints[name] - value) > 0.1 for name, value in before[1].items())
            idle = 0 if turned or world.poses[exert.target.id].distance_to(before[0]) > 0.002 else idle + 1
            if idle >= IDLE_STROKES:
                break
        if not self.instruction.projected:
            yield from context.require(exert.effect_goal, SETTLE_S)


def _touches(world: WorldModel, tool: str, surface: str) -> bool:
    """On the way to the surface the wrist feels only the hand's inertia, which is no stroke."""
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
    direction = world.poses[stroke.entity].rotation.T @ direction_of(group, exert)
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
