"""A suite's own Python, as a child process."""

from pathlib import Path

from eisa.robosuite.process import ServerProcess

REPOSITORY = Path(__file__).parents[2]
VARIABLES = {"PYTHONPATH": str(REPOSITORY), "MUJOCO_GL": "disable", "OMP_NUM_THREADS": "1"}


def open_suite(suite: str, python: Path) -> ServerProcess:
    """A process that has the methods of `adapters.__main__.Server`."""
    return ServerProcess(python, "benchmarks.suites.adapters", suite, variables=VARIABLES)
