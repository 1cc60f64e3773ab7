"""A text for each step of a demonstration, such as "reach for the red cube"."""

from contextlib import suppress
from random import Random

from eisa.command.vocabulary import PEGS
from eisa.isa.goals import SEEKING, Goal, RelationGoal
from eisa.isa.instruction import Node
from eisa.isa.parameters import Carry, Configure, Exert, Grasp, Navigate, Observe, Reach, Release, Wait
from eisa.learning.language.descriptions import Describer
from eisa.learning.language.destinations import place_slots, reference_of
from eisa.learning.language.running_names import RunningNames
from eisa.learning.language.templates import TEMPLATES, Unsayable, fill
from eisa.scene_graph.goals import GoalPredicate

STEPS: dict[str, list[str]] = TEMPLATES["step"]
Template = tuple[str, dict[str, str]]  # a key of `STEPS`, and the values of its slots


class StepTexts:
    """Puts an episode's instructions into words as each begins. A text stands alone, so it has no pronoun."""

    def __init__(self, describer: Describer, random: Random) -> None:
        self._describer = describer
        self._scene = describer.scene
        self._random = random
        self._names = RunningNames(describer, random)
        self._offered = ""  # what one hand holds out to the other

    def text(self, node: Node) -> str:
        """The text of the instruction that begins now. One that only checks or waits has none."""
        held = node.annotations.holding
        key = "other"
        slots = {"label": node.label.replace("_", " ")}
        with suppress(Unsayable):
            key, slots = self._template(node)
        if held in self._scene.things:
            slots["tool"] = self._names.of(str(held))
        if "tool" in slots and f"{key}_with" in STEPS:
            key += "_with"
        self._names.note(node.parameters)
        return fill(STEPS[key], slots, self._random) if key else ""

    def _template(self, node: Node) -> Template:
        """Raises `Unsayable` for an opcode or a relation of an extension's."""
        match node.parameters:
            case Reach(goal=goal):
                return self._reach(goal)
            case Grasp(object=entity):
                key = "grasp_other" if entity.id == self._offered else "grasp"
                self._offered = ""
                return key, {"a": self._grip(entity.id)}
            case Release(object=entity):
                return "release", {"a": self._grip(entity.id)}
            case Carry(object=entity, goal=goal):
                return self._carry(entity.id, goal)
            case Exert() as work:
                return self._exert(work, node.annotations.call_id or "", node.annotations.holding)
            case Navigate(goal=goal):
                return self._navigate(goal)
            case Configure(configuration=posture):
                return "stowed" if posture == "stowed" else "posture", {"posture": posture.replace("_", " ")}
            case Observe(targets=targets) if node.annotations.call_id == "eisa.scan":
                return ("search", {"a": self._names.of(targets[0].id)}) if len(targets) == 1 else ("survey", {})
            case Observe() | Wait():
                return "", {}
        raise Unsayable

    def _reach(self, goal: Goal) -> Template:
        if not isinstance(goal, RelationGoal):
            return "position", {}
        name = goal.entity.id
        if goal.relation == "pregrasp":
            return "reach_other" if name == self._offered else "pregrasp", {"a": self._grip(name)}
        return _known(goal.relation), {"a": self._names.of(name)}

    def _navigate(self, goal: Goal) -> Template:
        if not isinstance(goal, RelationGoal) or (goal.pose and goal.entity.id not in self._scene.things):
            return "drive", {}
        return "search" if goal.relation == SEEKING else _known(goal.relation), {"a": self._names.of(goal.entity.id)}

    def _carry(self, name: str, goal: Goal) -> Template:
        slots = {"a": self._names.of(name)}
        if not isinstance(goal, RelationGoal):
            return "carried", slots
        target = goal.entity.id
        if goal.relation in ("on", "inside"):
            key = goal.attitude or ("rotated" if goal.is_oriented else "put")
            return key, slots | self._place(GoalPredicate(goal.relation, name, target, region=goal.region or ""))
        self._offered = name if goal.relation == "offered" else ""
        slots["b"] = self._names.of(target)
        is_over = goal.relation == "inserted_into" and self._describer.names.of[target].noun in PEGS
        return "inserted_over" if is_over else _known(goal.relation), slots

    def _exert(self, work: Exert, call_id: str, held: str | None) -> Template:
        scene = self._scene
        name = work.target.id
        slots = {"a": self._names.of(name)}
        if scene.barred_by(name) or call_id + "_with" * bool(held) not in STEPS:
            return _known(work.interaction), slots  # a latch is only turned, on the way to opening its door
        if call_id in ("eisa.turn_on", "eisa.turn_off"):
            slots["a"] = self._names.of(self._describer.appliance(name))
        return call_id, slots

    def _place(self, goal: GoalPredicate) -> dict[str, str]:
        """The slots of a place. Where a region has no words, those of what bears it are still true."""
        if region := self._scene.regions.get(goal.object):
            goal = goal._replace(object=str(region.support), region=region.id)
        with suppress(Unsayable):
            said = {"b": self._names.of(reference_of(goal, self._describer))}
            return place_slots(goal, self._describer, said, self._random)
        return place_slots(goal._replace(region=""), self._describer, {"b": self._names.of(goal.object)}, self._random)

    def _grip(self, name: str) -> str:
        """What the hand holds of an entity."""
        whole = self._scene.things[self._scene.whole(name)[-1]] if name in self._scene.things else None
        if whole and whole.info.handle and whole.info.kind in ("drawer", "door", "lid"):
            return f"the handle of {self._names.of(whole.id)}"
        return self._names.of(name)


def _known(key: str) -> str:
    if key not in STEPS:
        raise Unsayable
    return key
