"""eisa.slide_to_edge, and the same ahead of a refused pick: leaves a flat thing where a finger gets under it."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.calls.push import ANY_WAY
from eisa.compiler.context import Context
from eisa.compiler.methods import Method
from eisa.compiler.pick import lower_pick
from eisa.compiler.place import AT_REST_S, clear_of
from eisa.compiler.steps import Step
from eisa.isa.base import Bounded, Extent, Id
from eisa.isa.extents import bounds
from eisa.isa.goals import RelationGoal
from eisa.isa.parameters import Exert, Reach, WrenchGoal
from eisa.isa.predicates import AllOf, Overhangs, Stable
from eisa.isa.quantities import Force, Length
from eisa.isa.references import EntityRef, ResourceSelector
from eisa.isa.spatial import WORLD
from eisa.isa.world import EntityInfo
from eisa.program import Call

BY_AN_EDGE = Method(("fingertips", "overhang"))
JAW_ROOM_M = 0.01  # what is nearly as wide as the jaws leaves no room to come down round it


class SlidingToEdge(Arguments):
    """The arguments of `eisa.slide_to_edge`."""

    object: Id
    overhang: Annotated[Bounded, Field(ge=0.01)] = 0.025
    max_force: Extent = 30.0


class SlideToEdge(Lowerer[SlidingToEdge]):
    """Lowers `eisa.slide_to_edge` to an EXERT of the empty hand."""

    call_id = "eisa.slide_to_edge"
    schema = SlidingToEdge
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        name = self.context.names.movable(
            self.arguments.object, (*self.call.location, "arguments", "object"), "pushed"
        ).id
        work = _work(self.arguments, EntityRef(id=name), self.selector)
        label = f"slide {name} to an edge"
        self.context.note_moved(name)
        yield from self.touch(label, work)
        yield from self.achieve(label, name, AllOf(of=(work.effect_goal, Stable(entity=work.target))), AT_REST_S)


def lower_any_pick(call: Call, context: Context) -> Iterator[Step]:
    """The steps of a `pick`. That of a flat thing begins with a slide to an edge, once a refusal has chosen so."""
    transfer = context.transfers[call.index]
    entity = transfer.object
    if context.methods.get(call.index) == BY_AN_EDGE:
        work = _work(SlidingToEdge(object=entity.id), entity, transfer.giver or transfer.selector)
        label = f"slide {entity.id} to an edge"
        near = Reach(resource=work.resource, goal=RelationGoal(relation="precontact", entity=entity))
        yield Step("edge.reach", label, near, preferences={"next_exert": work})
        yield Step("edge.exert", label, work)
        yield Step("edge.withdraw", label, clear_of(work.resource, entity))
    elif _fits_only_by_its_thickness(context.names.manifest.by_id[entity.id], context):
        context.other_methods[call.index] = [BY_AN_EDGE]
    yield from lower_pick(call, context)


def _work(wanted: SlidingToEdge, subject: EntityRef, hand: ResourceSelector) -> Exert:
    there = Overhangs(entity=subject, distance=Length(wanted.overhang))
    wrench = WrenchGoal(frame=WORLD, direction=ANY_WAY, max_force=Force(wanted.max_force))
    return Exert(target=subject, resource=hand, interaction="push", wrench_goal=wrench, effect_goal=there)


def _fits_only_by_its_thickness(entity: EntityInfo, context: Context) -> bool:
    """Whether the widest jaws span only the least of its three extents, and it has no rim to be taken by."""
    opening_m = max((each.max_opening or 0 for each in context.setup.profile.resources), default=0)
    thickness_m, width_m, _ = sorted(high - low for low, high in zip(*bounds(entity.shapes), strict=True))
    if not thickness_m < opening_m < width_m + JAW_ROOM_M or "EXERT" not in context.setup.profile.operations:
        return False
    from eisa.geometry.parts import has_part  # it needs scipy, which checking a program does without

    return not has_part(entity, "rim")
