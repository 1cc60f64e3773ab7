"""A program unrolled: a flat list of segments, whose calls are numbered across the whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from eisa._util.documents import Document, Location
from eisa._util.documents.document import json_path
from eisa.isa.annotations import SegmentHeading
from eisa.program.calls import CallCfg, RegisteredSemanticCallCfg
from eisa.program.structure import ROOT
from eisa.program.targets import PoseCfg
from eisa.program.tree import (
    BarrierCfg,
    InvokeCfg,
    NodeCfg,
    ParallelCfg,
    RepeatCfg,
    SegmentCfg,
    SequenceCfg,
    TaskProgramCfg,
    children,
)
from eisa.program.validators import ValidatorCfg, WaitStableCfg


@dataclass(frozen=True)
class Call:
    """One call of the unrolled program, in an `iteration` of its innermost repeat and any parallel `branch`."""

    index: int
    cfg: CallCfg
    location: Location
    iteration: int = 0
    branch: int | None = None

    @property
    def id(self) -> str:
        """The name by which catalogs, options and monitors know it."""
        return self.cfg.call_id if isinstance(self.cfg, RegisteredSemanticCallCfg) else self.cfg.kind


@dataclass(frozen=True)
class Segment:
    """A segment of the author's, or the implicit one round a lone call or parallel node. Only those have a barrier."""

    index: int
    id: str
    name: str
    calls: tuple[Call, ...]
    location: Location
    iteration: int = 0
    barrier: BarrierCfg | None = None
    post: tuple[WaitStableCfg, ...] = ()
    validators: tuple[ValidatorCfg, ...] = ()
    instruction: str | None = None
    recovery_only: bool = False

    @property
    def heading(self) -> SegmentHeading:
        """What a graph says of it."""
        return SegmentHeading(index=self.index, id=self.id, name=self.name, instruction=self.instruction)


@dataclass(frozen=True)
class Program:
    """A loaded program: its tree, the document that it was read from, and its unrolled segments."""

    cfg: TaskProgramCfg
    document: Document
    segments: tuple[Segment, ...]

    @property
    def program_id(self) -> str:
        """Its name."""
        return self.cfg.program_id

    @property
    def instruction(self) -> str | None:
        """The task in words, if the author gave that."""
        return self.cfg.instruction

    @cached_property
    def calls(self) -> list[Call]:
        """All its calls, in order."""
        return [call for segment in self.segments for call in segment.calls]

    def pose(self, target: str, iteration: int) -> PoseCfg:
        """The value that a target has in this iteration of a repeat."""
        values = self.cfg.targets[target].values
        return values[iteration % len(values)]


def _unrolled(
    node: NodeCfg, location: Location, iteration: int = 0, rounds: str = ""
) -> Iterator[tuple[InvokeCfg | SegmentCfg | ParallelCfg, Location, int, str]]:
    """Flattens sequences and repeats. `rounds` names the iteration of each repeat above."""
    if isinstance(node, RepeatCfg):
        path = json_path(location)
        for index in range(node.count):
            yield from _unrolled(node.body, (*location, "body"), index, f"{rounds}@{path}[{index}]")
    elif isinstance(node, SequenceCfg):
        for item, where in children(node, location):
            yield from _unrolled(item, where, iteration, rounds)
    else:
        yield node, location, iteration, rounds


def _calls(
    root: NodeCfg, location: Location, iteration: int, indices: Iterator[int], branch: int | None = None
) -> Iterator[Call]:
    for node, where, inner, _ in _unrolled(root, location, iteration):
        if isinstance(node, InvokeCfg):
            yield Call(next(indices), node.call, (*where, "call"), inner, branch)
        for index, child in enumerate(children(node, where)):
            yield from _calls(*child, inner, indices, index if isinstance(node, ParallelCfg) else None)


def expand(cfg: TaskProgramCfg) -> Iterator[Segment]:
    """The segments of a tree that has passed `check_structure`."""
    if cfg.program is None:
        return
    indices = count()
    for index, (node, location, iteration, rounds) in enumerate(_unrolled(cfg.program, ROOT)):
        calls = tuple(_calls(node, location, iteration, indices))
        steps = node.steps if isinstance(node, SegmentCfg) else node
        barrier = steps.barrier if isinstance(steps, ParallelCfg) else None
        origin = "segment" if isinstance(node, SegmentCfg) else "implicit"
        segment_id = f"{cfg.program_id}:{origin}:{json_path(location)}{rounds}"
        if isinstance(node, SegmentCfg):
            closing = (node.post, node.validators, node.instruction, node.recovery_only)
            yield Segment(index, segment_id, node.name, calls, location, iteration, barrier, *closing)
        else:
            name = f"parallel:{barrier.name}" if barrier else f"invoke:{calls[0].id}"
            yield Segment(index, segment_id, name, calls, location, iteration, barrier)
