"""A mechanism's joint as a call sees it: closed at zero, and open toward its farther limit."""

import math
from dataclasses import dataclass
from typing import Any

from eisa.compiler.calls.lowerer import Lowerer
from eisa.compiler.calls.shapes import cross, middle
from eisa.isa.parameters import WrenchGoal
from eisa.isa.predicates import Property
from eisa.isa.quantities import Angle, Length
from eisa.isa.references import EntityRef
from eisa.isa.spatial import ENTITY
from eisa.isa.world import EntityInfo, Joint

NEAR = {"slide": 0.005, "hinge": 0.03}  # metres and radians


@dataclass(frozen=True)
class Travel:
    """All positions here count from closed toward open, whichever sign the joint gives that."""

    entity: EntityInfo
    joint: Joint

    @property
    def target(self) -> EntityRef:
        return EntityRef(id=self.entity.id)

    @property
    def span(self) -> float | None:
        return max(map(abs, self.joint.limits)) if self.joint.limits else None

    @property
    def _sign(self) -> int:
        return -1 if self.joint.limits and sum(self.joint.limits) < 0 else 1

    def between(self, least: float, most: float | None = None) -> Property:
        unit = Length if self.joint.kind == "slide" else Angle
        ends = [None if end is None else unit(round(self._sign * end, 9)) for end in (least, most)]
        low, high = ends[:: self._sign]
        return Property(entity=self.target, key=f"joint/{self.joint.name}", minimum=low, maximum=high)

    def near(self, position: float) -> Property:
        return self.between(position - NEAR[self.joint.kind], position + NEAR[self.joint.kind])

    def wrench(self, opening: bool, **bounds: Any) -> WrenchGoal:
        """Along the way that the handle goes, or without one the middle of the part."""
        way: tuple[float, ...] = self.joint.axis
        if self.joint.kind == "hinge":
            point = middle(self.entity.handle or self.entity.shapes)
            tangent = cross(way, [a - b for a, b in zip(point, self.joint.anchor_m, strict=True)])
            way = tangent if math.hypot(*tangent) > 1e-6 else way
        scale = self._sign * (1 if opening else -1) / math.hypot(*way)
        direction = [round(scale * part, 9) + 0 for part in way]
        return WrenchGoal(frame=ENTITY + self.entity.id, direction=direction, **bounds)


def mechanism(lowerer: Lowerer[Any], key: str) -> EntityInfo:
    """What an argument names: a mechanism, the one that it holds, or the one that it is fixed to."""
    named, names = lowerer.entity(key), lowerer.context.names
    if named.mobility == "mechanism":
        return named
    below = [each for each in names.family(named) if each.mobility == "mechanism"]
    found = below or [each for each in names.lineage(named) if each.mobility == "mechanism"][:1]
    if not found:
        raise lowerer.error(key, f"{named.id!r} is no mechanism: it has no slide or hinge, nor has any part of it")
    if len(found) > 1:
        choices = " or ".join(repr(each.id) for each in found)
        raise lowerer.error(key, f"{named.id!r} has {len(found)} moving parts; name {choices}")
    return found[0]


def travel_of(lowerer: Lowerer[Any], key: str) -> Travel:
    entity = mechanism(lowerer, key)
    if len(entity.joints) != 1:
        cause = f"{entity.id!r} has {len(entity.joints)} joints, and {lowerer.call_id} works a mechanism with one"
        raise lowerer.error(key, cause)
    return Travel(entity, entity.joints[0])
