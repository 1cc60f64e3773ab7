"""Runs that the tests of the API, the command line, the trace and the report share, and the inputs they start from."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pytest

import eisa

SCENE = """
<mujoco model="bench"><worldbody>
  <geom type="plane" size="2 2 0.1"/>
  <body name="plate" pos="0.5 0.15 0.005"><geom type="cylinder" size="0.06 0.005"/></body>
  <body name="{cube}" pos="0.5 -0.1 0.02"><freejoint/><geom type="box" size=".02 .02 .02" mass="{mass}"/></body>
</worldbody></mujoco>
"""


class Run(NamedTuple):
    result: eisa.RunResult
    folder: Path


def shared(make: Callable[[Path], Run]) -> Callable[[pytest.TempPathFactory], Run]:
    """Runs once a process. A fixture would need a conftest.py above all four folders."""
    made: list[Run] = []

    def get(factory: pytest.TempPathFactory) -> Run:
        if not made:
            made.append(make(factory.mktemp(make.__name__)))
        return made[0]

    get.__name__ = make.__name__
    return get


def scene(folder: Path, *, cube: str = "cube", mass: float = 0.05) -> Path:
    file = folder / "bench.xml"
    file.write_text(SCENE.format(cube=cube, mass=mass), encoding="utf-8")
    return file


def program(cube: str = "cube", **segment: Any) -> dict[str, Any]:
    calls = [{"kind": "pick", "object": cube}, {"kind": "place", "object": cube, "on": "plate"}]
    steps = {"kind": "sequence", "items": [{"kind": "invoke", "call": call} for call in calls]}
    return {"program_id": "move", "program": {"kind": "segment", "name": "move", "steps": steps, **segment}}


def wait(name: str, *, fails: bool = False, seconds: float = 0.04) -> dict[str, Any]:
    """A node that moves nothing. It fails by claiming that the cube is on the plate."""
    claim = {"type": "relation", "subject": "cube", "relation": "on", "object": "plate"}
    contract = {"success": claim, "verify_within": {"value": 0.1, "unit": "s"}} if fails else {}
    parameters = {"duration": {"value": seconds, "unit": "s"}}
    return {"node_id": name, "opcode": "WAIT", "parameters": parameters, "contract": contract}


def graph(*nodes: dict[str, Any], **rest: Any) -> dict[str, Any]:
    return {"eisa_version": "0.1.0", "nodes": list(nodes), **rest}


@shared
def succeeded(folder: Path) -> Run:
    return Run(eisa.run("pick_place", seed=3, out=folder, save_physics=True), folder)


@shared
def failed(folder: Path) -> Run:
    """The cube is moved, and then found not to have been lifted by half a metre."""
    task = program(validators=[{"kind": "object_lifted", "object": "cube", "minimum_lift": 0.5}])
    return Run(eisa.run(task, scene=scene(folder), out=folder / "run"), folder / "run")


@shared
def refused(folder: Path) -> Run:
    return Run(eisa.run(program(), scene=scene(folder, mass=20), out=folder / "run", save_physics=True), folder / "run")


@shared
def recovered(folder: Path) -> Run:
    """With this seed the tug pulls the cube out of the hand."""
    return Run(eisa.run("pick_place", seed=0, disturb=["tug", "person"], out=folder), folder)
