"""A robot's file as the import drafts it: its settings, and beside each guess the reason for it."""

from dataclasses import dataclass, field
from io import StringIO
from typing import Any

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from eisa._util.documents import Location
from eisa.geometry.transform import Array, Transform

SIMULATION = "simulation"
ARM = (SIMULATION, "arms", "arm")
GRIPPER = (SIMULATION, "grippers", "eef")


@dataclass
class RobotDraft:
    """A draft of a robot's file. `guesses` has the reason for each guessed setting, by its location in `data`."""

    data: dict[str, Any]
    guesses: dict[Location, str] = field(default_factory=dict)

    @property
    def simulation(self) -> dict[str, Any]:
        """The settings under `simulation`."""
        settings: dict[str, Any] = self.data[SIMULATION]
        return settings

    def text(self) -> str:
        """The draft as YAML, with a comment at each guess."""
        yaml = YAML()
        stream = StringIO()
        yaml.width = 1000
        yaml.indent(sequence=4, offset=2)
        yaml.dump(self._styled(self.data, ()), stream)
        return stream.getvalue()

    def _styled(self, value: Any, location: Location) -> Any:
        """The value with its comments. What has no mapping within it, and no guess, goes on one line."""
        if not isinstance(value, dict | list):
            return float(value) if isinstance(value, float) else value  # and none of numpy's
        steps = value.items() if isinstance(value, dict) else enumerate(value)
        children = {step: self._styled(each, (*location, step)) for step, each in steps}
        styled = CommentedMap(children) if isinstance(value, dict) else CommentedSeq(children.values())
        reasons = {step: self.guesses[*location, step] for step in children if (*location, step) in self.guesses}
        for step, reason in reasons.items():
            styled.yaml_add_eol_comment(f"guess: {reason}", step, column=0)
        if not reasons and not any(isinstance(each, dict) for each in children.values()) and len(str(value)) < 160:
            styled.fa.set_flow_style()
        return styled


def listed(values: Array, digits: int = 4) -> list[float]:
    """Numbers as a file has them: rounded, and whole ones without a point."""
    return [int(each) if each == int(each) else each for each in np.round(values, digits).tolist()]


def placed(pose: Transform) -> dict[str, list[float]]:
    """A pose as settings, without what is the default."""
    parts = {"position_m": listed(pose.position), "quaternion_xyzw": listed(pose.quaternion_xyzw, 7)}
    return {key: values for key, values in parts.items() if any(values[:3])}
