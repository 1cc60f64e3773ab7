"""What the writer and the reader agree on: topics, the first and last messages, and the chain."""

import hashlib
from enum import StrEnum
from typing import Self

from eisa.hardware.protocol import DriverInfo
from eisa.isa.base import Model
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Error
from eisa.isa.graph import ActionGraph
from eisa.isa.world import Manifest

FORMAT_VERSION = 1
FIRST_LINK = "0" * 64
_OPENING, _MIDDLE = b'{"hash":"', b'","data":'
_DATA_AT = len(_OPENING) + len(FIRST_LINK) + len(_MIDDLE)


class Topic(StrEnum):
    HEADER = "/header"
    TICK = "/tick"
    ACTION = "/action"
    EVENT = "/event"
    END = "/end"


class Header(Model):
    """`graph` is None if the task was refused before it compiled. `instruction_digests` are by instruction id."""

    format_version: int = FORMAT_VERSION
    versions: dict[str, str]
    seed: int
    driver: DriverInfo
    profile: CapabilityProfile
    profile_digest: str
    manifest: Manifest
    graph: ActionGraph | None = None
    instruction_digests: dict[str, str]

    @classmethod
    def of(cls, *, graph: ActionGraph | None, profile: CapabilityProfile, **rest: object) -> Self:
        digests = {str(node.instruction_id): node.digest() for node in (graph.nodes if graph else ())}
        derived = {"profile_digest": profile.digest(), "instruction_digests": digests}
        return cls.model_validate(
            {"format_version": FORMAT_VERSION, "graph": graph, "profile": profile, **derived, **rest}
        )


class Ending(Model):
    status: str
    error: Error | None = None


def seal(previous: str, topic: str, time_ns: int, data: bytes) -> tuple[str, bytes]:
    """The next link of the chain, and the message that carries it: `{"hash": link, "data": data}`."""
    link = hashlib.sha256(f"{previous} {topic} {time_ns} ".encode() + data).hexdigest()
    return link, b"".join((_OPENING, link.encode(), _MIDDLE, data, b"}"))


def contents(message: bytes) -> bytes:
    """The very bytes that were sealed, which parsing and writing again would not give."""
    return message[_DATA_AT:-1]
