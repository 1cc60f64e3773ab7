"""What the writer and the reader agree on: topics, the first and last messages, and the chain."""

import hashlib
from contextlib import suppress
from enum import StrEnum
from typing import Any, Literal, Self
from uuid import UUID

from pydantic import Field

from eisa._util.documents.loader_versions import UNRECORDED_LOADER_VERSION, LoaderVersion
from eisa.deployment.overrides import Overrides
from eisa.deployment.scene_overrides import SceneOverrides
from eisa.deployment.sources import Snapshot
from eisa.hardware.protocol import DriverInfo
from eisa.isa.base import Model
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Error, Failure
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Instruction
from eisa.isa.world import Manifest

FORMAT_VERSION = 3
READ_VERSIONS = (2, 3)  # 2 has no snapshot
FIRST_LINK = "0" * 64
_OPENING = b'{"hash":"'
_MIDDLE = b'","data":'
_DATA_AT = len(_OPENING) + len(FIRST_LINK) + len(_MIDDLE)


class Topic(StrEnum):
    """The MCAP channels of a trace."""

    HEADER = "/header"
    TICK = "/tick"
    CALL = "/call"
    ACTION = "/action"
    EVENT = "/event"
    END = "/end"


class Origin(Model):
    """How to build the session again. `scene` and `robot` are bundled names or paths, and `driver` a plug-in's name.

    `robot` is `own` for the one that the scene holds.
    `learned` says what a user's policy did: opcodes, or the whole `task`. `snapshot` has the scene's and robot's files.
    """

    scene: str
    robot: str
    robot_digest: str
    overrides: Overrides = Overrides()
    scene_overrides: SceneOverrides | None = None
    loader_version: LoaderVersion = UNRECORDED_LOADER_VERSION
    disturb: tuple[str, ...] = ()
    driver: str | None = None
    learned: tuple[str, ...] = ()
    snapshot: Snapshot | None = None


class Header(Model):
    """A trace's first message. `epoch_s` is the wall clock at time zero, from which stamps and deadlines count."""

    format_version: int = FORMAT_VERSION
    versions: dict[str, str]
    seed: int
    epoch_s: float
    origin: Origin
    driver: DriverInfo
    profile: CapabilityProfile
    profile_digest: str
    manifest: Manifest


class Call(Model):
    """An operation of the control plane, made when `tick` ticks had been recorded.

    A submission has the `digests` of its handles, by instruction id. A trace that begins in the middle of a
    session has `restore`, with the executor's checkpoint as its `state`.
    """

    operation: Literal["review", "submit", "cancel", "pause", "resume", "heartbeat", "restore"]
    tick: int = 0
    instruction_id: UUID | None = None
    graph: ActionGraph | None = None
    instruction: Instruction | None = None
    reviewed: bool = False
    reason: str | None = None
    state: dict[str, Any] | None = None
    digests: dict[str, str] = Field(default_factory=dict)

    @classmethod
    def of(cls, operation: str, work: ActionGraph | Instruction, **rest: object) -> Self:
        """The review or submission of a graph or an instruction."""
        key = "graph" if isinstance(work, ActionGraph) else "instruction"
        return cls.model_validate({"operation": operation, key: work, **rest})

    @property
    def work(self) -> ActionGraph | Instruction | None:
        """The graph or instruction that the call carries, if any."""
        return self.graph or self.instruction

    def pass_to(self, executor: object) -> None:
        """Makes the call again. One that named an unknown instruction did so then too."""
        arguments = [each for each in (self.work, self.instruction_id, self.state, self.reason) if each]
        with suppress(Failure):
            getattr(executor, self.operation)(*arguments)


class Ending(Model):
    """A trace's last message: how the run ended."""

    status: str
    error: Error | None = None


def seal(previous: str, topic: str, time_ns: int, data: bytes) -> tuple[str, bytes]:
    """The next link of the chain, and the message that carries it: `{"hash": link, "data": data}`."""
    link = hashlib.sha256(f"{previous} {topic} {time_ns} ".encode() + data).hexdigest()
    return link, b"".join((_OPENING, link.encode(), _MIDDLE, data, b"}"))


def contents(message: bytes) -> bytes:
    """The very bytes that were sealed, which parsing and writing again would not give."""
    return message[_DATA_AT:-1]
