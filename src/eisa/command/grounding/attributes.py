"""Grounds nouns and adjectives: filters objects by kind, color, shape and state, and ranks them by size or place."""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from eisa.command.grounding.names import NO_MATCH, Names, noun_like, shapes_of
from eisa.command.vocabulary import (
    COLORS,
    GENERIC,
    KINDS,
    LIKELIEST,
    MATERIALS,
    ORDINALS,
    PLACES,
    PURPOSES,
    SIDES,
    SIZES,
    TYPICAL,
)
from eisa.geometry.posture import POSTURES
from eisa.geometry.transform import Array, norm
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.posture import postures_of
from eisa.scene_graph.scene_object import SceneObject

MARGIN_M = 0.015
SIZE_MARGIN = 0.08  # by which one thing must be further, or larger, than another
MEASURES: dict[str, Callable[[SceneObject], float]] = {
    "big": lambda thing: float(np.log(thing.size_m + 1e-6).mean()),
    "tall": lambda thing: float(np.log(thing.high[2] - thing.low[2] + 1e-6)),
    "long": lambda thing: float(np.log(thing.size_m.max() + 1e-6)),
    "pale": lambda thing: sum(thing.info.rgba[:3]) / 3,
    "heavy": lambda thing: float(np.log(thing.info.mass_kg + 1e-6)),
}
OPPOSITES = {"small": "big", "short": "tall", "light": "heavy", "dark": "pale"}
STATES = frozenset(("open", "closed", "empty", "full", "held", "stacked", "upright", *POSTURES))
COMPARING = (*PLACES, *SIZES, *ORDINALS)
NEGATIONS = ("non", "not")


