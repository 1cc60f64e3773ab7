"""Each seed's scene, task and claims. They come from the generator alone, and none from the code under test."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML

from eisa.bench.awkward.problems import bystanders, loads, mechanisms, placements, sequences
from eisa.bench.awkward.problems.draft import Call, Draft, Task
from eisa.bench.oracle.claims import Claims

ROBOTS = ("panda", "ur5e", "xarm7")
FAMILIES: dict[str, Callable[[Draft], Task]] = {
    family.__name__: family
    for module in (placements, bystanders, loads, mechanisms, sequences)
    for family in module.FAMILIES
}
SCENE = "scene.xml"
PROGRAM = "program.yaml"
SENTENCE = "sentence.txt"


@dataclass(frozen=True)
class Problem:
    """A generated task in an MJCF `scene`. It is `sentence` if `spoken` and otherwise `program`, as are its `claims`.

    `shut` has the position at which each mechanism's joint is shut.
    """

    seed: int
    family: str
    robot: str
    spoken: bool
    scene: str
    program: dict[str, Any]
    sentence: str
    claims: Claims
    shut: dict[str, float]

    def write(self, folder: Path) -> None:
        """Writes `scene.xml`, and `sentence.txt` or `program.yaml`."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / SCENE).write_text(self.scene, encoding="utf-8")
        if self.spoken:
            (folder / SENTENCE).write_text(self.sentence + "\n", encoding="utf-8")
        else:
            YAML(typ="safe", pure=True).dump(self.program, folder / PROGRAM)


def family_of(seed: int) -> str:
    """The name of the family that generates this seed's problem."""
    return list(FAMILIES)[seed % len(FAMILIES)]


def generate(seed: int) -> Problem:
    """A seed's problem. In six rounds of the families, each meets each robot with a program and with a sentence."""
    turn = sum(divmod(seed, len(FAMILIES)))
    spoken = bool(turn % 2)
    draft = Draft(np.random.default_rng(seed))
    task = FAMILIES[family_of(seed)](draft)
    program = _program(task.calls, draft)
    if spoken:
        claims = replace(Claims.of(_program(task.meaning or task.calls, draft)), set_aside=True, **task.words)
    else:
        claims = Claims.of(program)
    return Problem(
        seed=seed,
        family=family_of(seed),
        robot=ROBOTS[turn % len(ROBOTS)],
        spoken=spoken,
        scene=draft.mjcf(),
        program=program,
        sentence=task.sentence,
        claims=replace(claims, **task.claims),
        shut=draft.shut,
    )


def _program(calls: Sequence[Call], draft: Draft) -> dict[str, Any]:
    used = {call["at"]["target"] for call in calls if "at" in call}
    targets = {name: target for name, target in draft.targets.items() if name in used}
    steps = {"kind": "sequence", "items": [{"kind": "invoke", "call": call} for call in calls]}
    return {"program_id": "awkward", **({"targets": targets} if targets else {}), "program": steps}
