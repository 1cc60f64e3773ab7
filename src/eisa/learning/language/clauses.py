"""A goal as an imperative clause."""

import math
import re
from collections.abc import Sequence
from random import Random

from eisa.command.vocabulary import PEGS
from eisa.geometry.posture import POSTURES
from eisa.learning.language.descriptions import Describer, Description
from eisa.learning.language.destinations import place_slots, reference_of
from eisa.learning.language.meaning import Meaning
from eisa.learning.language.nouns import plural
from eisa.learning.language.templates import TEMPLATES, Unsayable, fill, listing
from eisa.scene_graph.areas import holds
from eisa.scene_graph.goals import BESIDE, Constraint, GoalPredicate

PUTTING = ("on", "inside", *BESIDE)
WAYS = {"left": "to the left", "right": "to the right", "forward": "forward", "backward": "backward"}
PRONOUN_SHARE = 0.75  # of the clauses in which "it" would be clear
ONE_SHARE = 0.35  # of those in which "the blue one" would
SIMPLE = re.compile(r"^\S+ {a}(?!.*{it})")  # a template whose subject may be a pronoun, or a list


class ClauseWriter:
    """Writes the clauses of one wording, in their order. An object has the same description throughout."""

    def __init__(self, meaning: Meaning, describer: Describer, random: Random) -> None:
        self._meaning = meaning
        self._describer = describer
        self._scene = describer.scene
        self._random = random
        self._described: dict[str, Description] = {}
        self._previous: list[GoalPredicate] = []
        self._moved = set[str]()

    def noun_phrase(self, name: str) -> str:
        """The words for an entity."""
        return self._description(name).text

    def clause(self, goals: Sequence[GoalPredicate]) -> str:
        """The clause of a goal, or of several that differ only in their subjects."""
        key = self.key(goals[0])
        slots = self.slots(goals)
        templates: list[str] = TEMPLATES["goal"].get(key, [])
        is_one_of_many = len(self._meaning.goals) > 2 and self._random.random() < 0.7
        if slots["a"] in ("it", "them") or len(goals) > 1 or is_one_of_many:
            templates = [each for each in templates if SIMPLE.match(each)] or templates
        if slots.get("b") == "it":
            templates = [each for each in templates if "{it}" not in each and "{source}" not in each]
        text = fill(templates, slots, self._random)
        self._previous = list(goals)
        self._moved |= {goal.subject for goal in goals}
        return text

    def key(self, goal: GoalPredicate) -> str:
        """The key of the goal's templates."""
        if goal.point_m and goal.relation != "pushed":
            raise Unsayable
        if goal.relation in PUTTING and not goal.means:
            return self._putting_key(goal)
        if goal.is_slid:
            return (
                f"{goal.means or 'pushed'}_with" if goal.tool else "pushed" if self._has_place(goal) else "pushed_aside"
            )
        if goal.orientation or not goal.subject or (goal.relation == "holding" and goal.object):
            raise Unsayable
        if Constraint("fully_open", goal.subject) in self._meaning.intent.constraints:
            return "fully_open"
        if goal.relation == "inserted_into" and self._describer.names.of[goal.object].noun in PEGS:
            return "inserted_over"
        of_its_kind = f"{goal.relation}_{self._scene[goal.subject].info.kind}"
        return of_its_kind if of_its_kind in TEMPLATES["goal"] else goal.relation

    def slots(self, goals: Sequence[GoalPredicate]) -> dict[str, str]:
        """What the templates of these goals may name."""
        goal = goals[0]
        slots = {
            "a": self._subjects(goals),
            "it": self._description(goal.subject).pronoun,
            "way": WAYS.get(goal.side, ""),
        }
        if reference := reference_of(goal, self._describer):
            slots["b"] = self._reference(goal, reference, slots["a"])
            slots["away"] = f"{'out of' if self._scene.is_within(goal.subject, reference) else 'off'} {slots['b']}"
        if goal.relation == "between":
            slots["c"] = self.noun_phrase(goal.other)
        if goal.tool:
            slots["tool"] = self.noun_phrase(goal.tool)
        if self._has_place(goal):
            slots |= place_slots(goal, self._describer, slots, self._random)
        if goal.relation == "wiped" and goal.side:
            slots["a"] = f"the {self._random.choice(('middle', 'center'))} of {slots['a']}"
        if goal.orientation and (turn_rad := goal.orientation.turn):
            slots["angle"] = f"{abs(math.degrees(turn_rad)):.0f} degrees {'counter' * (turn_rad > 0)}clockwise"
        slots["part"] = next((each.part for each in self._constraints(goal) if each.part), "").replace("_", " ")
        return slots | {"source": self._source(goal, reference)}

    def _putting_key(self, goal: GoalPredicate) -> str:
        scene = self._scene
        thing = scene[goal.subject]
        kinds = [each.kind for each in self._constraints(goal) if each.kind in (*POSTURES, "held_by", "may_fall")]
        stays = thing.seen and not goal.side and not goal.region and goal.object == (thing.container or thing.support)
        if turned := goal.orientation:
            if turned.facing or "held_by" in kinds:
                raise Unsayable
            return (turned.attitude or "rotated") + "_there" * (stays and goal.subject not in self._moved)
        if kinds:
            return kinds[0] if len(kinds) == 1 else ""
        if stays and holds(goal, scene) and any(goal.subject in each.entities for each in self._previous):
            return "put_back"
        names = self._describer.names.of
        alike = goal.relation == "on" and names[goal.subject].noun == names[goal.object].noun
        return "stack" if alike else "put"

    def _constraints(self, goal: GoalPredicate) -> list[Constraint]:
        return [each for each in self._meaning.intent.constraints if each.subject == goal.subject]

    @staticmethod
    def _has_place(goal: GoalPredicate) -> bool:
        return goal.relation in PUTTING or (goal.is_slid and bool(goal.object or goal.other or goal.region))

    def _description(self, name: str) -> Description:
        if name not in self._described:
            lasting = len(self._meaning.goals) > 1
            self._described[name] = self._describer.describe(name, self._random, lasting=lasting)
        return self._described[name]

    def _subjects(self, goals: Sequence[GoalPredicate]) -> str:
        goal = goals[0]
        if len(goals) > 1:
            others = {each.subject for each in goals[1:]}
            for head in self._describer.heads(goal.subject):
                if set(head.rivals) == others and all(
                    head[:2] in (each[:2] for each in self._describer.heads(name)) for name in others
                ):
                    return f"{'both' if len(goals) == 2 else 'all the'} {plural(str(head))}"
            return listing([self.noun_phrase(each.subject) for each in goals])
        if goal.relation in ("turned_on", "turned_off"):
            return self.noun_phrase(self._describer.appliance(goal.subject))
        is_closed_after = goal.relation == "closed" and {each.object for each in self._previous} == {goal.subject}
        return self._or_pronoun(goal.subject, is_clear=is_closed_after or self._was_all_about(goal.subject))

    def _reference(self, goal: GoalPredicate, name: str, subject: str) -> str:
        if self._was_all_about(name) and goal.relation in ("on", "inside") and subject != "it":
            return self._or_pronoun(name, is_clear=True)
        own, other = (self._description(each) for each in (goal.subject, name))
        is_echo = own.head.noun == other.head.noun and other.text == f"the {other.head}" and subject == own.text
        if is_echo and other.head.color and self._random.random() < ONE_SHARE:
            return f"the {other.head.color} one"
        return other.text

    def _was_all_about(self, name: str) -> bool:
        return [goal.entities for goal in self._previous] == [[name]]

    def _or_pronoun(self, name: str, *, is_clear: bool) -> str:
        description = self._description(name)
        is_needed = is_clear and (self._previous[0].relation == "handed_over" or len(description.text.split()) > 3)
        return (
            description.pronoun
            if is_needed or (is_clear and self._random.random() < PRONOUN_SHARE)
            else description.text
        )

    def _source(self, goal: GoalPredicate, reference: str) -> str:
        """Where the subject starts, unless its description or the goal's place says that already."""
        thing = self._scene[goal.subject]
        support = thing.container or thing.support
        if not (thing.loose and thing.seen and support) or self._moved or self._description(thing.id).anchors:
            return ""
        whole = self._describer.whole(support)
        if whole == reference or not self._describer.is_landmark(whole):
            return ""
        return f"from {self._describer.describe(whole, self._random, lasting=True).text}"
