"""Level 2: from a Task Program to an action graph, with nothing live in sight."""

from eisa.compiler.graph import compile_program

__all__ = ["compile_program"]
