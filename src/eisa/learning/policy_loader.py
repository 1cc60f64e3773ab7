"""Loads a learned policy from what a user gives for one."""

import os
import pkgutil
import runpy
import sys
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from eisa.executor.learned.policy import Policy, action_space
from eisa.hardware.sim.rgb_camera import parse_cameras
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError
from eisa.learning.agent import Agent
from eisa.learning.env_factory import EnvFactory
from eisa.learning.lerobot.checkpoint import Checkpoint, is_checkpoint
from eisa.learning.lerobot.hub import require_lerobot
from eisa.learning.lerobot.interface import Interface, checkpoint_interface

PolicySource = Policy | str | os.PathLike[str]
LEARNABLE = ("REACH", "GRASP", "CARRY", "RELEASE", "CONFIGURE")  # the others need force control, or move no arm


def load_agent(source: PolicySource, env: EnvFactory, given: Interface) -> Agent:
    """Loads a policy for a task. A frame rate and cameras that are `given` take the place of those that it states."""
    if is_checkpoint(source):
        assert isinstance(source, str | os.PathLike)
        return _checkpoint_agent(Checkpoint.read(source), env, given)
    policy = _policy_from(source)
    return Agent(
        policy,
        getattr(policy, "fps", None) if given.fps is None else given.fps,
        action_space(policy, given.actions),
        given.cameras or parse_cameras(getattr(policy, "cameras", None) or ()),
    )


def load_agents(sources: Mapping[str, PolicySource], env: EnvFactory, given: Interface) -> dict[str, Agent]:
    """Loads a learned policy for each opcode."""
    for opcode in sources:
        if opcode not in LEARNABLE:
            raise InputError(f"a policy cannot implement {opcode!r}; {suggest(opcode, LEARNABLE)}", code=Code.OPERATION)
    return {opcode: load_agent(source, env, given) for opcode, source in sources.items()}


def _checkpoint_agent(checkpoint: Checkpoint, env: EnvFactory, given: Interface) -> Agent:
    fps, actions, cameras = checkpoint_interface(checkpoint, env, given)
    require_lerobot(f"{checkpoint.folder} is a LeRobot checkpoint")
    try:
        from eisa.learning.lerobot.policy import CheckpointPolicy

        return Agent(CheckpointPolicy(checkpoint), fps, actions or "joint", cameras)
    except Exception as fault:  # each kind of policy fails in its own way
        cause = f"does not load in LeRobot {version('lerobot')} (eisa is tested with 0.7.1): {fault!r:.600}"
        raise InputError(cause, code=Code.FILE, file=checkpoint.folder) from fault


def _policy_from(source: PolicySource) -> Policy:
    """Loads `file.py:name` or `package.module:name`, which it runs as Python would. A class is instantiated."""
    found: Any = source
    if isinstance(source, str):
        place, _, name = source.rpartition(":")
        if not place or not name:
            forms = "file.py:name, package.module:name, or a LeRobot checkpoint's folder or id on the Hub"
            raise InputError(f"a policy is named as {forms}, not as {source!r}")
        try:
            names = _run(Path(place)) if place.endswith(".py") else vars(pkgutil.resolve_name(place))
        except (Exception, SystemExit) as fault:
            raise InputError(f"the policy {source} does not load: {fault!r}", code=Code.FILE) from fault
        if name not in names:
            public = (each for each, value in names.items() if callable(value))
            raise InputError(f"{place} has no {name!r}; {suggest(name, public)}", code=Code.UNKNOWN_NAME)
        found = names[name]
    try:
        policy: Policy = found() if isinstance(found, type) else found
    except (Exception, SystemExit) as fault:
        raise InputError(f"the policy {found.__name__} does not start: {fault!s:.200}", code=Code.FILE) from fault
    if not callable(policy):
        raise InputError(f"a policy is called with an observation, and {policy!r:.60} cannot be")
    return policy


def _run(file: Path) -> dict[str, Any]:
    sys.path.insert(0, os.fspath(file.absolute().parent))  # as for a script, so that it finds its neighbors
    return runpy.run_path(os.fspath(file))
