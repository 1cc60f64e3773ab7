"""What a result keeps so that a report can be made later."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eisa.api.folder import REPORT, writing
from eisa.api.job import Setting
from eisa.disturbances import with_props
from eisa.isa.errors import Code, InputError
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.model import assemble
from eisa.report import Film, render_report


@dataclass(frozen=True, eq=False)
class Footage:
    """Plain data and no model, so that results stay small and can pass between processes."""

    setting: Setting
    disturb: tuple[str, ...]
    graphs: list[ActionGraph]
    film: Film
    events: list[Event]
    folder: Path | None

    def write_report(self, result: dict[str, Any], file: str | os.PathLike[str] | None) -> Path:
        if file is not None:
            path = Path(file)
        elif self.folder:
            path = self.folder / REPORT
        else:
            raise InputError("the run had no `out` folder, so name a file for the report", code=Code.FILE)
        scene, robot = self.setting.load()
        scene = with_props(scene, self.disturb, self.setting.seed)
        if scene.manifest.digest() != result["digests"]["manifest"]:
            raise InputError("has changed since the run, which cannot be drawn in it", code=Code.SCENE, file=scene.file)
        assembly = assemble(scene, robot, visuals=True)
        page = render_report(result, self.graphs, assembly, self.film, self.events)
        with writing(path):
            path.write_text(page, encoding="utf-8")
        return path
