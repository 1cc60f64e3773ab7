"""The handle, rim, neck and body of an object, from its shape alone. All is in the object's own frame."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.silhouette import Mask, Silhouette, pieces
from eisa.geometry.transform import Array, cross, norm

PROTRUSION_M = 0.012  # the least that fingertips can hold
LIKE_THE_LARGEST = 0.7  # a second handle sticks out at least this share of what the first does
PAST_THE_BODY_M = 0.003  # where a handle begins
HOLLOW_M = 0.004  # the least by which a rim stands above the floor
RIM_M = 0.02  # the height of the band that counts as the rim, but no more than half the depth
SECTORS = 12
ROUND = 0.8  # of its circumcircle, that an octagon fills and a square does not
STOUT = 0.55  # and that a square or a flask fills, but not a slab
NECK = (0.27, 0.62)  # of the body's width; what is thinner is a stem or a knob on a dish, and otherwise a shaft
EVEN = 1.3  # slices whose widths are in no greater ratio belong to one stretch
ELONGATED = 2.0  # a tool is this much longer than it is wide
GRIP_M = (0.008, 0.05)  # the thickness of what is made for a hand
LEAST_GRIP_LENGTH_M = 0.03


class HalfSpace(NamedTuple):
    """The points x with `normal @ x >= offset_m`."""

    normal: Array
    offset_m: float

    def flipped(self, gap_m: float = 0.0) -> "HalfSpace":
        """The other side of its plane, beginning `gap_m` from that."""
        return HalfSpace(-self.normal, gap_m - self.offset_m)


Cut = tuple[HalfSpace, ...]  # the portion of a solid that is within all of these


class Stretch(NamedTuple):
    """A length along an axis over which the cross-section hardly changes."""

    start_m: float
    end_m: float
    thin_m: float
    wide_m: float

    @property
    def length_m(self) -> float:
        """Its extent along the axis."""
        return self.end_m - self.start_m

    def cut(self, axis: Array) -> Cut:
        """The slab that it fills."""
        return HalfSpace(axis, self.start_m), HalfSpace(-axis, -self.end_m)


class Anatomy:
    """Finds the parts of a solid whose main axes are the columns of `frame`. Each is a list of cuts, empty if none."""

    def __init__(self, solid: ConvexSet, frame: Array) -> None:
        self._solid = solid
        self._extents_m = np.ptp(solid.vertices @ frame, axis=0)
        self._frames = [np.roll(frame, 2 - axis, axis=1) for axis in range(3)]
        self._views = [Silhouette.of(solid, each) for each in self._frames]

    @cached_property
    def handles(self) -> list[Cut]:
        """What sticks out from a vessel, the grip of a tool, or the knob of a lid."""
        if self._protrusions:
            return [(half_space,) for half_space in self._protrusions]
        if self._narrowing:
            return [self._narrowing.cut(self._axis)] if self._is_flat else []
        return list(self._grips())

    @cached_property
    def rims(self) -> list[Cut]:
        """The band round the mouth of a vessel or a dish."""
        if self._mouth is None:
            return []
        axis, rim_m, depth_m = self._mouth
        band = HalfSpace(axis, rim_m - min(RIM_M, depth_m / 2)), HalfSpace(-axis, -rim_m - PAST_THE_BODY_M)
        return [(*band, *(handle.flipped() for handle in self._protrusions))]

    @cached_property
    def necks(self) -> list[Cut]:
        """The narrow stretch on the axis of a bottle or a goblet."""
        if not self._narrowing or self._is_flat:
            return []
        return [(*self._narrowing.cut(self._axis), *(handle.flipped() for handle in self._protrusions))]

    @cached_property
    def bodies(self) -> list[Cut]:
        """What is neither handle nor neck. Of two ends, the one with more to it."""
        rest = tuple(handle.flipped() for handle in self._protrusions)
        slabs = [self._narrowing.cut(self._axis)] if self._narrowing else [] if rest else self.handles
        for slab in slabs:
            ends = [side.flipped() for side in slab]
            return [(*rest, max(ends, key=lambda end: (self._solid.vertices @ end.normal).max() - end.offset_m))]
        return [rest]

    @cached_property
    def _index(self) -> int:
        """That of the main axis: the one along which it is hollow, or else round, or else long."""

        def rank(index: int) -> tuple[bool, bool, bool, float]:
            roundness = self._views[index].roundness
            is_long = self._extents_m[index] > ELONGATED * np.median(self._extents_m)
            return bool(self._mouths[index]), roundness > ROUND, is_long, roundness

        return max(range(3), key=rank)

    @property
    def _axis(self) -> Array:
        return self._frames[self._index][:, 2]

    @property
    def _is_flat(self) -> bool:
        view = self._views[self._index]
        return bool(self._extents_m[self._index] < 1.2 * view.radii_m[view.body].max())

    @property
    def _mouth(self) -> tuple[Array, float, float] | None:
        return self._mouths[self._index]

    @cached_property
    def _mouths(self) -> list[tuple[Array, float, float] | None]:
        """For each axis: the direction in which the solid opens, the height of its rim, and its depth."""
        found = []
        for view in self._views:
            below = Silhouette.of(self._solid, view.frame * (1, -1, -1))
            depth_m, rim_m, axis = max(
                ((*_hollow(each), each.frame[:, 2]) for each in (view, below)), key=lambda x: x[0]
            )
            found.append((axis, rim_m, depth_m) if depth_m >= HOLLOW_M else None)
        return found

    @cached_property
    def _protrusions(self) -> list[HalfSpace]:
        """The half-spaces beyond the body that hold handles. A loop wins over a stick, which may be a spout."""
        found = list(self._sticking_out(self._views[self._index], loops_only=False))
        if not self._mouth and self._views[self._index].roundness < ROUND:  # or else a hammer's head would be one
            found = [each for each in found if each[0]]
        for index in set(range(3)) - {self._index} if not found else ():  # a bail, or the loop on a lid
            found += self._sticking_out(replace(self._views[index], filled=False), loops_only=True)
        best = max((rank[:2] for rank in found), default=(False, 0))
        return [side for is_loop, out_m, side in found if is_loop == best[0] and out_m >= LIKE_THE_LARGEST * best[1]]

    def _sticking_out(self, view: Silhouette, *, loops_only: bool) -> Iterator[tuple[bool, float, HalfSpace]]:
        """Each thing beyond the body's outline: whether it is a loop, how far it sticks out, and where it is."""
        for piece in pieces(view.mask & ~view.body):
            outward = view.points[piece].mean(axis=0) - view.center
            outward /= max(norm(outward), 1e-9)
            edge_m = float((view.points[view.body] @ outward).max())
            out_m = float((view.points[piece] @ outward).max()) - edge_m
            if out_m < PROTRUSION_M:
                continue
            side = HalfSpace(view.frame[:, :2] @ outward, edge_m + PAST_THE_BODY_M)
            is_loop = _has_hole(view, side)
            if not is_loop and not loops_only:
                axis = view.frame[:, 2]
                edgewise = np.column_stack([side.normal, axis, cross(side.normal, axis)])
                is_loop = _has_hole(Silhouette.of(self._solid, edgewise), side)
            if is_loop or not loops_only:
                yield is_loop, out_m, side

    @cached_property
    def _narrowing(self) -> Stretch | None:
        """The longest round stretch on the main axis that is much narrower than the body."""
        view = self._views[self._index]
        if view.roundness < STOUT:
            return None
        stretches = self._stretches(self._index, view.frame[:, :2] @ view.center)
        body_m = max((each.thin_m for each in stretches), default=0)
        least, most = (0, NECK[1]) if self._is_flat or self._mouth else NECK
        narrow = [
            each
            for each in stretches
            if max(least * body_m, GRIP_M[0] / 2) <= each.thin_m and each.wide_m <= most * body_m
        ]
        longest = max(narrow, key=lambda each: each.length_m, default=None)
        return longest if longest and longest.length_m >= PROTRUSION_M * 0.8 else None

    def _grips(self) -> Iterator[Cut]:
        """The longest stretch of a tool that fits a hand, if there is more to the tool than that."""
        index = int(self._extents_m.argmax())
        stretches = self._stretches(index, None)
        fitting = [
            each
            for each in stretches
            if GRIP_M[0] <= each.thin_m
            and each.wide_m <= GRIP_M[1]
            and max(LEAST_GRIP_LENGTH_M, ELONGATED * each.wide_m) <= each.length_m < 0.95 * self._extents_m[index]
        ]
        if fitting and not self._mouth:
            yield max(fitting, key=lambda each: each.length_m).cut(self._frames[index][:, 2])

    def _stretches(self, index: int, through: Array | None) -> list[Stretch]:
        """The stretches along an axis. With a point, only what lies round the line `through` that is measured."""
        axis = self._frames[index][:, 2]
        heights_m = self._solid.vertices @ axis
        levels_m, step_m = np.linspace(heights_m.min(), heights_m.max(), 129, retstep=True)
        levels_m = levels_m[:-1] + step_m / 2
        sides = [self._views[other] for other in range(3) if other != index]
        widths_m = np.sort([_widths_m(view, axis, levels_m, through) for view in sides], axis=0).T
        starts = [0]
        for level, pair in enumerate(widths_m):
            first = widths_m[starts[-1]]
            is_even = (np.maximum(pair, first) <= EVEN * np.minimum(pair, first) + sides[0].pixel_m).all()
            starts.append(starts[-1] if is_even else level)
        runs = [list(run) for _, run in groupby(range(len(levels_m)), lambda level: starts[level + 1])]
        return [
            Stretch(levels_m[run[0]] - step_m / 2, levels_m[run[-1]] + step_m / 2, *np.median(widths_m[run], axis=0))
            for run in runs
        ]


