"""Loads a learned policy from what a user gives for one."""

import os
import pkgutil
import runpy
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from eisa.executor.learned.policy import Policy
from eisa.hardware.sim.rgb_camera import CameraSource, parse_cameras
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError
from eisa.learning.agent import Agent

PolicySource = Policy | str
LEARNABLE = ("REACH", "GRASP", "CARRY", "RELEASE", "CONFIGURE")  # the others need force control, or move no arm


def load_agent(source: PolicySource, fps: int | None, cameras: CameraSource | Iterable[CameraSource]) -> Agent:
    """Loads a policy. The `fps` and `cameras` that are given take the place of those that it states."""
    policy = _policy_from(source)
    return Agent(
        policy,
        getattr(policy, "fps", None) if fps is None else fps,
        parse_cameras(cameras or getattr(policy, "cameras", None) or ()),
    )


def load_agents(
    sources: Mapping[str, PolicySource], fps: int | None, cameras: CameraSource | Iterable[CameraSource]
) -> dict[str, Agent]:
    """Loads a learned policy for each opcode."""
    for opcode in sources:
        if opcode not in LEARNABLE:
            raise InputError(f"a policy cannot implement {opcode!r}; {suggest(opcode, LEARNABLE)}", code=Code.OPERATION)
    return {opcode: load_agent(source, fps, cameras) for opcode, source in sources.items()}


def _policy_from(source: PolicySource) -> Policy:
    """Loads `file.py:name` or `package.module:name`, which it runs as Python would. A class is instantiated."""
    found: Any = source
    if isinstance(source, str):
        place, _, name = source.rpartition(":")
        if not place or not name:
            raise InputError(f"a policy is named as file.py:name or package.module:name, not as {source!r}")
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
