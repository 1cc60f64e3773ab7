"""Finds and verifies a trace, rebuilds its workcell, and hands both to one of the replays."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from eisa._util.documents import Document, read_document
from eisa._util.documents.loader_versions import LOADER_VERSION
from eisa.api.command_result import CommandResult
from eisa.api.config import Perception, RunConfig
from eisa.api.replay.diagnostic import diagnose
from eisa.api.replay.difference import Difference
from eisa.api.replay.semantic import resubmit
from eisa.api.run_folder import RESULT, TRACE
from eisa.api.session import Session
from eisa.api.stored import is_recorded_robot, stored_spec
from eisa.api.task import GRAPH_LIMITS
from eisa.api.trace_start import VERSIONS
from eisa.api.workcell_spec import WorkcellSpec
from eisa.hardware.sim.disturbances import with_props
from eisa.isa.base import Model
from eisa.isa.errors import Code, InputError
from eisa.model import Assembly, assemble
from eisa.report.state_log import frame_of
from eisa.robots import Robot
from eisa.scene import Scene
from eisa.scene.identity import physical_digest
from eisa.trace import Header, Trace, read_trace


class Replayed(CommandResult):
    """What `replay` returns. `anchored` says that a `result.json` vouched for the trace; `compared` counts matches."""

    status: Literal["same", "different"]
    mode: Literal["diagnostic", "semantic"]
    difference: Difference | None
    compared: dict[str, int]
    trace_digest: str
    anchored: bool
    notes: tuple[str, ...]


class _Vouching(Model, extra="ignore"):
    status: str
    digests: dict[str, str]


def replay(
    run: str | Path,
    *,
    semantic: bool = False,
    robot: str | Path | None = None,
    scene: str | Path | None = None,
    seed: int | None = None,
) -> Replayed:
    """Replays a run folder or a trace file. Raises `InputError` for a trace that is not as it was written.

    Args:
        run: A run folder, or a trace.
        semantic: Submit the graphs again in a fresh simulation, and compare outcomes. Otherwise a fresh executor is
            fed the recorded observations and calls, and each command and event is compared.
        robot: For a semantic replay, another robot. For a run of 0.1.0, also where the robot's file is now.
        scene: Likewise for the scene.
        seed: Another seed, for a semantic replay.
    """
    options = RunConfig.given(robot=robot, scene=scene, seed=seed)
    if options.seed is not None and not semantic:
        raise InputError("another seed needs --semantic")
    file = Path(run) / TRACE if Path(run).is_dir() else Path(run)
    trace = read_trace(file)
    anchored = _is_anchored(trace, file)
    _check_begins_idle(trace, file)

    header = trace.header
    origin = header.origin
    if origin.learned:
        cause = f"is intact, but a policy did its {' and '.join(origin.learned)}, and a trace does not hold that policy"
        raise InputError(f"{cause}; run it again with the same seed", code=Code.FEATURE, file=file)
    seed = header.seed if options.seed is None else options.seed
    with stored_spec(header, file.parent, options.scene, options.robot) as stored:
        spec, loaded, body = _staged(replace(stored, seed=seed), header, file, options, semantic=semantic)
        if semantic:
            perception: Perception = "camera" if "camera" in header.driver.senses else "state"
            restage = None if scene or robot or seed != header.seed else _resumed(trace)
            session = Session(loaded, body, seed=seed, disturb=origin.disturb, perception=perception, restage=restage)
            difference, compared = resubmit(trace, session)
        else:
            staged = with_props(loaded, origin.disturb, seed)
            understood = replace(staged, manifest=header.manifest)  # as it was then, with whatever was overridden
            difference, compared = diagnose(trace, assemble(understood, body))
    return Replayed(
        status="different" if difference else "same",
        mode="semantic" if semantic else "diagnostic",
        difference=difference,
        compared=compared,
        trace_digest=trace.digest,
        anchored=anchored,
        notes=_notes(trace, anchored, spec.loader_version),
    )


def _staged(
    spec: WorkcellSpec, header: Header, file: Path, options: RunConfig, *, semantic: bool
) -> tuple[WorkcellSpec, Scene, Robot]:
    """Loads the scene and the robot, and returns them with the specification by which that succeeded."""
    scene = options.scene
    robot = options.robot
    reseeded = spec.seed != header.seed
    if semantic and robot:  # another robot stands in the same place, in its own posture
        spec = replace(spec, overrides=spec.overrides.model_copy(update={"uid": None, "init_qpos": None}))
    if semantic and scene:  # another scene brings its own robot
        spec = replace(spec, own_robot_file=None, robot_is_stored=spec.robot_is_stored and not spec.own_robot_file)
    try:
        return spec, *_load(spec, header, file, any_scene=reseeded and not scene)
    except InputError:
        if not (semantic and (scene or robot)):
            raise
    # Other files make a new run, which is loaded by today's rules. Those may give the same scene another manifest.
    any_scene = bool(scene) or reseeded or spec.loader_version != LOADER_VERSION
    spec = replace(spec, loader_version=LOADER_VERSION)
    return spec, *_load(spec, header, file, any_scene=any_scene, any_robot=bool(robot))


def _load(
    spec: WorkcellSpec, header: Header, file: Path, *, any_scene: bool, any_robot: bool = False
) -> tuple[Scene, Robot]:
    """Loads both. Raises `InputError` for a scene or a robot that is not the recorded one, unless any will do."""
    scene, robot = spec.load(Document(None, file))
    staged = with_props(scene, header.origin.disturb, spec.seed)
    if not any_scene and physical_digest(staged.manifest) != physical_digest(header.manifest):
        raise InputError("is not the scene of this trace; give that with --scene", code=Code.SCENE, file=scene.file)
    if not any_robot and not is_recorded_robot(robot, spec, header):
        raise InputError("is not the robot of this trace; give that with --robot", file=robot.document.file)
    return scene, robot


def _is_anchored(trace: Trace, file: Path) -> bool:
    """Whether a `result.json` repeats the last link, which alone shows that a chain was not cut or rewritten."""
    if not (beside := file.with_name(RESULT)).is_file():
        return False
    result = read_document(beside, GRAPH_LIMITS).parse(_Vouching)
    if result.digests.get("trace") != trace.digest or trace.ending is None:
        how = "cut short" if trace.ending is None else "rewritten, or is another run's"
        raise InputError(f"does not end in the digest that {RESULT} gives; it was {how}", code=Code.SYNTAX, file=file)
    if result.status != trace.ending.status:
        cause = f"says {result.status!r}, but the trace ends {trace.ending.status!r}; it was edited"
        raise InputError(cause, code=Code.SYNTAX, file=beside)
    return True


def _notes(trace: Trace, anchored: bool, loader_version: int) -> tuple[str, ...]:
    notes = [
        f"recorded with {name} {version}, and replayed with {VERSIONS.get(name)}"
        for name, version in trace.header.versions.items()
        if VERSIONS.get(name) != version
    ]
    if snapshot := trace.header.origin.snapshot:
        notes += snapshot.notes
    if (recorded := trace.header.origin.loader_version) != LOADER_VERSION:
        rules = "as they were then" if loader_version == recorded else "by today's rules, since they are other files"
        notes.append(
            f"recorded by an earlier eisa, with loader version {recorded}. The scene and the robot were loaded "
            f"{rules}. The executor is today's, and may plan and decide otherwise"
        )
    if trace.ending is None:
        notes.append("the trace has no end: its run was cut short or is still going, or the file was truncated")
    if not anchored:
        notes.append(f"no {RESULT} is beside the trace, so one that was rewritten whole would pass")
    return tuple(notes)


def _check_begins_idle(trace: Trace, file: Path) -> None:
    """Refuses a later part of a served trace, which begins with work of which there is no checkpoint."""
    if trace.ticks and trace.ticks[0].command is not None:
        cause = "is intact, but begins in the middle of the executor's work, and so cannot be replayed"
        raise InputError(f"{cause}; read it with `eisa.trace.read_trace`", code=Code.FEATURE, file=file)


def _resumed(trace: Trace) -> Callable[[Assembly], Assembly] | None:
    """Puts the robot and all things where the trace first saw them. None if it began with its session."""
    state = next((call.state for call in trace.calls if call.operation == "restore"), None)
    if state is None:
        return None
    if held := state.get("held"):
        cause = f"the trace begins with {held} in the hand, and a fresh simulation cannot"
        raise InputError(f"{cause}; replay it without --semantic", code=Code.FEATURE)
    first = trace.ticks[0].observation
    return lambda assembly: replace(assembly, start_qpos=frame_of(assembly, first)[0])
