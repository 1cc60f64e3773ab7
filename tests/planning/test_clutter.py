"""Grasps among neighbors, what obstructs them, and the free space of a packed floor."""

import math
from random import Random

import numpy as np
import pytest

from eisa.geometry.rectangles import Rectangle, free_rectangles
from eisa.planning.search import NoSolution
from tests.executor.rig import CUBE, box
from tests.planning.given import group_in, holding


def post(name, x, y, radius=0.004, height=0.04, mass=None):
    """A cylinder at this offset from the cube's place. It is fixed unless it has a mass."""
    joint, weight = ("<freejoint/>", f'mass="{mass}"') if mass else ("", "")
    geom = f'<geom type="cylinder" size="{radius} {height / 2}" {weight}/>'
    return f'<body name="{name}" pos="{0.5 + x} {y - 0.15} {height / 2}">{joint}{geom}</body>'


def test_a_can_is_taken_through_the_only_gaps_in_a_ring_of_posts():
    gap_rad = math.radians(11)  # midway between two of the usual headings
    angles = [gap_rad + turn + math.radians(step) for turn in (0, math.pi) for step in (34, 62, 90, 118, 146)]
    ring = [post(f"post{index}", 0.029 * math.cos(at), 0.029 * math.sin(at)) for index, at in enumerate(angles)]
    closing = holding(group_in(post("can", 0, 0, 0.02, mass=0.1), *ring), "can").tool.rotation[:, 1]
    assert math.atan(closing[1] / closing[0]) == pytest.approx(gap_rad, abs=math.radians(6))


def test_the_fingers_do_not_close_through_a_thin_neighbor():
    """Wide open, the jaws would straddle the cube and the two sheets beside it."""
    sheets = [box(f"sheet{side}", (0.5, -0.15 + side * 0.0215, 0.01), (0.03, 0.0005, 0.01)) for side in (-1, 1)]
    group = holding(group_in(CUBE, *sheets), "cube")
    assert not group.checker(0, "hand").allow(group.limb.hand, ["cube"], -1).collision_at(group.tool)


def test_a_refusal_lists_what_blocks_each_blocker():
    """Three things in a row between two walls each leave the others no room for a finger."""
    fixed = [box(f"wall{side}", (0.5, -0.15 + side * 0.024, 0.02), (0.06, 0.002, 0.02)) for side in (-1, 1)]
    loose = [
        box(name, (0.5 + x, -0.15, 0.02), (0.01, 0.018, 0.02), 0.1) for name, x in (("east", 0.032), ("west", -0.032))
    ]
    with pytest.raises(NoSolution) as caught:
        holding(group_in(CUBE, *fixed, *loose), "cube")
    assert caught.value.error.details["obstructions"] == {
        "cube": [["east", "west"]],
        "east": [["cube"]],
        "west": [["cube"]],
    }


def test_the_free_rectangles_cover_just_what_is_not_taken():
    random = Random(0)
    corners = [(random.uniform(-0.1, 0.9), random.uniform(-0.1, 0.9)) for _ in range(6)]
    taken = [Rectangle(x, y, x + 0.25, y + 0.15) for x, y in corners]
    free = free_rectangles([Rectangle(0, 0, 1, 1)], taken)
    for x, y in np.random.default_rng(0).random((500, 2)):
        point = Rectangle(x, y, x, y)
        assert any(each.contains(point) for each in free) != any(each.contains(point) for each in taken)
    assert not any(one != other and one.contains(other) for one in free for other in free)
