import json
from uuid import uuid4

import numpy as np
import pytest

import eisa
from tests.api.runs import graph, program, wait


def on_error(source, target, code="EXECUTION"):
    return {"type": "ON_ERROR", "sources": [source], "target": target, "code": code}


def after(source, target, kind="AFTER_SUCCESS"):
    return {"type": kind, "sources": [source], "target": target}


@pytest.mark.parametrize(
    ("failing", "edges", "on_failure", "culprit"),
    [
        ("", [on_error("a", "b"), after("b", "c")], "recover", None),
        ("a", [on_error("a", "b"), after("a", "c")], "recover", None),
        ("ab", [on_error("a", "b"), on_error("b", "c")], "recover", None),
        ("ab", [on_error("a", "b"), after("b", "c")], "recover", "a"),
        ("ac", [on_error("a", "b"), after("b", "c")], "recover", "c"),
        ("a", [on_error("a", "b", "SAFETY"), after("b", "c")], "recover", "a"),
        ("a", [on_error("a", "b"), after("b", "c")], "stop", "a"),
        ("b", [after("b", "a", "AFTER_TERMINAL"), after("a", "c")], "continue", "b"),
    ],
)
def test_only_a_recovery_that_succeeds_excuses_a_failure(failing, edges, on_failure, culprit):
    nodes = (wait(name, fails=name in failing) for name in "abc")
    result = eisa.run(graph(*nodes, edges=edges, on_failure=on_failure), scene="pick_place")
    assert result.status == ("failed" if culprit else "succeeded")
    assert (result.error and result.error.details["node_id"]) == culprit


def join(sources, target):
    return {"type": "JOIN_ANY", "sources": list(sources), "target": target}


@pytest.mark.parametrize(
    ("failing", "edges", "culprit"),
    [
        ("a", [join("ab", "c"), after("c", "d")], None),
        ("ab", [join("ab", "c"), after("c", "d")], "a"),
        ("a", [after("a", "b"), join("bc", "d")], None),
        ("a", [join("ab", "c"), after("a", "d")], "d"),
        ("ac", [join("ab", "c"), after("c", "d")], "a"),
        ("a", [on_error("a", "b"), join("ab", "c"), after("c", "d", "AFTER_TERMINAL")], None),
        ("ac", [on_error("a", "b"), after("b", "c"), after("c", "d", "AFTER_TERMINAL")], "c"),
    ],
)
def test_a_join_needs_only_one_of_its_ways(failing, edges, culprit):
    nodes = (wait(name, fails=name in failing) for name in "abcd")
    result = eisa.run(graph(*nodes, edges=edges, on_failure="continue"), scene="pick_place")
    assert (result.error and result.error.details["node_id"]) == culprit


@pytest.mark.parametrize("edges", [[], [join(["long", "halt"], "end")], [on_error("long", "end", "*")]])
def test_what_a_halt_cancels_is_no_success(edges):
    long = wait("long", seconds=5) | {"instruction_id": str(uuid4())}
    halt = {
        "node_id": "halt",
        "opcode": "HALT",
        "parameters": {"scope": "instruction", "target": long["instruction_id"]},
    }
    task = graph(long, wait("cue"), halt, wait("end"), edges=[after("cue", "halt"), *edges], on_failure="continue")
    result = eisa.run(task, scene="pick_place")
    assert (result.status, result.error.code) == ("failed", "CANCELLED.HALTED")


def test_a_final_check_that_never_ran_is_no_success():
    nodes = wait("a", fails=True), wait("b"), wait("proof") | {"metadata": {"role": "final_check"}}
    result = eisa.run(graph(*nodes, edges=[on_error("a", "b"), after("a", "proof")]), scene="pick_place")
    assert (result.status, result.error.details["node_id"]) == ("failed", "proof")


def test_projected_effects_never_count_as_success():
    task = graph(wait("a"), required_features=["eisa/projected_effects"])
    assert eisa.run(task, scene="pick_place").status == "projected"


def test_foreign_metadata_is_harmless():
    node = wait("a") | {"metadata": {"role": [], "segment": {}, "label": 4}}
    result = eisa.run(graph(node, metadata={"segments": ["first"]}), scene="pick_place", seed=np.int64(2))
    assert (result.status, result.segments, result.seed) == ("succeeded", (), 2)


@pytest.mark.parametrize(("asked", "limits"), [(0.1, [0.1, 0.1]), (0.25, [0.25, 0.2]), (0.9, [0.3, 0.2])])
def test_max_speed_only_tightens_a_graph(asked, limits):
    def safety(speed):
        return {"kinematic_limits": {"max_speed": {"value": speed, "unit": "m/s"}}}

    task = graph(wait("a") | {"safety": safety(0.2)}, safety=safety(0.3))
    slowed = eisa.compile_task(task, scene="pick_place", max_speed=asked)
    assert [each.safety.kinematic_limits.max_speed for each in (slowed, *slowed.nodes)] == limits


def test_a_graph_is_refused_by_another_robot():
    result = eisa.run(eisa.compile_task("pick_place", robot="ur5e"), robot="panda")
    assert (result.status, result.error.code) == ("refused", "REFERENCE.CAPABILITY_PROFILE_STALE")


def test_a_graph_may_be_larger_than_a_program(tmp_path):
    file, padding = tmp_path / "large.json", "x" * 5 * 2**20
    file.write_text(json.dumps(graph(wait("a"), metadata={"note": padding})))
    assert eisa.check(file).kind == "graph"
    file.write_text(json.dumps(program() | {"instruction": padding}))
    with pytest.raises(eisa.InputError, match="4 MiB"):
        eisa.check(file)


def test_a_fault_in_a_graph_file_has_its_line(tmp_path):
    file = tmp_path / "graph.yaml"
    file.write_text("eisa_version: 0.1.0\nnodes:\n  - node_id: a\n    opcode: WIAT\n    parameters: {}\n")
    with pytest.raises(eisa.InputError, match=r"graph\.yaml:4: .*did you mean 'WAIT'"):
        eisa.run(file, scene="pick_place")


def test_a_graph_that_has_no_digest_is_bad_input():
    with pytest.raises(eisa.InputError, match="too large"):
        eisa.run(graph(wait("a"), metadata={"serial": 2**60}), scene="pick_place")


def test_check_steps_no_physics_and_finds_unknown_names(monkeypatch):
    monkeypatch.delattr("mujoco.mj_step")
    assert eisa.check("pick_place", robot="ur5e").robot == "ur5e"
    look = {"opcode": "OBSERVE", "parameters": {"targets": ["cueb"]}}
    with pytest.raises(eisa.Failure, match="did you mean 'cube'"):
        eisa.check(graph(look), scene="pick_place")
