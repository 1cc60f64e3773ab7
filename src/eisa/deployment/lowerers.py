"""An integration's allowlist of registered calls: what each may be used on, or which code may serve it."""

from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field

from eisa._util.documents.field_support import Unused
from eisa.geometry.matrix import Matrix
from eisa.isa.base import Id, Model, Point
from eisa.program.calls import BUILT_IN_CALLS, REGISTERED_ID


class Configured(Model):
    """The settings of one of the format's own calls. `skill` is the kind of that call's options."""

    call_id: ClassVar[str]
    skill: ClassVar[str]


class SlideLowerer(Configured):
    """Allows sliding one link of an articulation, such as a drawer."""

    call_id = "simulation.articulation_link_slide"
    skill = "slide"

    kind: Literal["articulation_link_slide"] = "articulation_link_slide"
    articulation_id: Id
    link_entity_id: Id
    articulation_simulation_uid: Id | None = None  # the scene binding has it too
    translation_axis: Unused[Point | None] = None  # the joint has it
    target_pose_mode: Literal["live", "snapshot"] = "live"


class MoveHeldObjectLowerer(Configured):
    """Allows moving the held object to a pose that is relative to an entity."""

    call_id = "simulation.move_held_object"
    skill = "move_held_object"

    kind: Literal["move_held_object"] = "move_held_object"
    target_id: Id
    reference_entity_id: Id
    relative_pose: Matrix


class PourLowerer(Configured):
    """Allows pouring from one object."""

    call_id = "simulation.pour"
    skill = "pour"

    kind: Literal["pour"] = "pour"
    object_id: Id


class PushRoute(Model):
    """An object and the entity that it may be pushed to."""

    object_id: Id
    target_entity_id: Id


class PushObjectLowerer(Configured):
    """Allows pushing objects along the listed routes."""

    call_id = "simulation.push_object"
    skill = "push_object"

    kind: Literal["push_object"] = "push_object"
    routes: Annotated[tuple[PushRoute, ...], Field(min_length=1)]


class PluginLowerer(Model):
    """Our addition: allows the installed plug-in with this fingerprint. Only an entry point can name code."""

    kind: Literal["plugin"] = "plugin"
    call_id: Annotated[str, Field(pattern=REGISTERED_ID)]
    revision: Id = "1"
    fingerprint: Annotated[str, Field(pattern=r"^sha256:[0-9a-f]{64}$")]


LowererCfg = SlideLowerer | MoveHeldObjectLowerer | PourLowerer | PushObjectLowerer | PluginLowerer
CALL_SKILLS = {kind.call_id: kind.skill for kind in Configured.__subclasses__()}
CALL_SKILLS |= {call_id: call.skill for call_id, call in BUILT_IN_CALLS.items()}


def _one_for_each_call(entries: tuple[LowererCfg, ...]) -> tuple[LowererCfg, ...]:
    ids = [entry.call_id for entry in entries]
    if repeated := [each for each in ids if ids.count(each) > 1]:
        raise ValueError(f"{repeated[0]} has more than one lowerer; keep one")
    return entries


Allowlist = Annotated[
    tuple[Annotated[LowererCfg, Field(discriminator="kind")], ...],
    Field(max_length=1000),
    AfterValidator(_one_for_each_call),
]
