"""Admission: validates a submission and preplans it. It touches nothing live, so it can run outside the tick."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any
from uuid import UUID

from eisa.executor.binding import arms_for
from eisa.executor.execution import internal
from eisa.executor.graph_index import GraphIndex
from eisa.executor.lookahead import lookahead_of
from eisa.executor.opcodes.base import Motion, Operation
from eisa.executor.preplan import Step, preplan
from eisa.executor.two_handed import two_handed
from eisa.executor.validation import InstructionValidator
from eisa.isa.base import digest_of
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Error, Failure
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Instruction
from eisa.isa.regions import with_regions_resolved
from eisa.planning.scene import PlanningScene
from eisa.planning.state import SceneState

Work = ActionGraph | Instruction


def digests(work: Work) -> dict[UUID, str]:
    """The digest of each instruction's content. A node's covers what its graph says about it, too."""
    if isinstance(work, Instruction):
        return {work.instruction_id: work.digest()}
    frame = work.model_copy(update={"nodes": ()}).digest()
    contents = {node.instruction_id: (frame + node.digest()).encode() for node in work.nodes}
    return {key: digest_of(content) for key, content in contents.items()}


@dataclass(frozen=True)
class AdmissionResult:
    """The verdict on a submission. `operations` go by node, and are all there only if there is no `error`."""

    graph_index: GraphIndex
    digests: dict[UUID, str]
    operations: dict[str, Operation[Any]]
    error: Error | None
    steps: tuple[Step, ...] = ()


def review(work: Work, profile: CapabilityProfile, scene: PlanningScene, state: SceneState | None) -> AdmissionResult:
    """Validates the work and, given the state that it would start in, preplans it."""
    graph = with_regions_resolved(ActionGraph.of(work), scene.assembly.manifest)
    graph_index = GraphIndex(graph, profile)
    validator = InstructionValidator(graph, profile, scene.assembly.manifest)
    operations = {}
    name = None
    error = None
    steps = list[Step]()
    try:
        validator.check_graph()
        for node in graph.nodes:
            name = node.name
            operations[name] = validator.admit(graph.expand(node))
        for motion in (operation for operation in operations.values() if isinstance(operation, Motion)):
            motion.lookahead = lookahead_of(motion, graph_index, operations, scene.assembly.manifest)
            motion.two_handed = two_handed(motion)
            motion.arms = partial(arms_for, graph_index)
        _note_references(graph_index, operations)
        if state:
            steps += preplan(graph_index, operations, scene, state)
    except Exception as fault:
        error = (fault if isinstance(fault, Failure) else internal(fault)).error
        error = error.model_copy(update={"details": {"node_id": name, **error.details}})
    return AdmissionResult(graph_index, digests(work), operations, error, tuple(steps))


def _note_references(graph_index: GraphIndex, operations: Mapping[str, Operation[Any]]) -> None:
    """Has the search foresee the world as of each node that a turn counts from: as the next motion starts.

    A grasp is chosen to suit the turn, so the REACH that leads up to that motion needs to know too.
    """
    motions = [operation for operation in operations.values() if isinstance(operation, Motion)]
    for since in graph_index.references:
        onward = (operations[name] for name in chain([since], graph_index.successors(since)))
        first = next((operation for operation in onward if isinstance(operation, Motion)), None)
        for motion in motions:
            if motion is first or (motion.relation == "pregrasp" and first in motion.lookahead.later[:2]):
                motion.begins_with += (since,)
