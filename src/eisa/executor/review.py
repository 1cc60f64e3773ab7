"""The verdict on a submission. Reaching it touches nothing live, so it can be done off the tick."""

from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any
from uuid import UUID

from eisa.executor.admission import Admission
from eisa.executor.conduct import internal
from eisa.executor.opcodes.base import Motion, Operation
from eisa.executor.opcodes.navigate import NavigateOperation
from eisa.executor.rehearsal import Step, rehearse
from eisa.executor.wiring import Wiring
from eisa.isa.base import digest_of
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Error, Failure
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Instruction
from eisa.isa.regions import with_regions_resolved
from eisa.motion.cell import Cell
from eisa.motion.situation import Situation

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
class Review:
    """`operations` go by node, and are all there only if there is no `error`. `steps` are those rehearsed."""

    wiring: Wiring
    digests: dict[UUID, str]
    operations: dict[str, Operation[Any]]
    error: Error | None
    steps: tuple[Step, ...] = ()


def review(work: Work, profile: CapabilityProfile, cell: Cell, situation: Situation | None) -> Review:
    """With no situation, there is no rehearsal."""
    graph = with_regions_resolved(ActionGraph.of(work), cell.assembly.manifest)
    wiring, admission = Wiring(graph, profile), Admission(graph, profile, cell.assembly.manifest)
    operations, name, error, steps = {}, None, None, list[Step]()
    try:
        admission.check_graph()
        for node in graph.nodes:
            name = node.name
            operations[name] = admission.admit(graph.expand(node))
        for operation in (each for each in operations.values() if isinstance(each, NavigateOperation)):
            after = (operations[each] for each in islice(wiring.successors(operation.instruction.name), LOOK_AHEAD))
            there = takewhile(lambda each: not isinstance(each, NavigateOperation), after)
            operation.following = tuple(each for each in there if isinstance(each, Motion))
        if situation:
            steps += rehearse(wiring, operations, cell, situation)
    except Exception as fault:
        error = (fault if isinstance(fault, Failure) else internal(fault)).error
        error = error.model_copy(update={"details": {"node_id": name, **error.details}})
    return Review(wiring, digests(work), operations, error, tuple(steps))
