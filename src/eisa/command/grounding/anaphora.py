"""Anaphora resolution: what a command has mentioned so far, and which of it a pronoun refers to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from eisa.command.grounding.names import Names
from eisa.command.grounding.regions import own_region
from eisa.command.grounding.roles import HANDLED, LOOSE, Role
from eisa.command.parse.parser import NounGroup
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import PLACING, RESTING, SETTINGS, STATES, GoalPredicate
from eisa.scene_graph.graph import SceneGraph


@dataclass
class Mentions:
    """The discourse state. `recent` has the latest first, `sent` each object's last placement, `peers` its rivals.

    "One" stands for `noun`, which is that of the last thing handled, or for `place`, that of its destination. `emptied`
    are the things that the present clause names, where its goals are about what they hold. A goal is `unfinished` if it
    makes sense only on the way to another. `latest` is the last goal, whose side may be taken up.
    """

    recent: list[list[str]] = field(default_factory=list)
    sent: dict[str, GoalPredicate] = field(default_factory=dict)
    peers: dict[str, list[str]] = field(default_factory=dict)
    noun: str = ""
    place: str = ""
    emptied: list[str] = field(default_factory=list)
    in_hand: set[str] = field(default_factory=set)
    unfinished: set[GoalPredicate] = field(default_factory=set)
    latest: GoalPredicate | None = None
    worked: set[str] = field(default_factory=set)  # the mechanisms that have been given a goal
    passing: set[GoalPredicate] = field(default_factory=set)  # points of a way, which may not be its end
    turned: set[str] = field(default_factory=set)  # the objects that have been given an orientation

    @property
    def put(self) -> dict[str, str]:
        """The support or container that each object has been sent to."""
        return {name: goal.object for name, goal in self.sent.items() if goal.relation in RESTING}

    def contents_of(self, holder: str, scene: SceneGraph) -> list[str]:
        """The objects that are in or on `holder` by this point of the command."""
        there = [name for name in scene.contents(holder) or scene.resting_on(holder) if name not in self.sent]
        return there + [name for name, place in self.put.items() if place == holder]

    def note(self, goals: list[GoalPredicate], scene: SceneGraph, names: Names) -> None:
        """Records the goals of a clause, so that later clauses can refer to what they name."""
        subjects = [*dict.fromkeys(goal.subject for goal in goals if goal.subject)]
        others = [*dict.fromkeys(goal.object for goal in goals if goal.object and goal.object not in subjects)]
        if self.emptied:  # nobody named what comes out, so that is never "it"
            groups = [self.emptied, *([name] for name in (*others, *self.emptied)), subjects * (len(subjects) > 1)]
            subjects = self.emptied
            self.emptied = []
        else:
            together = len(subjects) == 1 or (len(others) == 1 and not scene[others[0]].hollow)
            loose = [name for name in others if scene[name].loose and together]
            places = [*_named_regions(goals, scene), *others]
            groups = [subjects + loose, subjects, *([name] for name in (*places, *reversed(subjects)))]
        self.recent[:0] = filter(None, groups)
        for goal in (goal for goal in goals if goal.relation in PLACING):
            (self.in_hand.add if goal.relation == "holding" else self.in_hand.discard)(goal.subject)
            if goal.relation != "holding" or goal.subject not in self.sent:
                self.sent[goal.subject] = goal
        self.in_hand |= {goal.object for goal in goals if goal.relation == "wiped"}
        self.in_hand |= {goal.subject for goal in goals if goal.relation == "poured"}
        self.worked |= {goal.subject for goal in goals if goal.relation in (*STATES, *SETTINGS)}
        self.turned |= {goal.subject for goal in goals if goal.orientation}
        self.latest = goals[-1] if goals else self.latest
        self.place = names.of[others[-1]].noun if others else self.place
        self.noun = names.of[subjects[-1]].noun if subjects else self.noun

    def antecedent(
        self, group: NounGroup, role: Role, besides: Sequence[str], scene: SceneGraph, names: Names
    ) -> list[str]:
        """The objects that "it" or "them" refers to. Two for "it" are an ambiguity."""

        def fits(name: str) -> bool:
            return role.admits(scene, name) and name not in besides

        for said in (each for each in (*self.recent, list(scene.held)) if each and all(map(fits, each))):
            if len(said) > 1 and group.pronoun == "them":
                return said
            if len(said) == 1 and (group.pronoun == "it" or said[0] in names.plurals):
                rival = self._rival(said[0], role, scene) if group.pronoun == "it" else ""
                return [*said, rival] if rival and fits(rival) else said
        raise Failure(Code.UNKNOWN_NAME, f"nothing that was said before can be {group.text!r}; name it")

    def _rival(self, name: str, role: Role, scene: SceneGraph) -> str:
        """A second antecedent of "it", or "": to be moved, the object's new support or tool; else the place it left."""
        goal = self.sent.get(name)
        if self.latest and self.latest.subject == name and self.latest.relation in ("wiped", "poured"):
            goal = self.latest
        if not goal or not goal.object:
            return ""
        if role in (LOOSE, HANDLED):
            return goal.object if goal.relation in (*RESTING, "wiped", "poured") and scene[goal.object].loose else ""
        return goal.object if goal.relation in ("off", "poured") else ""


def _named_regions(goals: list[GoalPredicate], scene: SceneGraph) -> list[str]:
    """The goals' regions that are places in their own right, and not just the inside or the top of an object."""
    placed = [goal for goal in goals if goal.region and goal.relation in RESTING]
    return [goal.region for goal in placed if goal.region != own_region(scene, goal.object, goal.relation)]
