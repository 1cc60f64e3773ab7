"""Revalidates the entities and frames that an instruction refers to, as the world changes (A.11)."""

from collections.abc import Iterable

from eisa.executor.active_perception import VisualSearch
from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.next_best_view import ViewConstraint
from eisa.executor.world_model import WorldModel
from eisa.isa.base import Model
from eisa.isa.errors import Code, Failure
from eisa.isa.events import EventKind
from eisa.isa.frames import frame_entity
from eisa.isa.references import EntityRef
from eisa.isa.spatial import Spatial

LOOK_S = 3.0  # how long the policy `observe` waits for what is out of sight, with no camera to move


def referenced(whole: Model) -> list[str]:
    """The entities that it names, or whose frames it uses."""
    names = (
        part.id if isinstance(part, EntityRef) else frame_entity(getattr(part, "frame", ""))
        for part in whole.find(Model)
    )
    return list(dict.fromkeys(name for name in names if name))


def check_fresh(whole: Model, world: WorldModel) -> None:
    """Raises for a value observed in a frame that has moved since: no history of transforms is kept."""
    for value in whole.find(Spatial):
        sighting = world.sightings.get(frame_entity(value.frame) or "")
        if value.stamp and sighting and (late_s := world.epoch_s + sighting.time_s - value.stamp.unix_s) > 0:
            cause = f"the frame {value.frame!r} moved {late_s:.2f} s after this value was observed in it"
            raise Failure(Code.FRAME_STALE, cause, frame=value.frame)


def check_references(context: ExecutionContext) -> None:
    """Reports how the world differs from the one that the instruction was compiled for."""
    instruction = context.instruction
    world = context.world
    check_fresh(instruction, world)
    if (revision := instruction.world_revision) is not None and revision != world.revision:
        moved = [name for name, sighting in world.sightings.items() if sighting.revision > revision]
        if not set(moved).isdisjoint(referenced(instruction.parameters)):
            context.emit(EventKind.REFERENCE_UPDATED, change="moved", entities=moved, since_revision=revision)


def wait_until_visible(context: ExecutionContext, entities: Iterable[str]) -> Behavior[None]:
    """Follows `on_occlusion` until the entities are in sight. With cameras, one seen on the way counts as found."""
    world = context.world
    entities = list(entities)
    policy = context.instruction.contract.policy.on_occlusion
    if not (hidden := [name for name in entities if name not in world.now.poses]):
        return
    context.emit(EventKind.REFERENCE_UPDATED, change="occluded", entities=hidden)
    began_s = context.active_s
    missing = list(hidden)

    def wanted() -> list[str]:
        missing[:] = [name for name in (missing if world.tracker else entities) if name not in world.now.poses]
        return missing

    if world.tracker and policy == "observe":
        yield from (search := VisualSearch(context, wanted, [], ViewConstraint())).run()
        if wanted():
            raise search.failure(missing[0])
    while wanted():
        if policy == "fail" or (policy == "observe" and context.active_s - began_s > LOOK_S):
            raise Failure(Code.LOST_TRACK, f"{hidden[0]!r} is out of sight", entity=hidden[0])
        yield
    context.emit(EventKind.REFERENCE_UPDATED, change="reacquired", entities=hidden)
