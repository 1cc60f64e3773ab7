"""Derives the settings of a hand with fingers: its synergies, their pads and forces, and its tool frame."""

import math
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.model.hand_shape import outermost
from eisa.model.synergy import SynergyJaws, Y, measure_synergy
from eisa.robot_import.digits import Digit, Digits
from eisa.robot_import.draft import listed
from eisa.robot_import.postures import PostureSolver
from eisa.robots.hand import Intent, Synergy

USUAL_FINGERTIP_N = 7.0  # of a straight finger, where the model gives no effort
MOST_N = 16.0  # a URDF often gives a placeholder for an effort
USED_SHARE = 0.85  # of a motor's limit; the rest keeps the fingers in place
LEAST_SHARE = 0.25  # of the most force. With less, the motors' damping would make the hand slow.
PAD_LENGTHS_M = (0.01, 0.024)
USUAL = {"speed_m_s": 0.1, "pad_friction": 1.0}
WRAP_OVERSHOOT = 1.5  # until the fingertips touch, the inner links bear the torque that is meant for them too
SPARE_M = 0.001


class DerivedHand(NamedTuple):
    """A hand's `settings` in a robot's file, and its tool frame on the palm."""

    settings: dict[str, Any]
    tcp: Transform


def derive_hand(digits: Digits, stated_efforts: Array) -> DerivedHand:
    """A pinch with one finger and with two, and a wrap. An effort of zero is guessed. Raises `ValueError`."""
    efforts = np.where(stated_efforts > 0, stated_efforts, round(USUAL_FINGERTIP_N * digits.length_m, 1))
    solver = PostureSolver(digits)
    tips = _declared(digits, efforts, "pinch", solver.pinch(1), digits.fingers[:1])
    synergies = {"pinch": tips}
    more: list[tuple[str, Intent, Array]] = [("tripod", "pinch", solver.pinch(2)), ("power", "power", solver.wrap())]
    for name, intent, postures in more:
        for count in range(len(postures), 2, -1):  # as far as it goes on closing. If not at all, the hand lacks it.
            with suppress(ValueError):
                synergies[name] = _declared(digits, efforts, intent, postures[:count], digits.fingers[:2])
                break
    settings = {"kind": "fingers", **USUAL, "synergies": synergies}
    if not stated_efforts.all():
        settings["max_joint_effort"] = listed(efforts)
    return DerivedHand(settings, _tool_frame(digits, Synergy.model_validate(tips)))


def _declared(digits: Digits, efforts: Array, intent: Intent, postures: Array, fingers: list[Digit]) -> dict[str, Any]:
    """One synergy's settings, measured from its postures."""
    shape = digits.shape
    links = 2 if intent == "power" else 1
    groups = ([digits.thumb], fingers)
    pads = [[shape.model.body(link).name for each in group for link in each.links[-links:]] for group in groups]
    settings: dict[str, Any] = {"intent": intent, "postures": [listed(row, 3) for row in postures], "pads": pads}
    sizes = dict.fromkeys(("opening_m", "pad_width_m", "finger_length_m"), 1.0)
    length_m = _pad_length_m(digits, postures[len(postures) // 2])
    jaws = measure_synergy(shape, Synergy(**settings, **sizes, pad_length_m=length_m, force_n=(1, 1)))
    most_n = min(MOST_N, USED_SHARE * (efforts / np.abs(jaws.levers).max(axis=0).clip(1e-9)).min())
    across = shape.points(each.links[-1] for each in fingers)[:, 0]
    settings["opening_m"] = math.floor((jaws.gaps_m[-1] - SPARE_M) * 1000) / 1000
    if jaws.gaps_m[0] > SPARE_M:
        settings["min_gap_m"] = round(float(jaws.gaps_m[0]), 3)
    if intent == "power":
        settings["overshoot"] = WRAP_OVERSHOOT
    return settings | {
        "force_n": [float(f"{each:.2g}") for each in (LEAST_SHARE * most_n, most_n)],
        "pad_length_m": length_m,
        "pad_width_m": round(float(np.ptp(across)), 3),
        "finger_length_m": _finger_length_m(digits, jaws),
    }


def _pad_length_m(digits: Digits, posture: Array) -> float:
    """Twice the way from where a fingertip touches to its end."""
    digits.shape.place(posture)
    points = digits.shape.points([digits.fingers[0].links[-1]])
    return round(float(np.clip(2 * (points[:, 2].max() - outermost(points, -Y)[2]), *PAD_LENGTHS_M)), 3)


def _finger_length_m(digits: Digits, jaws: SynergyJaws) -> float:
    shape = digits.shape
    palm = shape.points([shape.palm])
    return round(float(np.median(jaws.tip_depths_m) - palm[:, 2].max(initial=0)), 3)


def _tool_frame(digits: Digits, pinch: Synergy) -> Transform:
    """Between the pads of the pinch."""
    shape = digits.shape
    jaws = measure_synergy(shape, pinch)
    point = (jaws.across_m, np.median(jaws.middles_m), np.median(jaws.tip_depths_m) - pinch.pad_length_m / 2)
    return shape.on_palm @ Transform.of(np.array(point))
