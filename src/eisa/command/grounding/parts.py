"""Grounds the parts of loose objects, as in "by its handle", "the mug's rim" and "the neck of the bottle"."""

from dataclasses import replace

from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import LOOSE
from eisa.command.parse.parser import Part, Phrase
from eisa.geometry.parts import HALVES, INFERRED, SYNONYMS, has_part
from eisa.isa.errors import Failure

USUAL_PARTS = (*INFERRED, *SYNONYMS)


def owners(resolver: ReferenceResolver, argument: Part) -> list[str]:
    """The loose objects that an argument's noun may mean, whatever phrases follow it."""
    try:
        return resolver.candidates(argument.group, (), LOOSE) if argument.group else []
    except Failure:
        return []


def without_part(resolver: ReferenceResolver, argument: Part) -> tuple[Part, str]:
    """Reduces "the mug's handle" or "the handle of the mug" to the mug, and that part. Any other is left as it is."""
    group = argument.group
    phrases = argument.phrases
    if not group or len(group.names) != 1:
        return argument, ""
    *before, noun = group.names[0]
    if before:
        whole = Part(replace(group, names=(tuple(before),)), phrases)
    elif phrases and phrases[0].relation == "of":
        whole = Part(phrases[0].groups[0], phrases[1:])
    else:
        return argument, ""
    is_a_thing = any(name.noun == noun and resolver.scene[key].loose for key, name in resolver.names.of.items())
    if is_a_thing or noun in HALVES or (before and owners(resolver, argument) and noun not in USUAL_PARTS):
        return argument, ""
    if not _any_has(resolver, owners(resolver, whole), noun):
        return argument, ""
    resolver.mark_used(noun)
    return whole, noun


def gripped_part(resolver: ReferenceResolver, argument: Part, phrase: Phrase, *, takes: bool) -> str:
    """The part that "by its ..." or "by the ..." names, or "" if that may as well mean beside something.

    After a verb that `takes`, "by the handle" is the object's own, even if a drawer has one too.
    """
    if not phrase.text.startswith("by ") or phrase.relative or [len(each.names) for each in phrase.groups] != [1]:
        return ""
    (group,) = phrase.groups
    *before, noun = group.names[0]
    things = owners(resolver, argument)
    if before or not things:
        return ""
    if group.text.startswith(("its ", "their ")):
        return noun
    if noun in resolver.names.nouns:
        return noun if takes and noun == "handle" and _any_has(resolver, things, noun) else ""
    return noun if noun in USUAL_PARTS or _any_has(resolver, things, noun) else ""


def _any_has(resolver: ReferenceResolver, things: list[str], part: str) -> bool:
    return any(has_part(resolver.scene[name].info, part) for name in things)
