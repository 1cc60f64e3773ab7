"""Loads a learned policy from what a user gives for one."""

import os
import pkgutil
import runpy
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from eisa.api.session import Session
from eisa.executor.learned.policy import Learned, Policy, frame_rate
from eisa.executor.learned.spaces import Vectors
from eisa.hardware.sim.rgb_camera import parse_cameras
from eisa.hardware.sim.rgb_renderer import Renderer
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError

PolicySource = Policy | str
LEARNABLE = ("REACH", "GRASP", "CARRY", "RELEASE", "CONFIGURE")  # the others need force control, or move no arm


def policy_from(source: PolicySource) -> Policy:
    """Loads `file.py:name` or `package.module:name`, which it runs as Python would. A class is instantiated."""
    found: Any = source
    if isinstance(source, str):
        place, _, name = source.rpartition(":")
        if not place or not name:
            raise InputError(f"a policy is named as file.py:name or package.module:name, not as {source!r}")
        try:
            names = _run(Path(place)) if place.endswith(".py") else vars(pkgutil.resolve_name(place))
        except Exception as fault:
            raise InputError(f"the policy {source} does not load: {fault!r}", code=Code.FILE) from fault
        if name not in names:
            public = (each for each, value in names.items() if callable(value))
            raise InputError(f"{place} has no {name!r}; {suggest(name, public)}", code=Code.UNKNOWN_NAME)
        found = names[name]
    try:
        policy: Policy = found() if isinstance(found, type) else found
    except Exception as fault:
        raise InputError(f"the policy {found.__name__} does not start: {fault!s:.200}", code=Code.FILE) from fault
    if not callable(policy):
        raise InputError(f"a policy is called with an observation, and {policy!r:.60} cannot be")
    return policy


def _run(file: Path) -> dict[str, Any]:
    sys.path.insert(0, os.fspath(file.absolute().parent))  # as for a script, so that it finds its neighbors
    return runpy.run_path(os.fspath(file))


def load_policies(sources: Mapping[str, PolicySource]) -> dict[str, Policy]:
    """Loads a learned policy for each opcode."""
    for opcode in sources:
        if opcode not in LEARNABLE:
            raise InputError(f"a policy cannot implement {opcode!r}; {suggest(opcode, LEARNABLE)}", code=Code.OPERATION)
    return {opcode: policy_from(source) for opcode, source in sources.items()}


def wrap_policy(policy: Policy, session: Session, vectors: Vectors, task: str, stack: ExitStack) -> Learned:
    """Gives a learned policy the task's words and the images that it asks for, whose cameras last with the `stack`."""
    shots = parse_cameras(getattr(policy, "cameras", None) or ())
    simulator = session.simulator
    if shots and not simulator:
        raise InputError("a policy's cameras need the built-in simulator", code=Code.FEATURE)
    renderer = stack.enter_context(Renderer(session.scene, session.assembly.robot, shots)) if shots else None

    def extras() -> dict[str, Any]:
        return {"task": task, **(renderer.pictures(simulator.qpos, simulator.mocap) if renderer and simulator else {})}

    return Learned(policy, vectors, frame_rate(getattr(policy, "fps", None), session.driver.info.period_s), extras)
