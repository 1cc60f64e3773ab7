"""The run folder, which holds the files that one run writes."""

import io
import json
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from eisa._util.documents.file_scan import is_file
from eisa._util.documents.writer import writing
from eisa.api import unmarked_folder
from eisa.api.config import RunConfig
from eisa.api.out_folder import OutFolder
from eisa.api.result import RunResult
from eisa.deployment.sources import ASSETS, Assets, Sources
from eisa.isa.errors import Code, InputError
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph

RESULT = "result.json"
GRAPH = "graph.json"
TRACE = "trace.mcap"
REPORT = "report.html"
PHYSICS = "physics"
RECOVERY = "recovery.json"
EVENTS = "events.jsonl"
PROGRAM = "planned.yaml"
SUBMITTED = "submitted.json"  # the graph, where `graph.json` is the run's own input
PHYSICS_FILES = (f"{PHYSICS}/model.mjb", f"{PHYSICS}/run.npz")
RECOGNIZERS: dict[str, unmarked_folder.Recognizer] = {
    RESULT: unmarked_folder.is_result,
    TRACE: unmarked_folder.is_trace,
    GRAPH: unmarked_folder.is_graph,
    RECOVERY: unmarked_folder.is_recovery,
    EVENTS: unmarked_folder.is_events,
    REPORT: unmarked_folder.is_report,
    PROGRAM: unmarked_folder.is_program,
    PHYSICS_FILES[0]: unmarked_folder.is_model,
    PHYSICS_FILES[1]: unmarked_folder.is_record,
}


def run_folder(
    options: RunConfig,
    overwrite: bool,
    *,
    save_physics: bool = False,
    plans: bool = False,
    remote: bool = False,
    inputs: Iterable[Path | None] = (),
) -> AbstractContextManager["RunFolder | None"]:
    """The folder of `options.out`, if given. A run that `plans` writes its program, and a `remote` one its events.

    `inputs` are the files that the run reads, besides those that the options name.
    """
    if not options.out:
        if save_physics:
            raise InputError("the physics record needs a folder; give --out too")
        return nullcontext()
    names = [RESULT, GRAPH, TRACE, REPORT, RECOVERY]
    optional = {PROGRAM: plans, EVENTS: remote, **dict.fromkeys(PHYSICS_FILES, save_physics)}
    names += [name for name, written in optional.items() if written]
    named = [each for each in (*inputs, options.integration, options.policy, options.program) if each]
    sources = source_files(options.scene, options.robot) if overwrite else []
    return RunFolder(options.out, overwrite, names, [*named, *sources])


def source_files(*names: str | None) -> list[Path]:
    """Each file that these scenes and robots read. A bundled one's name gives none."""
    files = [Path(name) for name in names if name]
    return [source for file in files if is_file(file) for source in Sources(file).files.values()]


class RunFolder(OutFolder):
    """Writes a run's files. `names` are those that it may write, and it never replaces one of its `inputs`."""

    kind = "run"

    def __init__(self, path: Path, overwrite: bool, names: Collection[str], inputs: Collection[Path] = ()) -> None:
        reads_graph = os.path.realpath(path / GRAPH) in map(os.path.realpath, inputs)
        self._graph_name = SUBMITTED if reads_graph else GRAPH
        super().__init__(path, overwrite, [self._graph_name if name == GRAPH else name for name in names], inputs)

    def begin(self, graph: ActionGraph | None) -> None:
        """Takes the folder over, clears what an earlier run left, and writes the first graph."""
        self.lock()
        self.clear()
        for name in (TRACE, *PHYSICS_FILES):  # which others write
            if name in self._names:
                self.claim(name)
        if graph:
            self._write_graph(graph)

    def add_event(self, event: Event) -> None:
        """Appends an event to the log."""
        with writing(file := self.claim(EVENTS)), file.open("a", encoding="utf-8") as stream:
            stream.write(event.model_dump_json() + "\n")

    def finish(self, begun: ActionGraph | None, graphs: Sequence[ActionGraph], result: RunResult) -> None:
        """Writes the graphs, the planned program and the result. That comes last, to mark the folder as complete."""
        if graphs and graphs[0] is not begun:  # that was refused, and another plan took its place
            self._write_graph(graphs[0])
        if graphs[1:]:
            self._write_json(RECOVERY, [graph.to_wire(brief=True) for graph in graphs[1:]])
        if result.program:
            writer = YAML(typ="safe", pure=True)
            text = io.BytesIO()
            writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
            writer.width = 120
            writer.dump(result.program, text)
            self.write(PROGRAM, text.getvalue())
        self._write_json(RESULT, result.to_dict())

    @classmethod
    def add_report(cls, path: Path, result: dict[str, Any], page: str) -> None:
        """Adds the report to a run that has finished, unless another has taken its folder since."""
        with cls(path, overwrite=True, names=()) as folder:
            if path.is_dir():
                folder.lock()
            if stored_result(path) != result:
                cause = "no longer holds this run; name a file for the report"
                raise InputError(cause, code=Code.FILE, file=path)
            folder.write(REPORT, page.encode())

    def _remove(self, names: Collection[str]) -> None:
        assets = Assets(self.path)
        unedited = [f"{ASSETS}/{file.name}" for file in assets.files() if names and assets.holds(file.name)]
        super()._remove([*names, *filter(self._may_remove, unedited)])

    def _unmarked(self) -> Iterator[str]:
        result = stored_result(self.path) or {}
        if result or unmarked_folder.recognizes(unmarked_folder.is_trace, self.path / TRACE, result):
            for name, recognizer in RECOGNIZERS.items():
                if unmarked_folder.recognizes(recognizer, self.path / name, result):
                    yield name

    def _write_graph(self, graph: ActionGraph) -> None:
        self._write_json(self._graph_name, graph.to_wire(brief=True))

    def _write_json(self, name: str, data: object) -> None:
        self.write(name, (json.dumps(data, indent=2) + "\n").encode())


def stored_result(folder: Path) -> dict[str, Any] | None:
    """What the folder's `result.json` holds, if that is a run's."""
    with suppress(OSError, ValueError, RecursionError):
        data = json.loads((folder / RESULT).read_bytes())
        if isinstance(data, dict) and data.keys() >= {"format_version", "status", "versions", "digests"}:
            return data
    return None
