"""What tells an object from those that look like it: its place or its size, by a margin that a camera can see."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eisa.command.grounding.attributes import MEASURES
from eisa.geometry.transform import norm
from eisa.scene_graph.graph import SceneGraph

APART_M = 0.04  # along the direction that is named
LEAST_SHARE = 0.4  # of the distance between two objects, which must lie along that direction
LARGER = np.log(1.25)  # in each dimension
NEXT_TO_M = 0.08
NEARER = 1.5
LEVELS = {"top": "upper", "bottom": "lower"}  # and what each is called among two


class Location(NamedTuple):
    """A key of the templates' `where` table, and the landmark that it speaks of, if any."""

    key: str
    landmark: str = ""


def locations_of(name: str, rivals: Sequence[str], landmarks: Sequence[str], scene: SceneGraph) -> list[Location]:
    """Each that is true of the object and of none of its rivals."""
    sized = list(_sizes(name, rivals, scene))
    if not all(scene[each].seen for each in (name, *rivals)):
        return sized
    if scene[name].info.parent:  # a drawer that is pulled out is not thereby the front one
        are_shut = all(scene.state(each) in (None, "closed") for each in (name, *rivals))
        return list(_levels(name, rivals, scene)) or list(_sides(name, rivals, scene) if are_shut else ())
    return [*sized, *_sides(name, rivals, scene), *_relations(name, rivals, landmarks, scene)]


def _sizes(name: str, rivals: Sequence[str], scene: SceneGraph) -> Iterator[Location]:
    if not all(scene[each].shape.parts for each in (name, *rivals)):
        return
    ratios = np.array([MEASURES["big"](scene[name]) - MEASURES["big"](scene[rival]) for rival in rivals])
    if (ratios > LARGER).all():
        yield Location("larger" if len(rivals) == 1 else "largest")
    if (ratios < -LARGER).all():
        yield Location("smaller" if len(rivals) == 1 else "smallest")


def _leads(name: str, rivals: Sequence[str], side: str, scene: SceneGraph) -> list[bool]:
    """For each rival, whether the object lies plainly to this side of it."""
    offsets = (scene[name].center - scene[rival].center for rival in rivals)
    share = 0 if side in LEVELS else LEAST_SHARE
    return [bool(each @ scene.axis(side) > max(APART_M, share * norm(each))) for each in offsets]


def _is_between(name: str, rivals: Sequence[str], sides: tuple[str, str], scene: SceneGraph) -> bool:
    return len(rivals) == 2 and all(sum(_leads(name, rivals, side, scene)) == 1 for side in sides)


def _levels(name: str, rivals: Sequence[str], scene: SceneGraph) -> Iterator[Location]:
    for side, of_two in LEVELS.items():
        if all(_leads(name, rivals, side, scene)):
            yield Location(of_two if len(rivals) == 1 else side)
    if _is_between(name, rivals, ("top", "bottom"), scene):
        yield Location("level")


def _sides(name: str, rivals: Sequence[str], scene: SceneGraph) -> Iterator[Location]:
    distances_m = [norm((scene[each].center - scene.base.position)[:2]) for each in (name, *rivals)]
    # The front one is also called the closest to the robot, so it must be both.
    agrees = {"front": min(distances_m[1:]) - distances_m[0], "back": distances_m[0] - max(distances_m[1:])}
    for side in ("left", "right", "front", "back"):
        if all(_leads(name, rivals, side, scene)) and agrees.get(side, np.inf) > APART_M:
            yield Location(side)
    if any(_is_between(name, rivals, sides, scene) for sides in (("left", "right"), ("front", "back"))):
        yield Location("middle")


def _relations(name: str, rivals: Sequence[str], landmarks: Sequence[str], scene: SceneGraph) -> Iterator[Location]:
    for landmark in (each for each in landmarks if each not in (name, *rivals)):
        within, borne = ([test(each, landmark) for each in (name, *rivals)] for test in (scene.is_within, scene.is_on))
        gap_m, *others_m = (scene[each].gap_m(scene[landmark]) + scene[each].radius_m for each in (name, *rivals))
        if any(within[1:]) or any(borne[1:]):
            continue
        if within[0] and not scene.moving_parts(landmark)[1:]:
            yield Location("inside", landmark)
        elif borne[0]:
            yield Location("on", landmark)
        elif scene.root(landmark) != landmark or within[0] or scene[name].support != scene[landmark].support:
            continue
        elif gap_m - scene[name].radius_m < NEXT_TO_M and min(others_m) > NEARER * gap_m + APART_M:
            yield Location("next_to", landmark)
