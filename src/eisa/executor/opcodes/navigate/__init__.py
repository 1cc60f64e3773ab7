"""NAVIGATE: takes a mobile base to a pose, into a region, or to where its arm can work on something."""

from eisa.executor.opcodes.navigate.operation import NavigateOperation

__all__ = ["NavigateOperation"]
