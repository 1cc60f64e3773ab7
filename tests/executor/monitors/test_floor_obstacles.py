"""A base that knows things only by cameras watches the floor, and a refusal to drive names what shuts the way."""

import math
from dataclasses import replace

import numpy as np
import pytest
from ruamel.yaml import YAML

from eisa.executor.monitors.floor_obstacles import check_roll
from eisa.isa.errors import Failure
from eisa.robots import bundled_robots
from eisa.trace.ticks import dump_observation, load_observation
from tests.executor.rig import MOBILE, Bench, box, graph, node, pose, q

pytestmark = pytest.mark.slow

BOTH = pytest.mark.parametrize("robot", MOBILE)
FAR = box("far", (9, 9, 0.1))


def drive(x, y, heading_rad=0, **more):
    turn = [0, 0, math.sin(heading_rad / 2), math.cos(heading_rad / 2)]
    return node("NAVIGATE", {"goal": {"type": "pose", "pose": pose((x, y, 0), turn)}}, **more)


def bottle(name, x, y, half=(0.03, 0.03, 0.12)):
    return box(name, (x, y, half[2]), half, mass=0.2)


def rooms(door_m):
    """Two shut rooms, with a doorway at x = 1.5."""
    wing_m = (3 - door_m) / 4
    return (
        *(box(f"wing{side + 1}", (1.5, side * (1.5 - wing_m), 1), (0.05, wing_m, 1)) for side in (-1, 1)),
        *(box(f"side{side + 1}", (1.5, side * 1.55, 1), (2.6, 0.05, 1)) for side in (-1, 1)),
        *(box(f"end{side + 1}", (1.5 + side * 2.65, 0, 1), (0.05, 1.6, 1)) for side in (-1, 1)),
    )


def moved_m(bench, name):
    body = bench.session.assembly.model.body(name)
    return math.dist(bench.data.xpos[body.id][:2], body.pos[:2])


def with_floor_cameras(folder, *names):
    """The holonomic robot with only some of them."""
    file, yaml = bundled_robots()["panda_mobile"], YAML(typ="safe")
    data = yaml.load(file)
    body = data["simulation"]
    body["model"]["path"] = str(file.parent / body["model"]["path"])
    body["floor_cameras"] = {name: body["floor_cameras"][name] for name in names}
    yaml.dump(data, own := folder / "own.yaml")
    return own


@pytest.mark.parametrize(
    ("robot", "bearing_rad", "half"),
    [
        ("panda_mobile", 0, (0.03, 0.03, 0.12)),
        ("panda_mobile", math.pi / 2, (0.008, 0.008, 0.7)),  # a thin rod, taller than the cameras
        ("stretch", 0, (0.04, 0.04, 0.012)),
        ("stretch", math.pi, (0.03, 0.03, 0.12)),
    ],
)
def test_it_goes_round_a_thing_that_it_had_not_seen_whichever_way_it_drives(robot, bearing_rad, half):
    way = np.array([math.cos(bearing_rad), math.sin(bearing_rad)])
    bench = Bench(bottle("thing", *(2.8 * way), half), robot=robot, perception="camera")
    (result,) = bench.succeed(drive(*(4 * way).tolist()))
    assert not any(scan.points for tick in bench.ticks[:10] for scan in tick.observation.floor_scans)
    assert moved_m(bench, "thing") < 0.001 and result.recovery_attempts == 0
    assert [event.details["entities"] for event in bench.kinds("REFERENCE_UPDATED")] == [["thing"]]


@BOTH
def test_it_stops_short_of_a_thing_that_shuts_the_only_door_and_goes_on_once_that_is_gone(robot):
    bench = Bench(*rooms(1.0), bottle("bottle", 1.5, 0), robot=robot, perception="camera")
    (result,) = bench.run(drive(3, 0))
    assert result.error.code == "PLANNING.SEARCH_EXHAUSTED" and "shut by 'bottle';" in result.error.message
    assert moved_m(bench, "bottle") < 0.001
    bench.shift("bottle", (2, 1.2, 0))
    bench.tick(10)
    bench.succeed(drive(3, 0))


