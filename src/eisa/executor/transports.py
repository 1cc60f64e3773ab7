"""Transports, which put the payload of each endpoint into the one command that a driver gets."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from eisa.hardware.protocol import Command, GripCommand, JointCommand, Twist
from eisa.isa.base import Model, suggest
from eisa.robots.skills import ProfileError, RuntimeEndpointTarget
from eisa.robots.skills.endpoints import JOINT_TRANSPORT, TWIST_TRANSPORT

RuntimeCommandFrame = Mapping[RuntimeEndpointTarget, object]
Route = Callable[[Any, Command], Command]  # adds one endpoint's payload to a command


class EndpointCommandTransport(Model, ABC):
    """Encodes payloads of exactly its `payload_types` for one kind of endpoint."""

    transport_id: ClassVar[str]
    payload_types: ClassVar[tuple[type, ...]]

    @abstractmethod
    def encode(self, target_id: str, payload: Any, command: Command) -> Command:
        """The command with this payload added. One that is not for joints goes into `Command.controllers`."""


class JointTransport(EndpointCommandTransport):
    """The transport of arms and grippers."""

    transport_id = JOINT_TRANSPORT
    payload_types = (JointCommand, GripCommand)

    def encode(self, target_id: str, payload: JointCommand | GripCommand, command: Command) -> Command:
        if isinstance(payload, JointCommand):
            return Command(
                {**command.joints, target_id: payload}, command.grips, command.emergency_stop, command.controllers
            )
        return Command(
            command.joints, {**command.grips, target_id: payload}, command.emergency_stop, command.controllers
        )


class TwistTransport(EndpointCommandTransport):
    """The transport of a mobile base."""

    transport_id = TWIST_TRANSPORT
    payload_types = (Twist,)

    def encode(self, target_id: str, payload: Twist, command: Command) -> Command:
        return replace(command, controllers={**command.controllers, target_id: payload._asdict()})


TRANSPORTS: list[EndpointCommandTransport] = [JointTransport(), TwistTransport()]


class EndpointCommandRouter:
    """Finds each target's transport. Raises `ProfileError` unless each has exactly one, and none is idle."""

    def __init__(
        self, transports: Iterable[EndpointCommandTransport], targets: Iterable[RuntimeEndpointTarget]
    ) -> None:
        self._targets = frozenset(targets)
        self._transports = dict[str, EndpointCommandTransport]()
        for transport in transports:
            if transport.transport_id in self._transports:
                raise ProfileError(f"two transports are called {transport.transport_id!r}; keep one")
            self._transports[transport.transport_id] = transport
        wanted = {target.transport_id for target in self._targets}
        if missing := sorted(wanted - self._transports.keys()):
            raise ProfileError(f"there is no transport {missing[0]!r}; {suggest(missing[0], self._transports)}")
        if idle := sorted(self._transports.keys() - wanted):
            raise ProfileError(f"no endpoint uses the transport {idle[0]!r}; remove it")

    @classmethod
    def serving(cls, targets: Iterable[RuntimeEndpointTarget]) -> "EndpointCommandRouter":
        """The router with those of `TRANSPORTS` that the targets name."""
        targets = list(targets)
        wanted = {target.transport_id for target in targets}
        return cls([each for each in TRANSPORTS if each.transport_id in wanted], targets)

    def resolve(self, target: RuntimeEndpointTarget) -> Route:
        """The route to one target, for a controller to keep."""
        if target not in self._targets:
            raise ProfileError(f"no endpoint of this robot leads to {target.transport_id}/{target.target_id}")
        return partial(self._transports[target.transport_id].encode, target.target_id)

    def route(self, frame: RuntimeCommandFrame, *, emergency_stop: bool = False) -> Command:
        """A command for only the endpoints that are in the frame."""
        command = Command(emergency_stop=emergency_stop)
        for target, payload in frame.items():
            route = self.resolve(target)
            if type(payload) not in self._transports[target.transport_id].payload_types:
                raise ProfileError(f"the transport {target.transport_id!r} takes no {type(payload).__name__}")
            command = route(payload, command)
        return command
