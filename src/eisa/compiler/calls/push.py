"""eisa.push: slides an object over its support, into a hole, or along its two slides."""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from eisa.compiler.calls.lowerer import Arguments, EntityOrPose, Lowerer
from eisa.compiler.place import AT_REST_S
from eisa.compiler.steps import Step, given, pose_in
from eisa.isa.base import Bounded, Flag, Id, Point
from eisa.isa.errors import Failure
from eisa.isa.extents import bounds
from eisa.isa.parameters import Exert, WrenchGoal
from eisa.isa.predicates import AllOf, PoseIn, Predicate, Relation, Stable
from eisa.isa.quantities import Force, Length
from eisa.isa.references import EntityRef
from eisa.isa.spatial import ENTITY_ORIGIN, WORLD, Box, PoseSE3, Position, Tolerance
from eisa.isa.world import EntityInfo, Region

LEAST_TOLERANCE_M = 0.015
LEAST_FORCE_N = 1.0
ANY_WAY = (1, 0, 0)  # an EXERT needs a direction, but each stroke takes its own from where the object then is
BORNE = {"on": "supported_by", "inside": "supported_within"}  # the same, while the hand may still touch it


class Pushing(Arguments):
    """The arguments of `eisa.push`."""

    object: Id
    target: EntityOrPose
    inside: Flag = False
    tolerance: Annotated[Bounded, Field(ge=LEAST_TOLERANCE_M)] = 0.02
    max_force: Annotated[Bounded, Field(ge=LEAST_FORCE_N)] = 30.0
    point: Point | None = None  # of the object, in its own frame, which goes to the target in place of its origin
    part: Id | None = None  # whose middle does so, such as `handle`


class PushGoal(NamedTuple):
    """A push's words for people, its EXERT, and what holds once the hand has left."""

    label: str
    work: Exert
    effect: Predicate


def push_goal(lowerer: Lowerer[Any], wanted: Pushing, interaction: str = "push") -> PushGoal:
    """The work that slides an object to an entity, a region or a pose."""
    entity = _slider(lowerer, wanted)
    subject = EntityRef(id=entity.id)
    location = (*lowerer.call.location, "arguments", "target")
    region = lowerer.context.names.region(wanted.target, location) if isinstance(wanted.target, str) else None
    where = wanted.target if isinstance(wanted.target, str) else wanted.target.target
    there: Predicate
    effect: Predicate
    if region or wanted.inside:
        effect = _resting(lowerer, wanted, entity, region)
        there = effect.model_copy(update={"relation": BORNE[effect.relation]})
    else:
        point_m = _point_m(lowerer, wanted, entity)
        there = PoseIn(subject=subject, pose=_pose(lowerer, wanted, entity, point_m), **given(point_m=point_m))
        effect = AllOf(of=(there, Stable(entity=subject))) if entity.mobility == "movable" else there
    wrench = WrenchGoal(frame=WORLD, direction=ANY_WAY, max_force=Force(wanted.max_force))
    hand = lowerer.selector
    work = Exert(target=subject, resource=hand, interaction=interaction, wrench_goal=wrench, effect_goal=there)
    return PushGoal(f"{interaction} {entity.id} to {where}", work, effect)


def _slider(lowerer: Lowerer[Any], wanted: Pushing) -> EntityInfo:
    """What is pushed: a loose object, or a body on two slides, which its parent may stand for."""
    names = lowerer.context.names
    location = (*lowerer.call.location, "arguments", "object")
    named = names.entity(wanted.object, location)
    moving = [each for each in names.subtree(named) if each.mobility != "fixed"]
    if len(moving) == 1 and [joint.kind for joint in moving[0].joints] == ["slide", "slide"]:
        return moving[0]
    return names.movable(wanted.object, location, "pushed")


