"""Temporal order: when each clause is to be done, and the clauses' goals as stages."""

from typing import NamedTuple

from eisa.command.parse.parser import Clause
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.areas import holds
from eisa.scene_graph.goals import EVENTS, PLACING, STATES, GoalPredicate, Stage
from eisa.scene_graph.graph import SceneGraph

ORDERS = frozenset(("before", "after", "first"))


class ClauseOrder(NamedTuple):
    """A clause's index, and whether it must wait for all that comes before."""

    clause: int
    waits: bool


def order_clauses(clauses: list[Clause]) -> list[ClauseOrder]:
    """The clauses in order of execution. Raises `Failure` if the scope of "before", "after" or "first" is unclear.

    Each of those words governs every clause that "and" joins to its own.
    """
    done = list[ClauseOrder]()
    at = 0
    while at < len(clauses):
        links = clauses[at].links
        end = _end(clauses, at)
        order = min(links & ORDERS, default="")
        if not order or (order == "first" and (not at or "then" in links)):
            done = done + _run(clauses, at, at + 1)
            end = at + 1
        elif order == "first":
            start = max((index for index in range(at) if "." in clauses[index].links), default=0)
            done[start:] = _ahead(_hoisted(clauses, at, end), done[start:])
        elif main := _main(clauses, at, end, order):
            own = _run(clauses, at, main)
            if order == "before":
                done += _ahead(_hoisted(clauses, main, end), own)
            else:
                done += own + _waiting(_run(clauses, main, end))
        else:
            end = _end_of_list(clauses, at, end)
            own = _run(clauses, at, end)
            done[-1:] = done[-1:] + _waiting(own) if order == "before" else _ahead(own, done[-1:])
        at = end
    return done


def _end(clauses: list[Clause], at: int) -> int:
    return next((k for k in range(at + 1, len(clauses)) if clauses[k].links & {".", *ORDERS}), len(clauses))


def _end_of_list(clauses: list[Clause], at: int, end: int) -> int:
    """Where a list of clauses ends. "A, B, and C" is one list, but in "A, and B" the second stands apart."""
    for index in range(at + 1, end):
        listed = any("," in clause.links for clause in clauses[at + 1 : index])
        if "then" in clauses[index].links or (", and" in clauses[index].links and not listed):
            return index
    return end


def _main(clauses: list[Clause], at: int, end: int, order: str) -> int | None:
    """Where the main clause begins, if it follows: "before you A and B, C"."""
    if at and not clauses[at].links - ORDERS:
        return None
    commas = [index for index in range(at + 1, end) if "," in clauses[index].links]
    if not at and not commas and end == 2:
        return 1
    if (not at and not commas) or (commas and at and "," in clauses[at].links and "then" not in clauses[at].links):
        raise _unclear_scope(order)
    if order == "before" and len(commas) > 1:
        raise _unclear_scope(order)
    return commas[0] if commas else None


def _hoisted(clauses: list[Clause], start: int, end: int) -> list[ClauseOrder]:
    if any("then" in clause.links and "and" not in clause.links for clause in clauses[start + 1 : end]):
        raise _unclear_scope("then")
    return _run(clauses, start, end)


def _run(clauses: list[Clause], start: int, end: int) -> list[ClauseOrder]:
    return [ClauseOrder(index, "then" in clauses[index].links) for index in range(start, end)]


def _waiting(run: list[ClauseOrder], waits: bool = True) -> list[ClauseOrder]:
    return [run[0]._replace(waits=waits), *run[1:]]


def _ahead(earlier: list[ClauseOrder], later: list[ClauseOrder]) -> list[ClauseOrder]:
    return _waiting(earlier, later[0].waits) + _waiting(later)


def _unclear_scope(word: str) -> Failure:
    return Failure(Code.PHRASE, f"cannot tell which steps {word!r} goes with; say them in their order", word=word)


def stages_of(steps: list[tuple[bool, list[GoalPredicate]]], scene: SceneGraph) -> tuple[Stage, ...]:
    """Groups goals into stages. `steps` are the clauses' goals in order of execution, each with whether it waits."""
    stages = list[list[GoalPredicate]]()
    waiting = False
    for index, (waits, goals) in enumerate(steps):
        following = [each for _, later in steps[index + 1 :] for each in later]
        waiting |= waits or any(new.replaces(old) for new in goals for last in stages[-1:] for old in last)
        for each in (goal for goal in goals if not _is_a_means(goal, following, scene)):
            if not stages or waiting or any(goal.relation in EVENTS for goal in (each, *stages[-1])):
                stages.append([])
            stages[-1].append(each)
            waiting = False
    return tuple(map(tuple, stages))


def _is_a_means(goal: GoalPredicate, following: list[GoalPredicate], scene: SceneGraph) -> bool:
    """Whether a later goal implies this one: the planner picks an object up, or goes to it, whenever it needs to."""
    name = goal.subject
    if goal.relation == "holding" and not goal.object:
        uses = (
            (goal.subject == name and goal.relation in (*STATES, "poured", "holding"))
            or (goal.subject == name and goal.relation in PLACING and not holds(goal, scene))
            or (goal.relation, goal.object) == ("wiped", name)
            or goal.tool == name
            for goal in following
        )
        return any(uses)
    if goal.relation == "returned":
        return bool(following) and following[0].relation in PLACING and following[0].relation != "holding"
    if goal.relation == "off":
        later = [goal for goal in following[:8] if goal.subject == name and goal.relation in PLACING]
        return bool(goal.object and later) and not holds(goal, scene) and not holds(later[0], scene)
    if goal.relation == "at" and following and following[0].relation != "at":
        return any(
            name == other or name in scene.beneath(other) or scene.is_within(other, name)
            for other in following[0].entities
        )
    return False
