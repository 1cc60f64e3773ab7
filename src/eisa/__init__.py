"""Write a robot task once, run it on any robot, and get measured proof of what happened."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eisa.api.add_robot import Added, add_robot
    from eisa.api.check import Checked, check
    from eisa.api.compile import compile_task
    from eisa.api.do import do
    from eisa.api.inspect_scene import Inspected, inspect_scene
    from eisa.api.replay import Replayed, replay
    from eisa.api.result import RunResult
    from eisa.api.retarget import Retargeted, retarget_task
    from eisa.api.route import Route, route_task
    from eisa.api.run import run
    from eisa.api.verify_robot import Verified, verify_robot
    from eisa.bench.matrix import Matrix
    from eisa.bench.run import benchmark
    from eisa.isa.errors import Failure, InputError
    from eisa.learning.datasets.collect import Collected, collect
    from eisa.learning.datasets.cut import Cut, cut
    from eisa.learning.datasets.render import Rendered, render
    from eisa.learning.datasets.replay import DatasetReplayed, replay_dataset
    from eisa.learning.evaluation.evaluate import evaluate
    from eisa.learning.evaluation.result import Evaluated
    from eisa.learning.exports.export import Exported, export

__all__ = [
    "Added",
    "Checked",
    "Collected",
    "Cut",
    "DatasetReplayed",
    "Evaluated",
    "Exported",
    "Failure",
    "InputError",
    "Inspected",
    "Matrix",
    "Rendered",
    "Replayed",
    "Retargeted",
    "Route",
    "RunResult",
    "Verified",
    "add_robot",
    "benchmark",
    "check",
    "collect",
    "compile_task",
    "cut",
    "do",
    "evaluate",
    "export",
    "inspect_scene",
    "render",
    "replay",
    "replay_dataset",
    "retarget_task",
    "route_task",
    "run",
    "verify_robot",
]

# Each name loads when first used, so that `import eisa` costs nothing and needs no simulator.
_NAMES = {
    "api.add_robot": "Added add_robot",
    "api.check": "Checked check",
    "api.compile": "compile_task",
    "api.do": "do",
    "api.inspect_scene": "Inspected inspect_scene",
    "api.replay": "Replayed replay",
    "api.result": "RunResult",
    "api.retarget": "Retargeted retarget_task",
    "api.route": "Route route_task",
    "api.run": "run",
    "api.verify_robot": "Verified verify_robot",
    "bench.matrix": "Matrix",
    "bench.run": "benchmark",
    "isa.errors": "Failure InputError",
    "learning.datasets.collect": "Collected collect",
    "learning.datasets.cut": "Cut cut",
    "learning.datasets.render": "Rendered render",
    "learning.datasets.replay": "DatasetReplayed replay_dataset",
    "learning.evaluation.evaluate": "evaluate",
    "learning.evaluation.result": "Evaluated",
    "learning.exports.export": "Exported export",
}
_MODULES = {name: f"eisa.{module}" for module, names in _NAMES.items() for name in names.split()}

if not TYPE_CHECKING:  # or a type checker would accept any misspelled name

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("eisa")
        if name not in _MODULES:
            raise AttributeError(f"module 'eisa' has no attribute {name!r}")
        with import_module("eisa._util.extras").checked_gl_backend():
            return getattr(import_module(_MODULES[name]), name)

else:
    __version__: str


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
