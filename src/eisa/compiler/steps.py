"""Steps: the compiler's form of an instruction, before it becomes a node of a graph."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self
from uuid import uuid4

from eisa.isa.annotations import NodeAnnotations, Role
from eisa.isa.base import Model
from eisa.isa.instruction import Node
from eisa.isa.parameters import Carry, Exert, Grasp, Observe, Release
from eisa.isa.predicates import AllOf, Predicate
from eisa.isa.quantities import Duration, Length
from eisa.isa.references import EntityRef
from eisa.isa.safety import SafetyEnvelope
from eisa.isa.spatial import Placement, PoseSE3, Position

VERIFY_WITHIN_S = 15.0  # for what was set down to come to rest: a ball may roll across its box first
FINAL_HOLD = Duration(0.1)
FINAL_CHECK = "final_check"


@dataclass(frozen=True)
class Step:
    """An instruction as a lowerer yields it. `name` is unique within its call or segment, and `label` is for people.

    A step that `tidies` follows the one before it even if that fails, and does not make the failure good.
    A `search` goes on only while its looks fail, and the step after it follows the first that succeeds.
    """

    name: str
    label: str
    parameters: Model
    role: Role = "action"
    contract: dict[str, Any] = field(default_factory=dict)
    preferences: dict[str, Any] = field(default_factory=dict)
    tidies: bool = False

    @property
    def opcode(self) -> str:
        """That of its instruction."""
        return type(self.parameters).__name__.upper()

    def placed(self, name: str, safety: SafetyEnvelope | None = None, **where: Any) -> "ProgramStep":
        """The step under its name in the whole program. `where` are further fields of its annotations."""
        annotations = NodeAnnotations(role=self.role, label=self.label, tidies=self.tidies or None, **where)
        return ProgramStep(name, self.parameters, annotations, self.contract, self.preferences, safety)


class ProgramStep(NamedTuple):
    """A step with its place in the program. `name` is the id of its node in a run's first graph."""

    name: str
    parameters: Model
    annotations: NodeAnnotations
    contract: dict[str, Any]
    preferences: dict[str, Any]
    safety: SafetyEnvelope | None = None

    @classmethod
    def of(cls, node: Node) -> Self:
        """A node of a graph that came without a program, for the code that judges both alike."""
        annotations = node.annotations.model_copy(update={"label": node.label})
        return cls(node.name, node.parameters, annotations, given(success=node.contract.success), {})

    @property
    def success(self) -> Predicate | None:
        """The predicate that it must find true."""
        return self.contract.get("success")

    @property
    def moved(self) -> str | None:
        """The entity that it grasps, carries, releases or exerts force on."""
        if isinstance(self.parameters, Grasp | Carry | Release):
            return self.parameters.object.id
        return self.parameters.target.id if isinstance(self.parameters, Exert) else None

    def find(self, kind: type[Any]) -> list[Any]:
        """Every value of one type in its parameters, contract and preferences."""
        values = (self.parameters, *self.contract.values(), *self.preferences.values())
        parts = (part for value in values for part in (value if isinstance(value, tuple) else (value,)))
        return [found for part in parts if isinstance(part, Model) for found in part.find(kind)]

    def node(self) -> Node:
        """Its node, with a fresh UUID."""
        return Node(
            instruction_id=uuid4(),
            node_id=self.name,
            opcode=type(self.parameters).__name__.upper(),
            parameters=self.parameters,
            metadata=self.annotations.to_wire(),
            **given(contract=self.contract or None, preferences=self.preferences or None, safety=self.safety),
        )


def given(**values: Any) -> dict[str, Any]:
    """The keyword arguments that are not None. A field that is never set stays out of a brief graph."""
    return {key: value for key, value in values.items() if value is not None}


def length(meters: float | None) -> Length | None:
    """An optional number as an optional `Length`."""
    return None if meters is None else Length(meters)


def pose_in(frame: str, position: tuple[float, ...], xyzw: tuple[float, ...] | None = None, **more: Any) -> PoseSE3:
    """A pose in a frame. Without `xyzw`, the orientation is free."""
    return PoseSE3(frame=frame, value=Placement(position=Position.of(position), quaternion_xyzw=xyzw), **more)


def check(
    name: str,
    label: str,
    role: Role,
    success: Predicate,
    within_s: float | None = None,
    targets: tuple[EntityRef, ...] = (),
) -> Step:
    """A step that observes the entities of a predicate, or else `targets`, and succeeds only if it is true."""
    targets = tuple(dict.fromkeys(success.find(EntityRef))) or targets
    within = None if within_s is None else Duration(within_s)
    return Step(name, label, Observe(targets=targets), role, given(success=success, verify_within=within))


def final_check(claims: Iterable[Predicate], *targets: EntityRef) -> Step:
    """The step that checks all the claims together. The `targets` are observed if the claims name no entity."""
    everything = AllOf(of=tuple(claims), hold_for=FINAL_HOLD)
    return check(FINAL_CHECK, "final check", "final_check", everything, VERIFY_WITHIN_S, targets)
