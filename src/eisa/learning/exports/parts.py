"""The parts of a state, pose or action vector, as the names of its components tell them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from eisa.executor.learned.arm_actions import POSE
from eisa.executor.learned.spaces import TOOL_POSE
from eisa.hardware.protocol import Twist
from eisa.robots.torso import TORSO

Kind = Literal[
    "joints", "gripper", "grip_force", "synergy", "position", "quaternion", "shift", "turn", "torso",
    "base_pose", "base_twist",
]  # fmt: skip
RELATIVE: set[Kind] = {"shift", "turn", "base_twist"}  # in which 0 means to stay
_ARM: dict[Kind, Sequence[str]] = {
    "gripper": ("gap_m", "closure"),
    "grip_force": ("force_n",),
    "synergy": ("synergy",),
    "position": POSE[:3],
    "quaternion": POSE[3:],
    "shift": ("dx_m", "dy_m", "dz_m"),
    "turn": ("drx_rad", "dry_rad", "drz_rad"),
}
_BASE: dict[Kind, Sequence[str]] = {"base_pose": ("x_m", "y_m", "heading_rad"), "base_twist": Twist._fields}
_BY_SUFFIX = {suffix: kind for kind, suffixes in _ARM.items() for suffix in suffixes}
_BY_NAME = {f"base.{suffix}": kind for kind, suffixes in _BASE.items() for suffix in suffixes}


class Part(NamedTuple):
    """The components from `start` to before `end`. `arm` is the number of the arm that they belong to, if any."""

    kind: Kind
    arm: int | None
    start: int
    end: int


def arms_of(names: Mapping[str, Sequence[str]]) -> list[str]:
    """The arms' names, in the order in which each vector has them."""
    return [name.rpartition(".")[0] for name in names[TOOL_POSE][:: len(POSE)]]


def _kind(name: str) -> Kind:
    if name.startswith(f"{TORSO}."):
        return "torso"
    return _BY_NAME.get(name) or _BY_SUFFIX.get(name.rpartition(".")[2], "joints")


def parts_of(names: Mapping[str, Sequence[str]], key: str) -> Iterator[Part]:
    """The parts of the vector with this key. The nth part of a kind is the nth arm's."""
    seen = list[Kind]()
    start = 0
    for (kind, _), run in groupby(_kinds(names[key], len(arms_of(names)))):
        end = start + len(list(run))
        yield Part(kind, None if kind in (*_BASE, "torso") else seen.count(kind), start, end)
        seen.append(kind)
        start = end


def _kinds(components: Sequence[str], arms: int) -> Iterator[tuple[Kind, int]]:
    """The kind of each component, and a number that tells two arms apart whose joints follow each other."""
    kinds = list(map(_kind, components))
    motors = 0 if "gripper" in kinds else kinds.count("joints") // arms
    for at, (kind, name) in enumerate(zip(kinds, components, strict=True)):
        if kind != "joints" or not motors:
            yield kind, 0
        elif name.endswith(".pos") and (at + 1) % motors == 0:  # LeRobot has the gripper as each arm's last motor
            yield "gripper", 0
        else:
            yield kind, at // motors
