"""GRASP with both hands, which is the intent `support`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.motion_plan import MotionPlan, hold_of
from eisa.executor.opcodes.base import Motion, check_empty, check_local
from eisa.executor.opcodes.grasp import FIRM_WITHIN_S, OFF_CENTRE_M, grasp_ahead
from eisa.executor.trajectory_execution import open_jaws
from eisa.executor.two_handed.motion import PairMotion, pair_controller
from eisa.executor.world_model import GraspRecord
from eisa.geometry.region import Zone
from eisa.geometry.transform import norm
from eisa.isa.errors import Code, Failure
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import SUPPORT, Grasp
from eisa.planning.checks.scene_constraints import check_free, check_meets
from eisa.planning.group import STANDOFFS_M, GroupState
from eisa.planning.pair.group import PairState
from eisa.planning.pair.strength import strongest_press_n
from eisa.planning.stage import Solution, Solutions
from eisa.planning.stages.pair_pick import ChoosePairGrasp, CloseBothHands, PairPick, straight_in
from eisa.planning.state import SceneState
from eisa.retarget.bounds import grip_bounds, grip_ceiling_n, grip_for
from eisa.retarget.grip_force import GRAVITY
from eisa.retarget.squeeze import CARRY_ACCELERATION, check_payloads, squeeze_ceiling_n, squeeze_force_n

SQUEEZED_WITHIN_S = 4.0
SWAY_ACCELERATION = 2.0  # that a mobile base adds to the arms' own


class PairGrasp(PairMotion):
    """Closes both hands on an object at once, and verifies each one's hold by its force and its pose."""

    recoverable = (Code.EMPTY_GRASP, Code.TARGET_MOVED)

    @property
    def is_asked_for(self) -> bool:
        return bool(self.motion.parameters.grasp_intent == SUPPORT)

    def is_called_for(self, state: SceneState) -> bool:
        """Also if a REACH has lined both hands up for it, and it leaves the choice of its hand open."""
        grasp: Grasp = self.motion.parameters
        is_open = self.may_stand_in and not (grasp.resource.id or grasp.resource.variable)
        return self.is_asked_for or (is_open and _has_hold_in_view(state, grasp.object.id))

    @property
    def may_stand_in(self) -> bool:
        return allows_both_hands(self.motion.parameters)

    def solutions(self, group: GroupState) -> Solutions:
        assert isinstance(group, PairState)
        grasp: Grasp = self.motion.parameters
        entity = grasp.object.id
        if not allows_both_hands(grasp):
            raise Failure(Code.PARAMETER, f"a GRASP with both hands has the intent {SUPPORT!r}, and no constraints")
        for hand in group.hands:
            check_empty(hand, entity)
            check_local(hand, entity, "GRASP")
        zones = [group.frames.zone(region) for region in grasp.allowed_regions]
        close = CloseBothHands(partial(gripped, self.instruction))
        if not zones and _is_lined_up(group, entity):
            yield Solution(group, then=(close,))
        else:
            yield Solution(group, then=(pair_pick_stage(self.motion, group, entity, STANDOFFS_M[1:], zones), close))

    def before(self, context: ExecutionContext, plan: MotionPlan, phase: str) -> Behavior[None]:
        if phase == "close":
            pair_controller(context).squeeze.closing = plan.after.state.loads
        yield from ()

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        world = context.world
        squeeze = pair_controller(context).squeeze
        try:
            plan = yield from self.move(context)
            loads = plan.after.state.loads
            end_s = context.active_s + SQUEEZED_WITHIN_S
            while not squeeze.settled and context.active_s < end_s:
                yield
            if not self.instruction.projected:
                yield from _verify(context, plan)
        except Failure as failure:
            squeeze.closing = {}
            for hand, target in world.grasp_targets.items() if failure.error.code == Code.EMPTY_GRASP else ():
                yield from open_jaws(replace(context, resource=hand), target.gap_m)
            raise
        relation_id = f"grasp:{self.instruction.name}"
        for hand, load in loads.items():
            to_tool = world.tool(hand).inverse()
            held = replace(load, grips={name: to_tool @ world.poses[name] for name in load.grips})
            world.grasps[hand] = GraspRecord(relation_id, held, world.time_s)
        squeeze.closing = {}
        world.memory.note_grasped(self.motion.parameters.object.id, world.moment)
        context.outputs |= {
            "relation_id": relation_id,
            "grasp_intent": SUPPORT,
            "hold": "press" if load.grasp.presses else "two grasps",
            "force_n": load.force_n,
            "squeeze_n": squeeze.force_n,
        }


