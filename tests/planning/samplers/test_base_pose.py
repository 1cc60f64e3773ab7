"""Where a mobile base stands to reach a thing on a table."""

from itertools import combinations, islice

import numpy as np
import pytest

from eisa.geometry.transform import rotation_about
from eisa.planning.base.footprint import FootprintChecker
from eisa.planning.samplers.base_pose import alike, sample_base_poses
from tests.executor.rig import MOBILE, box
from tests.planning.given import group_in

CUP = np.array([1.3, 0, 0.72])
SCENE = box("table", (1.5, 0, 0.35), (0.3, 0.4, 0.35)), box("cup", CUP, mass=0.1)


def poses(robot, *bodies):
    footprint = FootprintChecker(group_in(*SCENE, *bodies, robot=robot))
    return footprint, list(islice(sample_base_poses(footprint, CUP, "cup"), 8))


@pytest.mark.parametrize("robot", MOBILE)
def test_each_pose_has_the_thing_on_the_line_that_the_arm_works_along(robot):
    footprint, found = poses(robot)
    near, far = np.array(footprint.chassis.work_spots_m)
    assert len(found) == 8
    for pose in found:
        local = (CUP[:2] - pose[:2]) @ rotation_about(np.array([0, 0, 1]), pose[2])[:2, :2]
        assert np.linalg.norm(local - near) + np.linalg.norm(local - far) == pytest.approx(np.linalg.norm(far - near))
        assert np.abs((pose[:2] - (1.5, 0)) / (0.3, 0.4)).max() > 1  # not in the table
    assert not any(alike(first, [second]) for first, second in combinations(found, 2))


def test_a_crate_on_the_best_pose_moves_it():
    best = poses("panda_mobile")[1][0]
    others = poses("panda_mobile", box("crate", (*best[:2], 0.1), (0.05, 0.05, 0.1)))[1]
    assert others and min(np.linalg.norm(pose[:2] - best[:2]) for pose in others) > 0.2
