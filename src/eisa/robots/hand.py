"""A hand with fingers, as a robot's file declares it: named synergies, each of which works like a pair of jaws."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from eisa.isa.base import Id, Model, NonNegative, Number, Positive
from eisa.robots.tuning import JawTolerances, section

Intent = Literal["pinch", "power"]
PadGroup = Annotated[tuple[Id, ...], Field(min_length=1)]


class Synergy(Model):
    """One way for all the finger joints to move together, so that a single gap says how far the hand is closed.

    `postures` run from the open pre-shape to the closed one, in the order of the control part. The two groups of `pads`
    oppose each other along the tool's y. For a `pinch` the gap is between their tips. For `power` it is the diameter of
    the cylinder that they wrap against the palm, whose axis is the tool's x.
    """

    intent: Intent
    postures: Annotated[tuple[tuple[Number, ...], ...], Field(min_length=2)]
    pads: tuple[PadGroup, PadGroup]
    opening_m: Positive
    min_gap_m: Positive | None = None
    force_n: tuple[Positive, Positive]  # the least and the most with which each group presses
    pad_length_m: Positive
    pad_width_m: Positive  # over all the pads of a group
    finger_length_m: Positive  # from the fingertips back to the palm
    overshoot: NonNegative = 0.15  # the true force is at most this share above the command

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.force_n[0] > self.force_n[1]:
            raise ValueError(f"force_n is {list(self.force_n)}; give the least force first")
        if both := set(self.pads[0]) & set(self.pads[1]):
            raise ValueError(f"{min(both)!r} is in both groups of pads; a pad cannot oppose itself")
        if self.min_gap_m and self.min_gap_m >= self.opening_m:
            raise ValueError(f"min_gap_m is {self.min_gap_m:g}; it must be under opening_m, {self.opening_m:g}")
        return self


class Hand(Model):
    """Fingers with a force-limited motor at each joint. It starts in its first synergy, and presses and pushes in it.

    `speed_m_s` is that of the gap, and `max_joint_speed` that of a joint as the hand changes its synergy.
    """

    kind: Literal["fingers"]
    synergies: Annotated[dict[Id, Synergy], Field(min_length=1)]
    speed_m_s: Positive
    max_joint_speed: Positive = 3.0
    max_joint_effort: tuple[Positive, ...] | None = None  # by default the model's
    pad_friction: Positive
    overshoot_n: NonNegative = 2.0
    grasp_envelope_m: Positive | None = None
    tolerances: JawTolerances = section(JawTolerances)

    @model_validator(mode="after")
    def _starts_in_a_pinch(self) -> Self:
        if (intent := self.synergies[self.first].intent) != "pinch":
            raise ValueError(f"the first synergy, {self.first!r}, is for {intent}; put one for pinch first")
        return self

    @property
    def first(self) -> str:
        """The name of the synergy that it starts in."""
        return next(iter(self.synergies))

    @property
    def pads(self) -> tuple[str, ...]:
        """The bodies that touch an object in any synergy."""
        return tuple(dict.fromkeys(pad for each in self.synergies.values() for group in each.pads for pad in group))

    @property
    def force_n(self) -> tuple[float, float]:
        """The least and the most force of any synergy."""
        least_n, most_n = zip(*(each.force_n for each in self.synergies.values()), strict=True)
        return min(least_n), max(most_n)

    @property
    def opening_m(self) -> float:
        """The widest gap of any synergy."""
        return max(each.opening_m for each in self.synergies.values())

    def serving(self, intent: str) -> list[str]:
        """The names of the synergies for this intent."""
        return [name for name, each in self.synergies.items() if each.intent == intent]

    def check_joints(self, count: int) -> None:
        """Raises `ValueError` unless each list has a value for each of this many joints."""
        lists = {f"each posture of {name!r}": each.postures for name, each in self.synergies.items()}
        lists["max_joint_effort"] = (self.max_joint_effort,) if self.max_joint_effort else ()
        for what, rows in lists.items():
            if wrong := [len(row) for row in rows if len(row) != count]:
                raise ValueError(f"the hand has {count} joints, so {what} needs {count} values, not {wrong[0]}")
