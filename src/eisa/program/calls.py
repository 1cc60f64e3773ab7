"""Semantic calls: what is to happen to an object, with no word on how."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, JsonValue, field_validator, model_validator

from eisa._util.documents import Document, Limits, check_plain
from eisa.isa.base import Amount, Flag, Id, Model, Point, suggest
from eisa.isa.errors import InputError
from eisa.isa.spatial import Quaternion
from eisa.program.targets import TargetRefCfg

ARGUMENT_LIMITS = Limits(depth=32, values=10_000)
REGISTERED_ID = r"^[a-z][a-z0-9_]*(\.[a-z][a-z0-9_]*)+$"
PRIMARY = "primary"  # the slot of a call that takes one hand


class Landing(Model):
    """How an object may be set down. These keys extend the format, and mean what they do in a CARRY's goal."""

    max_drop: Amount | None = None  # meters
    keep_attitude: Flag | None = None


class BuiltInCall(Model):
    """A call of the format itself. `resources` maps a slot of its skill to a resource of the robot."""

    skill: ClassVar[str]
    slots: ClassVar[tuple[str, ...]] = (PRIMARY,)

    object: Id
    resources: dict[Id, Id] = Field(default_factory=dict)

    @field_validator("resources")
    @classmethod
    def check_slots(cls, resources: dict[str, str]) -> dict[str, str]:
        """Refuses a slot that the skill lacks."""
        if strays := [slot for slot in resources if slot not in cls.slots]:
            raise ValueError(f"{cls.skill} has no slot {strays[0]!r}; {suggest(strays[0], cls.slots)}")
        return resources


class GraspPoseCfg(Model):
    """A pose of the tool point in the object's frame. It points along its z and closes along its y."""

    position: Point
    quaternion_xyzw: Quaternion | None = None  # with none, the geometry gives the direction


class PickCfg(BuiltInCall):
    """Picks an object up. `grasp` names one of its affordances. `part`, `grasp_pose` and `intent` extend the format."""

    skill = "pick_up"

    kind: Literal["pick"] = "pick"
    grasp: Id | None = None
    part: Id | None = None
    grasp_pose: GraspPoseCfg | None = None
    intent: Literal["pinch", "power"] | None = None


class PlaceCfg(Landing, BuiltInCall):
    """Sets the held object down `at` a pose, or `on` or `inside` an entity, a region or an affordance."""

    skill = "place"

    kind: Literal["place"] = "place"
    at: TargetRefCfg | None = None
    on: Id | None = None
    inside: Id | None = None

    @model_validator(mode="after")
    def _one_destination(self) -> Self:
        if sum(each is not None for each in (self.at, self.on, self.inside)) != 1:
            raise ValueError("place needs exactly one of at, on and inside")
        if self.at and self.keep_attitude is not None:
            raise ValueError("keep_attitude goes with on and inside; the pose of at has its own attitude")
        return self


class HandOverCfg(Landing, BuiltInCall):
    """Picks an object up, passes it to the other hand, and sets it down. `on` and `inside` extend the format."""

    skill = "hand_over"
    slots = ("source", "destination")

    kind: Literal["hand_over"] = "hand_over"
    final_target: TargetRefCfg | None = None
    on: Id | None = None
    inside: Id | None = None

    @property
    def at(self) -> TargetRefCfg | None:
        """Its `final_target`, under the name that a place has for that."""
        return self.final_target

    @model_validator(mode="after")
    def _one_destination(self) -> Self:
        if sum(each is not None for each in (self.final_target, self.on, self.inside)) > 1:
            raise ValueError("hand_over takes at most one of final_target, on and inside")
        return self


def _within_limits(arguments: dict[str, JsonValue]) -> dict[str, JsonValue]:
    try:
        check_plain(Document(arguments), ARGUMENT_LIMITS)
    except InputError as error:
        raise ValueError(error.cause) from None
    return arguments


class RegisteredSemanticCallCfg(Model):
    """A call that the compiler's catalog must know. The program gives it data, never code."""

    kind: Literal["registered"] = "registered"
    call_id: Annotated[str, Field(pattern=REGISTERED_ID, max_length=1024)]
    arguments: Annotated[dict[str, JsonValue], AfterValidator(_within_limits)] = Field(default_factory=dict)
    resources: dict[Id, Id] = Field(default_factory=dict)


CallCfg = Annotated[PickCfg | PlaceCfg | HandOverCfg | RegisteredSemanticCallCfg, Field(discriminator="kind")]
BUILT_IN_CALLS: dict[str, type[BuiltInCall]] = {"pick": PickCfg, "place": PlaceCfg, "hand_over": HandOverCfg}
