"""What an arm does when it finds no plan while another is at work: it waits, and if both do, one backs away."""

from functools import partial

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.motion_request import constrained, plan_and_execute, plan_stage
from eisa.isa.errors import Failure
from eisa.isa.events import EventKind
from eisa.planning.stages.move_to import MoveToNamedPose
from eisa.robots.description import READY

IDLE_S = 2.0  # with no work for this long, an arm is not going to move by itself
STAND_OFF_S = 0.5  # both stuck for this long


class RightOfWay:
    """Makes one arm yield to the others. With `retreats`, its instruction lets it go back to `ready` for that."""

    def __init__(self, context: ExecutionContext, *, retreats: bool) -> None:
        self._context = context
        self._retreats = retreats

    def wait(self) -> Behavior[bool]:
        """Waits for the other arms, and says whether it is now worth planning again."""
        context = self._context
        reservations = self._context.station.reservations
        others = [name for name in context.world.assembly.limbs if name != context.resource]
        if not self._busy(others):
            return False
        context.emit(EventKind.REFERENCE_UPDATED, change="in the way", resources=list(others))
        before = {name: reservations.by_resource.get(name) for name in others}
        stuck_s = context.active_s
        others_work = partial(reservations.others_work, context.instruction.instruction_id)
        lacked_torso = bool(context.world.assembly.torso) and others_work()
        reservations.stuck.add(context.resource)
        while all(reservations.by_resource.get(name) in (earlier, None) for name, earlier in before.items()):
            if lacked_torso and not others_work():
                return True
            if not (busy := self._busy(others)):
                return False
            if not reservations.stuck.issuperset(busy):
                stuck_s = context.active_s
            elif self._retreats and (yield from self._retreat()):
                return True
            elif context.active_s - stuck_s > STAND_OFF_S:
                return False
            yield
        return True

    def _busy(self, others: list[str]) -> list[str]:
        busy_s = self._context.station.reservations.busy_s
        now_s = self._context.world.time_s
        return [name for name in others if now_s - busy_s.get(name, -IDLE_S) < IDLE_S]

    def _retreat(self) -> Behavior[bool]:
        context = self._context
        self._retreats = False
        try:
            yield from plan_and_execute(
                context, lambda group: plan_stage(MoveToNamedPose(READY), constrained(context.instruction, group))
            )
        except Failure as failure:
            if not failure.error.matches("PLANNING"):
                raise
            context.station.reservations.stuck.add(context.resource)
            return False
        return True
