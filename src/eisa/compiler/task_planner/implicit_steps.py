"""The steps that a command implies: freeing a hand, uncovering an object, opening its door, putting a tool back."""

from collections.abc import Sequence

import numpy as np

from eisa.compiler.task_planner.constraints import Nogoods, PlanningConstraints
from eisa.compiler.task_planner.move_order import MoveOrder
from eisa.compiler.task_planner.plan import TaskPlan
from eisa.compiler.task_planner.preconditions import access_states, in_the_way
from eisa.compiler.task_planner.spots import SpotSampler
from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.areas import area_of
from eisa.scene_graph.goals import BESIDE, RESTING, Constraint, GoalPredicate, Intent
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.scene_object import SceneObject


class ImplicitSteps:
    """Adds implied calls to a task plan, and keeps its scene up to date. `placing_goals` are this stage's."""

    def __init__(self, scene: SceneGraph, limits: PlanningConstraints, nogoods: Nogoods, intent: Intent) -> None:
        self.scene = scene
        self.limits = limits
        self.nogoods = nogoods
        wide = (Constraint("fully_open", part) for part in sorted(nogoods.opened_wide))
        self.task_plan = TaskPlan(scene, (*intent.constraints, *wide))
        self.spots = SpotSampler(scene, limits.mobile, nogoods.refused_points, limits.zones)
        self.placing_goals: dict[str, GoalPredicate] = {}
        self._named = {*scene.held, *(goal.subject for stage in intent.stages for goal in stage)}

    def use(
        self, tool: str, call: str, target: str, following: Sequence[GoalPredicate], /, **arguments: object
    ) -> None:
        """Picks a tool and uses it. It is then put back, unless the `following` goals say where it goes."""
        scene = self.scene
        self.reachable(tool, self.access_to(tool) | self.access_to(target))
        before = scene[tool]
        self.task_plan.pick(tool)
        self.task_plan.call(call, tool, **arguments, target=target)
        if any(goal.subject == tool and goal.relation in (*RESTING, *BESIDE, "holding") for goal in following):
            return
        self.put_back(before)

    def put_back(self, before: SceneObject) -> None:
        """Sets a held tool down where it was `before` its pick, unless it was in the hand then."""
        if place := before.container or before.support:
            bottom = np.array([*before.center[:2], before.low[2]]) if self.scene[place].wide else None
            self.task_plan.move(GoalPredicate("inside" if before.container else "on", before.id, place), bottom)

    def access_to(self, name: str) -> dict[str, str]:
        """The state that each mechanism must have for a hand to get to an entity."""
        return access_states(self.scene, self.scene[name].container)

    def reachable(self, name: str, states: dict[str, str], *, keep_hand: bool = False) -> None:
        """Makes an object ready to pick: uncovers it, sets the mechanisms in its way, and by default frees a hand."""
        self.limits.check_free(self.scene, name)
        for each in MoveOrder(self.scene, {}, frozenset()).covering(name):
            self.set_aside(each, under=name)
        self.set_states(states)
        if name not in self.scene.held and not keep_hand:
            self.free_hand()

    def set_states(self, states: dict[str, str], *, as_goals: bool = False) -> None:
        """Opens and closes mechanisms. Unless the states are goals, it is enough that a part looks closed."""
        scene = self.scene
        for part, state in sorted(states.items(), key=lambda each: each[1] == "open"):
            if not self._is_met(part, state, as_goals):
                self.limits.check_allowed(part, state)
                self.limits.check_free(scene, part)
                if state == "open":
                    for obstacle in in_the_way(scene, part):
                        self.set_aside(obstacle)
                self.free_hand()
                self.task_plan.work(part, state)

    def free_hand(self, keep: Sequence[str] = ()) -> None:
        """Sets a held object aside if every hand is full, but none that is to be kept."""
        if len(self.scene.held) >= self.limits.hands:
            self.set_aside(next(name for name in self.scene.held if name not in keep))

    def set_aside(self, name: str, *, off: str = "", under: str = "") -> None:
        """Moves an object to a free spot nearby, which is not on `off`. `under` is what it covers, for the error."""
        scene = self.scene
        self.limits.check_free(self.scene, name, under)
        self._check_may_set_aside(name)
        self.reachable(name, self.access_to(name))
        thing = scene[name]
        roomy = (other for other in scene.things.values() if other.wide and other.seen and not other.loose)
        allowed = (other for other in roomy if other.id not in (off, *self.limits.protected, *scene.people))
        below = [
            other for other in allowed if not scene.moving_parts(other.id) and other.high[2] < thing.center[2] + 0.3
        ]
        for surface in sorted(below, key=lambda each: (round(thing.gap_m(each), 2), -each.high[2])):
            if (point := self.spots.aside(name, surface.id, self.reserved())) is not None:
                self.task_plan.move(GoalPredicate("on", name, surface.id), point)
                return
        raise Failure(Code.NO_FREE_SPOT, f"there is nowhere to set {name!r} aside", entity=name)

    def repack(self, name: str) -> None:
        """Puts an object into its container anew. The compiler has it leave room for those that come after it."""
        container = self.scene[name].support
        assert container
        self._check_may_set_aside(name)
        self.reachable(name, self.access_to(name))
        self.task_plan.move(GoalPredicate("inside", name, container))

    def _is_met(self, part: str, state: str, as_goal: bool) -> bool:
        scene = self.scene
        if self.task_plan.opens_fully(part, state) and not scene.is_wide_open(part):
            return False
        return scene.is_at_end(part, state) if as_goal else scene.state(part) == state

    def _check_may_set_aside(self, name: str) -> None:
        constraints = self.task_plan.constraints
        if Constraint("not_set_aside", name) in constraints:
            why = "the command says to hold or keep it; say 'pick up' or 'put' instead"
        elif Constraint("nothing_else") in constraints and name not in self._named:
            why = "the command says 'only'; leave that out, or say where this goes"
        else:
            return
        raise Failure(Code.FORBIDDEN, f"the goals need {name!r} set aside, but {why}", entity=name)

    def reserved(self) -> list[Array]:
        """The points that this stage's goals will need, and those at which the hand was short of room."""
        scene = self.scene
        areas = [area.ideal for goal in self.placing_goals.values() if (area := area_of(goal, scene))]
        blocked = (scene[name] for name in dict.fromkeys(self.nogoods.blocked) if name in scene.things)
        return areas + [thing.center for thing in blocked if not thing.wide]