def allows_both_hands(grasp: Grasp) -> bool:
    """Whether a GRASP asks for nothing that only one hand can give."""
    return grasp.grasp_intent in ("hold", SUPPORT) and grasp.constraints is None


def pair_pick_stage(
    motion: Motion[Any], pair: PairState, entity: str, standoffs_m: tuple[float, ...], zones: Sequence[Zone] = ()
) -> ChoosePairGrasp:
    """The stage that chooses a two-handed hold for this motion, under the bounds of the GRASP that it leads up to."""
    for hand in pair.hands:
        check_empty(hand, entity)
    if pair.scene.entities[entity].mobility != "movable":
        raise Failure(Code.PARAMETER, f"both hands take only a loose object, and {entity!r} is none", entity=entity)
    check_free(pair.scene, entity)
    check_meets(pair.scene, pair.limb.hand, entity, "the robot")
    grip = partial(gripped, (grasp_ahead(motion, entity) or motion).instruction)
    return ChoosePairGrasp(PairPick(entity, standoffs_m, grip, zones, None if zones else motion.hint))


def gripped(instruction: Instruction, pair: PairState) -> PairState:
    """With each hand's force, and the most that it may be raised to. Raises if together they are too weak."""
    assert pair.load
    robot = pair.scene.assembly.robot.descriptor
    loads = [pair.state.loads[name] for name in pair.names]
    holds = list(map(hold_of, pair.hands, loads))
    bounds = grip_bounds(instruction, pair.load.entity)
    check_payloads(holds, [hand.limb.manipulator for hand in pair.hands], bounds)
    if pair.load.grasp.presses:
        strongest_n = min(_strongest_n(hand, hold.mass_kg) for hand, hold in zip(pair.hands, holds, strict=True))
        acceleration = CARRY_ACCELERATION + SWAY_ACCELERATION * bool(pair.scene.assembly.base)
        forces = [
            (squeeze_force_n(holds, bounds, strongest_n, acceleration), squeeze_ceiling_n(bounds, strongest_n))
        ] * 2
    else:
        forces = [
            (grip_for(instruction, robot, name, hold), grip_ceiling_n(instruction, robot, name, hold))
            for name, hold in zip(pair.names, holds, strict=True)
        ]
    for side, (load, (force_n, ceiling_n)) in enumerate(zip(loads, forces, strict=True)):
        pair = pair.after(pair.hands[side].holding(replace(load, force_n=force_n, ceiling_n=ceiling_n)))
    return pair


def _strongest_n(hand: GroupState, mass_kg: float) -> float:
    assert hand.load and hand.load.grasp.shared
    pose = hand.state.poses[hand.load.entity]
    grasp = hand.load.grasp
    return strongest_press_n(
        hand, pose.apply(grasp.contact), pose.rotation @ hand.load.grasp.shared.inward, GRAVITY * mass_kg
    )


def _has_hold_in_view(state: SceneState, entity: str) -> bool:
    return sum(target.entity == entity and bool(target.grasp.shared) for target in state.grasp_targets.values()) == 2


def _is_lined_up(pair: PairState, entity: str) -> bool:
    """Whether a REACH has chosen a two-handed hold of the entity, and the straight way in is still clear."""
    if _has_hold_in_view(pair.state, entity):
        with suppress(Failure):
            straight_in(pair)
            return True
    return False


def _verify(context: ExecutionContext, plan: MotionPlan) -> Behavior[None]:
    """Requires it held by both, and where each was to take it. Fingers that press may give along the squeeze."""
    world = context.world
    yield from context.require(plan.goal, FIRM_WITHIN_S, Code.EMPTY_GRASP)
    for hand, load in plan.after.state.loads.items():
        now = world.tool(hand).inverse() @ world.poses[load.entity]
        off = (now.apply(load.grasp.contact) - load.grip.apply(load.grasp.contact)) @ load.grip.rotation
        if (shared := load.grasp.shared) and load.grasp.presses:
            off = off - shared.inward * (off @ shared.inward)
        if (off_m := norm(off)) > OFF_CENTRE_M:
            cause = f"{load.entity!r} is {off_m:.3f} m from where {hand!r} was to take it; the most is {OFF_CENTRE_M} m"
            raise Failure(Code.EMPTY_GRASP, cause, entity=load.entity, distance_m=off_m)
