"""Notices that a robot on legs has stepped away from where its arm's motion was planned."""

from eisa.executor.context import Monitor
from eisa.executor.world_model import WorldModel
from eisa.isa.errors import Code, Failure
from eisa.planning.collision import CHASSIS_M

TURNED_RAD = 0.03


class StepAwayMonitor(Monitor):
    """Fails once steps that keep its balance have moved the base. The motion is then planned anew."""

    def __init__(self, world: WorldModel) -> None:
        self._world = world
        self._base = world.base

    def check(self) -> None:
        world = self._world
        if not (world.now.stance and world.now.stance.stepping):
            return
        moved_m = world.base.distance_to(self._base)
        turned_rad = world.base.angle_to(self._base)
        if moved_m > CHASSIS_M or turned_rad > TURNED_RAD:
            cause = (
                f"the robot stepped {moved_m:.3f} m and {turned_rad:.2f} rad from where it worked, to keep its balance"
            )
            raise Failure(Code.TRACKING, cause, stepped_m=moved_m)
