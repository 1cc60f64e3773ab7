"""A mechanism's joint, as the manifest describes it."""

from typing import Literal

from eisa.isa.base import Id, Model, Number, Triple


class Joint(Model):
    """A slide (metres) or hinge (radians) of a mechanism, which is closed at zero."""

    name: Id
    kind: Literal["slide", "hinge"]
    axis: Triple  # in the entity's frame
    anchor_m: Triple = (0.0, 0.0, 0.0)  # a point on the axis
    limits: tuple[Number, Number] | None = None
