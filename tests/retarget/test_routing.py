import json

import pytest
from typer.testing import CliRunner

import eisa
from eisa.cli import app
from eisa.robots import bundled_robots
from tests.executor.rig import box, graph, pick, scene_file


def routes(folder, cube, **options):
    found = eisa.route_task(graph(*pick()), scene=scene_file(folder, cube), **options)
    return {route.robot: route for route in found}


def test_rd4c_an_uncertain_task_goes_to_the_robot_whose_grasp_tolerates_it(tmp_path):
    small = routes(tmp_path, box("cube", (0.5, 0, 0.02), mass=0.1), robots=["panda", "ur5e"], uncertainty=0.01)
    assert [(r.robot, r.capable, r.tolerant) for r in small.values()] == [("ur5e", True, True), ("panda", True, False)]
    wide = routes(tmp_path, box("cube", (0.5, 0, 0.035), [0.035] * 3, 0.1), robots=["panda"])["panda"]
    assert (wide.envelope_m, wide.tightest) == (pytest.approx((0.08 - 0.07) / 2), "cube")


def test_a_declared_envelope_stands_in_for_the_size_of_the_pads(tmp_path):
    file = tmp_path / "caging.yaml"
    text = bundled_robots()["panda"].read_text()
    file.write_text(text.replace("      opening_m:", "      grasp_envelope_m: 0.013\n      opening_m:"))
    (route,) = routes(tmp_path, box("cube", (0.5, 0, 0.02), mass=0.1), robots=[file], uncertainty=0.012).values()
    assert (route.tolerant, route.envelope_m) == (True, 0.013)


def test_a_robot_that_cannot_is_told_why_with_the_figures(tmp_path):
    found = routes(tmp_path, box("cube", (0.5, 0, 0.02), mass=3.5), robots=["panda", "ur5e"])
    assert found["ur5e"].capable and not found["panda"].capable
    assert (found["panda"].error.code, found["panda"].error.details["payload_kg"]) == ("PLANNING.TOO_HEAVY", 2.27)


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("--for pick_place --robot panda", 0, "tolerates an error of 8.5 mm"),
        ("--for pick_place --robot panda --uncertainty 0.05", 3, "not at this uncertainty"),
        ("--for pick_place --uncertainty nan", 2, "at least 0 m"),
        ("--for pick_plaice", 2, "did you mean"),
        ("--uncertainty 0.01", 2, "give --for"),
    ],
)
def test_the_command_says_it_and_exits_by_it(arguments, status, said):
    outcome = CliRunner().invoke(app, ["robots", *arguments.split()], catch_exceptions=False)
    assert outcome.exit_code == status
    assert said in outcome.output


def test_the_command_gives_json():
    outcome = CliRunner().invoke(app, ["robots", "--for", "pick_place", "--json"], catch_exceptions=False)
    routes = {route["robot"]: route for route in json.loads(outcome.stdout)}
    assert routes.keys() == bundled_robots().keys()
    assert [name for name, route in routes.items() if not route["capable"]] == ["t1"]
    assert "has no gripper" in routes["t1"]["error"]["message"]
