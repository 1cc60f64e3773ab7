"""eisa.wipe, eisa.screw, eisa.push_with, eisa.pull_with and eisa.strike: work done with what the hand holds."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import Field

from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.calls.mechanisms import achieve_at_rest, mechanism, travel_of
from eisa.compiler.calls.push import Pushing, part_box, push_goal
from eisa.compiler.place import AT_REST_S
from eisa.compiler.steps import Step
from eisa.isa.articulation import NEAR, JointRange
from eisa.isa.base import Bounded, Extent, Flag, Id, Model, Number
from eisa.isa.extents import bounds, middle
from eisa.isa.goals import RelationGoal
from eisa.isa.parameters import Carry, Exert, WrenchGoal
from eisa.isa.predicates import Property, Wiped
from eisa.isa.quantities import Force, Length, Torque
from eisa.isa.references import EntityRef
from eisa.isa.spatial import ENTITY, Box, Position, Region3D

BAND = 0.5  # the force's bounds lie this share below and above it
REGION_DEPTH_M = 0.02
LIFT_M = Length(0.015)
PREFERRED_LIFT_M = Length(0.05)
SLACK_TURNS = 1 / 8


class ToolUse(Arguments):
    """The arguments that the calls which bear on a target with a steady force share."""

    tool: Id | None = None
    target: Id
    force: Extent = 8.0

    @property
    def forces(self) -> dict[str, Any]:
        """The bounds of a wrench goal."""
        return {"min_force": Force(self.force * (1 - BAND)), "max_force": Force(self.force * (1 + BAND))}


T = TypeVar("T", bound=Arguments)


class WithTool(Lowerer[T]):
    """The base of calls that work on something with a held tool."""

    hand = "full"
    held = "tool"

    @abstractmethod
    def work(self) -> Exert:
        """The EXERT that does the work."""

    def wishes(self) -> dict[str, Any]:
        return {"next_exert": self.work()}

    def _use(self, label: str) -> Iterator[Step]:
        work = self.work()
        tool = self.transfer.object
        self.apart("target")
        yield self.approach(label, work)
        yield Step("exert", label, work)
        lifted = RelationGoal(relation="lifted", entity=tool, distance=LIFT_M)
        yield Step("lift", label, Carry(object=tool, goal=lifted), preferences={"travel": PREFERRED_LIFT_M})


class Patch(Model):
    """A rectangle along the x and y of its entity's frame. With no `center`, it is in the middle of the top."""

    size: tuple[Extent, Extent]
    center: tuple[Bounded, Bounded] | None = None


class Wiping(ToolUse):
    """The arguments of `eisa.wipe`."""

    region: Patch | None = None
    share: Annotated[Number, Field(gt=0, le=1)] = 0.9
    steady: Flag = True


class Wipe(WithTool[Wiping]):
    """Lowers `eisa.wipe` to an EXERT over a region of a surface."""

    call_id = "eisa.wipe"
    schema = Wiping

    def work(self) -> Exert:
        surface = EntityRef(id=self.entity("target").id)
        region = self._region()
        forces = self.arguments.forces
        return Exert(
            target=surface,
            resource=self.selector,
            interaction="wipe",
            contact_region=region,
            wrench_goal=WrenchGoal(frame=region.frame, direction=(0, 0, -1), **forces),
            effect_goal=Wiped(
                entity=surface,
                region=region,
                share=self.arguments.share,
                min_force=forces["min_force"],
                steady_force=Force(self.arguments.force) if self.arguments.steady else None,
            ),
        )

    def steps(self) -> Iterator[Step]:
        return self._use(f"wipe {self.entity('target').id} with {self.transfer.object.id}")

    def _region(self) -> Region3D:
        surface = self.entity("target")
        patch = self.arguments.region
        low, high = bounds(surface.shapes)
        top = (high[0] - low[0], high[1] - low[1])
        endless = any(shape.kind == "plane" for shape in surface.shapes)
        if not surface.shapes or (endless and not patch):
            why = "has no edges; give a region" if endless else "has nothing solid to wipe"
            raise self.error("target", f"{surface.id!r} {why}")
        size = patch.size if patch else top
        center = (patch and patch.center) or middle(surface.shapes)[:2]
        spans = zip(center, size, low, high, strict=False)
        if not endless and any(c - s / 2 < a - 1e-6 or c + s / 2 > b + 1e-6 for c, s, a, b in spans):
            extent = f"x {low[0]:.3g} to {high[0]:.3g} m and y {low[1]:.3g} to {high[1]:.3g} m"
            raise self.error("region", f"the region reaches past the top of {surface.id!r}, which spans {extent}")
        box = Box(center=Position.of((*center, high[2])), size=Position.of((*size, REGION_DEPTH_M)))
        return Region3D(frame=ENTITY + surface.id, value=box)


class Screwing(ToolUse):
    """The arguments of `eisa.screw`."""

    pitch: Extent  # the advance for a turn
    depth: Extent
    force: Extent = 10.0
    max_torque: Extent = 1.0
    left_handed: Flag = False


