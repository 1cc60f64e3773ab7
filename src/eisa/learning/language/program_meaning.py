"""A program's meaning: the goals of its calls."""

from collections.abc import Iterator
from typing import Any

from eisa.command.grounding.regions import in_region
from eisa.compiler.name_resolution import NameResolver
from eisa.isa.orientation import Orientation
from eisa.isa.quantities import Angle
from eisa.isa.spatial import IDENTITY
from eisa.learning.language.meaning import Meaning
from eisa.learning.language.templates import Unsayable
from eisa.program import (
    ArticulationJointPositionCfg,
    Call,
    HandOverCfg,
    ObjectLiftedCfg,
    ObjectRelativePositionCfg,
    ObjectUprightCfg,
    PickCfg,
    PlaceCfg,
    Program,
    Segment,
)
from eisa.scene_graph.goals import PLACING, Constraint, GoalPredicate, Intent, Stage
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.posture import postures_of

# Each registered call's relation, and which of the goal's fields are its target and what the hand holds.
CALLS = {
    "eisa.open": ("open", "subject", ""),
    "eisa.close": ("closed", "subject", ""),
    "eisa.turn_on": ("turned_on", "subject", ""),
    "eisa.turn_off": ("turned_off", "subject", ""),
    "eisa.press": ("pressed", "subject", ""),
    "eisa.scan": ("seen", "subject", ""),
    "eisa.go": ("at", "subject", ""),
    "eisa.wipe": ("wiped", "subject", "object"),
    "eisa.screw": ("screwed", "subject", "tool"),
    "eisa.strike": ("struck", "subject", "tool"),
    "eisa.push": ("pushed", "object", ""),
    "eisa.push_with": ("pushed", "object", "tool"),
    "eisa.pull_with": ("pushed", "object", "tool"),
    "eisa.pour": ("poured", "object", "subject"),
    "eisa.hang": ("hanging_from", "object", "subject"),
    "eisa.cover": ("covering", "object", "subject"),
    "eisa.insert": ("inserted_into", "object", "subject"),
}
ATTITUDES = {"eisa.stand": "standing", "eisa.lay": "lying", "eisa.turn_over": "turned_over", "eisa.rotate": None}
# Arguments that change what is asked, in a way that the templates cannot say.
UNSAID: dict[str, tuple[str, ...]] = {
    "eisa.open": ("amount",),
    "eisa.pour": ("share",),
    "eisa.strike": ("depth",),
    "eisa.insert": ("depth",),
}
UNSAID |= dict.fromkeys(("eisa.push", "eisa.push_with", "eisa.pull_with"), ("point", "part", "inside"))


def meaning_of(program: Program, resolver: NameResolver, scene: SceneGraph) -> Meaning:
    """The meaning of a program. Raises `Unsayable` if it asks for anything that no goal states."""
    together = any(segment.barrier for segment in program.segments)
    if program.cfg.goals or (together and len(program.segments) > 1):
        raise Unsayable
    reader = _ProgramReader(resolver, scene)
    for segment in program.segments:
        reader.read(segment)
    goals = [*reader.goals, *(GoalPredicate("holding", name) for name in reader.idle)]
    stages = _stages(goals)
    if not goals or len(set(goals)) < len(goals) or (together and len(stages) > 1):
        raise Unsayable
    untouched = tuple(resolver.ids(program.cfg.protected, "protected"))
    intent = Intent(stages, untouched, constraints=tuple(reader.constraints))
    return Meaning(intent, in_turn=not together, together=together)


def _stages(goals: list[GoalPredicate]) -> tuple[Stage, ...]:
    """The goals in stages. One begins a stage if it shares an entity with an earlier one, and either changes that."""
    stages = [list[GoalPredicate]()]
    for goal in goals:
        if any(goal.subject in each.entities or each.subject in goal.entities for each in stages[-1]):
            stages.append([])
        stages[-1].append(goal)
    return tuple(map(tuple, stages))


