"""All that a plug-in needs to add an opcode. See docs/extensions.md."""

from eisa.executor.manoeuvre import Manoeuvre
from eisa.executor.opcodes.base import Extension, Motion, Operation
from eisa.executor.run import Behaviour, Run
from eisa.isa.capability import Declaration
from eisa.motion.stance import Leg, Stance

__all__ = ["Behaviour", "Declaration", "Extension", "Leg", "Manoeuvre", "Motion", "Operation", "Run", "Stance"]
