"""Which graphs follow a failure, against an executor that fails as told; then the same in physics."""

import json
from uuid import uuid4

import numpy as np
import pytest

import eisa
from eisa.api.config import RunConfig
from eisa.api.local_run import run_locally
from eisa.api.runner import Runner
from eisa.api.task import load_task
from eisa.api.workcell import load_workcell
from eisa.compiler import Compiler
from eisa.compiler.replan import Replanner
from eisa.isa.control import Handle, Receipt, WorldView
from eisa.isa.errors import Error
from eisa.isa.events import Event, Reading, Result
from eisa.isa.graph import ActionGraph
from eisa.isa.quantities import Timestamp
from eisa.isa.spatial import Placement, Position
from eisa.isa.world import Snapshot
from eisa.program import load_program
from tests.api import runs
from tests.compiler.world import MANIFEST, ONE_ARM, TWO_ARMS
from tests.program.phrases import move, pick, program, repeat, segment, spots

SLIP, UNMET = "EXECUTION.SLIP", "EXECUTION.GOAL_NOT_REACHED"
REFUSAL = Error(code="PLANNING.OUT_OF_REACH", message="too far")


class Scripted:
    """Fails the nodes that `faults` names, by id or by label. Each object is seen at a height of 0.3 m."""

    def __init__(self, faults, held=None, refuses=None, manifest=MANIFEST):
        self.faults, self.held, self.refuses = faults, held or {}, refuses
        self.revision = 0
        self.manifest = manifest

    def world(self):
        self.revision += 1
        snapshot = Snapshot(revision=self.revision, time_s=0, poses={}, held=self.held)
        return WorldView(manifest=self.manifest, snapshot=snapshot)

    def submit(self, work):
        ActionGraph.model_validate(work.to_wire(brief=True))
        if any(node.name == self.refuses for node in work.nodes):
            return Receipt(plan_id=work.plan_id, error=REFUSAL)
        return Receipt(plan_id=work.plan_id, handles=[Handle.model_construct()])

    def follow(self, graph):
        stopped = False
        for node in graph.nodes:
            code = self.faults.get(node.name) or self.faults.get(node.metadata["label"])
            state, code = (
                ("CANCELLED", "CANCELLED.PREDECESSOR") if stopped else ("FAILED" if code else "SUCCEEDED", code)
            )
            stopped |= bool(code) and graph.on_failure != "continue"
            result = Result(
                instruction_id=node.instruction_id,
                opcode=node.opcode,
                state=state,
                error=code and Error(code=code, message="as told"),
                ended_s=0,
                world_revision=0,
                readings=[seen(each.id) for each in getattr(node.parameters, "targets", ())],
            )
            yield Event.model_construct(event_id=uuid4(), node_id=node.name, result=result)


def seen(entity):
    value = Placement(position=Position.of((0, 0, 0.3))).to_wire()
    return Reading(
        entity=entity, field="pose", value=value, frame="world", stamp=Timestamp.at(0), confidence=1, source=""
    )


def compiled(*nodes, profile=ONE_ARM, manifest=MANIFEST, **header):
    return Replanner(Compiler(load_program(program(*nodes, spot=spots(0.3, 0.4)) | header), manifest, profile))


def conducted(source, faults, **script):
    runner = Runner()
    executor = Scripted(faults, manifest=source.compilation.context.names.manifest, **script)
    return runner.run(executor, source), [each.graph for each in runner.outcomes]


def steps(graph):
    """Its calls by their index, and its other nodes by name."""
    return list(dict.fromkeys(node.metadata.get("call", node.annotations.origin or node.name) for node in graph.nodes))


TWO = move("cube", on="plate"), move("ball", inside="bin")


