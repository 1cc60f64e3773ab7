"""The support and tipping margins of a mobile base."""

import math

import pytest

from eisa.planning.base.tipping import Balance
from eisa.robots import bundled_robots
from tests.executor.rig import MOBILE, Bench, box, graph, node, pose, q, wait

BOTH = pytest.mark.parametrize("robot", MOBILE)
FAR = box("far", (9, 9, 0.1))
DRIVE = node("NAVIGATE", {"goal": {"type": "pose", "pose": pose((1, 0, 0), [0, 0, 0, 1])}})


def standing(robot, *bodies):
    """A bench, and the margins of its robot at rest."""
    bench = Bench(FAR, *bodies, robot=robot)
    bench.tick(20)
    world = bench.executor._world
    return bench, Balance(world.scene).at_rest(world.state())


@BOTH
@pytest.mark.parametrize("bound", [{"min_tipping_margin": q(80, "deg")}, {"min_support_margin": q(1, "m")}])
def test_a_margin_that_the_base_lacks_is_refused_before_it_moves(robot, bound):
    error = Bench(FAR, robot=robot).submit(graph(DRIVE, safety={"stability": bound}))
    assert error.code == "SAFETY.STABILITY" and "margin of the base" in error.message


@pytest.mark.parametrize(("share", "tips"), [(0.8, False), (1.25, True)])
def test_the_tipping_margin_is_the_slope_on_which_the_simulated_robot_falls(share, tips):
    bench, margins = standing("stretch")
    slope_rad = share * margins.tipping_rad  # forward, where nothing stands ahead of its two wheels
    bench.session.assembly.model.opt.gravity[:] = 9.81 * math.sin(slope_rad), 0, -9.81 * math.cos(slope_rad)
    bench.tick(100)
    assert (bench.ticks[-1].observation.base.rotation[2, 2] < math.cos(0.1)) == tips


@BOTH
def test_it_accelerates_more_gently_to_keep_a_tight_margin_and_reports_it(robot):
    free, margins = standing(robot)
    free.succeed(DRIVE)
    bound, _ = standing(robot)
    least = {"min_tipping_margin": q(margins.tipping_rad - 0.02, "rad")}
    (result,) = bound.succeed(DRIVE, safety={"stability": least})
    assert bound.session.time_s > free.session.time_s + 0.2
    assert 0 < result.margins["tipping margin of the base"] < 0.02 / margins.tipping_rad


def test_a_pull_on_the_hand_that_uses_up_the_margin_stops_the_instruction():
    bench, margins = standing("stretch")
    least = {"min_support_margin": q(margins.support_m - 0.02, "m")}
    (sent,) = bench.start(wait(3), safety={"stability": least})
    bench.tick(25)
    assert bench.state(sent) == "RUNNING"
    assembly = bench.session.assembly
    (limb,) = assembly.limbs.values()
    bench.data.xfrc_applied[assembly.model.site_bodyid[limb.site], :3] = 10, 0, 0
    bench.finish()
    assert bench.error(sent).code == "SAFETY.STABILITY" and "support margin of the base" in bench.error(sent).message


def test_a_base_whose_file_gives_no_support_polygon_refuses_the_margins(tmp_path):
    bundled = bundled_robots()["panda_mobile"]
    text = bundled.read_text().replace("support_m:", "# ").replace("holonomic_base", f"{bundled.parent}/holonomic_base")
    (file := tmp_path / "own.yaml").write_text(text)
    bench = Bench(FAR, robot=file)
    error = bench.submit(graph(DRIVE, safety={"stability": {"min_tipping_margin": q(1, "deg")}}))
    assert error.code == "UNSUPPORTED.CONSTRAINT_UNENFORCEABLE" and "support_m" in error.message


def test_a_wrench_limit_covers_the_chassis_and_leaves_out_the_wheels():
    bench, _ = standing("stretch", box("crate", (0.6, 3, 0.1), (0.1, 0.1, 0.1), mass=3))
    safety = {"wrench_limits": [{"max_force": q(2, "N")}], "collision_policy": {"allowed_contacts": ["crate"]}}
    (sent,) = bench.start(DRIVE, safety=safety)
    bench.until(lambda: bench.executor.snapshot().base_pose.position_m[0] > 0.35)
    bench.shift("crate", (0, -3, 0))
    bench.finish()
    assert bench.error(sent).code == "SAFETY.WRENCH"
