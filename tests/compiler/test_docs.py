import re
from pathlib import Path

from eisa.compiler import compile_program
from eisa.compiler.catalog import BUNDLED
from eisa.deployment import load_integration
from eisa.program import load_program
from tests.compiler import workshop
from tests.compiler.world import MANIFEST, ONE_ARM, named


def test_the_examples_of_the_reference_compile(tmp_path):
    page = (Path(__file__).parents[2] / "docs/programs.md").read_text(encoding="utf-8")
    program, targets, integration = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)[:3]
    (tmp_path / "program.yaml").write_text(program + targets)
    (tmp_path / "integration.yaml").write_text(integration)
    graph = compile_program(
        load_program(tmp_path / "program.yaml"),
        manifest=MANIFEST,
        profile=ONE_ARM.model_copy(update={"contract_id": "single_arm_parallel_gripper"}),
        integration=load_integration(tmp_path / "integration.yaml"),
    )
    assert named(graph)["call0.lift"].preferences.travel == 0.05
    assert list(named(graph))[-3:] == ["segment0.post0", "segment0.validator0", "final_check"]


def test_the_page_of_calls_compiles_and_names_every_argument(tmp_path):
    page = (Path(__file__).parents[2] / "docs/calls.md").read_text(encoding="utf-8")
    (tmp_path / "program.yaml").write_text(re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)[0])
    graph = compile_program(load_program(tmp_path / "program.yaml"), manifest=workshop.MANIFEST, profile=ONE_ARM)
    assert [node.opcode for node in graph.nodes].count("EXERT") == 2
    for call_id, kind in BUNDLED.items():
        row = next(
            line
            for line in page.splitlines()
            if line.lstrip("| ").startswith(f"`{call_id.removeprefix('simulation.')}`")
        )
        assert all(f"`{key}" in row for key in kind.schema.model_fields), call_id