def test_a_drop_is_taken_up_from_its_pick_with_new_ids():
    verdict, (first, survey, again) = conducted(compiled(*TWO), {"call3.carry": SLIP})
    assert verdict == ("succeeded", None)
    assert [node.metadata["label"] for node in survey.nodes] == ["wait for things to settle", "look for cube"]
    assert steps(again) == [2, 3, "final_check"]
    assert len(again.nodes[-1].contract.success.of) == 4
    assert again.nodes[-1].contract.success.of[-1].since == first.plan_id  # so that no harm is forgiven
    failed = next(node for node in first.nodes if node.name == "call3.carry")
    assert {node.parent_id for node in (*survey.nodes, *again.nodes)} == {failed.instruction_id}
    assert {node.instruction_id for node in again.nodes}.isdisjoint(node.instruction_id for node in first.nodes)
    assert len({first.plan_id, survey.plan_id, again.plan_id}) == 3
    assert (survey.world_revision, again.world_revision) == (1, 2)


def test_what_is_still_held_goes_on_from_its_carry_in_that_hand():
    graph = compiled(move("cube", on="plate"), profile=TWO_ARMS)
    _, (*_, again) = conducted(graph, {"call1.release": "EXECUTION.NO_SUPPORT"}, held={"right": "cube"})
    assert [node.opcode for node in again.nodes] == ["CARRY", "RELEASE", "REACH", "OBSERVE", "OBSERVE"]
    assert again.nodes[2].parameters.resource.id == "right"


def test_only_what_is_displaced_is_redone_with_what_was_stacked_on_it():
    graph = compiled(*TWO, move("can", on="cube"), move("mug", on="can"))
    verdict, (*_, again) = conducted(graph, {"final_check": UNMET, "look for cube": UNMET})
    assert (verdict[0], steps(again)) == ("succeeded", [0, 1, 4, 5, 6, 7, "final_check"])


def test_an_object_s_latest_errand_is_the_one_redone():
    _, (*_, again) = conducted(compiled(repeat(3, move("cube", at="spot"))), {"call2.lift": SLIP})
    assert steps(again) == [2, 3, 4, 5, "final_check"]


def test_what_is_moved_again_is_validated_again():
    upright = segment(TWO[0], validators=[{"kind": "object_upright", "object": "cube"}])
    _, (*_, again) = conducted(compiled(upright, TWO[1]), {"call2.lift": SLIP, "look for cube": UNMET})
    assert steps(again) == [0, 1, "segment0.validator0", 2, 3, "final_check"]


def test_a_validator_is_tried_again_only_if_something_is_out_of_place():
    upright = segment(TWO[0], validators=[{"kind": "object_upright", "object": "cube"}])
    (status, error), graphs = conducted(compiled(upright), {"segment0.validator0": UNMET})
    assert (status, error.details["node_id"], len(graphs)) == ("failed", "segment0.validator0", 2)
    (status, _), (*_, again) = conducted(compiled(upright), {"segment0.validator0": UNMET, "look for cube": UNMET})
    assert (status, steps(again)) == ("succeeded", [0, 1, "segment0.validator0", "final_check"])


def test_a_lift_counts_from_the_first_baseline():
    lifted = segment(pick("cube"), validators=[{"kind": "object_lifted", "object": "cube", "minimum_lift": 0.05}])
    _, (*_, again) = conducted(compiled(lifted), {"call0.lift": SLIP})
    assert steps(again) == [0, "segment0.validator0", "final_check"]
    box = again.nodes[-2].contract.success.region.value
    assert box.center.value[2] - box.size.value[2] / 2 == pytest.approx(0.35)


def test_attempts_are_counted_for_each_call():
    (status, error), graphs = conducted(compiled(*TWO), {"call0.lift": SLIP, "pick ball": "EXECUTION.EMPTY_GRASP"})
    assert (status, error.details["node_id"], len(graphs)) == ("failed", "recovery3.call2.reach", 7)


@pytest.mark.parametrize("code", ["SAFETY.COLLISION", "HARDWARE.DRIVE_FAULT", "CANCELLED.HALTED"])
def test_a_stop_is_final_even_during_the_survey(code):
    (status, error), graphs = conducted(compiled(*TWO), {"call0.check": code})
    assert (status, error.code, len(graphs)) == ("failed", code, 1)
    (status, error), graphs = conducted(compiled(*TWO), {"call0.lift": SLIP, "recovery1.settle": code})
    assert (status, error.code, len(graphs)) == ("failed", code, 2)


