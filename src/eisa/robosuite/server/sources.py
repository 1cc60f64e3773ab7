"""Makes the environment that a file describes: a LIBERO task, one of robosuite's, or what a user's function gives."""

from __future__ import annotations

import copy
import importlib
import re
import runpy
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from eisa.robosuite.server.requests import UnsupportedError

HEADLESS = {"has_renderer": False, "has_offscreen_renderer": False, "use_camera_obs": False}


@dataclass
class Source:
    """An environment, with its task in words and its stored initial states if it has them.

    `viewpoint` says whose left the words mean. `attributes` tell a reader of demonstrations how to make it again,
    as do its `arguments`.
    """

    env: Any
    instruction: str | None = None
    viewpoint: str = "robot"
    initial_states: Any = None
    attributes: dict[str, Any] = field(default_factory=dict)
    arguments: dict[str, Any] = field(default_factory=dict)


def make_source(settings: dict[str, Any]) -> Source:
    """The environment of these settings, which have been checked and whose paths are absolute."""
    arguments = settings["arguments"]
    if settings["libero"]:
        return _listed_task(settings["libero"], settings["task"], arguments)
    if settings["bddl"]:
        return _described(_libero(settings["bddl"], arguments))
    if settings["robosuite"]:
        return _robosuite(settings["robosuite"], arguments)
    return _described(_factory(settings["factory"])(**arguments))


def _import(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        remedy = "set EISA_ROBOSUITE_PYTHON to the Python in which the environment runs"
        raise UnsupportedError(f"{sys.executable} has no module {error.name!r}; {remedy}") from None


def _libero(file: str, arguments: dict[str, Any]) -> Any:
    """No reset changes its model but for the fixtures' poses, so that is not compiled anew each time."""
    wrappers = _import("libero.libero.envs.env_wrapper")
    return wrappers.ControlEnv(file, **{**HEADLESS, "hard_reset": False, **arguments})


def _listed_task(name: str, index: int, arguments: dict[str, Any]) -> Source:
    suites = _import("libero.libero.benchmark").get_benchmark_dict()
    if name not in suites:
        raise UnsupportedError(f"LIBERO has no suite {name!r}; it has {', '.join(sorted(suites))}")
    suite = suites[name]()
    if index >= suite.n_tasks:
        raise UnsupportedError(f"{name} has the tasks 0 to {suite.n_tasks - 1}, not {index}")
    task = suite.get_task(index)
    file = Path(_import("libero.libero").get_libero_path("bddl_files"), task.problem_folder, task.bddl_file)
    source = _described(_libero(str(file), arguments))
    source.instruction = task.language
    source.initial_states = suite.get_task_init_states(index)
    return source


def _robosuite(name: str, arguments: dict[str, Any]) -> Source:
    robosuite = _import("robosuite")
    copied = copy.deepcopy(arguments)  # robosuite adds its simulator to a controller's settings
    arguments = {**HEADLESS, "robots": "Panda", **arguments}
    if "controller_configs" not in arguments and robosuite.__version__.startswith("1.4"):  # it defaults to velocities
        arguments["controller_configs"] = robosuite.load_controller_config(default_controller="OSC_POSE")
    return replace(_described(robosuite.make(name, **arguments)), arguments=copied)


def _factory(name: str) -> Any:
    where, _, function = name.rpartition(":")
    if where.endswith(".py"):
        sys.path.insert(0, str(Path(where).parent))
        members = runpy.run_path(where)
    else:
        members = vars(_import(where))
    if not callable(members.get(function)):
        raise UnsupportedError(f"{where} has no function {function!r}")
    return members[function]


def _described(made: Any) -> Source:
    """Takes the environment out of its wrappers. One of LIBERO's knows its task, in words that face the robot."""
    env = made
    while "env" in vars(env):
        env = env.env
    if missing := [member for member in ("sim", "robots", "step", "_check_success") if not hasattr(env, member)]:
        raise UnsupportedError(f"{type(env).__name__} is no robosuite environment: it lacks {', '.join(missing)}")
    if not (file := getattr(env, "bddl_file_name", None)):
        return Source(env)
    problem = _import("libero.libero.envs.bddl_utils").get_problem_info(file)
    attributes = {"problem_info": problem, "bddl_file_name": file, "bddl_file_content": Path(file).read_text("utf-8")}
    robots = [re.sub("^(Mounted|OnTheGround)", "", robot.name) for robot in env.robots]  # a task adds that itself
    return Source(env, problem["language_instruction"], "facing", attributes=attributes, arguments={"robots": robots})
