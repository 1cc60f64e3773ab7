"""What a command has said so far, for its pronouns to go back to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from eisa.command.grounding.names import Names
from eisa.command.grounding.regions import own_region
from eisa.command.grounding.roles import HANDLED, LOOSE, Role
from eisa.command.parse.parser import Group
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import PLACING, RESTING, STATES, GoalPredicate
from eisa.scene_graph.graph import SceneGraph


@dataclass
class Mentions:
    """`recent` has the latest first. `sent` is the last goal for a thing's place, and `peers` its rivals in a choice.

    "One" stands for `noun`, which is that of the last thing handled, or for `place`, that of its destination.
    `emptied` are the things that the present clause names, where its goals are about what they hold. A goal is
    `unfinished` if it makes sense only on the way to another. `latest` is the last goal, whose side may be taken up.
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

    @property
    def put(self) -> dict[str, str]:
        """What each thing is to rest on or in."""
        return {name: goal.object for name, goal in self.sent.items() if goal.relation in RESTING}

    def borne_by(self, holder: str, layout: SceneGraph) -> list[str]:
        """What is in or on it by this point of the command."""
        there = [name for name in layout.contents(holder) or layout.resting_on(holder) if name not in self.sent]
        return there + [name for name, place in self.put.items() if place == holder]

    def note(self, objectives: list[GoalPredicate], layout: SceneGraph, names: Names) -> None:
        subjects = [*dict.fromkeys(each.subject for each in objectives if each.subject)]
        others = [*dict.fromkeys(each.object for each in objectives if each.object and each.object not in subjects)]
        if self.emptied:  # nobody named what comes out, so that is never "it"
            groups = [self.emptied, *([name] for name in (*others, *self.emptied)), subjects * (len(subjects) > 1)]
            subjects = self.emptied
            self.emptied = []
        else:
            together = len(subjects) == 1 or (len(others) == 1 and not layout[others[0]].hollow)
            loose = [name for name in others if layout[name].loose and together]
            places = [*_named_regions(objectives, layout), *others]
            groups = [subjects + loose, subjects, *([name] for name in (*places, *reversed(subjects)))]
        self.recent[:0] = filter(None, groups)
        for goal in (each for each in objectives if each.relation in PLACING):
            (self.in_hand.add if goal.relation == "holding" else self.in_hand.discard)(goal.subject)
            if goal.relation != "holding" or goal.subject not in self.sent:
                self.sent[goal.subject] = goal
        self.in_hand |= {each.object for each in objectives if each.relation == "wiped"}
        self.in_hand |= {each.subject for each in objectives if each.relation == "poured"}
        self.worked |= {goal.subject for goal in objectives if goal.relation in (*STATES, "turned")}
        self.latest = objectives[-1] if objectives else self.latest
        self.place = names.of[others[-1]].noun if others else self.place
        self.noun = names.of[subjects[-1]].noun if subjects else self.noun

    def antecedent(
        self, group: Group, role: Role, besides: Sequence[str], layout: SceneGraph, names: Names
    ) -> list[str]:
        """Of "it" or "them". Two for "it" are in doubt."""

        def fits(name: str) -> bool:
            return role.admits(layout, name) and name not in besides

        for said in (each for each in (*self.recent, list(layout.held)) if each and all(map(fits, each))):
            if len(said) > 1 and group.pronoun == "them":
                return said
            if len(said) == 1 and (group.pronoun == "it" or said[0] in names.plurals):
                rival = self._rival(said[0], role, layout) if group.pronoun == "it" else ""
                return [*said, rival] if rival and fits(rival) else said
        raise Failure(Code.UNKNOWN_NAME, f"nothing that was said before can be {group.text!r}; name it")

    def _rival(self, name: str, role: Role, layout: SceneGraph) -> str:
        """What is moved next may be the thing, its new holder or its tool. Anything else may be the place it left."""
        goal = self.sent.get(name)
        moves = role in (LOOSE, HANDLED)
        if self.latest and self.latest.subject == name and self.latest.relation in ("wiped", "poured"):
            goal = self.latest
        if not goal or not goal.object:
            return ""
        if moves:
            return goal.object * (goal.relation in (*RESTING, "wiped", "poured") and layout[goal.object].loose)
        return goal.object * (goal.relation in ("off", "poured"))


def _named_regions(objectives: list[GoalPredicate], layout: SceneGraph) -> list[str]:
    """Those that are places in their own right, and not just the inside or the top of the thing that was named."""
    placed = [goal for goal in objectives if goal.region and goal.relation in RESTING]
    return [goal.region for goal in placed if goal.region != own_region(layout, goal.object, goal.relation)]
