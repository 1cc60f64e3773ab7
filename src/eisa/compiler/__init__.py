"""Level 2: compiles a Task Program to an action graph, and replans it after a refusal or a failure."""

from eisa.compiler.catalog import check_program
from eisa.compiler.graph import Compiler, compile_program
from eisa.compiler.start_state import StartState

__all__ = ["Compiler", "StartState", "check_program", "compile_program"]
