import math
import time

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.spatial.transform import Rotation

from eisa import InputError
from eisa.retarget import ArcRegion, Fov, PathRegion, SensorPose, SurfaceRegion, VolumeRegion, sweep

# At this standoff the footprint is 0.2 by 0.1 m.
VIEW = {"standoff": 0.2, "coverage_overlap": 0.0, "fov": Fov(2 * math.atan(0.5), 2 * math.atan(0.25))}


def positions(region, pattern, **changes):
    return np.array([pose.position for pose in sweep(region, pattern=pattern, **VIEW | changes)])


def test_tg1c_a_raster_is_centred_and_serpentine():
    poses = sweep(SurfaceRegion(0.3, 0.16), pattern="raster", **VIEW)
    expected = [(0.075, 0.04, 0.2), (0.225, 0.04, 0.2), (0.225, 0.12, 0.2), (0.075, 0.12, 0.2)]
    assert np.allclose([pose.position for pose in poses], expected)
    assert {pose.quaternion_xyzw for pose in poses} == {(1, 0, 0, 0)}
    assert poses.coverage == 1
    assert len(positions(SurfaceRegion(0.3, 0.16), "raster", coverage_overlap=0.55)) == 4 * 4


def test_tg1c_a_spiral_steps_by_its_exact_arc_length_out_to_half_the_diagonal():
    offsets = positions(SurfaceRegion(0.8, 0.6), "spiral")[:, :2] - (0.4, 0.3)
    a = 0.1 / math.tau
    thetas = np.linalg.norm(offsets, axis=1) / a

    def length(theta):
        return quad(lambda t: a * math.hypot(1, t), 0, theta)[0]

    assert np.allclose([length(theta) for theta in thetas], 0.1 * np.arange(len(thetas)), atol=1e-9)
    assert np.allclose(offsets, a * thetas[:, None] * np.c_[np.cos(thetas), np.sin(thetas)])
    assert len(thetas) == int(length(0.5 / a) / 0.1) + 1


def test_a_spiral_reports_what_it_leaves_unseen():
    square = {"fov": Fov(*[2 * math.atan(0.25)] * 2)}
    seen = positions(SurfaceRegion(0.8, 0.6), "spiral", **square)[:, :2]
    points = np.random.default_rng(0).uniform(0, (0.8, 0.6), (40_000, 1, 2))
    sampled = (np.abs(points - seen).max(axis=2).min(axis=1) <= 0.05).mean()
    coverage = sweep(SurfaceRegion(0.8, 0.6), pattern="spiral", **VIEW | square).coverage
    assert coverage == pytest.approx(sampled, abs=0.005)
    assert coverage < 0.99


def test_tg1c_an_arc_faces_its_pivot():
    poses = sweep(ArcRegion((1, 2, 3), 0.5, 2.4), pattern="arc", **VIEW)
    for pose, theta in zip(poses, (0.9, 1.7, 2.5), strict=True):
        outward = np.array([math.cos(theta), math.sin(theta), 0])
        assert np.allclose(pose.position, (1, 2, 3) + 0.2 * outward)
        assert np.allclose(Rotation.from_quat(pose.quaternion_xyzw).apply([0, 0, 1]), -outward)
        assert np.allclose(pose.quaternion_xyzw, np.array([outward[1], -outward[0], 0, 1]) / math.sqrt(2))
    assert len(sweep(ArcRegion((0, 0, 0), 0, 0), pattern="arc", **VIEW)) == 1


def test_tg1c_a_path_is_stepped_along_its_length():
    path = PathRegion([(0, 0, 0), (0.3, 0, 0), (0.3, 0, 0), (0.3, 0.18, 0)])
    assert np.allclose(positions(path, "raster"), [(0.08, 0, 0.2), (0.24, 0, 0.2), (0.3, 0.1, 0.2)])


def test_tg1c_a_volume_is_a_stack_with_odd_layers_reversed():
    expected = [(0.075, 0.04, 0.24), (0.225, 0.04, 0.24), (0.225, 0.04, 0.32), (0.075, 0.04, 0.32)]
    assert np.allclose(positions(VolumeRegion(0.3, 0.08, 0.16), "raster"), expected)


def test_tg1c_waypoints_come_back_verbatim():
    given = [SensorPose((0.1, 0.2, 0.3), (0, 0, 0, 1)), SensorPose((0, 0, 1))]
    poses = sweep(given, pattern="waypoints", **VIEW)
    assert list(poses) == given
    assert poses.coverage is None


@pytest.mark.parametrize(
    ("region", "pattern"),
    [
        (SurfaceRegion(1e3, 1e3), "raster"),
        (SurfaceRegion(1e300, 1e300), "spiral"),
        (VolumeRegion(10, 10, 10), "raster"),
        (VolumeRegion(10, 10, 10), "spiral"),
        (PathRegion([(0, 0, 0), (1e9, 0, 0)]), "raster"),
        (ArcRegion((0, 0, 0), 0, 1e9), "arc"),
    ],
)
def test_too_large_a_sweep_is_refused_before_it_is_built(region, pattern):
    began = time.process_time()
    with pytest.raises(InputError, match="100000 are allowed"):
        sweep(region, pattern=pattern, **VIEW)
    assert time.process_time() - began < 0.2


@pytest.mark.parametrize(
    "changes",
    [{"standoff": 0}, {"standoff": math.nan}, {"coverage_overlap": 1}, {"pattern": "arc"}, {"pattern": "zigzag"}],
)
def test_a_bad_argument_is_named(changes):
    with pytest.raises(InputError, match=next(iter(changes))):
        sweep(SurfaceRegion(1, 1), **{"pattern": "raster"} | VIEW | changes)
