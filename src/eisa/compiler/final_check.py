"""The claims with which every verified run ends, whatever its goals: the world will last, and nothing was harmed."""

from collections.abc import Collection, Iterable, Sequence
from uuid import UUID, uuid4

from eisa.compiler.steps import final_check, node_of
from eisa.isa.base import Model
from eisa.isa.capability import CapabilityProfile
from eisa.isa.frames import frame_entity
from eisa.isa.goals import HARMLESS_DROP_M, RelationGoal
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Node
from eisa.isa.parameters import PASSIVE, Carry, Exert, Grasp, Observe, Release
from eisa.isa.predicates import AllOf, Lasting, Poured, Predicate, Unharmed
from eisa.isa.references import EntityRef
from eisa.isa.spatial import Spatial
from eisa.isa.world import Manifest


def can_close(profile: CapabilityProfile) -> bool:
    return {Lasting().type, Unharmed().type} <= set(profile.predicates)


def closing_claims(
    nodes: Iterable[Node], since: UUID | None = None, spared: Collection[str] = ()
) -> tuple[Lasting, Unharmed]:
    """For a task of these nodes, which began with the plan `since` or else with their own.

    What is `spared` must not move, unless the nodes themselves move it.
    """
    named = set[str]()
    moved = set[str]()
    tumbling = set[str]()
    poured = dict[str, float]()
    for node in nodes:
        given = node.parameters
        named.update(_entities(given))
        if isinstance(given, Grasp | Carry | Release):
            moved.add(given.object.id)
            tumbling.update([given.object.id] if _may_tumble(given) else ())
        elif isinstance(given, Exert):
            moved.add(given.target.id)
        if isinstance(given, Carry) and ("pours" in node.metadata or _relation(given) == "pouring_into"):
            poured.setdefault(given.object.id, 1.0)
        for count in given.find(Poured):
            poured[count.source.id] = min(count.share, poured.get(count.source.id, 1.0))
    lists = {"named": named - moved, "moved": moved, "tumbling": tumbling, "spared": set(spared) - moved}
    stated = {key: sorted(names) for key, names in lists.items() if names}
    began = {"since": since} if since else {}
    return Lasting(named=sorted(named), **began), Unharmed(**stated, **({"poured": poured} if poured else {}), **began)


def closing_check(
    claims: Sequence[Predicate],
    nodes: Iterable[Node],
    manifest: Manifest,
    since: UUID | None = None,
    spared: Collection[str] = (),
) -> Node:
    """The final check of these effects, with the closing claims."""
    anything = min(manifest.entities, key=lambda entity: entity.mobility != "fixed")  # an OBSERVE needs a target
    step = final_check([*claims, *closing_claims(nodes, since, spared)], EntityRef(id=anything.id))
    return node_of(step.name, step, {})


def closed(
    graph: ActionGraph, earlier: Sequence[ActionGraph], manifest: Manifest, spared: Collection[str]
) -> ActionGraph:
    """With the closing claims of a whole task in its final check, if that is its last node.

    The `earlier` graphs are those of the same task that have run.
    """
    *steps, last = graph.nodes
    if last.metadata.get("role") != "final_check":
        return graph
    effects = last.contract.success.of if isinstance(last.contract.success, AllOf) else ()
    effects = tuple(each for each in effects if not isinstance(each, Lasting | Unharmed))
    nodes = [*(node for each in earlier for node in each.nodes), *graph.nodes]
    check = closing_check(effects, nodes, manifest, earlier[0].plan_id if earlier else None, spared)
    check = check.model_copy(update={"node_id": last.node_id, "metadata": last.metadata})
    return graph.model_copy(update={"nodes": (*steps, check)})


def is_closed(graph: ActionGraph) -> bool:
    """Whether it ends with the closing claims: in a final check that every other node leads to."""
    *steps, last = graph.nodes
    claims = last.contract.success.of if isinstance(last.contract.success, AllOf) else ()
    followed = {source for edge in graph.edges for source in edge.sources}
    is_last = last.metadata.get("role") == "final_check" and followed == {node.name for node in steps}
    return is_last and {Lasting, Unharmed} <= set(map(type, claims))


def closing_graph(graph: ActionGraph, manifest: Manifest) -> ActionGraph | None:
    """What judges a graph, written by hand or by another compiler, that moves the robot and lacks these claims."""
    moves = any(node.opcode not in PASSIVE for node in graph.nodes)
    if not moves or not manifest.entities:
        return None
    policy = graph.safety.collision_policy
    spared = [each.id for each in policy.prohibited] if policy else []
    check = closing_check((), graph.nodes, manifest, graph.plan_id, spared)
    notes = {**check.metadata, "origin": "closing.final_check"}
    check = check.model_copy(update={"node_id": notes["origin"], "metadata": notes})
    return graph.model_copy(update={"plan_id": uuid4(), "nodes": (check,), "edges": (), "world_revision": None})


def _entities(parameters: Model) -> Iterable[str]:
    """Those that it names, or whose frames it uses. What is merely looked at is still a bystander."""
    for part in () if isinstance(parameters, Observe) else parameters.find(Model):
        if isinstance(part, EntityRef):
            yield part.id
        elif isinstance(part, Spatial) and (name := frame_entity(part.frame)):
            yield name


def _relation(carry: Carry) -> str | None:
    return carry.goal.relation if isinstance(carry.goal, RelationGoal) else None


def _may_tumble(given: Grasp | Carry | Release) -> bool:
    """What is hung up finds its own attitude, and so does what is dropped on purpose."""
    if isinstance(given, Carry) and _relation(given) == "hanging_from":
        return True
    landing = given.goal if isinstance(given, Carry) else given
    drop_m = getattr(landing, "max_drop", None)
    return drop_m is not None and drop_m > HARMLESS_DROP_M and not getattr(landing, "keep_attitude", False)
