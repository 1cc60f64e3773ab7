import json
import subprocess
import sys

import pytest

from eisa.isa.errors import Code, InputError
from eisa.program import InvokeCfg, PickCfg, RepeatCfg, SequenceCfg, TaskProgramCfg, load_program
from tests.program.phrases import ORIGIN, invoke, move, parallel, pick, place, program, repeat, segment, sequence, spots

AWKWARD = """\
program_id: awkward
targets:
  off: {kind: cyclic_pose, values: [{position: [4e-1, 0, 0], quaternion_wxyz: [0, 0, 0, 2]}]}
program:
  kind: segment
  name: from table
  steps:
    kind: sequence
    items:
      - {kind: invoke, call: {kind: pick, object: no}}
      - kind: invoke
        call:
          kind: place
          object: no
          on: yes
  validators:
    - {kind: object_near_target, object: no, target: off, position_tolerance: 1e-3}
"""


def fault(source):
    with pytest.raises(InputError) as caught:
        load_program(source)
    return caught.value


@pytest.mark.parametrize("text", [AWKWARD, AWKWARD.replace(" on:", " 'on':"), "\ufeff" + AWKWARD.replace("\n", "\r\n")])
def test_on_is_a_key_no_is_a_name_and_1e_3_is_a_number(tmp_path, text):
    (file := tmp_path / "task.yaml").write_bytes(text.encode())
    loaded = load_program(file)
    assert (loaded.calls[1].cfg.object, loaded.calls[1].cfg.on) == ("no", "yes")
    assert loaded.segments[0].validators[0].position_tolerance == 0.001
    assert loaded.pose("off", 0).xyzw == (0, 0, 1, 0)


@pytest.mark.parametrize(
    ("old", "new", "line", "path", "cause"),
    [
        ("on: yes", "onn: yes", 15, "$.program.steps.items[1].call.onn", "did you mean 'on'?"),
        ("kind: pick", "kind: pik", 10, "$.program.steps.items[0].call", "did you mean 'pick'?"),
        ("target: off", "target: of", 17, "$.program.validators[0].target", "did you mean 'off'?"),
        ("1e-3", "true", 17, "$.program.validators[0].position_tolerance", "number"),
        ("1e-3", "3 cm", 17, "$.program.validators[0].position_tolerance", "number"),
        ("1e-3", "1e300", 17, "$.program.validators[0].position_tolerance", "less than"),
        ("on: yes", "on: yes\n          inside: bin", 12, "$.program.steps.items[1].call", "exactly one of at"),
        ("0, 0, 0, 2", "0, 0, 0, 0", 3, "$.targets.off.values[0]", "zero"),
        ("]}]}", "], quaternion_xyzw: [0, 0, 0, 1]}]}", 3, "$.targets.off.values[0]", "exactly one of quaternion"),
        ("[4e-1, 0, 0]", "[4e-1, 0]", 3, "$.targets.off.values[0].position", "only 2 values"),
        ("pick, object: no", "pick, object: 7", 10, "$.program.steps.items[0].call.object", "quotes"),
        ("no}}", "no, resources: {primry: a}}}", 10, "$.program.steps.items[0].call.resources", "'primary'"),
    ],
)
def test_a_fault_has_its_file_line_path_and_cause(tmp_path, old, new, line, path, cause):
    (file := tmp_path / "task.yaml").write_text(AWKWARD.replace(old, new))
    error = fault(str(file))
    assert (error.file, error.line, error.path) == (file, line, path)
    assert cause in error.cause


def test_json_data_and_python_objects_give_one_program(tmp_path):
    data = program(repeat(2, pick("cube")))
    (file := tmp_path / "task.json").write_text(json.dumps(data))
    built = TaskProgramCfg(program_id="demo", program=RepeatCfg(count=2, body=InvokeCfg(call=PickCfg(object="cube"))))
    assert load_program(file).segments == load_program(data).segments == load_program(built).segments


