"""The verbs that turn a knob or a lever: on, off, one way, or by an angle."""

import numpy as np

from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import ANYTHING, TURNABLE, Role
from eisa.command.parse.parser import Clause
from eisa.command.semantics.arguments import parse_arguments
from eisa.command.semantics.orientation import angle_of_turn_rad, way_of_turn
from eisa.command.semantics.tool_verbs import Readings
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import GoalPredicate
from eisa.scene_graph.graph import SceneGraph

STATES = dict.fromkeys(("on", "active", "turn_on"), "turned_on") | dict.fromkeys(
    ("off", "inactive", "turn_off"), "turned_off"
)
WORKING_PARTS = ("burner", "hotplate", "element", "heater", "spout")
NUDGE_RAD = np.radians(15)  # how far "a little" is
PAST_ON = 1.5  # of the angle from which a dial counts as on


def turn(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "turn", "turn on" and "turn off"."""
    clause, sense = way_of_turn(resolver, clause)
    angle_rad = angle_of_turn_rad(clause)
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
            goals.append(_from_here(scene, knob, sense, angle_rad or NUDGE_RAD * ("little" in clause.adverbs)))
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
    if not onward and is_off and (back := travel.reversed):  # a dial that turns both ways from off
        return GoalPredicate(
            "turned", knob, angle_rad=-round(min(PAST_ON * back.opening, (back.opening + (back.span or np.inf)) / 2), 4)
        )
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
