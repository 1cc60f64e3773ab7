"""A mechanism's joint as a goal sees it: closed at zero, and open toward its farther limit."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from eisa.isa.extents import cross, middle
from eisa.isa.joints import Joint
from eisa.isa.parameters import WrenchGoal
from eisa.isa.predicates import Property
from eisa.isa.quantities import Angle, Length
from eisa.isa.references import EntityRef
from eisa.isa.spatial import ENTITY
from eisa.isa.world import EntityInfo

MOST = 0.8  # of its range: a mechanism is then open, and a button pressed
AJAR_RAD = math.radians(60)  # a door is open from here, however wide it could swing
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
    def sign(self) -> int:
        return -1 if self.joint.limits and sum(self.joint.limits) < 0 else 1

    @property
    def opening(self) -> float:
        """From where it counts as open: never, for a slide with no range."""
        most = MOST * (self.span or math.inf)
        return min(most, AJAR_RAD) if self.joint.kind == "hinge" else most

    def state(self, joint_position: float) -> Literal["open", "closed", "ajar"]:
        if abs(joint_position) <= NEAR[self.joint.kind]:
            return "closed"
        return "open" if self.sign * joint_position >= self.opening else "ajar"

    def between(self, least: float, most: float | None = None) -> Property:
        unit = Length if self.joint.kind == "slide" else Angle
        ends = [None if end is None else unit(round(self.sign * end, 9)) for end in (least, most)]
        low, high = ends[:: self.sign]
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
        scale = self.sign * (1 if opening else -1) / math.hypot(*way)
        direction = [round(scale * part, 9) + 0 for part in way]
        return WrenchGoal(frame=ENTITY + self.entity.id, direction=direction, **bounds)
