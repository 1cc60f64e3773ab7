"""RELEASE with both hands, which let go together or not at all."""

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.motion_plan import MotionPlan
from eisa.executor.opcodes.base import SETTLE_S, held_load
from eisa.executor.opcodes.release import check_may_let_go
from eisa.executor.two_handed.motion import PairMotion, pair_controller
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Release
from eisa.planning.group import GroupState
from eisa.planning.stage import Choice, Solution, Solutions
from eisa.planning.stages.pair_release import OpenBothHands


class PairRelease(PairMotion):
    """Eases the squeeze, and then opens or parts both hands, unless that would leave the load unsupported."""

    recoverable = ()

    def solutions(self, group: GroupState) -> Solutions:
        release: Release = self.motion.parameters
        check_may_let_go(group, held_load(group, release.object.id), release)
        yield Solution(group, then=(OpenBothHands(release),))

    def depends(self, group: GroupState) -> set[Choice]:
        return self.motion.depends(group)

    def before(self, context: ExecutionContext, plan: MotionPlan, phase: str) -> Behavior[None]:
        world = context.world
        world.memory.note_released(self.motion.parameters.object.id, world.moment)
        world.grasps.clear()
        while not pair_controller(context).squeeze.slack:
            yield

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        world = context.world
        release: Release = self.motion.parameters
        grasp = next(iter(world.grasps.values()), None)  # with none, planning says that nothing is held
        if grasp and release.relation_id not in (None, grasp.id):
            cause = f"the grasp on {release.object.id!r} is {grasp.id!r}, not {release.relation_id!r}"
            raise Failure(Code.UNKNOWN_NAME, cause)
        if support := release.support_required:
            yield from context.require(support, SETTLE_S, Code.NO_SUPPORT)
            context.evidence.clear()
        plan = yield from self.move(context)
        if grasp and "object_pose" not in self.motion.profile.sensing:
            world.believe({name: plan.after.state.poses[name] for name in grasp.load.grips})
        if not self.instruction.projected:
            yield from context.require(plan.goal, SETTLE_S, Code.NOT_RELEASED)
        if support:
            yield from context.require(support, self.instruction.contract.verify_within, Code.NO_SUPPORT)
