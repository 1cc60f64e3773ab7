"""What a thing must be in order to take part in a clause."""

from collections.abc import Callable
from typing import NamedTuple

from eisa.scene_graph.graph import SceneGraph


class Role(NamedTuple):
    """What a thing must be in order to take part. `lacks` ends the message for one that is not.

    Of several that a name fits, it means the only one that the role `prefers`.
    """

    admits: Callable[[SceneGraph, str], bool]
    lacks: str = ""
    prefers: Callable[[SceneGraph, str], bool] = lambda layout, name: False


PLACE = Role(lambda layout, name: True)  # a thing or a region
ANYTHING = Role(lambda layout, name: name in layout.things, "is a region, and only a place to put things")
LOOSE = Role(lambda layout, name: layout[name].loose, "is fixed, and cannot be moved")
JOINTED = Role(lambda layout, name: bool(layout.moving_parts(name)), "has no slide or hinge")
TURNABLE = Role(lambda layout, name: bool(layout.controls(name)), "has no knob or lever to turn")
HANDLED = Role(lambda layout, name: layout[name].loose or bool(layout.travel(name)), LOOSE.lacks)
