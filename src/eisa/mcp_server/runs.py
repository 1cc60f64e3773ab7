"""An agent's runs, one at a time, each on a thread of its own."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Event as Signal
from threading import Lock, Thread
from typing import Any, NamedTuple
from weakref import WeakSet

import eisa
from eisa.api.task import Task, load_task
from eisa.isa.errors import Code, Error, Failure, InputError
from eisa.isa.events import Event, EventKind, State
from eisa.isa.graph import ActionGraph
from eisa.mcp_server.restricted_client import RestrictedClient
from eisa.program import load_program
from eisa.scene_graph.graph import Viewpoint
from eisa.transport.wire import internal_fault

HEARTBEAT_S = 0.05
RUNS_KEPT = 100
ENDING_S = 2.0  # that a stopped run gets to reach its outcome
Data = dict[str, Any]


class Request(NamedTuple):
    """What an agent asks for: exactly one of the three. None of them is ever taken for a file's name."""

    sentence: str | None
    program: Data | None
    graph: Data | None

    def task(self) -> Task | None:
        """The program or graph, or None for a sentence. Raises `InputError` for a malformed request."""
        if sum(each is not None for each in self) != 1:
            raise InputError("give exactly one of sentence, program and graph")
        if self.graph is not None and ("nodes" not in self.graph or "program" in self.graph):
            raise InputError("a graph has nodes, and no program")
        source = self.graph if self.program is None else load_program(self.program).cfg
        return None if source is None else load_task(source)


@dataclass(eq=False)
class Run:
    """One request's progress. `number` is 0 until it has started. `steps` are those begun so far, in words."""

    number: int = 0
    cancelled: bool = False
    ended: Signal = field(default_factory=Signal)
    steps: list[str] = field(default_factory=list)
    outcome: Data = field(default_factory=dict)


class RunManager:
    """Starts, follows and stops an agent's runs."""

    def __init__(self, client: RestrictedClient, viewpoint: Viewpoint) -> None:
        self.client = client
        self.viewpoint = viewpoint
        self._runs = list[Run]()
        self._starting = Lock()
        self._expected = WeakSet[Run]()
        self._expecting = Lock()

    def check(self, request: Request) -> Data:
        """The goals and steps of a request, with no motion."""
        graphs: list[ActionGraph] = []
        if task := request.task():
            answer: Data = {"status": "compiled"}
            graphs.append(task.source(self.client.discover(), self.client.world()).graph)
        else:
            result = eisa.do(
                request.sentence or "",
                executor=self.client,
                viewpoint=self.viewpoint,
                dry_run=True,
                on_graph=graphs.append,
            )
            answer = _outcome(result) | ({"program": result.program} if result.program else {})
        for graph in graphs:
            answer["steps"] = [*dict.fromkeys(node.label for node in self.client.confine(graph).nodes)]
        return answer

    def expect(self) -> Run:
        """A run that has been asked for. It can be stopped from now on, although `start` may take a while."""
        with self._expecting:
            self._expected.add(run := Run())
        return run

    def start(self, run: Run, request: Request) -> None:
        """Starts an expected run. Raises `Failure` if it was stopped, or if another has not ended."""
        task = request.task()
        with self._starting:
            if run.cancelled:
                raise Failure(Code.HALTED, "it was stopped before it began")
            if self._runs and not (last := self._runs[-1]).ended.is_set():
                raise Failure(Code.UNSATISFIED, f"run {last.number} has not ended; follow it, or stop it")
            run.number = self._runs[-1].number + 1 if self._runs else 1
            self._runs[:] = [*self._runs[1 - RUNS_KEPT :], run]
            self.client.stopped.clear()
        Thread(target=self._perform, args=(run, request, task), daemon=True).start()
        Thread(target=self._send_heartbeats, args=(run,), daemon=True).start()

    def cancel(self, run: Run) -> None:
        """Stops this run, and returns with the robot at rest if it had it. Another run is left alone."""
        run.cancelled = True
        with self._starting:  # so that the stop cannot hit the next run
            if run.number and not run.ended.is_set():
                with suppress(Failure):  # a robot that cannot be reached stops by its watchdog
                    self.client.stop()
                run.ended.wait(ENDING_S)

    def stop(self) -> None:
        """Brings the robot to rest, whoever moved it. No run that was asked for before will start."""
        self._cancel_expected()
        with self._starting:
            self.client.stop()
            if self._runs:
                self._runs[-1].ended.wait(ENDING_S)

    def run(self, number: int | None) -> Run:
        """The run with this number, or by default the latest."""
        if found := [each for each in self._runs if number in (None, each.number)]:
            return found[-1]
        raise Failure(Code.UNKNOWN_NAME, "nothing has been run yet" if number is None else f"there is no run {number}")

    def report(self, run: Run) -> Data:
        """A run's status and steps, and its outcome once it has ended."""
        going = {"status": "awaiting_approval" if self.client.waiting.is_set() else "running"}
        return {"run": run.number, **(run.outcome if run.ended.is_set() else going), "steps": list(run.steps)}

    def leave(self) -> None:
        """Cancels every run, since the agent is gone."""
        for run in self._cancel_expected():
            self.cancel(run)

    def _cancel_expected(self) -> list[Run]:
        with self._expecting:
            runs = list(self._expected)
        for run in runs:
            run.cancelled = True
        return runs

    def _perform(self, run: Run, request: Request, task: Task | None) -> None:
        labels: dict[object, str] = {}

        def on_event(event: Event) -> None:
            begun = event.kind is EventKind.STATE_CHANGED and event.state is State.RUNNING
            if begun and run.steps[-1:] != [labels[event.instruction_id]]:
                run.steps.append(labels[event.instruction_id])

        def on_graph(graph: ActionGraph) -> None:
            labels.update({node.instruction_id: node.label for node in graph.nodes})

        try:
            shared: Data = {"executor": self.client, "on_graph": on_graph, "on_event": on_event}
            if task is None:
                result = eisa.do(request.sentence or "", viewpoint=self.viewpoint, **shared)
            else:
                result = eisa.run(task.plan if isinstance(task.plan, ActionGraph) else task.plan.cfg, **shared)
            run.outcome = _outcome(result)
        except InputError as fault:
            run.outcome = refusal(fault.error, "invalid")
        except Exception:
            run.outcome = refusal(internal_fault("the run failed"), "failed")
        finally:
            run.ended.set()

    def _send_heartbeats(self, run: Run) -> None:
        while not run.ended.wait(HEARTBEAT_S):
            with suppress(Failure):  # the run reports a lost robot
                self.client.heartbeat()


def refusal(error: Error, status: str = "refused") -> Data:
    """An error, as an agent is told of it."""
    details = {key: value for key, value in error.details.items() if key != "rejected_pose"}  # which is for drawing
    return {"status": status, "error": {**error.to_wire(), "details": details}}


def _outcome(result: "eisa.RunResult") -> Data:
    brief = result.model_dump(mode="json", include={"status", "sim_time_s", "goals"}, exclude_none=True)
    if result.error:
        brief |= refusal(result.error, result.status)
    return brief | {"evidence": list(_evidence(result))}


def _evidence(result: "eisa.RunResult") -> Iterator[Data]:
    """The evidence of the last instruction that ran, which is the final check if it came to that."""
    ran = [instruction for instruction in result.instructions if instruction.started_s is not None]
    for each in max(reversed(ran), key=lambda each: each.ended_s).evidence if ran else ():
        yield {"claim": each.claim, "truth": each.truth, "measurements": list(map(str, each.measurements))}
