"""What a node needs in order to mean the same in another plan."""

from collections.abc import Mapping
from typing import Any

from eisa.isa.base import LARGEST, Model
from eisa.isa.events import Result
from eisa.isa.instruction import Node
from eisa.isa.parameters import Configure, Exert, Reach
from eisa.isa.predicates import EventSeen, Lifted, PoseIn, Poured, Predicate
from eisa.isa.spatial import WORLD, Box, Placement, Position, Region3D


def on_hand(node: Node, resource: str) -> Node:
    """A binding variable lasts for one plan, so a hand that already holds the object is named."""
    if not isinstance(parameters := node.parameters, Reach | Exert | Configure) or not parameters.resource:
        return node
    selector = parameters.resource.model_copy(update={"id": resource})
    return node.model_copy(update={"parameters": parameters.model_copy(update={"resource": selector})})


def recounted(value: Any, prefix: str) -> Any:
    """With each pour counted from this plan's look into its source, and each barrier waiting for this plan's nodes."""
    if isinstance(value, Poured):
        return value.model_copy(update={"since": prefix + value.since})
    if isinstance(value, EventSeen):
        return value.model_copy(update={"filter": {**value.filter, "node_id": f"{prefix}{value.filter['node_id']}"}})
    if isinstance(value, Model) and (any(value.find(Poured)) or any(value.find(EventSeen))):
        return value.model_copy(update={key: recounted(getattr(value, key), prefix) for key in value.model_fields_set})
    return tuple(recounted(each, prefix) for each in value) if isinstance(value, tuple) else value


def with_baseline(node: Node, prefix: str, done: Mapping[str, Result]) -> Node:
    """A lift still counts from where its segment began, and not from wherever the object has fallen to."""
    if not isinstance(lifted := node.contract.success, Lifted):
        return node
    success: Predicate = lifted.model_copy(update={"since": prefix + lifted.since})
    if baseline := done.get(lifted.since):
        seen = next(reading for reading in baseline.readings if reading.entity == lifted.entity.id)
        x, y, z = Placement.model_validate(seen.value).position.value
        above = Box(center=Position.of((x, y, z + lifted.height + LARGEST / 2)), size=Position.of([LARGEST] * 3))
        success = PoseIn(subject=lifted.entity, region=Region3D(frame=WORLD, value=above))
    return node.model_copy(update={"contract": node.contract.model_copy(update={"success": success})})
