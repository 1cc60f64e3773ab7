"""Referring expressions: noun phrases that fit one object of an episode, and no other."""

from collections.abc import Collection
from functools import cached_property
from random import Random
from typing import NamedTuple

from eisa.command.grounding.names import EXACT, NO_MATCH, SHAPED, Names, noun_like
from eisa.command.vocabulary import COLORS, HUES, MATERIALS, PURPOSES, singular, split
from eisa.learning.language.colors import color_of, stated_colors
from eisa.learning.language.locations import Location, locations_of
from eisa.learning.language.nouns import is_named, name_words, nouns_of
from eisa.learning.language.templates import TEMPLATES, Unsayable, fill
from eisa.scene_graph.graph import SceneGraph

SMALL_M = 0.04  # the longest side of what is small beside a gripper
MUCH_LARGER = 5
SMALL_SHARE = 0.1  # of descriptions, which say so
LOCATED_SHARE = 0.25  # of descriptions, which give a place where color or kind would do
BRIEF_SHARE = 0.6  # of those, which have no color that does not help
WHOLE_SHARE = 0.5  # of the descriptions of a part, which name its whole too


class Head(NamedTuple):
    """A noun and a color, and the other objects that they might be taken to mean."""

    color: str
    noun: str
    rivals: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.color} {self.noun}".strip()


class Description(NamedTuple):
    """A noun phrase. Its `head` is in it, and what it says of its place holds until something `anchors` moves."""

    text: str
    head: Head
    anchors: tuple[str, ...] = ()

    @property
    def pronoun(self) -> str:
        """The pronoun that may stand for it."""
        noun = self.head.noun.split()[-1]
        return "it" if singular(noun) == noun else "them"


