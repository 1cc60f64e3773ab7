"""No shape of graph, no other client and no cancel gets round the final check."""

from dataclasses import replace

import numpy as np
import pytest

import eisa
from eisa.executor.memory import BASELINES_KEPT
from eisa.executor.predicates.relations import at_rest
from tests.api.success.scenes import CUBE, EDGE_M, PLATE, ball, run, scene
from tests.api.success.test_endings import dropped_onto
from tests.executor.rig import Bench, box, graph, node, pick, place, q, toward
from tests.program.phrases import move

CLOSING = {"type": "all_of", "of": [{"type": "eisa/lasting"}, {"type": "eisa/unharmed"}]}
EMERGENCY = node("HALT", {"stop_mode": "emergency"})
CHECK = node("OBSERVE", {"targets": ["cube"]}, contract={"success": CLOSING}, metadata={"role": "final_check"})


def with_node(plan, extra, edge):
    data = plan.to_wire(brief=True)
    return data | {"nodes": [*data["nodes"], extra | {"node_id": "extra"}], "edges": [*data["edges"], edge]}


@pytest.mark.parametrize(
    ("extra", "edge"),
    [
        (EMERGENCY, {"type": "ON_ERROR", "code": "*", "sources": ["n0"], "target": "extra"}),
        (CHECK, {"sources": ["extra"], "target": "n0"}),
    ],
    ids=["an emergency stop that is not made", "a final check that comes first"],
)
def test_a_cube_on_the_floor_is_found_whatever_else_the_graph_has(tmp_path, extra, edge):
    result = eisa.run(with_node(dropped_onto(0.4, EDGE_M + 0.08, 0.05), extra, edge), scene=scene(tmp_path, CUBE))
    assert (result.status, result.error.code) == ("failed", "EXECUTION.SIDE_EFFECT")


def test_a_graph_that_ends_by_an_emergency_stop_is_only_projected(tmp_path):
    assert eisa.run(graph(*pick(), EMERGENCY), scene=scene(tmp_path, CUBE)).status == "projected"


def test_other_clients_looks_do_not_push_out_a_plans_baseline():
    bench = Bench()
    bench.start(*pick()[:1], node("WAIT", {"duration": q(3, "s")}))
    bench.tick(3)
    (first,) = (baselines := bench.executor._world.memory.baselines).values()
    for _ in range(BASELINES_KEPT + 1):
        bench.start(node("OBSERVE", {"targets": ["cube"]}))
        bench.tick(2)
    bench.finish()
    assert list(baselines.values()) == [first]


def test_a_release_that_is_cancelled_as_it_slackens_keeps_its_grip():
    bench = Bench(ball("cube", (0.5, -0.15, 0.02), 0.02), PLATE)
    carry, release, *_ = place()
    bench.succeed(*pick(), carry)
    (name,) = bench.start(release)
    (gripper,) = bench.executor._manager.grippers.values()
    bench.until(lambda: gripper.command.gap_m > 0)
    bench.tick(3)
    bench.executor.cancel(name)
    bench.finish()
    assert list(bench.executor.snapshot().held.values()) == ["cube"]
    bench.succeed(node("CARRY", {"object": "cube", "goal": toward("lifted", "cube")}))


def test_a_moving_part_with_no_shape_is_judged(tmp_path):
    mass = '<inertial pos="0 0 0" mass="0.1" diaginertia="1e-4 1e-4 1e-4"/>'
    joint = '<joint axis="0 0 1" stiffness="0.001" springref="60" damping="1"/>'
    yoke = f'<body name="yoke" pos="0.2 0.3 0.2">{joint}{mass}</body>'
    result = run(scene(tmp_path, CUBE, PLATE, yoke, box("die", (0.3, 0.3, 0.02), mass=0.05)), move("cube", on="plate"))
    assert result.error.code == "EXECUTION.NOT_AT_REST" and "yoke" in result.error.message


@pytest.mark.parametrize(("tremble_m", "truth"), [(0.00015, True), (0.001, False)])
def test_what_trembles_in_place_is_at_rest(tremble_m, truth):
    bench = Bench()
    world, seen = bench.executor._world, bench.session.opening[-1]
    for tick in range(1, 40):
        pose = seen.poses["cube"].shifted(np.array([tremble_m * (-1) ** tick, 0, 0]))
        world.update(replace(seen, time_s=seen.time_s + 0.02 * tick, poses={**seen.poses, "cube": pose}))
    assert all(figure.met for figure in at_rest(world, "cube")) == truth
