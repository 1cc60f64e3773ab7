"""What a run is asked to do, as the code that hosts it sees that."""

from abc import ABC, abstractmethod
from typing import Any

from eisa.api.result import Status
from eisa.api.runner import Runner
from eisa.command.permissions import Permissions
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import WorldView
from eisa.isa.errors import Error
from eisa.isa.graph import ActionGraph

Verdict = tuple[Status, Error | None]


class Commission(ABC):
    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def begin(
        self, profile: CapabilityProfile, world: WorldView, permissions: Permissions | None = None
    ) -> ActionGraph:
        """The first graph. Raises `Failure` to refuse. `permissions` are only to plan by."""

    @abstractmethod
    def conduct(self, runner: Runner, graph: ActionGraph) -> Verdict: ...

    @property
    def learned(self) -> tuple[str, ...]:
        """What a user's policy does."""
        return ()

    def facts(self) -> dict[str, Any]:
        """More fields for the result."""
        return {}
