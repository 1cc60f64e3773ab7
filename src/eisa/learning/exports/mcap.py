"""A run's trace as an MCAP file that Lichtblick draws in 3D."""

from dataclasses import replace
from pathlib import Path

from eisa.api.run_folder import TRACE
from eisa.api.stored import is_recorded_robot, stored_spec
from eisa.hardware.sim.disturbances import with_props
from eisa.isa.errors import Code, InputError
from eisa.learning.datasets import Progress, is_dataset
from eisa.learning.exports.export import Written
from eisa.model import Assembly, assemble
from eisa.report.foxglove import write_recording
from eisa.scene.identity import physical_digest
from eisa.trace import Header, read_trace


def write(source: Path, out: Path, on_progress: Progress) -> Written:
    """Writes the file."""
    if is_dataset(source):
        raise InputError("is a dataset, and mcap is a format of a run or its trace", code=Code.FILE, file=source)
    file = source / TRACE if source.is_dir() else source
    trace = read_trace(file)
    if not trace.ticks:
        raise InputError("has no ticks, and so nothing to draw", code=Code.FILE, file=file)
    assembly = _assembly(trace.header, file)
    with out.open("xb") as stream:
        write_recording(stream, trace, assembly)
    on_progress("exporting", 1, 1)
    notes = [] if trace.ending else ["the trace has no end: its run was cut short or is still going"]
    senses = trace.header.driver.senses
    if "camera" in senses or "object_pose" not in senses:
        notes.append("objects are drawn where the robot believed them to be")
    return Written(1, len(trace.ticks), tuple(notes))


def _assembly(header: Header, file: Path) -> Assembly:
    """The recorded scene and robot, with their looks."""
    with stored_spec(header, file.parent) as spec:
        scene, robot = spec.load()
        scene = with_props(scene, header.origin.disturb, spec.seed)
        is_same = physical_digest(scene.manifest) == physical_digest(header.manifest)
        if not is_same or not is_recorded_robot(robot, spec, header):
            cause = "names a scene or a robot whose files have changed since the run; restore them"
            raise InputError(cause, code=Code.SCENE, file=file)
        return assemble(replace(scene, manifest=header.manifest), robot, visuals=True)