class _ProgramReader:
    """Gathers the goals of a program's calls. `idle` are the objects that are picked up and not put to any use."""

    def __init__(self, resolver: NameResolver, scene: SceneGraph) -> None:
        self._resolver = resolver
        self._scene = scene
        self._held = list[str]()
        self.idle = list[str]()
        self.goals = list[GoalPredicate]()
        self.constraints = list[Constraint]()

    def read(self, segment: Segment) -> None:
        for goal in (goal for call in segment.calls for goal in self._goals(call)):
            self.goals.append(goal)
            self.idle = [name for name in self.idle if name not in goal.entities or goal.relation == "seen"]
            self._held = [name for name in self._held if name != goal.subject or goal.relation not in PLACING]
        for validator in segment.validators:
            self._check(validator)

    def _check(self, validator: object) -> None:
        """Raises `Unsayable` for a validator that asks for more than the calls' goals, made precise."""
        pairs = [goal[1:3] for goal in self.goals]
        match validator:
            case ObjectUprightCfg(object=name) if postures := postures_of(self._scene[self._id(name)]):
                self.constraints.append(Constraint("standing" if "standing" in postures else "lying", self._id(name)))
            case ObjectRelativePositionCfg(object=name, reference=other, position_offset=(0, 0, _)):
                if (self._id(name), self._id(other)) not in pairs:
                    raise Unsayable
            case ObjectLiftedCfg(object=name) if self._id(name) in self.idle:
                pass
            case ArticulationJointPositionCfg(articulation=name):
                if not any(self._id(name) in self._scene.manifest.lineage(subject) for subject, _ in pairs):
                    raise Unsayable
            case _:
                raise Unsayable

    def _goals(self, call: Call) -> Iterator[GoalPredicate]:
        match cfg := call.cfg:
            case PickCfg():
                self._held.append(name := self._id(cfg.object))
                self.idle.append(name)
                self.constraints += [Constraint("held_by", name, cfg.part)] if cfg.part else []
            case PlaceCfg() | HandOverCfg():
                if isinstance(cfg, HandOverCfg):
                    yield GoalPredicate("handed_over", self._id(cfg.object))
                yield self._placed(self._id(cfg.object), cfg.on or cfg.inside, inside=bool(cfg.inside))
            case _ if call.id in ATTITUDES:
                yield self._turned(ATTITUDES[call.id], cfg.arguments)
            case _ if call.id in CALLS and cfg.arguments.keys().isdisjoint(UNSAID.get(call.id, ())):
                yield self._registered(call.id, cfg.arguments)
            case _:
                raise Unsayable

    def _placed(self, name: str, target: object, *, inside: bool) -> GoalPredicate:
        if not isinstance(target, str):
            raise Unsayable
        if self._resolver.region(target, ()):
            return in_region(self._scene, name, target)
        support, _ = self._resolver.support(target, "container" if inside else "support_surface", ())
        return GoalPredicate("inside" if inside else "on", name, support.id)

    def _turned(self, attitude: Any, arguments: dict[str, Any]) -> GoalPredicate:
        name = self._in_hand(arguments.get("object"))
        goal = self._placed(name, arguments["target"], inside=bool(arguments.get("inside")))
        if attitude is None:
            return goal._replace(orientation=Orientation(turn=Angle(arguments["by"]), start_xyzw=IDENTITY))
        start_xyzw = IDENTITY if attitude == "turned_over" else None
        attitude = "upside_down" if arguments.get("upside_down") else attitude
        return goal._replace(orientation=Orientation(attitude=attitude, start_xyzw=start_xyzw))

    def _registered(self, call_id: str, arguments: dict[str, Any]) -> GoalPredicate:
        relation, target_field, held_field = CALLS[call_id]
        target = arguments.get("target")
        if not isinstance(target, str) or "center" in (arguments.get("region") or {}):
            raise Unsayable
        stated = arguments.get("object" if held_field == "subject" else "tool")
        fields: dict[str, Any] = {held_field: self._in_hand(stated)} if held_field else {}
        if relation == "pushed":
            fields |= {"subject": self._id(arguments["object"]), "means": "pulled" * (call_id == "eisa.pull_with")}
            if self._resolver.region(target, ()):
                return GoalPredicate(relation, region=target, **fields)
        fields[target_field] = self._id(target)
        if relation in ("open", "closed", "turned_on", "turned_off", "pressed", "struck"):
            fields["subject"] = self._mechanism(fields["subject"])
        return GoalPredicate(relation, side="middle" if arguments.get("region") else "", **fields)

    def _in_hand(self, stated: str | None) -> str:
        if not stated and not self._held:
            raise Unsayable
        return self._id(stated) if stated else self._held[-1]

    def _mechanism(self, name: str) -> str:
        """The moving part that a call's target stands for, as its handle or its housing may."""
        scene = self._scene
        candidates = [each for each in scene.whole(name) if scene.travel(each)] or scene.moving_parts(name)
        if len(candidates) != 1:
            raise Unsayable
        return candidates[0]

    def _id(self, name: str) -> str:
        return self._resolver.entity(name, ()).id
