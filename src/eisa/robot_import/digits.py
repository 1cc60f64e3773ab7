"""Finds a hand's palm, thumb and fingers from its kinematics and shape, and the frame in which they oppose."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform, box_center, cross, norm
from eisa.model.hand_shape import HandShape
from eisa.robot_import.fingers import in_loops
from eisa.robot_import.kinematic_tree import HINGE, frame_of, mimics_of
from eisa.scene.body_tree import lineage

LEAST_DIGITS = 3
LEAST_DIGIT_JOINTS = 2


class Digit(NamedTuple):
    """A chain of joints from the palm. `columns` are their places among the hand's, and `links` their bodies."""

    joints: list[int]
    columns: list[int]
    links: list[int]


@dataclass(frozen=True)
class Digits:
    """A hand's `thumb`, and its `fingers` from the nearest to that. The `shape` is in the frame of a grasp.

    The thumb is on the side of -y, the fingers flex about x, and z leads out of the palm from between their roots.
    """

    shape: HandShape
    thumb: Digit
    fingers: list[Digit]
    rest: Array
    length_m: float  # of the shorter of the thumb and the first finger

    @classmethod
    def of(cls, model: mujoco.MjModel, joints: list[int]) -> Self:
        """Raises `ValueError` for a hand whose joints are not all hinges with ranges and motors of their own."""
        _check_joints(model, joints)
        digits = chains_of(model, joints)
        palm = max(set.intersection(*(set(lineage(model, digit.links[0])[1:]) for digit in digits)))
        shape = HandShape(model, joints, palm, Transform.of())
        rest = np.clip(model.qpos0[model.jnt_qposadr[joints]], *model.jnt_range[joints].T)
        shape.place(rest)
        ends = np.array([[*shape.anchor(digit.joints[0]), *_tip(shape, digit)] for digit in digits])
        apart_m = np.linalg.norm(ends[:, None] - ends, axis=2)
        (loner,) = np.argsort(-apart_m.sum(axis=1), kind="stable")[:1]
        thumb, *fingers = (digits[index] for index in np.argsort(apart_m[loner].round(3), kind="stable"))
        length_m = min(_length_m(shape, digit) for digit in (thumb, fingers[0]))
        return cls(HandShape(model, joints, palm, _frame(shape, thumb, fingers[0])), thumb, fingers, rest, length_m)

    def back(self) -> Transform:
        """The middle of the back of the palm, in the model's world, turned as the frame of a grasp is."""
        points = self.shape.points([self.shape.palm])
        middle = box_center(points) if len(points) else np.zeros(3)
        return self.shape.tool @ Transform.of((*middle[:2], points[:, 2].min(initial=0)))


def chains_of(model: mujoco.MjModel, joints: list[int]) -> list[Digit]:
    """The digits: for each joint that hangs from none of the others, it and all that do hang from it."""
    by_root: dict[int, list[int]] = {}
    for joint in joints:
        bodies = lineage(model, model.jnt_bodyid[joint])
        by_root.setdefault(min(each for each in joints if model.jnt_bodyid[each] in bodies), []).append(joint)
    return [
        Digit(own, list(map(joints.index, own)), list(dict.fromkeys(model.jnt_bodyid[own].tolist())))
        for own in by_root.values()
    ]


def has_fingers(model: mujoco.MjModel, joints: list[int]) -> bool:
    """Whether these joints are those of three or more digits that each bend by themselves, as a gripper's do not."""
    tied = not mimics_of(model).keys().isdisjoint(joints) or not in_loops(model).isdisjoint(joints)
    digits = chains_of(model, joints)
    return not tied and len(digits) >= LEAST_DIGITS and all(len(each.joints) >= LEAST_DIGIT_JOINTS for each in digits)


def _check_joints(model: mujoco.MjModel, joints: list[int]) -> None:
    for joint in joints:
        if int(model.jnt_type[joint]) != HINGE or not model.jnt_limited[joint]:
            name = model.joint(joint).name
            raise ValueError(f"the finger joint {name!r} is no hinge with a range. Give one under simulation.joints")


def _tip(shape: HandShape, digit: Digit) -> Array:
    points = shape.points([digit.links[-1]])
    if not len(points):
        raise ValueError(f"the fingertip {shape.model.body(digit.links[-1]).name!r} has no shape")
    return np.asarray(points[np.linalg.norm(points - shape.anchor(digit.joints[-1]), axis=1).argmax()])


def _length_m(shape: HandShape, digit: Digit) -> float:
    return norm(_tip(shape, digit) - shape.anchor(digit.joints[0]))


def _frame(shape: HandShape, thumb: Digit, finger: Digit) -> Transform:
    """The closing axis runs from the thumb's root to the finger's. The palm faces the way that one flexes."""
    last = finger.joints[-1]
    x = shape.axis(last)
    flexion = np.sign(shape.model.jnt_range[last].sum()) * cross(x, _tip(shape, finger) - shape.anchor(last))
    first, second = (_knuckle(shape, digit) for digit in (thumb, finger))
    y = (second - first) - x * ((second - first) @ x)
    y /= norm(y)
    z = cross(x, y)
    return Transform((first + second) / 2, frame_of(y, z * np.sign(z @ flexion)))


def _knuckle(shape: HandShape, digit: Digit) -> Array:
    """Its first joint that bends it. One whose axis runs along the digit only turns it."""
    along = (_tip(shape, digit) - shape.anchor(digit.joints[0])) / _length_m(shape, digit)
    return shape.anchor(next((each for each in digit.joints if abs(shape.axis(each) @ along) < 0.7), digit.joints[0]))
