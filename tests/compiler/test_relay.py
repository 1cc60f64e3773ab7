"""A place that neither arm can do alone. At this seed the wall is too high for `aloha` to reach over."""

import eisa
from eisa.api.config import RunConfig
from eisa.bench.outcome import measure
from tests.executor.rig import box, scene_file
from tests.program.phrases import invoke, program

HIGH_WALL = {"robot": "aloha", "seed": 5007}
FAR = {"far": {"kind": "cyclic_pose", "values": [{"position": [2, 0, 0.8], "quaternion_xyzw": [0, 0, 0, 1]}]}}


def test_the_first_arm_sets_it_down_and_the_second_takes_it_on():
    result = eisa.run("over_the_wall", **HIGH_WALL)
    grasps = [each.resources[0] for each in result.instructions if each.opcode == "GRASP"]
    assert (result.status, grasps) == ("succeeded", ["right", "left"])
    assert [call.label for call in result.segments[0].calls] == ["pick block", "place block inside tray"]
    assert measure("over_the_wall", RunConfig(**HIGH_WALL)).status == "succeeded"


def test_retargeting_plans_the_same_relay():
    steps = eisa.retarget_task("over_the_wall", **HIGH_WALL).steps
    assert [step.resource for step in steps if step.taken] == ["right", "left"]


def test_a_named_arm_is_never_relieved():
    pick = invoke("pick", object="block", resources={"primary": "right"})
    result = eisa.run(program(pick, invoke("place", object="block", inside="tray")), scene="over_the_wall", **HIGH_WALL)
    assert (result.status, result.sim_time_s) == ("refused", 0)


def test_the_compiled_graph_has_the_relay_and_moves_as_the_program_does():
    graph = eisa.compile_task("over_the_wall", **HIGH_WALL)
    result = eisa.run(graph)
    assert (graph.annotations.relayed, result.status) == ((1,), "succeeded")
    assert result.digests["motion"] == eisa.run("over_the_wall", **HIGH_WALL).digests["motion"]


def test_a_graph_runs_as_written():
    graphs = []
    eisa.run("over_the_wall", on_graph=graphs.append, **HIGH_WALL)
    assert eisa.run(graphs[0]).status == "refused"


def test_the_first_refusal_stands_if_a_relay_does_not_help():
    calls = invoke("pick", object="block"), invoke("place", object="block", at={"kind": "target_ref", "target": "far"})
    graphs = []
    result = eisa.run(program(*calls) | {"targets": FAR}, scene="over_the_wall", on_graph=graphs.append, **HIGH_WALL)
    assert [graph.metadata.get("relayed") for graph in graphs] == [None, [1], [1]]
    assert (result.status, result.error.code, result.sim_time_s) == ("refused", "PLANNING.OUT_OF_REACH", 0)
    assert result.error.details["node_id"] == "call1.carry"
    assert "; a relay between the arms does not help: " in result.error.message
    assert "; a hand-over does not help: " in result.error.message
    assert result.digests["graph"] == graphs[0].digest()
    compiled = eisa.compile_task(program(*calls) | {"targets": FAR}, scene="over_the_wall", **HIGH_WALL)
    assert compiled.annotations.relayed is None


def test_a_later_call_is_blamed_if_the_relay_would_do():
    calls = [invoke("pick", object="block"), invoke("place", object="block", inside="tray")]
    calls += [
        invoke("pick", object="block"),
        invoke("place", object="block", at={"kind": "target_ref", "target": "far"}),
    ]
    result = eisa.run(program(*calls) | {"targets": FAR}, scene="over_the_wall", **HIGH_WALL)
    assert (result.status, result.error.details["node_id"]) == ("refused", "call3.carry")


def test_a_sentence_is_relayed_too():
    result = eisa.do("put the block in the tray", scene="over_the_wall", **HIGH_WALL)
    assert result.status == "succeeded"
    assert [each.resources[0] for each in result.instructions if each.opcode == "GRASP"] == ["right", "left"]


def test_what_lies_on_a_fixed_mat_is_set_down_on_the_floor_beyond_it(tmp_path):
    mats = box("mat", (0.28, -0.33, 0.005), (0.05, 0.05, 0.005)), box("pad", (-0.28, 0.33, 0.005), (0.05, 0.05, 0.005))
    scene = scene_file(tmp_path, *mats, box("cube", (0.28, -0.33, 0.03), mass=0.1))
    graphs, calls = [], (invoke("pick", object="cube"), invoke("place", object="cube", on="pad"))
    result = eisa.run(program(*calls), scene=scene, robot="aloha", on_graph=graphs.append)
    assert (result.status, graphs[-1].metadata["relayed"]) == ("succeeded", [1])


def test_hands_that_would_touch_over_a_small_block_are_not_brought_together():
    passing = program(invoke("hand_over", object="block", inside="tray"))
    result = eisa.run(passing, scene="over_the_wall", robot="aloha", seed=5012)
    assert (result.status, result.sim_time_s) == ("refused", 0)
