"""Writes a task plan as a program, which holds all that shapes its run."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from eisa.compiler.steps import given
from eisa.compiler.task_planner.constraints import PlanningConstraints
from eisa.compiler.task_planner.plan import PlannedCall, TaskPlan
from eisa.geometry.transform import xyzw_from_matrix
from eisa.isa.errors import Code, Failure
from eisa.isa.grasp import GraspConstraints
from eisa.isa.joints import LATCHED
from eisa.isa.predicates import Grasped, PoseIn, Predicate, Relation
from eisa.isa.quantities import Length
from eisa.isa.references import BOTH_HANDS_SELECTOR, EntityRef
from eisa.isa.spatial import ENTITY_ORIGIN, WORLD, Box, Position, Region3D
from eisa.scene_graph.areas import NEXT_TO_M, area_of, holds
from eisa.scene_graph.goals import ENDS, EVENTS, RESTING, SETTINGS, Constraint, GoalPredicate, Intent
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.orientation import oriented_claim

RESTORING = -1  # the stage of the calls that restore the goals which hold at the start


def restoring_entries(
    task_plan: TaskPlan, intent: Intent, scene: SceneGraph, limits: PlanningConstraints
) -> list[PlannedCall]:
    """The calls that would put back each object that rests where its goal wants it, and that the plan never moves."""
    handled = {entry.subject for entry in task_plan.entries} | limits.protected
    goals = [goal for goal in intent.goals if goal.relation in ("on", "inside") and goal.subject not in handled]
    restoring = TaskPlan(scene.copy(), task_plan.constraints, RESTORING)
    for goal in sorted(goals, key=lambda goal: len(scene.beneath(goal.subject))):
        if scene[goal.subject].loose and holds(goal, scene) and not area_of(goal, scene) and not goal.region:
            restoring.move(goal)
    return restoring.entries


def program_of(task_plan: TaskPlan, intent: Intent, limits: PlanningConstraints, **header: Any) -> dict[str, Any]:
    """A program with a segment for each stage, as plain data. `header` has its first keys.

    Raises `Failure` for a goal that no predicate would verify.
    """
    segments = []
    for stage, entries in groupby(task_plan.entries, lambda entry: entry.stage):
        steps = {"kind": "sequence", "items": [{"kind": "invoke", "call": entry.call} for entry in entries]}
        if stage == RESTORING:
            segments.append({"kind": "segment", "name": "what holds already", "recovery_only": True, "steps": steps})
        else:
            name = ", ".join(map(str, intent.stages[stage]))[:200].strip()
            segments.append({"kind": "segment", "name": name, "steps": steps})
    lasting = [goal for goal in intent.goals if goal.relation not in EVENTS or goal.relation in SETTINGS]
    claims = {goal: list(_claims(goal, task_plan)) for goal in lasting}
    if unverified := next((goal for goal in lasting if not claims[goal]), None):
        cause = f"nothing could verify {unverified}, since {unverified.subject!r} is not seen to rest on anything"
        raise Failure(Code.UNSATISFIED, f"{cause}; say where it is to go", entity=unverified.subject)
    protected = {part for name in intent.untouched for part in task_plan.scene.manifest.subtree(name)}
    return {
        **given(
            **header,
            max_speed=intent.max_speed_m_s,
            protected=list(intent.untouched) or None,
            unmoved=sorted((limits.protected - protected) | _left_as_they_are(task_plan, intent)) or None,
            may_set_aside=(bool(segments) and Constraint("nothing_else") not in intent.constraints) or None,
            targets=task_plan.targets or None,
        ),
        "program": {"kind": "sequence", "items": segments} if segments else None,
        **given(goals=[claim.to_wire(brief=True) for goal in lasting for claim in claims[goal]] or None),
    }


def _left_as_they_are(task_plan: TaskPlan, intent: Intent) -> set[str]:
    """The mechanisms that no call may work of itself: those that are barred, and latches that are to stay closed."""
    handled = {entry.subject for entry in task_plan.entries}
    closed = {goal.subject for goal in intent.goals if ENDS.get(goal.relation) == "closed"} - handled
    return {goal.subject for goal in intent.barred} | {name for name in closed if task_plan.scene.barred_by(name)}


def program_id_of(sentence: str) -> str:
    """An id made of a sentence's first words."""
    return "_".join(re.findall(r"\w+", sentence.casefold())[:6])[:60] or "command"


def _relation_claims(goal: GoalPredicate, task_plan: TaskPlan) -> Iterator[Predicate]:
    """What verifies a mechanism's position, or what holds or bears an object."""
    scene = task_plan.scene
    subject = EntityRef(id=goal.subject)
    thing = scene[goal.subject]
    if (travel := scene.travel(goal.subject)) and goal.relation == "turned":
        yield travel.near(goal.angle_rad)
    elif travel and goal.relation == "struck":
        yield travel.near(travel.span or 0)
    elif travel and goal.relation == "set":
        yield travel.is_in(goal.state) if goal.state else travel.near(goal.share * (travel.span or 0))
    elif travel and travel.span and task_plan.opens_fully(goal.subject, ENDS[goal.relation]):
        yield travel.near(travel.span)
    elif travel:
        yield travel.opened() if ENDS[goal.relation] == "open" else travel.shut()
    elif goal.relation == "holding":
        part = task_plan.grip(goal.subject)
        hands = BOTH_HANDS_SELECTOR if Constraint("both_hands", goal.subject) in task_plan.constraints else None
        yield Grasped(object=subject, **given(resource=hands, constraints=part and GraspConstraints(part=part)))
    elif region := scene.regions.get(goal.region):
        yield Relation(subject=subject, relation=region.relation, object=EntityRef(id=region.support), region=region.id)
    elif goal.relation in RESTING:
        yield Relation(subject=subject, relation=goal.relation, object=EntityRef(id=goal.object))
    elif thing.support:
        yield Relation(subject=subject, relation="on", object=EntityRef(id=thing.support))


def _claims(goal: GoalPredicate, task_plan: TaskPlan) -> Iterator[Predicate]:
    scene = task_plan.scene  # as the plan should leave it
    subject = EntityRef(id=goal.subject)
    thing = scene[goal.subject]
    yield from _relation_claims(goal, task_plan)
    for door in scene.barred_by(goal.subject) if goal.state == LATCHED else ():
        yield from _relation_claims(GoalPredicate("closed", door), task_plan)
    if goal.orientation:
        yield oriented_claim(goal.subject, goal.orientation)
    if goal.relation == "next_to":
        yield Relation(subject=subject, relation="near", object=EntityRef(id=goal.object), distance=Length(NEXT_TO_M))
    if area := area_of(goal, scene):
        pose = area.zone.pose
        origin = scene[area.reference].pose.position if area.reference else 0
        box = Box(
            center=Position.of(pose.position - origin),
            size=Position.of(2 * area.zone.half_size_m),
            quaternion_xyzw=xyzw_from_matrix(pose.rotation),
        )
        yield PoseIn(
            subject=subject,
            point_m=thing.pose.inverse().apply(thing.center).round(6).tolist(),
            region=Region3D(frame=ENTITY_ORIGIN + area.reference if area.reference else WORLD, value=box),
        )
