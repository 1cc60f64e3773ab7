"""Entity references and resource selectors (A.4.3)."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Discriminator, Tag

from eisa.isa.base import Id, Model

END_EFFECTOR = "end_effector"
MOBILE_BASE = "mobile_base"
BOTH_HANDS = "both_hands"  # the id and the role of two end effectors that work as one


class EntityRef(Model):
    """One entity of the session. `label` is for people, and never stands in for the id."""

    id: Id
    label: str | None = None


class ResourceSelector(Model):
    """Asks for a part of the robot by what it can do, or by its published `id`.

    Instructions of one plan that share a `variable` get the same resource, and the same grasp. The resource
    shares no claim with those in `apart_from`, which has variables and ids.
    """

    role: Id
    capabilities: tuple[Id, ...] = ()
    id: Id | None = None
    variable: Id | None = None
    apart_from: tuple[Id, ...] = ()


def _from_id(data: Any) -> Any:
    return {"id": data} if isinstance(data, str) else data


def _kind(data: Any) -> str:
    selects = isinstance(data, ResourceSelector) or (isinstance(data, dict) and "role" in data)
    return "<resource>" if selects else "<entity>"


Entity = Annotated[EntityRef, BeforeValidator(_from_id, json_schema_input_type=EntityRef | str)]
Subject = Annotated[
    Annotated[Entity, Tag("<entity>")] | Annotated[ResourceSelector, Tag("<resource>")], Discriminator(_kind)
]
ANY_END_EFFECTOR = ResourceSelector(role=END_EFFECTOR)
THE_BASE = ResourceSelector(role=MOBILE_BASE)
BOTH_HANDS_SELECTOR = ResourceSelector(role=END_EFFECTOR, id=BOTH_HANDS)
