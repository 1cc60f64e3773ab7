"""Preplanning: the search over a whole graph at admission, so that a hopeless step is refused before any motion."""

import heapq
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from eisa.executor.graph_index import GraphIndex
from eisa.executor.motion_plan import MotionPlan
from eisa.executor.motion_search import search_motions
from eisa.executor.opcodes.base import Motion, Operation
from eisa.isa.errors import Failure
from eisa.isa.parameters import Wait
from eisa.isa.predicates import AllOf, Condition, EventSeen, Property, Stable
from eisa.planning.group import GroupState
from eisa.planning.scene import NOWHERE, PlanningScene
from eisa.planning.state import GraspTarget, SceneState
from eisa.retarget import CanonicalAction


class Step(NamedTuple):
    """One preplanned motion. `taken` is the grasp that it makes, if any."""

    node: str
    resource: str
    actions: tuple[CanonicalAction, ...]
    taken: GraspTarget | None


def preplan(
    graph_index: GraphIndex, operations: Mapping[str, Operation[Any]], scene: PlanningScene, state: SceneState
) -> list[Step]:
    """Raises for a node that must fail, unless the graph provides for that. It stops where the world may change."""
    state = replace(state, poses={**state.poses, **dict.fromkeys(scene.people, NOWHERE)})  # they move on
    planned = search_motions(
        list(_motions(graph_index, operations, scene, state)),
        GroupState(scene, state, next(iter(scene.arms))),
        tolerates=lambda motion, failure: graph_index.does_without(motion.instruction.name, failure.error),
    )
    steps = []
    for motion, resource, start, solutions in planned:
        name = motion.instruction.name
        plan = MotionPlan.of(solutions)
        try:
            actions = motion.actions(start, plan)
        except Failure as failure:
            if graph_index.does_without(name, failure.error):
                break
            raise Failure(failure.error.code, str(failure), **{"node_id": name, **failure.error.details}) from None
        takes = plan.after.load is not None and start.load is None
        steps.append(Step(name, resource, actions, plan.after.state.grasp_targets.get(resource) if takes else None))
    return steps


def _motions(
    graph_index: GraphIndex, operations: Mapping[str, Operation[Any]], scene: PlanningScene, state: SceneState
) -> Iterator[Motion[Any]]:
    """Those that are sure to run in a world that can be foreseen."""
    skipped: set[str] = set()
    for name in _as_written(graph_index) if len(scene.arms) > 1 else graph_index.graph.order():
        operation = operations[name]
        edges = graph_index.edges_to[name]
        if any(edge.type == "ON_ERROR" or (edge.sources and skipped.issuperset(edge.sources)) for edge in edges):
            skipped.add(name)
            continue
        until = operation.parameters.until if isinstance(operation.parameters, Wait) else None
        awaited = (each for each in (until, *(edge.predicate for edge in edges)) if each)
        if operation.stops or any(_awaits_change(each, operations) for each in awaited):
            return
        if isinstance(operation, Motion):
            if any(target not in state.poses or target in scene.people for target in operation.targets):
                return
            yield operation


def _as_written(graph_index: GraphIndex) -> Iterator[str]:
    """Arms that work at once can wait for each other, so one branch is taken after another."""
    names = [node.name for node in graph_index.graph.nodes]
    places = {name: index for index, name in enumerate(names)}
    waits = {name: sum(len(edge.sources) for edge in graph_index.edges_to[name]) for name in names}
    ready = [places[name] for name in names if not waits[name]]
    while ready:
        yield (name := names[heapq.heappop(ready)])
        for edge in graph_index.edges_from[name]:
            waits[edge.target] -= 1
            if not waits[edge.target]:
                heapq.heappush(ready, places[edge.target])


def _awaits_change(predicate: Condition, nodes: Mapping[str, object]) -> bool:
    """Anything but for things to settle, or for the graph's own nodes."""
    return not all(
        isinstance(part, AllOf | Stable)
        or (isinstance(part, Property) and part.key.endswith("speed"))
        or (isinstance(part, EventSeen) and str(part.filter.get("node_id")) in nodes)
        for part in predicate.find(Condition)
    )
