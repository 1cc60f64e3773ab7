"""Semantic replay: the same goals and constraints in a fresh simulation must end as they did."""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any
from uuid import UUID, uuid4

from eisa.api.replay.difference import Difference, first_difference
from eisa.api.session import Session
from eisa.isa.errors import Code, Failure
from eisa.isa.events import Result
from eisa.isa.quantities import Timestamp
from eisa.trace import Call, Trace

ANY_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def resubmit(trace: Trace, session: Session) -> tuple[Difference | None, dict[str, int]]:
    """Makes a trace's calls again. Returns the first outcome that differs, if any, and how many matched before."""
    replay = _Replay(trace, session)
    try:
        session.settle()
    except Failure as failure:
        if trace.events:
            return Difference(time_s=0, where="the start", recorded="sound", replayed=failure.error.message), {}
    else:
        replay.run()
    return replay.difference, {"outcomes": replay.alike}


class _Replay:
    """Makes the recorded calls again, and compares the outcomes.

    A call that found the robot idle waits for that again. Any other comes as long after the one before as it did.
    It stops at the first outcome that differs, since later calls answered the recorded one.
    """

    def __init__(self, trace: Trace, session: Session) -> None:
        self._trace = trace
        self._session = session
        self._fresh: dict[str, str] = defaultdict(lambda: str(uuid4()))
        self._recorded = {str(event.instruction_id): event.result for event in trace.events if event.result}
        self._revisions = {str(event.instruction_id): event.world_revision for event in reversed(trace.events)}
        self._awaited: dict[UUID, Result] = {}
        self._submitted: set[str] = set()
        self._falls_silent = any(each.error and each.error.code == Code.WATCHDOG for each in self._recorded.values())
        self.difference: Difference | None = None
        self.alike = 0

    def run(self) -> None:
        last_s = busy_until_s = 0.0
        for call in self._trace.calls:
            if call.operation in ("review", "restore") or (call.operation == "heartbeat" and not self._falls_silent):
                continue
            time_s = self._trace.ticks[call.tick - 1].observation.time_s
            if time_s >= busy_until_s:
                self._tick_while(lambda: bool(self._awaited))
            else:
                self._wait(time_s - last_s)
            if self.difference:
                return
            self._make(call)
            ends_s = (self._recorded[key].ended_s if key in self._recorded else float("inf") for key in call.digests)
            last_s = time_s
            busy_until_s = max([busy_until_s, *ends_s])
        self._tick_while(lambda: bool(self._awaited))

    def _wait(self, seconds: float) -> None:
        until_s = self._session.time_s + seconds - 1e-9
        self._tick_while(lambda: self._session.time_s < until_s)

    def _tick_while(self, wanted: Callable[[], bool]) -> None:
        executor = self._session.executor
        while wanted() and not executor.idle and not self.difference:
            if not self._falls_silent:
                executor.heartbeat()
            self._session.tick()
            self._compare()

    def _make(self, call: Call) -> None:
        data = json.loads(ANY_UUID.sub(lambda old: self._fresh[old[0]], json.dumps(call.to_wire(brief=True))))
        if work := data.get("graph") or data.get("instruction"):
            for part in (work, *work.get("nodes", ())):
                self._bring_up_to_date(part, self._revisions.get(next(iter(call.digests), ""), 0))
        for key in (call.digests.keys() & self._recorded.keys()) - self._submitted:
            self._awaited[UUID(self._fresh[key])] = self._recorded[key]
        self._submitted |= call.digests.keys()
        Call.model_validate(data).pass_to(self._session.executor)
        self._compare()

    def _bring_up_to_date(self, part: dict[str, Any], revision: int) -> None:
        """What was current at the recorded submission is current at this one, and what was stale stays so."""
        header = self._trace.header
        executor = self._session.executor
        if part.get("capability_digest") == header.profile_digest:
            part["capability_digest"] = executor.profile.digest()
        if part.get("world_revision", revision + 1) <= revision:
            part["world_revision"] = executor.snapshot().revision
        if "deadline" in part:
            due_s = Timestamp.model_validate(part["deadline"]).unix_s - header.epoch_s
            part["deadline"] = Timestamp.at(executor.epoch_s + due_s).to_wire()

    def _compare(self) -> None:
        self._session.executor.drain_actions()
        for event in self._session.executor.drain():
            if event.result and not self.difference and (then := self._awaited.pop(event.instruction_id, None)):
                where = f"the outcome of {then.node_id or then.instruction_id}"
                self.difference = first_difference(then.ended_s, where, _outcome(then), _outcome(event.result))
                self.alike += self.difference is None


def _outcome(result: Result) -> str:
    return f"{result.state} ({result.error.code})" if result.error else str(result.state)
