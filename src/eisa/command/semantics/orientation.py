"""The words that turn a loose object: to a way up, by an angle, or so that a part of it faces some way."""

import math
from dataclasses import replace

import numpy as np

from eisa.command.grounding.errors import cannot_honor
from eisa.command.grounding.parts import owners, without_part
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import TURNABLE
from eisa.command.parse.parser import Clause, Part, Phrase
from eisa.geometry.parts import has_part
from eisa.geometry.posture import ALIKE, FLAT, LEVEL_RAD, POSTURES, standing_axes
from eisa.isa.errors import Code, Failure
from eisa.isa.orientation import Facing, Orientation
from eisa.isa.quantities import Angle
from eisa.isa.references import EntityRef
from eisa.scene_graph.goals import ORIENTABLE, PLACING, GoalPredicate
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.orientation import aim_of, has_heading, is_oriented
from eisa.scene_graph.posture import postures_of
from eisa.scene_graph.scene_object import SceneObject

ATTITUDES = {"stand": "standing", "standing": "standing", "lay": "lying", "lying": "lying", "inverted": "upside_down"}
SENSES = {"anticlockwise": 1, "left": 1, "clockwise": -1, "right": -1}
WAYS = {"me": "front", "us": "front", "up": "top", "down": "bottom"}
WAYS |= dict.fromkeys(("you", "yourself", "the robot"), "backward")
LEAST_TURN_DEG = 2
Steps = list[tuple[bool, list[GoalPredicate]]]


def way_of_turn(resolver: ReferenceResolver, clause: Clause) -> tuple[Clause, int]:
    """The clause less "to the left", and the way of its turn: +1 for anticlockwise, or 0 if none is said."""
    senses = {SENSES[word] for word in clause.adverbs if word in SENSES}
    phrases = clause.parts[0].phrases if len(clause.parts) == 1 else ()
    last = phrases[-1] if phrases else None
    if last and last.relation in SENSES and not last.groups and last.text.startswith(("to the", "left", "right")):
        resolver.mark_used(last.text)
        senses.add(SENSES[last.relation])
        clause = replace(clause, parts=[Part(clause.parts[0].group, phrases[:-1])])
    if len(senses) > 1:
        raise Failure(Code.PHRASE, "the command says to turn it both ways")
    return clause, sum(senses)


def angle_of_turn_rad(clause: Clause) -> float:
    """The angle that the clause gives, or 0. Raises `Failure` for an angle of nothing, and for two."""
    degrees = [float(word.sense) for word in clause.words if (word.kind, word.meaning) == ("MANNER", "angle")]
    if len(degrees) > 1:
        raise Failure(Code.PHRASE, "the command gives two angles; say one")
    if degrees == [0]:
        raise Failure(Code.PHRASE, "a turn of 0 degrees is no turn; say by how much")
    return math.radians(sum(degrees))


def turns_an_object(resolver: ReferenceResolver, clause: Clause) -> bool:
    """Whether "turn" or its like is said of a loose object as a whole, and not of a knob."""
    if clause.verb.meaning != "turn" or not clause.parts:
        return False
    argument = without_part(resolver, clause.parts[0])[0]
    if not {"on", "off", "active", "inactive"}.isdisjoint(clause.adverbs) or not owners(resolver, argument):
        return False
    tips = not {"over", *ATTITUDES}.isdisjoint(clause.adverbs) or any(map(_is_facing, argument.phrases))
    return tips or not (argument.group and resolver.possible(argument.group, (), TURNABLE))


