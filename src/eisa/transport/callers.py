"""Tells clients apart, so that one client's requests cannot feed the watchdog of another's work."""

from collections import deque
from collections.abc import Collection
from contextvars import ContextVar
from typing import NamedTuple
from uuid import UUID

from eisa.executor.admission import Work
from eisa.isa.safety import Timeouts


class Caller(NamedTuple):
    """Who made a request. `principal` is None for the owner, and `client` for one that gives no name."""

    principal: str | None = None
    client: str | None = None


CALLER: ContextVar[Caller | None] = ContextVar("caller", default=None)  # None in the executor's own process


class WatchedSubmissions:
    """The open submissions that have a `max_silence`, with who sent each. Only `hear` is for other threads."""

    def __init__(self) -> None:
        self._heard: deque[Caller | None] = deque()
        self._senders: dict[UUID, tuple[Caller | None, frozenset[UUID]]] = {}  # by one of its instructions

    def hear(self) -> None:
        """Notes that the current caller has made a request."""
        self._heard.append(CALLER.get())

    def add(self, work: Work, ids: Collection[UUID], sender: Caller | None) -> UUID | None:
        """Watches a submission if it has a `max_silence`, and then returns the instruction that stands for it."""
        if not any(timeouts.max_silence for timeouts in work.find(Timeouts)):
            return None
        first = next(iter(ids))
        self._senders[first] = sender, frozenset(ids)
        return first

    def fed(self, open_by_plan: Collection[set[UUID]]) -> list[UUID]:
        """An instruction of each submission whose sender has called since the last time."""
        heard = {self._heard.popleft() for _ in range(len(self._heard))}
        if not self._senders:
            return []
        still_open = set[UUID]().union(*open_by_plan)
        self._senders = {key: sent for key, sent in self._senders.items() if not sent[1].isdisjoint(still_open)}
        return [key for key, (sender, _) in self._senders.items() if sender in heard]
