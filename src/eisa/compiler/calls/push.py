"""eisa.push: slides a loose object over its support."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from eisa.compiler.calls.lowerer import Arguments, EntityOrPose, Lowerer
from eisa.compiler.place import AT_REST_S
from eisa.compiler.steps import Step, given, pose_in
from eisa.isa.base import Bounded, Extent, Id, Point
from eisa.isa.extents import bounds
from eisa.isa.parameters import Exert, WrenchGoal
from eisa.isa.predicates import AllOf, PoseIn, Stable
from eisa.isa.quantities import Force, Length
from eisa.isa.references import EntityRef
from eisa.isa.spatial import ENTITY_ORIGIN, WORLD, Tolerance

LEAST_TOLERANCE_M = 0.015
ANY_WAY = (1, 0, 0)  # an EXERT needs a direction, but each stroke takes its own from where the object then is


class Pushing(Arguments):
    """The arguments of `eisa.push`."""

    object: Id
    target: EntityOrPose
    tolerance: Annotated[Bounded, Field(ge=LEAST_TOLERANCE_M)] = 0.02
    max_force: Extent = 30.0
    point: Point | None = None  # of the object, in its own frame, which goes to the target in place of its origin


def push(
    lowerer: Lowerer[Any], wanted: Pushing, approach_m: float | None = None, back_m: float | None = None
) -> Iterator[Step]:
    """The steps that push an object to an entity or a pose, and check that it rests there."""
    context = lowerer.context
    location = (*lowerer.call.location, "arguments")
    entity = context.names.movable(wanted.object, (*location, "object"), "pushed")
    position: tuple[float, ...]
    if isinstance(wanted.target, str):
        goal = lowerer.entity("target")
        if entity in context.names.lineage(goal):
            raise lowerer.error("target", f"{entity.id!r} cannot be pushed to itself")
        height_m = bounds(goal.shapes)[1][2] - bounds(entity.shapes)[0][2]  # standing upright on it
        height_m += wanted.point[2] if wanted.point else 0
        where = goal.id
        frame = ENTITY_ORIGIN + goal.id
        position = (0, 0, height_m)
    else:
        where = wanted.target.target
        frame = WORLD
        position = lowerer.pose("target").position
    subject = EntityRef(id=entity.id)
    label = f"push {entity.id} to {where}"
    tolerance = Tolerance(position=Length(wanted.tolerance))
    there = PoseIn(subject=subject, pose=pose_in(frame, position, tolerance=tolerance), **given(point_m=wanted.point))
    wrench = WrenchGoal(frame=WORLD, direction=ANY_WAY, max_force=Force(wanted.max_force))
    work = Exert(target=subject, resource=lowerer.selector, interaction="push", wrench_goal=wrench, effect_goal=there)
    context.note_moved(entity.id)
    yield from lowerer.touch(label, work, approach_m, back_m)
    yield from lowerer.achieve(label, entity.id, AllOf(of=(there, Stable(entity=subject))), AT_REST_S)


class Push(Lowerer[Pushing]):
    """Lowers `eisa.push` to an EXERT of the empty hand."""

    call_id = "eisa.push"
    schema = Pushing
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        return push(self, self.arguments)
