"""A task's goals, apart from how its graph reaches them, so that they can judge any policy.

Goals about one entity must be met in the program's order, and the others in any.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby

from eisa.api.graph_status import label
from eisa.compiler.final_check import closing_claims, is_closed
from eisa.compiler.steps import FINAL_HOLD
from eisa.isa.base import Model
from eisa.isa.errors import InputError
from eisa.isa.goals import PoseGoal
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Node
from eisa.isa.parameters import Carry, Exert, Grasp, Release, Wait
from eisa.isa.predicates import AllOf, Grasped, Landed, Lifted, Not, PoseIn, Predicate, Relation
from eisa.isa.quantities import Duration
from eisa.isa.references import EntityRef

START = "start"
GATES = ("post_policy", "validator")


class Subgoal(Model):
    """It counts once those that it comes `after` are met. With no `claim` it only notes where things are.

    One that is to be met `anew` counts only after it has been false for a while, so that something was done for it.
    """

    name: str
    label: str
    claim: Predicate | None = None
    after: tuple[int, ...] = ()
    anew: bool = False


class _Route:
    """The milestones so far. `latest` has the index of each entity's last one."""

    def __init__(self) -> None:
        self.found = list[Subgoal]()
        self.latest = dict[str, int]()

    def add(self, node: Node, claims: Sequence[Predicate], name: str | None = None, *, anew: bool = False) -> None:
        subjects = [_subject(each) for each in claims]
        latest = self.latest
        after = sorted({latest[each] for each in subjects if each in latest}) if claims else range(len(self.found))
        claim = AllOf(of=tuple(claims)) if len(claims) > 1 else next(iter(claims), None)
        latest.update(dict.fromkeys(subjects, len(self.found)))
        self.found.append(
            Subgoal(name=node.name, label=name or label(node), claim=claim, after=tuple(after), anew=anew)
        )


def milestones(graph: ActionGraph) -> tuple[Subgoal, ...]:
    """The last one comes after all the others, and must still hold at the end."""
    by_name = {node.name: node for node in graph.nodes}
    route = _Route()
    final = list[Predicate]()
    nodes = [by_name[name] for name in graph.order()]
    for _, segment in groupby(nodes, lambda node: node.metadata.get("segment")):
        final = _add_segment(route, list(segment))
    _add_lifts(route, nodes)
    if not any(each.claim for each in route.found):
        raise InputError("the task states no goal to judge it by; give it a validator, or a contract's `success`")
    checked = [claim for node in nodes[-1:] if _is_final(node) and (claim := _claim(node))]
    checked += () if is_closed(graph) else closing_claims(nodes)
    claims = tuple(map(_at_once, (*final, *checked)))
    everything = tuple(range(len(route.found)))
    last = AllOf(of=claims, hold_for=FINAL_HOLD)
    return (*route.found, Subgoal(name="final_check", label="final check", claim=last, after=everything))


def _add_segment(route: _Route, segment: Sequence[Node]) -> list[Predicate]:
    """Gives what must hold at its end. That an object was grasped on the way is no goal."""
    gates = [node for node in segment if node.metadata.get("role") in GATES]
    demands = list(filter(None, map(_claim, gates)))
    located = {_subject(each) for demand in demands for each in demand.find(PoseIn)}
    checked = {node.metadata.get("call") for node in segment if node.metadata.get("role") == "effect_check"} - {None}
    lasting = dict[str, Predicate]()
    moved = set[str]()
    for node, following in zip(segment, [*segment[1:], None], strict=True):
        given = node.parameters
        role = node.metadata.get("role")
        claim = node.contract.success if role in (None, "effect_check") else None
        if role == "baseline":
            route.add(node, [])
        elif isinstance(given, Grasp):
            lasting.pop(given.object.id, None)
            moved.add(given.object.id)
        elif isinstance(given, Exert) and node.metadata.get("call") not in checked:  # a button springs back
            route.add(node, [given.effect_goal], anew=any(each.claim == given.effect_goal for each in route.found))
        elif (
            isinstance(given, Carry)
            and isinstance(given.goal, PoseGoal)
            and given.object.id not in located
            and not _must_land(following)
        ):
            there = PoseIn(subject=given.object, pose=given.goal.pose)
            let_go = [Not(of=Grasped(object=given.object))] if following and following.opcode == "RELEASE" else []
            route.add(node, [there, *let_go], anew=True)
            moved.discard(given.object.id)
        if claim and not (role and isinstance(claim, Grasped)):
            for given_up in (each.of for each in claim.find(Not) if isinstance(each.of, Grasped) and each.of.resource):
                route.add(node, [given_up], f"{label(node)}: in the first hand")  # so that "the other" has a meaning
            route.add(node, [claim], anew=_subject(claim) in moved and _is_placing(claim))
            moved.discard(_subject(claim))
            lasting[_subject(claim)] = _at_once(claim)
    if gates:
        route.add(gates[-1], [*lasting.values(), *demands], ", ".join(dict.fromkeys(map(label, gates))))
    return [*lasting.values(), *demands]


def _add_lifts(route: _Route, nodes: Iterable[Node]) -> None:
    """What is picked up and never put anywhere must at least have been lifted, from where it last was."""
    handled = {node.parameters.object: node for node in nodes if isinstance(node.parameters, Carry | Release)}
    for entity, node in handled.items():
        goal = getattr(node.parameters, "goal", None)
        if goal and getattr(goal, "relation", None) == "lifted" and goal.distance:
            since = route.found[route.latest[entity.id]].name if entity.id in route.latest else START
            route.add(node, [Lifted(entity=entity, height=goal.distance, since=since), Grasped(object=entity)])


def _must_land(node: Node | None) -> bool:
    return node is not None and isinstance(node.parameters, Release) and node.parameters.must_land


def _is_placing(claim: Predicate) -> bool:
    return isinstance(claim, Relation) or any(claim.find(Landed))


def _is_final(node: Node) -> bool:
    """In a graph that was written by hand, a last effect check may stand for it."""
    return node.metadata.get("role") in ("final_check", "effect_check")


def _claim(node: Node) -> Predicate | None:
    return node.parameters.until if isinstance(node.parameters, Wait) else node.contract.success


def _at_once(claim: Predicate) -> Predicate:
    return claim.model_copy(update={"hold_for": Duration(0)})


def _subject(claim: Predicate) -> str:
    return next((each.id for each in claim.find(EntityRef)), "")
