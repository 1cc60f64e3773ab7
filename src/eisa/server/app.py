"""The HTTP routes of the control plane."""

from collections.abc import Mapping
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, FastAPI, Header, Query, Request, Response
from fastapi.responses import JSONResponse

from eisa.command.permissions import Permissions
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import Handle, Receipt, WorldView
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import EISA_VERSION, Instruction
from eisa.server.auth import AuthMiddleware, permissions_of
from eisa.server.openapi import EVENTS, complete_openapi, submission
from eisa.server.rate_limits import Slots, ThreadLane
from eisa.server.replies import HANDLERS, MEANINGS, refusals, reply
from eisa.server.streams import MOST_SUBSCRIBERS, EventStream, frames
from eisa.server.submissions import Submissions
from eisa.server.view import VIEW_PATH, View
from eisa.transport.rate import Lateness
from eisa.transport.runtime import Runtime
from eisa.transport.store import Outcome
from eisa.transport.wire import TraceListing

BYTES = "application/octet-stream"


def create_app(
    runtime: Runtime, token: str, view: View | None = None, principals: Mapping[str, Permissions] | None = None
) -> FastAPI:
    """The ASGI application. `token` is the owner's, and `principals` has the permissions of each other token."""
    app = FastAPI(
        title="EISA control plane",
        version=EISA_VERSION,
        docs_url=None,  # these pages would load scripts from the internet
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=HANDLERS,
        responses=refusals(400, 401, 503),
        generate_unique_id_function=lambda route: route.name,
    )
    for routes_of in (_robot_routes, _submission_routes, _instruction_routes, _trace_routes):
        app.include_router(routes_of(runtime), prefix="/v1")
    if view:
        app.include_router(view.routes(), include_in_schema=False)
    app.add_middleware(
        AuthMiddleware, tokens={**(principals or {}), token: None}, open_paths=(VIEW_PATH,) if view else ()
    )
    complete_openapi(app)
    return app


def _robot_routes(runtime: Runtime) -> APIRouter:
    routes = APIRouter()
    stops = ThreadLane(16)

    @routes.get("/profile", response_model=CapabilityProfile)
    def discover() -> Response:
        """Without nulls, so that its digest is the SHA-256 of this very document in canonical JSON (RFC 8785)."""
        return JSONResponse(runtime.discover().to_wire())

    @routes.post("/heartbeat", status_code=204)
    async def heartbeat() -> None:
        """Feeds the watchdog of `timeout.max_silence`, for what this client has submitted."""
        runtime.heartbeat()

    @routes.get("/eisa/world", response_model=WorldView)
    def world() -> Response:
        return reply(runtime.world())

    @routes.get("/eisa/permissions", response_model=Permissions, responses={204: {"description": "It is the owner."}})
    async def permissions(request: Request) -> Response:
        return reply(who) if (who := permissions_of(request)) else Response(status_code=204)

    @routes.post("/eisa/emergency-stop", status_code=204)
    async def emergency_stop() -> None:
        """Stops the robot below the executor, until a reset. It answers once no restart can undo that."""
        runtime.emergency_stop(durably=False)  # at once, without waiting for a thread
        await stops.run(runtime.emergency_stop)

    @routes.post("/eisa/reset", status_code=204, responses=refusals(403, 409))
    def reset(request: Request) -> None:
        """Only for the owner."""
        if who := permissions_of(request):
            raise who.forbidden("clear an emergency stop")
        runtime.reset()

    @routes.get("/eisa/lateness", response_model=Lateness)
    def lateness() -> Response:
        return reply(runtime.lateness())

    return routes


def _submission_routes(runtime: Runtime) -> APIRouter:
    responses = {
        **refusals(408, 413, 429),
        403: {"model": Receipt, "description": MEANINGS[403]},
        409: {"model": Receipt, "description": "An id was used before, for other content."},
    }
    routes = APIRouter(responses=responses)
    submissions = Submissions(runtime)

    @routes.post("/plans", status_code=202, response_model=Receipt, openapi_extra=submission(ActionGraph))
    async def submit_plan(request: Request) -> Response:
        return await submissions.answer(request, ActionGraph)

    @routes.post("/instructions", status_code=202, response_model=Receipt, openapi_extra=submission(Instruction))
    async def submit_instruction(request: Request) -> Response:
        return await submissions.answer(request, Instruction)

    return routes


