"""What a command says is not to be done. Only a ban on handling, opening or closing a thing can be kept."""

from dataclasses import replace

from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import ANYTHING, JOINTED, Role
from eisa.command.parse.parser import Clause, Group, Part
from eisa.command.semantics.arguments import errands
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import GoalPredicate

HANDLING = ("mov", "hitt", "hit", "pick", "tak")
STATES = {"open": "open", "close": "closed"}


def forbids(clause: Clause) -> bool:
    return clause.negated or "alone" in clause.adverbs


def barred(resolver: ReferenceResolver, clause: Clause) -> list[GoalPredicate]:
    """The states that a mechanism is not to be brought into."""
    if not (state := STATES.get(clause.verb.meaning)):
        return []
    layout = resolver.layout
    names = _named(resolver, clause)
    return [GoalPredicate(state, part) for name in names for part in layout.moving_parts(name)]


def untouched(resolver: ReferenceResolver, clause: Clause) -> list[str]:
    return [] if clause.verb.meaning in STATES else _named(resolver, clause)


def _named(resolver: ReferenceResolver, clause: Clause) -> list[str]:
    verb = clause.verb
    works = clause.verb.meaning in STATES
    general = works or verb.meaning == "touch" or verb.text.removesuffix("e").removesuffix("ing") in HANDLING
    if not clause.negated and verb.sense not in ("leave", "keep"):
        cause = (
            f"cannot honour {(word := clause.adverbs['alone'])!r} with {verb.text!r}; say 'leave ... alone', or 'only'"
        )
        raise Failure(Code.PHRASE, cause, word=word)
    if clause.negated and (not general or "alone" in clause.adverbs):
        cause = f"cannot honour a negated {verb.text!r}; say what to do, or 'do not touch' something"
        raise Failure(Code.PHRASE, cause, word=verb.text)
    parts = [Part(_all(each.group), each.phrases) for each in clause.parts]
    role = JOINTED if works else ANYTHING
    moved = resolver.mentions.sent
    if (
        not works
        and verb.text.endswith("ing")
        and all(each.group and each.group.pronoun in ("it", "them") for each in parts)
    ):
        role = Role(lambda _, name: name not in moved)  # "next to the vase without touching it"
    reading, *_ = errands(resolver, replace(clause, parts=parts), role, ())
    return [name for errand in reading for name in errand.things]


def _all(group: Group | None) -> Group | None:
    """Not to touch any is to spare them all."""
    if group and group.pronoun == "something":
        raise Failure(Code.PHRASE, f"cannot honour {group.text!r} there; name what is to be left alone")
    return (
        replace(group, determiner="all", count=None)
        if group and not group.exact and (group.determiner == "any" or group.count)
        else group
    )