def _hollow(view: Silhouette) -> tuple[float, float]:
    """How far the middle of the body lies below its edge, nearly all the way round, and the height of that edge."""
    offsets = view.points - view.center
    sectors = (np.arctan2(offsets[..., 1], offsets[..., 0]) / (2 * np.pi) * SECTORS % SECTORS).astype(int)
    heights_m = np.where(view.body & (view.inwardness < 0.4), view.heights_m, -np.inf)
    edges_m = np.sort([heights_m[sectors == sector].max(initial=-np.inf) for sector in range(SECTORS)])
    middle = view.mask & (view.inwardness > 0.6)
    if not middle.any():
        return 0.0, 0.0
    return float(edges_m[0] - np.median(view.heights_m[middle])), float(edges_m[SECTORS // 2])


def _has_hole(view: Silhouette, side: HalfSpace) -> bool:
    """Whether one can see through the solid somewhere in the half-space."""
    return bool((view.points[view.holes] @ (side.normal @ view.frame[:, :2]) > side.offset_m).any())


def _widths_m(view: Silhouette, axis: Array, levels_m: Array, through: Array | None) -> Array:
    """The outline's width at each level along one of the view's own axes."""
    along = int(np.abs(axis @ view.frame[:, :2]).argmax())
    mask: Mask = view.mask.T if along else view.mask
    points = view.points.swapaxes(0, 1) if along else view.points
    rows = mask[np.abs(points[:, 0, along] - levels_m[:, None]).argmin(axis=1)]
    if through is not None:
        column = int(np.abs(points[0, :, 1 - along] - through @ view.frame[:, 1 - along]).argmin())
        rows = np.hstack([rows[:, :column][:, ::-1].cumprod(axis=1), rows[:, column:].cumprod(axis=1)])
    return np.asarray(rows.sum(axis=1) * view.pixel_m)
