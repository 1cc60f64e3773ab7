"""What the two ends of a connection agree on, beyond the messages of the instruction set."""

import os
import re
from enum import StrEnum

from eisa.isa.errors import Failure, InputError

TOKEN_VARIABLE = "EISA_TOKEN"
KEEP_ALIVE_S = 10.0  # a stream is never silent for longer


class TransportCode(StrEnum):
    """Faults in the delivery of a request, which say nothing about an instruction."""

    REQUEST = "INVALID.REQUEST"
    UNAUTHORIZED = "INVALID.UNAUTHORIZED"
    QUEUE_FULL = "PRECONDITION.QUEUE_FULL"
    UNAVAILABLE = "INTERNAL.UNAVAILABLE"
    UNREACHABLE = "INTERNAL.UNREACHABLE"
    BAD_REPLY = "INTERNAL.BAD_REPLY"


def shutting_down() -> Failure:
    return Failure(TransportCode.UNAVAILABLE, "the executor is shutting down")


def bearer_token(given: str | None = None, variable: str = TOKEN_VARIABLE) -> str | None:
    """The one given, or else the environment's. A fault in it is reported without it."""
    token = given or os.environ.get(variable) or None
    if token and not re.fullmatch(r"[!-~]+", token):
        raise InputError("a token is printable ASCII with no spaces", path=variable)
    return token
