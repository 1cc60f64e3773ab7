"""Begins the trace of a session, whoever drives it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

import mujoco

import eisa
from eisa.api.job import Setting
from eisa.api.robot_digest import robot_digest
from eisa.api.session import Session
from eisa.api.stored import take_snapshot
from eisa.deployment.sources import Snapshot
from eisa.trace import Header, Origin, Recorder, TraceWriter

VERSIONS = {"eisa": eisa.__version__, "mujoco": mujoco.__version__}
Opener = Callable[[Path], IO[bytes]]


def record(
    session: Session, setting: Setting, file: Path | None, *, opener: Opener | None = None, learned: Sequence[str] = ()
) -> Recorder:
    """Begins the trace of a session that has settled and not yet ticked. With no file, nothing is recorded."""
    executor = session.executor
    if file is None:
        return Recorder(executor, None)
    snapshot = take_snapshot(setting, session.assembly.robot, file.parent)
    writer = TraceWriter(file, header_of(session, setting, snapshot, learned), opener=opener)
    for observation in session.opening:
        writer.tick(observation)
    return Recorder(executor, writer)


def header_of(session: Session, setting: Setting, snapshot: Snapshot, learned: Sequence[str] = ()) -> Header:
    """The header of a session's trace."""
    executor = session.executor
    setting = setting.absolute()
    origin = Origin(
        scene=setting.scene,
        robot=setting.robot,
        robot_digest=robot_digest(session.assembly.robot.embodiment),
        overrides=setting.overrides,
        scene_overrides=setting.scene_overrides,
        loader_version=setting.loader_version,
        disturb=session.disturb,
        driver=session.driver_name,
        learned=tuple(learned),
        snapshot=snapshot,
    )
    return Header(
        versions=VERSIONS,
        seed=setting.seed,
        epoch_s=executor.epoch_s,
        origin=origin,
        driver=session.driver.info,
        profile=executor.profile,
        profile_digest=executor.profile.digest(),
        manifest=executor.manifest,
    )
