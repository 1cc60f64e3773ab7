"""Entailment: for each adverb and each sense of a verb, the goals that make it true. With no rule, none does."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from eisa.command.grounding.references import ReferenceResolver
from eisa.command.parse.parser import Clause
from eisa.command.semantics.arrangement_verbs import match
from eisa.command.semantics.delivery_verbs import reaches_person
from eisa.command.semantics.placement import would_sink_into
from eisa.command.semantics.settings import SHARES
from eisa.isa.errors import Failure
from eisa.isa.orientation import Orientation
from eisa.scene_graph.goals import BESIDE, ORIENTABLE, PLACING, RESTING, Constraint, GoalPredicate

SET_DOWN = (*RESTING, *BESIDE, "off", "moved")
# Particles that are part of their verb, and add nothing to it: "pack up", "sort out". Keys are how the verbs begin.
PHRASAL = {
    "up": "pack load gather collect tidy clear stack pile build open clos shut seal hang hook light start fill wip "
    "stand cover",
    "down": "wip scrub clean",
    "out": "sort separat pour tip dump empty clear throw toss chuck pick",
    "off": "wip scrub clean clear drop",
    "over": "swap hand pass",
}


@dataclass
class Reading:
    """What one clause was taken to ask for: goals, or else what is not to be touched or brought about."""

    resolver: ReferenceResolver
    clause: Clause
    goals: list[GoalPredicate] = field(default_factory=list)
    untouched: list[str] = field(default_factory=list)
    barred: list[GoalPredicate] = field(default_factory=list)
    grips: list[Constraint] = field(default_factory=list)


Test = Callable[[Reading, GoalPredicate], object]


class Rule(NamedTuple):
    """The test that a clause's goals must pass for a word to be honored: all of them, or with `one` at least one."""

    test: Test
    remedy: str = "say it without that"
    one: bool = False


def _is(*relations: str) -> Test:
    return lambda _, goal: goal.relation in relations


def _anything(reading: Reading, goal: GoalPredicate) -> bool:
    return True


def _particle(meaning: str, test: Test) -> Rule:
    """The rule for a verb's particle, which may speak of just one of several objects."""
    verbs = tuple(PHRASAL.get(meaning, "").split())
    return Rule(lambda reading, goal: reading.clause.verb.text.startswith(verbs) or test(reading, goal), one=True)


def _is_turned(test: Callable[[Orientation], object]) -> Test:
    return lambda _, goal: goal.orientation is not None and test(goal.orientation)


def _moves_that_way(reading: Reading, word: str) -> bool:
    """Whether the word chose the end to which a mechanism goes, as in "slide the window up"."""
    return word in reading.resolver.used_words


def _goes_over(reading: Reading, goal: GoalPredicate) -> bool:
    if reading.clause.verb.meaning == "turn":
        return bool((goal.orientation and goal.orientation.attitude) or "lying" in reading.clause.adverbs)
    return goal.relation in (*RESTING, *BESIDE, "moved", "pushed", "at", "returned")


def _is_rotated(reading: Reading, goal: GoalPredicate) -> bool:
    if goal.orientation:
        return goal.orientation.turn is not None
    return reading.clause.verb.meaning == "turn" and goal.relation not in PLACING


def _is_slight(reading: Reading, goal: GoalPredicate) -> bool:
    return bool(goal.share) or (goal.relation == "turned" and "angle" not in reading.clause.adverbs)


def _goes_up(reading: Reading, goal: GoalPredicate) -> bool:
    """Whether the object ends in the hand, was picked up on its way, or ends higher than it is."""
    scene = reading.resolver.scene
    if (
        _moves_that_way(reading, "up")
        or goal.relation == "holding"
        or (reading.clause.verb.sense in ("pick", "lift") and goal.relation in SET_DOWN)
    ):
        return True
    return goal.relation in RESTING and bool(scene[goal.object].high[2] > scene[goal.subject].center[2])


def _goes_down(reading: Reading, goal: GoalPredicate) -> bool:
    """Whether the object is set down or pressed, or is a lid that is shut."""
    if _moves_that_way(reading, "down"):
        return True
    lid = goal.relation == "closed" and reading.resolver.scene[goal.subject].info.kind == "lid"
    return goal.relation in (*SET_DOWN, "pressed", "struck") or (lid and reading.clause.verb.meaning != "open")


def _comes_out(reading: Reading, goal: GoalPredicate) -> bool:
    """Whether the object leaves a container, ends in the open, or is a drawer that is pulled."""
    if goal.relation in ("open", "set"):
        return reading.clause.verb.meaning in ("pull", "push")
    resolver = reading.resolver
    if goal.relation in PLACING and (resolver.scene[goal.subject].container or goal.subject in resolver.mentions.put):
        return True
    return goal.relation in ("off", "on")


