"""A place that neither arm can do alone, since the wall is too high for `aloha` to reach over."""

import json

import pytest

import eisa
from eisa.api.config import RunConfig
from eisa.bench.outcome import measure
from eisa.tasks import bundled_tasks
from tests.executor.rig import box, scene_file
from tests.program.phrases import invoke, program
from tests.tasks.variants import Stated, variant

pytestmark = pytest.mark.slow

FAR = {"far": {"kind": "cyclic_pose", "values": [{"position": [2, 0, 0.8], "quaternion_xyzw": [0, 0, 0, 1]}]}}
PROGRAM = bundled_tasks()["over_the_wall"].program


@pytest.fixture(scope="module")
def high_wall(tmp_path_factory):
    objects = {
        "wall": Stated((-0.01, 0.025), scale=(1.06, 1.1, 1.28)),
        "tray": Stated((0.043, 0), -41),
        "block": Stated((-0.028, -0.025), -111, (0.78, 0.95, 1.04), 0.3),
    }
    return {"robot": "aloha", "scene": variant(tmp_path_factory.mktemp("wall"), "over_the_wall", **objects)}


def test_the_first_arm_sets_it_down_and_the_second_takes_it_on(high_wall):
    result = eisa.run(PROGRAM, **high_wall)
    grasps = [each.resources[0] for each in result.instructions if each.opcode == "GRASP"]
    assert (result.status, grasps) == ("succeeded", ["right", "left"])
    assert [call.label for call in result.segments[0].calls] == ["pick block", "place block inside tray"]
    assert measure(PROGRAM, RunConfig(**high_wall)).status == "succeeded"


def test_retargeting_plans_the_same_relay(high_wall):
    steps = eisa.retarget_task(PROGRAM, **high_wall).steps
    assert [step.resource for step in steps if step.taken] == ["right", "left"]


def test_a_named_arm_is_never_relieved(high_wall):
    pick = invoke("pick", object="block", resources={"primary": "right"})
    result = eisa.run(program(pick, invoke("place", object="block", inside="tray")), **high_wall)
    assert (result.status, result.sim_time_s) == ("refused", 0)


def test_the_compiled_graph_has_the_relay_and_moves_as_the_program_does(high_wall):
    graph = eisa.compile_task(PROGRAM, **high_wall)
    result = eisa.run(graph, **high_wall)
    assert (graph.annotations.relayed, result.status) == ((1,), "succeeded")
    assert result.digests["motion"] == eisa.run(PROGRAM, **high_wall).digests["motion"]


def test_a_graph_runs_as_written(high_wall):
    graphs = []
    eisa.run(PROGRAM, on_graph=graphs.append, **high_wall)
    assert eisa.run(graphs[0], **high_wall).status == "refused"


def test_the_first_refusal_stands_if_a_relay_does_not_help(high_wall):
    calls = invoke("pick", object="block"), invoke("place", object="block", at={"kind": "target_ref", "target": "far"})
    graphs = []
    result = eisa.run(program(*calls) | {"targets": FAR}, on_graph=graphs.append, **high_wall)
    assert [graph.metadata.get("relayed") for graph in graphs] == [None, [1], [1]]
    assert (result.status, result.error.code, result.sim_time_s) == ("refused", "PLANNING.OUT_OF_REACH", 0)
    assert result.error.details["node_id"] == "call1.carry"
    assert "; a relay between the arms does not help: " in result.error.message
    assert "; a hand-over does not help: " in result.error.message
    assert result.digests["graph"] == graphs[0].digest()
    compiled = eisa.compile_task(program(*calls) | {"targets": FAR}, **high_wall)
    assert compiled.annotations.relayed is None


def test_a_later_call_is_blamed_if_the_relay_would_do(high_wall):
    calls = [invoke("pick", object="block"), invoke("place", object="block", inside="tray")]
    calls += [
        invoke("pick", object="block"),
        invoke("place", object="block", at={"kind": "target_ref", "target": "far"}),
    ]
    result = eisa.run(program(*calls) | {"targets": FAR}, **high_wall)
    assert (result.status, result.error.details["node_id"]) == ("refused", "call3.carry")


def test_a_sentence_is_relayed_too(high_wall):
    result = eisa.do("put the block in the tray", **high_wall)
    assert result.status == "succeeded"
    assert [each.resources[0] for each in result.instructions if each.opcode == "GRASP"] == ["right", "left"]


def test_what_lies_on_a_fixed_mat_is_set_down_on_the_floor_beyond_it(tmp_path):
    mats = box("mat", (0.28, -0.33, 0.005), (0.05, 0.05, 0.005)), box("pad", (-0.28, 0.33, 0.005), (0.05, 0.05, 0.005))
    scene = scene_file(tmp_path, *mats, box("cube", (0.28, -0.33, 0.03), mass=0.1))
    graphs, calls = [], (invoke("pick", object="cube"), invoke("place", object="cube", on="pad"))
    result = eisa.run(program(*calls), scene=scene, robot="aloha", on_graph=graphs.append)
    assert (result.status, graphs[-1].metadata["relayed"]) == ("succeeded", [1])


def test_two_hands_that_meet_over_a_small_block_do_not_touch(tmp_path):
    objects = {
        "wall": Stated(turn_deg=-9, scale=(1.06, 1.13, 1.14)),
        "tray": Stated((-0.02, -0.014), -16),
        "block": Stated((0.017, -0.053), -28, (1.18, 0.96, 1.09), 0.308),
    }
    (file := tmp_path / "program.json").write_text(
        json.dumps(program(invoke("hand_over", object="block", inside="tray")))
    )
    outcome = measure(file, RunConfig(robot="aloha", scene=variant(tmp_path, "over_the_wall", **objects)))
    assert (outcome.status, outcome.message) == ("succeeded", "")