class Turning:
    """What a clause says of how its objects are to be turned. `clause` is what is left of it."""

    def __init__(self, resolver: ReferenceResolver, clause: Clause) -> None:
        self._resolver = resolver
        self._said = clause
        self._turns = turns_an_object(resolver, clause)
        self._facing: Facing | None = None
        self._turn_rad = 0.0
        self._toward: Phrase | None = None
        self.clause = clause
        if len(clause.parts) == 1 and clause.verb.meaning in ("put", "turn", "take"):
            self._take_facing()
        if self._turns:
            self._take_turn()
            self.clause = replace(self.clause, verb=clause.verb._replace(meaning="put", sense="turn"))

    def applied(self, goal: GoalPredicate) -> GoalPredicate:
        """The goal with the orientation that is asked of its object. Raises `Failure` if that cannot be had."""
        is_taken_away = goal.relation == "off" and self._said.verb.meaning in ("take", "pull")
        if goal.relation not in ORIENTABLE or goal.means or is_taken_away:
            return goal
        resolver = self._resolver
        thing = resolver.scene[goal.subject]
        attitude = self._attitude(thing)
        if not (attitude or self._facing or self._turn_rad):
            return goal
        if attitude == "lying" and self._may_describe(goal.object):
            raise cannot_honor(self._said.adverbs["lying"], f"that may be said of {goal.object!r}; say 'lay'")
        if self._turn_rad and (attitude or self._facing):
            raise Failure(Code.PHRASE, "say one of an angle, and a way up or a way to face")
        start = {"start_xyzw": self._start(thing)} if self._turn_rad or attitude == "turned_over" else {}
        turn = Angle(self._turn_rad) if self._turn_rad else None
        orientation = Orientation(attitude=attitude or None, facing=self._faced(thing), turn=turn, **start)
        aim_of(thing.id, orientation, resolver.scene)
        is_as_asked = attitude in POSTURES and is_oriented(thing.id, Orientation(attitude=attitude), resolver.scene)
        if is_as_asked and attitude not in postures_of(thing) and thing.id not in resolver.mentions.turned:
            cause = f"{thing.id!r} has no way of {attitude} but the way that it rests now; say 'put'"
            raise Failure(Code.PHRASE, cause, entity=thing.id)
        return goal._replace(orientation=orientation)

    def _may_describe(self, place: str) -> bool:
        """Whether "on its side" follows a place that does lie so, as in "next to the can on its side"."""
        words = [word for word in self._said.words if word.kind == "PREP" or word.meaning == "lying"]
        follows = [word.kind for word in words[-2:]] == ["PREP", "PARTICLE"] and "side" in words[-1].text
        scene = self._resolver.scene
        return follows and bool(place) and scene[place].loose and postures_of(scene[place]) == ("lying",)

    def _take_facing(self) -> None:
        resolver = self._resolver
        (argument,) = self.clause.parts
        argument, named_part = without_part(resolver, argument) if self._turns else (argument, "")
        phrases = list(argument.phrases)
        if self._turns and phrases and (named_part or self.clause.verb.sense == "point"):
            phrases[-1] = _as_facing(phrases[-1], sideways=self.clause.verb.sense == "point")
        facings = [phrase for phrase in phrases if _is_facing(phrase)]
        if len(facings) != 1:
            if named_part or self.clause.verb.sense == "point":
                raise Failure(Code.PHRASE, "say where it is to point, as in 'toward the plate'")
            return
        (phrase,) = facings
        part, way, away = phrase.sense.split(",")
        if part and named_part:
            raise cannot_honor(part, f"{named_part!r} is to point that way too; name one part")
        where = {"direction": self._direction(way)} if way else {"toward": EntityRef(id="unknown")}
        self._facing = Facing(part=part or named_part or "front", away=bool(away), **where)
        self._toward = None if way else phrase
        resolver.mark_used(phrase.text if way else "")
        self.clause = replace(
            self.clause, parts=[Part(argument.group, tuple(each for each in phrases if each != phrase))]
        )

    def _direction(self, way: str) -> list[float]:
        side = self._resolver.side(WAYS.get(way, way).replace("your ", "own_"))
        return [round(float(each), 6) + 0.0 for each in self._resolver.scene.axis(side)]

    def _faced(self, thing: SceneObject) -> Facing | None:
        facing = self._facing
        if facing and facing.part == "front" and not has_part(thing.info, "front"):
            cause = f"no side of {thing.id!r} is known to be its front; say which part, as in 'with its handle facing'"
            raise Failure(Code.PHRASE, cause, entity=thing.id)
        if facing is None or self._toward is None:
            return facing
        (group,) = self._toward.groups
        found = self._resolver.things(group, (), besides=[thing.id])
        other = self._resolver.one_of(found, ("toward", group.at), repr(group.text))
        return facing.model_copy(update={"toward": EntityRef(id=other)})

    def _take_turn(self) -> None:
        verb = self.clause.verb.text
        self.clause, sense = way_of_turn(self._resolver, self.clause)
        angle_rad = angle_of_turn_rad(self.clause) or math.pi * ("around" in self.clause.adverbs)
        if angle_rad and not LEAST_TURN_DEG <= round(math.degrees(angle_rad), 6) <= 360 - LEAST_TURN_DEG:
            cause = f"a turn of an object is from {LEAST_TURN_DEG} to {360 - LEAST_TURN_DEG} degrees"
            raise Failure(Code.PHRASE, f"{cause}, and not {math.degrees(angle_rad):g}")
        self._turn_rad = angle_rad * (sense or 1)
        if not (angle_rad or self._facing or self._asked_attitudes()) or (sense and not angle_rad):
            remedy = "say by how many degrees, 'over', or which way a part of it is to face"
            raise Failure(Code.PHRASE, f"cannot tell how far to {verb} it; {remedy}", word=verb)

    def _asked_attitudes(self) -> set[str]:
        """An adverb is not taken to turn things that go to different places, since it may be meant of only one."""
        clause = self._said
        shared = not any(part.phrases for part in clause.parts[:-1])
        adverbs = {ATTITUDES[word] for word in clause.adverbs if word in ATTITUDES and shared}
        if self._turns and not adverbs and ("over" in clause.adverbs or clause.verb.sense == "flip"):
            return {"turned_over"}
        by_verb = {ATTITUDES[clause.verb.sense]} if clause.verb.sense in ATTITUDES else set()
        return adverbs if "upside_down" in adverbs else adverbs | by_verb

    def _attitude(self, thing: SceneObject) -> str:
        """The way up that it is to be given. None if it has that already, in which case a constraint keeps it."""
        attitudes = self._asked_attitudes()
        if len(attitudes) > 1:
            raise Failure(Code.PHRASE, "the command gives two ways up; say one")
        attitude = min(attitudes, default="")
        if attitude == "upside_down" and _has_no_top(thing):
            return "turned_over"
        is_kept = attitude in POSTURES and not self._facing and thing.id not in self._resolver.mentions.turned
        return "" if is_kept and attitude in postures_of(thing) else attitude

    def _start(self, thing: SceneObject) -> list[float]:
        """The rotation that a relative turn counts from."""
        resolver = self._resolver
        if thing.id in (*resolver.mentions.turned, *resolver.scene.held) or not thing.seen:
            cause = f"cannot tell how {thing.id!r} will rest by then, so no turn can count from that"
            raise Failure(Code.PHRASE, f"{cause}; say this in a command of its own", entity=thing.id)
        return [float(each) for each in thing.pose.quaternion_xyzw]


