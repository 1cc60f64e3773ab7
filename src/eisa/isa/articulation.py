"""A mechanism's joint as a goal sees it: shut at one place, and open toward its farther limit."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from eisa.isa.extents import cross, middle
from eisa.isa.joints import Joint, opening_sign
from eisa.isa.parameters import WrenchGoal
from eisa.isa.predicates import Property
from eisa.isa.quantities import Angle, AngularSpeed, Length, Speed
from eisa.isa.references import EntityRef
from eisa.isa.spatial import ENTITY
from eisa.isa.world import EntityInfo

OPEN = 7 / 8  # of its span
PRESSED = 0.8
SWUNG_RAD = math.radians(75)  # a door is open from here, however wide it could swing
ON_RAD = math.radians(30)  # and a knob or lever is on
NEAR = {"slide": 0.005, "hinge": 0.03}  # metres and radians
SEATED = {"slide": 0.002, "hinge": 0.005}  # as near to a stop as this is against it
LASTS_S = 5.0  # at rest, it would take longer than this to drift by its tolerance
GIVE = {"slide": 0.02, "hinge": 0.12}  # how far past a stop a goal reaches, since stops are soft
# A range that was written in radians and read in degrees is no wider than this.
NARROWEST = {"slide": NEAR["slide"], "hinge": math.radians(6.3)}
TURNED = ("knob", "lever")


@dataclass(frozen=True)
class JointRange:
    """A *travel* counts from shut toward open, whichever sign and offset the joint's own position has."""

    entity: EntityInfo
    joint: Joint

    @property
    def target(self) -> EntityRef:
        return EntityRef(id=self.entity.id)

    @property
    def sign(self) -> int:
        return opening_sign(self.joint.limits, self.joint.shut_at)

    def at(self, joint_position: float) -> float:
        """The travel at this position of the joint."""
        return self.sign * (joint_position - self.joint.shut_at)

    def position(self, travel: float) -> float:
        """The joint's position at this travel."""
        return self.joint.shut_at + self.sign * travel

    @property
    def span(self) -> float | None:
        """The travel at the open stop."""
        return max(map(self.at, self.joint.limits)) if self.joint.limits else None

    @property
    def shut_stop(self) -> float | None:
        """The travel at the shut stop, zero or a little less. None if the joint goes on, as a swing door does."""
        if not self.joint.limits:
            return None
        low, high = sorted(map(self.at, self.joint.limits))
        return low if -low <= (1 - OPEN) * high else None

    @property
    def can_open(self) -> bool:
        return self.span is None or self.span > NARROWEST[self.joint.kind]

    @property
    def opening(self) -> float:
        """The travel from which it counts as open, or on: never, for a slide with no range."""
        most = OPEN * (self.span or math.inf)
        if self.joint.kind == "slide":
            return most
        return min(most, ON_RAD if self.entity.kind in TURNED else SWUNG_RAD)

    def state(self, joint_position: float) -> Literal["open", "closed", "ajar"]:
        """How it looks. `eisa.close` asks for more than `closed`: see `shut`."""
        travel = self.at(joint_position)
        near = NEAR[self.joint.kind]
        if travel <= near and (self.shut_stop is not None or travel >= -near):
            return "closed"
        return "open" if travel >= self.opening and self.can_open else "ajar"

    def between(self, least: float, most: float | None = None) -> Property:
        unit = Length if self.joint.kind == "slide" else Angle
        ends = [None if end is None else unit(round(self.position(end), 9)) for end in (least, most)]
        low, high = ends[:: self.sign]
        return Property(entity=self.target, key=f"joint/{self.joint.name}", minimum=low, maximum=high)

    def near(self, travel: float) -> Property:
        return self.between(travel - NEAR[self.joint.kind], travel + NEAR[self.joint.kind])

    def opened(self, surplus: float = 0) -> Property:
        """From `opening` and this much more, up to the open stop."""
        return self.between(self.opening + surplus, self.span and self.span + GIVE[self.joint.kind])

    def shut(self, firmly: bool = False) -> Property:
        """Against its stop. Where the range runs a little past shut, anywhere from there to the stop.

        `firmly` is what a stroke is to reach, so that it is still shut if it springs back a little.
        """
        if self.shut_stop is None:
            return self.near(0)
        seated = SEATED[self.joint.kind]
        most = max(0, self.shut_stop + seated) - firmly * seated / 2
        return self.between(self.shut_stop - GIVE[self.joint.kind], most)

    def still(self, shut: bool = False) -> Property:
        """Neither coasting, nor creeping back under a spring or its weight."""
        speed = (SEATED if shut else NEAR)[self.joint.kind] / LASTS_S
        if self.joint.kind == "slide":
            return Property(entity=self.target, key="speed", maximum=Speed(speed))
        return Property(entity=self.target, key="angular_speed", maximum=AngularSpeed(speed))

    def wrench(self, opening: bool, **bounds: Any) -> WrenchGoal:
        """Along the way that the handle goes, or without one the middle of the part. For a knob, about its axis."""
        way: tuple[float, ...] = self.joint.axis
        if self.joint.kind == "hinge" and self.entity.kind != "knob":
            point = middle(self.entity.handle or self.entity.shapes)
            tangent = cross(way, [a - b for a, b in zip(point, self.joint.anchor_m, strict=True)])
            way = tangent if math.hypot(*tangent) > 1e-6 else way
        scale = self.sign * (1 if opening else -1) / math.hypot(*way)
        direction = [round(scale * part, 9) + 0 for part in way]
        return WrenchGoal(frame=ENTITY + self.entity.id, direction=direction, **bounds)
