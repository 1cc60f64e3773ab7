"""Tracks how far a program has come, and chooses the steps that must run, or run again, after a failure."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TYPE_CHECKING

from eisa.compiler.graph import Compilation
from eisa.compiler.start_state import Recovery
from eisa.isa.control import WorldView
from eisa.isa.events import Result, State
from eisa.isa.goals import RelationGoal
from eisa.isa.parameters import Exert, Wait
from eisa.isa.predicates import AllOf, Poured, Predicate
from eisa.isa.references import EntityRef
from eisa.isa.spatial import Placement

if TYPE_CHECKING:
    from eisa.scene_graph.graph import SceneGraph


@dataclass(eq=False)
class Activity:
    """The unit of recovery: an object's pick with its uses and its place, or the work of an empty hand on it.

    Its steps are given as their positions in the program.
    """

    object: str
    pick: int | None  # the call that picks it, if it is picked
    taking: list[int]  # up to and including the grasp, or the EXERT of an empty hand
    lifting: list[int] = field(default_factory=list)
    passing: list[int] = field(default_factory=list)  # of those, the ones that hand it over
    placing: list[int] = field(default_factory=list)  # the place, or all that follows the EXERT
    uses: list[list[int]] = field(default_factory=list)  # each call that works with the object in hand
    support: str | None = None

    @property
    def positions(self) -> list[int]:
        """All its steps but those of its uses."""
        return [*self.taking, *self.lifting, *self.placing]


def _activities(compilation: Compilation) -> Iterator[Activity]:
    """The activities of a program, in the order in which they begin."""
    steps = compilation.program_steps
    picks = dict[int, Activity]()
    for call, group in groupby(range(len(steps)), lambda position: steps[position].annotations.call):
        if call is None:
            continue
        own = list(group)
        at = {steps[position].name.removeprefix(f"call{call}."): index for index, position in enumerate(own)}
        transfer = compilation.context.transfers.get(call)
        if not transfer:
            if ends := [index + 1 for index, each in enumerate(own) if isinstance(steps[each].parameters, Exert)]:
                yield Activity(str(steps[own[ends[-1] - 1]].moved), None, own[: ends[-1]], placing=own[ends[-1] :])
        elif call == transfer.pick.index:
            support = transfer.goal.entity.id if isinstance(transfer.goal, RelationGoal) else None
            held = at["grasp"] + 1
            activity = picks[call] = Activity(transfer.object.id, call, own[:held], own[held:], support=support)
            if "give" in at:  # a hand-over picks and places in one call
                activity.lifting = own[held : at["carry"]]
                activity.passing = own[at["offer"] : at["give"] + 1]
                activity.placing = own[at["carry"] :]
            yield activity
        elif transfer.place and call == transfer.place.index:
            picks[transfer.pick.index].placing = own
        else:
            picks[transfer.pick.index].uses.append(own)


class Progress:
    """The state of each step of a program. Those that its first graph leaves out count as done."""

    def __init__(self, first: Compilation) -> None:
        self._steps = first.program_steps
        self._final = [step for step in first.steps if step.annotations.role == "final_check"]
        self._goals = first.context.names.goals(first.context.setup.program.cfg.goals)
        self._activities = list(_activities(first))
        self._done = {step.name for step in self._steps} - {step.name for step in first.steps}
        self._started = set(self._done)
        self._submitted = set[str]()
        self._baselines = dict[tuple[str, str], Placement]()

    def note(self, results: Mapping[str, Result]) -> None:
        """Takes the results of a graph, by the names that their steps have in the program."""
        self._submitted |= results.keys()
        self._started |= {name for name, result in results.items() if result.state is not State.CANCELLED}
        self._done -= results.keys()
        self._done |= {name for name, result in results.items() if result.state is State.SUCCEEDED}
        for step in self._steps:
            if step.annotations.role == "baseline" and step.name in results and step.name in self._done:
                for reading in results[step.name].readings:
                    if reading.field == "pose":
                        pose = Placement.model_validate(reading.value)
                        self._baselines.setdefault((step.name, reading.entity), pose)

    def latest(self) -> list[Activity]:
        """Each object's last activity that has begun, in the program's order."""
        return sorted({each.object: each for each in self._begun()}.values(), key=lambda activity: activity.taking)

    def has_ended(self, activity: Activity) -> bool:
        """Whether it has come to its last step, with the hand empty again."""
        return bool(activity.placing) and self._steps[activity.placing[-1]].name in self._started

    def expected(self, activity: Activity) -> Predicate | None:
        """What must hold of its object now. Of one that is finished with, a program with goals asks only those."""
        last = self._steps[activity.positions[-1]]
        final = next(each for each in reversed(self._activities) if each.object == activity.object)
        if not self._goals or activity is not final or last.name not in self._done:
            return last.success
        if own := [goal for goal in self._goals if next(goal.find(EntityRef), None) == EntityRef(id=activity.object)]:
            return AllOf(of=tuple(own))
        return last.success if activity.pick is None else None

    def is_pouring(self) -> bool:
        """Whether a pour is still being counted. Another plan would count afresh, and so forgive what was spilled."""
        pending = (step for step in (*self._steps, *self._final) if step.name not in self._done)
        return any(count.since in self._started for step in pending for count in step.find(Poured))

    def recovery(
        self, recovery: Recovery, displaced: Collection[str], world: WorldView, surface: str | None = None
    ) -> Recovery:
        """Fills in what a recovery runs: what has come undone, and all that has not succeeded.

        With a `surface`, what is in the hands is first put down there.
        """
        from eisa.scene_graph.graph import SceneGraph  # it needs scipy, which checking a program does without

        scene = SceneGraph.of(world)
        pending = self._pending()
        latest = self.latest()
        undone = self._undone(pending, displaced, scene.held, hands_free=True)
        set_aside = _in_the_way(undone, scene)
        if surface:
            in_hand = [activity for activity in latest if activity.object in scene.held]
            undone |= {activity.object: activity for activity in in_hand}
            set_aside = dict.fromkeys(in_hand, surface) | set_aside
        if not scene.held.keys() <= {activity.object for activity in set_aside}:
            undone = self._undone(pending, displaced, scene.held, hands_free=False)  # the final check finds the rest
            set_aside = {}
        wanted = pending | self._stale_checks(latest, undone)
        for activity in latest:
            if activity.pick is not None and activity.object in scene.held:
                wanted.difference_update(activity.taking)
                wanted.update(activity.placing, activity.passing if pending.intersection(activity.passing) else ())
            wanted.update(*(use for use in activity.uses if self._is_unfinished(use, pending)))
        wanted.update(*(activity.positions for activity in (*undone.values(), *self._ways_in(undone))))
        return replace(
            recovery,
            remaining=frozenset(self._steps[position].name for position in wanted),
            submitted=frozenset(self._submitted),
            baselines=self._baselines,
            set_aside={activity.pick: surface for activity, surface in set_aside.items() if activity.pick is not None},
        )

    def _begun(self) -> list[Activity]:
        return [activity for activity in self._activities if self._steps[activity.taking[0]].name in self._started]

    def _moves(self, position: int) -> bool:
        return self._steps[position].annotations.role == "action"

    def _pending(self) -> set[int]:
        pending = {position for position, step in enumerate(self._steps) if step.name not in self._done}
        for position in sorted(pending, reverse=True):  # a search that found its object has no steps left
            if self._steps[position].annotations.role == "search" and position + 1 not in pending:
                pending.remove(position)
        return pending

    def _undone(
        self, pending: set[int], displaced: Collection[str], held: Collection[str], *, hands_free: bool
    ) -> dict[str, Activity]:
        """The activities to run again from their start, by object. Those that had ended need `hands_free`."""
        undone: dict[str, Activity] = {}
        for activity in self.latest():
            name = activity.object
            if activity.pick is None:
                again = bool(pending.intersection(activity.taking)) or (hands_free and name in displaced)
            elif name in held:
                again = hands_free and activity.support in undone
            elif not activity.placing or any(map(self._moves, pending.intersection(activity.positions))):
                again = True
            else:
                again = hands_free and (name in displaced or activity.support in undone)
            if again:
                undone[name] = activity
        return undone

    def _is_unfinished(self, use: list[int], pending: set[int]) -> bool:
        """Whether a use runs again. Finished work does so if its check failed, but not if only the retreat did."""
        works = [position for position in use if isinstance(self._steps[position].parameters, Exert | Wait)]
        first = min(pending.intersection(use), default=None)
        return first is not None and (not works or first <= works[-1] or not self._moves(first))

    def _ways_in(self, undone: Mapping[str, Activity]) -> Iterator[Activity]:
        """The opening and shutting of each mechanism that was opened before an undone activity, and shut since."""
        works = [each for each in self._begun() if each.pick is None and self._steps[each.positions[-1]].success]
        for activity in undone.values():
            before = {work.object: work for work in works if work.taking < activity.taking}
            for work in works:
                if work.taking > activity.taking and work.object in before:
                    yield from (before[work.object], work)

    def _stale_checks(self, latest: Sequence[Activity], undone: Mapping[str, Activity]) -> set[int]:
        """The checks of objects that are moved again, unless the program has since changed their answer."""
        last_moved = {activity.object: activity.positions[-1] for activity in latest}
        last_moved |= {name: activity.positions[0] for name, activity in undone.items()}
        return {
            position
            for position, step in enumerate(self._steps)
            if step.annotations.role in ("post_policy", "validator")
            and not (about := {entity.id for entity in step.find(EntityRef)}).isdisjoint(undone)
            and all(last_moved.get(name, 0) < position for name in about)
        }


def _in_the_way(undone: Mapping[str, Activity], scene: "SceneGraph") -> dict[Activity, str]:
    """The undone objects to set aside first, with their surfaces: those held, then those on another, top down."""
    involved = {*undone, *(activity.support for activity in undone.values())}
    found = {}
    for name in sorted(undone, key=lambda name: (name not in scene.held, -len(scene.beneath(name)))):
        activity = undone[name]
        below = activity.support if name in scene.held else scene[name].support
        if activity.pick is None or not below or below not in involved:
            continue
        if name not in scene.held and (not scene[below].loose or scene[name].container == below):
            continue
        if surface := next((each for each in scene.beneath(below) if scene[each].wide and not scene[each].loose), None):
            found[activity] = surface
    return found
