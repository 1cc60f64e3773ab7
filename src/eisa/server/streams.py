"""An instruction's events as server-sent events."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from uuid import UUID

from fastapi.responses import StreamingResponse
from starlette.types import Message, Receive, Scope, Send

from eisa.isa.errors import Failure
from eisa.server.rate_limits import Slots
from eisa.transport.journal import Journal
from eisa.transport.wire import KEEP_ALIVE_S

MOST_SUBSCRIBERS = 256
SEND_TIMEOUT_S = 30.0


class EventStream(StreamingResponse):
    """A stream of server-sent events. A subscriber that stops reading loses its slot, but can resume."""

    media_type = "text/event-stream"

    def __init__(self, frames: AsyncGenerator[str], slots: Slots) -> None:
        super().__init__(frames, headers={"Cache-Control": "no-store"})
        self._frames = frames
        self._slots = slots

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_in_time(message: Message) -> None:
            async with asyncio.timeout(SEND_TIMEOUT_S):
                await send(message)

        with self._slots.taken(), suppress(TimeoutError):
            async with aclosing(self._frames):
                await super().__call__(scope, receive, send_in_time)


async def frames(journal: Journal, instruction_id: UUID, sequence: int) -> AsyncGenerator[str]:
    """An instruction's events from this sequence number on, with a comment whenever none has come for long."""
    loop = asyncio.get_running_loop()
    news = asyncio.Event()
    ended = False

    def wake() -> None:
        with suppress(RuntimeError):  # the event loop has closed
            loop.call_soon_threadsafe(news.set)

    with journal.watching(instruction_id, wake), suppress(Failure):  # a broken journal ends the stream early
        while not ended:
            news.clear()
            events, ended = journal.read(instruction_id, sequence)
            sequence += len(events)
            if events:
                yield "".join(f"id: {event.sequence}\ndata: {event.model_dump_json()}\n\n" for event in events)
            elif not ended:
                try:
                    await asyncio.wait_for(news.wait(), KEEP_ALIVE_S)
                except TimeoutError:
                    yield ": waiting\n\n"
