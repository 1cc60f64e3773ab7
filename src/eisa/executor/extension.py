"""All that a plug-in needs to add an opcode. See docs/extensions.md."""

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.opcodes.base import Extension, Motion, Operation
from eisa.isa.capability import Declaration
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.stage import Rejection, Solution, Solutions

__all__ = [
    "Behavior",
    "Declaration",
    "ExecutionContext",
    "Extension",
    "GroupState",
    "Motion",
    "Operation",
    "PathSegment",
    "Rejection",
    "Solution",
    "Solutions",
]
