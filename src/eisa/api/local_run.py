"""A run in this process, in a session of its own."""

from collections.abc import Callable

from eisa._util.documents.writer import writing
from eisa.api.build_result import build_result, loose_objects
from eisa.api.commission import Commission, Verdict
from eisa.api.job import Setting
from eisa.api.local_client import LocalClient
from eisa.api.options import Options
from eisa.api.real_time_client import RealTimeClient, standing_by
from eisa.api.report_inputs import ReportInputs
from eisa.api.result import RunResult
from eisa.api.run_folder import PHYSICS, TRACE, RunFolder
from eisa.api.runner import ExecutorClient, Runner
from eisa.api.session import Session
from eisa.api.trace_start import VERSIONS, record
from eisa.hardware.mujoco_driver import MujocoDriver
from eisa.isa.base import digest_of
from eisa.isa.errors import Error, Failure
from eisa.isa.graph import ActionGraph
from eisa.robots import Robot
from eisa.scene import Scene


def simulate(
    commission: Commission,
    setting: Setting,
    scene: Scene,
    robot: Robot,
    options: Options,
    folder: RunFolder | None,
    conducting: Callable[[ExecutorClient], Runner],
    save_physics: bool,
) -> RunResult:
    disturb = options.disturb
    driver = options.driver
    session = Session(
        scene,
        robot,
        seed=setting.seed,
        record=save_physics,
        disturb=disturb,
        driver=driver,
        perception=setting.perception,
    )
    with standing_by(session) as standby:
        graph, refusal = _prepare(commission, session)
        if folder:
            folder.begin(graph)

        file = folder.path / TRACE if folder else None
        with record(session, setting, file, disturb=disturb, driver=driver, learned=commission.learned) as recorder:
            episode = RealTimeClient(session, recorder, standby) if standby else LocalClient(session, recorder)
            runner = conducting(episode)
            verdict: Verdict = "refused", refusal
            with session.attended(), episode:
                if graph and not refusal:
                    verdict = _conduct(commission, runner, graph, episode)
            link = recorder.end(*verdict)

    refused = verdict[0] in ("refused", "compiled")
    film = episode.film()
    result = build_result(
        runner,
        verdict,
        graph,
        session.executor.profile,
        session.executor.manifest,
        {"motion": digest_of(film.qpos.tobytes()), **({"trace": link} if link else {})},
        sim_time_s=0 if refused else session.time_s,
        task=commission.name,
        seed=setting.seed,
        versions=VERSIONS,
        disturbances=session.disturbances,
        objects=loose_objects(session.executor.world()),
        **commission.facts(),
    )
    graphs = [each.graph for each in runner.rounds]
    where = folder.path.absolute() if folder else None
    result._footage = ReportInputs(setting, disturb, graphs, film, episode.notable, where)
    if folder:
        if save_physics and session.simulator:  # a refusal's record is empty, even if the scene had settled
            recorded = MujocoDriver(session.assembly, record=True) if refused else session.simulator
            with writing(folder.path / PHYSICS):
                recorded.save_record(folder.path / PHYSICS)
        folder.finish(graph, graphs, result)
    return result


def _conduct(commission: Commission, runner: Runner, graph: ActionGraph, episode: LocalClient) -> Verdict:
    try:
        return commission.conduct(runner, graph)
    except Failure:
        if episode.fault:  # the robot may have moved, so this is no refusal
            return "failed", episode.fault
        raise


def _prepare(commission: Commission, session: Session) -> tuple[ActionGraph | None, Error | None]:
    """Compiles even after a bad start, since a fault in the files comes first."""
    graph = None
    refusal = None
    try:
        session.settle()
    except Failure as failure:
        refusal = failure.error
    try:
        graph = commission.begin(session.executor.profile, session.executor.world())
    except Failure as failure:
        refusal = failure.error
    return graph, refusal
