"""RRT-Connect (Kuffner and LaValle, 2000) in a box, with shortcuts.

It is ours and not OMPL's because that has no wheel for every Python that we support, and no source archive.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from eisa.geometry.transform import Array, norm

RANGE = 0.3  # the longest edge of a tree
SHORTCUTS = 40  # tried between two random points of a path


class _Tree:
    def __init__(self, root: Array) -> None:
        self._points = np.empty((64, len(root)))
        self._points[0] = root
        self._parents = [-1]

    def __len__(self) -> int:
        return len(self._parents)

    def __getitem__(self, node: int) -> Array:
        return np.asarray(self._points[node])

    def nearest(self, point: Array) -> int:
        offsets = self._points[: len(self)] - point
        return int(np.einsum("ij,ij->i", offsets, offsets).argmin())

    def add(self, point: Array, parent: int) -> int:
        if len(self) == len(self._points):
            self._points = np.vstack([self._points, np.empty_like(self._points)])
        self._points[len(self)] = point
        self._parents.append(parent)
        return len(self) - 1

    def to_root(self, node: int) -> list[Array]:
        points = []
        while node >= 0:
            points.append(self[node])
            node = self._parents[node]
        return points


class RrtConnect:
    """The planner. `free` is asked about points at most `resolution` apart on each edge, and `checks` counts that."""

    def __init__(self, free: Callable[[Array], bool], lower: Array, upper: Array, resolution: float, seed: int) -> None:
        self._free = free
        self._lower = lower
        self._upper = upper
        self._resolution = resolution
        self._random = np.random.default_rng(seed % 2**64)
        self.checks = 0

    def find(self, start: Array, goal: Array, most_checks: int) -> Array | None:
        """The corners of a short path, or None if either end is not free or `most_checks` found no path."""
        if not (self._free(start) and self._free(goal)):
            return None
        first = growing = _Tree(start)
        other = _Tree(goal)
        while self.checks < most_checks:
            sample = self._random.uniform(self._lower, self._upper)
            tip = self._extend(growing, growing.nearest(sample), sample)
            if tip is not None and (joint := self._connect(other, growing[tip])) is not None:
                path = growing.to_root(tip)[::-1] + other.to_root(joint)[1:]
                return np.array(self._shortened(path if growing is first else path[::-1]))
            growing, other = other, growing
        return None

    def _extend(self, tree: _Tree, node: int, target: Array) -> int | None:
        """One edge from the node toward the target. Gives its new end, or None if it is blocked."""
        offset = target - tree[node]
        distance = norm(offset)
        end = target if distance <= RANGE else tree[node] + offset * (RANGE / distance)
        return tree.add(end, node) if self._clear(tree[node], end) else None

    def _connect(self, tree: _Tree, target: Array) -> int | None:
        """Extends until it reaches the target, and gives the node there."""
        node: int | None = tree.nearest(target)
        while node is not None and not np.array_equal(tree[node], target):
            node = self._extend(tree, node, target)
        return node

    def _clear(self, start: Array, end: Array) -> bool:
        offset = end - start
        for share in _coarse_to_fine(max(1, math.ceil(norm(offset) / self._resolution))):
            self.checks += 1
            if not self._free(start + share * offset):
                return False
        return True

    def _shortened(self, path: list[Array]) -> list[Array]:
        path = self._pruned(path)
        for _ in range(SHORTCUTS):
            travel = np.concatenate([[0], np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()])
            marks = np.sort(self._random.uniform(0, travel[-1], 2))
            before, after = np.searchsorted(travel, marks)
            leave, rejoin = np.array([np.interp(marks, travel, column) for column in np.transpose(path)]).T
            saved = marks[1] - marks[0] - norm(rejoin - leave)
            if saved > 2 * self._resolution and self._clear(leave, rejoin):
                path = [*path[:before], leave, rejoin, *path[after:]]
        return self._pruned(path)

    def _pruned(self, path: list[Array]) -> list[Array]:
        """From each corner that it keeps, it goes straight to the last one that it can."""
        kept = [path[0]]
        here = 0
        while here < len(path) - 1:
            further = range(len(path) - 1, here + 1, -1)
            here = next((there for there in further if self._clear(kept[-1], path[there])), here + 1)
            kept.append(path[here])
        return kept


@cache
def _coarse_to_fine(steps: int) -> list[float]:
    """The shares of an edge to check: its end, and then by bisection, which meets an obstacle soonest."""
    inner = sorted(range(1, steps), key=lambda step: -(step & -step))
    return [step / steps for step in (steps, *inner)]
