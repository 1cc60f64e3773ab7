"""Level 2: from a Task Program to an action graph, with nothing live in sight."""

from eisa.compiler.catalog import check_program
from eisa.compiler.graph import compile_program
from eisa.compiler.recovery import Workflow
from eisa.compiler.relay import Relays

__all__ = ["Relays", "Workflow", "check_program", "compile_program"]
