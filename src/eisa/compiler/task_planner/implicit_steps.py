"""The steps that nobody says: freeing a hand, uncovering a thing, opening the way to it, and putting a tool back."""

from collections.abc import Sequence

import numpy as np

from eisa.compiler.task_planner.constraints import Nogoods, PlanningConstraints
from eisa.compiler.task_planner.move_order import Standing
from eisa.compiler.task_planner.plan import TaskPlan
from eisa.compiler.task_planner.preconditions import gates, in_the_way
from eisa.compiler.task_planner.spots import Spots
from eisa.geometry.transform import Array
from eisa.isa.articulation import NEAR
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.areas import area_of
from eisa.scene_graph.goals import BESIDE, RESTING, Constraint, GoalPredicate, Intent
from eisa.scene_graph.graph import SceneGraph


class Handling:
    """It changes `layout` as it writes `script`. `wants` are the places that things are to have at this stage."""

    def __init__(self, layout: SceneGraph, means: PlanningConstraints, lessons: Nogoods, intent: Intent) -> None:
        self.layout = layout
        self.means = means
        self.lessons = lessons
        self.script = TaskPlan(layout, intent.constraints)
        self.spots = Spots(layout, means.mobile, lessons.shunned, means.zones)
        self.wants: dict[str, GoalPredicate] = {}
        self._named = {*layout.held, *(goal.subject for stage in intent.stages for goal in stage)}

    def use(self, tool: str, call: str, target: str, following: Sequence[GoalPredicate], /, **arguments: str) -> None:
        """It is put back where it stood, unless the `following` goals say where it goes."""
        layout = self.layout
        self.reachable(tool, gates(layout, layout[tool].container) | gates(layout, layout[target].container))
        before = layout[tool]
        self.script.pick(tool)
        self.script.call(call, tool, **arguments, target=target)
        if any(goal.subject == tool and goal.relation in (*RESTING, *BESIDE, "holding") for goal in following):
            return
        if place := before.container or before.support:
            bottom = np.array([*before.center[:2], before.low[2]]) if layout[place].wide else None
            self.script.move(GoalPredicate("inside" if before.container else "on", tool, place), bottom)

    def reachable(self, name: str, states: dict[str, str]) -> None:
        """So that a hand can take it now."""
        self.means.check_free(self.layout, name)
        for each in Standing(self.layout, {}, frozenset()).covering(name):
            self.set_aside(each, under=name)
        self.set_states(states)
        if name not in self.layout.held:
            self.free_hand()

    def set_states(self, states: dict[str, str], *, as_goals: bool = False) -> None:
        """To get at something, it is enough that a part looks closed."""
        layout = self.layout
        for part, state in sorted(states.items(), key=lambda each: each[1] == "open"):
            if not (self._is_at_end(part, state) if as_goals else layout.state(part) == state):
                self.means.check_allowed(part, state)
                self.means.check_free(layout, part)
                for each in in_the_way(layout, part) if state == "open" else ():
                    self.set_aside(each)
                self.free_hand()
                self.script.work(part, state)

    def free_hand(self, keep: Sequence[str] = ()) -> None:
        if len(self.layout.held) >= self.means.hands:
            self.set_aside(next(name for name in self.layout.held if name not in keep))

    def set_aside(self, name: str, *, off: str = "", under: str = "") -> None:
        layout = self.layout
        self.means.check_free(self.layout, name, under)
        self._check_may_set_aside(name)
        self.reachable(name, gates(layout, layout[name].container))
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
            if (point := self.spots.aside(name, surface.id, self.reserved())) is not None:
                self.script.move(GoalPredicate("on", name, surface.id), point)
                return
        raise Failure(Code.NO_FREE_SPOT, f"there is nowhere to set {name!r} aside", entity=name)

    def _is_at_end(self, part: str, state: str) -> bool:
        layout = self.layout
        travel = self.layout.travel(part)
        if not layout.is_at_end(part, state):
            return False
        if travel and travel.span and self.script.opens_fully(part, state):
            return travel.span - travel.at(layout.joints[travel.joint.name]) <= NEAR[travel.joint.kind]
        return True

    def _check_may_set_aside(self, name: str) -> None:
        constraints = self.script.constraints
        if Constraint("not_set_aside", name) in constraints:
            why = "the command says to hold or keep it; say 'pick up' or 'put' instead"
        elif Constraint("nothing_else") in constraints and name not in self._named:
            why = "the command says 'only'; leave that out, or say where this goes"
        else:
            return
        raise Failure(Code.FORBIDDEN, f"the goals need {name!r} set aside, but {why}", entity=name)

    def reserved(self) -> list[Array]:
        return [area.ideal for goal in self.wants.values() if (area := area_of(goal, self.layout))]
