"""Screw motions, against the matrix exponential of their twist."""

import numpy as np
import pytest
from scipy.linalg import expm

from eisa.planning.constrained_motion import ConstrainedMotion
from tests.planning.given import group_in

AXIS = np.array([2, -1, 2]) / 3
ANCHOR = np.array([0.4, 0.1, 0.3])
KINDS = {"drawer": (1, 0), "door": (0, 1), "screw": (0.002, 1)}


@pytest.mark.parametrize(("advance_m", "turn_rad"), KINDS.values(), ids=list(KINDS))
def test_the_motion_is_the_exponential_of_its_twist(advance_m, turn_rad):
    spin = AXIS * turn_rad
    twist = np.zeros((4, 4))
    twist[:3, :3] = np.cross(np.eye(3), spin)
    twist[:3, 3] = AXIS * advance_m - np.cross(spin, ANCHOR)
    motion = ConstrainedMotion(AXIS, advance_m, turn_rad, ANCHOR)
    shift, expected = motion.shift(-0.7), expm(-0.7 * twist)
    assert np.column_stack([shift.rotation, shift.position]) == pytest.approx(expected[:3])
    assert motion.velocity(np.array([1, 2, 3])) == pytest.approx((twist @ [1, 2, 3, 1])[:3])


def test_an_arm_follows_a_door_on_its_arc():
    group = group_in()
    hinge = group.tool.position + np.array([0, 0.2, 0])
    door = ConstrainedMotion(np.array([0, 0, 1.0]), 0, 1, hinge)
    path = door.follow(group.arm, group.joints, 0.8, 20)
    radii = [np.linalg.norm(group.arm.tool(joints).position - hinge) for joints in path]
    assert radii == pytest.approx([0.2] * 21, abs=1e-4)
    assert group.arm.tool(path[-1]).angle_to(group.tool) == pytest.approx(0.8, abs=1e-3)


def test_the_path_ends_where_the_arm_does():
    group = group_in()
    path = ConstrainedMotion(np.array([1.0, 0, 0])).follow(group.arm, group.joints, 2, 200)
    assert 10 < len(path) < 100