class AttributeMatcher:
    """Finds the objects of a scene that words describe. A word that fits none of them leaves none."""

    def __init__(self, scene: SceneGraph, names: Names) -> None:
        self.scene = scene
        self.names = names

    def noun_of(self, words: list[str]) -> str:
        """The head noun of the words, or "one" if they have none."""
        nouns = [word for word in words if noun_like(word) and word not in NEGATIONS]
        nouns = nouns or [word for word in words if word in self.names.nouns]
        return nouns[-1] if nouns else "one"

    def matching(self, words: list[str], pool: Iterable[str]) -> tuple[list[str], list[str]]:
        """The objects that the words fit best, and the words that are left because they compare: "left", "largest"."""
        noun = self.noun_of(words)
        names = self.names
        pool = list(pool)
        rest = ["pale" if word == "light" and after in COLORS else word for word, after in pairwise([*words, ""])]
        if noun in rest:
            rest.remove(noun)
        denied = [after for word, after in pairwise(rest) if word in NEGATIONS]
        rest = [word for word in rest if word not in denied and not (denied and word in NEGATIONS)]
        if by_id := [name for name in pool if tuple(words) == names.of[name].verbatim != self._spoken(name)]:
            return by_id, []
        fits = {name: names.fit(noun, rest, name) for name in pool}
        for fit in sorted(set(fits.values()) - {NO_MATCH}):
            found = [name for name in pool if fits[name] == fit]
            comparing = list[str]()
            for word in denied:
                named = self._described(found, word)
                found = [name for name in found if name not in named] if named or word in COLORS else []
            for word in sorted(rest, key=lambda word: (word in COMPARING, word in (*PLACES, *SIZES))):
                ranked = not set(comparing).isdisjoint(ORDINALS)  # the second from the top is not called "top"
                if word in COMPARING and (ranked or not any(self._has(name, word) for name in found)):
                    comparing.append(word)
                else:
                    found = self._described(found, word)
            said = {word for word in rest if word in COLORS}
            found = [name for name in found if said and names.of[name].colors == said] or found
            if found:
                return found, comparing
        return [], []

    def exceeding(self, size: str, found: list[str], others: list[str]) -> list[str]:
        """Those of `found` that clearly exceed all `others` in a size, as in "bigger than the blue one"."""
        measure = _measure(size)
        most = max(measure(self.scene[name]) for name in others)
        return [name for name in found if measure(self.scene[name]) > most + SIZE_MARGIN]

    def plainest(self, words: list[str], found: list[str]) -> list[str]:
        """Those of `found` that the words name with nothing left over: "the table" is no side table, nor its own leg.

        "The door" is what swings, and not a frame of the same name.
        """
        found = [name for name in found if set(self.scene.whole(name)[1:]).isdisjoint(found)]
        jointed = [name for name in found if self.scene.travel(name)]
        frames = {whole for name in jointed for whole in self.scene.manifest.lineage(name)[1:]}
        found = [name for name in found if name not in frames or self.scene[name].info.mobility != "fixed"]
        found = [name for name in found if self.names.of[name].noun == LIKELIEST.get(self.noun_of(words))] or found
        return [name for name in found if set(filter(noun_like, self.names.of[name].words)) <= set(words)] or found

    def compared(self, comparing: list[str], found: list[str], plural: bool, count: int | None) -> list[str]:
        """Those of `found` that superlatives and ordinals select, as in "the second tallest" or "the left"."""
        sizes, places = ([word for word in comparing if word in kind] for kind in (SIZES, PLACES))
        rank = next((ORDINALS.index(word) for word in comparing if word in ORDINALS), 1)
        if comparing and not sizes and not places and len(found) == 2 * rank - 1 > 1:  # from either end
            places = ["middle"]
            rank = 1
        if comparing and not sizes and not places:
            cause = f"{comparing[0]!r} does not say from where; add 'from the left' or 'from the top'"
            raise Failure(Code.UNKNOWN_NAME, cause, word=comparing[0])
        if rank != 1 and (plural or len(found) < rank):
            return []
        for measure in map(_measure, sizes):
            if len(found) > 1:
                values = {name: measure(self.scene[name]) for name in found}
                found = _leading(values, SIZE_MARGIN, plural, *((1, None) if places else (rank, count)))
            else:
                found = self._unless_least(found, measure, SIZE_MARGIN)
        if not places:
            return found
        return self._placed(places, found, plural, rank, count) if len(found) >= max(rank, 1) else []

    def centers(self, found: list[str]) -> dict[str, Array]:
        """The center of each object. Raises `Failure` for one that has not been seen."""
        if unseen := [name for name in found if not self.scene[name].seen]:
            raise Failure(Code.NOT_FOUND, f"{unseen[0]!r} has not been seen yet, so name it by more than its place")
        return {name: self.scene[name].center for name in found}

    def _spoken(self, entity: str) -> tuple[str, ...]:
        """Its name as a person would say it, ending with the noun or with labels after that."""
        name = self.names.of[entity]
        return name.words if name.noun in name.words else (*name.words, name.noun)

    def _described(self, found: list[str], word: str) -> list[str]:
        """Those of `found` that an adjective plainly describes, or else those that it loosely does."""
        names = self.names.of

        def serves(name: str) -> bool:
            purposes = PURPOSES.get(names[name].noun, ())
            if names[name].noun in KINDS.get(word, ()) and word not in self.names.nouns:  # "the cabinet shelf"
                return True
            if word in TYPICAL.get(names[name].noun, ()):
                return word not in MATERIALS or set(MATERIALS).isdisjoint(names[name].words)
            if not names[name].context.isdisjoint(KINDS.get(word, ())):  # "the organizer's slot", of a caddy
                return True
            return word in purposes and set(purposes).isdisjoint(names[name].words)

        plainly = [name for name in found if self._has(name, word)]
        return plainly or [name for name in found if word in names[name].tints or serves(name)]

    def _has(self, entity: str, word: str) -> bool:
        name = self.names.of[entity]
        scene = self.scene
        if word in name.words or word in name.colors or (word in name.context and noun_like(word)):
            return True
        if word in ORDINALS:
            return False
        match word:
            case "open" | "closed":
                return scene.state(entity) in (word, "ajar" if word == "open" else word)
            case "empty" | "full":
                return bool(scene.resting_on(entity)) == (word == "full")
            case "held":
                return entity in scene.held
            case "hidden":
                return not scene[entity].seen
            case "stacked":
                return any(scene[each].loose for each in (*scene.beneath(entity)[:1], *scene.resting_on(entity)))
            case "standing" | "upright" | "lying":
                return ("lying" if word == "lying" else "standing") in postures_of(scene[entity])
            case "sliding":
                return any(joint.kind == "slide" for joint in scene[entity].info.joints)
        return word in GENERIC or word in name.aliases or word in shapes_of(scene[entity])

    def _unless_least(self, found: list[str], measure: Callable[[SceneObject], float], margin: float) -> list[str]:
        """`found`, unless it is last of its kind: the only red cube is not "the big red cube" if it is the smallest."""
        scene = self.scene
        names = self.names.of
        for name in found:
            peers = [scene[each] for each in names if names[each].noun == names[name].noun and each != name]
            if peers and all(measure(each) - measure(scene[name]) > margin for each in peers):
                return []
        return found

    def _placed(self, places: list[str], found: list[str], plural: bool, rank: int, count: int | None) -> list[str]:
        if (others := [word for word in places if word not in SIDES]) and others != places:  # "the nearest left cup"
            sided = self._placed([word for word in places if word in SIDES], found, plural, rank, count)
            among = sided if len(sided) > 1 else found
            return [name for name in self._placed(others, among, plural, 1, None) if name in sided]
        scene = self.scene
        centers = self.centers(found)
        loose = [each.center for each in scene.things.values() if each.loose and each.seen]
        middle = np.mean(list(centers.values()) if len(found) > 2 or not loose else loose, axis=0)
        if sides := [word for word in places if word in SIDES]:
            direction = sum(map(scene.axis, sides), np.zeros(3))
            values = {name: float(center @ direction) for name, center in centers.items()}
            own_side = [name for name in found if (centers[name] - scene.base.position) @ direction > MARGIN_M]
            splits = plural and not count and 0 < len(own_side) < len(found)
            if sides[0] in ("left", "right") and (len(found) == 1 or splits):
                return own_side  # with nothing to compare, it is as the robot has it
            if len(found) == 1:
                return self._unless_least(found, lambda thing: float(thing.center @ direction), MARGIN_M)
            if np.ptp(list(values.values())) <= MARGIN_M:
                cause = f"{sides[0]!r} does not tell {' from '.join(found)}; say which in other words"
                raise Failure(Code.AMBIGUOUS, cause, candidates=found)
        elif places == ["middle"]:
            values = {name: -norm(center - middle) for name, center in centers.items()}
        else:
            sign = -1 if "near" in places else 1
            values = {name: sign * norm((center - scene.base.position)[:2]) for name, center in centers.items()}
        return _leading(values, MARGIN_M, plural, rank, count)


def _measure(word: str) -> Callable[[SceneObject], float]:
    return MEASURES[word] if word in MEASURES else lambda thing: -MEASURES[OPPOSITES[word]](thing)


def _leading(values: dict[str, float], margin: float, plural: bool, rank: int, count: int | None) -> list[str]:
    """The one of this rank with any that tie with it, or for a plural all that are above the widest gap."""
    order = sorted(values, key=values.__getitem__, reverse=True)
    gaps = -np.diff([values[name] for name in order])
    if count and 1 < count < len(order):
        tied = [name for name in order if abs(values[name] - values[order[count - 1]]) <= margin]
        if gaps[count - 1] > margin or order[0] in tied:
            return order[:count] if gaps[count - 1] > margin else tied
        raise Failure(Code.AMBIGUOUS, f"cannot tell which {count}: {' and '.join(tied)} are alike", candidates=tied)
    if count == len(order):
        return order
    if plural and len(gaps):
        return order[: int(gaps.argmax()) + 1] if gaps.max() > margin else []
    if not 0 < rank <= len(order):
        return []
    return [name for name in values if abs(values[name] - values[order[rank - 1]]) <= margin]
