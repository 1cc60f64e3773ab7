"""The controller of an end effector."""

from eisa.executor.control.controller import Controller, Slowdown
from eisa.executor.world_model import WorldModel
from eisa.hardware.protocol import GripCommand
from eisa.retarget.action import TactileTarget

GENTLE_PAST_M = 0.002  # a gentle close goes this far past the width before it presses in full
SLACK_M = 0.003  # by which jaws that are stopped half way open, so that they press on nothing
LEAST_GAP_M = 1e-4  # since a gap of zero means to press


class GripperController(Controller):
    """Holds a `command`, and is `moving` from the start of a motion until it arrives, times out or is stopped."""

    def __init__(self, world: WorldModel, resource: str) -> None:
        self._world = world
        self._resource = resource
        self._hand = world.end_effectors[resource]
        self._gripper = world.assembly.limbs[resource].manipulator.gripper
        self.command = GripCommand(world.gap_m(resource), self._gripper.force_n[0], self._present_synergy())
        self._target: TactileTarget | None = None
        self._deadline_s = 0.0
        self._frozen_gap_m: float | None = None

    def _present_synergy(self) -> str | None:
        return self._world.limb(self._resource).manipulator.synergy

    @property
    def moving(self) -> bool:
        """Whether a motion has yet to end."""
        return self._target is not None

    @property
    def frozen(self) -> bool:
        """Whether a motion is held half way, for a person."""
        return self._frozen_gap_m is not None

    @property
    def reached(self) -> bool:
        """Whether the hand has carried out the command."""
        return self._hand.has_reached(self.command, self._world.past)

    @property
    def at_rest(self) -> bool:
        return self.frozen or not self.moving

    def hold(self, gap_m: float | None = None, force_n: float | None = None, synergy: str | None = None) -> None:
        """Commands any of a gap, a force and a synergy. A gap of zero closes and presses."""
        last = self.command
        gap_m = last.gap_m if gap_m is None else max(gap_m, 0)  # a linkage that squeezes a thin thing reads under zero
        self.command = GripCommand(gap_m, last.force_n if force_n is None else force_n, synergy or last.synergy)

    def begin(self, target: TactileTarget | None, force_n: float | None, now_s: float) -> None:
        """Starts the hand's part of an action. With no target it only ever tightens."""
        self._target = target
        if target is None:
            self.hold(force_n=max(force_n or 0, self.command.force_n))
            return
        closing_from_m = self._world.gap_m(self._resource) if target.speed else 0
        self.hold(closing_from_m if target.contact else target.gap_m, force_n or None, target.synergy)
        self._deadline_s = now_s + self._hand.timeout_s(target.speed)

    def advance(self, now_s: float) -> None:
        """Takes a gentle close one period further, or ends a motion that is done."""
        if (target := self._target) is None:
            return
        if target.contact and self.command.gap_m > 0:
            gap_m = self.command.gap_m - (target.speed or self._gripper.speed_m_s) * self._world.info.period_s
            self.hold(gap_m if gap_m > target.gap_m - GENTLE_PAST_M else 0)
        elif now_s >= self._deadline_s or self.reached:
            self._target = None

    def update(self) -> GripCommand:
        if self._frozen_gap_m is None:
            return self.command
        # With no synergy named, fingers that are changing theirs halt too.
        return GripCommand(max(self._frozen_gap_m, LEAST_GAP_M), self.command.force_n)

    def stop(self, reason: Slowdown, *, protective: bool = False) -> None:
        """Freezes for a person, and never drops a load. For a pause it finishes its motion first."""
        gap_m = self._world.gap_m(self._resource)
        grasp = self._world.grasps.get(self._resource)
        loaded = grasp is not None
        if reason is Slowdown.PERSON:
            self._frozen_gap_m = gap_m if self.moving else None
        elif reason is Slowdown.ENDING and (self.moving or (self.command.gap_m == 0 and not loaded)):
            self.hold(gap_m + SLACK_M, synergy=self._present_synergy())
            self._target = None
            self._frozen_gap_m = None
        elif reason is Slowdown.ENDING and grasp and not grasp.load.grasp.presses:
            self.hold(0)  # a grip that had begun to slacken is made firm again

    def resume(self, reason: Slowdown) -> None:
        if reason is Slowdown.PERSON:
            self._frozen_gap_m = None

    def reset(self) -> None:
        self._frozen_gap_m = None
