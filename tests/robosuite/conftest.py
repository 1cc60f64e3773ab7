import json
from pathlib import Path

import pytest

STAND_IN = Path(__file__).with_name("stand_in_env.py")


@pytest.fixture(autouse=True)
def in_this_python(monkeypatch):
    monkeypatch.delenv("EISA_ROBOSUITE_PYTHON", raising=False)


@pytest.fixture(scope="session")
def environment_file(tmp_path_factory):
    """Writes the file of the stand-in environment, with these arguments."""

    def write(**arguments):
        file = tmp_path_factory.mktemp("environment") / "environment.json"
        settings = {"factory": f"{STAND_IN}:Environment", "instruction": "put the red cube on the tray"}
        file.write_text(json.dumps(settings | {"arguments": arguments}))
        return file

    return write
