"""The replanner: compiles a program again after the executor has refused it, or has failed at it (A.11)."""

from eisa.compiler.replan.replanner import Replanner
from eisa.compiler.replan.source import Admission, GraphSource, Submit

__all__ = ["Admission", "GraphSource", "Replanner", "Submit"]
