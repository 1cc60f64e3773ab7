"""Goal-directed rules, which write a script for each stage in turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from eisa.compiler.planner.access import gates, in_the_way
from eisa.compiler.planner.consistency import check_goals
from eisa.compiler.planner.ordering import Standing
from eisa.compiler.planner.script import Script
from eisa.compiler.planner.spots import Spots
from eisa.geometry.transform import Array, norm
from eisa.geometry.zone import Zone
from eisa.isa.errors import Code, Failure
from eisa.layout.areas import area_of, holds, surface_beside
from eisa.layout.layout import Layout
from eisa.layout.objectives import BESIDE, EVENTS, PLACING, STATES, Intent, Objective

CALLS_A_THING = 12  # past which the rules are going round in circles


@dataclass(frozen=True)
class Means:
    """What the robot has, and what it must leave alone."""

    hands: int = 1
    mobile: bool = False
    spared: frozenset[str] = frozenset()
    zones: tuple[Zone, ...] = ()


@dataclass
class Lessons:
    """From plans that were refused: what to hand over, to set aside first and to clear, and spots to shun."""

    handed: frozenset[str] = frozenset()
    obstacles: tuple[str, ...] = ()
    cleared: frozenset[str] = frozenset()
    shunned: list[Array] = field(default_factory=list)


def plan(intent: Intent, layout: Layout, means: Means, lessons: Lessons | None = None, first_stage: int = 0) -> Script:
    """Raises `Failure` for goals that contradict, or that need what must be left alone."""
    planner = _Planner(layout.copy(), means, lessons or Lessons())
    stages = list(zip(intent.stages, intent.standing(), strict=True))
    for stage, goals in stages:
        check_goals(stage, goals, layout, means.hands)
    for index, (stage, goals) in enumerate(stages[first_stage:], first_stage):
        planner.script.stage = index
        planner.stage(stage, goals)
    if first_stage == len(stages):
        planner.stage((), stages[-1][1])
    return planner.script


class _Planner:
    def __init__(self, layout: Layout, means: Means, lessons: Lessons) -> None:
        self.layout, self.means, self.lessons = layout, means, lessons
        self.script, self.spots = (
            Script(layout, lessons.handed),
            Spots(layout, means.mobile, lessons.shunned, means.zones),
        )
        self._wants: dict[str, Objective] = {}
        self._obstacles, self._most = list(lessons.obstacles), 0

    def stage(self, stage: Sequence[Objective], goals: Sequence[Objective]) -> None:
        layout, script = self.layout, self.script
        self._most = len(script.entries) + CALLS_A_THING * (len(layout.things) + 1)
        for name in dict.fromkeys(name for goal in stage if goal.relation != "seen" for name in goal.entities):
            if not layout[name].seen:
                script.call("scan", name, target=name)
        while self._obstacles:
            self._set_aside(self._obstacles.pop())
        for event in (each for each in stage if each.relation in EVENTS):
            self._achieve(
                [each for each in goals if each.relation != "holding" or event.relation in ("at", "returned")]
            )
            self._do(event)
        self._achieve(goals)

    def _achieve(self, goals: Sequence[Objective]) -> None:
        layout = self.layout
        self._wants = {each.subject: each for each in goals if each.relation in PLACING and each.relation != "holding"}
        while self._step():
            pass
        for goal in sorted(
            (each for each in goals if each.relation == "holding"), key=lambda each: each.subject not in layout.held
        ):
            if goal.subject not in layout.held:
                self._reachable(goal.subject, gates(layout, layout[goal.subject].container))
        held = [each.subject for each in goals if each.relation == "holding"]
        states = {each.subject: each.relation for each in goals if each.relation in STATES}
        shut_in = [
            name
            for name in held
            if any(states.get(part, state) != state for part, state in gates(layout, layout[name].container).items())
        ]
        for name in shut_in:
            self._set_aside(name)
        self._set(states)
        for name in held:
            if name not in layout.held:
                self._free_hand(held)
                self.script.pick(name)

    def _step(self) -> bool:
        layout = self.layout
        standing = Standing(layout, self._wants, self.lessons.cleared)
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
            self._set_aside(name)
        elif stuck := [goal for name, goal in self._wants.items() if not standing.settled(name)]:
            raise Failure(Code.CONTRADICTION, f"no order of moves brings about {stuck[0]}", goals=[stuck[0].listed()])
        else:
            return False
        if len(self.script.entries) > self._most:
            raise Failure(
                Code.CONTRADICTION, f"the goals undo each other: {', '.join(map(str, list(self._wants.values())[:4]))}"
            )
        return True

    def _gates(self, goal: Objective) -> tuple[dict[str, str], dict[str, str]]:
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

    def _meet(self, goal: Objective) -> None:
        layout, script, name = self.layout, self.script, goal.subject
        source, there = self._gates(goal)
        shut = any(layout.state(part) != state for part, state in there.items())
        if (
            goal.relation == "off"
            or any(there.get(part, state) != state for part, state in source.items())
            or (shut and name in layout.held and self.means.hands < 2)
        ):
            self._set_aside(name, off=goal.object if goal.relation == "off" else "")
            return
        self._reachable(name, source | there)
        if goal.relation == "pushed":
            self._push(goal)
            return
        surface = (
            goal.object
            if goal.relation in ("on", "inside", "hanging_from")
            else surface_beside(goal.object or name, layout)
        )
        if surface is None:
            raise Failure(Code.NO_FREE_SPOT, f"{goal} cannot be met: {goal.object or name!r} stands on nothing")
        rests = Objective(
            goal.relation
            if surface == goal.object
            else "inside"
            if layout[surface].hollow and not layout[surface].wide
            else "on",
            name,
            surface,
        )
        area, point = area_of(goal, layout), None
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
            point = self.spots.aside(name, surface, self._reserved())
        script.move(rests, point, goal.object if goal.relation in BESIDE else None)

    def _make_room(self, goal: Objective, surface: str) -> None:
        layout = self.layout
        movers = [
            name
            for name in layout.resting_on(surface)
            if name not in goal.entities
            and name not in self.means.spared
            and not (name in self._wants and holds(self._wants[name], layout))
        ]
        if (
            point := self.spots.meeting(
                goal, surface, [each for name in movers for each in (name, *layout.riders(name))]
            )
        ) is None or not movers:
            raise Failure(
                Code.NO_FREE_SPOT, f"{goal} cannot be met: {surface!r} has no room there", entity=goal.subject
            )
        self._set_aside(min(movers, key=lambda name: norm((layout[name].center - point)[:2]) - layout[name].radius_m))

    def _push(self, goal: Objective) -> None:
        layout, script, thing = self.layout, self.script, self.layout[goal.subject]
        self._free_hand()
        point = np.array([*goal.point_m[:2], thing.pose.position[2]])
        script.call(
            "push", thing.id, object=thing.id, target=goal.object or script.pose(point, thing.pose.quaternion_xyzw)
        )
        script.shift(thing.id, point - layout[thing.id].pose.position)

    def _do(self, event: Objective) -> None:
        layout, script, (relation, name, other) = self.layout, self.script, event[:3]
        if relation == "seen":
            script.call("scan", name, **({"target": name} if name else {}))
        elif relation == "at":
            script.call("go", name, target=name)
        elif relation == "returned" and self.means.mobile:
            script.call("go", target=script.pose(np.array(event.point_m), layout.base.quaternion_xyzw))
        elif relation == "pressed":
            self._check_spared(name)
            self._free_hand()
            script.call("press", name, target=name)
        elif relation == "poured":
            if not layout.contents(name) and layout[name].seen:
                raise Failure(Code.UNSATISFIED, f"{name!r} holds nothing to pour", entity=name)
            self._use(name, "pour", other, object=name)
            for each in layout.contents(name):
                script.shift(each, layout[other].center - layout[each].center)
                layout.things[each] = replace(layout[each], support=other, container=other)
        elif relation == "wiped":
            for each in layout.resting_on(name) if not layout[name].wide else ():
                self._set_aside(each, off=name)
            self._use(other, "wipe", name, tool=other)

    def _use(self, tool: str, call: str, target: str, /, **arguments: str) -> None:
        """It is put back where it stood."""
        layout = self.layout
        self._reachable(tool, gates(layout, layout[tool].container) | gates(layout, layout[target].container))
        before = layout[tool]
        self.script.pick(tool)
        self.script.call(call, tool, **arguments, target=target)
        if place := before.container or before.support:
            bottom = np.array([*before.center[:2], before.low[2]]) if layout[place].wide else None
            self.script.move(Objective("inside" if before.container else "on", tool, place), bottom)

    def _reachable(self, name: str, states: dict[str, str]) -> None:
        """So that a hand can take it now."""
        self._check_spared(name)
        for each in Standing(self.layout, {}, frozenset()).covering(name):
            self._set_aside(each, under=name)
        self._set(states)
        if name not in self.layout.held:
            self._free_hand()

    def _set(self, states: dict[str, str]) -> None:
        layout = self.layout
        for part, state in sorted(states.items(), key=lambda each: each[1] == "open"):
            if layout.state(part) != state:
                self._check_spared(part)
                for each in in_the_way(layout, part) if state == "open" else ():
                    self._set_aside(each)
                self._free_hand()
                self.script.work(part, state)

    def _free_hand(self, keep: Sequence[str] = ()) -> None:
        if len(self.layout.held) >= self.means.hands:
            self._set_aside(next(name for name in self.layout.held if name not in keep))

    def _set_aside(self, name: str, *, off: str = "", under: str = "") -> None:
        layout = self.layout
        self._check_spared(name, under)
        self._reachable(name, gates(layout, layout[name].container))
        thing = layout[name]
        roomy = (
            each
            for each in layout.things.values()
            if each.wide and not each.loose and each.seen and not each.info.person
        )
        below = [
            each
            for each in roomy
            if each.id != off
            and not layout.moving_parts(each.id)
            and each.id not in self.means.spared
            and each.high[2] < thing.center[2] + 0.3
        ]
        for surface in sorted(below, key=lambda each: (round(thing.gap_m(each), 2), -each.high[2])):
            if (point := self.spots.aside(name, surface.id, self._reserved())) is not None:
                self.script.move(Objective("on", name, surface.id), point)
                return
        raise Failure(Code.NO_FREE_SPOT, f"there is nowhere to set {name!r} aside", entity=name)

    def _reserved(self) -> list[Array]:
        return [area.ideal for goal in self._wants.values() if (area := area_of(goal, self.layout))]

    def _check_spared(self, name: str, under: str = "") -> None:
        if name in self.means.spared:
            why = f", and it is on {under!r}" if under else ", and the goals need it moved"
            raise Failure(Code.FORBIDDEN, f"{name!r} is not to be touched{why}", entity=name)
        if (
            rider := next((each for each in self.layout.riders(name) if each in self.means.spared), None)
            if self.means.spared
            else None
        ):
            raise Failure(Code.FORBIDDEN, f"{rider!r} is not to be moved, and it is on or in {name!r}", entity=rider)
