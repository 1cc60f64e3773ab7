"""Registered calls. A plug-in subclasses `Lowerer`, as each of ours does."""

from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.steps import Step

__all__ = ["Arguments", "Lowerer", "Step"]
