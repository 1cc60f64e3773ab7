"""What happened to one body in the course of a recorded run."""

from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from eisa.bench.oracle.physics import Record
from eisa.bench.oracle.shapes import Array, lifts, subtree

CARRY_S = 0.1  # a pushed block that hops is off its support for less
SUPPORT_SHARE = 0.05  # of a thing's weight


class History:
    """The contacts of one body. `touched`, `gripped` and `supported` have an entry for each physics step."""

    def __init__(self, record: Record, body: int) -> None:
        self._record = record
        self._body = body

    @cached_property
    def initial_supports(self) -> list[int]:
        """The bodies that it rested on before the robot moved, by weld id, which is 0 for all that is fixed."""
        model = self._record.model
        shares = np.bincount(model.body_weldid[model.geom_bodyid], lifts(model, self._record.idle, self._body))
        return np.flatnonzero(shares > SUPPORT_SHARE).tolist() or [0]

    @property
    def touched(self) -> Array:
        """Whether any of the robot's links touches it."""
        return np.asarray(self._contacts[:, 0] > 0)

    @property
    def gripped(self) -> Array:
        """Whether at least two of the robot's links touch it."""
        return np.asarray(self._contacts[:, 0] > 1)

    @property
    def supported(self) -> Array:
        """Whether it touches something fixed, or one of its initial supports."""
        return np.asarray(self._contacts[:, 1] > 0)

    @cached_property
    def released_at(self) -> int | None:
        """The step at which the robot last let go after carrying it. None if it never carried it, or still holds it."""
        window = round(CARRY_S / self._record.model.opt.timestep)
        totals = np.cumsum(self.gripped & ~self.supported)
        carried = np.flatnonzero(totals[window:] - totals[:-window] == window) + window
        if not carried.size:
            return None
        free = np.flatnonzero(~self.gripped[carried[-1] :])
        return int(carried[-1] + free[0]) if free.size else None

    def fall_m(self, since: int = 0) -> float:
        """The height of a free fall that gives its greatest downward speed while not carried, from that step on.

        Going by speed, a fall counts in full even if it grazes a wall or a finger on the way.
        """
        model = self._record.model
        first = model.jnt_qposadr[model.body_jntadr[self._body]]
        poses = self._record.track[since:, first : first + 7]
        offsets = Rotation.from_quat(poses[:, [4, 5, 6, 3]]).apply(model.body_ipos[self._body].copy())
        speeds = -np.diff(poses[:, 2] + offsets[:, 2]) / model.opt.timestep
        gravity = -model.opt.gravity[2]
        peak = 0.0
        for step in np.argsort(-speeds):
            if not self._is_carried(since + step):
                peak = speeds[step] - gravity * model.opt.timestep  # it lands within a step
                break
        return float(max(peak, 0) ** 2 / (2 * gravity))

    def _is_carried(self, step: int) -> bool:
        """Whether it is gripped, or in touch through loose things with one that is."""
        record = self._record
        model = self._record.model
        pairs = model.body_weldid[model.geom_bodyid[record.contact_sets[record.contact_track[step]]]]
        group = [self._body]
        for body in group:
            others = np.unique(pairs[(pairs == body)[:, ::-1]])
            if record.robot_bodies[others].sum() > 1:
                return True
            group += [other for other in others.tolist() if other in record.loose and other not in group]
        return False

    @cached_property
    def _contacts(self) -> Array:
        """For each step, how many of the robot's links touch it, and whether it is supported."""
        record = self._record
        model = self._record.model
        own = subtree(model, self._body)
        welds = model.body_weldid[model.geom_bodyid]
        supports = np.isin(welds, [0, *self.initial_supports]) & ~record.robot
        rows = []
        for pairs in record.contact_sets:
            others = pairs[own[pairs][:, ::-1]]
            rows.append((len(set(welds[others[record.robot[others]]].tolist())), supports[others].any()))
        return np.asarray(np.array(rows, int).reshape(-1, 2)[record.contact_track])
