"""Plans footsteps along the reference frame, within the legs' reach and on sound ground."""

import cmath
import math

from eisa.hardware.sim.legs.biped.foot import Foothold, clip, shortened
from eisa.hardware.sim.legs.biped.ground import Ground
from eisa.hardware.sim.legs.biped.pendulum import Step
from eisa.hardware.sim.legs.gait import Walker

PREVIEW = 3  # steps
TURN_RAD = 0.4  # of a foot in one step, beyond the stance's own angle
RETURN_M = 0.07  # how much of a shove's displacement each step takes back
CLIMB_S_PER_M = 1.2  # the longer swing for each meter that a foot must rise or drop
IN_PLACE_M = 0.002
IN_PLACE_RAD = 0.006


class Footsteps:
    """Each foot lands at its place in the stance about where the reference will be in the middle of its support.

    Sides are the indices of the legs. While it is `displaced` by a shove, it returns to those places by degrees.
    """

    def __init__(self, walker: Walker) -> None:
        assert walker.base.legs
        self._drive = drive = walker.base.legs.drive
        self._stepping = drive.stepping
        self._reference = walker.reference
        self._outward = [math.copysign(1, leg.stance_m[1]) for leg in drive.legs]
        self._support_s = drive.stepping.swing_s / 2 + drive.stepping.double_support_s
        self.ground = Ground(walker.terrain, drive)
        self.displaced = False
        self.spread = 0.0

    def plan(self, feet: list[Foothold], side: int, landing_s: float, aim: Foothold | None = None) -> list[Step]:
        """The next steps. The first is of this side and lands after `landing_s`; so far it was heading for `aim`."""
        stepping = self._stepping
        feet = list(feet)
        self.ground.survey(feet)
        astray = 0j
        if self.displaced:
            astray = feet[1 - side].position - self.nominal(1 - side, landing_s - stepping.swing_s / 2).position
        steps = []
        for _ in range(PREVIEW):
            astray -= shortened(astray, RETURN_M)
            wish = self.nominal(side, landing_s + self._support_s)
            foothold = self.feasible(wish._replace(position=wish.position + astray), side, feet, aim=aim)
            top_m = self.ground.top_m(feet[side], foothold)
            climb_m = top_m - min(feet[side].height_m, foothold.height_m)
            steps.append(Step(foothold, stepping.swing_s + CLIMB_S_PER_M * climb_m))
            feet[side] = foothold
            side = 1 - side
            aim = None
            landing_s += stepping.swing_s + stepping.double_support_s
        return steps

    def nominal(self, side: int, after_s: float) -> Foothold:
        """A foot's place in the stance about the reference, after a time."""
        position, heading_rad = self._reference.foresee(after_s)
        x, y, _ = self._drive.legs[side].stance_m
        outward = self._outward[side] * self.spread
        position += complex(x, y + outward * self._drive.spread_m) * cmath.rect(1, heading_rad)
        return Foothold(position, heading_rad + outward * self._drive.toe_out_rad, self._reference.height_m)

    def in_place(self, feet: list[Foothold], side: int, after_s: float) -> bool:
        """Whether a step would leave this foot where it is."""
        self.ground.survey(feet)
        wish = self.nominal(side, after_s)
        foothold = self.feasible(wish, side, feet)
        slack_m = IN_PLACE_M if foothold.position == wish.position or self._reference.moving else 8 * IN_PLACE_M
        turn_rad = math.remainder(foothold.heading_rad - feet[side].heading_rad, math.tau)
        return abs(foothold.position - feet[side].position) < slack_m and abs(turn_rad) < IN_PLACE_RAD

    def feasible(
        self, wish: Foothold, side: int, feet: list[Foothold], longer: float = 1.0, aim: Foothold | None = None
    ) -> Foothold:
        """The nearest foothold that this side's leg reaches from the other foot, and that the ground bears."""
        stance = feet[1 - side]
        most_rad = TURN_RAD + self.spread * self._drive.toe_out_rad
        turn_rad = clip(math.remainder(wish.heading_rad - stance.heading_rad, math.tau), -most_rad, most_rad)
        between = cmath.rect(1, stance.heading_rad + turn_rad / 2)
        outward = self._outward[side]
        stepping = self._stepping
        longest_m = longer * stepping.longest_m
        narrowest_m = stepping.narrowest_m + self._drive.legs[side].sole_size_m[0] * abs(math.sin(turn_rad / 2))

        def reachable(position: complex) -> complex:
            own = (position - stance.position) / between
            width_m = clip(outward * own.imag, narrowest_m, stepping.widest_m)
            near = complex(clip(own.real, -longest_m, longest_m), outward * width_m)
            return position if near == own else stance.position + near * between

        wish = Foothold(reachable(wish.position), stance.heading_rad + turn_rad, stance.height_m)
        return self.ground.nearest(wish, feet[side], reachable, aim)