def _goes_in(reading: Reading, goal: GoalPredicate) -> bool:
    pushed_in = goal.relation in ("closed", "pressed") and reading.clause.verb.meaning == "push"
    return pushed_in or goal.relation in ("inside", "inserted_into", "struck")


def _goes_back(reading: Reading, goal: GoalPredicate) -> bool:
    """Whether the object goes to a place that is named or remembered, or into the hand once more."""
    again = goal.relation == "holding" and "up" in reading.clause.adverbs
    return again or _is_pushed_shut(reading, goal) or goal.relation in (*RESTING, *BESIDE, "at", "returned")


def _is_pushed_shut(reading: Reading, goal: GoalPredicate) -> bool:
    return goal.relation == "closed" and reading.clause.verb.meaning in ("push", "close")


def _is_joint(reading: Reading, goal: GoalPredicate) -> bool:
    """Whether the things are stacked, or all go to one place."""
    places = {goal._replace(subject="") for goal in reading.goals}
    shared = goal.relation in RESTING and len(places) == 1 < len(reading.goals)
    return shared or (reading.clause.adverbs.get("jointly") == "together" and _is_piled(reading, goal))


def _comes_here(reading: Reading, goal: GoalPredicate) -> bool:
    back = goal.relation == "returned" and "back" in reading.clause.adverbs
    return back or reaches_person(goal, reading.resolver.scene)


def _is_complete(reading: Reading, goal: GoalPredicate) -> bool:
    """Whether the goal's check leaves nothing over. A part that is to be fully open gets a constraint for that."""
    scene = reading.resolver.scene
    if goal.relation in ("open", "turned_on"):
        return bool((travel := scene.travel(goal.subject)) and travel.span)
    if reading.clause.verb.meaning == "empty" or reading.clause.verb.sense == "clear":
        return True
    if goal.relation == "inside":
        return not goal.side and would_sink_into(scene, goal.subject, goal.object)
    return (
        goal.relation in ("closed", "turned_off", "off", "covering", "struck") or reading.clause.verb.meaning == "pour"
    )


def _matches(by_shape: bool) -> Test:
    def test(reading: Reading, goal: GoalPredicate) -> bool:
        if goal.relation not in (*RESTING, *BESIDE, "pushed"):
            return False
        place = goal.region or goal.object
        try:
            return bool(place and match(reading.resolver, goal.subject, [place], by_shape))
        except Failure:
            return False

    return test


def _is_paired(reading: Reading, goal: GoalPredicate) -> bool:
    places = {(goal.object, goal.region) for goal in reading.goals}
    return goal.relation in (*RESTING, *BESIDE) and len(places) == len(reading.goals) > 1


def _is_stacked(reading: Reading, goal: GoalPredicate) -> bool:
    clause = reading.clause
    return clause.verb.meaning == "stack" or (clause.verb.meaning == "put" and "together" in clause.adverbs)


def _is_piled(reading: Reading, goal: GoalPredicate) -> bool:
    supports = [goal.object for goal in reading.goals if goal.relation == "on"]
    return _is_stacked(reading, goal) and any(reading.resolver.scene[name].loose for name in supports)


def _in_order(opposite: str) -> Rule:
    return Rule(lambda reading, goal: _is_stacked(reading, goal) and opposite not in reading.clause.adverbs)


def _is_alone_in_hand(reading: Reading, goal: GoalPredicate) -> bool:
    return goal.relation != "holding" or sum(goal.relation == "holding" for goal in reading.goals) == 1


def _is_picked(reading: Reading, goal: GoalPredicate) -> bool:
    """Whether the goal has the robot pick its subject up, which it does not with one that is slid or is in hand."""
    scene = reading.resolver.scene
    lifted = goal.relation in (*SET_DOWN, "holding") and not goal.is_slid and scene[goal.subject].loose
    return lifted and goal.subject not in scene.held


def _is_lifted(reading: Reading, goal: GoalPredicate) -> bool:
    return goal.relation != "holding" or goal.subject not in reading.resolver.scene.held


def _is_sought(reading: Reading, goal: GoalPredicate) -> bool:
    """Whether seeing the object is enough. "Search the drawer" asks what is in it, which seeing it does not tell."""
    thing = reading.resolver.scene[goal.subject]
    return thing.loose and not thing.hollow


