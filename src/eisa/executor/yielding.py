"""What an arm does when it finds no plan while another is at work: it waits, and if both do, one backs away."""

from eisa.executor.planning import fenced, go
from eisa.executor.postures import assume
from eisa.executor.run import Behaviour, Run
from eisa.isa.errors import Failure
from eisa.isa.events import EventKind
from eisa.robots.body import READY

IDLE_S = 2.0  # with no work for this long, an arm is not going to move by itself
STAND_OFF_S = 0.5  # both stuck for this long


class Yielding:
    """With `retreats`, the instruction allows its arm to go back to `ready` on the way."""

    def __init__(self, run: Run, *, retreats: bool) -> None:
        self._run, self._retreats = run, retreats

    def wait(self) -> Behaviour[bool]:
        """Whether things have changed so that it is worth planning again."""
        run, traffic = self._run, self._run.station.traffic
        others = [name for name in run.world.assembly.limbs if name != run.resource]
        if not self._busy(others):
            return False
        run.emit(EventKind.REFERENCE_UPDATED, change="in the way", resources=list(others))
        before, stuck_s = {name: traffic.lanes.get(name) for name in others}, run.active_s
        traffic.stuck.add(run.resource)
        while all(traffic.lanes.get(name) in (lane, None) for name, lane in before.items()):
            if not (busy := self._busy(others)):
                return False
            if not traffic.stuck.issuperset(busy):
                stuck_s = run.active_s
            elif self._retreats and (yield from self._retreat()):
                return True
            elif run.active_s - stuck_s > STAND_OFF_S:
                return False
            yield
        return True

    def _busy(self, others: list[str]) -> list[str]:
        busy_s, now_s = self._run.station.traffic.busy_s, self._run.world.time_s
        return [name for name in others if now_s - busy_s.get(name, -IDLE_S) < IDLE_S]

    def _retreat(self) -> Behaviour[bool]:
        run, self._retreats = self._run, False
        try:
            yield from go(run, lambda stance: assume(fenced(run.instruction, stance), READY))
        except Failure as failure:
            if not failure.error.matches("PLANNING"):
                raise
            run.station.traffic.stuck.add(run.resource)
            return False
        return True
