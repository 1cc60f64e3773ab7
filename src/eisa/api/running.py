"""`eisa.run`: from a task to its result and its folder."""

import hashlib
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import mujoco
import numpy as np

import eisa
from eisa.api.episode import Episode
from eisa.api.folder import GRAPH, PHYSICS, RESULT, TRACE, RunFolder, writing
from eisa.api.footage import Footage
from eisa.api.job import Job
from eisa.api.options import Options
from eisa.api.result import RunResult, Status
from eisa.api.segments import final_check, segments
from eisa.api.session import Session
from eisa.api.task import TaskSource, load_task
from eisa.api.verdict import at_step, judge
from eisa.hardware.mujoco_driver import MujocoDriver
from eisa.isa.errors import Error, Failure, InputError
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.trace import Header, TraceWriter

VERSIONS = {"eisa": eisa.__version__, "mujoco": mujoco.__version__}


def run(
    task: TaskSource,
    *,
    robot: str | Path | None = None,
    scene: str | Path | None = None,
    integration: str | Path | None = None,
    policy: str | Path | None = None,
    seed: int | None = None,
    max_speed: float | None = None,
    out: str | Path | None = None,
    save_physics: bool = False,
    overwrite: bool = False,
    on_graph: Callable[[ActionGraph], object] | None = None,
    on_event: Callable[[Event], object] | None = None,
) -> RunResult:
    """Runs a task in simulation. A failure or a refusal is a result; only bad input raises, as `InputError`.

    Args:
        task: A bundled task's name, or a program or an action graph as a file, a dict or a model.
        robot: A bundled robot's name or a YAML file. By default the one that a graph notes, or else `panda`.
        scene: An `env.yaml`, an MJCF file, or a bundled task's name. By default the task's own.
        integration: An integration file. By default one is derived from the scene.
        policy: An execution policy file. The default verifies each effect.
        seed: Seeds the scene's randomization and the planners. By default the one that a graph notes, or else 0.
        max_speed: A limit on the speed of each tool point, in m/s.
        out: The run folder. Without one nothing is written.
        save_physics: Also write the record from which stock MuJoCo can step the run again.
        overwrite: Accept a folder that is not empty, and replace an earlier run's files in it.
        on_graph: Called with the graph, just before it is submitted.
        on_event: Called with each of the executor's events.
    """
    options = Options.given(
        robot=robot, scene=scene, integration=integration, policy=policy, seed=seed, max_speed=max_speed, out=out
    )
    if save_physics and not options.out:
        raise InputError("the physics record needs a folder; give --out too")
    folder = RunFolder(options.out, overwrite) if options.out else None
    job = Job.load(load_task(task), options)
    session = Session(job.scene, job.robot, seed=job.setting.seed, record=save_physics)
    graph, refusal = _prepare(job, session)

    with ExitStack() as stack:
        trace = stack.enter_context(_open(folder, job, session, graph)) if folder else None
        episode = Episode(session, trace, on_event)
        if graph and not refusal:
            if on_graph:
                on_graph(graph)
            if refusal := episode.play(graph):
                refusal = at_step(refusal, graph, refusal.details.get("node_id"))
        result = _conclude(job, episode, graph, refusal, folder)

    if folder:
        if save_physics:  # a refusal's record is empty, even if the scene had settled
            driver = MujocoDriver(session.assembly, record=True) if refusal else session.driver
            with writing(folder.path / PHYSICS):
                driver.save_record(folder.path / PHYSICS)
        folder.write_json(RESULT, result.to_dict())  # last, so that it marks a folder as complete
    return result


def _prepare(job: Job, session: Session) -> tuple[ActionGraph | None, Error | None]:
    """Compiles even after a bad start, since a fault in the files comes first."""
    graph, refusal = None, None
    try:
        session.settle()
    except Failure as failure:
        refusal = failure.error
    try:
        graph = job.graph(session.executor.profile, session.executor.snapshot().revision)
    except Failure as failure:
        refusal = failure.error
    return graph, refusal


def _open(folder: RunFolder, job: Job, session: Session, graph: ActionGraph | None) -> TraceWriter:
    folder.clear()
    if graph:
        folder.write_json(GRAPH, graph.to_wire(brief=True))
    header = Header.of(
        graph=graph,
        profile=session.executor.profile,
        manifest=job.scene.manifest,
        driver=session.driver.info,
        versions=VERSIONS,
        seed=job.setting.seed,
    )
    with writing(folder.path / TRACE):
        return TraceWriter(folder.path / TRACE, header)


def _conclude(
    job: Job, episode: Episode, graph: ActionGraph | None, refusal: Error | None, folder: RunFolder | None
) -> RunResult:
    session, results, qpos = episode.session, episode.results, np.array(episode.qpos)
    submitted = graph if results else None
    verdict: tuple[Status, Error | None] = judge(graph, results) if graph and not refusal else ("refused", refusal)
    status, error = verdict
    digests = {
        "manifest": job.scene.manifest.digest(),
        "profile": session.executor.profile.digest(),
        **({"graph": graph.digest()} if graph else {}),
        "motion": "sha256:" + hashlib.sha256(qpos.tobytes()).hexdigest(),
        **({"trace": episode.trace.end(status, error)} if episode.trace else {}),
    }
    result = RunResult(
        status=status,
        error=error,
        sim_time_s=0 if refusal else session.time_s,
        task=job.task.name,
        scene=job.scene.manifest.scene_id,
        robot=job.robot.id,
        seed=job.setting.seed,
        versions=VERSIONS,
        digests=digests,
        segments=segments(submitted, results) if submitted else (),
        final_check=final_check(submitted, results) if submitted else None,
        instructions=tuple(results[node.name] for node in submitted.nodes) if submitted else (),
    )
    where = folder.path.absolute() if folder else None
    result._footage = Footage(job.setting, graph, qpos, episode.start_s, session.driver.info.period_s, where)
    return result
