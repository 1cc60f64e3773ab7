"""A run in this process, in a session of its own."""

from collections.abc import Callable, Sequence
from contextlib import closing

from eisa._util.documents.writer import writing
from eisa.api.build_result import build_result
from eisa.api.local_client import LocalClient
from eisa.api.real_time_client import RealTimeClient, standing_by
from eisa.api.report_inputs import ReportInputs
from eisa.api.result import RunResult, Verdict
from eisa.api.run_folder import PHYSICS, TRACE, RunFolder
from eisa.api.runner import Runner
from eisa.api.session import Session
from eisa.api.task import Task
from eisa.api.trace_start import VERSIONS, record
from eisa.api.workcell import Workcell
from eisa.compiler.replan import GraphSource
from eisa.hardware.mujoco_driver import MujocoDriver
from eisa.isa.base import digest_of
from eisa.isa.errors import Error, Failure

Control = Callable[[Runner, LocalClient, GraphSource], Verdict]


def run_locally(
    task: Task,
    workcell: Workcell,
    folder: RunFolder | None,
    runner: Runner,
    save_physics: bool,
    control: Control = Runner.run,
    learned: Sequence[str] = (),
) -> RunResult:
    """Runs a task in a workcell. Another `control` may move the robot, with policies that do what is `learned`."""
    spec = workcell.spec
    session = workcell.session(record=save_physics)
    with closing(session), standing_by(session) as standby:
        source, refusal = _prepare(task, session)
        graph = source.graph if source else None
        if folder:
            folder.begin(graph)
        file = folder.path / TRACE if folder else None
        with record(session, spec, file, learned=learned) as trace:
            client = RealTimeClient(session, trace, standby) if standby else LocalClient(session, trace)
            verdict: Verdict = "refused", refusal
            with session.attended(), client:
                try:
                    if source and not refusal:
                        verdict = control(runner, client, source)
                except Failure:
                    if not client.fault:
                        raise
                    verdict = "failed", client.fault  # the robot may have moved, so this is no refusal
            if verdict[0] in ("succeeded", "projected") and (denial := session.denial()):
                verdict = "failed", denial
            trace_digest = trace.end(*verdict)

    refused = verdict[0] in ("refused", "compiled")
    states = client.state_log()
    manifest = session.executor.manifest
    poses = session.executor.world().snapshot.poses
    result = build_result(
        task,
        runner,
        verdict,
        graph,
        session.executor.profile,
        manifest,
        {"motion": digest_of(states.qpos.tobytes()), "trace": trace_digest},
        sim_time_s=0 if refused else session.time_s,
        seed=spec.seed,
        versions=VERSIONS,
        disturbances=session.disturbances,
        objects={name: pose for name, pose in poses.items() if manifest.by_id[name].mobility == "movable"},
    )
    graphs = [outcome.graph for outcome in runner.outcomes]
    where = folder.path.absolute() if folder else None
    result._report_writer = ReportInputs(spec, workcell.disturb, graphs, states, client.notable, where).write_report
    if folder:
        if save_physics and session.simulator:  # a refusal's record is empty, even if the scene had settled
            recorded = MujocoDriver(session.assembly, record=True) if refused else session.simulator
            with writing(folder.path / PHYSICS):
                recorded.save_record(folder.path / PHYSICS)
        folder.finish(graph, graphs, result)
    return result


def _prepare(task: Task, session: Session) -> tuple[GraphSource | None, Error | None]:
    """Settles the scene and compiles the task, even after a bad start, since a fault in the files comes first."""
    refusal = None
    try:
        session.settle()
    except Failure as failure:
        refusal = failure.error
    try:
        return task.source(session.executor.profile, session.executor.world()), refusal
    except Failure as failure:
        return None, failure.error