def test_a_refused_recovery_is_a_failure_with_both_causes():
    (status, error), _ = conducted(compiled(*TWO), {"call0.lift": SLIP}, refuses="recovery1.call0.reach")
    assert (status, error.code, error.details["recovery"]["code"]) == ("failed", SLIP, REFUSAL.code)


def test_no_recovery_succeeds_without_its_final_check():
    graph = compiled(TWO[0])
    (status, error), _ = conducted(graph, {"call0.lift": SLIP, "final check": UNMET})
    assert (status, error.details["step"]) == ("failed", "final check")


def test_a_cube_pulled_from_the_hand_is_picked_up_again(tmp_path_factory):
    result, folder = runs.recovered(tmp_path_factory)
    (recovery,) = result.recoveries
    assert (result.status, recovery.cause.code, recovery.error) == ("succeeded", SLIP, None)
    assert {each["kind"] for each in result.disturbances} == {"tug", "person"}
    ends = {each.node_id: each.state for each in result.instructions}
    assert ends[recovery.cause.details["node_id"]] == "FAILED"
    assert (result.final_check.node_id, result.final_check.state) == ("recovery1.final_check", "SUCCEEDED")
    assert [call.state for call in result.segments[0].calls] == ["SUCCEEDED"] * 2
    assert len(json.loads((folder / "recovery.json").read_text())) == 2


def test_a_policy_can_forbid_it(tmp_path):
    policy = tmp_path / "policy.yaml"
    policy.write_text("{policy_id: once, effect_assurance: verified, workflow_recovery: {max_recovery_attempts: 0}}")
    result = eisa.run("pick_place", disturb="tug", policy=policy)
    assert (result.status, result.error.code, result.recoveries) == ("failed", SLIP, ())


def tower():
    task, workcell = load_workcell(load_task("stack_three"), RunConfig())
    lower, upper = (call.cfg.object for call in task.program.calls if call.id == "pick")
    return task, workcell, lower, upper


def test_what_still_stands_on_a_displaced_object_is_set_aside_first():
    task, workcell, lower, upper = tower()

    def control(runner, client, source):
        simulator = client.session.simulator

        def lift_both_off(event):
            if event.node_id == "call3.check" and event.result:
                for name, height_m in ((lower, 0), (upper, 0.04)):
                    model, data = simulator._model, simulator._data
                    start = workcell.assembly().start_qpos
                    at = model.jnt_qposadr[model.body(lower).jntadr[0]]
                    own = model.jnt_qposadr[model.body(name).jntadr[0]]
                    data.qpos[own : own + 3] = np.add(start[at : at + 3], (0, 0, height_m))

        runner.on_event = lift_both_off
        return runner.run(client, source)

    result = run_locally(task, workcell, None, Runner(), save_physics=False, control=control)
    releases = [each.node_id for each in result.instructions if each.opcode == "RELEASE"]
    assert result.status == "succeeded", result.error
    assert releases[2:] == ["recovery1.call2.aside.release", "recovery1.call1.release", "recovery1.call3.release"]
    assert [call.label.split()[0] for each in result.segments for call in each.calls] == ["pick", "place"] * 2


def test_what_is_held_for_a_displaced_support_is_set_aside_to_free_the_hand():
    task, workcell, lower, upper = tower()
    executor = workcell.settled().executor
    world = executor.world()
    scripted = Scripted({"call3.release": "EXECUTION.NO_SUPPORT", f"look for {lower}": UNMET})
    holding = world.snapshot.model_copy(update={"held": {"main": upper}})
    scripted.world = lambda: world.model_copy(update={"snapshot": holding})
    runner = Runner()
    assert runner.run(scripted, task.source(executor.profile, world)) == ("succeeded", None)
    again = runner.outcomes[-1].graph
    assert [node.annotations.origin for node in again.nodes[:4]] == [
        *(f"call2.aside.{name}" for name in ("carry", "release", "withdraw")),
        "call0.reach",
    ]
    assert "recovery1.call2.grasp" in again.order()