def test_calls_that_cannot_run_still_parse():
    pour = invoke("registered", call_id="kitchen.pour", arguments={"turns": [1, None]})
    passing = invoke("hand_over", object="can", final_target={"kind": "target_ref", "target": "far"})
    inline = {"robot_profile": "a", "scene_registry": "b", "runtime_preset": "c"}
    loaded = load_program(
        program(pour, passing, parallel(pick("a"), pick("b")), far=spots(1)) | {"integration": inline}
    )
    assert [each.name for each in loaded.segments] == ["invoke:kitchen.pour", "invoke:hand_over", "parallel:both"]


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        (segment(repeat(1, segment(pick("a")))), "inside another segment"),
        (parallel(pick("a"), sequence(segment(pick("b")))), "not segment"),
        (parallel(pick("a"), parallel(pick("b"), pick("c"))), "not parallel"),
        (segment(sequence(parallel(pick("a"), pick("b")))), "whole of its steps"),
        (parallel(pick("a")), "at least 2"),
        (sequence(), "at least 1"),
        (repeat(0, pick("a")), "greater than or equal to 1"),
        (repeat(1001, pick("a")), "less than or equal to 1000"),
        (repeat(True, pick("a")), "integer"),
        (place("a"), "exactly one"),
        (place("a", at="nowhere"), "unknown target 'nowhere'"),
        (pick(" a"), "no id"),
        (pick("\ud800"), "unicode"),
        (pick(print), "not plain data"),
        (invoke("registered", call_id="pour"), "pattern"),
        (invoke("registered", call_id="a.b", arguments={"x": [0] * 10_000}), "10,000 values"),
        (
            segment(pick("a"), validators=[{"kind": "articulation_joint_position", "articulation": "a", "joint": "j"}]),
            "give",
        ),
    ],
)
def test_malformed_trees_are_refused(node, cause):
    assert cause in fault(program(node)).cause


def nested(times, count):
    node = pick("a")
    for _ in range(times):
        node = repeat(count, node)
    return node


def test_limits_are_inclusive_and_found_without_unrolling():
    assert len(load_program(program(nested(64, 1))).calls) == 1
    assert len(load_program(program(nested(4, 10))).calls) == 10_000
    checks = [{"kind": "object_upright", "object": "a"}] * 31
    for node, cause in [
        (nested(65, 1), "deeper than 64"),
        (sequence(nested(4, 10), pick("b")), "10,000 calls"),
        (nested(60, 1000), "10,000 calls"),
        (sequence(*[pick("a")] * 10_000), "10,000 nodes"),
        (repeat(1000, segment(move("a", on="b"), validators=checks)), "30,000"),
    ]:
        error = fault(program(node))
        assert error.code == Code.TOO_LARGE and cause in error.cause


def test_python_objects_that_share_nodes_cannot_blow_up():
    node = InvokeCfg(call=PickCfg(object="a"))
    for _ in range(50):
        node = SequenceCfg(items=(node, node))
    assert fault(TaskProgramCfg(program_id="bomb", program=node)).code == Code.TOO_LARGE


def test_the_two_quaternion_orders_mean_the_same():
    poses = [{**ORIGIN, "quaternion_xyzw": [1, 2, 3, 4]}, {"position": [0, 0, 0], "quaternion_wxyz": [4, 1, 2, 3]}]
    loaded = load_program(program(pick("a"), spot={"kind": "cyclic_pose", "values": poses}))
    assert (
        loaded.pose("spot", 0).xyzw == loaded.pose("spot", 1).xyzw == pytest.approx([n / 30**0.5 for n in (1, 2, 3, 4)])
    )


def test_the_language_and_compiler_load_no_numerics():
    code = "import sys, eisa.compiler; print([name for name in ('numpy', 'mujoco') if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_file_that_was_edited_is_read_again(tmp_path):
    file = tmp_path / "program.json"
    for name in ("a", "b"):
        file.write_text(json.dumps(program(pick(name))))
        assert load_program(file).calls[0].cfg.object == name