def test_it_stops_for_a_thing_that_is_put_in_its_way_if_it_may_not_plan_again():
    bench = Bench(bottle("bottle", 2, 5), robot="panda_mobile", perception="camera")
    (sent,) = bench.start(drive(4, 0, contract={"policy": {"on_local_blockage": "return"}}))
    bench.until(lambda: bench.executor.snapshot().base_pose.position_m[0] > 1.1)
    bench.shift("bottle", (0, -5, 0))
    bench.finish()
    assert bench.error(sent).code == "EXECUTION.BLOCKED" and "'bottle'" in bench.error(sent).message
    assert moved_m(bench, "bottle") == pytest.approx(5, abs=0.001)


def test_with_no_camera_on_the_base_it_is_refused_before_it_moves(tmp_path):
    bench = Bench(FAR, robot=with_floor_cameras(tmp_path), perception="camera")
    error = bench.submit(graph(drive(1, 0)))
    assert error.code == "UNSUPPORTED.CONSTRAINT_UNENFORCEABLE" and "floor_cameras" in error.message
    bench.succeed(drive(0, 0))


def test_with_one_camera_it_drives_only_the_way_that_looks(tmp_path):
    bench = Bench(FAR, robot=with_floor_cameras(tmp_path, "front"), perception="camera")
    bench.succeed(drive(-1.5, 0))
    twists = [tick.command.controllers["base"] for tick in bench.ticks if tick.command.controllers]
    assert min(each["forward_m_s"] for each in twists) > -0.02 < 0.5 < max(each["forward_m_s"] for each in twists)


def test_it_stops_when_its_cameras_do(monkeypatch):
    bench = Bench(FAR, robot="panda_mobile", perception="camera")
    (sent,) = bench.start(drive(4, 0))
    bench.tick(50)
    observe = bench.session.driver.observe
    monkeypatch.setattr(bench.session.driver, "observe", lambda: replace(observe(), floor_scans=()))
    bench.finish()
    assert "no floor scan" in bench.error(sent).message and bench.executor.snapshot().base_pose.position_m[0] < 2


def test_a_base_that_assists_does_not_roll_into_what_its_cameras_show():
    bench = Bench(bottle("bottle", -0.42, 0.05), robot="stretch", perception="camera")
    bench.tick(10)
    check_roll(bench.executor._world, 0.1)
    with pytest.raises(Failure, match="'bottle'"):
        check_roll(bench.executor._world, -0.1)


def test_a_trace_keeps_the_floor_scans():
    bench = Bench(bottle("bottle", 1, 0), robot="panda_mobile", perception="camera")
    bench.tick(6)
    seen = next(tick.observation for tick in bench.ticks if tick.observation.floor_scans)
    points = load_observation(dump_observation(seen)).floor_scans[0].points["bottle"]
    assert np.array_equal(points, seen.floor_scans[0].points["bottle"])
    assert np.abs(points[:, :2] - (1, 0)).max() < 0.04


@pytest.mark.parametrize(
    ("in_the_door", "named"),
    [
        ([bottle("bottle", 1.5, 0)], ["bottle"]),
        ([box("bollard", (1.5, 0, 0.3), (0.05, 0.05, 0.3))], ["bollard"]),
        ([bottle("first", 1.5, 0.04), bottle("second", 1.5, -0.04)], ["first", "second"]),
    ],
)
def test_a_refusal_names_what_shuts_the_way_and_not_what_could_be_driven_round(in_the_door, named):
    aside = box("chest", (0.7, 0.5, 0.2), (0.1, 0.1, 0.2)), bottle("jar", 2.5, 0.3)
    bench = Bench(*rooms(1.0), *in_the_door, *aside, robot="panda_mobile")
    error = bench.submit(graph(drive(3.4, 0.8, contract={"timeout": q(60, "s")})))
    assert error.code == "PLANNING.SEARCH_EXHAUSTED" and error.details["pair"][1] in named
    assert all(repr(name) in error.message for name in named)
    assert not any(name in error.message for name in ("chest", "jar", "wing"))


def test_a_door_that_is_too_narrow_is_blamed_on_its_wall():
    bench = Bench(*rooms(0.4), bottle("jar", 0.8, 0), robot="panda_mobile")
    error = bench.submit(graph(drive(3.4, 0)))
    assert "shut by 'wing" in error.message and "jar" not in error.message
