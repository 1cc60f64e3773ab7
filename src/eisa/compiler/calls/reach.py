"""`eisa.reach` and `eisa.hold`: bring the tool point, or a held object, to a point or a pose and keep it there."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Any, TypeVar

from pydantic import Field

from eisa.compiler.calls.lowerer import Arguments, EntityOrPose, Lowerer
from eisa.compiler.embodiment_steps import drive
from eisa.compiler.steps import VERIFY_WITHIN_S, Step, pose_in
from eisa.isa.base import Flag, Id, Number, Point
from eisa.isa.frames import frame_entity
from eisa.isa.goals import PoseGoal, RegionGoal, RelationGoal
from eisa.isa.parameters import Carry, Handling, Reach
from eisa.isa.predicates import AllOf, Grasped, PoseIn, Predicate
from eisa.isa.quantities import Angle, Length
from eisa.isa.spatial import ENTITY, ENTITY_ORIGIN, PoseSE3, Region3D, Sphere, Tolerance
from eisa.program import Call

MOST_TURN = Angle(0.05)


class Reaching(Arguments):
    """The arguments of `eisa.reach`. `target` is a program's target, a region or an entity.

    `offset` is along the world's axes, or along those of a region's owner or of a relative target's frame.
    With `oriented`, the orientation of a program's target counts too. `duration` is how long it stays, in seconds.
    """

    target: EntityOrPose
    offset: Point = (0, 0, 0)
    oriented: Flag = False
    tolerance: Annotated[Number, Field(ge=0.001, le=1)] = 0.01
    duration: Annotated[Number, Field(ge=0, le=600)] = 0.3


class Holding(Reaching):
    """The arguments of `eisa.hold`."""

    object: Id | None = None


A = TypeVar("A", bound=Reaching)


class _Posing(Lowerer[A]):
    """A call whose effect is where its hand ends up."""

    poised = True

    @property
    def _target_name(self) -> str:
        target = self.arguments.target
        return target if isinstance(target, str) else target.target

    @cached_property
    def _pose(self) -> PoseSE3:
        given = self.arguments
        tolerance = Tolerance(position=Length(given.tolerance), orientation=MOST_TURN if given.oriented else None)
        if not isinstance(given.target, str):
            pose = self.pose("target")
            position = _shifted(pose.position, given.offset)
            return pose_in(pose.frame, position, pose.xyzw if given.oriented else None, tolerance=tolerance)
        if given.oriented:
            raise self.error("oriented", f"{given.target!r} gives only a point; name a target_ref for an orientation")
        if region := self.context.names.manifest.region_by_id.get(given.target):
            position = _shifted(region.shape.pose.position_m, given.offset)
            return pose_in(ENTITY + region.owner, position, tolerance=tolerance)
        return pose_in(ENTITY_ORIGIN + self.entity("target").id, given.offset, tolerance=tolerance)

    @property
    def _goal(self) -> PoseGoal | RegionGoal:
        """A point is given as the ball of its tolerance, so that a blocked one can be met from nearby."""
        pose = self._pose
        if self.arguments.oriented:
            return PoseGoal(pose=pose)
        ball = Sphere(center=pose.value.position, radius=pose.tolerance.position)
        return RegionGoal(region=Region3D(frame=pose.frame, value=ball))

    @property
    def _has_base(self) -> bool:
        return "NAVIGATE" in self.context.setup.profile.operations

    @property
    def _later_calls(self) -> Sequence[Call]:
        return self.context.setup.program.calls[self.call.index + 1 :]

    def _drive(self, label: str) -> Iterator[Step]:
        if self._has_base:
            near = RelationGoal(relation="near", entity=self.context.landmark, pose=self._pose)
            yield from drive(label, near, self.context.setup.profile)

    def _verified(self, label: str, subject: str, effect: Predicate, *, lasts: bool) -> Iterator[Step]:
        """The step that checks the effect. The final check repeats it only if it `lasts` through the later calls."""
        monitor = self.context.setup.monitor(self.call)
        if monitor and self.context.names.manifest.entities:  # an OBSERVE needs a target
            if lasts:
                self.context.effects[subject] = effect
            duration_s = self.arguments.duration
            yield self.context.effect_check(label, effect, monitor, duration_s, duration_s + VERIFY_WITHIN_S)


class ReachTo(_Posing[Reaching]):
    """Lowers `eisa.reach` to a REACH."""

    call_id = "eisa.reach"
    schema = Reaching
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        label = f"reach {self._target_name}"
        yield from self._drive(label)
        yield Step("reach", label, Reach(resource=self.selector, goal=self._goal))
        there = PoseIn(subject=self.selector, pose=self._pose)
        lasts = not any(map(self._may_move_hand, self._later_calls))
        yield from self._verified(label, f"the hand of call {self.call.index}", there, lasts=lasts)

    def _may_move_hand(self, call: Call) -> bool:
        other = self.context.setup.named_resource(call)
        return self._has_base or None in (other, self.resource) or other == self.resource


class HoldAt(_Posing[Holding]):
    """Lowers `eisa.hold` to a CARRY that lets go of nothing."""

    call_id = "eisa.hold"
    schema = Holding
    hand = "full"

    def wishes(self) -> dict[str, Any]:
        return {"next_goal": self._goal}

    def steps(self) -> Iterator[Step]:
        held = self.transfer.object
        if frame_entity(self._pose.frame) in self.context.names.manifest.subtree(held.id):
            raise self.error("target", f"{self._target_name!r} moves with the held object; name something else")
        label = f"hold {held.id} at {self._target_name}"
        later_uses = [use for use in self.transfer.uses if use.index > self.call.index]
        spills = any(self.context.lowerers[use.index].spills for use in later_uses)
        if not self.arguments.oriented:  # the compiler adds the drive to a CARRY's pose
            yield from self._drive(label)
        yield Step("carry", label, Carry(object=held, goal=self._goal, handling=Handling(prevent_spill=spills)))
        there = AllOf(of=(Grasped(object=held), PoseIn(subject=held, pose=self._pose)))
        moves_on = later_uses or self.transfer.place or (self._has_base and self._later_calls)
        yield from self._verified(label, held.id, there, lasts=not moves_on)


def _shifted(point_m: Sequence[float], offset_m: Point) -> tuple[float, ...]:
    return tuple(a + b for a, b in zip(point_m, offset_m, strict=True))
