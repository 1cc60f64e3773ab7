"""Begins the trace of a session, whoever drives it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

import mujoco

import eisa
from eisa.api.robot_digest import robot_digest
from eisa.api.session import Session
from eisa.api.stored import take_snapshot
from eisa.api.workcell_spec import WorkcellSpec
from eisa.deployment.sources import Snapshot
from eisa.trace import Header, Origin, Recorder, TraceWriter

VERSIONS = {"eisa": eisa.__version__, "mujoco": mujoco.__version__}
Opener = Callable[[Path], IO[bytes]]


def record(
    session: Session,
    spec: WorkcellSpec,
    file: Path | None,
    *,
    opener: Opener | None = None,
    learned: Sequence[str] = (),
) -> Recorder:
    """Begins the trace of a session that has settled and not yet ticked. With no file, nothing is recorded."""
    executor = session.executor
    if file is None:
        return Recorder(executor, None)
    snapshot = take_snapshot(spec, session.assembly.robot, file.parent)
    writer = TraceWriter(file, header_of(session, spec, snapshot, learned), opener=opener)
    for observation in session.opening:
        writer.tick(observation)
    return Recorder(executor, writer)


def header_of(session: Session, spec: WorkcellSpec, snapshot: Snapshot, learned: Sequence[str] = ()) -> Header:
    """The header of a session's trace."""
    executor = session.executor
    spec = spec.absolute()
    origin = Origin(
        scene=spec.scene,
        robot=spec.robot,
        robot_digest=robot_digest(session.assembly.robot.embodiment),
        overrides=spec.overrides,
        scene_overrides=spec.scene_overrides,
        loader_version=spec.loader_version,
        disturb=session.disturb,
        driver=session.driver_name,
        learned=tuple(learned),
        snapshot=snapshot,
    )
    return Header(
        versions=VERSIONS,
        seed=spec.seed,
        epoch_s=executor.epoch_s,
        origin=origin,
        driver=session.driver.info,
        profile=executor.profile,
        profile_digest=executor.profile.digest(),
        manifest=executor.manifest,
    )
