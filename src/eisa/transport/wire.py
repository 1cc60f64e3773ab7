"""What the two ends of a connection agree on, beyond the messages of the instruction set."""

import logging
import os
import re
from enum import StrEnum
from uuid import uuid4

from eisa.isa.base import Model
from eisa.isa.errors import Code, Error, Failure, InputError

TOKEN_VARIABLE = "EISA_TOKEN"
CLIENT_HEADER = "EISA-Client"  # any name that tells a client from others with its token
KEEP_ALIVE_S = 10.0  # a stream is never silent for longer
log = logging.getLogger("eisa.transport")


class TransportCode(StrEnum):
    """Faults in the delivery of a request, which say nothing about an instruction."""

    REQUEST = "INVALID.REQUEST"
    UNAUTHORIZED = "INVALID.UNAUTHORIZED"
    OTHER_WORLD = "REFERENCE.OTHER_WORLD"
    EXPIRED = "REFERENCE.EXPIRED"
    NO_TRACE = "REFERENCE.NO_TRACE"
    QUEUE_FULL = "PRECONDITION.QUEUE_FULL"
    UNAVAILABLE = "INTERNAL.UNAVAILABLE"
    UNREACHABLE = "INTERNAL.UNREACHABLE"
    BAD_REPLY = "INTERNAL.BAD_REPLY"


class TraceListing(Model):
    """The files of one trace: its `parts` in order, and the `inputs` that hold the scene's large files."""

    name: str
    parts: tuple[str, ...]
    inputs: tuple[str, ...]

    @property
    def start(self) -> str:
        """Which start of the server it is from."""
        return self.name.partition("/")[0]


def shutting_down() -> Failure:
    """The failure for a request that comes during shutdown."""
    return Failure(TransportCode.UNAVAILABLE, "the executor is shutting down")


def internal_fault(what: str) -> Error:
    """Logs the exception being handled, under an id that is all a client learns of it."""
    diagnostic_id = str(uuid4())
    log.exception("%s [%s]", what, diagnostic_id)
    message = f"{what}; see {diagnostic_id} in the server's log"
    return Error(code=Code.INTERNAL, message=message, details={"diagnostic_id": diagnostic_id})


def bearer_token(given: str | None = None, variable: str = TOKEN_VARIABLE) -> str | None:
    """The given token, or else the environment's. An error about it does not repeat it."""
    token = given or os.environ.get(variable) or None
    if token and not re.fullmatch(r"[!-~]+", token):
        raise InputError("a token is printable ASCII with no spaces", path=variable)
    return token
