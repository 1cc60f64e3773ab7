"""Active OBSERVE, and the policy `on_occlusion`."""

import numpy as np
import pytest

from eisa.api.session import Session
from eisa.api.workcell_spec import WorkcellSpec
from tests.executor.rig import ARM, CUBE, PLATE, ROBOTS, Bench, box, node, pick, q, reach, region

SCREEN = box("screen", (0.55, -0.3, 0.11), (0.25, 0.005, 0.11))
HIDDEN = box("cube", (0.46, -0.395, 0.015), (0.015, 0.015, 0.015), mass=0.05)
LID = box("lid", (0.5, -0.15, 0.055), (0.3, 0.3, 0.005))


def seeing(*bodies, **options):
    return Bench(*bodies, perception="camera", **options)


def observe(contract=None, **parameters):
    return node("OBSERVE", {"targets": ["cube"], **parameters}, contract=contract or {})


@pytest.mark.parametrize("robot", ROBOTS)
def test_the_cube_of_find_and_pick_is_hidden_at_first(robot):
    for seed in range(5):
        assert (
            not Session(*WorkcellSpec("find_and_pick", robot, seed).load(), perception="camera")
            .driver.observe()
            .estimates
        )


def test_what_is_in_sight_is_read_without_the_arm():
    bench = seeing()
    moving, reading = bench.succeed(reach((0.4, 0.2, 0.4)), observe(), edges=[])
    assert (reading.resources, reading.outputs) == ((), {"views": 0})
    assert reading.ended_s < moving.ended_s
    assert reading.readings[0].source == "scene camera"


@pytest.mark.parametrize("robot", ROBOTS)
def test_what_is_hidden_is_found_within_the_envelope_and_left_alone(robot):
    bench = seeing(HIDDEN, SCREEN, robot=robot)
    (result,) = bench.succeed(observe(), safety={"kinematic_limits": {"max_speed": q(0.3, "m/s")}})
    assert (result.resources, result.readings[0].source, result.side_effects) == ((ARM,), "wrist camera", ())
    assert result.readings[0].value["position"]["value"] == pytest.approx([0.46, -0.395, 0.015], abs=0.002)
    assert 0.1 < bench.speeds().max() < 0.3
    assert "speed" in result.margins


def test_looking_waits_for_a_busy_arm():
    bench = seeing(HIDDEN, SCREEN)
    moving, _ = bench.succeed(reach((0.4, 0.3, 0.4), preferences={"speed": q(0.2, "m/s")}), observe(), edges=[])
    assert bench.kinds("RESOURCE_BOUND")[1].time_s >= moving.ended_s > 1


@pytest.mark.parametrize(
    ("mode", "code"), [("observe", None), ("fail", "PERCEPTION.LOST_TRACK"), ("pause", "TIMEOUT.DURATION")]
)
def test_a_motion_follows_its_policy_for_what_it_has_not_seen(mode, code):
    bench = seeing(HIDDEN, SCREEN)
    (result,) = bench.run({**pick()[0], "contract": {"policy": {"on_occlusion": mode}, "timeout": q(6, "s")}})
    assert (result.error and result.error.code) == code
    assert (np.ptp(bench.track(), axis=0).max() > 0.01) == (mode == "observe")


def test_what_no_view_shows_is_not_found():
    (result,) = seeing(CUBE, LID).run(observe(regions=[region((0.4, 0.2, 0.05), (0.1, 0.1, 0.1))]))
    assert result.error.code == "PERCEPTION.NOT_FOUND"
    assert result.error.details["views"] >= 2


def test_a_region_is_swept_for_what_is_in_it():
    bench = seeing(HIDDEN, SCREEN, box("other", (0.5, 0.2, 0.02), mass=0.1))
    (result,) = bench.succeed(observe(targets=[], regions=[region((0.46, -0.42, 0.03), (0.2, 0.15, 0.1))]))
    assert [reading.entity for reading in result.readings] == ["cube"]


def test_a_finer_reading_takes_a_closer_look():
    (result,) = seeing().succeed(observe(max_uncertainty=q(0.7, "mm"), min_confidence=0.97))
    (reading,) = result.readings
    assert (reading.source, reading.uncertainty_m <= 0.0007, reading.confidence >= 0.97) == ("wrist camera", True, True)
    assert seeing().run(observe(max_uncertainty=q(0.1, "mm")))[0].error.code == "PERCEPTION.UNCERTAIN"


def test_a_reading_is_as_fresh_as_was_asked():
    bench = seeing()
    bench.tick(7)
    (result,) = bench.succeed(observe(freshness=q(0.01, "s")))
    assert result.ended_s == pytest.approx(0.2)
    assert result.readings[0].stamp.unix_s - bench.executor.epoch_s == pytest.approx(0.2, abs=0.002)


def test_a_viewpoint_is_gone_to():
    bench = seeing()
    bench.succeed(observe(viewpoint={"region": region((0.45, -0.3, 0.3), (0.06, 0.06, 0.06))}))
    eyes = [each.eye for tick in bench.ticks for each in tick.observation.estimates if each.camera == "wrist"]
    assert any(np.abs(eye - (0.45, -0.3, 0.3)).max() <= 0.03 for eye in eyes)
    assert seeing().succeed(observe(viewpoint={"max_incidence": q(5, "deg")}))[0].resources == (ARM,)


def test_a_viewpoint_out_of_reach_is_said_to_be_so_without_a_move():
    bench = seeing(CUBE, PLATE)
    (result,) = bench.run(observe(viewpoint={"region": region((2, 1, 0.5), (0.1, 0.1, 0.1))}))
    assert result.error.code == "PERCEPTION.VIEWPOINT_UNREACHABLE"
    assert np.ptp(bench.track(), axis=0).max() < 0.001


def test_a_region_too_large_to_sweep_is_refused():
    (result,) = seeing(CUBE, LID).run(observe(regions=[region((0, 0, 0.05), (500, 500, 0.1))]))
    assert result.error.code == "PERCEPTION.VIEWPOINT_UNREACHABLE"
