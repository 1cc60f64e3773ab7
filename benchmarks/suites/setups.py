"""How each task is put to `eisa`: its arm, and its program if the suite has no sentence."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from eisa._util.documents import read_document

FOLDER = Path(__file__).parent
# Meta-World's Sawyer reaches 1.26 m, and its goals lie beyond the Panda's reach.
DEFAULT_ROBOTS = {"libero": "panda", "metaworld": "ur10", "robosuite": "panda"}


@dataclass(frozen=True)
class Setup:
    """The key `setup` of a task's file, and the rest of the file as `program`."""

    robot: str
    mount_offset_m: tuple[float, float, float] = (0, 0, 0)  # from the base of the suite's arm, along the world's axes
    scene_overrides: dict[str, Any] = field(default_factory=dict)
    program: dict[str, Any] | None = None

    def write_program(self, goal_m: list[float] | None, file: Path) -> None:
        """Writes the program, with the suite's goal as the target `goal`."""
        goal = {"kind": "cyclic_pose", "values": [{"position": goal_m, "quaternion_xyzw": [0, 0, 0, 1]}]}
        targets = {"targets": {"goal": goal}} if goal_m else {}
        file.write_text(json.dumps(self.program | targets, indent=1))


def load_setup(suite: str, task: str, robot: str | None = None) -> Setup:
    """A task's setup. `robot` replaces its arm."""
    setup = Setup(DEFAULT_ROBOTS[suite])
    if (file := FOLDER / suite / f"{task}.yaml").exists():
        program = dict(read_document(file).data)
        if "targets" in program:
            raise ValueError(f"{file} has targets of its own, and may use only the suite's `goal`")
        setup = replace(setup, **program.pop("setup", {}), program=program)
    return replace(setup, robot=robot or setup.robot)
