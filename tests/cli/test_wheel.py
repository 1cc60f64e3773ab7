import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]


def test_the_wheel_runs_outside_the_checkout_with_no_display_or_gl(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=CHECKOUT, check=True
    )
    venv.create(home := tmp_path / "venv", symlinks=True)
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run([*pip, "--python", home / "bin/python", "install", "--no-deps", "--no-index", wheel], check=True)
    # This lends it our dependencies, but not the editable install: a folder added so has no .pth files read.
    (packages,) = home.glob("lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    def call(program, *arguments):
        bare = {"HOME": str(tmp_path), "MUJOCO_GL": "disable"}
        return subprocess.check_output(
            [home / "bin" / program, *arguments], cwd=tmp_path, env=bare, text=True, timeout=120
        )

    assert Path(call("python", "-c", "import eisa; print(eisa.__file__)").strip()).is_relative_to(home)
    assert json.loads(call("eisa", "run", "pick_place", "--out", "run", "--json"))["status"] == "succeeded"
    assert (tmp_path / "run/report.html").is_file()
