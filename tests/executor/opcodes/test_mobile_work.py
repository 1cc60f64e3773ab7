"""What a mobile robot must get right to do the work of a fixed one."""

import pytest

import eisa
from eisa.hardware.sim.floor_scanner import FloorScanner
from tests.executor.rig import MOBILE, Bench, box, node, pick, scene_file, toward
from tests.program.phrases import invoke, program

pytestmark = pytest.mark.slow

TABLE = box("table", (1.5, 0, 0.375), (0.2, 0.2, 0.375))
CUBE = box("cube", (1.45, 0, 0.77), mass=0.1)
SCAN = program(invoke("registered", call_id="eisa.scan", arguments={"target": "cube"}))


@pytest.mark.parametrize("robot", MOBILE)
def test_a_scan_drives_on_to_find_what_is_out_of_sight(robot, tmp_path):
    far = box("table", (3, 1, 0.375), (0.2, 0.2, 0.375)), box("cube", (3, 1, 0.77), mass=0.1)
    result = eisa.run(SCAN, scene=scene_file(tmp_path, *far), robot=robot, perception="camera", out=None)
    assert (result.status, result.segments[0].state, result.segments[0].calls[0].error) == (
        "succeeded",
        "SUCCEEDED",
        None,
    )
    assert result.objects["cube"].position_m == pytest.approx((3, 1, 0.77), abs=0.004)


def test_a_scan_ends_once_every_surface_has_been_seen(tmp_path):
    scene = scene_file(tmp_path, TABLE, box("cube", (-3, 0, 0.02), mass=0.1))
    result = eisa.run(SCAN, scene=scene, robot="stretch", perception="camera", out=None)
    assert result.error.code == result.segments[0].calls[0].error.code == "PERCEPTION.NOT_FOUND"
    assert 2 <= result.error.details["stands"] <= 4


@pytest.mark.parametrize("robot", MOBILE)
def test_a_base_stops_when_it_bumps_into_what_no_camera_saw(robot, tmp_path, monkeypatch):
    monkeypatch.setattr(FloorScanner, "scan", lambda *_: {})  # as if the logs were glass
    far = box("table", (3, 0, 0.375), (0.2, 0.2, 0.375)), box("cube", (3, 0, 0.77), mass=0.1)
    logs = [box(f"log{index}", (1.5, 0.1 * index, 0.04), (0.04, 0.04, 0.04), mass=0.1) for index in range(-6, 7)]
    result = eisa.run(SCAN, scene=scene_file(tmp_path, *far, *logs), robot=robot, perception="camera")
    assert (result.status, result.error.code) == ("failed", "SAFETY.COLLISION")
    (journey,) = (each for each in result.instructions if each.opcode == "NAVIGATE" and each.state == "FAILED")
    assert journey.outputs["final_pose"]["position_m"][0] < 1.5


def test_a_search_ends_at_once_if_the_camera_cannot_clear_a_tall_unseen_thing(tmp_path):
    far = box("table", (3, 1, 0.375), (0.2, 0.2, 0.375)), box("cube", (3, 1, 0.77), mass=0.1)
    scene = scene_file(tmp_path, *far, box("crate", (-3, 0, 0.2), (0.2, 0.2, 0.2), mass=1))
    result = eisa.run(SCAN, scene=scene, robot="stretch", perception="camera")
    assert result.error.code == "PERCEPTION.VIEWPOINT_UNREACHABLE" and "'crate'" in result.error.message
    assert not any(each.opcode == "NAVIGATE" and each.state == "SUCCEEDED" for each in result.instructions)


def test_a_journey_to_what_was_never_seen_names_the_remedy():
    result = eisa.run("pick_place", robot="stretch", perception="camera")
    assert result.error.code == "PERCEPTION.VIEWPOINT_UNREACHABLE"
    assert "put an eisa.scan for it first" in result.error.message


def test_a_robot_without_cameras_does_not_drive_in_search():
    (result,) = Bench(TABLE, CUBE, robot="stretch").run(node("NAVIGATE", {"goal": toward("in_search_of", "cube")}))
    assert result.error.code == "UNSUPPORTED.PARAMETER"


def test_splayed_pads_close_to_the_gap_that_was_planned():
    bench = Bench(TABLE, CUBE, robot="stretch")
    *_, grasp = bench.succeed(node("NAVIGATE", {"goal": toward("near", "cube")}), *pick()[:2])
    (held,) = bench.executor._manager.world.grasps.values()
    assert grasp.outputs["gap_m"] == pytest.approx(held.load.grasp.width_m, abs=0.003)


@pytest.mark.parametrize(
    ("task", "robot", "seed"),
    [
        pytest.param("pour_water", "panda_mobile", 5004, id="the arm has room to feel for the support"),
        pytest.param("pour_water", "stretch", 5001, id="bowed fingers pour from higher up"),
        pytest.param("repeated_pick_place", "stretch", 5004, id="a cube is dropped without spin"),
        pytest.param("hang_coat", "panda_mobile", 5010, id="what dangles is carried level"),
        pytest.param("open_door", "panda_mobile", 5012, id="a berth leaves room for the pull of a handle"),
    ],
)
def test_work_with_little_to_spare_is_done(task, robot, seed):
    result = eisa.run(task, robot=robot, seed=seed, out=None)
    assert (result.error, result.recoveries) == (None, ())
