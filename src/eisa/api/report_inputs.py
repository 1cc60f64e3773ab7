"""What a result keeps so that a report can be made later."""

import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eisa._util.documents.writer import write_whole
from eisa.api.run_folder import REPORT, TRACE, RunFolder, stored_result
from eisa.api.stored import stored_spec
from eisa.api.workcell_spec import WorkcellSpec
from eisa.hardware.sim.disturbances import with_props
from eisa.isa.errors import Code, InputError
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.model import assemble
from eisa.report import StateLog, render_report
from eisa.trace import read_header


@dataclass(frozen=True, eq=False)
class ReportInputs:
    """The inputs of a report. They hold no model, so that results stay small and can pass between processes."""

    spec: WorkcellSpec
    disturb: tuple[str, ...]
    graphs: list[ActionGraph]
    states: StateLog
    events: list[Event]
    folder: Path | None

    def write_report(self, result: dict[str, Any], file: str | os.PathLike[str] | None) -> Path:
        """Renders the report of a result's data, by default into the run's folder, and returns its path."""
        if file is None and not self.folder:
            raise InputError("the run had no `out` folder, so name a file for the report", code=Code.FILE)
        with self._setting(result) as spec:
            scene, robot = spec.load()
            scene = with_props(scene, self.disturb, spec.seed)
            if scene.manifest.digest() != result["digests"]["manifest"]:
                cause = "has changed since the run, which cannot be rendered in it"
                raise InputError(cause, code=Code.SCENE, file=scene.file)
            assembly = assemble(scene, robot, visuals=True)
        page = render_report(result, self.graphs, assembly, self.states, self.events)
        if self.folder and (file is None or Path(file).absolute() == self.folder / REPORT):
            RunFolder.add_report(self.folder, result, page)
            return self.folder / REPORT
        assert file is not None
        write_whole(Path(file), page.encode())
        return Path(file)

    def _setting(self, result: dict[str, Any]) -> AbstractContextManager[WorkcellSpec]:
        """The scene and the robot to render: the copies in the run's folder, as long as that holds this run."""
        if self.folder and (self.folder / TRACE).is_file() and stored_result(self.folder) == result:
            return stored_spec(read_header(self.folder / TRACE), self.folder)
        return nullcontext(self.spec)
