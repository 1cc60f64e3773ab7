"""The verbs that turn a knob or a lever: on, off, one way, or by an angle."""

import math
from dataclasses import replace

import numpy as np

from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import ANYTHING, TURNABLE, Role
from eisa.command.parse.parser import Clause, Part
from eisa.command.semantics.arguments import parse_arguments
from eisa.command.semantics.tool_verbs import Readings
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import GoalPredicate
from eisa.scene_graph.graph import SceneGraph

STATES = dict.fromkeys(("on", "active", "turn_on"), "turned_on") | dict.fromkeys(
    ("off", "inactive", "turn_off"), "turned_off"
)
SENSES = {"anticlockwise": 1, "left": 1, "clockwise": -1, "right": -1}
WORKING_PARTS = ("burner", "hotplate", "element", "heater", "spout")
UNITS = ("degree", "degrees", "deg", "°")


def turn(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "turn", "turn on" and "turn off"."""
    clause, sense, angle_rad = _without_manner(resolver, clause)
    states = {STATES[word] for word in (clause.verb.meaning, *clause.adverbs) if word in STATES}
    if len(states) + bool(sense or angle_rad) > 1:
        raise Failure(Code.PHRASE, f"say one of on, off, or a way and an angle to {clause.verb.text} it")
    scene = resolver.scene
    latest = resolver.mentions.latest
    goals = []
    names = _turnable(resolver, clause)
    for name in names:
        knob = resolver.one_of(_knobs_of(resolver, name), ("knob", name), f"the knob of {name!r}")
        if states:
            goals.append(GoalPredicate(min(states), knob))
        elif name != knob:
            raise Failure(Code.PHRASE, f"cannot {clause.verb.text} {name!r} itself; say 'turn on' or 'turn off'")
        elif "means" in clause.links and latest and latest.subject == knob and not (sense or angle_rad):
            goals.append(latest)  # "switch it on by turning the knob"
        elif knob in resolver.mentions.worked:
            raise Failure(Code.PHRASE, f"cannot tell where {knob!r} will stand by then; say 'turn on' or 'turn off'")
        else:
            goals.append(_from_here(scene, knob, sense, angle_rad))
    resolver.mentions.emptied = names  # "it" is then the stove, and not its knob
    yield goals


def _turnable(resolver: ReferenceResolver, clause: Clause) -> list[str]:
    """The things that are named. Raises for one with no knob, since nothing else is turned."""
    for role in (TURNABLE, Role(lambda _, name: bool(_knobs_of(resolver, name)))):
        try:
            return parse_arguments(resolver, clause, role, ())[0][0].things
        except Failure as failure:
            if failure.error.code == Code.AMBIGUOUS:
                raise
    names = parse_arguments(resolver, clause, ANYTHING, ())[0][0].things
    verb = clause.verb.text
    if knobless := [name for name in names if not _knobs_of(resolver, name)]:
        raise Failure(Code.PHRASE, f"cannot {verb} {knobless[0]!r}: it {TURNABLE.lacks}", word=verb)
    return names


def _knobs_of(resolver: ReferenceResolver, name: str) -> list[str]:
    """An object's own knobs, or for a working part such as a burner those of the nearest whole that has any."""
    scene = resolver.scene
    wholes = scene.whole(name) if resolver.names.of[name].noun in WORKING_PARTS else [name]
    return next(filter(None, map(scene.controls, wholes)), [])


def _without_manner(resolver: ReferenceResolver, clause: Clause) -> tuple[Clause, int, float]:
    """The clause less its way and angle; the way, as +1 for anticlockwise or 0 if none is said; and the angle or 0."""
    senses = {SENSES[word] for word in clause.adverbs if word in SENSES}
    if len(clause.parts) != 1:
        return clause, _one_way(senses), 0.0
    group = clause.parts[0].group
    phrases = list(clause.parts[0].phrases)
    degrees = None
    last = phrases[-1] if phrases else None
    if last and last.relation in SENSES and not last.groups and last.text.startswith(("to the", "left", "right")):
        resolver.mark_used(last.text)
        senses.add(SENSES[phrases.pop().relation])
    amount = phrases[-1].groups[0] if phrases and phrases[-1].text.startswith("by ") and phrases[-1].groups else None
    words = group.names[0] if group and group.names else ()
    if amount and amount.count is not None and amount.names and amount.names[0][-1] in UNITS:
        resolver.mark_used(amount.names[0][-1])
        degrees = amount.count
        phrases.pop()
    elif group and len(words) > 2 and words[-1] in UNITS and words[-2].isdigit():
        resolver.mark_used(*words[-2:])
        degrees = int(words[-2])
        group = replace(group, names=(words[:-2],))
    if degrees == 0:
        raise Failure(Code.PHRASE, "a turn of 0 degrees is no turn; say by how much")
    return replace(clause, parts=[Part(group, tuple(phrases))]), _one_way(senses), math.radians(degrees or 0)


def _one_way(senses: set[int]) -> int:
    if len(senses) > 1:
        raise Failure(Code.PHRASE, "the command says to turn it both ways")
    return sum(senses)


def _from_here(scene: SceneGraph, knob: str, sense: int, angle_rad: float) -> GoalPredicate:
    """The goal of a relative turn. With no angle it ends at a stop. With no direction it goes from off toward on."""
    travel = scene.travel(knob)
    is_off = scene.state(knob) == "closed"
    assert travel
    if travel.joint.name not in scene.joints:
        raise Failure(Code.NOT_FOUND, f"{knob!r} has not been seen yet; say 'turn on' or 'turn off'")
    if not sense and not is_off:
        raise Failure(Code.PHRASE, f"{knob!r} can turn either way; say on, off, clockwise or anticlockwise")
    onward = not sense or sense == _sense_of_on(scene, knob)
    if angle_rad:
        now_rad = travel.at(scene.joints[travel.joint.name])
        return GoalPredicate("turned", knob, angle_rad=round(now_rad + (angle_rad if onward else -angle_rad), 4))
    if scene.state(knob) == ("open" if onward else "closed"):
        cause = f"{knob!r} is turned that way already; say by how many degrees, or the other way"
        raise Failure(Code.UNSATISFIED, cause, entity=knob)
    return GoalPredicate("turned_on" if onward else "turned_off", knob)


def _sense_of_on(scene: SceneGraph, knob: str) -> int:
    """+1 if it turns on anticlockwise, as seen from above or, for one on an upright face, from in front of that."""
    thing = scene[knob]
    travel = scene.travel(knob)
    assert travel
    axis = travel.sign * thing.pose.rotation @ np.array(travel.joint.axis)
    if abs(axis[2]) > 0.7:
        return 1 if axis[2] > 0 else -1
    parent = thing.info.parent
    outward = thing.center - scene[parent].center if parent else scene.base.position - thing.center
    return 1 if axis @ outward > 0 else -1
