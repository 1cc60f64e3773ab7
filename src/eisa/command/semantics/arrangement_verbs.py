"""The verbs that arrange several things: stack, unstack, sort and swap."""

from dataclasses import replace
from itertools import pairwise

from eisa.command.grounding.attributes import MEASURES
from eisa.command.grounding.destinations import Destination
from eisa.command.grounding.names import shapes_of
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import Role
from eisa.command.parse.compounds import TOWERS
from eisa.command.parse.parser import Clause, NounGroup, Part
from eisa.command.semantics.arguments import VerbArguments
from eisa.command.semantics.placement import placement_goal
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import GoalPredicate


def without_tower(resolver: ReferenceResolver, clause: Clause) -> tuple[Clause, dict[str, NounGroup]]:
    """Reduces "build a tower of the cubes, with the red one on top" to the cubes, and what goes at either end."""
    parts = list[Part]()
    ends = dict[str, NounGroup]()
    for group, phrases in ((part.group, list(part.phrases)) for part in clause.parts):
        name = group.names[-1] if group and group.names else ()
        if group and group.determiner == "any" and len(name) == 1 and name[0] in TOWERS:
            if not phrases or phrases[0].relation not in ("of", "from", "with", "off"):
                raise Failure(Code.PHRASE, f"say what {group.text!r} is to be made of")
            resolver.mark_used(*name)
            group = phrases.pop(0).groups[0]
        elif clause.verb.sense == "build" and not parts:
            raise Failure(Code.PHRASE, f"can {clause.verb.text} only a tower, as in 'build a tower of the cubes'")
        if phrases and not phrases[-1].groups and (end := phrases[-1].relation) in ("top", "bottom"):
            resolver.mark_used(phrases[-1].text)
            if len(phrases) > 1 and phrases[-2].relation == "with":
                ends[end] = phrases[-2].groups[0]
                phrases = phrases[:-2]
            elif group and ends and len(phrases) == 1:
                ends[end] = group
                continue
        parts.append(Part(group, tuple(phrases)))
    return replace(clause, parts=parts), ends


def tower(
    resolver: ReferenceResolver,
    arguments: VerbArguments,
    adverbs: dict[str, str],
    said_ends: dict[str, NounGroup],
    listed: bool,
) -> list[GoalPredicate]:
    """The goals of a stack. `listed` objects go from the bottom up; else the largest is lowest, and a stack stays."""
    scene = resolver.scene
    (things, destination, _) = arguments
    among = Role(lambda _, name: name in arguments.things, "is not among those to be stacked")
    ends = {end: resolver.things(group, (), among)[0] for end, group in said_ends.items()}
    sizes = {name: round(MEASURES["big"](scene[name]) / 0.05) for name in things}
    if not listed or {"falling", "rising"} & adverbs.keys():
        things = sorted(
            things, key=lambda name: (-sizes[name], -len(scene.supported_objects(name)), scene[name].low[2].round(3))
        )
    things = things[::-1] if ("rising" in adverbs) != ("downward" in adverbs) else things
    things = sorted(things, key=lambda name: (name == ends.get("top")) - (name == ends.get("bottom")))
    if len(things) < 2 and not destination:
        raise Failure(Code.PHRASE, f"a stack takes two things, and only {things[0]!r} is named")
    base = [placement_goal(resolver, things[0], _single(resolver, destination), "base")] if destination else []
    return [*base, *(GoalPredicate("on", upper, lower) for lower, upper in pairwise(things))]


def _single(resolver: ReferenceResolver, destination: Destination) -> Destination:
    if len(destination.targets) < 2 or destination.relation == "between":
        return destination
    return destination._replace(targets=[resolver.one_of(destination.targets, "base", "the place for the stack")])


def unstacked(resolver: ReferenceResolver, things: list[str]) -> list[GoalPredicate]:
    """The goals that take each object off the stack that it is in."""
    scene = resolver.scene
    upper = [name for name in things if (below := scene[name].support) and scene[below].loose]
    if not upper:
        raise Failure(Code.UNSATISFIED, f"none of {', '.join(things)} is stacked on another")
    bases = {name: [below for below in scene.beneath(name) if scene[below].loose][-1] for name in upper}
    return [GoalPredicate("off", name, bases[name]) for name in upper]


def distribute(
    resolver: ReferenceResolver, arguments: VerbArguments, adverbs: dict[str, str], *, sorting: bool, key: object
) -> list[GoalPredicate]:
    """The goals that send each object to its target. With several targets, something must say which goes where."""
    things, destination, _ = arguments
    assert destination
    targets = destination.targets
    if len(targets) < 2 or destination.relation == "between":
        if sorting and {"colour", "shape"} & adverbs.keys():
            raise Failure(Code.PHRASE, f"to sort takes several places, and only {targets[0]!r} is named")
        pairs = [(name, targets) for name in things]
    elif "paired" in adverbs and len(things) == len(targets):
        pairs = [(name, [target]) for name, target in zip(things, targets, strict=True)]
    elif sorting or {"colour", "shape"} & adverbs.keys():
        pairs = [(name, [match(resolver, name, targets, "shape" in adverbs)]) for name in things]
    else:
        pairs = [(name, [resolver.one_of(targets, (key, name), f"the place for {name!r}")]) for name in things]
    return [placement_goal(resolver, name, destination._replace(targets=own), key) for name, own in pairs]


def match(resolver: ReferenceResolver, name: str, targets: list[str], by_shape: bool) -> str:
    """The target of the object's own color, or shape. Raises `Failure` if there is none."""
    names = resolver.names.of
    own = resolver.names.of[name]
    kinds = {own.noun, *shapes_of(resolver.scene[name])}
    shaped = [target for target in targets if kinds & set(names[target].words)]
    plainly = [target for target in targets if own.colors & names[target].colors]
    loosely = [target for target in targets if own.tints & names[target].tints]
    named = [target for target in targets if own.noun in names[target].words]
    if found := shaped if by_shape else plainly or loosely or named:
        return resolver.one_of(found, ("match", name), f"the place for {name!r}")
    what = "its shape" if by_shape else " and ".join(sorted(own.colors))
    cause = f"none of {', '.join(targets)} matches {name!r}, which is {what}; say where it goes"
    raise Failure(Code.UNKNOWN_NAME, cause)


def swapped(resolver: ReferenceResolver, things: list[str]) -> list[GoalPredicate]:
    """The goals that put each of two objects where the other is."""
    if len(things) != 2:
        raise Failure(Code.PHRASE, f"a swap takes two things, and not {', '.join(things)}")
    scene = resolver.scene
    goals = []
    for name, other in (things, things[::-1]):
        there = scene[other]
        if not (place := there.container or there.support):
            raise Failure(Code.UNSATISFIED, f"{other!r} does not stand anywhere")
        place = other if place == name else place  # the lower of two that are stacked
        point_m = tuple(there.center) if scene[place].wide else ()
        goals.append(GoalPredicate("inside" if place == there.container else "on", name, place, point_m=point_m))
    return goals
