"""Chooses which object to move next: to its final place if one can go there, and else one out of the way."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from eisa.compiler.task_planner.consistency import has_room
from eisa.scene_graph.areas import holds
from eisa.scene_graph.goals import GoalPredicate
from eisa.scene_graph.graph import SceneGraph


class MoveOrder:
    """Compares a scene with each object's goal. The `cleared` supports are to bear nothing else."""

    def __init__(self, scene: SceneGraph, placing_goals: Mapping[str, GoalPredicate], cleared: frozenset[str]) -> None:
        self._scene = scene
        self._goals = placing_goals
        self._above: dict[str | None, list[str]] = defaultdict(list)
        for thing in (each for each in scene.things.values() if each.loose):
            self._above[thing.support].append(thing.id)
        self._coming: dict[str, list[str]] = defaultdict(list)
        for goal in (each for each in placing_goals.values() if each.relation in ("on", "inside")):
            self._coming[goal.object].append(goal.subject)
        self._cleared = cleared
        self._settled = dict[str, bool]()

    def settled(self, name: str) -> bool:
        """Whether an object never has to move. What is in a container may move along with it."""
        if name not in self._settled:
            self._settled[name] = True
            thing = self._scene[name]
            goal = self._goals.get(name)
            anchors = [*(goal.entities[1:] if goal and goal.relation not in ("inside", "off") else ())]
            anchors += [thing.support] if thing.support and thing.support != thing.container else []
            anchors += [thing.info.parent] if thing.info.parent else []
            stays = holds(goal, self._scene) if goal else not (thing.loose and self._crowds(name))
            self._settled[name] = stays and all(map(self.settled, anchors))
        return self._settled[name]

    def covering(self, name: str) -> list[str]:
        """The objects that stand on an entity, or on its rim as a lid does."""
        return [each for each in self._above[name] if self._scene[each].container != name]

    def ready(self) -> Iterator[GoalPredicate]:
        """The goals whose objects can go to their final places now."""
        for name, goal in self._goals.items():
            if not self.settled(name) and not self.covering(name) and not self._lids(name):
                anchors = goal.entities[1:] if goal.relation != "off" else []
                if all(map(self.settled, anchors)) and not self._occupants(goal) and not self._is_early(goal):
                    yield goal

    def in_the_way(self) -> str | None:
        """The object to set aside next. One that must be set aside whatever the order comes first."""
        scene = self._scene
        stuck = [name for name in self._goals if not self.settled(name)]
        under = list[str]()
        for name in stuck:
            under += (*self._lids(name), *self._occupants(self._goals[name]), *self.covering(name))
        loose = (name for name, thing in scene.things.items() if thing.loose)
        under += [name for name in loose if name not in self._goals and not self.settled(name)]
        tops = []
        for name in dict.fromkeys(under):
            while above := self.covering(name):
                name = above[0]
            tops.append(name)
        return min(tops, key=lambda name: name in self._goals and not self._above_its_own_base(name), default=None)

    def _is_early(self, goal: GoalPredicate) -> bool:
        """Whether it would cover a container that something has yet to enter or leave."""
        if goal.relation != "covering":
            return False
        passing = (*self._coming[goal.object], *self._scene.contents(goal.object))
        return not all(self.settled(name) for name in passing if name != goal.subject)

    def _above_its_own_base(self, name: str) -> bool:
        below = set(self._scene.beneath(name))
        chain = [name]
        while (goal := self._goals.get(chain[-1])) and goal.relation == "on":
            chain.append(goal.object)
        return any(each in below and self._scene[each].loose for each in chain[1:])

    def _crowds(self, name: str) -> bool:
        support = self._scene[name].support
        if not support:
            return False
        cleared = support in self._cleared
        coming = (other for other in self._coming.get(support, ()) if cleared or self._goals[other].relation == "on")
        waiting = [other for other in coming if self._scene[other].support != support]
        return bool(waiting) and (cleared or not has_room(self._scene, support, [*waiting, *self._above[support]]))

    def _lids(self, name: str) -> list[str]:
        return self._on_rim(self._scene[name].container)

    def _on_rim(self, container: str | None) -> list[str]:
        return self.covering(container) if container and not self._scene.moving_parts(container) else []

    def _occupants(self, goal: GoalPredicate) -> list[str]:
        if goal.relation == "covering":
            return [name for name in self._on_rim(goal.object) if name != goal.subject]
        if goal.relation not in ("on", "inside"):
            return []
        there = [each for each in self._above[goal.object] if each != goal.subject]
        full = goal.object in self._cleared or (
            goal.relation == "on" and not has_room(self._scene, goal.object, [goal.subject, *there])
        )
        lids = self._on_rim(goal.object) if goal.relation == "inside" else []
        unsettled = [name for name in there if full and not self.settled(name)]
        return [*unsettled, *(lid for lid in lids if lid != goal.subject)]
