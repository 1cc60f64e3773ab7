"""The instruction envelope (A.5), and the node of a graph that expands to one."""

import re
from typing import Annotated, Any, Self
from uuid import UUID

from pydantic import AfterValidator, Field, SerializeAsAny, ValidationInfo, field_validator, model_validator

from eisa.isa.annotations import NodeAnnotations
from eisa.isa.base import Id, Integer, JsonObject, Model, suggest
from eisa.isa.contract import Contract, Preferences
from eisa.isa.parameters import PARAMETERS, ExtensionParameters
from eisa.isa.quantities import Timestamp
from eisa.isa.references import Subject
from eisa.isa.safety import SafetyEnvelope

EISA_VERSION = "0.1.0"
PROJECTED = "eisa/projected_effects"  # a feature: take each effect as done once its commands have been sent
ARM_CLEARANCE = "eisa/arm_clearance"  # the feature of an executor that keeps arms apart while they work at once
EXTENSION_OPCODE = re.compile(r"[a-z0-9_]+(\.[a-z0-9_]+)+/[A-Z][A-Z0-9_]*@\d+\.\d+")


def _opcode(name: str) -> str:
    if name not in PARAMETERS and not EXTENSION_OPCODE.fullmatch(name):
        raise ValueError(f"{name!r} is no core opcode, nor one like org.example/NAME@1.0; {suggest(name, PARAMETERS)}")
    return name


Version = Annotated[str, Field(pattern=r"^[0-9]{1,6}\.[0-9]{1,6}(\.[0-9]{1,6})?$")]
Opcode = Annotated[str, AfterValidator(_opcode)]


def _bound(value: Any, bindings: dict[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _bound(each, bindings) for key, each in value.items()}
    if isinstance(value, list):
        return [_bound(each, bindings) for each in value]
    return bindings.get(value[1:], value) if isinstance(value, str) and value.startswith("$") else value


class Node(Model):
    """An instruction in a graph, which supplies what it leaves out. `"$name"` stands for one of its `bindings`."""

    instruction_id: UUID
    node_id: Id | None = None
    eisa_version: Version | None = None
    plan_id: UUID | None = None
    parent_id: UUID | None = None
    opcode: Opcode
    bindings: dict[Id, Subject] = Field(default_factory=dict)
    parameters: SerializeAsAny[Model]
    contract: Contract = Contract()
    safety: SafetyEnvelope = SafetyEnvelope()
    priority: Integer = 0
    deadline: Timestamp | None = None
    required_features: tuple[Id, ...] = ()
    preferences: Preferences = Preferences()
    capability_digest: str | None = None
    world_revision: Annotated[Integer, Field(ge=0)] | None = None
    metadata: JsonObject = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _substitute_bindings(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(bindings := data.get("bindings"), dict) or not bindings:
            return data
        keys = ("parameters", "contract", "safety", "preferences")
        return {**data, **{key: _bound(data[key], bindings) for key in keys if key in data}}

    @field_validator("parameters", mode="before")
    @classmethod
    def _typed_by_opcode(cls, data: Any, info: ValidationInfo) -> Model:
        return PARAMETERS.get(info.data.get("opcode", ""), ExtensionParameters).model_validate(data)

    @property
    def name(self) -> str:
        """The name by which edges and messages refer to it."""
        return self.node_id or str(self.instruction_id)

    @property
    def annotations(self) -> NodeAnnotations:
        """The typed view of its `metadata`."""
        return NodeAnnotations.read(self.metadata)

    @property
    def label(self) -> str:
        """What a person calls it."""
        return self.annotations.label or self.node_id or self.opcode


class Instruction(Node):
    """The complete envelope of Table A4."""

    eisa_version: Version
    plan_id: UUID
    bindings: dict[Id, Subject] = Field()
    contract: Contract = Field()
    safety: SafetyEnvelope = Field()

    @property
    def projected(self) -> bool:
        """Whether its effect is taken as done, and not measured."""
        return PROJECTED in self.required_features

    def under(self, safety: SafetyEnvelope) -> Self:
        """The same instruction with another safety envelope."""
        return self.model_copy(update={"safety": safety})
