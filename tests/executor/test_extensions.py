"""A plug-in package adds a namespaced opcode (A.12)."""

import tomllib
from pathlib import Path

import pytest

from eisa.executor import capability_profile
from eisa.executor.opcodes import operations
from tests.executor.rig import Bench, graph, node, q

EXAMPLE = Path(__file__).parents[2] / "examples" / "09_wave_opcode"
WAVE = "org.example/WAVE@1.0"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """As pip leaves it: the module, and its entry points in a dist-info folder."""
    groups = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]
    (info := tmp_path / "eisa_wave-1.0.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: eisa-wave\nVersion: 1.0.0\n")
    lines = (f"[{group}]\n{name} = {value}\n" for group, entries in groups.items() for name, value in entries.items())
    (info / "entry_points.txt").write_text("".join(lines))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLE)
    yield forget()
    forget()


def forget():
    operations.cache_clear()
    capability_profile.cache_clear()


def test_without_its_package_an_extension_is_refused():
    assert Bench().submit(graph(node(WAVE, {"width": q(5, "cm")}))).code == "UNSUPPORTED.OPERATION"


def test_an_extension_is_published_checked_and_run_under_the_envelope(installed):
    bench = Bench()
    profile = bench.executor.discover()
    assert profile.extensions == {"org.example": "1.0"}
    assert "width" in profile.operations[WAVE].parameter_schema["properties"]
    assert bench.submit(graph(node(WAVE, {"width": q(5, "kg")}))).code == "INVALID.UNIT"
    assert bench.submit(graph(node(WAVE, {"width": q(5, "m")}))).code == "PLANNING.OUT_OF_REACH"
    bench.succeed(
        node(WAVE, {"width": q(5, "cm"), "times": 2}), safety={"kinematic_limits": {"max_speed": q(0.1, "m/s")}}
    )
    assert bench.speeds().sum() * 0.02 == pytest.approx(0.2, abs=0.002)
    assert bench.speeds().max() < 0.1


def test_a_fault_in_a_plug_in_fails_its_instruction_and_no_more(installed, monkeypatch):
    bench = Bench()
    ids = bench.start(node(WAVE, {"width": q(5, "cm")}))
    monkeypatch.setattr(operations()[WAVE], "prepare", lambda self, group: 1 / 0)
    bench.finish()
    assert bench.error(ids[0]).code == "INTERNAL.FAULT"
    assert bench.error(ids[0]).details["diagnostic_id"]
