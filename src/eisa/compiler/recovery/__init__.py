"""Workflow recovery: where an executor's local recovery ends, the rest of the program is compiled again (A.11)."""

from eisa.compiler.recovery.workflow import Workflow

__all__ = ["Workflow"]
