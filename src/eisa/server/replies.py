"""Messages and faults as HTTP responses."""

from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from eisa.isa.base import Model
from eisa.isa.errors import Code, Error, Failure, InputError
from eisa.transport.wire import TransportCode

STATUS: dict[str, int] = {
    Code.SYNTAX: 400,
    TransportCode.REQUEST: 400,
    TransportCode.UNAUTHORIZED: 401,
    Code.FORBIDDEN: 403,
    Code.UNKNOWN_INSTRUCTION: 404,
    Code.IDEMPOTENCY_CONFLICT: 409,
    Code.EMERGENCY_STOP: 409,
    TransportCode.OTHER_WORLD: 410,
    TransportCode.EXPIRED: 410,
    TransportCode.NO_TRACE: 410,
    Code.TOO_LARGE: 413,
    TransportCode.QUEUE_FULL: 429,
    Code.INTERNAL: 500,
    TransportCode.UNAVAILABLE: 503,
}
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}
MEANINGS = {
    400: "The request is malformed, or is addressed to another host.",
    401: "The token is missing or wrong.",
    403: "The token's permissions do not allow it.",
    404: "No such instruction was submitted.",
    408: "The body did not arrive in time.",
    409: "The robot still moves.",
    410: "It was submitted to another world, or its result or trace is not kept.",
    413: "The body is too long, holds too many values, or nests too deeply.",
    422: "A value does not fit the schema.",
    429: "There is no room now; the same request may be sent again.",
    503: "The executor is shutting down.",
}


class Refusal(Model):
    """The body of every reply that is not a success."""

    error: Error


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI responses for these error statuses."""
    return {status: {"model": Refusal, "description": MEANINGS[status]} for status in statuses}


def reply(message: Model, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """A message as a JSON response."""
    return Response(message.model_dump_json(), status, headers, "application/json")


def refuse(error: Error) -> Response:
    """An error as a response, with the status for its code."""
    status = STATUS.get(error.code, 422)
    return reply(Refusal(error=error), status, HEADERS.get(status))


async def _refuse_fault(_: Request, fault: Exception) -> Response:
    if isinstance(fault, HTTPException):
        error = Error(code=TransportCode.REQUEST, message=fault.detail)
        return reply(Refusal(error=error), fault.status_code, fault.headers)
    if isinstance(fault, RequestValidationError):
        first = fault.errors()[0]
        return refuse(Error(code=Code.SCHEMA, message=f"{first['loc'][-1]}: {first['msg']}"))
    if isinstance(fault, Failure | InputError):
        return refuse(fault.error)
    raise fault


HANDLERS: dict[Any, Any] = dict.fromkeys((HTTPException, RequestValidationError, Failure, InputError), _refuse_fault)
