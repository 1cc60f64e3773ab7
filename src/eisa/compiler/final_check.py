"""The final check: the task's effects still hold, and so do the closing claims that nothing moves or was harmed."""

from collections.abc import Collection, Iterable, Sequence
from uuid import UUID, uuid4

from eisa.compiler.context import Context
from eisa.compiler.steps import FINAL_CHECK, ProgramStep, Step, final_check
from eisa.compiler.validators import settle
from eisa.isa.base import Model
from eisa.isa.capability import CapabilityProfile
from eisa.isa.frames import frame_entity
from eisa.isa.goals import HARMLESS_DROP_M
from eisa.isa.graph import ActionGraph
from eisa.isa.parameters import PASSIVE, Carry, Grasp, Observe, Release
from eisa.isa.predicates import AllOf, Lasting, PoseIn, Poured, Predicate, Unharmed
from eisa.isa.references import EntityRef
from eisa.isa.spatial import Spatial
from eisa.isa.world import Manifest

CLOSING = f"closing.{FINAL_CHECK}"


def can_close(profile: CapabilityProfile) -> bool:
    """Whether an executor can evaluate the closing claims."""
    return {Lasting().type, Unharmed().type} <= set(profile.predicates)


def closing_claims(
    steps: Iterable[ProgramStep], since: UUID | None = None, unmoved: Collection[str] = ()
) -> tuple[Lasting, Unharmed]:
    """The closing claims of a task of these steps, which began with the plan `since` or else with their own.

    What is `unmoved` must not move at all, unless the steps themselves move it.
    """
    named = set[str]()
    moved = set[str]()
    tumbling = set[str]()
    poured = dict[str, float]()
    for step in steps:
        parameters = step.parameters
        named.update(_entities(parameters))
        if step.moved:
            moved.add(step.moved)
        if isinstance(parameters, Grasp | Carry | Release) and _may_tumble(parameters):
            tumbling.add(parameters.object.id)
        if isinstance(parameters, Carry) and (step.annotations.pours or _relation(parameters) == "pouring_into"):
            poured.setdefault(parameters.object.id, 1.0)
        for count in parameters.find(Poured):
            poured[count.source.id] = min(count.share, poured.get(count.source.id, 1.0))
    lists = {"named": named - moved, "moved": moved, "tumbling": tumbling, "spared": set(unmoved) - moved}
    stated = {key: sorted(names) for key, names in lists.items() if names}
    began = {"since": since} if since else {}
    return Lasting(named=sorted(named), **began), Unharmed(**stated, **({"poured": poured} if poured else {}), **began)


def program_check(context: Context, steps: Sequence[ProgramStep], since: UUID | None) -> ProgramStep | None:
    """The final check of a lowered program, of which `steps` run or have run. None if there is nothing to check.

    A later call can knock over what an earlier one achieved, so all of it is checked once more.
    """
    setup = context.setup
    names = context.names
    cfg = setup.program.cfg
    claims = list(context.effects.values())
    if (goals := names.goals(cfg.goals)) and (setup.verified or not steps):
        claims = [*goals, *filter(_outlasts_goals, claims)]
    unmoved = [*names.with_parts(cfg.protected, "protected"), *names.ids(cfg.unmoved, "unmoved")]
    if setup.verified and can_close(setup.profile) and names.manifest.entities:
        step = _closing_check([*claims, *closing_claims(steps, since, unmoved)], names.manifest)
    elif claims:
        step = final_check(claims)
    elif steps:
        return None
    else:
        step = settle(FINAL_CHECK, "nothing to do", "final_check", ())
    return step.placed(step.name, segment=len(setup.program.segments) - 1 if setup.program.segments else None)


def _outlasts_goals(claim: Predicate) -> bool:
    """Whether it is an effect that no goal can state: what was poured, or where an empty hand ends."""
    return isinstance(claim, Poured) or (isinstance(claim, PoseIn) and not isinstance(claim.subject, EntityRef))


def is_closed(graph: ActionGraph) -> bool:
    """Whether a graph ends with the closing claims, in a final check that every other node leads to."""
    *others, last = graph.nodes
    claims = last.contract.success.of if isinstance(last.contract.success, AllOf) else ()
    followed = {source for edge in graph.edges for source in edge.sources}
    is_last = last.annotations.role == "final_check" and followed == {node.name for node in others}
    return is_last and {Lasting, Unharmed} <= set(map(type, claims))


def closing_graph(graph: ActionGraph, manifest: Manifest) -> ActionGraph | None:
    """The graph that checks the closing claims after one that lacks them. None if that does not move the robot."""
    if all(node.opcode in PASSIVE for node in graph.nodes) or not manifest.entities:
        return None
    collisions = graph.safety.collision_policy
    protected = [entity.id for entity in collisions.prohibited] if collisions else []
    claims = closing_claims(map(ProgramStep.of, graph.nodes), graph.plan_id, protected)
    check = _closing_check(claims, manifest).placed(CLOSING, origin=CLOSING).node()
    return graph.model_copy(update={"plan_id": uuid4(), "nodes": (check,), "edges": (), "world_revision": None})


def _closing_check(claims: Iterable[Predicate], manifest: Manifest) -> Step:
    anything = min(manifest.entities, key=lambda entity: entity.mobility != "fixed")  # an OBSERVE needs a target
    return final_check(claims, EntityRef(id=anything.id))


def _entities(parameters: Model) -> Iterable[str]:
    """The entities that a step names, or whose frames it uses. What is merely looked at is still a bystander."""
    if isinstance(parameters, Observe):
        return
    for part in parameters.find(Model):
        if isinstance(part, EntityRef):
            yield part.id
        elif isinstance(part, Spatial) and (name := frame_entity(part.frame)):
            yield name


def _relation(carry: Carry) -> str | None:
    return getattr(carry.goal, "relation", None)


def _may_tumble(parameters: Grasp | Carry | Release) -> bool:
    """Whether the object finds its own orientation, since it is hung up or dropped on purpose."""
    if isinstance(parameters, Carry) and _relation(parameters) == "hanging_from":
        return True
    landing = parameters.goal if isinstance(parameters, Carry) else parameters
    drop_m = getattr(landing, "max_drop", None)
    return drop_m is not None and drop_m > HARMLESS_DROP_M and not getattr(landing, "keep_attitude", False)
