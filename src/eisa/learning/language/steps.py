"""A text for each step of a demonstration, such as "reach for the red cube"."""

from contextlib import suppress
from random import Random

from eisa.command.vocabulary import PEGS
from eisa.isa.goals import SEEKING, RelationGoal
from eisa.isa.instruction import Node
from eisa.isa.parameters import Carry, Configure, Exert, Grasp, Navigate, Observe, Reach, Release, Wait
from eisa.learning.language.descriptions import Describer, Description
from eisa.learning.language.destinations import place_slots, reference_of
from eisa.learning.language.templates import TEMPLATES, Unsayable, fill
from eisa.scene_graph.goals import GoalPredicate

STEPS: dict[str, list[str]] = TEMPLATES["step"]


class StepTexts:
    """Puts an episode's instructions into words as each begins. A text stands alone, so it has no pronoun."""

    def __init__(self, describer: Describer, random: Random) -> None:
        self._describer = describer
        self._scene = describer.scene
        self._random = random
        self._described: dict[str, Description | None] = {}
        self._moved = set[str]()
        self._hands = list[str]()  # an entity for each hand that holds one

    def text(self, node: Node) -> str:
        """The text of the instruction that begins now. One that only checks or waits has none."""
        try:
            key, slots = self._template(node)
            text = fill(STEPS[key], slots, self._random) if key else ""
        except (Unsayable, KeyError):  # an opcode, a relation or an entity of an extension's
            text = node.label.replace("_", " ")
        if isinstance(node.parameters, Exert) and node.annotations.holding and " with " not in text:
            text = fill(STEPS["with_tool"], {"do": text, "tool": self._name(node.annotations.holding)}, self._random)
        self._note(node)
        return text

    def _note(self, node: Node) -> None:
        match node.parameters:
            case Grasp(object=entity):
                self._hands.append(entity.id)
            case Release(object=entity) if entity.id in self._hands:
                self._hands.remove(entity.id)
            case Reach(goal=RelationGoal(relation="clear_of", entity=entity)) if self._scene[entity.id].loose:
                self._moved.add(self._describer.whole(entity.id))

    def _template(self, node: Node) -> tuple[str, dict[str, str]]:
        held = node.annotations.holding
        tool = {"tool": self._name(held)} if held else {}
        match node.parameters:
            case Reach(goal=RelationGoal(relation="pregrasp", entity=entity)):
                is_passed = entity.id in self._hands and node.name.endswith("meet")
                return "reach_other" if is_passed else "reach", {"a": self._grip(entity.id)}
            case Reach(goal=RelationGoal(relation="precontact", entity=entity)):
                return "approach" if held else "reach", {"a": self._name(entity.id), **tool}
            case Reach(goal=RelationGoal(relation=relation, entity=entity)):
                return relation, {"a": self._name(entity.id)}
            case Reach():
                return "position", {}
            case Grasp(object=entity):
                is_passed = entity.id in self._hands and node.name.endswith("take")
                return "grasp_other" if is_passed else "grasp", {"a": self._grip(entity.id)}
            case Release(object=entity):
                return "release", {"a": self._grip(entity.id)}
            case Carry(object=entity, goal=RelationGoal() as goal):
                return self._carry(entity.id, goal)
            case Carry(object=entity):
                return "carried", {"a": self._name(entity.id)}
            case Exert() as work:
                return self._exert(work, node.annotations.call_id or "", tool)
            case Navigate(goal=RelationGoal(relation=relation, entity=entity)):
                return "search" if relation == SEEKING else relation, {"a": self._name(entity.id)}
            case Navigate():
                return "drive", {}
            case Configure(configuration=posture):
                return posture if posture in STEPS else "posture", {"posture": posture.replace("_", " ")}
            case Observe(targets=targets) if (
                node.annotations.call_id == "eisa.scan" and node.annotations.role != "effect_check"
            ):
                return ("search", {"a": self._name(targets[0].id)}) if len(targets) == 1 else ("survey", {})
            case Observe() | Wait():
                return "", {}
        raise Unsayable

    def _carry(self, name: str, goal: RelationGoal) -> tuple[str, dict[str, str]]:
        slots = {"a": self._name(name)}
        target = goal.entity.id
        if goal.relation not in ("on", "inside"):
            is_over = goal.relation == "inserted_into" and self._describer.names.of[target].noun in PEGS
            return "inserted_over" if is_over else goal.relation, slots | {"b": self._name(target)}
        key = goal.attitude or ("rotated" if goal.is_oriented else "put")
        return key, slots | self._place(GoalPredicate(goal.relation, name, target, region=goal.region or ""))

    def _exert(self, work: Exert, call_id: str, tool: dict[str, str]) -> tuple[str, dict[str, str]]:
        scene = self._scene
        name = work.target.id
        if call_id not in STEPS or scene.barred_by(name):  # a latch is turned on the way to opening its door
            return work.interaction, {"a": self._name(name)}
        is_switched = call_id in ("eisa.turn_on", "eisa.turn_off") and scene.moving_parts(scene.root(name)) == [name]
        return call_id, {"a": self._name(scene.root(name) if is_switched else name), **tool}

    def _place(self, goal: GoalPredicate) -> dict[str, str]:
        """The slots of a place. Where a region has no words, those of what bears it are still true."""
        if region := self._scene.regions.get(goal.object):
            goal = goal._replace(object=str(region.support), region=region.id)
        with suppress(Unsayable):
            said = {"b": self._name(reference_of(goal, self._describer))}
            return place_slots(goal, self._describer, said, self._random)
        return place_slots(goal._replace(region=""), self._describer, {"b": self._name(goal.object)}, self._random)

    def _grip(self, name: str) -> str:
        """What the hand holds of an entity."""
        mechanism = self._scene[self._scene.whole(name)[-1]]
        if mechanism.info.handle and mechanism.info.kind in ("drawer", "door", "lid"):
            return f"the handle of {self._name(mechanism.id)}"
        return self._name(name)

    def _name(self, name: str) -> str:
        """An entity's description. Where none singles it out, or its place no longer does, its noun is still true."""
        name = self._describer.whole(name)
        if name not in self._described:
            self._described[name] = None
            with suppress(Unsayable):
                self._described[name] = self._describer.describe(name, self._random, lasting=True)
        description = self._described[name]
        if not description:
            return f"the {min(self._describer.heads(name), key=lambda head: len(head.rivals))}"
        if self._moved.isdisjoint(description.anchors) and not (description.anchors and name in self._hands):
            return description.text
        is_other = name not in self._moved and self._moved.issuperset(description.head.rivals)
        return f"the {'other ' * is_other}{description.head}"
