"""MuJoCo reads `MUJOCO_GL` as it is imported, so each case needs a process of its own."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

MESSAGE = "MUJOCO_GL is 'nosuch', and MuJoCo cannot load that"


def python(code, *arguments):
    environment = os.environ | {"MUJOCO_GL": "nosuch"}
    return subprocess.run([sys.executable, "-c", code, *arguments], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("command", ["run pick_place", "render nowhere --camera scene"])
def test_an_unknown_backend_is_bad_input(command):
    done = python("import eisa.cli; eisa.cli.main()", *command.split())
    assert done.returncode == 2 and done.stderr.startswith(f"error: {MESSAGE}")


@pytest.mark.parametrize("call", ["run('pick_place')", "render('nowhere')"])
def test_it_is_an_input_error_in_python(call):
    assert f"InputError: {MESSAGE}" in python(f"import eisa; eisa.{call}").stderr
