"""A run on an executor that is served elsewhere. It needs no scene file and no simulator."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Event as Signal
from threading import Thread
from uuid import UUID

import eisa
from eisa.api.build_result import build_result
from eisa.api.config import RunConfig
from eisa.api.remote_report import fetch_trace, write_traced_report
from eisa.api.result import RunResult, Verdict
from eisa.api.run_folder import RunFolder
from eisa.api.runner import ExecutorClient, Runner
from eisa.api.task import Task
from eisa.command.permissions import Restricted
from eisa.deployment.integration import read_integration_file
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import ControlPlane, Receipt, WorldView
from eisa.isa.errors import Failure, InputError
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.isa.safety import Timeouts
from eisa.trace import Ending

LOCAL_OPTIONS = ("robot", "scene", "seed", "disturb", "driver", "perception")
BEATS = 3  # within the shortest silence that a graph allows


class RemoteClient(ExecutorClient):
    """The client of a served executor. What ends a run early, such as Ctrl-C, cancels its graph and awaits the stop."""

    def __init__(self, plane: ControlPlane, folder: RunFolder | None) -> None:
        self._plane = plane
        self._folder = folder
        self.submitted: list[UUID] = []  # an instruction of each graph that the executor took in
        self._unanswered: ActionGraph | None = None
        self._open: dict[UUID, int] = {}  # the next sequence of each that is not yet heard to end, after its sources

    def discover(self) -> CapabilityProfile:
        return self._plane.discover()

    def world(self) -> WorldView:
        return self._plane.world()

    def submit(self, work: ActionGraph) -> Receipt:
        ids = {node.name: node.instruction_id for node in work.nodes}
        self._open = {ids[name]: 0 for name in work.order()}
        self._unanswered = work
        try:
            receipt = self._plane.submit(work)
        except Failure:
            self._unanswered = None  # the executor's own no is an answer
            raise
        self._unanswered = None
        self.submitted += [handle.instruction_id for handle in receipt.handles[:1]]
        return receipt

    def follow(self, graph: ActionGraph) -> Iterator[Event]:
        """The events of one instruction after the other, so those that run side by side are heard of late."""
        with self._beating(graph):
            yield from self._events()

    def abandon(self) -> None:
        """Cancels all that is open, since an edge may provide for the end of the one that runs."""
        with suppress(Failure):  # the executor is lost
            if self._unanswered:  # it may yet be accepted, and cannot be cancelled until then
                self.submit(self._unanswered)
            for instruction_id in self._open:
                self._plane.cancel(instruction_id)
            try:
                list(self._events())
            except InputError:  # the folder cannot be written, which must not end the wait
                self._folder = None
                list(self._events())

    def _events(self) -> Iterator[Event]:
        """The events that are not yet heard, until all instructions have ended."""
        for instruction_id, sequence in list(self._open.items()):
            for event in self._plane.subscribe(instruction_id, sequence):
                self._open[instruction_id] = event.sequence + 1
                if self._folder:
                    self._folder.add_event(event)
                yield event
            del self._open[instruction_id]

    @contextmanager
    def _beating(self, graph: ActionGraph) -> Iterator[None]:
        silences = [each.max_silence for each in graph.find(Timeouts) if each.max_silence]
        over = Signal()

        def beat() -> None:
            while not over.wait(min(silences) / BEATS):
                with suppress(Failure):  # the subscription reports a lost executor
                    self._plane.heartbeat()

        if silences:
            Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            over.set()


def run_remotely(
    executor: str | ControlPlane,
    task: Task,
    options: RunConfig,
    folder: RunFolder | None,
    runner: Runner,
    save_physics: bool,
) -> RunResult:
    """Runs a task on a served executor, which is given as its URL or as a client."""
    if task.deployment:
        cause = "is a deployment, but a served executor has its own scene and robot"
        raise InputError(f"{cause}; run its program with --integration and --policy", file=task.file)
    check_remote(options, save_physics=save_physics)
    if not isinstance(executor, str):
        return _run_on(executor, task, folder, runner)

    from eisa.transport.client import Client  # it needs the extra `server`

    with Client(executor) as client:
        return _run_on(client, task, folder, runner)


def check_remote(options: RunConfig, **more: object) -> None:
    """Raises `InputError` for an option that only a local run takes. Each of `more` is true if it was given."""
    given = options.model_dump(exclude_defaults=True)
    if local := [*(key for key in LOCAL_OPTIONS if key in given), *(key for key, value in more.items() if value)]:
        raise InputError(f"--{local[0].replace('_', '-')} is for a local run; a served executor has its own")
    if read_integration_file(options.integration)[1]:
        cause = "has scene_overrides, but a served executor has its own scene; give those to `eisa serve --integration`"
        raise InputError(cause, file=options.integration)


def _run_on(plane: ControlPlane, task: Task, folder: RunFolder | None, runner: Runner) -> RunResult:
    try:
        profile = plane.discover()
        world = plane.world()
        permissions = plane.permissions() if isinstance(plane, Restricted) else None
    except Failure as failure:
        raise InputError(failure.error.message, code=failure.error.code) from None
    remote = RemoteClient(plane, folder)
    source = None
    verdict: Verdict
    try:
        source = task.source(profile, world, permissions)
    except Failure as failure:
        verdict = "refused", failure.error
    graph = source.graph if source else None
    if folder:
        folder.begin(graph)
    if source:
        try:
            verdict = runner.run(remote, source)
        except Failure as failure:  # the executor was lost, and the robot may have moved
            remote.abandon()
            verdict = "failed", failure.error
        except BaseException:
            remote.abandon()
            if folder:
                fetch_trace(plane, remote.submitted, folder, Ending(status="interrupted"))
            raise

    trace_digest = (
        fetch_trace(plane, remote.submitted, folder, Ending(status=verdict[0], error=verdict[1])) if folder else None
    )
    ran = [each for played in runner.outcomes for each in played.results.values() if each.started_s is not None]
    began_s = min((each.started_s or 0 for each in ran), default=0)
    result = build_result(
        task,
        runner,
        verdict,
        graph,
        profile,
        world.manifest,
        {"trace": trace_digest},
        sim_time_s=max((each.ended_s for each in ran), default=0) - began_s,
        seed=None,
        versions={"eisa": eisa.__version__},
    )
    if folder:
        graphs = [each.graph for each in runner.outcomes]
        if trace_digest:
            result._report_writer = partial(write_traced_report, graphs, folder.path.absolute())
        folder.finish(graph, graphs, result)
    return result
