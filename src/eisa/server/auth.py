"""What every request passes before a byte of its body is read."""

import hmac
import re
from collections.abc import Mapping

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from eisa.command.permissions import Permissions
from eisa.isa.errors import Error
from eisa.server.replies import refuse
from eisa.transport.callers import CALLER, Caller
from eisa.transport.wire import CLIENT_HEADER, TOKEN_VARIABLE, TransportCode, internal_fault

LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
PERMISSIONS = "eisa.permissions"


def permissions_of(request: Request) -> Permissions | None:
    """The permissions of the request's token, or None for the owner's."""
    permissions: Permissions | None = request.scope[PERMISSIONS]
    return permissions


class AuthMiddleware:
    """Checks the host, which a web page that rebinds its name to loopback cannot forge, and then the token.

    `tokens` has the permissions of each, or None for the owner's. `open_paths` need none, and so must hold no data.
    """

    def __init__(self, app: ASGIApp, tokens: Mapping[str, Permissions | None], open_paths: tuple[str, ...]) -> None:
        self._app = app
        self._tokens = tokens
        self._open_paths = open_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def noting(message: Message) -> None:
            nonlocal started
            started = True
            await send(message)

        try:
            error = self._objection(scope)
            await (refuse(error) if error else self._app)(scope, receive, noting)
        except Exception:
            error = internal_fault("the request failed")
            if not started:
                await refuse(error)(scope, receive, send)

    def _objection(self, scope: Scope) -> Error | None:
        headers = Headers(scope=scope)
        if not LOOPBACK.fullmatch(headers.get("host", "")):
            return Error(code=TransportCode.REQUEST, message="this server answers only as 127.0.0.1 or localhost")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        given = token.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
        known = [each for own, each in self._tokens.items() if hmac.compare_digest(given, own.encode())]
        if known:
            scope[PERMISSIONS] = who = known[0]
            CALLER.set(Caller(who.name if who else None, headers.get(CLIENT_HEADER)))  # for this request's task
        if known or scope["path"] in self._open_paths:
            return None
        cause = f"the bearer token is missing or wrong; set {TOKEN_VARIABLE} to the server's"
        return Error(code=TransportCode.UNAUTHORIZED, message=cause)
