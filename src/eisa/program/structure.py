"""The rules that span a tree: limits, nesting and target names. Repeats are multiplied here, never unrolled."""

from eisa._util.documents import Document, Location
from eisa.isa.base import suggest
from eisa.isa.errors import Code
from eisa.program.targets import TargetRefCfg
from eisa.program.tree import InvokeCfg, NodeCfg, ParallelCfg, RepeatCfg, SegmentCfg, TaskProgramCfg, children
from eisa.program.validators import ObjectNearTargetCfg

ROOT: Location = ("program",)
MAX_DEPTH = 64
LIMITS = {
    "nodes": 10_000,
    "calls after expansion": 10_000,
    "post-policies and validators after expansion": 30_000,  # so that every program fits in one graph
}


def check_structure(cfg: TaskProgramCfg, document: Document) -> None:
    """Raises `InputError` for a tree that is too large or badly nested, or that names an unknown target."""
    if cfg.program is None:
        return
    totals = [0] * len(LIMITS)
    pending: list[tuple[NodeCfg, Location, tuple[str, ...], int]] = [(cfg.program, ROOT, (), 1)]
    while pending:
        node, location, above, rounds = pending.pop()
        if len(above) > MAX_DEPTH:
            raise document.error(location, f"the program nests deeper than {MAX_DEPTH} nodes", Code.TOO_LARGE)
        checks = len(node.post) + len(node.validators) if isinstance(node, SegmentCfg) else 0
        added = (1, rounds if isinstance(node, InvokeCfg) else 0, rounds * checks)
        totals = [total + more for total, more in zip(totals, added, strict=True)]
        for total, (what, limit) in zip(totals, LIMITS.items(), strict=True):
            if total > limit:
                raise document.error(location, f"the program has more than {limit:,} {what}", Code.TOO_LARGE)
        if fault := _nesting_fault(node, above):
            raise document.error(location, fault, Code.PROGRAM)
        for name, where in _targets_named(node, location):
            if name not in cfg.targets:
                raise document.error(where, f"unknown target {name!r}; {suggest(name, cfg.targets)}", Code.UNKNOWN_NAME)
        rounds *= node.count if isinstance(node, RepeatCfg) else 1
        pending += [(*child, (*above, node.kind), rounds) for child in reversed(children(node, location))]


def _nesting_fault(node: NodeCfg, above: tuple[str, ...]) -> str | None:
    if isinstance(node, SegmentCfg | ParallelCfg) and "parallel" in above:
        return f"a parallel branch holds only invoke, sequence and repeat, not {node.kind}"
    if isinstance(node, SegmentCfg) and "segment" in above:
        return "a segment cannot be inside another segment"
    if isinstance(node, ParallelCfg) and "segment" in above[:-1]:
        return "inside a segment, a parallel node must be the whole of its steps"
    return None


def _targets_named(node: NodeCfg, location: Location) -> list[tuple[str, Location]]:
    if isinstance(node, InvokeCfg):
        return [
            (value.target, (*location, "call", key, "target"))
            for key, value in node.call
            if isinstance(value, TargetRefCfg)
        ]
    return [
        (validator.target, (*location, "validators", index, "target"))
        for index, validator in enumerate(node.validators if isinstance(node, SegmentCfg) else ())
        if isinstance(validator, ObjectNearTargetCfg)
    ]
