"""Takes out of a clause the phrases that say how it is done: by which part, and round what."""

from dataclasses import replace

import numpy as np

from eisa.command.grounding.errors import cannot_honor
from eisa.command.grounding.parts import gripped_part, owners, without_part
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.parse.parser import Clause, Part
from eisa.geometry.parts import has_part, part_zones
from eisa.geometry.transform import norm
from eisa.scene_graph.goals import Constraint, GoalPredicate
from eisa.scene_graph.graph import SceneGraph

GRASPING = ("take", "put", "turn", "stack")  # the meanings of the verbs whose object is picked up


def without_grip(resolver: ReferenceResolver, clause: Clause) -> tuple[Clause, str]:
    """The clause less the part by which its object is to be held, and that part or ""."""
    if clause.verb.meaning not in (*GRASPING, "hang"):
        return clause, ""
    if len(clause.parts) != 1:
        _check_no_grip(resolver, clause)
        return clause, ""
    (argument,) = clause.parts
    if clause.verb.meaning == "hang":
        return _without_eye(resolver, clause), ""
    takes = clause.verb.meaning == "take"
    if takes and clause.verb.sense != "remove":  # to remove a handle is not to lift the mug
        whole, part = without_part(resolver, argument)
        if part:
            return replace(clause, parts=[whole]), part
    for phrase in argument.phrases:
        if part := gripped_part(resolver, argument, phrase, takes=takes):
            resolver.mark_used(part)
            rest = tuple(each for each in argument.phrases if each is not phrase)
            return replace(clause, parts=[Part(argument.group, rest)]), part
    return clause, ""


def _check_no_grip(resolver: ReferenceResolver, clause: Clause) -> None:
    """Raises `Failure` if one of several arguments has a part to be held by, which may be meant of the others too."""
    for argument in clause.parts:
        for phrase in argument.phrases:
            if gripped_part(resolver, argument, phrase, takes=clause.verb.meaning == "take"):
                why = f"a verb takes only one part to hold by; say {clause.verb.text!r} once for each thing"
                raise cannot_honor(phrase.text, why)


def _without_eye(resolver: ReferenceResolver, clause: Clause) -> Clause:
    """The clause less "by its handle", if that is the only thing by which its object could hang, as with a mug."""
    (argument,) = clause.parts
    said = [each for each in argument.phrases if gripped_part(resolver, argument, each, takes=True) == "handle"]
    things = [resolver.scene[name] for name in owners(resolver, argument)] if said else []
    if not things or not all(thing.hollow and has_part(thing.info, "handle") for thing in things):
        return clause
    resolver.mark_used("handle")
    return replace(clause, parts=[Part(argument.group, tuple(each for each in argument.phrases if each not in said))])


def grips(scene: SceneGraph, goals: list[GoalPredicate], part: str) -> list[Constraint]:
    """The constraints that hold the goals' objects by a part. Raises `Failure` for one that cannot be held so."""
    names = dict.fromkeys(goal.subject for goal in goals if goal.subject and part)
    for name in names:
        if name in scene.held or not scene[name].loose:
            why = "is in the hand already" if name in scene.held else "is not picked up"
            raise cannot_honor(part, f"{name!r} {why}; say it without that")
        part_zones(scene[name].info, part)
    return [Constraint("held_by", name, part) for name in names]


def without_obstacles(resolver: ReferenceResolver, clause: Clause) -> tuple[Clause, list[str]]:
    """The clause less "round the vase", and what it is to go round."""
    if len(clause.parts) != 1 or not _may_detour(resolver, clause):
        return clause, []
    (argument,) = clause.parts
    detours = [phrase for phrase in argument.phrases if phrase.relation == "around"]
    names = [name for phrase in detours for group in phrase.groups for name in resolver.things(group, ())]
    rest = tuple(phrase for phrase in argument.phrases if phrase not in detours)
    return replace(clause, parts=[Part(argument.group, rest)]), names


def _may_detour(resolver: ReferenceResolver, clause: Clause) -> bool:
    """Whether the clause pushes a loose object round something."""
    (argument,) = clause.parts
    detours = any(phrase.relation == "around" for phrase in argument.phrases)
    return detours and clause.verb.meaning in ("push", "pull") and bool(owners(resolver, argument))


def check_in_the_way(scene: SceneGraph, goals: list[GoalPredicate], obstacles: list[str]) -> None:
    """Raises `Failure` unless each obstacle stands in the straight way of each push, so that it must be gone round."""
    for goal, obstacle in ((goal, scene[name]) for goal in goals for name in obstacles):
        thing = scene[goal.subject]
        end = np.array(goal.point_m) if goal.point_m else scene[goal.region or goal.object].center
        way = (end - thing.center)[:2]
        offset = (obstacle.center - thing.center)[:2]
        share = offset @ way / max(way @ way, 1e-9)
        near = norm(offset - share * way) < thing.radius_m + obstacle.radius_m
        if not (goal.is_slid and 0 < share < 1 and near):
            raise cannot_honor("around", f"{obstacle.id!r} is not in the way; say 'without touching' it")
