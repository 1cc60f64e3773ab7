"""The verbs that join two things or part them: cover and uncover, insert and unplug."""

from dataclasses import replace
from typing import NoReturn

from eisa.command.grounding.errors import cannot_honor
from eisa.command.grounding.parts import owners
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import JOINTED, LOOSE, PLACE, Role
from eisa.command.parse.parser import Clause, NounGroup, Part, Phrase
from eisa.command.semantics.arguments import parse_arguments
from eisa.command.semantics.tool_verbs import Readings, open_or_close, without_tool
from eisa.command.vocabulary import HOLES, HOOKS, LIDS, PEGS
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import GoalPredicate
from eisa.scene_graph.mating import fits_of, fits_snugly, is_lid_for, mates_of, spans_mouth

OPEN_TOPPED = Role(
    lambda scene, name: name in scene.things and scene[name].hollow and scene[name].mouth is not None,
    "is no container with an open top",
)
UPRIGHT = 0.7  # of a peg's axis: a thing hangs on one that is nearer to level


def cover(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goal of "cover the pot", with what is named or else with the scene's lid."""
    clause, lid = without_tool(resolver, clause)
    containers = _containers(resolver, clause)
    if len(containers) > 1:
        raise Failure(Code.PHRASE, f"say {clause.verb.text!r} once for each thing")
    resolver.mentions.emptied = containers
    yield [GoalPredicate("covering", lid or _lid_for(resolver, containers[0]), containers[0])]


def uncover(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "uncover the pot", which take off what is on its rim."""
    scene = resolver.scene
    containers = _containers(resolver, clause)
    goals = []
    for container in containers:
        lids = [name for name in scene.resting_on(container) if scene[name].container != container]
        lids = [name for name in lids if name not in resolver.mentions.sent]
        lids += [name for name, goal in resolver.mentions.sent.items() if goal[:3] == ("covering", name, container)]
        if not lids:
            raise Failure(Code.UNSATISFIED, f"{container!r} has no lid on it", entity=container)
        goals += [GoalPredicate("off", name, container) for name in lids]
    resolver.mentions.emptied = containers
    yield goals


def open_or_cover(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "open" and "close": those of a joint, or else of a loose lid."""
    group = clause.parts[0].group if clause.parts else None
    has_lids = any(name.noun in LIDS and resolver.scene[key].loose for key, name in resolver.names.of.items())
    if group and has_lids and not resolver.possible(group, (), JOINTED) and resolver.possible(group, (), OPEN_TOPPED):
        return (cover if clause.verb.meaning == "close" else uncover)(resolver, clause)
    return open_or_close(resolver, clause)


def unplug(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "unplug", which draw a thing out of whatever it is inserted into."""
    scene = resolver.scene
    (arguments,), *_ = parse_arguments(resolver, clause, LOOSE, ())
    goals = []
    for name in arguments.things:
        if sent := resolver.mentions.sent.get(name):
            mates = [sent.object] if sent.relation == "inserted_into" else []
        else:
            mates = mates_of(name, scene)
        if not mates:
            raise Failure(Code.UNSATISFIED, f"{name!r} is not plugged into anything", entity=name)
        goals.append(GoalPredicate("off", name, mates[0]))
    yield goals


def refuse_push_in(resolver: ReferenceResolver, clause: Clause) -> NoReturn:
    """Raises the `Failure` of "push the plug in", which names no hole, or asks for a depth."""
    (arguments,), *_ = parse_arguments(resolver, clause, LOOSE, ())
    name = arguments.things[0]
    if mates := mates_of(name, resolver.scene):
        raise cannot_honor("in", f"{name!r} is in {mates[0]!r} already, and no goal pushes it deeper")
    raise cannot_honor("in", f"say what {name!r} goes into, as in '{clause.verb.text} it into the socket'")


def mated(resolver: ReferenceResolver, clause: Clause, goal: GoalPredicate) -> GoalPredicate:
    """A plain `on` or `inside` as what it means for these two: a lid covers, a nut goes over its peg, a mug hangs."""
    scene = resolver.scene
    if goal.relation not in ("on", "inside") or goal.side or goal.point_m or goal.means or goal.orientation:
        return goal
    thing = scene[goal.subject]
    target = scene[goal.object]
    noun = resolver.names.of[goal.object].noun
    if goal.relation == "inside":
        inserts = clause.verb.sense in ("insert", "plug") or clause.verb.meaning == "push" or not target.hollow
        inserts |= noun in HOLES
        is_plain = not goal.region and not scene.moving_parts(target.id) and not thing.hollow
        fits = is_plain and inserts and fits_snugly(thing, target)
        return goal._replace(relation="inserted_into") if fits or clause.verb.sense == "plug" else goal
    if resolver.names.of[thing.id].noun in LIDS and not target.wide and spans_mouth(thing, target):
        is_deep = target.high[2] - target.low[2] > thing.size_m.min()
        return GoalPredicate("covering", thing.id, target.id) if is_deep else goal
    says_top = any("top" in phrase.text.split() for part in clause.parts for phrase in part.phrases)
    if noun in (*PEGS, *HOOKS) and not says_top and not goal.region:
        axes = [target.pose.rotation @ fit.shaft.axis for fit in fits_of(thing, target) if fit.over]
        if noun in HOOKS or (axes and all(abs(axis[2]) < UPRIGHT for axis in axes)):
            return goal._replace(relation="hanging_from")
        return goal._replace(relation="inserted_into") if axes and not thing.hollow else goal
    return goal


def container_for_lid(resolver: ReferenceResolver, argument: Part) -> str:
    """What "put the lid on" covers: the container of its size that was named last, or else the only one. Else ""."""
    scene = resolver.scene
    lids = [scene[name] for name in owners(resolver, argument) if resolver.names.of[name].noun in LIDS]
    open_topped = (scene[name] for name in scene.things if lids and OPEN_TOPPED.admits(scene, name))
    found = [each.id for each in open_topped if any(is_lid_for(lid, each) for lid in lids)]
    named = [name for name, *_ in resolver.mentions.recent if name in found]
    return resolver.one_of(named[:1] or found, "covered", "what the lid goes on") if found else ""


def with_named_holes(resolver: ReferenceResolver, clause: Clause) -> Clause:
    """The clause with "into the hole", which names no entity, as "into" the thing that has one.

    That is the thing after "of" or "in", or else the only one that the object fits snugly.
    """
    parts = []
    for part in clause.parts:
        phrases = list(part.phrases)
        at = next((at for at, phrase in enumerate(phrases) if _names_a_hole(resolver, phrase, phrases[at + 1 :])), None)
        if at is not None and part.group:
            hole = phrases[at]
            resolver.mark_used(*hole.groups[0].names[0])
            if phrases[at + 1 :] and phrases[at + 1].relation in ("of", "in") and phrases[at + 1].groups:
                phrases[at : at + 2] = [replace(hole, groups=phrases[at + 1].groups)]
            else:
                phrases[at] = replace(hole, groups=(_with_hole(resolver, Part(part.group, tuple(phrases[:at])), hole),))
        parts.append(Part(part.group, tuple(phrases)))
    return replace(clause, parts=parts)


def _names_a_hole(resolver: ReferenceResolver, phrase: Phrase, after: list[Phrase]) -> bool:
    names = [name for group in phrase.groups for name in group.names]
    is_hole = phrase.relation in ("in", "into") and names in ([("hole",)], [("slot",)])
    return is_hole and not resolver.possible(phrase.groups[0], after[:1], PLACE)


def _with_hole(resolver: ReferenceResolver, argument: Part, hole: Phrase) -> NounGroup:
    scene = resolver.scene
    assert argument.group
    thing = scene[resolver.things(argument.group, argument.phrases, LOOSE)[0]]
    wholes = (other for other in scene.things.values() if not other.info.parent and other.id != thing.id)
    if not (found := [other.id for other in wholes if fits_snugly(thing, other)]):
        raise cannot_honor(hole.groups[0].text, f"nothing has one that {thing.id!r} fits; name what it goes into")
    name = resolver.one_of(found, ("hole", hole.groups[0].at), repr(hole.groups[0].text))
    return replace(hole.groups[0], names=(resolver.names.of[name].verbatim,))


def _containers(resolver: ReferenceResolver, clause: Clause) -> list[str]:
    (arguments,), *_ = parse_arguments(resolver, clause, OPEN_TOPPED, ())
    return arguments.things


def _lid_for(resolver: ReferenceResolver, container: str) -> str:
    scene = resolver.scene
    lids = [key for key, name in resolver.names.of.items() if name.noun in LIDS and scene[key].loose]
    if not (lids := [name for name in lids if spans_mouth(scene[name], scene[container])]):
        raise Failure(Code.UNKNOWN_NAME, f"the scene has no lid that is wide enough for {container!r}; name something")
    return resolver.one_of(lids, ("lid", container), f"the lid of {container!r}")
