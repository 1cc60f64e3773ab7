"""Write a robot task once, run it on any robot, and get measured proof of what happened."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eisa.api.adding import Added, add_robot
    from eisa.api.checking import Checked, check
    from eisa.api.compiling import compile_task
    from eisa.api.doing import do
    from eisa.api.replaying import Replayed, replay
    from eisa.api.result import RunResult
    from eisa.api.retargeting import Retargeted, retarget_task
    from eisa.api.routing import Route, route_task
    from eisa.api.running import run
    from eisa.api.verifying import Verified, verify_robot
    from eisa.isa.errors import Failure, InputError

__all__ = [
    "Added",
    "Checked",
    "Failure",
    "InputError",
    "Replayed",
    "Retargeted",
    "Route",
    "RunResult",
    "Verified",
    "add_robot",
    "check",
    "compile_task",
    "do",
    "replay",
    "retarget_task",
    "route_task",
    "run",
    "verify_robot",
]

# Each name loads when first used, so that `import eisa` costs nothing and needs no simulator.
_MODULES = {
    "Added": "eisa.api.adding",
    "Checked": "eisa.api.checking",
    "Failure": "eisa.isa.errors",
    "InputError": "eisa.isa.errors",
    "Replayed": "eisa.api.replaying",
    "Retargeted": "eisa.api.retargeting",
    "Route": "eisa.api.routing",
    "RunResult": "eisa.api.result",
    "Verified": "eisa.api.verifying",
    "add_robot": "eisa.api.adding",
    "check": "eisa.api.checking",
    "compile_task": "eisa.api.compiling",
    "do": "eisa.api.doing",
    "replay": "eisa.api.replaying",
    "retarget_task": "eisa.api.retargeting",
    "route_task": "eisa.api.routing",
    "run": "eisa.api.running",
    "verify_robot": "eisa.api.verifying",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("eisa")
        if name not in _MODULES:
            raise AttributeError(f"module 'eisa' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

else:
    __version__: str


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