class Describer:
    """Describes the objects of a scene as an episode starts.

    `named` are those of the task. `repainted` ones may be drawn in any color, and `unmentioned` ones are no landmarks.
    Unless the pictures are `drawn` from the scene's own model, only a name can vouch for a color.
    """

    def __init__(
        self,
        scene: SceneGraph,
        *,
        named: Collection[str],
        repainted: Collection[str],
        unmentioned: Collection[str],
        drawn: bool,
    ) -> None:
        self.scene = scene
        self.names = Names(scene)
        self.named = named
        self._repainted = repainted
        self._unmentioned = unmentioned
        self._drawn = drawn
        self._heads: dict[str, list[Head]] = {}

    def whole(self, name: str) -> str:
        """The outermost entity with the same solid, as when an exporter wraps a body in an empty one."""
        count = len(self.scene[name].info.shapes)
        return [each for each in self.scene.whole(name) if len(self.scene[each].info.shapes) == count][-1]

    def describe(self, name: str, random: Random, *, lasting: bool = False, brief: bool = False) -> Description:
        """A description of an entity. Raises `Unsayable` if none singles it out.

        A `lasting` one gives a place only if it must, and a `brief` one says nothing else that it need not.
        """
        name = self.whole(name)
        description = self._own(name, random, lasting)
        if brief:
            return description
        thing = self.scene[name]
        is_small = thing.loose and thing.size_m.max() < SMALL_M and not any(head.rivals for head in self.heads(name))
        if is_small and random.random() < SMALL_SHARE:
            return description._replace(text=f"the {random.choice(('small', 'little'))} {description.head}")
        return self._of_whole(name, description, random)

    def appliance(self, control: str) -> str:
        """What a knob or a lever switches: the whole that has no other moving part, or else the control itself."""
        root = self.scene.root(control)
        return root if self.scene.moving_parts(root) == [control] and self.is_landmark(root) else control

    def _own(self, name: str, random: Random, lasting: bool) -> Description:
        heads = self.heads(name)
        unique = [head for head in heads if not head.rivals]
        if not unique or (not lasting and random.random() < LOCATED_SHARE):
            shared = [head for head in heads if head.rivals]
            random.shuffle(shared)
            is_brief = random.random() < BRIEF_SHARE or bool(self.scene[name].info.parent)
            for head in sorted(shared, key=lambda head: (len(head.rivals), is_brief and bool(head.color))):
                if found := locations_of(name, head.rivals, self._landmarks, self.scene):
                    found = [each for each in found if each.landmark not in self.named] or found
                    return self._located(name, head, random.choice(found), random)
        if not unique:
            raise Unsayable
        head = random.choice(unique)
        return Description(f"the {head}", head)

    def heads(self, name: str) -> list[Head]:
        """What an entity may be called, with and without its color. Its own noun is first."""
        if name not in self._heads:
            color = self.color(name)
            nouns = nouns_of(self.scene[name], self.names.of[name])
            pairs = [("", noun) for noun in nouns if not color or noun in nouns[0]]  # a goal is not just "the spot"
            pairs += [(color, noun) for noun in nouns if color and color not in noun and self._takes_color(name, noun)]
            found = {pair: Head(*pair, self._rivals(name, " ".join(pair))) for pair in set(pairs)}
            self._heads[name] = [found[pair] for pair in pairs]
        return self._heads[name]

    def color(self, name: str) -> str:
        """The color that every camera sees an entity in, or ""."""
        thing = self.scene[name]
        if name in self._repainted or (thing.seen and thing.shape.parts and thing.wide):
            return ""
        modifiers = name_words(thing, self.names.of[name])[:-1]
        return color_of(thing.info, modifiers) if self._drawn or stated_colors(modifiers) else ""

    def rules_out(self, color: str, noun: str) -> bool:
        """Whether the scene has things of this noun, and none of them is sure to keep this color."""
        found = [name for name in self._objects if self.names.fit(noun, [], name) != NO_MATCH]
        return bool(found) and not any(self._may_show(name, color) for name in found)

    def is_landmark(self, name: str) -> bool:
        """Whether an entity is in view, and a noun or a color of its own singles it out."""
        thing = self.scene[name]
        is_shown = thing.seen and bool(thing.shape.parts) and name not in self._unmentioned
        return is_shown and is_named(thing, self.names.of[name]) and not all(head.rivals for head in self.heads(name))

    def _takes_color(self, name: str, noun: str) -> bool:
        words = name_words(self.scene[name], self.names.of[name])
        return " " not in noun or not set(words).isdisjoint(COLORS)

    def _rivals(self, name: str, phrase: str) -> tuple[str, ...]:
        """The other objects that someone might take the phrase to mean, however loosely."""
        *modifiers, noun = self.names.lemmatize([word for word in split(phrase) if word != "and"])
        thing = self.scene[name]
        is_furniture = not thing.loose and thing.seen and bool(thing.shape.parts) and thing.wide
        family = {*self.scene.manifest.lineage(name), *self.scene.manifest.subtree(name)}
        colors = {word for word in modifiers if word in COLORS}
        rivals = []
        for other in (each for each in self._objects if each not in family):
            fit = self.names.fit(noun, modifiers, other)
            if fit == NO_MATCH or (is_furniture and not (fit == EXACT and self._is_like_named(other, name))):
                continue
            if fit == SHAPED and self.scene[other].size_m.max() > MUCH_LARGER * thing.size_m.max() > 0:
                continue  # nobody takes a pedestal for "the cube"
            if colors and colors < self.names.of[other].colors:
                continue  # "the white mug" is not the white and yellow one
            if all(self._may_be(other, word) for word in modifiers):
                rivals.append(other)
        return tuple(rivals)

    def _is_like_named(self, other: str, name: str) -> bool:
        """Whether another piece of furniture has no more words in its name: "the table" is no side table."""
        mine, theirs = (set(filter(noun_like, self.names.of[each].words)) for each in (name, other))
        return not theirs > mine

    def _may_show(self, name: str, color: str) -> bool:
        is_stated = color in self.names.of[name].words
        if name in self._repainted:
            return False
        if not self._drawn:
            return is_stated or not stated_colors(list(self.names.of[name].words))
        return bool(color_of(self.scene[name].info, [color])) if is_stated else self._may_be(name, color)

    def _may_be(self, name: str, word: str) -> bool:
        """Whether a modifier may be true of it. No camera sees what a thing is made of, or what it is for."""
        said = self.names.of[name]
        if word in COLORS:
            seen = self.names.lemmatize(split(color_of(self.scene[name].info, [])))
            return word in (*said.tints, *said.words, *seen) or name in self._repainted
        return word in (*said.words, *MATERIALS, *HUES, *PURPOSES.get(said.noun, ()))

    @cached_property
    def _objects(self) -> list[str]:
        """What a person would count as the scene's objects: each once, and without mere decoration."""
        things = self.scene.things.values()
        shown = (thing for thing in things if thing.info.shapes or not thing.info.parent)
        return list(dict.fromkeys(self.whole(thing.id) for thing in shown))

    @cached_property
    def _landmarks(self) -> list[str]:
        return [name for name in self._objects if self.is_landmark(name) and not self.scene[name].wide]

    def _located(self, name: str, head: Head, location: Location, random: Random) -> Description:
        slots = {"a": str(head)}
        if location.landmark:
            slots["b"] = self.describe(location.landmark, random, lasting=True).text
        anchors = tuple(filter(None, (name, location.landmark, *head.rivals)))
        return Description(fill(TEMPLATES["where"][location.key], slots, random), head, anchors)

    def _of_whole(self, name: str, part: Description, random: Random) -> Description:
        """The description of a moving part, at times with what it is a part of."""
        root = self.scene.root(name)
        is_plain = part.text.endswith(part.head.noun) and " " not in str(part.head)
        if not (self.scene.travel(name) and is_plain and self.is_landmark(root)) or random.random() > WHOLE_SHARE:
            return part
        whole = self.describe(root, random, lasting=True)
        if part.text == "the door" and " " not in str(whole.head):
            return part._replace(text=f"{whole.text} {part.head.noun}")
        return part._replace(text=f"{part.text} {'on' if part.head.noun in ('button', 'knob') else 'of'} {whole.text}")
