"""Noun phrases that stand for a simpler one."""

from collections.abc import Sequence
from dataclasses import replace

from eisa.command.grounding.names import Names
from eisa.command.parse.parser import Group, Phrase
from eisa.command.vocabulary import PACKAGING, PLACES, SIZES, singular

TOWERS = ("tower", "stack", "pile")
GRIPS = ("handle", "knob")


def simplified(
    group: Group, phrases: Sequence[Phrase], names: Names, heard: set[str]
) -> tuple[Group, Sequence[Phrase]]:
    """ "A bottle of wine" is a wine bottle, "a tower of cubes" a cube tower, and "the drawer handle" the drawer.

    A word that has done its work here is added to `heard`.
    """
    of = phrases[0] if phrases and phrases[0].relation == "of" else None
    if group.pronoun == "rest" and of:
        heard.update(group.text.split())
        return of.groups[0].described("other"), phrases[1:]
    if len(group.names) != 1:
        return group, phrases
    *before, noun = group.names[0]
    if before[-2:] in (["left", "hand"], ["right", "hand"]):  # "the left-hand plate"
        heard.add("hand")
        return simplified(replace(group, names=((*before[:-1], noun),)), phrases, names, heard)
    figurative = singular(noun) not in names.nouns
    if of and figurative and singular(noun) == "content":
        heard.add(noun)
        things = replace(group, names=((*before, "things"),), text=f"{group.text} {of.text}")
        return things, [replace(of, relation="in"), *phrases[1:]]
    if of and len((inner := of.groups[0]).names) == 1:
        if figurative and noun in GRIPS:
            return simplified(inner, phrases[1:], names, heard)
        if (singular(noun) in PACKAGING and not inner.determiner) or noun in TOWERS:
            whole = (*before, *inner.names[0], noun)
            text = f"{group.text} {of.text}"
            return replace(group, names=(whole,), text=text, among=inner.count or group.among), phrases[1:]
    if of and figurative and noun == "surface" and before in ([], ["top"]):
        heard.update(group.names[0])
        return simplified(of.groups[0], phrases[1:], names, heard)
    if before and figurative and noun == "surface":
        heard.update(("top", noun))
        return replace(group, names=(tuple(before[:-1] if before[1:] and before[-1] == "top" else before),)), phrases
    if before and figurative and noun in GRIPS:
        return replace(group, names=(tuple(before),)), phrases
    return _counted(group, names, heard), phrases


def _counted(group: Group, names: Names, heard: set[str]) -> Group:
    """In "the smallest two cubes" the number is no label."""
    first, *rest = group.names[0]
    word, *after = names.usual(group.names[0][:2])
    if group.count is None and word in (*PLACES, *SIZES) and after and after[0].isdigit() and after[0] != "1":
        heard.add(rest[0])
        return replace(group, names=((first, *rest[1:]),), count=int(after[0]), exact=True)
    return group
