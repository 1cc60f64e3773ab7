"""One module an opcode."""

from typing import Any

from eisa.executor.opcodes.base import Operation
from eisa.executor.opcodes.carry import CarryOperation
from eisa.executor.opcodes.grasp import GraspOperation
from eisa.executor.opcodes.observe import ObserveOperation
from eisa.executor.opcodes.reach import ReachOperation
from eisa.executor.opcodes.release import ReleaseOperation
from eisa.executor.opcodes.wait import WaitOperation

OPERATIONS: dict[str, type[Operation[Any]]] = {
    "OBSERVE": ObserveOperation,
    "REACH": ReachOperation,
    "GRASP": GraspOperation,
    "RELEASE": ReleaseOperation,
    "CARRY": CarryOperation,
    "WAIT": WaitOperation,
}
