"""Goal-directed rules, which write a script for each stage in turn."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eisa.compiler.task_planner.consistency import check_goals
from eisa.compiler.task_planner.constraints import Nogoods, PlanningConstraints
from eisa.compiler.task_planner.implicit_steps import Handling
from eisa.compiler.task_planner.move_order import Standing
from eisa.compiler.task_planner.plan import TaskPlan
from eisa.compiler.task_planner.preconditions import gates
from eisa.geometry.transform import norm
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.areas import area_of, holds, surface_beside
from eisa.scene_graph.goals import BESIDE, ENDS, EVENTS, PLACING, RESTING, STATES, GoalPredicate, Intent
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.posture import POSTURES, require_posture

CALLS_A_THING = 12  # past which the rules are going round in circles
SAME_SPOT_M = 0.003


def plan(intent: Intent, layout: SceneGraph, means: PlanningConstraints, lessons: Nogoods | None = None) -> TaskPlan:
    """Raises `Failure` for goals that contradict, or that need what must be left alone."""
    try:
        return _script(intent, layout, means, lessons or Nogoods())
    except Failure as failure:
        if failure.error.code != Code.NO_FREE_SPOT or not means.zones:
            raise
        _script(intent, layout, replace(means, zones=()), lessons or Nogoods())
        raise Failure(Code.NO_FREE_SPOT, f"{failure} outside the keep_out zones", **failure.error.details) from None


def _script(intent: Intent, layout: SceneGraph, means: PlanningConstraints, lessons: Nogoods) -> TaskPlan:
    for kind, name in intent.constraints:
        if kind in POSTURES:  # it may have toppled since the command was understood
            require_posture(layout[name], kind, kind)
    planner = _Planner(layout.copy(), replace(means, barred=intent.barred), lessons, intent)
    stages = list(zip(intent.stages, intent.standing(), strict=True))
    for stage, goals in stages:
        check_goals(stage, goals, layout, means.hands)
    for index, (stage, goals) in enumerate(stages):
        planner.script.stage = index
        planner.stage(stage, goals, next(iter(intent.stages[index + 1 :]), ()))
    return planner.script


class _Planner(Handling):
    def __init__(self, layout: SceneGraph, means: PlanningConstraints, lessons: Nogoods, intent: Intent) -> None:
        super().__init__(layout, means, lessons, intent)
        self._obstacles = list(lessons.obstacles)
        self._most = 0

    def stage(
        self, stage: Sequence[GoalPredicate], goals: Sequence[GoalPredicate], following: Sequence[GoalPredicate]
    ) -> None:
        layout = self.layout
        script = self.script
        self._most = len(script.entries) + CALLS_A_THING * (len(layout.things) + 1)
        for name in dict.fromkeys(name for goal in stage if goal.relation != "seen" for name in goal.entities):
            if not layout[name].seen:
                script.call("scan", name, target=name)
        while self._obstacles:
            self.set_aside(self._obstacles.pop())
        for event in (each for each in stage if each.relation in EVENTS):
            self._achieve(
                [each for each in goals if each.relation != "holding" or event.relation in ("at", "returned")]
            )
            self._do(event, following)
        self._achieve(goals)

    def _achieve(self, goals: Sequence[GoalPredicate]) -> None:
        layout = self.layout
        self.wants = {each.subject: each for each in goals if each.relation in PLACING and each.relation != "holding"}
        while self._step():
            pass
        for goal in sorted(
            (each for each in goals if each.relation == "holding"), key=lambda each: each.subject not in layout.held
        ):
            if goal.subject not in layout.held:
                self.reachable(goal.subject, gates(layout, layout[goal.subject].container))
        held = [each.subject for each in goals if each.relation == "holding"]
        states = {each.subject: ENDS[each.relation] for each in goals if each.relation in STATES}
        shut_in = [
            name
            for name in held
            if any(states.get(part, state) != state for part, state in gates(layout, layout[name].container).items())
        ]
        for name in shut_in:
            self.set_aside(name)
        self.set_states(states, as_goals=True)
        while self._step():  # what was cleared from a door's way goes back to its place
            self.set_states(states, as_goals=True)
        for name in held:
            if name not in layout.held:
                self.free_hand(held)
                self.script.pick(name)

    def _step(self) -> bool:
        layout = self.layout
        standing = Standing(layout, self.wants, self.lessons.cleared)
        if ready := list(standing.ready()):
            self._meet(
                min(
                    ready,
                    key=lambda goal: (
                        goal.subject not in layout.held,
                        sum(layout.state(part) != state for each in self._gates(goal) for part, state in each.items()),
                    ),
                )
            )
        elif name := standing.in_the_way():
            self.set_aside(name)
        elif stuck := [goal for name, goal in self.wants.items() if not standing.settled(name)]:
            raise Failure(Code.CONTRADICTION, f"no order of moves brings about {stuck[0]}", goals=[stuck[0].listed()])
        else:
            return False
        if len(self.script.entries) > self._most:
            raise Failure(
                Code.CONTRADICTION, f"the goals undo each other: {', '.join(map(str, list(self.wants.values())[:4]))}"
            )
        return True

    def _gates(self, goal: GoalPredicate) -> tuple[dict[str, str], dict[str, str]]:
        """At its source, and at its destination."""
        layout = self.layout
        there = (
            goal.object
            if goal.relation == "inside"
            else layout[goal.object].container
            if goal.object and goal.relation != "off"
            else None
        )
        return gates(layout, layout[goal.subject].container), gates(layout, there)

    def _meet(self, goal: GoalPredicate) -> None:
        layout = self.layout
        script = self.script
        name = goal.subject
        source, there = self._gates(goal)
        shut = any(layout.state(part) != state for part, state in there.items())
        if (
            goal.relation == "off"
            or any(there.get(part, state) != state for part, state in source.items())
            or (shut and name in layout.held and self.means.hands < 2)
        ):
            self.set_aside(name, off=goal.object if goal.relation == "off" else "")
            return
        self.reachable(name, source | there)
        if goal.relation == "pushed":
            self._push(goal)
            return
        if region := layout.regions.get(goal.region):  # whose spot the executor chooses
            script.move(GoalPredicate(region.relation, name, str(region.support), region=region.id))
            self.means.check_outside(layout, name, f"{goal} cannot be met: {region.id!r} is")
            return
        surface = (
            goal.object if goal.relation in RESTING else goal.surface or surface_beside(goal.object or name, layout)
        )
        if surface is None:
            raise Failure(Code.NO_FREE_SPOT, f"{goal} cannot be met: {goal.object or name!r} stands on nothing")
        rests = GoalPredicate(
            goal.relation
            if surface == goal.object
            else "inside"
            if layout[surface].hollow and not layout[surface].wide
            else "on",
            name,
            surface,
        )
        area = area_of(goal, layout)
        point = None
        if area or goal.relation in BESIDE:
            if (point := self.spots.meeting(goal, surface)) is None:
                self._make_room(goal, surface)
                return
        elif (
            goal.relation == "on"
            and layout[surface].seen
            and layout[name].seen
            and (layout.moving_parts(surface) or (layout[surface].wide and not self.means.mobile))
        ):
            point = self.spots.aside(name, surface, self.reserved())
        script.move(rests, point, goal.object if goal.relation in BESIDE else None)
        if goal.relation == "next_to" and not holds(goal, layout):
            cause = f"{goal} cannot be met: {goal.object!r} is too high above {surface!r}; say what to put it on"
            raise Failure(Code.NO_FREE_SPOT, cause, entity=name)
        if not layout[surface].wide:
            self.means.check_outside(layout, name, f"{goal} cannot be met: {surface!r} is")

    def _make_room(self, goal: GoalPredicate, surface: str) -> None:
        layout = self.layout
        movers = [
            name
            for name in layout.resting_on(surface)
            if name not in goal.entities
            and name not in self.means.spared
            and not (name in self.wants and holds(self.wants[name], layout))
        ]
        if (
            point := self.spots.meeting(
                goal, surface, [each for name in movers for each in (name, *layout.supported_objects(name))]
            )
        ) is None or not movers:
            raise Failure(
                Code.NO_FREE_SPOT, f"{goal} cannot be met: {surface!r} has no room there", entity=goal.subject
            )
        self.set_aside(min(movers, key=lambda name: norm((layout[name].center - point)[:2]) - layout[name].radius_m))

    def _push(self, goal: GoalPredicate) -> None:
        layout = self.layout
        script = self.script
        thing = self.layout[goal.subject]
        self.free_hand()
        point = thing.pose.position + np.array([*(goal.point_m - thing.center)[:2], 0])  # for its origin
        named = goal.object and norm((point - layout[goal.object].pose.position)[:2]) < SAME_SPOT_M
        target = goal.object if named else script.pose(point, thing.pose.quaternion_xyzw)
        script.call("push", thing.id, object=thing.id, target=target)
        script.shift(thing.id, point - layout[thing.id].pose.position)

    def _do(self, event: GoalPredicate, following: Sequence[GoalPredicate]) -> None:
        layout = self.layout
        script = self.script
        (relation, name, other) = event[:3]
        if relation == "seen":
            script.call("scan", name, **({"target": name} if name else {}))
        elif relation == "at":
            script.call("go", name, target=name)
        elif relation == "returned" and self.means.mobile:
            script.call("go", target=script.pose(np.array(event.point_m), layout.base.quaternion_xyzw))
        elif relation == "pressed":
            self.means.check_free(self.layout, name)
            self.free_hand()
            script.call("press", name, target=name)
        elif relation == "turned":
            self.means.check_free(self.layout, name)
            self.free_hand()
            script.call("turn", name, target=name, to=event.angle_rad)
        elif relation == "poured":
            if not layout.contents(name) and layout[name].seen:
                raise Failure(Code.UNSATISFIED, f"{name!r} holds nothing to pour", entity=name)
            self.use(name, "pour", other, following, object=name)
            for each in layout.contents(name):
                script.shift(each, layout[other].center - layout[each].center)
                layout.things[each] = replace(layout[each], support=other, container=other)
        elif relation == "wiped":
            for each in layout.resting_on(name) if not layout[name].wide else ():
                self.set_aside(each, off=name)
            self.use(other, "wipe", name, following, tool=other)
