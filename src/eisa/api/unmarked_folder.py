"""Tells the files of a run folder that has no marker, as those of release 0.1.0, from a user's files of the same names.

Each is known by its content, and is tied to the folder's result where its format allows that.
"""

import json
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from eisa._util.documents import read_document
from eisa.isa.errors import InputError

StoredResult = dict[str, Any]  # empty for a run that was cut short
Recognizer = Callable[[Path, StoredResult], bool]
TRACE_START = b"\x89MCAP0\r\n"
MJB_START = (54321).to_bytes(4, "little")
REPORT_DATA = re.compile(rb'<script id="data" type="application/json">(.*?)</script>')
OTHER_CONTENT = (OSError, ValueError, LookupError, TypeError, RecursionError, zipfile.BadZipFile, InputError)


def recognizes(recogniser: Recognizer, file: Path, result: StoredResult) -> bool:
    """Whether the file exists and passes this test. One that cannot be parsed does not."""
    try:
        return file.is_file() and recogniser(file, result)
    except OTHER_CONTENT:
        return False


def is_result(file: Path, result: StoredResult) -> bool:
    """Whether the folder's result could be read."""
    return bool(result)


def is_trace(file: Path, result: StoredResult) -> bool:
    """Whether it is an MCAP file that eisa wrote."""
    with file.open("rb") as stream:
        start = stream.read(64)
    return start.startswith(TRACE_START) and b"eisa" in start


def is_graph(file: Path, result: StoredResult) -> bool:
    """Whether it is the graph whose instructions the result lists."""
    return _was_run(json.loads(file.read_bytes()), result)


def is_recovery(file: Path, result: StoredResult) -> bool:
    """Whether it is a list of graphs. Only the form is checked, as a result omits a refused recovery's ids."""
    graphs = json.loads(file.read_bytes())
    return bool(graphs and result) and all(_was_run(graph, {}) for graph in graphs)


def is_events(file: Path, result: StoredResult) -> bool:
    """Whether its first line is an event."""
    with file.open("rb") as stream:
        first = json.loads(stream.readline())
    return all(key in first for key in ("event_id", "instruction_id", "kind"))


def is_report(file: Path, result: StoredResult) -> bool:
    """Whether it is the page that embeds this result."""
    data = REPORT_DATA.search(file.read_bytes())
    return bool(data and json.loads(data[1])["result"] == result)


def is_program(file: Path, result: StoredResult) -> bool:
    """Whether it is the program in this result."""
    return bool(result["program"] and read_document(file).data == result["program"])


def is_model(file: Path, result: StoredResult) -> bool:
    """Whether it is a compiled MuJoCo model with a robot."""
    model = file.read_bytes()
    return model.startswith(MJB_START) and b"robot/" in model


def is_record(file: Path, result: StoredResult) -> bool:
    """Whether it is a physics record."""
    with zipfile.ZipFile(file) as archive:
        return {"state.npy", "ctrl.npy", "qpos.npy"} <= set(archive.namelist())


def _was_run(graph: Any, result: StoredResult) -> bool:
    """Whether the result lists the graph's ids, which are new for each run. A refused run's may list none."""
    ids = {node["instruction_id"] for node in graph["nodes"]}
    listed = {each["instruction_id"] for each in result.get("instructions", ())}
    return "plan_id" in graph and (not listed or ids <= listed)
