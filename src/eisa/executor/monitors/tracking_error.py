"""The tracking error that an instruction allows, where it asks for less than the supervisor does."""

import mujoco
import numpy as np

from eisa.executor.context import Behavior, ExecutionContext, Monitor
from eisa.isa.contract import Following
from eisa.isa.errors import Code, Failure


class FollowingMonitor(Monitor):
    """Fails when a joint strays from its command for too long."""

    def __init__(self, context: ExecutionContext, bounds: Following) -> None:
        self._context = context
        self._bounds = bounds
        self._ticks = 0

    def check(self) -> None:
        bounds = self._bounds
        error = self._error()
        strays = error > bounds.max_moving_error and self._context.active_s >= bounds.grace
        self._ticks = self._ticks + 1 if strays else 0
        if self._ticks >= bounds.violations:
            raise self._strayed(error, bounds.max_moving_error, "on the way")

    def arrive(self) -> Behavior[None]:
        """Waits for the joints to settle within the final bound, and fails if they do not."""
        context = self._context
        bounds = self._bounds
        ticks = 0
        end_s = context.active_s + bounds.settle_within
        while (ticks := ticks + 1 if (error := self._error()) <= bounds.max_final_error else 0) < bounds.acceptances:
            if not ticks and context.active_s >= end_s:
                raise self._strayed(error, bounds.max_final_error, f"{bounds.settle_within:g} s after the motion")
            yield

    def _error(self) -> float:
        context = self._context
        if not context.resource:
            return 0.0
        return float(np.abs(context.world.error(context.resource, context.controller.position)).max())

    def _strayed(self, error: float, bound: float, when: str) -> Failure:
        unit = self._unit()
        off = f"{error:.3g} {unit}".rstrip()
        cause = f"a joint was {off} from its command {when}, over {bound:g}; slow the motion, or allow more"
        return Failure(Code.TRACKING, cause, value=error, bound=bound, unit=unit)

    def _unit(self) -> str:
        """That of the arm's joint that is furthest from its command."""
        context = self._context
        assembly = context.world.assembly
        if not (limb := assembly.limbs.get(context.resource)):
            return ""
        errors = np.abs(context.world.error(context.resource, context.controller.position))
        joint = limb.joints[errors[-len(limb.joints) :].argmax()]
        return "m" if assembly.model.jnt_type[joint] == int(mujoco.mjtJoint.mjJNT_SLIDE) else "rad"
