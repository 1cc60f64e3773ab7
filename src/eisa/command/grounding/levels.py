"""A word of place that tells no things apart names a level of one thing, as in "the bottom shelf", or is refused."""

from itertools import pairwise

from eisa.command.grounding.attributes import MARGIN_M, AttributeMatcher
from eisa.command.grounding.errors import cannot_honor, listed
from eisa.command.grounding.regions import levels_of
from eisa.command.vocabulary import BOARDS, LEVEL_WORDS, ORDINALS, PLACES, SIDES
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.graph import SceneGraph


def level_meant(matcher: AttributeMatcher, words: list[str], found: list[str]) -> str:
    """The region that the words of place and rank select in shelving. Nothing if they are about whole things."""
    scene = matcher.scene
    places = [word for word in words if word in PLACES]
    if set(places).isdisjoint(LEVEL_WORDS) or _are_stacked(scene, found) or (places == ["middle"] and len(found) > 2):
        return ""
    levels = [levels_of(scene, matcher.names, name) for name in found]
    if not (candidates := [level for each in levels for level in each]):
        return ""
    rank = next((ORDINALS.index(word) for word in words if word in ORDINALS), 1)
    count = len(candidates)
    heights_m = [scene.footprint(level).floor[2] for level in candidates]
    if len(found) == len(places) == 1 and all(upper - lower > MARGIN_M for lower, upper in pairwise(heights_m)):
        if places == ["top"] and 0 < rank <= count:
            return candidates[-rank]
        if places == ["bottom"] and 0 < rank <= count > 1:
            return candidates[rank - 1]
        if places == ["middle"] and rank == 1 and count > 1 and count % 2:
            return candidates[count // 2]
    cause = f"cannot tell which level of {' or '.join(found)} is {' '.join(words)!r}; name one of {listed(candidates)}"
    raise Failure(Code.AMBIGUOUS, cause, candidates=candidates)


def check_told_apart(matcher: AttributeMatcher, words: list[str], name: str, *, is_place: bool) -> None:
    """Raises `Failure` for a word of place that does not tell the only candidate from any other thing of its kind.

    "Left" and "right" may be the robot's sides, unless they are said of a place that has parts and is no container.
    """
    scene = matcher.scene
    thing = scene[name]
    names = matcher.names.of
    peers = [scene[each] for each in names if each != name and names[each].noun == names[name].noun]
    is_container = thing.hollow and names[name].noun not in BOARDS
    has_parts = is_place and len(thing.shape.parts) > 1 and not is_container
    for word in words:
        if word in ("left", "right") and not has_parts:
            continue
        if word in SIDES:
            apart = any((thing.center - peer.center) @ scene.axis(word) > MARGIN_M for peer in peers)
        else:
            apart = word != "middle" or len(peers) > 1
        if not apart:
            why = f"it does not tell {name!r} from another {names[name].noun}, and names no known part of it"
            raise cannot_honor(word, f"{why}; leave it out, or give the scene a region there")


def _are_stacked(scene: SceneGraph, found: list[str]) -> bool:
    """Whether they are several things, each wholly above the one before."""
    things = sorted((scene[name] for name in found), key=lambda thing: thing.low[2])
    return len(things) > 1 and all(upper.low[2] > lower.high[2] - MARGIN_M for lower, upper in pairwise(things))
