"""Solves for the postures of a hand's synergies: fingertips that close along a line, and wraps round cylinders."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product

import mujoco
import numpy as np
from scipy.optimize import OptimizeResult, least_squares

from eisa.geometry.transform import Array, norm
from eisa.model.hand_shape import nearest, outermost
from eisa.model.synergy import TIP_LAG_M, Y
from eisa.robot_import.digits import Digit, Digits
from eisa.scene.body_tree import lineage

MM = 0.001  # a miss of this much costs as much as...
LEAN_RAD = 0.25  # by which a fingertip had best lean in, so that only its end touches
LEAN_WEIGHT = 8.0
SQUARE_WEIGHT = 4.0  # for the last joint's axis to lie along x, so that its pad faces the object
EVEN_WEIGHT = 3.0  # for a digit's last two joints to curl alike
BENT_WEIGHT = 1.0  # for a joint to stay near the middle of its range, and so not bend backward
STEADY_WEIGHT = 1.0  # for a posture to stay near the one before
PINCH_OPENING = 0.65  # of a digit's length, as are the next four
DEPTHS = (0.9, 0.82, 0.74, 0.66)
MIDDLES = (0.0, 0.1, -0.1)
WIDER = (0.78, 0.95, 1.15)  # diameters of a wrap, each solved from the one before
THINNER = (0.63, 0.53, 0.45, 0.38, 0.32)
SHARES = (0, 0.25, 0.5, 0.75, 1)  # of a pinch's opening, at which it has postures
STARTS = 12
STANDOFFS = (0, 0.04, 0.08, 0.12, 0.16, 0.2)  # of a digit's length: from the palm, where the fingertips would meet
OVERLAP_M = 0.001
Misfit = Callable[[], Array]


class PostureSolver:
    """Inverse kinematics of one digit at a time. Each solution is the seed of that digit's next."""

    def __init__(self, digits: Digits) -> None:
        self._digits = digits
        self._shape = digits.shape
        self._model = digits.shape.model
        self._seeds: dict[int, Array] = {}
        self._shape.place(digits.rest)
        self.lanes_m = [self._shape.points(each.links[-1:])[:, 0].mean() for each in digits.fingers]

    def pinch(self, count: int) -> Array:
        """Postures from open to shut, in which the thumb opposes this many fingers. The others stay at rest."""
        length_m = self._digits.length_m
        self._start(count)
        lines = (self._line(count, middle * length_m, depth * length_m) for middle, depth in product(MIDDLES, DEPTHS))
        return min(lines, key=lambda line: line[0])[1]

    def wrap(self) -> Array:
        """Postures round ever thinner cylinders on the palm, but for those in which the digits would meet."""
        start = self._start(len(self._digits.fingers))
        seeds = dict(self._seeds)
        wider = list(self._wraps(start.copy(), WIDER))
        self._seeds = seeds
        return np.array([*wider[::-1], *self._wraps(start.copy(), THINNER)])

    def _wraps(self, posture: Array, shares: Sequence[float]) -> Iterator[Array]:
        digits = self._digits
        lanes_m = (float(np.mean(self.lanes_m[:2])), *self.lanes_m)
        standoffs = list(STANDOFFS)
        for share in shares:
            radius_m = share * digits.length_m / 2
            seat = self._seat(radius_m, posture)
            while standoffs:
                center = seat + np.array([0, standoffs[0] * digits.length_m])
                for digit, lane_m in zip((digits.thumb, *digits.fingers), lanes_m, strict=True):
                    self._solve(digit, posture, partial(self._wrap_misfit, digit, lane_m, center, radius_m))
                if not self._collides(posture):
                    yield posture.copy()
                    break
                del standoffs[0]

    def _start(self, count: int) -> Array:
        """Searches afresh for a half-open pinch, from which all else is solved."""
        self._seeds.clear()
        return np.asarray(self._line(count, 0, DEPTHS[-2] * self._digits.length_m, shares=[0.4])[1][0])

    def _line(
        self, count: int, middle_m: float, depth_m: float, shares: Sequence[float] = SHARES
    ) -> tuple[float, Array]:
        digits = self._digits
        lanes_m = (float(np.mean(self.lanes_m[: min(count, 2)])), *self.lanes_m)
        cost = 0.0
        seeds = dict(self._seeds)
        postures = []
        for gap_m in PINCH_OPENING * digits.length_m * np.array(shares):
            posture = digits.rest.copy()
            for digit, lane_m in zip((digits.thumb, *digits.fingers[:count]), lanes_m, strict=False):
                side = -1 if digit is digits.thumb else 1
                target = np.array([lane_m, middle_m + side * gap_m / 2, depth_m])
                cost += self._solve(digit, posture, partial(self._tip_misfit, digit, side, target))
            postures.append(posture)
        self._seeds |= seeds
        return cost + 1e6 * self._collides(postures[len(postures) // 2]), np.array(postures[::-1])

    def _tip_misfit(self, digit: Digit, side: int, target: Array) -> Array:
        points = self._shape.end(digit.links[-1])
        pad = outermost(points, -side * Y)
        miss = np.array([pad[0], pad[1], points[:, 2].max()]) - target
        along = points.mean(axis=0) - self._shape.anchor(digit.joints[-1])
        lean = along[1] / norm(along) + side * np.sin(LEAN_RAD)
        return np.array([*miss / MM, LEAN_WEIGHT * lean, *self._askew(digit)])

    def _wrap_misfit(self, digit: Digit, lane_m: float, center: Array, radius_m: float) -> Array:
        """The link before the fingertip touches the cylinder, and the fingertip all but does, from its own side."""
        shape = self._shape
        side = -1 if digit is self._digits.thumb else 1
        links = (nearest(shape.pieces([link]), center) for link in digit.links[-3:])
        clear = np.array([each.distance_m - radius_m for each in links]) / MM
        points = self._shape.end(digit.links[-1])
        tip = nearest([points], center)
        off_lane = (points[:, 0].mean() - lane_m) / MM
        wrong_side = max(side * tip.normal[0], 0) + max(tip.normal[1] - 0.3, 0)
        misses = [(tip.distance_m - radius_m - TIP_LAG_M) / MM, *np.minimum(clear, 0), clear[-2], 0.3 * off_lane]
        last = digit.joints[-2:]
        bends = shape.data.qpos[self._model.jnt_qposadr[last]] * np.sign(self._model.jnt_range[last].sum(axis=1))
        return np.array([*misses, 30 * wrong_side, EVEN_WEIGHT * (bends[1] - bends[0]), *self._askew(digit)])

    def _askew(self, digit: Digit) -> Array:
        return SQUARE_WEIGHT * self._shape.axis(digit.joints[-1])[1:]

    def _seat(self, radius_m: float, posture: Array) -> Array:
        """The center of a cylinder that lies on the palm and on the root of the thumb."""
        self._shape.place(posture)
        palm = self._shape.pieces([self._shape.palm, *self._digits.thumb.links[:-2]])
        center = np.array([0, 3 * self._digits.length_m])
        for _ in range(20):
            center[1] -= nearest(palm, center).distance_m - radius_m
        return center

    def _solve(self, digit: Digit, posture: Array, misfit: Misfit) -> float:
        """Writes the digit's best joint positions into the posture, and returns their cost."""
        low, high = self._model.jnt_range[digit.joints].T

        def residuals(own: Array, seed: Array) -> Array:
            posture[digit.columns] = own
            self._shape.place(posture)
            return np.concatenate([misfit(), BENT_WEIGHT * (own - (low + high) / 2), STEADY_WEIGHT * (own - seed)])

        last = self._seeds.get(digit.joints[0])
        seeds = np.random.default_rng(0).uniform(low, high, (STARTS, len(low))) if last is None else [last]
        settings = {"bounds": (low, high), "ftol": 1e-3, "xtol": 1e-4, "max_nfev": 30}
        best = min((least_squares(residuals, seed, args=(seed,), **settings) for seed in seeds), key=_cost)
        posture[digit.columns] = self._seeds[digit.joints[0]] = best.x
        return _cost(best)

    def _collides(self, posture: Array) -> bool:
        shape = self._shape
        shape.place(posture)
        mujoco.mj_collision(self._model, shape.data)
        pairs = self._model.geom_bodyid[shape.data.contact.geom[shape.data.contact.dist < -OVERLAP_M]]
        digits = [set(each.links) for each in (self._digits.thumb, *self._digits.fingers)]
        owners = ([[bool(own & set(lineage(self._model, body))) for own in digits] for body in pair] for pair in pairs)
        return any(any(first) and any(second) and first != second for first, second in owners)


def _cost(solution: OptimizeResult) -> float:
    """Without what it costs to leave the seed."""
    return float(np.square(solution.fun[: -len(solution.x)]).sum())
