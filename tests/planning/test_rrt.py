"""RRT-Connect, among walls in a square."""

import numpy as np
import pytest

from eisa.planning.rrt import RrtConnect

START, GOAL, RESOLUTION = np.array([0.1, 0.1]), np.array([1.9, 0.1]), 0.005


def search(gap, seed=0):
    """Of a square of side 2, with a wall at x = 1 that has a gap at y = 1.5."""
    return RrtConnect(
        lambda point: abs(point[0] - 1) > 0.05 or abs(point[1] - 1.5) < gap / 2,
        np.zeros(2),
        np.full(2, 2.0),
        RESOLUTION,
        seed,
    )


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_a_short_way_through_a_narrow_gap(seed):
    path = search(0.06, seed).find(START, GOAL, 40_000)
    assert np.array_equal(path[[0, -1]], [START, GOAL])
    points = np.linspace(path[:-1], path[1:], 2000).reshape(-1, 2)
    in_wall = points[np.abs(points[:, 0] - 1) < 0.05 - RESOLUTION]
    assert np.abs(in_wall[:, 1] - 1.5).max() < 0.03 + RESOLUTION
    shortest = 2 * np.hypot(0.85, 1.37) + 0.1
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).sum() < 1.1 * shortest


def test_the_seed_decides_the_path():
    first, again, other = (search(0.2, seed).find(START, GOAL, 40_000) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_it_gives_up_at_its_budget_and_at_once_from_within_a_wall():
    shut = search(0)
    assert shut.find(START, GOAL, 3000) is None and 3000 <= shut.checks < 3600
    walled_in = search(0.2)
    assert walled_in.find(np.array([1, 0.1]), GOAL, 3000) is None and walled_in.checks == 0