SAME_COLOR = Rule(_matches(by_shape=False), "each thing needs a place that matches it; name the places one by one")
KEEPS_POSTURE = Rule(
    lambda _, goal: goal.relation in (*ORIENTABLE, "inserted_into") and not goal.means,
    "it goes only with setting a thing down",
)
TIPPED = Rule(
    _is_turned(lambda each: each.attitude in ("upside_down", "turned_over")),
    "it goes only with setting down things that go to one place",
)
FACES = Rule(_is_turned(lambda each: each.facing), "it goes only with setting a thing down")
ADVERB_RULES: dict[str, Rule] = {
    "up": _particle("up", _goes_up),
    "down": _particle("down", _goes_down),
    "out": _particle("out", _comes_out),
    "off": _particle("off", _is(*PLACING, "turned_off", "set")),
    "over": _particle("over", _goes_over),
    "on": _particle(
        "on", lambda reading, goal: goal.relation in ("turned_on", "set") or "on" in reading.resolver.used_words
    ),
    "active": Rule(_is("turned_on")),
    "inactive": Rule(_is("turned_off")),
    "in": _particle("in", _goes_in),
    "back": _particle("back", _goes_back),
    "away": _particle("away", _is(*RESTING, *BESIDE)),
    "aside": _particle("aside", _is(*SET_DOWN, "pushed")),
    "there": _particle("there", lambda reading, _: "there" in reading.resolver.used_words),
    "here": Rule(_comes_here, "say either that it comes to you, or where it goes", one=True),
    "open": Rule(_is("open", "set")),
    "closed": Rule(_is("closed", "set")),
    **dict.fromkeys(SHARES, Rule(lambda _, goal: goal.share, "an amount goes only with a mechanism that has a range")),
    "together": Rule(_is_piled, "it takes several things, to be stacked"),
    "jointly": Rule(_is_joint, "it takes several things, and one place for them"),
    "standing": KEEPS_POSTURE,
    "lying": KEEPS_POSTURE,
    "inverted": TIPPED,
    "facing": FACES,
    "around": Rule(_is_turned(lambda each: each.turn), "say what it goes round, or say 'turn' it round"),
    "angle": Rule(_is_rotated, "an angle goes with 'turn' or 'rotate'"),
    "little": Rule(_is_slight, "it goes only with a mechanism that has a range; say it without that"),
    "wholly": Rule(_is_complete, "no goal keeps a distance or an amount; say it without one"),
    "colour": SAME_COLOR,
    "shape": SAME_COLOR._replace(test=_matches(by_shape=True)),
    "paired": Rule(_is_paired, "name as many places as things"),
    "falling": _in_order("rising"),
    "rising": _in_order("falling"),
    "upward": _in_order("downward"),
    "downward": _in_order("upward"),
    "clockwise": Rule(_is_rotated),
    "anticlockwise": Rule(_is_rotated),
    "directly": Rule(_is(*RESTING, *BESIDE, "moved", "pushed", "holding", "poured", "at")),
    "securely": Rule(_is(*SET_DOWN, "holding", "closed", "turned_off"), "it goes with holding, placing or closing"),
    "both_hands": Rule(_is_picked, "it goes only with picking up a thing that is not in the hand already"),
    "singly": Rule(_is_alone_in_hand, "say where each is to go"),
    # These go with any goal. `manner.py` has what they add, and `word_audit.py` the checks that every run has.
    **dict.fromkeys(("gently", "slowly", "only", "safely", "quickly", "now", "again", "too"), Rule(_anything)),
    "clearing": Rule(_is(*PLACING), "it goes only with moving a thing"),
}
SENSE_RULES: dict[str, Rule] = {
    "stand": KEEPS_POSTURE,
    "lay": KEEPS_POSTURE,
    "flip": Rule(
        lambda reading, goal: TIPPED.test(reading, goal) or not {"on", "off"}.isdisjoint(reading.clause.adverbs),
        "say 'flip' of a loose thing, or 'turn on' or 'turn off'",
    ),
    "point": FACES,
    "plug": Rule(_is("inserted_into"), "say what it is plugged into"),
    "lower": Rule(_is(*SET_DOWN, "open", "closed", "turned_on", "turned_off", "set"), "say what it is to be set on"),
    "insert": Rule(_is("inside", "inserted_into", "between"), "say what it goes into, or say 'put'"),
    "drop": Rule(_is(*SET_DOWN), "say what it is to be dropped into"),
    "throw": Rule(_is("inside"), "the robot can only let a thing fall into a container; say 'put'"),
    "give": Rule(_comes_here, "that takes a person; say 'put' for a place"),
    "lift": Rule(_is_lifted, "it is in the hand already, and no goal keeps a height"),
    "hold": Rule(_is("holding"), "say 'pick up' or 'put'"),
    "search": Rule(_is_sought, "say 'look for', and name what is sought"),
    # The verbs' own functions have done what these ask.
    **dict.fromkeys(("gather", "add", "store", "slide", "carry"), Rule(_anything)),
    **dict.fromkeys(("move", "fetch", "tidy", "clear", "leave", "keep", "pick", "remove", "build"), Rule(_anything)),
}
