"""Whether a thing ended in a hole of another or over its peg, judged by the ways in which it could still be moved."""

from collections.abc import Iterator
from copy import copy

import mujoco
import numpy as np

from eisa.bench.oracle.mechanism import joints_of
from eisa.bench.oracle.physics import Record
from eisa.bench.oracle.shapes import Array, corners, solid

STEP_M = 0.001
OVERLAP_M = 0.0004  # more than at rest, from which it is blocked
SHALLOWEST_M = 0.003
PARALLEL = 0.9999


def inserted(record: Record, object: str, target: str, depth: float | None = None, **_: object) -> Iterator[str]:
    """Checks that it rests between the target's walls, at least `depth` in, or else half as far as it could be."""
    if not record.left_alone(object):
        yield f"{object} is not let go and at rest"
    probe = _Probe(record, object, target)
    ways_out = [(out_m, axis) for axis in probe.axes() if (out_m := probe.way_out_m(axis)) is not None]
    if not ways_out:
        yield f"{object} is wedged in {target}, with no straight way out"
        return
    out_m, axis = min(ways_out, key=lambda way: way[0])
    least_m = (probe.free_m(np.zeros(3), -axis) or 0) if depth is None else depth
    if out_m < max(least_m - STEP_M, SHALLOWEST_M):
        yield f"{object} is only {out_m * 1000:.0f} mm into {target}"


class _Probe:
    """Shifts a free body from where it ended, and asks MuJoCo whether it overlaps the target."""

    def __init__(self, record: Record, name: str, target: str) -> None:
        self._model = record.model
        self._data = copy(record.data)
        self._own = record.geoms(name) & solid(record.model)
        self._target = record.geoms(target) & solid(record.model)
        first = joints_of(record, name)[0].address
        self._position = self._data.qpos[first : first + 3]
        self._ended = self._position.copy()
        self._size_m = float(np.ptp(corners(self._model, self._data, self._own), axis=0).max())
        self._most_overlap_m = self._overlap_m(np.zeros(3)) + OVERLAP_M
        self._frames = self._data.geom_xmat[self._target].reshape(-1, 3, 3).copy()

    def axes(self) -> list[Array]:
        """Both ways along each distinct axis of the target's geoms."""
        axes: list[Array] = []
        for axis in self._frames.transpose(0, 2, 1).reshape(-1, 3):
            if all(abs(axis @ other) < PARALLEL for other in axes):
                axes += [axis, -axis]
        return axes

    def way_out_m(self, axis: Array) -> float | None:
        """How far along an axis it must go until no two walls hold it. None if it is blocked before that."""
        sides = self.axes()[::2]
        for out_m in np.arange(0, 10 * self._size_m, STEP_M).tolist():
            if self._is_blocked(axis * out_m):
                return None
            if not any(self._is_held(axis * out_m, side) for side in sides):
                return float(out_m)
        return None

    def free_m(self, shift: Array, direction: Array) -> float | None:
        """How far it can go on from this shift. None if nothing stops it within its own size."""
        distances_m = np.arange(0, self._size_m, STEP_M).tolist()
        return next((at_m for at_m in distances_m if self._is_blocked(shift + direction * (at_m + STEP_M))), None)

    def _is_held(self, shift: Array, side: Array) -> bool:
        return all(self.free_m(shift, way) is not None for way in (side, -side))

    def _is_blocked(self, shift: Array) -> bool:
        return self._overlap_m(shift) > self._most_overlap_m

    def _overlap_m(self, shift: Array) -> float:
        self._position[:] = self._ended + shift
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        pairs = self._data.contact.geom
        between = self._own[pairs].any(axis=1) & self._target[pairs].any(axis=1)
        return -float(self._data.contact.dist[between].min(initial=0))
