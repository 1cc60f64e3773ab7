"""A mechanism's joint, as the manifest describes it."""

from typing import Literal

from eisa.isa.base import Id, Model, Number, Triple

LATCHED = "latched"
UNLATCHED = "unlatched"


class JointState(Model):
    """A named stretch of a joint's positions. Several stretches may share a name, the preferred one first."""

    name: Id
    low: Number
    high: Number


class Latch(Model):
    """Another mechanism, which bars a joint's positions from `low` to `high` unless it is in its state `unlatched`.

    One that `returns_to` a position of its own joint has a spring, and frees the joint only while it is held.
    """

    entity: Id
    low: Number
    high: Number
    returns_to: Number | None = None


class Joint(Model):
    """A slide (meters, newtons) or hinge (radians, newton meters) of a mechanism.

    It is shut, or off, at `shut_at`, and opens toward the limit that is farther from there. `resistance` is the effort
    that moves it against its friction and the whole of its spring, at unit speed and unit acceleration. One that
    `coasts` has too little friction and damping to stay at a stop that it is pushed against. `states` come on
    top of those that its kind gives it, and replace any of the same name.
    """

    name: Id
    kind: Literal["slide", "hinge"]
    axis: Triple  # in the entity's frame
    anchor_m: Triple = (0.0, 0.0, 0.0)  # a point on the axis
    limits: tuple[Number, Number] | None = None
    shut_at: Number = 0
    resistance: Number = 0
    coasts: bool = False
    states: tuple[JointState, ...] = ()
    latches: tuple[Latch, ...] = ()


def opening_sign(limits: tuple[float, float] | None, shut_at: float) -> int:
    """+1 if a joint opens as its position rises, and otherwise -1."""
    return -1 if limits and sum(limits) < 2 * shut_at else 1
