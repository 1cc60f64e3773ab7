"""From a script to its program and its graph, which ends with a check of all the goals together."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any
from uuid import uuid4

from eisa.compiler.post_policies import settle
from eisa.compiler.recovery.renewal import recounted
from eisa.compiler.steps import chain, final_check, node_of
from eisa.compiler.task_planner.plan import TaskPlan
from eisa.geometry.transform import xyzw_from_matrix
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import EISA_VERSION, PROJECTED, Node
from eisa.isa.predicates import Grasped, PoseIn, Poured, Predicate, Relation
from eisa.isa.quantities import Length
from eisa.isa.references import EntityRef
from eisa.isa.spatial import ENTITY_ORIGIN, WORLD, Box, Position, Region3D
from eisa.scene_graph.areas import NEXT_TO_M, area_of
from eisa.scene_graph.goals import ENDS, EVENTS, RESTING, GoalPredicate, Intent
from eisa.scene_graph.graph import SceneGraph


def program_of(script: TaskPlan, intent: Intent, sentence: str, program_id: str | None = None) -> dict[str, Any] | None:
    """A segment for each stage. None if there is nothing to do."""
    segments = [
        {
            "kind": "segment",
            "name": ", ".join(map(str, intent.stages[min(stage, len(intent.stages) - 1)]))[:200].strip(),
            "steps": {"kind": "sequence", "items": [{"kind": "invoke", "call": entry.call} for entry in entries]},
        }
        for stage, entries in groupby(script.entries, lambda entry: entry.stage)
    ]
    name = program_id or "_".join(re.findall(r"\w+", sentence.casefold())[:6])[:60] or "command"
    targets = {"targets": script.targets} if script.targets else {}
    whole = {"program_id": name, "instruction": sentence, **targets, "program": {"kind": "sequence", "items": segments}}
    return whole if segments else None


def graph_of(
    script: TaskPlan, intent: Intent, sentence: str, graph: ActionGraph | None, earlier: Sequence[ActionGraph]
) -> ActionGraph:
    """From the compiled program, less the pick of what is held already. Its segments follow the `earlier` ones."""
    assumed = {index for index, entry in enumerate(script.entries) if entry.assumed}
    nodes = (
        [
            each
            for each in graph.nodes
            if each.metadata.get("call") not in assumed or each.metadata["role"] == "baseline"
        ]
        if graph
        else []
    )
    lasting = [goal for goal in intent.goals if goal.relation not in EVENTS or goal.relation == "turned"]
    claims = [claim for goal in lasting for claim in _claims(goal, script)]
    checked = graph.nodes[-1].contract.success if graph and graph.nodes[-1].metadata["role"] == "final_check" else None
    claims += checked.find(Poured) if checked else ()
    if not graph or (claims and PROJECTED not in graph.required_features):
        step = final_check(claims) if claims else settle("final_check", "nothing to do", "final_check", ())
        nodes = [*(each for each in nodes if each.metadata["role"] != "final_check"), node_of(step.name, step, {})]
    before: Any = earlier[-1].metadata.get("segments", []) if earlier else []
    own: Any = graph.metadata["segments"] if graph else []
    notes = {
        **(graph.metadata if graph else {}),
        "instruction": sentence,
        "goals": [each.listed() for each in intent.goals],
        "segments": [*before, *({**each, "index": each["index"] + len(before)} for each in own)],
    }
    return _graph([_renewed(each, len(earlier), len(before)) for each in nodes] if earlier else nodes, graph, notes)


def settling(layout: SceneGraph, recovery: int) -> ActionGraph:
    """Waits for things to come to rest, before the world is looked at again."""
    step = settle(
        "settle",
        "wait for things to settle",
        "survey",
        [name for name, each in layout.things.items() if each.loose and each.seen],
    )
    return _graph([_renewed(node_of(step.name, step, {}), recovery, 0)], None, {})


def _renewed(node: Node, recovery: int, segments_before: int) -> Node:
    prefix = f"recovery{recovery}."
    notes = dict(node.metadata)
    notes |= {"recovery": recovery, "origin": node.name if notes["role"] == "final_check" else prefix + node.name}
    if isinstance(segment := notes.get("segment"), int):
        notes["segment"] = segment + segments_before
    renewed: Node = recounted(node, prefix)
    return renewed.model_copy(update={"node_id": prefix + node.name, "metadata": notes})


def _graph(nodes: list[Node], compiled: ActionGraph | None, notes: dict[str, Any]) -> ActionGraph:
    parts = {"nodes": tuple(nodes), "edges": chain(nodes), "metadata": notes}
    return (
        compiled.model_copy(update=parts)
        if compiled
        else ActionGraph(eisa_version=EISA_VERSION, plan_id=uuid4(), **parts)
    )


def _claims(goal: GoalPredicate, script: TaskPlan) -> Iterator[Predicate]:
    layout = script.layout  # as the plan should leave it
    subject = EntityRef(id=goal.subject)
    thing = layout[goal.subject]
    if (travel := layout.travel(goal.subject)) and goal.relation == "turned":
        yield travel.near(goal.angle_rad)
    elif travel and travel.span and script.opens_fully(goal.subject, ENDS[goal.relation]):
        yield travel.near(travel.span)
    elif travel:
        yield travel.opened() if ENDS[goal.relation] == "open" else travel.shut()
    elif goal.relation == "holding":
        yield Grasped(object=subject)
    elif region := layout.regions.get(goal.region):
        yield Relation(subject=subject, relation=region.relation, object=EntityRef(id=region.support), region=region.id)
    elif goal.relation in RESTING:
        yield Relation(subject=subject, relation=goal.relation, object=EntityRef(id=goal.object))
    elif thing.support:
        yield Relation(subject=subject, relation="on", object=EntityRef(id=thing.support))
    if goal.relation == "next_to":
        yield Relation(subject=subject, relation="near", object=EntityRef(id=goal.object), distance=Length(NEXT_TO_M))
    if area := area_of(goal, layout):
        pose = area.zone.pose
        origin = layout[area.reference].pose.position if area.reference else 0
        box = Box(
            center=Position.of(pose.position - origin),
            size=Position.of(2 * area.zone.half_size_m),
            quaternion_xyzw=xyzw_from_matrix(pose.rotation),
        )
        yield PoseIn(
            subject=subject,
            point_m=thing.pose.inverse().apply(thing.center).round(6).tolist(),
            region=Region3D(frame=ENTITY_ORIGIN + area.reference if area.reference else WORLD, value=box),
        )
