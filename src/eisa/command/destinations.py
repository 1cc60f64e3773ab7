"""From the phrase that says where things go to their objectives."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eisa.command.reference import ANYTHING, Referrer, Role
from eisa.command.syntax import Group, Phrase
from eisa.isa.errors import Code, Failure
from eisa.layout.areas import surface_beside
from eisa.layout.layout import Layout
from eisa.layout.objectives import SIDES, Objective

STRIDE_M = 0.1  # how far "to the left" is
RELATIONS = {side: relation for relation, side in SIDES.items()}
RESTS = {"on": "on", "onto": "on", "in": "inside", "into": "inside"}
LEADS = (*RESTS, *RELATIONS, "to", "at", "next_to", "between", "middle", "under", "own_left", "own_right")
ROOMY = Role(
    lambda layout, name: layout[name].hollow or bool(layout.moving_parts(name)) or not layout[name].loose,
    "is no container",
)


class Destination(NamedTuple):
    """`relation` is a preposition's meaning, and `side` a part of the target."""

    relation: str
    targets: list[str]
    side: str = ""


def destinations(referrer: Referrer, phrases: Sequence[Phrase], besides: Sequence[str]) -> Iterator[Destination]:
    """Each way to read the phrases, of which the first leads somewhere. Raises if there is none."""
    first, rest = phrases[0], phrases[1:]
    if not first.groups:
        if rest or referrer.side(first.relation) not in RELATIONS:
            raise Failure(
                Code.PHRASE, f"{first.text!r} does not say where; name a thing, as in 'in the middle of the table'"
            )
        yield Destination(
            "there" if first.text.startswith(("on ", "at ")) else "moved", [], referrer.side(first.relation)
        )
        return
    try:
        yield Destination(first.relation, _targets(referrer, first, rest, besides))
    except Failure:
        if not (refined := list(_refined(referrer, first, rest, besides))):
            raise
        yield from refined


def _targets(referrer: Referrer, phrase: Phrase, own: Sequence[Phrase], besides: Sequence[str]) -> list[str]:
    role = ROOMY if RESTS.get(phrase.relation) == "inside" and _is_vague(referrer, phrase.groups[0]) else ANYTHING
    mentions, found = referrer.mentions, list[str]()
    for group in phrase.groups:
        described, noun = own if group is phrase.groups[-1] else (), mentions.noun
        mentions.noun = mentions.place or ("" if role is ROOMY else noun)
        try:
            found += referrer.things(group, described, role, besides)
        except Failure:
            mentions.noun = "" if role is ROOMY else noun
            found += referrer.things(group, described, role, besides)
    return found


def _is_vague(referrer: Referrer, group: Group) -> bool:
    return not group.names or referrer.describer.noun_of(referrer.names.usual(group.names[-1])) == "one"


def _refined(
    referrer: Referrer, first: Phrase, rest: Sequence[Phrase], besides: Sequence[str]
) -> Iterator[Destination]:
    """ "On the table, next to the plate": the second phrase says where on the first."""
    for at in (at for at, each in enumerate(rest) if first.relation in (*RESTS, "to") and not each.relative):
        try:
            (surface,), where = _targets(referrer, first, rest[:at], besides), rest[at]
            if (
                not where.groups
                and at + 1 == len(rest)
                and (side := referrer.side(where.relation)) in (*RELATIONS, "middle")
            ):
                yield Destination(first.relation, [surface], side)
            elif where.groups and where.relation in (*RELATIONS, "next_to", "between"):
                others = _targets(referrer, where, rest[at + 1 :], besides)
                if all(
                    surface in (surface_beside(name, referrer.layout), referrer.mentions.put.get(name))
                    for name in others
                ):
                    yield Destination(where.relation, others)
        except (Failure, ValueError):
            continue


def objective(referrer: Referrer, subject: str, destination: Destination, key: object) -> Objective:
    """For one of the destination's targets, or two if it is `between`."""
    layout, (relation, targets, side) = referrer.layout, destination
    if relation == "moved":
        return Objective(
            "moved", subject, side=side, point_m=tuple(layout[subject].pose.position + STRIDE_M * layout.axis(side))
        )
    if relation == "there":
        if not (surface := surface_beside(subject, layout)):
            raise Failure(Code.PHRASE, f"say on the {side} of what")
        return Objective("on", subject, surface, side=side)
    if relation == "between":
        if len(targets) != 2:
            raise Failure(Code.PHRASE, f"'between' takes two things, and not {', '.join(targets)}")
        return Objective("between", subject, targets[0], targets[1])
    target = layout[targets[0]]
    if relation == "under":
        if not target.loose:
            raise Failure(Code.PHRASE, f"cannot put anything under {target.id!r}; say what it is to rest on")
        return Objective("on", target.id, subject)
    if relation == "middle" or (
        relation in RELATIONS and (target.id in layout.beneath(subject) or target.support is None) and target.wide
    ):
        return Objective("inside" if target.hollow else "on", subject, target.id, side=relation)
    if relation in RELATIONS or relation == "next_to":
        return Objective(RELATIONS.get(relation, relation), subject, target.id)
    rests = RESTS.get(relation) or _natural(layout, subject, target.id)
    return Objective(rests, subject, _proper(referrer, rests, target.id, key), side=side)


def _natural(layout: Layout, subject: str, target: str) -> str:
    """What "to" means."""
    thing = layout[target]
    if thing.hollow or layout.moving_parts(target):
        return "inside"
    small = thing.radius_m < 1.5 * layout[subject].radius_m or thing.info.person
    return "next_to" if small and (thing.loose or thing.info.person) else "on"


def _proper(referrer: Referrer, relation: str, target: str, key: object) -> str:
    """What goes in a chest goes in its drawer, and what goes on a drawer goes on its chest."""
    layout = referrer.layout
    if relation == "on":
        return (layout[target].info.parent or target) if layout.travel(target) and layout[target].hollow else target
    drawers = [name for name in layout.moving_parts(target) if layout[name].hollow]
    return referrer.one_of(drawers, ("part", key), f"inside {target!r}") if drawers else target