class Screw(WithTool[Screwing]):
    """Lowers `eisa.screw` to an EXERT that twists until the screw has advanced by `depth`."""

    call_id = "eisa.screw"
    schema = Screwing

    def work(self) -> Exert:
        travel = self._advance()
        given = self.arguments
        slack_m = SLACK_TURNS * given.pitch
        return Exert(
            target=travel.target,
            resource=self.selector,
            interaction="twist",
            wrench_goal=travel.wrench(True, max_torque=Torque(given.max_torque), **self.arguments.forces),
            effect_goal=travel.between(given.depth - slack_m / 2, given.depth + slack_m / 2),
            thread_pitch=Length(-given.pitch if given.left_handed else given.pitch),
        )

    def steps(self) -> Iterator[Step]:
        travel = self._advance()
        given = self.arguments
        label = f"screw {travel.entity.id} with {self.transfer.object.id}"
        yield from self._use(label)
        yield from self.achieve(label, travel.entity.id, travel.between(given.depth - SLACK_TURNS * given.pitch))

    def _advance(self) -> JointRange:
        screw = mechanism(self, "target")
        depth_m = self.arguments.depth
        if sorted(joint.kind for joint in screw.joints) != ["hinge", "slide"]:
            raise self.error("target", f"{screw.id!r} is no screw: that has one hinge and one slide")
        travel = JointRange(screw, next(joint for joint in screw.joints if joint.kind == "slide"))
        if travel.span and depth_m > travel.span:
            raise self.error("depth", f"{depth_m:g} m is deeper than the {travel.span:g} m that {screw.id!r} can go")
        return travel


def _working_part(lowerer: Lowerer[Any]) -> dict[str, Any]:
    """The `contact_region` that stands for the argument `tool_part`, if that is given."""
    if lowerer.arguments.tool_part is None:
        return {}
    tool = lowerer.context.names.manifest.by_id[lowerer.transfer.object.id]
    return {"contact_region": Region3D(frame=ENTITY + tool.id, value=part_box(lowerer, tool, "tool_part"))}


class PushingWith(Pushing):
    """The arguments of `eisa.push_with` and `eisa.pull_with`."""

    tool: Id | None = None
    tool_part: Id | None = None  # the part or region of the tool that does the work


class PushWith(WithTool[PushingWith]):
    """Lowers `eisa.push_with` to an EXERT that slides an object with the tool, which ends clear of it."""

    call_id = "eisa.push_with"
    schema = PushingWith
    interaction: ClassVar[str] = "push"

    def work(self) -> Exert:
        work = push_goal(self, self.arguments, self.interaction).work
        return work.model_copy(update=_working_part(self))

    def steps(self) -> Iterator[Step]:
        self.apart("object")
        if isinstance(target := self.arguments.target, str) and target in self.context.names.manifest.by_id:
            self.apart("target")
        words, _, effect = push_goal(self, self.arguments, self.interaction)
        work = self.work()
        label = f"{words} with {self.transfer.object.id}"
        self.context.note_moved(work.target.id)
        yield self.approach(label, work)
        yield Step("exert", label, work)
        yield from self.achieve(label, work.target.id, effect, AT_REST_S)


class PullWith(PushWith):
    """Lowers `eisa.pull_with`, in which the tool goes through a loop of the object or round its far side."""

    call_id = "eisa.pull_with"
    interaction = "pull"


class Striking(Arguments):
    """The arguments of `eisa.strike`."""

    tool: Id | None = None
    tool_part: Id | None = None
    target: Id
    depth: Extent | None = None  # the joint's travel at the end; by default its whole range
    max_force: Extent = 40.0


class Strike(WithTool[Striking]):
    """Lowers `eisa.strike` to an EXERT that drives a part in with the tool."""

    call_id = "eisa.strike"
    schema = Striking

    def work(self) -> Exert:
        travel = travel_of(self, "target")
        return Exert(
            target=travel.target,
            resource=self.selector,
            interaction="push",
            wrench_goal=travel.wrench(True, max_force=Force(self.arguments.max_force)),
            effect_goal=self._driven_in(travel),
            **_working_part(self),
        )

    def steps(self) -> Iterator[Step]:
        travel = travel_of(self, "target")
        label = f"strike {travel.entity.id} with {self.transfer.object.id}"
        yield from self._use(label)
        yield from achieve_at_rest(self, label, travel, self._driven_in(travel))

    def _driven_in(self, travel: JointRange) -> Property:
        """That it is near the depth. For a shallow one the usual tolerance would take in the start."""
        name = travel.entity.id
        depth = self.arguments.depth or travel.span
        if depth is None:
            raise self.error("target", f"the joint of {name!r} has no range; give a depth")
        if travel.span and depth > travel.span:
            raise self.error("depth", f"{depth:g} is deeper than the {travel.span:g} that {name!r} can go")
        tolerance = min(NEAR[travel.joint.kind], depth / 2)
        return travel.between(depth - tolerance, depth + tolerance)
