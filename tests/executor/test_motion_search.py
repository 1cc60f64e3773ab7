"""The choices of admission are tried first at run time, but never in place of the goal."""

import numpy as np
import pytest

from eisa.geometry.transform import UP
from eisa.planning.stage import Hint
from eisa.planning.stages.handover import Offer
from tests.executor.rig import Bench, box, graph, node, pick, pose, prop, region, toward, wait
from tests.planning import given

CART = prop("cart", (3, 0, 0.1), (0.1, 0.1, 0.1))
POST = box("cube", (0.45, -0.25, 0.06), (0.02, 0.02, 0.06), 0.1)


def drive_into(frame, center):
    return node("NAVIGATE", {"goal": {"type": "region", "region": region(center, (0.2, 0.2, 1)) | {"frame": frame}}})


def test_a_base_goes_to_where_its_region_is_now():
    bench = Bench(CART, robot="panda_mobile")
    bench.submit(plan := graph(wait(1), drive_into("entity/cart", (-2, 0, 0))))
    bench.data.mocap_quat[0] = (np.cos(0.09), 0, 0, np.sin(0.09))
    bench.finish()
    stands = bench.results(plan)[-1].outputs["final_pose"]["position_m"]
    assert stands[:2] == pytest.approx((3 - 2 * np.cos(0.18), -2 * np.sin(0.18)), abs=0.1)


def test_a_grasp_keeps_to_its_allowed_region_when_the_object_has_moved():
    bench = Bench(box("cube", (0.5, 0, 0.015), (0.09, 0.015, 0.015), 0.05))
    grasp = node("GRASP", {"object": "cube", "allowed_regions": [region((0.55, 0, 0.015), (0.01, 0.1, 0.1))]})
    bench.submit(plan := graph(wait(1), pick()[0], grasp))
    bench.shift("cube", np.array([0.018, 0, 0]))
    bench.finish()
    assert (bench.results(plan)[-1].state, bench.tool().position[0]) == ("SUCCEEDED", pytest.approx(0.55, abs=0.005))


def test_an_offer_is_upright_though_the_grasp_has_changed():
    group = given.group_in(POST, robot="dual_ur5e")
    offer = given.carry(Offer, "cube", toward("offered", "cube"))
    from_above = given.holding(group, "cube")
    offer.hint = Hint(given.last_solution(from_above, [offer]).sample, from_above.state)
    from_the_side = given.last_solution(group, given.pick("cube", approach=(1.0, 0, 0))).after
    assert from_the_side.tool.angle_to(from_above.tool) > 0.7
    assert given.last_solution(from_the_side, [offer]).after.state.poses["cube"].rotation[2] == pytest.approx(
        UP, abs=0.01
    )


def test_an_offer_that_would_spill_is_refused():
    tipped = toward("offered", "cube", pose=pose((0.45, 0, 0.3), [0.7071, 0, 0, 0.7071]))
    offer = node("CARRY", {"object": "cube", "goal": tipped, "handling": {"prevent_spill": True}})
    assert "its handling allows" in Bench(POST, robot="dual_ur5e").submit(graph(*pick(), offer)).message
