"""A write that is cut short is an error, wherever it goes."""

import os
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import eisa
from tests.api import runs

pytestmark = pytest.mark.slow

EISA = [sys.executable, "-c", "import eisa.cli; eisa.cli.main()"]
needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")


@contextmanager
def files_up_to(size_bytes):
    """Child processes inherit the limit."""
    before, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


@needs_full_device
@pytest.mark.parametrize("command", ["--version", "--help", "tasks", "compile pick_place"])
def test_a_full_standard_output_is_an_error_with_its_cause(command):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*EISA, *command.split()], stdout=full, stderr=subprocess.PIPE, text=True)
    expected = "error: standard output cannot be written: No space left on device [INVALID.FILE]\n"
    assert (done.returncode, done.stderr) == (2, expected)


def test_unbuffered_output_that_is_cut_short_is_an_error(tmp_path):
    environment = os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    with (tmp_path / "version").open("w") as file, files_up_to(4):
        done = subprocess.run([*EISA, "--version"], stdout=file, stderr=subprocess.PIPE, text=True, env=environment)
    assert done.returncode == 2 and "File too large" in done.stderr


@needs_full_device
def test_a_full_standard_error_changes_no_exit_status():
    with Path("/dev/full").open("w") as full:
        assert subprocess.run([*EISA, "check", "no_such_task"], stderr=full).returncode == 2


def test_a_physics_record_that_does_not_fit_is_an_error_and_leaves_no_half(tmp_path):
    task = runs.graph(runs.wait("idle"))
    eisa.run(task, scene="pick_place", out=tmp_path, save_physics=True)
    size_bytes = (tmp_path / "physics/model.mjb").stat().st_size
    with pytest.raises(eisa.InputError, match=r"model\.mjb: cannot be written"), files_up_to(size_bytes - 1):
        eisa.run(task, scene="pick_place", out=tmp_path, save_physics=True, overwrite=True)
    assert not list((tmp_path / "physics").iterdir()) and not (tmp_path / "result.json").exists()


def test_a_report_that_does_not_fit_leaves_the_earlier_one(tmp_path, tmp_path_factory):
    result = runs.refused(tmp_path_factory).result
    page = result.write_report(file := tmp_path / "report.html").read_bytes()
    with pytest.raises(eisa.InputError, match="cannot be written"), files_up_to(len(page) // 2):
        result.write_report(file)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [page]
