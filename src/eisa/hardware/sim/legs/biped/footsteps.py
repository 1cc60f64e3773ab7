"""Plans footsteps along the reference frame, within the legs' reach and on sound ground."""

import cmath
import math

from eisa.hardware.sim.legs.biped.foot import Foothold, clip, shortened
from eisa.hardware.sim.legs.biped.ground import Ground
from eisa.hardware.sim.legs.biped.pendulum import Step
from eisa.hardware.sim.legs.gait import Walker
from eisa.hardware.sim.legs.reference import FORESIGHT_S

PREVIEW = 3  # steps
TURN_RAD = 0.4  # of a foot in one step, from the other
OVER_AN_EDGE = 1.2  # times the longest step
SWERVE_M_S3 = 4.0  # the speed at which a swinging foot's aim follows the plan, over its time left squared
PASSING_M_S = 0.1  # from which a foot only passes a place, and so may land ahead of it or behind
RETURN_M = 0.07  # how much of a shove's displacement each step takes back
RETURNING_STEPS = 2
CLIMB_S_PER_M = 1.2  # the longer swing for each meter that a foot must rise or drop
IN_PLACE_M = 0.002
BY_AN_EDGE_M = 0.03  # where footholds are chosen on a grid
IN_PLACE_RAD = 0.006


class Footsteps:
    """Each foot lands at its place in the stance about where the reference will be in the middle of its support.

    Sides are the indices of the legs. While it is `displaced` by a shove, it returns to those places by degrees.
    """

    def __init__(self, walker: Walker) -> None:
        self._drive = drive = walker.legs.drive
        self._stepping = drive.stepping
        self._reference = walker.reference
        self._outward = [math.copysign(1, leg.stance_m[1]) for leg in drive.legs]
        self._support_s = drive.stepping.swing_s / 2 + drive.stepping.double_support_s
        self._swerve_m_s2 = SWERVE_M_S3 * walker.period_s
        self.ground = Ground(walker.terrain, drive)
        self._returning_steps = 0

    @property
    def displaced(self) -> bool:
        """Whether one of the last steps had to go where the capture point was."""
        return self._returning_steps > 0

    def note_touchdown(self, *, adapted: bool) -> None:
        """Counts a step, which may have been `adapted` to a shove."""
        self._returning_steps = RETURNING_STEPS if adapted else max(self._returning_steps - 1, 0)

    def leading_side(self, feet: list[Foothold]) -> int:
        """The side that should step first: the one toward which the robot is going or turning."""
        way = sum(self.nominal(side, 2 * FORESIGHT_S).position - feet[side].position for side in (0, 1))
        leftward_m = (way / feet[0].facing).imag + IN_PLACE_M * self._reference.turn_rad_s
        return 0 if leftward_m * self._outward[0] >= 0 else 1

    def plan(self, feet: list[Foothold], side: int, landing_s: float, begun: Step | None = None) -> list[Step]:
        """The next steps. The first is this side's, and lands after `landing_s`. Once `begun`, it changes gently."""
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
            position = wish.position + astray
            onward = self.nominal(side, landing_s + 2 * self._support_s).position - wish.position
            if abs((onward / wish.facing).real) > PASSING_M_S * self._support_s and not self.displaced:
                position = self.ground.off_ridge(wish)
            if begun:
                position = begun.wish + shortened(position - begun.wish, self._swerve_m_s2 * landing_s**2)
            foothold = self.feasible(wish._replace(position=position), side, feet, aim=begun and begun.foothold)
            top_m = self.ground.top_m(feet[side], foothold)
            climb_m = top_m - min(feet[side].height_m, foothold.height_m)
            steps.append(Step(foothold, stepping.swing_s + CLIMB_S_PER_M * climb_m, position))
            feet[side] = foothold
            side = 1 - side
            begun = None
            landing_s += stepping.swing_s + stepping.double_support_s
        return steps

    def nominal(self, side: int, after_s: float) -> Foothold:
        """A foot's place in the stance about the reference, after a time."""
        position, heading_rad = self._reference.foresee(after_s)
        x, y, _ = self._drive.legs[side].stance_m
        return Foothold(position + complex(x, y) * cmath.rect(1, heading_rad), heading_rad, self._reference.height_m)

    def in_place(self, feet: list[Foothold]) -> bool:
        """Whether the reference is coming to rest, and further steps would leave both feet where they are."""
        self.ground.survey(feet)
        for side, foot in enumerate(feet):
            wish = self.nominal(side, FORESIGHT_S)
            turn_rad = math.remainder(wish.heading_rad - foot.heading_rad, math.tau)
            if abs(turn_rad) > IN_PLACE_RAD:
                return False
            if abs(wish.position - foot.position) > IN_PLACE_M:
                if self._reference.moving:
                    return False
                nearest = self.feasible(wish, side, feet).position
                if nearest == wish.position or abs(nearest - foot.position) > BY_AN_EDGE_M:
                    return False
        return True

    def feasible(
        self, wish: Foothold, side: int, feet: list[Foothold], longer: float = 1.0, aim: Foothold | None = None
    ) -> Foothold:
        """The nearest foothold that this side's leg reaches from the other foot, and that the ground bears."""
        stance = feet[1 - side]
        turn_rad = clip(math.remainder(wish.heading_rad - stance.heading_rad, math.tau), -TURN_RAD, TURN_RAD)
        between = cmath.rect(1, stance.heading_rad + turn_rad / 2)
        outward = self._outward[side]
        stepping = self._stepping
        narrowest_m = stepping.narrowest_m + self._drive.legs[side].sole_size_m[0] * abs(math.sin(turn_rad / 2))

        def reachable(position: complex, longest_m: float = max(longer, OVER_AN_EDGE) * stepping.longest_m) -> complex:
            own = (position - stance.position) / between
            width_m = clip(outward * own.imag, narrowest_m, stepping.widest_m)
            near = complex(clip(own.real, -longest_m, longest_m), outward * width_m)
            return position if near == own else stance.position + near * between

        position = reachable(wish.position, longer * stepping.longest_m)
        wish = Foothold(position, stance.heading_rad + turn_rad, stance.height_m)
        return self.ground.nearest(wish, feet[side], reachable, aim)
