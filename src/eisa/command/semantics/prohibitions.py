"""Prohibitions: what a command says not to do. Only a ban on handling, opening or closing an object can be kept."""

from dataclasses import replace

from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import ANYTHING, JOINTED, Role
from eisa.command.parse.parser import Clause, NounGroup, Part
from eisa.command.semantics.arguments import parse_arguments
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import GoalPredicate

HANDLING = ("mov", "hitt", "hit", "pick", "tak")
STATES = {"open": "open", "close": "closed"}


def forbids(clause: Clause) -> bool:
    """Whether the clause is a prohibition."""
    return clause.negated or "alone" in clause.adverbs


def barred(resolver: ReferenceResolver, clause: Clause) -> list[GoalPredicate]:
    """The states that a mechanism is not to be brought into."""
    if not (state := STATES.get(clause.verb.meaning)):
        return []
    scene = resolver.scene
    names = _named(resolver, clause)
    return [GoalPredicate(state, part) for name in names for part in scene.moving_parts(name)]


def untouched(resolver: ReferenceResolver, clause: Clause) -> list[str]:
    """The objects that a prohibition says not to touch."""
    return [] if clause.verb.meaning in STATES else _named(resolver, clause)


def _named(resolver: ReferenceResolver, clause: Clause) -> list[str]:
    verb = clause.verb
    works = clause.verb.meaning in STATES
    general = works or verb.meaning == "touch" or verb.text.removesuffix("e").removesuffix("ing") in HANDLING
    if not clause.negated and verb.sense not in ("leave", "keep"):
        word = clause.adverbs["alone"]
        cause = f"cannot honor {word!r} with {verb.text!r}; say 'leave ... alone', or 'only'"
        raise Failure(Code.PHRASE, cause, word=word)
    if clause.negated and (not general or "alone" in clause.adverbs):
        cause = f"cannot honor a negated {verb.text!r}; say what to do, or 'do not touch' something"
        raise Failure(Code.PHRASE, cause, word=verb.text)
    parts = [Part(_all(part.group), part.phrases) for part in clause.parts]
    role = JOINTED if works else ANYTHING
    moved = resolver.mentions.sent
    anaphoric = all(part.group and part.group.pronoun in ("it", "them") for part in parts)
    if not works and verb.text.endswith("ing") and anaphoric:
        role = Role(lambda _, name: name not in moved)  # "next to the vase without touching it"
    reading, *_ = parse_arguments(resolver, replace(clause, parts=parts), role, ())
    return [name for arguments in reading for name in arguments.things]


def _all(group: NounGroup | None) -> NounGroup | None:
    """The group as a universal, since not to touch any is to protect them all."""
    if group and group.pronoun == "something":
        raise Failure(Code.PHRASE, f"cannot honor {group.text!r} there; name what is to be left alone")
    if group and not group.exact and (group.determiner == "any" or group.count):
        return replace(group, determiner="all", count=None)
    return group
