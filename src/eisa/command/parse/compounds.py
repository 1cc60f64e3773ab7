"""Reduces a noun phrase with "of", or a compound noun, to the simpler one that it stands for."""

from collections.abc import Sequence
from dataclasses import replace

from eisa.command.grounding.errors import cannot_honor
from eisa.command.grounding.names import Names
from eisa.command.parse.parser import NounGroup, Phrase
from eisa.command.vocabulary import PACKAGING, PLACES, SIZES, lemmatize, singular

TOWERS = ("tower", "stack", "pile")
GRIPS = ("handle", "knob")


def simplified(
    group: NounGroup, phrases: Sequence[Phrase], names: Names, used_words: set[str]
) -> tuple[NounGroup, Sequence[Phrase]]:
    """The simplest form of a noun phrase. The words that this uses up are added to `used_words`.

    "A bottle of wine" is a wine bottle, "a tower of cubes" a cube tower, and "the drawer handle" the drawer.
    """
    of = phrases[0] if phrases and phrases[0].relation == "of" else None
    if group.pronoun == "rest" and of:
        used_words.update(group.text.split())
        return of.groups[0].described("other"), phrases[1:]
    if len(group.names) != 1:
        return group, phrases
    *before, noun = group.names[0]
    if before[-2:] in (["left", "hand"], ["right", "hand"]):  # "the left-hand plate"
        used_words.add("hand")
        return simplified(replace(group, names=((*before[:-1], noun),)), phrases, names, used_words)
    figurative = {singular(noun), names.lemmatize(group.names[0])[-1]}.isdisjoint(names.nouns)
    if of and figurative and singular(noun) == "content":
        used_words.add(noun)
        things = replace(group, names=((*before, "things"),), text=f"{group.text} {of.text}")
        return things, [replace(of, relation="in"), *phrases[1:]]
    if phrases and phrases[0].relation == "with" and figurative and noun in PACKAGING and not phrases[0].negated:
        of = replace(phrases[0], groups=(replace(phrases[0].groups[0], determiner=""),))  # "the box with the cookies"
    if of and len(of.groups[0].names) == 1 and (joined := _joined(group, of, figurative, names, used_words)):
        return simplified(joined, phrases[1:], names, used_words) if noun in GRIPS else (joined, phrases[1:])
    if of and figurative and noun == "surface" and before in ([], ["top"]):
        used_words.update(group.names[0])
        return simplified(of.groups[0], phrases[1:], names, used_words)
    if before and figurative and noun == "surface":
        used_words.update(("top", noun))
        return replace(group, names=(tuple(before[:-1] if before[1:] and before[-1] == "top" else before),)), phrases
    if figurative and noun == "handle" and not before:
        return replace(group, names=(), pronoun="it"), phrases
    if before and figurative and noun in GRIPS:
        return replace(group, names=(tuple(before),)), phrases
    return _counted(group, names, used_words), phrases


def _joined(group: NounGroup, of: Phrase, figurative: bool, names: Names, used_words: set[str]) -> NounGroup | None:
    """The one group that "A of B" stands for, if any. A `figurative` noun is that of nothing in the scene."""
    *before, noun = group.names[0]
    inner = of.groups[0]
    if figurative and noun in GRIPS:
        return inner
    if figurative and noun == "pair" and not before and not names.plurals:
        used_words.add(noun)
        return replace(inner, count=2, exact=group.determiner == "the")
    several = singular(inner.names[0][-1]) != inner.names[0][-1]  # "the nearest of the cubes"
    if figurative and not before and not several and lemmatize([noun])[0] in PLACES:
        raise cannot_honor(noun, f"it is a part of {inner.text!r} that no goal names; say 'in', 'on' or 'next to'")
    if (singular(noun) in PACKAGING and not inner.determiner) or noun in TOWERS:
        whole = (*before, *inner.names[0], noun)
        return replace(group, names=(whole,), text=f"{group.text} {of.text}", among=inner.count or group.among)
    return None


def _counted(group: NounGroup, names: Names, used_words: set[str]) -> NounGroup:
    """Takes a count out of the name: in "the smallest two cubes" the number is no label."""
    first, *rest = group.names[0]
    word, *after = names.lemmatize(group.names[0][:2])
    if group.count is None and word in (*PLACES, *SIZES) and after and after[0].isdigit() and after[0] != "1":
        used_words.add(rest[0])
        return replace(group, names=((first, *rest[1:]),), count=int(after[0]), exact=True)
    return group
