"""The calls that can be compiled, each with its lowerer. A program can name one, but never add one."""

from collections.abc import Callable, Iterator

from eisa.compiler.context import Context
from eisa.compiler.pick import lower_pick
from eisa.compiler.place import lower_place
from eisa.compiler.setup import refusal
from eisa.compiler.steps import Step
from eisa.isa.errors import Code
from eisa.program import Call, Program

Lowerer = Callable[[Call, Context], Iterator[Step]]
LOWERERS: dict[str, Lowerer] = {"pick": lower_pick, "place": lower_place}


def check_supported(program: Program) -> None:
    for segment in program.segments:
        if segment.barrier:
            cause = "parallel blocks are not supported; put the branches in a sequence"
            raise refusal(program.document, segment.location, cause, Code.FEATURE)
        for call in segment.calls:
            if call.id not in LOWERERS:
                cause = f"the call {call.id!r} is not supported; the catalog has {', '.join(LOWERERS)}"
                raise refusal(program.document, call.location, cause, Code.OPERATION)
