"""A task's goals, apart from how its graph reaches them, so that they can judge any policy.

Goals about one entity must be met in the program's order, and the others in any.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from eisa.api.verdict import label
from eisa.compiler.steps import FINAL_HOLD
from eisa.isa.base import Model
from eisa.isa.errors import InputError
from eisa.isa.goals import PoseGoal
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Node
from eisa.isa.parameters import Carry, Exert, Release, Wait
from eisa.isa.predicates import AllOf, Grasped, Lifted, Not, PoseIn, Predicate
from eisa.isa.quantities import Duration
from eisa.isa.references import EntityRef

START = "start"
GATES = ("post_policy", "validator")


class Milestone(Model):
    """It counts once those that it comes `after` are met. With no `claim` it only notes where things are."""

    name: str
    label: str
    claim: Predicate | None
    after: tuple[int, ...] = ()


def milestones(graph: ActionGraph) -> tuple[Milestone, ...]:
    """The last one comes after all the others, and must still hold at the end."""
    found, latest, final = list[Milestone](), dict[str, int](), list[Predicate]()

    def add(node: Node, claims: Sequence[Predicate], name: str | None = None) -> None:
        subjects = [_subject(each) for each in claims]
        after = sorted({latest[each] for each in subjects if each in latest}) if claims else range(len(found))
        claim = AllOf(of=tuple(claims)) if len(claims) > 1 else next(iter(claims), None)
        latest.update(dict.fromkeys(subjects, len(found)))
        found.append(Milestone(name=node.name, label=name or label(node), claim=claim, after=tuple(after)))

    by_name = {node.name: node for node in graph.nodes}
    nodes = [by_name[name] for name in graph.order()]
    for _, group in groupby(nodes, lambda node: node.metadata.get("segment")):
        segment, lasting = list(group), dict[str, Predicate]()
        gates = [node for node in segment if node.metadata.get("role") in GATES]
        for node in segment:
            if node.metadata.get("role") == "baseline":
                add(node, [])
            elif claim := _effect(node, segment, judged=bool(gates)):
                for given_up in (each.of for each in claim.find(Not) if isinstance(each.of, Grasped)):
                    if given_up.resource:  # so that "the other hand" has a meaning
                        add(node, [given_up], f"{label(node)}: in the first hand")
                add(node, [claim])
                if not isinstance(node.parameters, Exert | Carry):  # a button springs back, and a load is let go
                    lasting[_subject(claim)] = _at_once(claim)
        final = list(lasting.values())
        if gates:
            final += filter(None, map(_claim, gates))
            add(gates[-1], final, ", ".join(dict.fromkeys(map(label, gates))))
    for node, claim in _lifts(nodes):
        add(node, [claim])
    if not any(each.claim for each in found):
        raise InputError("the task states no goal to judge it by; give it a validator, or a contract's `success`")
    checked = [claim for node in nodes[-1:] if _is_final(node) and (claim := _claim(node))]
    claims = tuple(map(_at_once, (*final, *checked)))
    last = AllOf(of=claims, hold_for=FINAL_HOLD) if claims else None
    return (*found, Milestone(name="final_check", label="final check", claim=last, after=tuple(range(len(found)))))


def _effect(node: Node, segment: Sequence[Node], *, judged: bool) -> Predicate | None:
    """That an object was grasped on the way is no goal. Nor is the pose of its release, if validators judge that."""
    parameters, role = node.parameters, node.metadata.get("role")
    if isinstance(parameters, Exert):
        call = [each for each in segment if "call" in each.metadata and each.metadata["call"] == node.metadata["call"]]
        return None if any(each.metadata["role"] == "effect_check" for each in call) else parameters.effect_goal
    if isinstance(parameters, Carry) and isinstance(parameters.goal, PoseGoal) and not judged:
        return PoseIn(subject=parameters.object, pose=parameters.goal.pose)
    claim = node.contract.success if role in (None, "effect_check") else None
    return None if isinstance(claim, Grasped) and role else claim


def _lifts(nodes: Iterable[Node]) -> Iterator[tuple[Node, Predicate]]:
    """What is picked up and never put anywhere must at least have been lifted."""
    handled = {node.parameters.object: node for node in nodes if isinstance(node.parameters, Carry | Release)}
    for entity, node in handled.items():
        goal = getattr(node.parameters, "goal", None)
        if goal and getattr(goal, "relation", None) == "lifted" and goal.distance:
            yield node, AllOf(of=(Lifted(entity=entity, height=goal.distance, since=START), Grasped(object=entity)))


def _is_final(node: Node) -> bool:
    """Where a program's last check covers all that it achieved, there is no other."""
    return node.metadata.get("role") in ("final_check", "effect_check")


def _claim(node: Node) -> Predicate | None:
    return node.parameters.until if isinstance(node.parameters, Wait) else node.contract.success


def _at_once(claim: Predicate) -> Predicate:
    return claim.model_copy(update={"hold_for": Duration(0)})


def _subject(claim: Predicate) -> str:
    return next((each.id for each in claim.find(EntityRef)), "")
