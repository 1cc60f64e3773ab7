"""The range of a mechanism's joint, its named states, and the predicates that say where it is and that it rests."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

from eisa.isa.base import LARGEST
from eisa.isa.extents import cross, middle
from eisa.isa.joints import Joint, JointState, opening_sign
from eisa.isa.parameters import WrenchGoal
from eisa.isa.predicates import Property
from eisa.isa.quantities import Angle, AngularSpeed, Length, Speed
from eisa.isa.references import EntityRef
from eisa.isa.spatial import ENTITY
from eisa.isa.world import EntityInfo, Manifest

OPEN = 7 / 8  # of its span
PRESSED = 0.8
SWUNG_RAD = math.radians(75)  # a door is open from here, however wide it could swing
ON_RAD = math.radians(30)  # and a knob or lever is on
NEAR = {"slide": 0.005, "hinge": 0.03}  # meters and radians
SEATED = {"slide": 0.002, "hinge": 0.005}  # as near to a stop as this is against it
LASTS_S = 5.0  # at rest, it would take longer than this to drift by its tolerance
GIVE = {"slide": 0.02, "hinge": 0.12}  # how far past a stop a goal reaches, since stops are soft
# A range that was written in radians and read in degrees is no wider than this.
NARROWEST = {"slide": NEAR["slide"], "hinge": math.radians(6.3)}
TURNED = ("knob", "lever")
SWITCHED = (*TURNED, "slider", "")  # the kinds that have an on and an off
STATE = "state"  # the key of a mechanism's discrete property


@dataclass(frozen=True)
class JointRange:
    """A joint's range. Its *travel* counts from shut toward open, whatever the sign and offset of its position.

    A joint that opens both ways, as a swing door or a dial does, has a second range that is `reversed`.
    """

    entity: EntityInfo
    joint: Joint
    is_reversed: bool = False

    @property
    def target(self) -> EntityRef:
        """A reference to the entity that the joint moves."""
        return EntityRef(id=self.entity.id)

    @property
    def sign(self) -> int:
        """+1 if the joint opens as its position rises, and otherwise -1."""
        return opening_sign(self.joint.limits, self.joint.shut_at) * (-1 if self.is_reversed else 1)

    @property
    def reversed(self) -> "JointRange | None":
        """The range on the other side of shut. None if a stop is there."""
        return replace(self, is_reversed=not self.is_reversed) if self.shut_stop is None else None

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
        """Whether the range is wide enough to tell open from shut."""
        return self.span is None or self.span > NARROWEST[self.joint.kind]

    @property
    def opening(self) -> float:
        """The travel from which it counts as open, or on: never, for a slide with no range."""
        most = OPEN * (self.span or math.inf)
        if self.joint.kind == "slide":
            return most
        return min(most, ON_RAD if self.entity.kind in TURNED else SWUNG_RAD)

    def state(self, joint_position: float) -> Literal["open", "closed", "ajar"]:
        """The joint's apparent state. `eisa.close` asks for more than `closed`: see `shut`."""
        travel = self.at(joint_position)
        near = NEAR[self.joint.kind]
        if travel <= near and (self.shut_stop is not None or travel >= -near):
            return "closed"
        return "open" if travel >= self.opening and self.can_open else "ajar"

    @property
    def states(self) -> tuple[JointState, ...]:
        """The joint's own named states, and then those of its kind, with the bounds that the calls verify."""
        if self.entity.kind == "button":
            pressed = PRESSED * (self.span or math.inf)
            usual = [("released", self.near(0)), *([("pressed", self.between(pressed))] if self.span else [])]
        else:
            words = [("off", "on")] * (self.entity.kind in SWITCHED) + [("closed", "open")]
            sides = [side for side in (self, self.reversed) if side and side.can_open and side.opening < math.inf]
            usual = []
            for shut, opened in words if self.entity.kind in TURNED else words[::-1]:
                usual += [(shut, self.shut()), *((opened, side.opened()) for side in sides)]
        own = {state.name for state in self.joint.states}
        return (*self.joint.states, *(_as_state(name, bounds) for name, bounds in usual if name not in own))

    def states_at(self, joint_position: float) -> list[str]:
        """The names of the states that hold at this position, the most particular first."""
        return list(dict.fromkeys(each.name for each in self.states if each.low <= joint_position <= each.high))

    def nearest(self, name: str, joint_position: float) -> JointState:
        """Of the stretches that have this name, the nearest to a position."""
        stretches = (state for state in self.states if state.name == name)
        return min(stretches, key=lambda state: max(0, state.low - joint_position, joint_position - state.high))

    def within(self, state: JointState) -> Property:
        """The predicate that the joint is in this stretch."""
        low, high = sorted(self.at(end) for end in (state.low, state.high))
        return self.between(*(end if abs(end) < LARGEST / 2 else None for end in (low, high)))

    def bounds(self, position: Property) -> tuple[float, float]:
        """The least and the most travel that a predicate of the joint's position allows."""
        low = -math.inf if position.minimum is None else float(position.minimum)
        high = math.inf if position.maximum is None else float(position.maximum)
        least, most = sorted((self.at(low), self.at(high)))
        return least, most

    def is_in(self, name: str) -> Property:
        """The predicate that the mechanism is in a named state."""
        return Property(entity=self.target, key=STATE, value=name)

    def between(self, least: float | None, most: float | None = None) -> Property:
        """The predicate that the travel is at least `least` and at most `most`, as far as those are given."""
        unit = Length if self.joint.kind == "slide" else Angle
        ends = [None if end is None or math.isinf(end) else unit(round(self.position(end), 9)) for end in (least, most)]
        low, high = ends[:: self.sign]
        return Property(entity=self.target, key=f"joint/{self.joint.name}", minimum=low, maximum=high)

    def near(self, travel: float) -> Property:
        """The predicate that the joint is within tolerance of this travel."""
        return self.between(travel - NEAR[self.joint.kind], travel + NEAR[self.joint.kind])

    def opened(self, surplus: float = 0) -> Property:
        """The predicate that the travel lies between `opening` plus `surplus` and the open stop."""
        return self.between(self.opening + surplus, self.span and self.span + GIVE[self.joint.kind])

    def shut(self, firmly: bool = False) -> Property:
        """The predicate that the joint is at its shut stop, or between shut and a stop a little past that.

        `firmly` is what a stroke is to reach, so that it is still shut if it springs back a little.
        """
        if self.shut_stop is None:
            return self.near(0)
        seated = SEATED[self.joint.kind]
        most = max(0, self.shut_stop + seated) - firmly * seated / 2
        return self.between(self.shut_stop - GIVE[self.joint.kind], most)

    def still(self, shut: bool = False) -> Property:
        """The predicate that the joint neither coasts, nor creeps back under a spring or its weight."""
        speed = (SEATED if shut else NEAR)[self.joint.kind] / LASTS_S
        if self.joint.kind == "slide":
            return Property(entity=self.target, key="speed", maximum=Speed(speed))
        return Property(entity=self.target, key="angular_speed", maximum=AngularSpeed(speed))

    def wrench(self, opening: bool, **bounds: Any) -> WrenchGoal:
        """The wrench that opens or shuts it: along the path of its handle or center, or about a knob's axis."""
        axis: tuple[float, ...] = self.joint.axis
        if self.joint.kind == "hinge" and self.entity.kind != "knob":
            point = middle(self.entity.handle or self.entity.shapes)
            tangent = cross(axis, [a - b for a, b in zip(point, self.joint.anchor_m, strict=True)])
            axis = tangent if math.hypot(*tangent) > 1e-6 else axis
        scale = self.sign * (1 if opening else -1) / math.hypot(*axis)
        direction = [round(scale * part, 9) + 0 for part in axis]
        return WrenchGoal(frame=ENTITY + self.entity.id, direction=direction, **bounds)


def _as_state(name: str, bounds: Property) -> JointState:
    low = -LARGEST if bounds.minimum is None else bounds.minimum
    high = LARGEST if bounds.maximum is None else bounds.maximum
    return JointState(name=name, low=float(low), high=float(high))


def range_of(manifest: Manifest, entity: str) -> JointRange | None:
    """The range of an entity's one joint, or else of that of its only moving part. This is what has a `state`."""
    parts = [manifest.by_id[name] for name in manifest.subtree(entity)]
    own = manifest.by_id[entity]
    jointed = [own] if own.joints else [part for part in parts if part.joints]
    return JointRange(jointed[0], jointed[0].joints[0]) if [len(part.joints) for part in jointed] == [1] else None
