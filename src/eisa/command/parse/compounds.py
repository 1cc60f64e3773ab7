"""Reduces a noun phrase with "of", or a compound noun, to the simpler one that it stands for."""

from collections.abc import Sequence
from dataclasses import replace

from eisa.command.grounding.names import Names
from eisa.command.parse.parser import NounGroup, Phrase
from eisa.command.vocabulary import PACKAGING, PLACES, SIZES, singular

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
    figurative = singular(noun) not in names.nouns
    if of and figurative and singular(noun) == "content":
        used_words.add(noun)
        things = replace(group, names=((*before, "things"),), text=f"{group.text} {of.text}")
        return things, [replace(of, relation="in"), *phrases[1:]]
    if of and len((inner := of.groups[0]).names) == 1:
        if figurative and noun in GRIPS:
            return simplified(inner, phrases[1:], names, used_words)
        if (singular(noun) in PACKAGING and not inner.determiner) or noun in TOWERS:
            whole = (*before, *inner.names[0], noun)
            text = f"{group.text} {of.text}"
            return replace(group, names=(whole,), text=text, among=inner.count or group.among), phrases[1:]
    if of and figurative and noun == "surface" and before in ([], ["top"]):
        used_words.update(group.names[0])
        return simplified(of.groups[0], phrases[1:], names, used_words)
    if before and figurative and noun == "surface":
        used_words.update(("top", noun))
        return replace(group, names=(tuple(before[:-1] if before[1:] and before[-1] == "top" else before),)), phrases
    if before and figurative and noun in GRIPS:
        return replace(group, names=(tuple(before),)), phrases
    return _counted(group, names, used_words), phrases


def _counted(group: NounGroup, names: Names, used_words: set[str]) -> NounGroup:
    """Takes a count out of the name: in "the smallest two cubes" the number is no label."""
    first, *rest = group.names[0]
    word, *after = names.lemmatize(group.names[0][:2])
    if group.count is None and word in (*PLACES, *SIZES) and after and after[0].isdigit() and after[0] != "1":
        used_words.add(rest[0])
        return replace(group, names=((first, *rest[1:]),), count=int(after[0]), exact=True)
    return group
