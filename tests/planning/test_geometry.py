"""The mathematics, each against an independent check."""

import mujoco
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import Transform, turn_between
from eisa.isa.world import Shape
from eisa.planning.scene import PlanningScene
from tests.executor.rig import ARM, ROBOTS, Bench

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
rotations = st.tuples(*[st.floats(-3.1, 3.1)] * 3).map(Rotation.from_rotvec)


@seeded
@given(rotations, rotations)
def test_transforms_agree_with_scipy(first, second):
    a, b = Transform.of((1, 2, 3), first.as_quat()), Transform.of((-1, 0, 2), second.as_quat())
    assert (a @ b).rotation == pytest.approx((first * second).as_matrix())
    assert (a @ a.inverse()).position == pytest.approx(np.zeros(3))
    assert a.angle_to(b) == pytest.approx((first.inv() * second).magnitude(), abs=1e-6)
    assert Rotation.from_rotvec(turn_between(b.rotation, a.rotation)).as_matrix() @ b.rotation == pytest.approx(
        a.rotation
    )


@pytest.mark.parametrize(
    ("kind", "size", "half"),
    [
        ("box", (0.02, 0.03, 0.05), (0.02, 0.03, 0.05)),
        ("sphere", (0.03, 0, 0), (0.03, 0.03, 0.03)),
        ("cylinder", (0.03, 0.05, 0), (0.03, 0.03, 0.05)),
        ("capsule", (0.02, 0.03, 0), (0.02, 0.02, 0.05)),
        ("ellipsoid", (0.02, 0.03, 0.05), (0.02, 0.03, 0.05)),
    ],
)
def test_rays_meet_a_solid_where_mujocos_do(kind, size, half):
    placed = Transform.of((0.1, -0.2, 0.3), Rotation.from_rotvec([0.3, 1, -0.5]).as_quat())
    solid = ConvexSet.of([Shape(kind=kind, half_size_m=half, pose=placed.to_pose())])
    directions = Rotation.random(50, random_state=0).apply([1, 0, 0])
    origins = placed.position + 0.005 - 0.2 * directions
    geom = (placed.position, placed.rotation.ravel(), np.array(size, float))
    number = int(getattr(mujoco.mjtGeom, f"mjGEOM_{kind.upper()}"))
    expected = [
        mujoco.mju_rayGeom(*geom, origin, along, number) for origin, along in zip(origins, directions, strict=True)
    ]
    assert solid.cast(origins, directions) == pytest.approx(expected, abs=0.001)
    assert np.isinf(solid.cast(origins, -directions)).all()


@pytest.mark.parametrize("robot", ROBOTS)
def test_inverse_kinematics_undoes_the_simulators_forward_kinematics(robot):
    assembly = Bench(robot=robot).session.assembly
    arm, limb, data = PlanningScene(assembly).arms[ARM], assembly.limbs[ARM], mujoco.MjData(assembly.model)

    def simulated(joints):
        data.qpos[limb.qpos] = joints
        mujoco.mj_kinematics(assembly.model, data)
        return Transform(data.site_xpos[limb.site].copy(), data.site_xmat[limb.site].reshape(3, 3).copy())

    for offset in np.random.default_rng(0).uniform(-0.9, 0.9, (25, len(arm.home))):
        target = simulated(arm.home + offset)
        joints = next(joints for joints, miss in arm.solutions(target, arm.home) if miss < 1e-4)
        assert ((arm.lower <= joints) & (joints <= arm.upper)).all()
        assert simulated(joints).distance_to(target) < 1e-4
        assert simulated(joints).angle_to(target) < 1e-3
