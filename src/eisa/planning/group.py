"""A joint group in one scene state, and the Cartesian and free-space paths that it can take from there."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

import numpy as np

from eisa.geometry.frames import Frames
from eisa.geometry.transform import UP, Array, Transform, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.references import END_EFFECTOR, ResourceSelector
from eisa.model.assembly import Limb
from eisa.model.mobile_base import rolled
from eisa.planning.collision import OVERLAP_M, CollisionChecker
from eisa.planning.collision_model import Parts
from eisa.planning.constraints import PathConstraints
from eisa.planning.ik import EXACT, TURN_M, Kinematics
from eisa.planning.joint_path import plan_joint_path
from eisa.planning.rejected_pose import unreached
from eisa.planning.scene import PlanningScene
from eisa.planning.state import AttachedObject, GraspTarget, SceneState
from eisa.planning.whole_body.avoidance import cleared, cleared_path
from eisa.robots.tuning import ArmTolerances

SWING_M = 0.035  # more clearance in free motion, for a load with parts that swing
PAD_GIVE_M = 0.006  # how far something light may sink into a pad
STANDOFFS_M = (0.1, 0.06, 0.03)  # lengths of a straight approach or retreat, the preferred first
DEEP_M = (0.14, 0.18, 0.24, 0.3)
AWAY_SLACK = 3  # times the slack of a goal: the tool may turn that much as it backs away, if its arm leaves no choice
TILT_RAD = 0.6
LEVEL_TILT_RAD = 0.1
STILL = 1e-7  # a torso that moves by less has only been rounded


class PathSegment(NamedTuple):
    """A path of joint positions, which is timed from rest to rest. With a `gap_m` the jaws go there meanwhile.

    One that works against something has the direction of its force, or the axis of its torque, in `along`.
    One that goes into a hole has the `clearance_m` of the fit.
    """

    phase: Literal[
        "depart", "transit", "approach", "touch", "close", "open", "tip", "drive", "slide", "turn", "bear", "screw",
        "search", "insert", "seat", "extract",
    ]  # fmt: skip
    path: Array
    gap_m: float | None = None
    along: Array | None = None
    clearance_m: float | None = None
    synergy: str | None = None  # to which a hand with fingers changes, as it goes to the gap
    hand: str | None = None  # on a path of two arms: the one whose gap that is, unless each goes to its own


@dataclass(frozen=True, eq=False)
class GroupState:
    """One arm, named by `resource`, in one scene state and under path constraints. It is never changed.

    With an `anchor`, the base is the group's first joint: how far it has rolled from that pose. A torso has the
    first joints too, and with `torso_still` plans leave them as they are. Within a search,
    `bindings` gives the arm that each of the graph's variables stands for, and `cache` is shared by all its stages.
    """

    scene: PlanningScene
    state: SceneState
    resource: str
    constraints: PathConstraints = field(default_factory=PathConstraints)
    anchor: Transform | None = None
    bindings: Mapping[str, str] = field(default_factory=dict)
    cache: dict[str, Any] = field(default_factory=dict)
    torso_still: bool = False

    @cached_property
    def arm(self) -> Kinematics:
        """The group's forward and inverse kinematics."""
        if self.anchor:
            return self.scene.rolling_arm(self.resource, self.anchor)
        if self.scene.whole_body:
            whole = self.scene.arm_on_torso(self.resource, self.state, still=self.torso_still)
            return whole.swivelling(self.constraints.swivel_rad)
        return self.scene.arm(self.resource, self.state.base, self.state.torso).swivelling(self.constraints.swivel_rad)

    @property
    def binding(self) -> str:
        """The resource that an instruction is bound to, to move this group."""
        return self.resource

    @property
    def base(self) -> Transform:
        """The pose of the robot's base, in the world."""
        return self.state.base or self.scene.assembly.mount

    @property
    def limb(self) -> Limb:
        """The arm and its end effector, in the model. A hand with fingers is in its present synergy."""
        return self.scene.assembly.planned_limbs[self.resource].shaped(self.state.synergies.get(self.resource))

    @property
    def synergy(self) -> str | None:
        """The synergy that a hand with fingers is in."""
        return self.limb.manipulator.synergy

    @property
    def joints(self) -> Array:
        """The group's joint positions."""
        own = self.state.joints[self.resource]
        if self.scene.whole_body:
            return np.append(self.state.torso, own)
        return np.append(self.anchor.inverse().apply(self.base.position)[0], own) if self.anchor else own

    @property
    def load(self) -> AttachedObject | None:
        """What this hand holds."""
        return self.state.loads.get(self.resource)

    @property
    def carried(self) -> frozenset[str]:
        """The entities that move with this hand."""
        return self.scene.subtrees(self.load.grips if self.load else ())

    @property
    def carried_by_robot(self) -> frozenset[str]:
        """The entities that move with any hand."""
        return self.scene.subtrees(name for load in self.state.loads.values() for name in load.grips)

    @property
    def transit_m(self) -> float:
        """The clearance to keep in free motion, with more for a load that swings or makes the arm sag."""
        swing_m = SWING_M * bool(self.load and self.scene.dangles(self.load.entity))
        return self.tolerances.transit_clearance_m + swing_m + self.state.droop_m(self.resource)

    @property
    def tolerances(self) -> ArmTolerances:
        """Those of the arm, from the robot's file."""
        return self.limb.manipulator.arm.tolerances

    @property
    def frames(self) -> Frames:
        """The named frames, as they stand in this state."""
        return Frames(self.state.poses, self.base)

    @property
    def selector(self) -> ResourceSelector:
        """Selects this hand, as the subject of a predicate."""
        return ResourceSelector(role=END_EFFECTOR, id=self.resource)

    @cached_property
    def tool(self) -> Transform:
        """The pose of the tool point, in the world."""
        return self.arm.tool(self.joints)

    def at(self, joints: Array) -> "GroupState":
        """With the group at these joint positions, and its load taken along. On a torso the arm's own will do."""
        if self.scene.whole_body:
            split = len(joints) - len(self.limb.joints)
            bent = self.with_torso_at(joints[:split]) if split else self
            tool = self.scene.arm(self.resource, self.state.base, bent.state.torso).tool(joints[split:])
            return bent._carrying(tool)._with(joints={**self.state.joints, self.resource: joints[split:]})
        moved = self._carrying(self.arm.tool(joints))
        if self.anchor:
            moved = moved._with(base=rolled(self.anchor, joints[0]))
            joints = joints[1:]
        return moved._with(joints={**self.state.joints, self.resource: joints})

    def with_torso_at(self, torso: Array) -> "GroupState":
        """With the torso in this posture, and each hand's load taken along."""
        if np.abs(torso - self.state.torso).max() < STILL:
            return self
        moved = self._with(torso=torso)
        for resource in self.state.loads:
            tool = self.scene.arm(resource, self.state.base, torso).tool(self.state.joints[resource])
            moved = replace(moved, state=replace(moved, resource=resource)._carrying(tool).state)
        return moved

    def with_torso_still(self) -> "GroupState":
        """With the arm to work alone, on the torso as it is."""
        return replace(self, torso_still=True)

    def moves_torso(self, path: Array) -> bool:
        """Whether a path of this group does."""
        return bool(np.ptp(path[:, : len(self.state.torso)], axis=0).max(initial=0) > STILL)

    def with_base_joint(self) -> "GroupState":
        """With the base as the group's first joint, if it may assist the arm."""
        base = self.scene.assembly.base
        return replace(self, anchor=self.base) if base and base.chassis.assist_m and not self.anchor else self

    def with_base_at(self, base: Transform) -> "GroupState":
        """With the robot driven there, and each hand's load."""
        motion = base @ self.base.inverse()
        moved = self
        for resource in self.state.loads:
            hand = replace(moved, resource=resource)
            moved = replace(moved, state=hand._carrying(motion @ hand.tool).state)
        return moved._with(base=base, grasp_targets={})

    def _carrying(self, tool: Transform) -> "GroupState":
        """With the load, and all that is attached to it, taken along to where the tool will be."""
        if self.load is None or self.load.jointed:
            return self
        poses = self.state.poses
        moved = {}
        for name, grip in self.load.grips.items():
            moved[name] = tool @ grip
            for part in self.scene.subtree(name) & poses.keys() - {name}:
                moved[part] = moved[name] @ poses[name].inverse() @ poses[part]
        return self.moving(moved)

    def opened(self, gap_m: float) -> "GroupState":
        """With the jaws at this gap, and nothing in them."""
        loads = {name: load for name, load in self.state.loads.items() if name != self.resource}
        return self._with(gaps_m={**self.state.gaps_m, self.resource: gap_m}, loads=loads)

    def shaped(self, synergy: str | None) -> "GroupState":
        """With a hand with fingers in this synergy. None leaves it as it is."""
        if synergy is None or synergy == self.synergy:
            return self
        return self._with(synergies={**self.state.synergies, self.resource: synergy})

    def holding(self, load: AttachedObject) -> "GroupState":
        """With the jaws closed on this load."""
        gaps_m = {**self.state.gaps_m, self.resource: load.grasp.width_m}
        return self.shaped(load.grasp.synergy)._with(gaps_m=gaps_m, loads={**self.state.loads, self.resource: load})

    def with_grasp_target(self, target: GraspTarget | None) -> "GroupState":
        """With the grasp that the empty hand has lined up with, or with none."""
        grasp_targets = {**self.state.grasp_targets, self.resource: target}
        return self._with(grasp_targets={resource: each for resource, each in grasp_targets.items() if each})

    def moving(self, poses: dict[str, Transform]) -> "GroupState":
        """With these entities at new poses."""
        return self._with(poses={**self.state.poses, **poses})

    def checker(self, clearance_m: float | None = None, parts: Parts = "all") -> CollisionChecker:
        """A collision checker for this state. By default it keeps the clearance of a straight approach."""
        clearance_m = self.tolerances.approach_clearance_m if clearance_m is None else clearance_m
        if parts == "all" and self.scene.whole_body and not self.torso_still:
            parts = "torso"
        return self._checker(clearance_m, parts)

    def _checker(self, clearance_m: float, parts: Parts) -> CollisionChecker:
        return CollisionChecker(
            self.scene, self.state, self.resource, clearance_m, parts, self.constraints, self.anchor
        )

    def sidestep(self, entity: str, along_m: float) -> list[PathSegment]:
        """The move along the jaws' travel that a hand with one fixed jaw makes to meet an object or to leave it."""
        if not along_m:
            return []
        checker = (
            self.checker(self.tolerances.approach_clearance_m / 2)
            .allow_contacts_at(self.joints)
            .allow(self.limb.pads, self.scene.subtree(entity), -PAD_GIVE_M)
        )
        return [
            PathSegment("approach", self.cartesian_path(self.tool.shifted(self.tool.rotation[:, 1] * along_m), checker))
        ]

    def check_clear(self) -> None:
        """Raises if the limb is in collision as it stands, or outside its path constraints."""
        checker = self.with_torso_still().opened(self.state.gaps_m[self.resource]).checker(0)
        if self.constraints.permitted or self.constraints.prohibited:  # it may stand right at one
            checker.allow_contacts_at(self.joints)
        everything = self.scene.collider.names
        sag_m = self.state.sag_m
        checker.allow(everything, everything, -OVERLAP_M - sag_m)
        checker.allow(self.limb.pads, everything, -PAD_GIVE_M - sag_m)
        checker.allow(self.limb.hand, self.carried, -1)
        if hit := checker.collision(self.joints):
            raise hit.failure(Code.START_IN_COLLISION, "before any motion")

    def check_reach(self, point: Array, what: str, slack_m: float = 0.0) -> None:
        """Raises if the tool cannot get within `slack_m` of the point, however it is turned."""
        least = np.inf
        for _, miss in self.arm.solutions(Transform(point, self.tool.rotation), self.joints, turn_m=0):
            if (least := min(least, miss)) < slack_m + EXACT:
                return
        away = norm(point - self.arm.shoulder)
        cause = f"{what} is {away:.3f} m from the arm's shoulder, {least:.3f} m beyond its reach"
        if (torso := self.scene.assembly.torso) and self.torso_still:
            cause += ", with the torso held still for the other arm"
        elif torso:
            cause += ", with the torso bent as far as " + ("balance and the legs allow" if torso.virtual else "it goes")
        raise Failure(Code.OUT_OF_REACH, cause, distance_m=away, shortfall_m=least, **unreached(self, point))

    def cartesian_path(
        self, target: Transform, checker: CollisionChecker | None = None, slack_rad: float | None = None
    ) -> Array:
        """The joint path that takes the tool straight to the target. Raises `Failure` if it is blocked."""
        path = self.arm.line(self.joints, target, slack_rad or self.constraints.slack_rad)
        if path is None:
            length = self.tool.distance_to(target)
            cause = f"the arm cannot follow a straight line of {length:.3f} m from {position_text(self.tool)}"
            raise Failure(Code.OUT_OF_REACH, cause, distance_m=length, **unreached(self, target, self.joints))
        checker = checker or self.checker().allow_contacts_at(self.joints)
        return self._clear(path, checker, lambda: f"on the line from {position_text(self.tool)}")

    def follow(self, tools: Sequence[Transform], checker: CollisionChecker, start: Array | None = None) -> Array:
        """The joint path through these closely spaced tool poses, from here or from `start`."""
        path = self.arm.follow(self.joints if start is None else start, tools)
        if len(path) <= len(tools):
            cause = f"the arm cannot follow the path past {position_text(tools[len(path) - 1])}"
            raise Failure(Code.OUT_OF_REACH, cause, **unreached(self, tools[-1], path[-1]))
        return self._clear(path, checker, lambda: f"on the way to {position_text(tools[-1])}")

    def _clear(self, path: Array, checker: CollisionChecker, where: Callable[[], str]) -> Array:
        """The path, or one that spare joints make of it through the same tool poses. Raises if it stays blocked."""
        if (hit := checker.first_collision(path)) is None:
            return path
        if (bent := cleared_path(self.arm, checker, path)) is None:
            raise hit.failure(Code.GOAL_IN_COLLISION, where())
        return bent

    def retreat(
        self, directions: Iterable[Array], distances_m: Sequence[float], checker: CollisionChecker | None = None
    ) -> Array:
        """The longest of these straight moves that is clear."""
        checker = checker or self.checker().allow_contacts_at(self.joints)
        failures = []
        directions = list(directions)
        for distance_m in distances_m:
            for direction in directions:
                try:
                    return self.cartesian_path(
                        self.tool.shifted(direction * distance_m), checker, AWAY_SLACK * self.constraints.slack_rad
                    )
                except Failure as failure:
                    failures.append(failure)
        raise failures[-1]

    def retreat_into_open(
        self, directions: Sequence[Array], distances_m: Sequence[float], checker: CollisionChecker | None = None
    ) -> Array:
        """Like `retreat`, but goes further if that is what it takes to get into the open, as out of a deep box."""
        path = self.retreat(directions, distances_m, checker)
        tight = self.checker(self.transit_m, "load" if self.load else "hand")
        if tight.collision_at(end := self.arm.tool(path[-1])):
            way = (end.position - self.tool.position) / end.distance_to(self.tool)
            further_m = next((each for each in DEEP_M if not tight.collision_at(self.tool.shifted(way * each))), None)
            with suppress(Failure):
                return path if further_m is None else self.cartesian_path(self.tool.shifted(way * further_m), checker)
        return path

    def approaches(
        self,
        target: Transform,
        back: Array,
        standoffs_m: Sequence[float],
        checker: CollisionChecker,
        *,
        free: bool = False,
    ) -> Iterator[Array]:
        """For each IK solution at the target, the straight line to it from the first clear standoff along `back`.

        With no standoffs it is just the posture at the target, and with `free` any orientation does. Raises `Failure`
        if there is none.
        """
        if standoffs_m == STANDOFFS_M:  # and not those that a user asked for
            standoffs_m = (STANDOFFS_M[0] * self.scene.style.standoff, *STANDOFFS_M[1:])
        least_m = np.inf
        failure = None
        found = False
        solutions = self.arm.solutions(
            target, self.joints, turn_m=0 if free else TURN_M, slack_rad=self.constraints.slack_rad
        )
        for solved, miss_m in solutions:
            least_m = min(least_m, miss_m)
            if miss_m >= EXACT:
                continue
            hit = checker.collision(solved)
            joints = cleared(self.arm, checker, solved) if hit else solved
            if joints is None:
                assert hit
                failure = failure or hit.failure(Code.GOAL_IN_COLLISION, f"with the tool at {position_text(target)}")
                continue
            try:
                path = self.at(joints).retreat_into_open([back], standoffs_m, checker) if standoffs_m else joints[None]
            except Failure as blocked:
                failure = blocked
                continue
            found = True
            yield path[::-1]
        if not found:
            cause = f"the arm cannot turn its tool as needed at {position_text(target)}; it misses by {least_m:.3f} m"
            raise failure or Failure(Code.OUT_OF_REACH, cause, shortfall_m=least_m, **unreached(self, target))

    def approach(
        self, target: Transform, back: Array, standoffs_m: Sequence[float], checker: CollisionChecker
    ) -> Array:
        """The first of the `approaches`."""
        return next(self.approaches(target, back, standoffs_m, checker))

    def transit(self, goal: Array, gap_m: float | None = None) -> Callable[[], list[PathSegment]]:
        """`connect`, to be called later."""
        return partial(self.connect, goal, gap_m)

    def connect(self, goal: Array, gap_m: float | None = None) -> list[PathSegment]:
        """A free-space path to a posture, after a straight retreat from whatever the hand is close to.

        With a `gap_m` the jaws go there on the way. Raises `Failure` if no path is found.
        """
        if np.abs(goal - self.joints).max() < 1e-4 and gap_m is None:
            return []
        segments = []
        here = self
        wide = self if gap_m is None else self.opened(max(gap_m, self.state.gaps_m[self.resource]))
        if wide.checker(self.transit_m, "load" if self.load else "hand").collision_at(self.tool):
            back = -self.tool.rotation[:, 2]
            with suppress(Failure):  # the path search may still find a way out
                path = self.retreat_into_open((UP, back) if self.load else (back, UP), STANDOFFS_M)
                segments.append(PathSegment("depart", path))
                here = self.at(path[-1])
        if gap_m is not None and gap_m < self.state.gaps_m[self.resource]:
            return [*segments, *self._narrowing_transit(here.joints, goal, gap_m)]
        return [*segments, PathSegment("transit", wide._free_path(here.joints, goal), gap_m)]

    def _narrowing_transit(self, start: Array, goal: Array, gap_m: float) -> list[PathSegment]:
        """The jaws close on the way if the path is clear for them both wide and narrow, and otherwise before it."""
        narrow = self.opened(gap_m)
        there = self.arm.tool(goal)
        clearance_m = self.tolerances.transit_clearance_m
        if not any(hand.checker(clearance_m, "hand").collision_at(there) for hand in (self, narrow)):
            path = self._free_path(start, goal)
            if narrow.checker(self.transit_m / 2).allow_contacts_at(start, goal).passable(path):
                return [PathSegment("transit", path, gap_m)]
        closing = PathSegment("transit", start[None], gap_m)
        return [closing, PathSegment("transit", narrow._free_path(start, goal), gap_m)]

    def _free_path(self, start: Array, goal: Array) -> Array:
        # What dangles does not tilt with the hand, as the planner's model of it would.
        dangles = self.load and self.scene.dangles(self.load.entity)
        level = dangles or (self.load and len(self.load.grips) > 1)
        tilt_rad = min(LEVEL_TILT_RAD if level else TILT_RAD, self.constraints.tilt_rad / 2)
        # Its ends are only just in the open, so a path between them may have to use up some of the room for swing.
        clearances_m = (self.transit_m, self.transit_m - SWING_M / 2) if dangles else (self.transit_m,)
        checkers = (
            self.checker(each).allow_contacts_at(start, goal).tilting(tilt_rad, start, goal) for each in clearances_m
        )
        return plan_joint_path(self.arm, checkers, start, goal, self.scene.seed, self.scene.style)

    def _with(self, **changes: object) -> "GroupState":
        return replace(self, state=replace(self.state, **changes))  # type: ignore[arg-type]


def position_text(pose: Transform) -> str:
    """The pose's position, for a message."""
    return "({:.3f}, {:.3f}, {:.3f})".format(*pose.position)
