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
TIP_LAG_M = 0.004  # behind the inner links of a wrap. A fingertip that touched first would stick, and keep those off.
Y = np.array([0.0, 1, 0])
Groups = list[list[int]]


class OnSynergy(NamedTuple):
    """A synergy at one gap: its posture, that posture's change with the gap, and its gauge and levers."""

    gap_m: float
    posture: Array
    slope: Array
    gauge: Array
    lever: Array

    def wider_m(self, positions: Array) -> float:
        """By how much the gap is wider with the joints at these positions, which need not be on the synergy."""
        return float(self.gauge @ (positions - self.posture) / (self.gauge @ self.slope))


@dataclass(frozen=True, kw_only=True)
class SynergyJaws(Jaws):
    """A synergy's tables over a rising gap. A wrap counts as jaws whose pads are centered on its cylinder.

    `gauges` has the gap's growth for each joint's motion, and `levers` each motor's effort for a newton at each group
    of pads. In a pinch they are the same, by virtual work. `mouths_m` is the room between the fingertips. `digits_m`
    has each group's fingertips along the tool's x, from `across_m`.
    """

    gauges: Array
    levers: Array
    mouths_m: Array
    digits_m: tuple[Array, Array]
    wraps: bool

    def on(self, gap_m: float) -> OnSynergy:
        """The synergy at this gap, or at the nearest that it has."""
        gaps_m = self.gaps_m
        gap_m = min(max(gap_m, gaps_m.item(0)), gaps_m.item(-1))
        row = min(int(gaps_m.searchsorted(gap_m, "right")), len(gaps_m) - 1) - 1
        step_m = gaps_m.item(row + 1) - gaps_m.item(row)
        share = (gap_m - gaps_m.item(row)) / step_m
        tables = (self.joint_positions, self.gauges, self.levers)
        posture, gauge, lever = (table[row] + share * (table[row + 1] - table[row]) for table in tables)
        slope = (self.joint_positions[row + 1] - self.joint_positions[row]) / step_m
        return OnSynergy(gap_m, posture, slope, gauge, lever)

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
    gauge: Array
    lever: Array


def measure_synergy(shape: HandShape, synergy: Synergy) -> SynergyJaws:
    """Measures a synergy by kinematics alone. Raises `ValueError` if its postures do not close the hand."""
    model = shape.model
    given = np.array(synergy.postures)
    steps = -(-(STATIONS - 1) // (len(given) - 1))
    marks = np.linspace(0, len(given) - 1, steps * (len(given) - 1) + 1)
    postures = np.transpose([np.interp(marks, range(len(given)), column) for column in given.T])
    shape.place(postures[0])
    groups = [[model.body(pad).id for pad in group] for group in synergy.pads]
    groups.sort(key=lambda group: shape.points(group)[:, 1].mean())
    wraps = synergy.intent == "power"
    stations = list((_wrap_stations if wraps else _pinch_stations)(shape, groups, postures, synergy.pad_length_m))
    gaps_m, middles_m, depths_m, mouths_m, gauges, levers = map(np.array, zip(*stations[::-1], strict=True))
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
        joint_positions=postures[::-1].copy(),
        tip_depths_m=depths_m,
        middles_m=middles_m,
        across_m=across_m,
        spread_m=float(np.abs(first_m).mean() + np.abs(second_m).mean()) / 2,
        gauges=gauges,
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
        yield Station(high_m - low_m, (high_m + low_m) / 2, depth_m, high_m - low_m, lever, lever)


def _end(points: Array, length_m: float) -> Array:
    return np.asarray(points[points[:, 2] >= points[:, 2].max() - length_m])


def _wrap_stations(shape: HandShape, groups: Groups, postures: Array, pad_length_m: float) -> Iterator[Station]:
    """A posture's cylinder touches both groups' inner pads, and lies on the palm or just short of the fingertips."""
    model = shape.model
    pads = {*groups[0], *groups[1]}
    behind = {body for pad in pads for body in lineage(model, pad) if shape.palm in lineage(model, body)} - pads
    tips = [_tips(shape, group) for group in groups]
    inner = [[pad for pad in group if pad not in own] or own for group, own in zip(groups, tips, strict=True)]
    shape.place(postures[0])
    center = np.mean([shape.points([pad]).mean(axis=0)[1:] for pad in pads], axis=0)
    for posture in postures:
        shape.place(posture)
        sides = [shape.pieces(bodies) for bodies in (*inner, sorted(behind))]
        ends = [[shape.end(tip) for tip in own] for own in tips]
        center = least_squares(_unevenness_m, center, args=(sides, ends), x_scale=0.01, xtol=1e-4).x
        mouth_m = between_pads(map(shape.points, tips), pad_length_m)[0]
        gauge = _wrap_lever(shape, inner, center)
        lever = _wrap_lever(shape, tips, center) + INNER_SHARE * gauge
        diameter_m = 2 * nearest(sides[0], center).distance_m
        yield Station(diameter_m, center[0], center[1] + pad_length_m / 2, mouth_m, gauge, lever)


def _unevenness_m(center: Array, sides: list[list[Array]], ends: list[list[Array]]) -> Array:
    first_m, second_m, behind_m, *ends_m = (nearest(pieces, center).distance_m for pieces in (*sides, *ends))
    return np.array([first_m - second_m, max(first_m - behind_m, sum(ends_m) / 2 - TIP_LAG_M - first_m)])


def _wrap_lever(shape: HandShape, groups: Groups, center: Array) -> Array:
    """The efforts with which the links of each group press toward the cylinder's axis with a newton between them."""
    lever = np.zeros(len(shape.joints))
    for group in groups:
        for pad in group:
            pieces = shape.pieces([pad])
            distance_m, normal = nearest(pieces, center)
            contact = np.array([np.vstack(pieces)[:, 0].mean(), *(center - distance_m * normal)])
            lever -= normal @ shape.jacobian(pad, contact)[1:] / len(group)
    return lever
