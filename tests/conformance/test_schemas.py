import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from typer.testing import CliRunner

import eisa
from eisa._util.documents import read_document
from eisa.cli import app
from eisa.cli.conformance import SCHEMAS
from eisa.conformance.wire import q, without
from eisa.isa.control import Receipt
from eisa.isa.errors import CATEGORIES, Error
from eisa.isa.events import TRANSITIONS, Event
from eisa.robots import bundled_robots
from eisa.tasks import bundled_tasks
from tests.conformance.targets import Honest

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "wire-format.md").read_text(encoding="utf-8")
EXAMPLES = {name: json.loads(text) for name, text in re.findall(r"```json (\w+)\n(.*?)```", PAGE, re.DOTALL)}
REACH, GRAPH = EXAMPLES["instruction"], EXAMPLES["graph"]


def invoke(*arguments):
    return CliRunner().invoke(app, ["schema", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def validators(tmp_path_factory):
    folder = tmp_path_factory.mktemp("schemas")
    assert invoke("--out", folder).exit_code == 0
    schemas = {name: json.loads((folder / f"{name}.schema.json").read_text()) for name in SCHEMAS}
    return {name: Draft202012Validator(schema) for name, schema in schemas.items()}


def goal(**pose):
    good = REACH["parameters"]["goal"]["pose"]
    return REACH | {"parameters": {"goal": {"type": "pose", "pose": good | pose}}}


def test_the_command_lists_prints_and_refuses(tmp_path):
    assert invoke().stdout.split() == list(SCHEMAS)
    Draft202012Validator.check_schema(json.loads(invoke("graph").stdout))
    wrong = invoke("grahp")
    assert wrong.exit_code == 2 and "did you mean 'graph'" in wrong.stderr
    (tmp_path / "file").touch()
    assert invoke("error", "--out", tmp_path / "file").exit_code == 2


def test_the_bundled_files_and_a_compiled_graph_validate(validators):
    for task in bundled_tasks().values():
        validators["program"].validate(read_document(task.program).data)
    for file in bundled_robots().values():
        validators["robot"].validate(read_document(file).data)
    graph = eisa.compile_task("pick_place")
    for wire in (graph.to_wire(), graph.to_wire(brief=True), graph.model_dump(mode="json")):
        validators["graph"].validate(wire)


def test_the_examples_run_and_all_that_comes_back_validates(validators):
    target = Honest()
    target.sleep(0.1)  # whether the cube is stable is unknown until it has been watched
    for name, example in EXAMPLES.items():
        validators[name].validate(example)
    for model, name in ((Receipt, "receipt"), (Event, "event"), (Error, "error")):
        model.model_validate(EXAMPLES[name])
    ends = []
    for work in (REACH, GRAPH):
        validators["receipt"].validate(receipt := target.submit(work))
        for name in (handle["instruction_id"] for handle in receipt["handles"]):
            for event in target.subscribe(name, 0, 30):
                validators["event"].validate(event)
            validators["handle"].validate(target.inspect(name))
            validators["result"].validate(event["result"])
            ends.append(event["state"])
    assert ends == ["SUCCEEDED", "SUCCEEDED", "SUCCEEDED", "CANCELLED"]
    validators["profile"].validate(target.discover())
    validators["world"].validate(target.world())


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("instruction", without(REACH, "safety")),
        ("instruction", REACH | {"opcode": "DANCE"}),
        ("instruction", REACH | {"opcode": "GRASP"}),
        ("instruction", REACH | {"urgent": True}),
        ("instruction", REACH | {"contract": {"timeout": 10}}),
        ("instruction", REACH | {"contract": {"timeout": q(10, "m")}}),
        ("instruction", REACH | {"contract": {"success": {"entity": "cube"}}}),
        ("instruction", REACH | {"parameters": REACH["parameters"] | {"resource": "hand"}}),
        ("instruction", goal(value={"position": q([0, 0, 1], "kg")})),
        ("instruction", goal(value={"position": q([0, 0], "m")})),
        ("graph", GRAPH | {"nodes": []}),
        ("graph", GRAPH | {"nodes": [GRAPH["nodes"][1] | {"parameters": {}}]}),
        ("graph", GRAPH | {"edges": [{"type": "SOON", "sources": ["near"], "target": "take"}]}),
        ("event", EXAMPLES["event"] | {"state": "DONE"}),
        ("receipt", without(EXAMPLES["receipt"], "plan_id")),
        ("error", EXAMPLES["error"] | {"code": "OOPS.NO"}),
        ("program", {"steps": []}),
        ("robot", {}),
    ],
)
def test_a_bad_message_does_not_validate(validators, name, message):
    assert validators["instruction"].is_valid(goal())
    assert not validators[name].is_valid(message)


def test_the_page_has_the_state_machine_and_the_categories():
    for state, following in TRANSITIONS.items():
        assert f"| `{state}` | {', '.join(f'`{each}`' for each in following)} |" in PAGE
    assert all(f"`{category}`" in PAGE for category in CATEGORIES.split("|"))


def test_the_example_of_running_the_suite_in_process():
    code = re.findall(r"```python\n(.*?)```", (DOCS / "conformance.md").read_text(encoding="utf-8"), re.DOTALL)[0]
    exec(code, names := {})
    assert names["report"].conforms


def test_it_replaces_its_own_files_and_no_others(tmp_path):
    assert [invoke("--out", tmp_path).exit_code for _ in range(2)] == [0, 0]
    for own in ("notes", '{"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Mine"}'):
        (file := tmp_path / "graph.schema.json").write_text(own)
        assert invoke("--out", tmp_path).exit_code == 2
        assert file.read_text() == own
