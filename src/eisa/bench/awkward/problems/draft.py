"""A scene and a task as a family builds them.

The robot stands at the origin facing +x, on a table whose top is at z = 0.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from scipy.spatial.transform import Rotation

T = TypeVar("T")
Vector = Sequence[float]
Call = dict[str, Any]
FLOOR_M = -0.75
ODD_SHARE = 0.15  # of the loose things whose body frame is nowhere near their shape


@dataclass(frozen=True)
class Task:
    """A generated task, as the `calls` of a program and as a `sentence` that asks for the same.

    Where English cannot, `meaning` has the calls that the sentence stands for. `words` are further claims that only the
    sentence makes, and `claims` those that both make, each as fields of `Claims`.
    """

    calls: Sequence[Call]
    sentence: str
    meaning: Sequence[Call] | None = None
    words: dict[str, Any] = field(default_factory=dict)
    claims: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Shape:
    """The MJCF geoms of a thing, about the middle of its underside. `half_m` is half of its greatest width."""

    noun: str
    geoms: str
    half_m: float
    height_m: float


class Draft:
    """A scene under construction, with its random generator.

    A family mirrors its layout in y by `side`, 1 or -1. `shut` has each mechanism's closed position.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.side = self.choice((1, -1))
        self.edge_m = 0.5  # how far the table goes to that side
        self.targets: dict[str, Any] = {}
        self.shut: dict[str, float] = {}
        self._elements: list[str] = []
        self._frames: dict[str, tuple[Vector, Rotation]] = {}

    def uniform(self, low: float, high: float) -> float:
        """A uniform sample between the two."""
        return low + (high - low) * float(self.rng.random())

    def risk(self, benign: float, hopeless: float) -> float:
        """A sample between the two, in the benign half about two times in three."""
        return benign + (hopeless - benign) * math.pow(self.rng.random(), 1.6)

    def choice(self, options: Sequence[T]) -> T:
        """One of these, at random."""
        return options[int(self.rng.integers(len(options)))]

    def chance(self, share: float) -> bool:
        """True with this probability."""
        return bool(self.rng.random() < share)

    def source(self) -> tuple[float, float]:
        """A random spot within easy reach."""
        return self.uniform(0.4, 0.52), -self.side * self.uniform(0.13, 0.22)

    def destination(self) -> tuple[float, float]:
        """A random spot within easy reach, on the other side from `source`."""
        return self.uniform(0.4, 0.52), self.side * self.uniform(0.13, 0.22)

    def around(self, spot: Vector, distance_m: float, angle: float | None = None) -> tuple[float, float]:
        """The spot at this distance from another, by default in a random direction."""
        angle = self.uniform(0, math.tau) if angle is None else angle
        return spot[0] + distance_m * math.cos(angle), spot[1] + distance_m * math.sin(angle)

    def fixed(self, name: str, geoms: str, spot: Vector, z: float = 0, turn: Rotation | None = None) -> str:
        """Adds a fixed body, and returns its name."""
        pose = placed((*spot, z), turn or Rotation.identity())
        self._elements.append(f'<body name="{name}" {pose}>{geoms}</body>')
        return name

    def loose(
        self,
        shape: Shape,
        spot: Vector,
        z: float = 0,
        *,
        name: str | None = None,
        turn: Rotation | None = None,
        odd: bool | None = None,
    ) -> str:
        """Adds a free body, by default at any heading. Its frame is at its center, or with `odd` anywhere near."""
        name = name or shape.noun
        turn = yaw(self.uniform(0, math.tau)) if turn is None else turn
        self._frames[name] = (0, 0, shape.height_m / 2), Rotation.identity()
        if self.chance(ODD_SHARE) if odd is None else odd:
            self._frames[name] = self.rng.uniform(-0.08, 0.08, 3).tolist(), Rotation.from_quat(self.rng.normal(size=4))
        offset, twist = self._frames[name]
        geoms = f"<frame {placed(-twist.inv().apply(offset), twist.inv())}>{shape.geoms}</frame>"
        self._elements.append(
            f'<body name="{name}" {placed(*self._frame(name, (*spot, z), turn))}><freejoint/>{geoms}</body>'
        )
        return name

    def zone(self, spot: Vector, half_m: float, z: float = 0) -> str:
        """Adds a square region, and returns its name."""
        size = numbers((half_m, half_m, 0.002))
        self._elements.append(
            f'<site name="drop_zone" type="box" pos="{numbers((*spot, z))}" size="{size}" rgba="0 .7 .3 .5"/>'
        )
        return "drop_zone"

    def target(self, name: str, position: Vector, turn: Rotation | None = None) -> dict[str, str]:
        """A program's reference to the pose at which the middle of this thing's underside is there."""
        origin, orientation = self._frame(name, position, turn or Rotation.identity())
        pose = {"position": np.round(origin, 5).tolist(), "quaternion_xyzw": orientation.as_quat().round(7).tolist()}
        self.targets[f"{name}_goal"] = {"kind": "cyclic_pose", "values": [pose]}
        return {"kind": "target_ref", "target": f"{name}_goal"}

    def mjcf(self) -> str:
        """The scene as MJCF, with its floor and table."""
        middle = self.side * (self.edge_m - 0.5) / 2
        half = (self.edge_m + 0.5) / 2
        top = f'<geom type="box" size="0.6 {half:.5f} 0.02" rgba=".78 .64 .47 1"/>'
        lines = [
            f'<geom name="floor" type="plane" pos="0 0 {FLOOR_M}" size="3 3 0.1"/>',
            f'<body name="table" pos="0.4 {middle:.5f} -0.02">{top}</body>',
            *self._elements,
        ]
        world = "\n".join(f"    {line}" for line in lines)
        return f'<mujoco>\n  <compiler angle="radian"/>\n  <worldbody>\n{world}\n  </worldbody>\n</mujoco>\n'

    def _frame(self, name: str, position: Vector, turn: Rotation) -> tuple[Vector, Rotation]:
        offset, twist = self._frames[name]
        return position + turn.apply(offset), turn * twist


def numbers(values: Vector) -> str:
    """The values as an MJCF attribute."""
    return " ".join(f"{value:.7g}" for value in values)


def placed(position: Vector, turn: Rotation) -> str:
    """A pose as MJCF's `pos` and `quat` attributes."""
    return f'pos="{numbers(position)}" quat="{numbers(np.roll(turn.as_quat(), 1).tolist())}"'


def yaw(angle: float) -> Rotation:
    """The rotation about z by this angle."""
    return Rotation.from_euler("z", angle)


def tipped(degrees: float, heading: float) -> Rotation:
    """The rotation that leans the z axis toward this heading."""
    return Rotation.from_rotvec(math.radians(degrees) * np.array([-math.sin(heading), math.cos(heading), 0]))


def move(name: str, **where: Any) -> list[Call]:
    """A pick, and a place `on`, `inside` or `at`."""
    return [{"kind": "pick", "object": name}, {"kind": "place", "object": name, **where}]


def call(verb: str, **arguments: Any) -> Call:
    """A program's call of the bundled `eisa.<verb>`."""
    return {"kind": "registered", "call_id": f"eisa.{verb}", "arguments": arguments}
