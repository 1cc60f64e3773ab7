"""The Task Program format's own registered calls, in physics."""

import json

import pytest

import eisa
from eisa.bench.oracle.claims import Claims
from eisa.bench.oracle.physics import Record
from tests.compiler.workshop import call
from tests.program.phrases import pick, program


@pytest.fixture
def run(tmp_path):
    def record(scene, nodes, lowerers, options, **binding):
        integration = {
            "integration_id": "demo_v1",
            "program_id": "demo",
            "requires": {"scene_contract": scene, "embodiment_contract": "single_arm_parallel_gripper"},
            "scene_binding": {"contract_id": scene, "registry_id": scene, **binding},
            "profile": {"action_options": options},
            "runtime_services": {"registered_semantic_lowerers": lowerers},
        }
        (file := tmp_path / "integration.json").write_text(json.dumps(integration))
        result = eisa.run(program(*nodes), scene=scene, integration=file, out=tmp_path / "run", save_physics=True)
        assert (result.status, result.error) == ("succeeded", None)
        return Record(tmp_path / "run")

    return record


def test_a_slide_pulls_the_drawer_its_distance(run):
    record = run(
        "open_drawer",
        [call("simulation.articulation_link_slide", handle="grip")],
        [{"kind": "articulation_link_slide", "articulation_id": "chest", "link_entity_id": "grip"}],
        {"simulation.articulation_link_slide": {"kind": "slide", "translation_distance": 0.07}},
        articulations=[{"entity_id": "chest"}],
        links=[{"entity_id": "grip", "articulation_id": "chest", "native_link_name": "drawer"}],
    )
    assert record.data.joint("runner").qpos[0] == pytest.approx(0.07, abs=0.005)


def test_a_routed_push_arrives(run):
    record = run(
        "push_to_goal",
        [call("simulation.push_object", object="box", target="goal")],
        [{"kind": "push_object", "routes": [{"object_id": "box", "target_entity_id": "goal"}]}],
        None,
    )
    assert Claims(work=[("eisa.push", {"object": "box", "target": "goal", "tolerance": 0.015})]).faults(record) == []


def test_a_held_object_is_moved_over_its_reference_and_tilted(run):
    over = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0.15, 0, 0, 0, 1]
    grasp = {"kind": "antipodal_grasp", "entity_id": "sides", "internal_axis": [1, 0, 0]}
    record = run(
        "pick_place",
        [pick("cube"), call("simulation.move_held_object", target="over"), call("simulation.pour", object="cube")],
        [
            {"kind": "move_held_object", "target_id": "over", "reference_entity_id": "plate", "relative_pose": over},
            {"kind": "pour", "object_id": "cube"},
        ],
        {
            "pick": {"kind": "pick_up"},
            "simulation.move_held_object": {"kind": "move_held_object"},
            "simulation.pour": {"kind": "pour", "rotate_angle": -1.0},
        },
        rigid_objects=[{"entity_id": "cube", "affordances": [grasp]}],
    )
    assert record.data.body("cube").xpos - record.data.body("plate").xpos == pytest.approx([0, 0, 0.15], abs=0.005)
    about_x = record.model.body("cube").jntadr[0]
    assert record.farthest[record.model.jnt_qposadr[about_x] + 4] == pytest.approx(0.479, abs=0.03)  # sin(1 / 2)
