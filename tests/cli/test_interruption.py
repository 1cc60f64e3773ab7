import json
import signal
import subprocess
import sys

import pytest

from eisa.trace import read_trace
from tests.api import runs

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("stop", "exit_status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_stopped_run_leaves_a_trace_up_to_its_last_event(tmp_path, stop, exit_status):
    task = runs.graph(
        runs.wait("short"), runs.wait("long", seconds=3000), edges=[{"sources": ["short"], "target": "long"}]
    )
    (tmp_path / "task.json").write_text(json.dumps(task))
    # A shell starts its background jobs with Ctrl-C ignored.
    code = "import signal, eisa.cli; signal.signal(signal.SIGINT, signal.default_int_handler); eisa.cli.main()"
    command = [sys.executable, "-c", code, "run", "task.json", "--scene", "pick_place", "--out", "run"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr:
            if line.endswith("long\n"):
                break
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == exit_status

    trace = read_trace(tmp_path / "run/trace.mcap")
    assert trace.ending is None
    assert ("long", "RUNNING") in {(event.node_id, event.state) for event in trace.events}
    assert not (tmp_path / "run/result.json").exists()
