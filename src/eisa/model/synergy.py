"""What a hand's synergy comes to, measured from its postures: a gap, and the torques that press across it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from eisa.geometry.transform import Array
from eisa.model.gripper import Jaws, between_pads
from eisa.model.hand_shape import HandShape, nearest, outermost
from eisa.robots.hand import Synergy
from eisa.scene.body_tree import lineage

STATIONS = 13  # at the least
INNER_SHARE = 0.3  # of a fingertip's force, with which an inner link presses in a wrap
Y = np.array([0.0, 1, 0])
Groups = list[list[int]]


@dataclass(frozen=True, kw_only=True)
class SynergyJaws(Jaws):
    """A synergy's tables over a rising gap. A wrap counts as jaws whose pads are centered on its cylinder.

    `levers` has the gap's growth for each joint's motion. By virtual work it is also each motor's effort for a newton
    at each group of pads. `mouths_m` is the room between the fingertips. `digits_m` has each group's fingertips along
    the tool's x, from `across_m`.
    """

    levers: Array
    mouths_m: Array
    digits_m: tuple[Array, Array]
    wraps: bool

    def aside_m(self, width_m: float, gap_m: float) -> float:
        return 0.0

    def roomy_gap_m(self, width_m: float, room_m: float) -> float:
        return max(width_m + room_m, float(np.interp(width_m + room_m, self.mouths_m, self.gaps_m)))


class Station(NamedTuple):
    """The measurements of one posture."""

    gap_m: float
    middle_m: float
    depth_m: float
    mouth_m: float
    lever: Array


def measure_synergy(shape: HandShape, synergy: Synergy) -> SynergyJaws:
    """Measures a synergy by kinematics alone. Raises `ValueError` if its postures do not close the hand."""
    model = shape.model
    given = np.array(synergy.postures[::-1])
    steps = -(-(STATIONS - 1) // (len(given) - 1))
    marks = np.linspace(0, len(given) - 1, steps * (len(given) - 1) + 1)
    postures = np.transpose([np.interp(marks, range(len(given)), column) for column in given.T])
    shape.place(postures[-1])
    groups = [[model.body(pad).id for pad in group] for group in synergy.pads]
    groups.sort(key=lambda group: shape.points(group)[:, 1].mean())
    wraps = synergy.intent == "power"
    stations = list((_wrap_stations if wraps else _pinch_stations)(shape, groups, postures, synergy.pad_length_m))
    gaps_m, middles_m, depths_m, mouths_m, levers = map(np.array, zip(*stations, strict=True))
    if (stalls := np.flatnonzero(np.diff(gaps_m) <= 0)).size:
        raise ValueError(
            f"its gap stops closing at {gaps_m[stalls[-1] + 1]:.4f} m; list its postures from open to shut"
        )
    shape.place(postures[len(postures) // 2])
    digits_m = [
        np.array([outermost(shape.points([tip]), -side * Y)[0] for tip in _tips(shape, group)])
        for side, group in zip((-1, 1), groups, strict=True)
    ]
    across_m = float(np.mean([each.mean() for each in digits_m]))
    first_m, second_m = (each - across_m for each in digits_m)
    return SynergyJaws(
        actuator="",
        joint_names=tuple(model.joint(joint).name for joint in shape.joints),
        gaps_m=gaps_m,
        lengths=gaps_m,
        idle_effort=np.zeros(len(gaps_m)),
        joint_positions=postures,
        tip_depths_m=depths_m,
        middles_m=middles_m,
        across_m=across_m,
        spread_m=float(np.abs(first_m).mean() + np.abs(second_m).mean()) / 2,
        levers=levers,
        mouths_m=np.maximum.accumulate(mouths_m),
        digits_m=(first_m, second_m),
        wraps=wraps,
    )


def _tips(shape: HandShape, group: list[int]) -> list[int]:
    """The pads from which no other hangs."""
    inner = {body for pad in group for body in lineage(shape.model, pad)[1:]}
    return [pad for pad in group if pad not in inner]


def _pinch_stations(shape: HandShape, groups: Groups, postures: Array, pad_length_m: float) -> Iterator[Station]:
    for posture in postures:
        shape.place(posture)
        ends = [[_end(shape.points([pad]), pad_length_m) for pad in group] for group in groups]
        low_m = max(points[:, 1].max() for points in ends[0])
        high_m = min(points[:, 1].min() for points in ends[1])
        lever = np.zeros(len(posture))
        for side, group, clouds in zip((-1, 1), groups, ends, strict=True):
            for pad, points in zip(group, clouds, strict=True):
                lever += side * shape.jacobian(pad, outermost(points, -side * Y))[1] / len(group)
        depth_m = max(points[:, 2].max() for clouds in ends for points in clouds)
        yield Station(high_m - low_m, (high_m + low_m) / 2, depth_m, high_m - low_m, lever)


def _end(points: Array, length_m: float) -> Array:
    return np.asarray(points[points[:, 2] >= points[:, 2].max() - length_m])


def _wrap_stations(shape: HandShape, groups: Groups, postures: Array, pad_length_m: float) -> Iterator[Station]:
    """The cylinder of each posture touches both groups of pads, and whatever is behind the pads."""
    model = shape.model
    pads = {*groups[0], *groups[1]}
    behind = {body for pad in pads for body in lineage(model, pad) if shape.palm in lineage(model, body)} - pads
    behind |= set(np.flatnonzero(model.body_weldid == model.body_weldid[shape.palm]).tolist())
    tips = [_tips(shape, group) for group in groups]
    shape.place(postures[0])
    center = np.mean([shape.points([pad]).mean(axis=0)[1:] for pad in pads], axis=0)
    for posture in postures:
        shape.place(posture)
        sides = [shape.pieces(bodies) for bodies in (*groups, sorted(behind))]
        center = least_squares(_unevenness_m, center, args=(sides,), x_scale=0.01, xtol=1e-4).x
        mouth_m = between_pads(map(shape.points, tips), pad_length_m)[0]
        lever = sum(_wrap_lever(shape, group, own, center) for group, own in zip(groups, tips, strict=True))
        diameter_m = 2 * nearest(sides[0], center).distance_m
        yield Station(diameter_m, center[0], center[1] + pad_length_m / 2, mouth_m, np.asarray(lever))


def _unevenness_m(center: Array, sides: list[list[Array]]) -> Array:
    return np.diff([nearest(pieces, center).distance_m for pieces in sides])


def _wrap_lever(shape: HandShape, group: list[int], tips: list[int], center: Array) -> Array:
    """Each link presses toward the cylinder's axis, and the group's fingertips with one newton between them."""
    lever = np.zeros(len(shape.joints))
    for pad in group:
        pieces = shape.pieces([pad])
        distance_m, normal = nearest(pieces, center)
        contact = np.array([np.vstack(pieces)[:, 0].mean(), *(center - distance_m * normal)])
        lever -= (1 if pad in tips else INNER_SHARE) * normal @ shape.jacobian(pad, contact)[1:]
    return lever / len(tips)
