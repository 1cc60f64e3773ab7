"""Diagnostic replay: a fresh executor hears and sees what the recorded one did, and must answer alike."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor as Worker
from concurrent.futures import Future
from functools import partial
from typing import Any

from eisa.api.replay.difference import Difference, first_difference
from eisa.executor import Executor
from eisa.isa.events import Event
from eisa.model import Assembly
from eisa.trace import Call, Trace
from eisa.trace.ticks import dump_command

Comparison = tuple[str, float, str, Any, Any]  # what is counted, and the arguments of `first_difference`


class PacedWorker(Worker):
    """Holds each answer back while `busy`, so that planning takes as many ticks as it did."""

    def __init__(self) -> None:
        self._busy = False
        self._held: deque[tuple[Future[Any], Callable[[], Any]]] = deque()

    def submit(self, work: Callable[..., Any], /, *args: Any, **options: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            self._held.append((future, partial(future.set_result, work(*args, **options))))
        except Exception as error:
            self._held.append((future, partial(future.set_exception, error)))
        self.pace(busy=self._busy)
        return future

    def pace(self, *, busy: bool) -> None:
        """Sets whether planning is under way, and if not, delivers the answers that were held back."""
        self._busy = busy
        while self._held and not busy:
            future, answer = self._held.popleft()
            if future.set_running_or_notify_cancel():
                answer()


def diagnose(trace: Trace, assembly: Assembly) -> tuple[Difference | None, dict[str, int]]:
    """Replays a trace. Returns the first difference, if any, and how many commands and events matched before."""
    counts = Counter(commands=0, events=0)
    for kind, time_s, where, recorded, replayed in _comparisons(trace, assembly):
        if difference := first_difference(time_s, where, recorded, replayed):
            return difference, dict(counts)
        counts[kind] += 1
    return None, dict(counts)


def _comparisons(trace: Trace, assembly: Assembly) -> Iterator[Comparison]:
    """All that is to match. A tick's events precede its command, since a decision explains a motion."""
    header = trace.header
    worker = PacedWorker()
    executor = Executor(assembly, header.driver, seed=header.seed, worker=worker, epoch_s=header.epoch_s)
    executor.profile = header.profile  # which the recorded graphs pin, and which grows from release to release
    expected = deque(trace.events)
    reviews = dict[object, Any]()
    calls: dict[int, list[Call]] = defaultdict(list)
    for call in trace.calls:
        calls[call.tick].append(call)

    for count, (observation, recorded, margins, planning) in enumerate(trace.ticks, 1):
        time_s = observation.time_s
        answers = None
        if recorded is None:
            executor.observe(observation)
        else:
            worker.pace(busy=planning)
            then = {"command": dump_command(recorded), "margins": margins}
            answers = then, {"command": dump_command(executor.step(observation)), "margins": dict(executor.margins)}
        for call in calls[count]:
            _make(call, executor, reviews)
        executor.drain_actions()
        for event in executor.drain():
            if expected or trace.ending:  # a kill may have come between a tick and its events
                yield _events(time_s, expected.popleft() if expected else None, event)
        if expected and (expected[0].time_s < time_s or count == len(trace.ticks)):
            yield _events(expected[0].time_s, expected[0], None)
        if answers:
            yield "commands", time_s, "tick", *answers


def _make(call: Call, executor: Executor, reviews: dict[object, Any]) -> None:
    if call.work and call.operation == "review":
        reviews[call.work.digest()] = executor.review(call.work)()
    elif call.work:
        executor.submit(call.work, reviews.get(call.work.digest()) if call.reviewed else None)
    else:
        call.pass_to(executor)


def _events(time_s: float, recorded: Event | None, replayed: Event | None) -> Comparison:
    either = recorded or replayed
    assert either
    where = f"event {either.sequence} of {either.node_id or either.instruction_id}"
    if recorded is None or replayed is None:
        return "events", time_s, where, recorded and str(recorded.kind), replayed and str(replayed.kind)
    then, now = (each.model_dump(mode="json", exclude={"event_id"}) for each in (recorded, replayed))
    return "events", time_s, where, then, now