def _resting(lowerer: Lowerer[Any], wanted: Pushing, entity: EntityInfo, region: Region | None) -> Relation:
    """That the object rests in a region, or in a container."""
    if not isinstance(wanted.target, str):
        raise lowerer.error("inside", "inside takes a container or a region as the target, and not a pose")
    if strays := sorted({"tolerance", "point", "part"} & wanted.model_fields_set):
        raise lowerer.error(strays[0], f"{strays[0]} is for a push to a position; {wanted.target!r} has its own bounds")
    if entity.mobility != "movable":
        raise lowerer.error("target", f"{entity.id!r} is on slides and rests on nothing; give a pose or an entity")
    if region and wanted.inside and not region.enclosed:
        raise lowerer.error("inside", f"the region {region.id!r} has no walls, so nothing can be inside it")
    support = _other(lowerer, entity, lowerer.context.names.manifest.by_id[region.support or ""] if region else None)
    return Relation(
        subject=EntityRef(id=entity.id),
        relation=region.relation if region else "inside",
        object=EntityRef(id=support.id),
        **given(region=region and region.id),
    )


def _point_m(lowerer: Lowerer[Any], wanted: Pushing, entity: EntityInfo) -> Point | None:
    """The point of the object that goes to the target, if that is not its origin."""
    if wanted.part is None:
        return wanted.point
    if wanted.point:
        raise lowerer.error("part", "give one of part and point")
    x, y, z = part_box(lowerer, entity, "part").center.value
    return x, y, z


def part_box(lowerer: Lowerer[Any], entity: EntityInfo, key: str) -> Box:
    """The box, in the entity's frame, round the part or the region of it that an argument names."""
    from eisa.geometry.parts import part_bounds  # it needs scipy, which checking a program does without

    name = getattr(lowerer.arguments, key)
    region = lowerer.context.names.manifest.region_by_id.get(name)
    try:
        low, high = bounds([region.shape]) if region and region.owner == entity.id else part_bounds(entity, name)
    except Failure as failure:
        raise lowerer.error(key, str(failure)) from None
    spans = list(zip(low, high, strict=True))
    center = Position.of([round((a + b) / 2, 6) for a, b in spans])
    return Box(center=center, size=Position.of([round(b - a, 6) for a, b in spans]))


def _pose(lowerer: Lowerer[Any], wanted: Pushing, entity: EntityInfo, point_m: Point | None) -> PoseSE3:
    """The program's pose, or that in which the object stands upright on the target."""
    tolerance = Tolerance(position=Length(wanted.tolerance))
    if not isinstance(wanted.target, str):
        pose = lowerer.pose("target")
        return pose_in(pose.frame, pose.position, tolerance=tolerance)
    goal = _other(lowerer, entity)
    height_m = bounds(goal.shapes)[1][2] - bounds(entity.shapes)[0][2] + (point_m[2] if point_m else 0)
    return pose_in(ENTITY_ORIGIN + goal.id, (0, 0, height_m), tolerance=tolerance)


def _other(lowerer: Lowerer[Any], entity: EntityInfo, support: EntityInfo | None = None) -> EntityInfo:
    """The support of the target, or else the entity that it names. Raises if that goes along with the object."""
    goal = support or lowerer.entity("target")
    if entity in lowerer.context.names.lineage(goal):
        raise lowerer.error("target", f"{entity.id!r} cannot be pushed to itself")
    return goal


def push(
    lowerer: Lowerer[Any], wanted: Pushing, approach_m: float | None = None, back_m: float | None = None
) -> Iterator[Step]:
    """The steps that push an object with the fingertips, and check that it rests at its goal."""
    label, work, effect = push_goal(lowerer, wanted)
    lowerer.context.note_moved(work.target.id)
    yield from lowerer.touch(label, work, approach_m, back_m)
    yield from lowerer.achieve(label, work.target.id, effect, AT_REST_S)


class Push(Lowerer[Pushing]):
    """Lowers `eisa.push` to an EXERT of the empty hand."""

    call_id = "eisa.push"
    schema = Pushing
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        return push(self, self.arguments)
