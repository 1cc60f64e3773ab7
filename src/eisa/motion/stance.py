"""One manipulator in one situation, and the moves that it can make from there."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, norm
from eisa.isa.errors import Code, Failure
from eisa.model.assembly import Limb
from eisa.model.rolling import rolled
from eisa.motion.cell import Cell
from eisa.motion.collider import Parts
from eisa.motion.fences import Fences
from eisa.motion.kinematics import EXACT, TURN_M, Kinematics
from eisa.motion.routes import find_route
from eisa.motion.situation import Aim, Load, Situation
from eisa.motion.space import OVERLAP_M, Space

TRANSIT_M = 0.015  # clearance in free motion
SWING_M = 0.035  # and more, for a load with parts that swing
CLOSE_M = 0.0015  # and on the straight lines to and from an object
PAD_GIVE_M = 0.006  # how far something light may sink into a pad
DEPARTURES_M, DEEP_M = (0.1, 0.06, 0.03), (0.14, 0.18, 0.24, 0.3)
AWAY_SLACK = 3  # times the slack of a goal: the tool may turn that much as it backs away, if its arm leaves no choice
TILT_RAD, TILT_WITH_RIDERS_RAD = 0.6, 0.1


class Leg(NamedTuple):
    """A path of joint positions, from rest to rest. With a `gap_m` the jaws go there meanwhile.

    One that works against something has the direction of its force, or the axis of its torque, in `along`.
    """

    phase: Literal[
        "depart", "transit", "approach", "touch", "close", "open", "tip", "drive", "slide", "turn", "bear", "screw"
    ]
    path: Array
    gap_m: float | None = None
    along: Array | None = None


@dataclass(frozen=True, eq=False)
class Stance:
    """With an `anchor`, the base works as the arm's first joint, which tells how far it has rolled from there."""

    cell: Cell
    situation: Situation
    resource: str
    fences: Fences = field(default_factory=Fences)
    anchor: Transform | None = None

    @cached_property
    def arm(self) -> Kinematics:
        if self.anchor:
            return self.cell.rolling_arm(self.resource, self.anchor)
        return self.cell.arm(self.resource, self.situation.base).swivelling(self.fences.swivel_rad)

    @property
    def base(self) -> Transform:
        return self.situation.base or self.cell.assembly.mount

    @property
    def limb(self) -> Limb:
        return self.cell.assembly.limbs[self.resource]

    @property
    def joints(self) -> Array:
        own = self.situation.joints[self.resource]
        return np.append(self.anchor.inverse().apply(self.base.position)[0], own) if self.anchor else own

    @property
    def load(self) -> Load | None:
        return self.situation.loads.get(self.resource)

    @property
    def carried(self) -> frozenset[str]:
        return self.cell.families(self.load.grips if self.load else ())

    @property
    def transit_m(self) -> float:
        swing_m = SWING_M * bool(self.load and self.cell.dangles(self.load.entity))
        return TRANSIT_M + swing_m + self.situation.droop_m(self.resource)

    @cached_property
    def tool(self) -> Transform:
        return self.arm.tool(self.joints)

    def at(self, joints: Array) -> "Stance":
        moved = self._carrying(self.arm.tool(joints))
        if self.anchor:
            moved, joints = moved._with(base=rolled(self.anchor, joints[0])), joints[1:]
        return moved._with(joints={**self.situation.joints, self.resource: joints})

    def rolling(self) -> "Stance":
        """Anchored where it stands, if its base may assist."""
        base = self.cell.assembly.base
        return replace(self, anchor=self.base) if base and base.chassis.assist_m and not self.anchor else self

    def standing(self, base: Transform) -> "Stance":
        """With the robot driven there."""
        return self._carrying(base @ self.base.inverse() @ self.tool)._with(base=base, aims={})

    def _carrying(self, tool: Transform) -> "Stance":
        """With the load, and all that is attached to it, taken along to where the tool will be."""
        if self.load is None or self.load.jointed:
            return self
        poses, moved = self.situation.poses, {}
        for name, grip in self.load.grips.items():
            moved[name] = tool @ grip
            for part in self.cell.family(name) & poses.keys() - {name}:
                moved[part] = moved[name] @ poses[name].inverse() @ poses[part]
        return self.moving(moved)

    def opened(self, gap_m: float) -> "Stance":
        """With the jaws at this gap, and nothing in them."""
        loads = {name: load for name, load in self.situation.loads.items() if name != self.resource}
        return self._with(gaps_m={**self.situation.gaps_m, self.resource: gap_m}, loads=loads)

    def holding(self, load: Load) -> "Stance":
        gaps_m = {**self.situation.gaps_m, self.resource: load.pinch.width_m}
        return self._with(gaps_m=gaps_m, loads={**self.situation.loads, self.resource: load})

    def aiming(self, aim: Aim | None) -> "Stance":
        aims = {**self.situation.aims, self.resource: aim}
        return self._with(aims={resource: each for resource, each in aims.items() if each})

    def moving(self, poses: dict[str, Transform]) -> "Stance":
        return self._with(poses={**self.situation.poses, **poses})

    def space(self, clearance_m: float = CLOSE_M, parts: Parts = "all") -> Space:
        return Space(self.cell, self.situation, self.resource, clearance_m, parts, self.fences, self.anchor)

    def sidestep(self, entity: str, along_m: float) -> list[Leg]:
        """Along the jaws' travel, as a hand with one fixed jaw must to meet an object, and to leave it."""
        if not along_m:
            return []
        space = (
            self.space(CLOSE_M / 2)
            .excusing(self.joints)
            .allowing(self.limb.pads, self.cell.family(entity), -PAD_GIVE_M)
        )
        return [Leg("approach", self.straight(self.tool.shifted(self.tool.rotation[:, 1] * along_m), space))]

    def check_clear(self) -> None:
        """Raises if the limb is in collision as it stands, or beyond a fence."""
        space = self.opened(self.situation.gaps_m[self.resource]).space(0)
        if self.fences.permitted or self.fences.prohibited:  # it may stand right at one
            space.excusing(self.joints)
        everything, sag_m = self.cell.collider.names, self.situation.sag_m
        space.allowing(everything, everything, -OVERLAP_M - sag_m)
        space.allowing(self.limb.pads, everything, -PAD_GIVE_M - sag_m)
        space.allowing(self.limb.hand, self.carried, -1)
        if hit := space.hit(self.joints):
            raise hit.failure(Code.START_IN_COLLISION, "before any motion")

    def check_reach(self, point: Array, what: str, slack_m: float = 0.0) -> None:
        """Raises if the tool cannot get within `slack_m` of the point, however it is turned."""
        least = np.inf
        for _, miss in self.arm.attempts(Transform(point, self.tool.rotation), self.joints, turn_m=0):
            if (least := min(least, miss)) < slack_m + EXACT:
                return
        away = norm(point - self.arm.shoulder)
        cause = f"{what} is {away:.3f} m from the arm's shoulder, {least:.3f} m beyond its reach"
        raise Failure(Code.OUT_OF_REACH, cause, distance_m=away, shortfall_m=least)

    def straight(self, target: Transform, space: Space | None = None, slack_rad: float | None = None) -> Array:
        """The straight line from here."""
        path = self.arm.line(self.joints, target, slack_rad or self.fences.slack_rad)
        if path is None:
            length = self.tool.distance_to(target)
            cause = f"the arm cannot follow a straight line of {length:.3f} m from {place(self.tool)}"
            raise Failure(Code.OUT_OF_REACH, cause, distance_m=length)
        if hit := (space or self.space().excusing(self.joints)).first_hit(path):
            raise hit.failure(Code.GOAL_IN_COLLISION, f"on the line from {place(self.tool)}")
        return path

    def follow(self, tools: Sequence[Transform], space: Space, start: Array | None = None) -> Array:
        """Through these close poses, from here or from `start`."""
        path = self.arm.follow(self.joints if start is None else start, tools)
        if len(path) <= len(tools):
            raise Failure(Code.OUT_OF_REACH, f"the arm cannot follow the path past {place(tools[len(path) - 1])}")
        if hit := space.first_hit(path):
            raise hit.failure(Code.GOAL_IN_COLLISION, f"on the way to {place(tools[-1])}")
        return path

    def withdraw(self, directions: Iterable[Array], distances_m: Sequence[float], space: Space | None = None) -> Array:
        """The longest of these straight moves that is clear."""
        space, failures, directions = space or self.space().excusing(self.joints), [], list(directions)
        for distance_m in distances_m:
            for direction in directions:
                try:
                    return self.straight(
                        self.tool.shifted(direction * distance_m), space, AWAY_SLACK * self.fences.slack_rad
                    )
                except Failure as failure:
                    failures.append(failure)
        raise failures[-1]

    def escape(self, directions: Sequence[Array], distances_m: Sequence[float], space: Space | None = None) -> Array:
        """Like `withdraw`, but goes further if that is what it takes to get into the open, as out of a deep box."""
        path, tight = (
            self.withdraw(directions, distances_m, space),
            self.space(self.transit_m, "load" if self.load else "hand"),
        )
        if tight.hit_at(end := self.arm.tool(path[-1])):
            way = (end.position - self.tool.position) / end.distance_to(self.tool)
            further_m = next((each for each in DEEP_M if not tight.hit_at(self.tool.shifted(way * each))), None)
            with suppress(Failure):
                return path if further_m is None else self.straight(self.tool.shifted(way * further_m), space)
        return path

    def arrive(
        self, target: Transform, back: Array, standoffs_m: Sequence[float], space: Space, *, free: bool = False
    ) -> Array:
        """A straight line that ends at the target, from the first standoff along `back` that is clear.

        With no standoffs it is just the posture at the target, and with `free` any orientation does.
        """
        least, failure = np.inf, None
        turn_m, slack_rad = 0 if free else TURN_M, self.fences.slack_rad
        for joints, miss in self.arm.attempts(target, self.joints, turn_m=turn_m, slack_rad=slack_rad):
            least = min(least, miss)
            if miss >= EXACT:
                continue
            if hit := space.hit(joints):
                failure = failure or hit.failure(Code.GOAL_IN_COLLISION, f"with the tool at {place(target)}")
                continue
            try:
                return self.at(joints).escape([back], standoffs_m, space)[::-1] if standoffs_m else joints[None]
            except Failure as blocked:
                failure = blocked
        cause = f"the arm cannot turn its tool as needed at {place(target)}; it misses by {least:.3f} m"
        raise failure or Failure(Code.OUT_OF_REACH, cause, shortfall_m=least)

    def travel(self, goal: Array, gap_m: float | None = None) -> list[Leg]:
        """From here to a posture, first backing straight away from whatever the hand is close to."""
        if np.abs(goal - self.joints).max() < 1e-4 and gap_m is None:
            return []
        legs, here = [], self
        wide = self if gap_m is None else self.opened(max(gap_m, self.situation.gaps_m[self.resource]))
        if wide.space(self.transit_m, "load" if self.load else "hand").hit_at(self.tool):
            back = -self.tool.rotation[:, 2]
            try:
                legs.append(Leg("depart", self.escape((UP, back) if self.load else (back, UP), DEPARTURES_M)))
                here = self.at(legs[0].path[-1])
            except Failure:
                pass  # the search may still find a way out
        if gap_m is not None and gap_m < self.situation.gaps_m[self.resource]:
            narrow, there = self.opened(gap_m), self.arm.tool(goal)
            if any(
                each.space(TRANSIT_M, "hand").hit_at(there) for each in (wide, narrow)
            ):  # too tight to do on the way
                legs, wide = [*legs, Leg("transit", here.joints[None], gap_m)], narrow
        ends = (here.joints, goal)
        # What dangles does not tilt with the hand, as the planner's model of it would.
        level = self.load and (len(self.load.grips) > 1 or self.cell.dangles(self.load.entity))
        tilt_rad = TILT_WITH_RIDERS_RAD if level else TILT_RAD
        tilt_rad = min(tilt_rad, self.fences.tilt_rad / 2)
        space = wide.space(self.transit_m).excusing(*ends).tilting(tilt_rad, *ends)
        return [*legs, Leg("transit", find_route(self.arm, space, here.joints, goal, self.cell.seed), gap_m)]

    def _with(self, **changes: object) -> "Stance":
        return replace(self, situation=replace(self.situation, **changes))  # type: ignore[arg-type]


def place(pose: Transform) -> str:
    return "({:.3f}, {:.3f}, {:.3f})".format(*pose.position)
