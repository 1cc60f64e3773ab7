"""The verdict on a submission. Reaching it touches nothing live, so it can be done off the tick."""

from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any
from uuid import UUID

from eisa.executor.execution import internal
from eisa.executor.graph_index import GraphIndex
from eisa.executor.opcodes.base import Motion, Operation
from eisa.executor.opcodes.navigate import NavigateOperation
from eisa.executor.preplan import Step, preplan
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
LOOK_AHEAD = 16  # nodes after a NAVIGATE, whose work decides where it stops


def digests(work: Work) -> dict[UUID, str]:
    """Of each instruction's content. A node's covers what its graph says about it, too."""
    if isinstance(work, Instruction):
        return {work.instruction_id: work.digest()}
    frame = work.model_copy(update={"nodes": ()}).digest()
    contents = {node.instruction_id: (frame + node.digest()).encode() for node in work.nodes}
    return {key: digest_of(content) for key, content in contents.items()}


@dataclass(frozen=True)
class AdmissionResult:
    """`operations` go by node, and are all there only if there is no `error`. `steps` are those rehearsed."""

    graph_index: GraphIndex
    digests: dict[UUID, str]
    operations: dict[str, Operation[Any]]
    error: Error | None
    steps: tuple[Step, ...] = ()


def review(work: Work, profile: CapabilityProfile, scene: PlanningScene, state: SceneState | None) -> AdmissionResult:
    """With no situation, there is no rehearsal."""
    graph = with_regions_resolved(ActionGraph.of(work), scene.assembly.manifest)
    graph_index = GraphIndex(graph, profile)
    admission = InstructionValidator(graph, profile, scene.assembly.manifest)
    operations = {}
    name = None
    error = None
    steps = list[Step]()
    try:
        admission.check_graph()
        for node in graph.nodes:
            name = node.name
            operations[name] = admission.admit(graph.expand(node))
        for operation in (each for each in operations.values() if isinstance(each, NavigateOperation)):
            after = (
                operations[each] for each in islice(graph_index.successors(operation.instruction.name), LOOK_AHEAD)
            )
            there = takewhile(lambda each: not isinstance(each, NavigateOperation), after)
            operation.following = tuple(each for each in there if isinstance(each, Motion))
        if state:
            steps += preplan(graph_index, operations, scene, state)
    except Exception as fault:
        error = (fault if isinstance(fault, Failure) else internal(fault)).error
        error = error.model_copy(update={"details": {"node_id": name, **error.details}})
    return AdmissionResult(graph_index, digests(work), operations, error, tuple(steps))
