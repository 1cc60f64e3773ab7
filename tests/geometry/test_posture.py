"""Which way up a shape stands. Each is drawn standing along z, and is then given in a frame that is askew."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from eisa.geometry.convex import ConvexSet
from eisa.geometry.posture import standing_axes
from eisa.geometry.transform import Transform
from eisa.isa.world import Shape

ASKEW = Transform.of((0.1, -0.2, 0.3), Rotation.from_rotvec((0.4, -1.1, 0.7)).as_quat())


def part(kind, half_mm, at_mm=(0, 0, 0), heading_rad=0):
    pose = Transform.of(np.array(at_mm) / 1000, Rotation.from_rotvec((0, 0, heading_rad)).as_quat())
    return Shape(kind=kind, pose=pose.to_pose(), half_size_m=(np.array(half_mm) / 1000).tolist())


def vessel(radius_mm, height_mm):
    headings = np.arange(16) * np.pi / 8
    centers = ((radius_mm * np.cos(heading), radius_mm * np.sin(heading), height_mm / 2) for heading in headings)
    walls = (part("box", (2, radius_mm / 5, height_mm / 2), *at) for at in zip(centers, headings, strict=True))
    return [part("cylinder", (radius_mm, radius_mm, 3), (0, 0, 3)), *walls]


BOTTLE = [part("cylinder", (25, 25, 50)), part("cylinder", (16, 16, 15), (0, 0, 65))]
CASES = {  # the parts, the height of the center of mass in mm, and the z of each way up
    "a bottle": (BOTTLE, 5, [1]),
    "a bottle with a heavy cap": (BOTTLE, 40, [1]),
    "a can": ([part("cylinder", (30, 30, 50))], 0, [-1, 1]),
    "a flat tin": ([part("cylinder", (40, 40, 12))], 0, [-1, 1]),
    "a marker": ([part("cylinder", (9, 9, 70))], 0, [-1, 1]),
    "a pencil": ([part("box", (4, 4, 80))], 0, [-1, 1]),
    "a thin book": ([part("box", (50, 9, 80))], 0, [-1, 1]),
    "a squat glass": (vessel(35, 60), 22, [1]),
    "a mug": ([*vessel(40, 95), part("box", (15, 4, 30), (57, 0, 50))], 40, [1]),
    "a bowl": (vessel(70, 45), 15, [1]),
    "a ball": ([part("sphere", (30, 30, 30))], 0, []),
    "a capsule": ([part("capsule", (15, 15, 50))], 0, []),
}


@pytest.mark.parametrize(("parts", "center_mm", "ups"), CASES.values(), ids=list(CASES))
def test_it_stands_as_a_person_would_stand_it(parts, center_mm, ups):
    center = ASKEW.apply(np.array([0, 0, center_mm / 1000]))
    axes = standing_axes(ConvexSet.of(parts).moved(ASKEW), tuple(center))
    assert sorted({round(z, 3) for z in axes @ ASKEW.rotation[:, 2]}) == ups
