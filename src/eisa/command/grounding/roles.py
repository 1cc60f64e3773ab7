"""Semantic roles: the selectional restrictions that a verb puts on its arguments."""

from collections.abc import Callable
from typing import NamedTuple

from eisa.scene_graph.graph import SceneGraph


class Role(NamedTuple):
    """A restriction on the objects that can fill an argument. `lacks` ends the message for one that cannot.

    Of several that a name fits, it means the only one that the role `prefers`.
    """

    admits: Callable[[SceneGraph, str], bool]
    lacks: str = ""
    prefers: Callable[[SceneGraph, str], bool] = lambda scene, name: False


PLACE = Role(lambda scene, name: True)  # a thing or a region
ANYTHING = Role(lambda scene, name: name in scene.things, "is a region, and only a place to put things")
LOOSE = Role(lambda scene, name: scene[name].loose, "is fixed, and cannot be moved")
JOINTED = Role(lambda scene, name: bool(scene.moving_parts(name)), "has no slide or hinge")
TURNABLE = Role(lambda scene, name: bool(scene.controls(name)), "has no knob or lever to turn")
HANDLED = Role(lambda scene, name: scene[name].loose or bool(scene.travel(name)), LOOSE.lacks)
