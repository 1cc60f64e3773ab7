"""One module an opcode. A package adds its own through the entry-point group `eisa.operations`."""

from functools import cache
from importlib.metadata import entry_points
from typing import Any

from eisa.executor.opcodes.base import Operation
from eisa.executor.opcodes.carry import CarryOperation
from eisa.executor.opcodes.configure import ConfigureOperation
from eisa.executor.opcodes.exert import ExertOperation
from eisa.executor.opcodes.grasp import GraspOperation
from eisa.executor.opcodes.halt import HaltOperation
from eisa.executor.opcodes.navigate import NavigateOperation
from eisa.executor.opcodes.observe import ObserveOperation
from eisa.executor.opcodes.reach import ReachOperation
from eisa.executor.opcodes.release import ReleaseOperation
from eisa.executor.opcodes.wait import WaitOperation
from eisa.isa.errors import InputError
from eisa.isa.instruction import EXTENSION_OPCODE

CORE: dict[str, type[Operation[Any]]] = {
    "OBSERVE": ObserveOperation,
    "NAVIGATE": NavigateOperation,
    "REACH": ReachOperation,
    "GRASP": GraspOperation,
    "RELEASE": ReleaseOperation,
    "CARRY": CarryOperation,
    "EXERT": ExertOperation,
    "CONFIGURE": ConfigureOperation,
    "WAIT": WaitOperation,
    "HALT": HaltOperation,
}


@cache
def operations() -> dict[str, type[Operation[Any]]]:
    """The class of each opcode, those of installed plug-ins too."""
    found = dict(CORE)
    for entry in sorted(entry_points(group="eisa.operations")):
        try:
            kind = entry.load()
            extension = kind.extension
        except Exception as fault:
            raise InputError(f"the plug-in {entry.value} does not load: {fault!r}; mend or uninstall it") from None
        if extension is None or not EXTENSION_OPCODE.fullmatch(extension.opcode) or extension.opcode in found:
            raise InputError(
                f"the plug-in {entry.value} needs an `extension` with an opcode of its own, like org.example/NAME@1.0"
            )
        found[extension.opcode] = kind
    return found
