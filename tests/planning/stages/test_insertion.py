"""Insertion and extraction: whole runs that are judged again from their physics records, and refusals."""

import json

import numpy as np
import pytest

import eisa
from benchmarks.insertion import KINDS, block, episode, misplaced, rod, socket, tube, write
from eisa.api.config import RunConfig
from eisa.bench.oracle.claims import Claims
from eisa.bench.outcome import measure
from tests.program.phrases import invoke, program

PEG = block(0.02, 0.02, 0.08)
SOCKET = socket(4, 0.0205, 0.03)


def scene(part=PEG, mate=SOCKET, at="0.5 -0.12 0.75", more=""):
    return f"""<mujoco><worldbody><body name="table" pos="0.4 0 0.73"><geom type="box" size=".7 .6 .02"/></body>
      <body name="mate" pos="0.5 0.12 0.75">{mate}</body>
      <body name="part" pos="{at}"><freejoint/>{part}</body>{more}</worldbody></mujoco>"""


def outcome(folder, xml, *calls, robot="panda", **arguments):
    """That of an insertion, or else of a pick and these calls."""
    file, environment = write(folder, xml, **arguments)
    if calls:
        file.write_text(json.dumps(program(invoke("pick", object="part"), *calls)))
    return measure(file, RunConfig(scene=environment, robot=robot))


@pytest.mark.parametrize("kind", KINDS)
def test_half_a_millimeter_of_clearance_is_found_from_two_millimeters_off(kind):
    result = episode(kind, "panda", 0, clearance_m=0.0005, error_m=0.002)
    assert (result.status, result.message) == ("succeeded", "")


@pytest.mark.parametrize("robot", ["ur10", "stretch"])
def test_a_stiff_arm_does_not_strike_the_seat_and_a_short_one_holds_the_peg_square(robot):
    result = measure("insert_peg", RunConfig(robot=robot, seed=4))
    assert (result.status, result.message) == ("succeeded", "")


@pytest.mark.parametrize("robot", ["panda", "ur5e"])
def test_a_thin_pin_is_not_spun_out_of_the_jaws_by_the_search(tmp_path, robot):
    with misplaced("mate", np.array([0.0016, 0.0012, 0])):
        result = outcome(tmp_path, scene(rod(0.006, 0.05), socket(12, 0.0065, 0.015)), robot=robot)
    assert (result.status, result.message) == ("succeeded", "")


def test_a_hole_that_is_beyond_the_search_is_a_jam(tmp_path):
    with misplaced("mate", np.array([0.007, 0, 0])):
        result = outcome(tmp_path, scene(mate=socket(4, 0.022, 0.03)))
    assert result.code == "EXECUTION.JAMMED" and "no way in within 4 mm" in result.message


def test_a_place_inside_a_tight_hole_is_an_insertion(tmp_path):
    result = outcome(tmp_path, scene(), invoke("place", object="part", inside="mate"))
    assert (result.status, result.message) == ("succeeded", "")


@pytest.mark.parametrize(
    ("xml", "arguments", "cause"),
    [
        (scene(mate=socket(4, 0.019, 0.03)), {}, "is 19.0 mm wide, and 'part', at 20.0 mm"),
        (scene(mate=block(0.05, 0.05, 0.03)), {}, "neither has a hole or a slot"),
        (scene(), {"depth": 0.04}, "there is room for 30.0 mm"),
        (scene(more=f'<body name="lid" pos="0.5 0.12 0.788">{block(0.03, 0.03, 0.004)}</body>'), {}, "'lid' stops it"),
        (scene(block(0.08, 0.02, 0.02)), {"keep_attitude": True}, "only if it is tilted"),
    ],
    ids=["narrow", "solid", "shallow", "covered", "lying"],
)
def test_what_cannot_go_in_is_refused_before_any_motion(tmp_path, xml, arguments, cause):
    result = outcome(tmp_path, xml, **arguments)
    assert result.status == "refused" and cause in result.message


LEVEL = f'<frame pos="0 0 0.12" euler="0 -90 0">{socket(4, 0.0205, 0.05)}</frame>'


@pytest.mark.parametrize(
    "xml",
    [
        scene(at="0.5 0.12 0.758"),
        scene(tube(6, 0.0205, 0.015), rod(0.02, 0.05), "0.5 0.12 0.75"),
        scene(block(0.09, 0.02, 0.02), LEVEL, "0.447 0.12 0.86"),
    ],
    ids=["peg", "nut", "level"],
)
def test_a_pick_draws_a_thing_out_of_its_mate(tmp_path, xml):
    result = outcome(tmp_path, xml, invoke("place", object="part", on="table"))
    assert (result.status, result.message) == ("succeeded", "")


@pytest.mark.parametrize(
    ("at", "depth", "faults"),
    [
        ("0.5 0.12 0.758", None, []),
        ("0.5 0.12 0.758", 0.04, ["part is only 30 mm into mate"]),
        ("0.514 0.12 0.788", None, ["part is only 0 mm into mate"]),
        ("0.5 0.166 0.75", None, ["part is only 0 mm into mate"]),
    ],
    ids=["seated", "short", "on the rim", "beside"],
)
def test_the_oracle_measures_how_far_in_a_thing_is(tmp_path, at, depth, faults):
    file, environment = write(tmp_path, scene(at=at, mate=SOCKET + block(0.02, 0.04, 0.038, (0.025, 0, 0))))
    file.write_text(json.dumps(program(invoke("registered", call_id="eisa.scan", arguments={}))))
    eisa.run(file, scene=environment, out=tmp_path / "run", save_physics=True)
    claims = Claims(work=[("eisa.insert", {"object": "part", "target": "mate", "depth": depth})])
    assert claims.faults(tmp_path / "run") == faults
