"""EXERT: bounded force on a target, until an effect shows. One module a kind of work."""

from eisa.executor.opcodes.exert.operation import ExertOperation, plan_exertion

__all__ = ["ExertOperation", "plan_exertion"]
