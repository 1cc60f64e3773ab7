"""What the cameras report, against the simulator's own poses."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import eisa
from eisa.geometry.transform import Transform
from eisa.perception.shape import KnownShape
from tests.executor.rig import CUBE, PLATE, Bench, box, crate, prop

GEOMS = {
    "brick": '<geom type="box" size=".02 .025 .04"/>',
    "can": '<geom type="cylinder" size=".025 .04"/>',
    "ball": '<geom type="sphere" size=".02"/>',
    "hammer": '<geom type="box" size=".05 .01 .01"/><geom type="box" pos=".04 .03 0" size=".01 .02 .01"/>',
}


def loose(kind, height):
    return f'<body name="thing" pos=".5 0 {height}"><freejoint/>{GEOMS[kind]}</body>'


def estimates(bench):
    return {each.camera: each for each in bench.session.driver.observe().estimates}


def test_the_driver_tells_nothing_of_what_can_move_but_what_a_camera_sees():
    bench = Bench(CUBE, PLATE, box("lid", (0.55, -0.15, 0.07), (0.2, 0.15, 0.005)), perception="camera")
    bench.tick(10)
    seen = bench.ticks[-1].observation
    assert (set(seen.poses), list(seen.contacts), list(seen.estimates)) == ({"ground", "plate", "lid"}, [], [])
    assert "cube" not in bench.executor.snapshot().poses


@pytest.mark.parametrize("kind", GEOMS)
@pytest.mark.parametrize("turn", range(2))
def test_a_pose_is_found_from_the_points_alone_and_within_its_uncertainty(kind, turn):
    bench = Bench(loose(kind, 0.3), perception="camera")
    shape, true = (
        KnownShape(bench.executor.manifest.by_id["thing"].shapes),
        Rotation.random(random_state=turn).as_quat(),
    )
    bench.data.qpos[:7] = [0.42, 0.2, 0.1, *true[[3, 0, 1, 2]]]
    bench.session.simulator._periods += 50
    truth, seen = Transform.of((0.42, 0.2, 0.1), true), estimates(bench)["scene"]
    assert seen.confidence > 0.9
    assert shape.apart_m(shape.nearest(seen.pose, truth), truth) < seen.uncertainty_m < 0.003


def test_the_robot_hides_what_is_behind_it():
    behind, beside = (Bench(box("cube", (-0.2, y, 0.02), mass=0.1), perception="camera") for y in (0, 0.3))
    assert "scene" not in estimates(behind)
    assert "scene" in estimates(beside)


def test_frames_come_at_their_own_rate_with_seeded_noise():
    def frames(seed):
        bench = Bench(perception="camera", seed=seed)
        bench.tick(20)
        return {each.time_s: tuple(each.pose.position) for tick in bench.ticks for each in tick.observation.estimates}

    assert list(frames(1)) == [0, 0.1, 0.2, 0.3]
    assert len(set(frames(1).values())) == 4
    assert frames(1) == frames(1) != frames(2)


@pytest.mark.parametrize(("kind", "height"), [("brick", 0.04), ("can", 0.04), ("ball", 0.02)])
def test_noise_makes_no_revision_and_no_spin(kind, height):
    bench = Bench(loose(kind, height), perception="camera")
    first = bench.executor.snapshot()
    bench.tick(150)
    assert bench.executor.snapshot().revision == first.revision
    turns = [each.pose for tick in bench.ticks for each in tick.observation.estimates]
    assert max(pose.angle_to(Transform.from_pose(first.poses["thing"])) for pose in turns) < 0.05
    bench.shift("thing", (0.006, 0, 0))
    bench.tick(6)
    assert bench.executor.snapshot().revision > first.revision
    assert bench.position("thing") == pytest.approx((0.506, 0, height), abs=0.001)


@pytest.mark.parametrize(("joint", "position"), [('type="slide" axis="0 1 0"', 0.07), ('pos="0 .08 0"', 0.5)])
def test_a_mechanism_s_joint_is_read_from_its_points(joint, position):
    panel = (
        f'<joint name="way" {joint} range="-90 90"/>' if "pos" in joint else f'<joint name="way" {joint} range="0 .2"/>'
    )
    body = f'<body name="panel" pos=".55 0 .1">{panel}<geom type="box" size=".01 .08 .06"/></body>'
    bench = Bench(body, perception="camera")
    bench.data.joint("way").qpos[0] = position
    bench.tick(30)
    assert bench.executor.snapshot().joint_positions["way"] == pytest.approx(position, rel=0.02)


def test_a_part_goes_with_what_it_is_fixed_to():
    knob = '<body name="knob" pos=".02 0 .05"><geom type="box" size=".008 .008 .01"/></body>'
    bench = Bench(
        loose("brick", 0.04).replace("</body>", knob + "</body>"),
        crate("bin", 0.5, 0.3, 0.05, 0.04),
        perception="camera",
    )
    assert np.allclose(bench.position("knob"), (0.52, 0, 0.09), atol=0.0015)


def test_cameras_are_refused_where_they_cannot_serve():
    with pytest.raises(eisa.InputError, match="cannot keep the robot away from 'person'"):
        Bench(prop("person", (1.5, 1, 0.8), (0.1, 0.1, 0.8)), perception="camera")
    with pytest.raises(eisa.InputError, match="built-in simulator"):
        eisa.run("pick_place", perception="camera", driver="os:getcwd")
    with pytest.raises(eisa.InputError, match="perception"):
        eisa.run("pick_place", perception="sonar")