def _instruction_routes(runtime: Runtime) -> APIRouter:
    routes = APIRouter(prefix="/instructions/{instruction_id}", responses=refusals(404, 410, 422))
    subscribers = Slots(MOST_SUBSCRIBERS, "streams are open")
    cancels = ThreadLane(16)
    pausers: dict[UUID, set[str | None]] = {}

    def has_ended(instruction_id: UUID) -> bool:
        last = runtime.journal.store.last_event(instruction_id)
        return last.state.terminal if last else runtime.journal.store.was_removed(instruction_id)

    @routes.get("", response_model=Handle)
    def inspect(instruction_id: UUID) -> Response:
        return reply(runtime.inspect(instruction_id))

    @routes.get("/events", response_class=Response, responses={200: EVENTS, **refusals(429)})
    async def subscribe(
        instruction_id: UUID,
        from_sequence: Annotated[int, Query(ge=0)] = 0,
        last_event_id: Annotated[int, Header(ge=-1)] = -1,
    ) -> Response:
        """The events from `from_sequence` on and after `Last-Event-ID`, up to and including the result."""
        runtime.entry(instruction_id)
        return EventStream(frames(runtime.journal, instruction_id, max(from_sequence, last_event_id + 1)), subscribers)

    @routes.get("/history", response_model=list[Outcome])
    def history(instruction_id: UUID) -> Response:
        """Its events in each world that it was submitted to, the oldest first."""
        return JSONResponse([each.model_dump(mode="json") for each in runtime.history(instruction_id)])

    @routes.post("/cancel", response_model=Handle)
    async def cancel(instruction_id: UUID) -> Response:
        """Only asks. The state becomes CANCELLED once the robot has stopped."""
        return reply(await cancels.run(lambda: runtime.cancel(instruction_id)))

    @routes.post("/pause", response_model=Handle)
    def pause(instruction_id: UUID, request: Request) -> Response:
        handle = runtime.pause(instruction_id)
        who = permissions_of(request)
        if not handle.state.terminal:
            pausers.setdefault(instruction_id, set()).add(who.name if who else None)
        for ended in [key for key in list(pausers) if has_ended(key)]:
            pausers.pop(ended, None)
        return reply(handle)

    @routes.post("/resume", response_model=Handle, responses=refusals(403))
    def resume(instruction_id: UUID, request: Request) -> Response:
        if (who := permissions_of(request)) and pausers.get(instruction_id, set()) - {who.name}:
            raise who.forbidden("resume what another has paused")
        pausers.pop(instruction_id, None)
        return reply(runtime.resume(instruction_id))

    return routes


def _trace_routes(runtime: Runtime) -> APIRouter:
    routes = APIRouter(prefix="/instructions/{instruction_id}/trace", responses=refusals(403, 404, 410, 422))
    readers = ThreadLane(2)

    def check_access(instruction_id: UUID, request: Request) -> None:
        if (who := permissions_of(request)) and runtime.submission(instruction_id).principal != who.name:
            raise who.forbidden("read the trace of what another has submitted")

    @routes.get("", response_model=TraceListing)
    async def trace(instruction_id: UUID, request: Request) -> Response:
        """Only for the owner, and for whoever submitted the instruction."""
        check_access(instruction_id, request)
        return reply(await readers.run(lambda: runtime.trace(instruction_id)))

    @routes.get("/{file:path}", response_class=Response, responses={200: {"content": {BYTES: {}}}})
    async def trace_file(instruction_id: UUID, file: str, request: Request) -> Response:
        """One of the listing's `parts` or `inputs`."""
        check_access(instruction_id, request)
        return Response(await readers.run(lambda: runtime.trace_file(instruction_id, file)), media_type=BYTES)

    return routes