def _is_facing(phrase: Phrase) -> bool:
    return phrase.relation == "facing"


def _as_facing(phrase: Phrase, *, sideways: bool) -> Phrase:
    """Reads "toward the plate" or "away from me" as a way to face, and if `sideways` "to the left" too."""
    said = phrase.text.split()
    away = "away" * (said[0] == "away")
    aims = said[0] in ("toward", "towards") or bool(away) or (sideways and said[0] in ("at", "to"))
    if aims and said[-1] in ("me", "us", "you", "yourself", "robot"):
        return replace(phrase, relation="facing", sense=f",{'me' if said[-1] in ('me', 'us') else 'you'},{away}")
    if aims and phrase.groups and phrase.relation in ("to", "at", "away"):
        return replace(phrase, relation="facing", sense=f",,{away}")
    is_way = phrase.relation.removeprefix("own_") in ("left", "right", "front", "back", "forward", "backward")
    if is_way and not phrase.groups and (aims or (sideways and len(said) == 1)):
        return replace(phrase, relation="facing", sense=f",{phrase.relation},")
    return phrase


def _has_no_top(thing: SceneObject) -> bool:
    """Whether its top is only the side that is up now, as with a book that lies flat, or a can that stands."""
    if thing.hollow or not thing.seen:
        return False
    axes = standing_axes(thing.shape, thing.mass_offset_m)
    if "standing" in postures_of(thing):
        return len(axes) > 1
    *level_m, height_m = thing.high - thing.low
    thickness = height_m / min(*level_m, np.sort(thing.size_m)[1])
    ends_alike = (axes @ axes.T < -math.cos(LEVEL_RAD)).any()
    return "lying" in postures_of(thing) and bool(thickness < (1 / ALIKE if ends_alike else FLAT))


def with_lasting_orientations(steps: Steps, scene: SceneGraph) -> Steps:
    """The goals in their order, where an object that has been turned stays so when it is put elsewhere.

    A turn and the move just before or after it become one goal, unless "then" parts them and both can be verified.
    """
    result = [(waits, list(goals)) for waits, goals in steps]
    latest = dict[str, tuple[int, GoalPredicate]]()
    for index, (waits, goals) in enumerate(result):
        for at, goal in enumerate(goals):
            if goal.relation not in PLACING or goal.relation == "holding":
                continue
            before, earlier = latest.get(goal.subject, (index, None))
            if earlier and goal.relation in ORIENTABLE and not goal.means:
                goals[at] = goal._replace(orientation=goal.orientation or earlier.orientation)
                orientation = goals[at].orientation
                at_once = orientation and before == index - 1 and (not waits or orientation.turn is not None)
                if at_once and _is_part_of(earlier, goal, scene):
                    result[before][1].remove(earlier)
            elif earlier and earlier.orientation:
                goals[at] = _kept_turned(goal, earlier.orientation)
            latest[goal.subject] = index, goals[at]
    return result


def _kept_turned(goal: GoalPredicate, orientation: Orientation) -> GoalPredicate:
    """A push with the way up that it is to keep. Raises `Failure` for a move that may undo the turn."""
    if goal.is_slid and not has_heading(orientation):
        return goal._replace(orientation=orientation)
    cause = f"{goal} may undo the turn of {goal.subject!r} before it; say that in two commands"
    raise Failure(Code.PHRASE, cause, entity=goal.subject)


def _is_part_of(earlier: GoalPredicate, later: GoalPredicate, scene: SceneGraph) -> bool:
    """Whether one of the two only turns the object, and the other only moves it."""
    if later.orientation:
        return earlier == later._replace(orientation=None)
    thing = scene[earlier.subject]
    return earlier.object in (thing.container, thing.support) and not (
        earlier.side or earlier.region or earlier.point_m
    )
