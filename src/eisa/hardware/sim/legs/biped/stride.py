"""One step: the weight shifts off a foot, and that foot swings. The ZMP holds the DCM to the plan throughout."""

from eisa.hardware.sim.legs.biped.foot import Foothold, Pressure, clip, on_both_feet, on_one_foot
from eisa.hardware.sim.legs.biped.footsteps import Footsteps
from eisa.hardware.sim.legs.biped.pendulum import Pendulum, Step
from eisa.hardware.sim.legs.biped.recovery import Recovery
from eisa.hardware.sim.legs.biped.swing import Swing
from eisa.hardware.sim.legs.gait import Walker

CORRECTION_S = 0.12  # in which the ZMP is to undo an error of the DCM
PATIENCE = 0.6  # the share of a correction along the foot that is put off, up to this much:
PATIENT_M = 0.08
COMMITTED_S = 0.05  # before touchdown, from when the foothold stays
ADAPTED_M = 0.03


class Strides:
    """The step that the leg on `side` is taking. It has a `swing` from lift-off until the next step begins.

    The ZMP's reference runs `lean_m` ahead of the soles' middles, so that the trunk walks where it stands.
    """

    def __init__(self, walker: Walker, footsteps: Footsteps, half_sole: complex) -> None:
        self._stepping = walker.legs.drive.stepping
        self._period_s = walker.period_s
        self._footsteps = footsteps
        self._half_sole = half_sole
        self._recovery = Recovery(footsteps, self._stepping, half_sole)
        self.lean_m = 0.0
        self.begin(0, 0.0, 0j)

    def begin(self, side: int, shift_s: float, zmp: complex) -> None:
        """Starts a step, whose weight shift moves the ZMP from here to the other foot in `shift_s`."""
        self.side = side
        self.shift_left_s = shift_s
        self.swing: Swing | None = None
        self.adapted = False  # whether the capture point has moved the foothold
        self.zmp = zmp  # its reference, while both feet are down

    def follow_on(self, feet: list[Foothold]) -> None:
        """Starts the other leg's step, at touchdown."""
        side = 1 - self.side
        self.begin(side, self._stepping.double_support_s, feet[side].ahead(self.lean_m))

    def cost_m(self, pendulum: Pendulum, feet: list[Foothold], side: int) -> float:
        """How far from its plan a step of this side would have to be, if its foot were lifted now."""
        step, goal = self._preview(pendulum, feet, side, self._stepping.swing_s)
        return self._recovery.landing(pendulum, feet, side, self._swing_to(feet[side], step), step, goal).cost_m

    def lift(self, feet: list[Foothold], side: int) -> None:
        """Lifts a foot."""
        self.side = side
        self._step = self._footsteps.plan(feet, side, self._stepping.swing_s)[0]
        self.swing = self._swing_to(feet[side], self._step)

    def pressures(self, pendulum: Pendulum, feet: list[Foothold]) -> list[Pressure]:
        """The feet's pressures for one period, by which the step moves on."""
        return self._on_one(pendulum, feet, self.swing) if self.swing else self._on_both(pendulum, feet)

    def _on_both(self, pendulum: Pendulum, feet: list[Foothold]) -> list[Pressure]:
        stance = feet[1 - self.side].ahead(self.lean_m)
        left_s = max(self.shift_left_s, 0.0)
        step, dcm = self._preview(pendulum, feet, self.side, left_s + self._stepping.swing_s)
        dcm = pendulum.dcm_before(dcm, step.swing_s, stance, stance)
        dcm = pendulum.dcm_before(dcm, left_s, self.zmp, stance)
        travel = (stance - self.zmp) * self._period_s / max(left_s, self._period_s)
        zmp = self.zmp + travel / 2 + pendulum.correction(dcm, max(left_s, CORRECTION_S))
        self.zmp += travel
        self.shift_left_s -= self._period_s
        return on_both_feet(feet, zmp, self._half_sole)

    def _on_one(self, pendulum: Pendulum, feet: list[Foothold], swing: Swing) -> list[Pressure]:
        side = self.side
        step, goal = self._preview(pendulum, feet, side, swing.left_s, self._step)
        self._step = step
        if swing.left_s > COMMITTED_S:
            landing = self._recovery.landing(pendulum, feet, side, swing, step, goal)
            swing.retarget(landing.foothold, landing.left_s)
            swing.top_m = self._footsteps.ground.top_m(swing.start, swing.aim)
            self.adapted = abs(swing.aim.position - step.foothold.position) > ADAPTED_M
        stance = feet[1 - side].ahead(self.lean_m)
        foot = feet[1 - side]
        shift = pendulum.correction(pendulum.dcm_before(goal, swing.left_s, stance, stance), CORRECTION_S)
        along_m = (shift / foot.facing).real
        # On its toe or heel a foot cannot bear the swinging leg's yaw moment, so a small error waits for both feet.
        shift -= foot.facing * clip(PATIENCE * along_m, -PATIENT_M, PATIENT_M)
        pressures = [on_one_foot(foot, stance + shift, self._half_sole)] * 2
        pressures[side] = Pressure(0.0, 0j, 0.0)
        return pressures

    def _preview(
        self, pendulum: Pendulum, feet: list[Foothold], side: int, landing_s: float, begun: Step | None = None
    ) -> tuple[Step, complex]:
        """The next step of a plan, and the DCM with which it must end."""
        steps = self._footsteps.plan(feet, side, landing_s, begun)
        stance = feet[1 - side]
        dcm = pendulum.touchdown_dcm(stance, steps, self._stepping.double_support_s)
        return steps[0], dcm + self.lean_m * stance.facing

    def _swing_to(self, start: Foothold, step: Step) -> Swing:
        duration_s = round(step.swing_s / self._period_s) * self._period_s
        return Swing(start, step.foothold, duration_s, self._stepping.lift_m, self._period_s)
