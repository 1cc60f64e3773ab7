"""The interface through which a run gets its graphs."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from eisa.isa.control import WorldView
from eisa.isa.errors import Error
from eisa.isa.events import Result
from eisa.isa.graph import ActionGraph

Submit = Callable[[ActionGraph], Error | None]  # offers a graph to an executor, and returns its refusal


class Admission(NamedTuple):
    """The source whose `graph` was admitted, or else the one whose graph was refused for good with this `error`."""

    source: "GraphSource"
    error: Error | None


class GraphSource:
    """Gives a run its graphs. This one has a single `graph`, which runs as written; `Replanner` has a program."""

    def __init__(self, graph: ActionGraph) -> None:
        self.graph = graph

    def admit(self, submit: Submit) -> Admission:
        """Submits the graph, and after a refusal any others that may do. Nothing moves until one is admitted."""
        return Admission(self, submit(self.graph))

    def survey(self, results: Mapping[str, Result], cause: Error, world: Callable[[], WorldView]) -> ActionGraph | None:
        """After the graph has failed, one that looks at what is left. None if the failure ends the run."""
        return None

    def resume(self, results: Mapping[str, Result], world: WorldView) -> bool:
        """Takes the survey's results, and makes `graph` the one that finishes the task. False if there is none."""
        return False
