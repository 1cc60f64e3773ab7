"""A run on an executor that is served elsewhere. It needs no scene file and no simulator."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event as Signal
from threading import Thread

import eisa
from eisa.api.concluding import conclude
from eisa.api.conduct import Conductor, Link
from eisa.api.folder import RunFolder
from eisa.api.options import Options
from eisa.api.order import Order
from eisa.api.result import RunResult, Status
from eisa.api.task import Task
from eisa.isa.control import ControlPlane, Receipt, WorldView
from eisa.isa.errors import Error, Failure, InputError
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.isa.safety import Timeouts

LOCAL_OPTIONS = ("robot", "scene", "seed", "disturb", "driver", "save-physics")
BEATS = 3  # within the shortest silence that a graph allows


class Remote:
    """Whatever ends a run early, such as Ctrl-C, cancels its graph, and waits to hear that the robot has stopped."""

    def __init__(self, plane: ControlPlane, folder: RunFolder | None) -> None:
        self._plane, self._folder = plane, folder
        self._open: ActionGraph | None = None

    def world(self) -> WorldView:
        return self._plane.world()

    def submit(self, work: ActionGraph) -> Receipt:
        self._open = work
        return self._plane.submit(work)

    def follow(self, graph: ActionGraph) -> Iterator[Event]:
        """One instruction after the other, so those that run side by side are heard of late."""
        ids = {node.name: node.instruction_id for node in graph.nodes}
        with self._beating(graph):
            for name in graph.order():
                for event in self._plane.subscribe(ids[name]):
                    if self._folder:
                        self._folder.add_event(event)
                    yield event
        self._open = None

    def abandon(self) -> None:
        """Cancelling what runs stops the robot soonest; the rest goes too, since an edge may provide for that."""
        if not (graph := self._open):
            return
        ids = {node.name: node.instruction_id for node in graph.nodes}
        with suppress(Failure):  # it never arrived, or the executor is lost
            stopping = [ids[name] for name in graph.order() if not self._plane.cancel(ids[name]).state.terminal]
            for instruction_id in stopping:
                list(self._plane.subscribe(instruction_id))

    @contextmanager
    def _beating(self, graph: ActionGraph) -> Iterator[None]:
        silences, over = [each.max_silence for each in graph.find(Timeouts) if each.max_silence], Signal()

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
    options: Options,
    folder: RunFolder | None,
    conducting: Callable[[Link], Conductor],
    save_physics: bool,
) -> RunResult:
    given = {**options.model_dump(exclude_defaults=True), **({"save-physics": True} if save_physics else {})}
    if local := [key for key in LOCAL_OPTIONS if key in given]:
        raise InputError(f"--{local[0]} is for a local run; a served executor has its own")
    order = Order.load(task, options)
    if not isinstance(executor, str):
        return _run_on(executor, order, folder, conducting)

    from eisa.transport.client import Client  # it needs the extra `server`

    with Client(executor) as client:
        return _run_on(client, order, folder, conducting)


def _run_on(
    plane: ControlPlane, order: Order, folder: RunFolder | None, conducting: Callable[[Link], Conductor]
) -> RunResult:
    try:
        profile, world = plane.discover(), plane.world()
    except Failure as failure:
        raise InputError(failure.error.message, code=failure.error.code) from None
    conductor, graph = conducting(remote := Remote(plane, folder)), None
    verdict: tuple[Status, Error | None]
    try:
        graph = order.graph(profile, world.manifest, world.snapshot.revision)
    except Failure as failure:
        verdict = "refused", failure.error
    if folder:
        folder.begin(graph)
    if graph:
        try:
            verdict = conductor.conduct(graph, order.recoveries)
        except Failure as failure:  # the executor was lost, and the robot may have moved
            remote.abandon()
            verdict = "failed", failure.error
        except BaseException:
            remote.abandon()
            raise

    ran = [each for played in conductor.rounds for each in played.results.values() if each.started_s is not None]
    began_s = min((each.started_s or 0 for each in ran), default=0)
    result = conclude(
        conductor,
        verdict,
        graph,
        profile,
        world.manifest,
        {},
        sim_time_s=max((each.ended_s for each in ran), default=0) - began_s,
        task=order.task.name,
        seed=None,
        versions={"eisa": eisa.__version__},
    )
    if folder:
        folder.finish([each.graph for each in conductor.rounds[1:]], result)
    return result
