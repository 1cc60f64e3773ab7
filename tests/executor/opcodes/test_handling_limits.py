"""Where an object may be gripped, and how it may be carried."""

import numpy as np
import pytest

from eisa.geometry.transform import Transform
from tests.executor.rig import ROBOTS, Bench, box, carry, crate, graph, node, pick, pose, region

pytestmark = pytest.mark.parametrize("robot", ROBOTS)
BAR = box("cube", (0.5, -0.15, 0.015), (0.09, 0.015, 0.015), 0.1)
SCREEN = box("screen", (0.5, 0.1, 0.1), (0.15, 0.01, 0.1))


def carried(position, **parameters):
    moving = carry(position)
    return moving | {"parameters": moving["parameters"] | parameters}


def poses(bench):
    return [tick.observation.poses["cube"] for tick in bench.ticks]


def test_the_pads_touch_only_the_allowed_region(robot):
    def grasp(center):
        end = region(center, (0.04, 0.05, 0.05)) | {"frame": "entity/cube"}
        return [pick()[0], node("GRASP", {"object": "cube", "allowed_regions": [end]})]

    bench = Bench(BAR, robot=robot)
    assert "allowed regions" in bench.submit(graph(*grasp((0.3, 0, 0)))).message
    bench.succeed(*grasp((0.06, 0, 0)), pick()[2])
    touches = [
        each.position_m[0] - 0.5
        for tick in bench.ticks
        for each in tick.observation.contacts
        if "robot/" in each.first + each.second
    ]
    assert 0.039 < min(touches) < max(touches) < 0.081


def test_a_kept_orientation_holds_all_the_way_and_a_goal_against_it_is_refused(robot):
    free, kept = Bench(BAR, SCREEN, robot=robot), Bench(BAR, SCREEN, robot=robot)
    turned = {"type": "pose", "pose": pose((0.2, 0.5, 0.1), [0, 0, 0.7071, 0.7071])}
    free.succeed(*pick(), carried((0, 0, 0), goal=turned))
    assert max(each.angle_to(Transform.of()) for each in poses(free)) > 1.5
    handling = {"keep_orientation": True}
    assert (
        "its handling allows" in kept.submit(graph(*pick(), carried((0, 0, 0), goal=turned, handling=handling))).message
    )
    result = kept.succeed(*pick(), carried((0.2, 0.5, 0.1), handling=handling))[-1]
    assert max(each.angle_to(Transform.of()) for each in poses(kept)) < 0.06
    assert 0 < result.margins["turn of the load"] < 1


def test_against_a_spill_a_cup_stays_upright_and_goes_gently(robot):
    cup = crate("cube", 0.5, -0.15, 0.025, 0.05).replace('0">', '0"><freejoint/>', 1)
    bench = Bench(cup, SCREEN, robot=robot)
    bench.succeed(*pick())
    bench.ticks.clear()
    bench.succeed(carried((0.3, 0.45, 0.1), handling={"prevent_spill": True}))
    assert min(each.rotation[2, 2] for each in poses(bench)) > np.cos(0.11)
    assert np.linalg.norm(np.diff(bench.track(), 2, axis=0), axis=1).max() / 0.02**2 < 1


def test_what_falls_out_on_the_way_is_a_spill(robot):
    cup = crate("cube", 0.5, -0.15, 0.025, 0.05).replace('0">', '0"><freejoint/>', 1)
    bench = Bench(cup, box("sugar", (0.5, -0.15, 0.014), (0.01, 0.01, 0.01), 0.02), robot=robot)
    bench.succeed(*pick())
    (only,) = bench.start(carried((0.4, 0.3, 0.2), handling={"prevent_spill": True}))
    bench.tick(10)
    bench.shift("sugar", (0.2, -0.2, 0))
    bench.finish()
    assert bench.error(only).code == "EXECUTION.SPILLED"


def test_a_route_keeps_the_load_out_of_a_prohibited_region(robot):
    center, size = np.array((0.55, 0.1, 0.1)), np.array((0.25, 0.05, 0.2))

    def enters(**parameters):
        bench = Bench(robot=robot)
        bench.succeed(*pick(), carried((0.45, 0.38, 0.08), **parameters))
        return any((np.abs(each.position - center) < size / 2 + 0.02).all() for each in poses(bench))

    assert enters()
    assert not enters(route_constraints={"prohibited": [region(center, size)]})
