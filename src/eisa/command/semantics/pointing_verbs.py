"""The verbs that bring the hand, or what it holds, to a point: "reach to", "touch" and "hold ... over"."""

from dataclasses import replace

from eisa.command.grounding.errors import cannot_honor
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import ANYTHING, LOOSE, PLACE
from eisa.command.parse.parser import Clause, Part
from eisa.command.semantics.arguments import parse_arguments
from eisa.command.semantics.tool_verbs import Readings
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import GoalPredicate

HANDS = ("gripper", "hand", "arm", "effector")


def moves_the_hand(resolver: ReferenceResolver, clause: Clause) -> bool:
    """Whether the clause is such as "move the gripper to the goal"."""
    group = clause.parts[0].group if len(clause.parts) == 1 else None
    if not group or clause.verb.sense != "move" or not clause.parts[0].phrases:
        return False
    return group.names in [((noun,),) for noun in HANDS] and not resolver.possible(group, (), ANYTHING)


def reach(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goal of "reach" and "touch". The hand goes to a point in the air, or else just above what is named."""
    verb = clause.verb.text
    if len(clause.parts) != 1:
        raise Failure(Code.PHRASE, f"say one place to {verb}")
    group = clause.parts[0].group
    phrases = clause.parts[0].phrases
    if group and moves_the_hand(resolver, clause):
        resolver.mark_used(*group.names[0])
        group = None
    lead = ""
    if group is None:
        if not phrases[0].groups or phrases[0].relation not in ("to", "over") or phrases[0].text.startswith("toward"):
            raise cannot_honor(phrases[0].text, "name a place that the hand goes to, or above")
        group = phrases[0].groups[0]
        lead = phrases[0].relation
        phrases = phrases[1:]
    scene = resolver.scene
    name = resolver.one_of(resolver.things(group, phrases, PLACE), ("one", group.at), repr(group.text))
    _check_no_person(resolver, clause, name)
    region = scene.regions.get(name)
    in_the_air = region.support is None if region else not scene[name].shape.parts
    if clause.verb.meaning == "touch" and not in_the_air:
        raise cannot_honor(verb, f"no goal bears on {name!r} without moving it; say 'reach for', 'press' or 'push'")
    side = "" if in_the_air and lead != "over" else "above"
    yield [GoalPredicate("reached", region=name, side=side) if region else GoalPredicate("reached", name, side=side)]


def held_over(resolver: ReferenceResolver, clause: Clause) -> list[GoalPredicate]:
    """The goal of "hold the cube over the bowl", and of "lift" or "carry" so. None for any other clause."""
    phrases = clause.parts[0].phrases if len(clause.parts) == 1 else ()
    over = [at for at, each in enumerate(phrases) if each.relation == "over" and not each.relative]
    if not over or clause.verb.sense not in ("hold", "lift", "carry"):
        return []
    own = replace(clause, parts=[Part(clause.parts[0].group, phrases[: over[0]])])
    (arguments,), *_ = parse_arguments(resolver, own, LOOSE, ())
    (group,) = phrases[over[0]].groups
    found = resolver.things(group, phrases[over[0] + 1 :], ANYTHING, arguments.things)
    below = resolver.one_of(found, ("one", group.at), repr(group.text))
    _check_no_person(resolver, clause, below)
    goals = [GoalPredicate("holding", name, below, side="above") for name in arguments.things]
    resolver.mentions.passing.update(goals if clause.verb.sense == "carry" else ())
    return goals


def _check_no_person(resolver: ReferenceResolver, clause: Clause, name: str) -> None:
    if name in resolver.scene.people:
        raise cannot_honor(clause.verb.text, f"the hand is not brought over a person, such as {name!r}; name a thing")
