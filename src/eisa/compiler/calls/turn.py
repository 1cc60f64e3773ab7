"""eisa.turn_on, eisa.turn_off, eisa.turn and eisa.set: for knobs, levers and switches."""

from collections.abc import Iterator
from typing import Any, Self

from pydantic import model_validator

from eisa.compiler.calls.lowerer import Lowerer
from eisa.compiler.calls.mechanisms import Moving, bring_to, open_fully, shut_fully, travel_of
from eisa.compiler.steps import Step, check
from eisa.isa.articulation import NEAR, SWITCHED, JointRange
from eisa.isa.base import Bounded, Extent, Id, suggest


class Switching(Moving):
    """The arguments of `eisa.turn_on` and `eisa.turn_off`."""

    max_torque: Extent | None = None  # by default, what the joint's resistance calls for

    @property
    def options(self) -> dict[str, Any]:
        return super().options | {"max_torque_nm": self.max_torque}


class Turning(Switching):
    """The arguments of `eisa.turn`. Angles are in radians, and count from off toward on."""

    to: Bounded | None = None
    by: Bounded | None = None
    start: Bounded | None = None  # where it stands before a turn `by` an angle

    @model_validator(mode="after")
    def _one_angle(self) -> Self:
        if (self.to is None) == (self.by is None):
            raise ValueError("give exactly one of to and by")
        if self.start is not None and self.by is None:
            raise ValueError("start goes with by")
        return self


def _switch(lowerer: Lowerer[Any]) -> JointRange:
    travel = travel_of(lowerer, "target")
    if (kind := travel.entity.kind) not in SWITCHED:
        calls = "eisa.press" if kind == "button" else "eisa.open or eisa.close"
        raise lowerer.error("target", f"{travel.entity.id!r} is a {kind}, which has no on and off; use {calls}")
    return travel


class TurnOn(Lowerer[Switching]):
    """Lowers `eisa.turn_on`, which moves a control to its far stop."""

    call_id = "eisa.turn_on"
    schema = Switching
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        travel = _switch(self)
        yield from open_fully(self, f"turn on {travel.entity.id}", travel)
        self.context.notes[_note(travel)] = None


class TurnOff(Lowerer[Switching]):
    """Lowers `eisa.turn_off`, which moves a control back to its start."""

    call_id = "eisa.turn_off"
    schema = Switching
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        travel = _switch(self)
        yield from shut_fully(self, f"turn off {travel.entity.id}", travel)
        self.context.notes[_note(travel)] = 0.0


class Turn(Lowerer[Turning]):
    """Lowers `eisa.turn`. The compiler sees no positions, so a turn `by` an angle first checks where the joint is."""

    call_id = "eisa.turn"
    schema = Turning
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        travel = travel_of(self, "target")
        given = self.arguments
        if travel.joint.kind != "hinge":
            raise self.error("target", f"{travel.entity.id!r} slides, and cannot be turned; use eisa.open")
        label = f"turn {travel.entity.id}"
        start_rad = self.context.notes.get(_note(travel), 0.0) if given.start is None else given.start
        if given.by is None:
            assert given.to is not None
            end_rad = given.to
        elif start_rad is None:
            raise self.error("by", f"nothing says how far {travel.entity.id!r} was turned on; give start, or use to")
        else:
            end_rad = start_rad + given.by
            slack_rad = 1.5 * NEAR["hinge"]  # an earlier turn may have ended at the edge of its tolerance
            at_start = travel.between(start_rad - slack_rad, start_rad + slack_rad)
            yield check("start", f"{label} from {start_rad:g} rad", "effect_check", at_start, None)
        self._check_in_range(travel, end_rad)
        there = travel.near(end_rad)
        yield from bring_to(self, label, travel, there, there, opening=end_rad > (start_rad or 0))
        self.context.notes[_note(travel)] = end_rad

    def _check_in_range(self, travel: JointRange, end_rad: float) -> None:
        if not travel.joint.limits:
            return
        low, high = sorted(travel.at(limit) + 0.0 for limit in travel.joint.limits)
        if not low - NEAR["hinge"] / 2 <= end_rad <= high + NEAR["hinge"] / 2:
            cause = f"this would turn {travel.entity.id!r} to {end_rad:.3g} rad; it goes from {low:.3g} to {high:.3g}"
            raise self.error("to" if self.arguments.by is None else "by", cause)


class Setting(Switching):
    """The arguments of `eisa.set`."""

    state: Id


class Set(Lowerer[Setting]):
    """Lowers `eisa.set`, which brings any mechanism into one of its named states."""

    call_id = "eisa.set"
    schema = Setting
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        travel = travel_of(self, "target")
        name = self.arguments.state
        entity = travel.entity.id
        names = [state.name for state in travel.states]
        if name not in names:
            raise self.error("state", f"{entity!r} has no state {name!r}; {suggest(name, dict.fromkeys(names))}")
        label = f"set {entity} to {name}"
        self.context.notes[_note(travel)] = None
        if own := next((state for state in travel.joint.states if state.name == name), None):
            aim = travel.within(own)
            return bring_to(self, label, travel, aim, travel.is_in(name), opening=travel.bounds(aim)[0] > 0)
        if travel.entity.kind == "button":
            raise self.error("state", f"{entity!r} is a button, which does not stay {name}; use eisa.press")
        return (open_fully if name in ("open", "on") else shut_fully)(self, label, travel)


def _note(travel: JointRange) -> str:
    """The key of the angle at which the calls so far leave the joint."""
    return f"turned/{travel.joint.name}"
