"""Latches, named states, and the ways of working a mechanism other than one grasp of its handle."""

import json
import math
import re

import pytest

import eisa
from eisa.isa.errors import InputError
from tests.planning.runs import call
from tests.program.phrases import program
from tests.scene.furniture import (
    chest,
    dial,
    latched_door,
    left_alone,
    locker,
    loose,
    understood,
    wardrobe,
    work,
    write,
)

pytestmark = pytest.mark.slow

CUBE = loose("cube", "0.4 0.25 0.02", "0.02 0.02 0.02")
OPEN, CLOSE = ("open", {}), ("close", {})


def positions(folder, *joints):
    data = left_alone(folder)
    return [data.joint(name).qpos[0] for name in joints]


def steps(folder):
    return [
        node["node_id"].removeprefix("call0.") for node in json.loads((folder / "run/graph.json").read_text())["nodes"]
    ]


@pytest.mark.parametrize(("bolt", "returns_to"), [(False, 0), (True, None)], ids=["lever", "bolt"])
def test_a_latch_is_found_by_what_it_bars(tmp_path, bolt, returns_to):
    (latch,) = understood(tmp_path, latched_door(bolt=bolt)).joints[0].latches
    assert (latch.entity, latch.returns_to) == ("link_2", returns_to)
    assert 0 < latch.low < 0.1


def test_a_knob_beside_a_door_is_no_latch(tmp_path):
    assert (
        not understood(
            tmp_path, locker() + dial().replace('"link_1"', '"k"').replace('"j"', '"k"').replace("unit", "hob")
        )
        .joints[0]
        .latches
    )


@pytest.mark.parametrize(
    ("turned_deg", "calls", "door_deg"), [(0, [OPEN], 60), (50, [CLOSE], 0)], ids=["open", "close"]
)
def test_a_door_is_moved_by_its_sprung_lever(tmp_path, turned_deg, calls, door_deg):
    result = work(tmp_path, latched_door(turned_deg), *calls)
    assert result.status == "succeeded", result.error
    door_rad, lever_rad = positions(tmp_path, "j", "k")
    assert math.degrees(door_rad) == pytest.approx(door_deg, abs=7.5 if door_deg else 0.3)
    assert abs(lever_rad) < 0.1


def test_a_bolt_is_drawn_before_its_door_is_opened(tmp_path):
    result = work(tmp_path, latched_door(bolt=True), OPEN)
    assert result.status == "succeeded", result.error
    door_rad, bolt_m = positions(tmp_path, "j", "k")
    assert door_rad > math.radians(52.5) and bolt_m > 0.02


@pytest.mark.parametrize("key", ["unmoved", "protected"])
def test_a_bolt_that_is_to_stay_is_not_drawn(tmp_path, key):
    result = eisa.run(
        program(call("open", target="link_1")) | {key: ["link_2"]}, scene=write(tmp_path, latched_door(bolt=True))
    )
    assert (result.status, result.sim_time_s) == ("refused", 0)


def test_a_bolt_is_left_alone_if_the_door_is_past_it(tmp_path):
    assert work(tmp_path, latched_door(30, bolt=True), OPEN).status == "succeeded"
    assert positions(tmp_path, "k") == pytest.approx([0], abs=1e-3)


def test_a_door_whose_bolt_springs_back_is_refused_with_the_bolt(tmp_path):
    result = work(tmp_path, latched_door(bolt=True).replace('damping="5"', 'damping="5" stiffness="200"'), OPEN)
    assert (result.status, result.error.details["latch"]) == ("refused", "link_2")


def test_a_drawer_with_no_handle_is_pulled_by_the_inside_of_its_front(tmp_path):
    bare = re.sub('<geom type="box" size="0.0(18|07) .*?/>', "", chest(out_m=0.07, ref=0.07))
    result = work(tmp_path, bare, OPEN)
    assert result.status == "succeeded", result.error
    assert positions(tmp_path, "j")[0] > 0.135


def test_a_shut_drawer_with_nothing_to_pull_by_is_refused(tmp_path):
    bare = re.sub('<geom type="box" size="0.0(18|07) .*?/>', "", chest())
    back = '<geom type="box" size="0.004 0.13 0.11" pos="0.825 0 0.11"/>'
    sides = "".join(f'<geom type="box" size="0.1 0.004 0.11" pos="0.72 {y} 0.11"/>' for y in (-0.107, 0.107))
    result = work(tmp_path, bare + back + sides, OPEN)
    assert result.status == "refused"
    assert "put 'handle' in the name" in result.error.message


def test_a_bar_with_no_room_for_a_grasp_is_hooked(tmp_path):
    ledge = '<geom type="box" size="0.02 0.12 0.004" pos="0.59 0 0.135"/>'
    world = chest(floor_m=0.02) + ledge
    result = work(tmp_path, world, ("open", {"grasp": False}))
    assert result.status == "succeeded", result.error
    assert "grasp" not in steps(tmp_path)
    assert positions(tmp_path, "j")[0] > 0.13


def test_a_dial_that_turns_further_than_the_wrist_gets_a_second_grasp(tmp_path):
    result = work(tmp_path, dial("-600 600", joint='damping="0.05" frictionloss="0.05"'), ("turn", {"to": -9}))
    assert result.status == "succeeded", result.error
    assert "first.grasp" in steps(tmp_path)
    assert abs(positions(tmp_path, "j")[0]) == pytest.approx(9, abs=0.03)


def test_a_door_that_one_grasp_cannot_open_is_opened_in_two_legs(tmp_path):
    result = work(tmp_path, wardrobe(), ("open", {"amount": 0.9}))
    assert result.status == "succeeded", result.error
    assert "first.exert" in steps(tmp_path)
    assert positions(tmp_path, "j")[0] == pytest.approx(math.radians(0.9 * 170), abs=0.03)


def test_what_would_spring_back_is_held(tmp_path):
    result = work(tmp_path, chest(joint='damping="8" stiffness="40"'), ("open", {"hold": True}))
    assert result.status == "succeeded", result.error
    assert positions(tmp_path, "j")[0] > 0.13


def test_a_press_with_a_least_force_reaches_the_stop(tmp_path):
    plunger = """<body name="link_1" pos="0.5 0 0.1"><geom type="cylinder" size="0.02 0.01" mass="0.3"/>
      <joint name="j" type="slide" axis="0 0 -1" range="0 0.025" damping="5" frictionloss="5"/></body>"""
    result = work(tmp_path, plunger, ("press", {"min_force": 8}))
    assert result.status == "succeeded", result.error
    assert positions(tmp_path, "j")[0] == pytest.approx(0.025, abs=0.001)


def set_state(folder, state, states):
    overrides = folder / "overrides.json"
    overrides.write_text(json.dumps({"scene_overrides": {"things": {"link_1": {"states": states}}}}))
    return work(folder, dial("-90 120"), ("set", {"state": state}), integration=overrides)


@pytest.mark.parametrize(("state", "low", "high"), [("simmer", 0.47, 0.53), ("grill", -1.2, -0.9), ("on", 1.5, 2.1)])
def test_a_dial_is_set_to_a_named_state(tmp_path, state, low, high):
    result = set_state(tmp_path, state, {"simmer": 0.5, "grill": [-1.2, -0.9]})
    assert result.status == "succeeded", result.error
    assert low <= positions(tmp_path, "j")[0] <= high


@pytest.mark.parametrize(
    ("state", "states", "words"),
    [
        ("simer", {"simmer": 0.5}, "did you mean 'simmer'"),
        ("high", {"high": 3}, "outside the range"),
        ("high", {"high": [1, 0.5]}, "must be less than"),
    ],
)
def test_a_state_that_makes_no_sense_is_bad_input(tmp_path, state, states, words):
    with pytest.raises(InputError, match=words):
        set_state(tmp_path, state, states)


@pytest.mark.parametrize(
    ("calls", "words"),
    [([("open", {"hold": True}), CLOSE], "last call"), ([("press", {"min_force": 20})], "at most half")],
)
def test_arguments_that_cannot_work_are_bad_input(tmp_path, calls, words):
    with pytest.raises(InputError, match=words):
        work(tmp_path, chest(), *calls)


def test_a_drawer_is_opened_further_for_what_would_not_go_in(tmp_path):
    tin = """<body name="tin" pos="0.4 0.25 0.05"><freejoint/><geom type="cylinder" size="0.063 0.05" mass="0.1"/>
      <geom type="box" size="0.012 0.012 0.02" pos="0 0 0.07" mass="0.01"/></body>"""
    scene = write(tmp_path, chest(out_m=0.133, ref=0.133) + tin)
    result = eisa.do("put the tin in the drawer", scene=scene, robot="panda", out=tmp_path / "run", save_physics=True)
    assert result.status == "succeeded", result.error
    assert positions(tmp_path, "j")[0] > 0.145


def say(folder, world, sentence, **options):
    return eisa.do(
        sentence, scene=write(folder, world), robot="panda", out=folder / "run", save_physics=True, **options
    )


@pytest.mark.parametrize(
    ("world", "sentence", "joint", "low", "high"),
    [
        (chest(), "pull the drawer halfway out", "j", 0.07, 0.08),
        (chest(out_m=0.15, ref=0.15), "close the drawer a third of the way", "j", 0.095, 0.105),
        (dial("0 120"), "turn the knob on halfway", "j", 1.01, 1.08),
        (latched_door(), "open the door", "j", 0.91, 1.06),
        (latched_door(bolt=True), "unlock the door", "k", 0.02, 0.051),
    ],
    ids=["halfway", "a third", "knob", "lever", "unlock"],
)
def test_a_sentence_sets_a_mechanism(tmp_path, world, sentence, joint, low, high):
    result = say(tmp_path, world, sentence)
    assert result.status == "succeeded", result.error
    assert low <= positions(tmp_path, joint)[0] <= high


def test_a_sentence_names_a_state(tmp_path):
    overrides = tmp_path / "overrides.json"
    overrides.write_text(json.dumps({"scene_overrides": {"things": {"link_1": {"states": {"slow_roast": 0.7}}}}}))
    result = say(tmp_path, dial(), "set the knob to slow roast", integration=overrides)
    assert result.status == "succeeded", result.error
    assert positions(tmp_path, "j")[0] == pytest.approx(0.7, abs=0.03)


@pytest.mark.parametrize(
    ("world", "sentence", "words"),
    [
        (chest(), "lock the drawer", "has no latch"),
        (latched_door(), "unlock the door", "springs back"),
        (latched_door(30, bolt=True), "lock the door", "while that is open"),
        (chest() + CUBE, "open the drawer halfway, then put the cube in it", "is to stay as it was set"),
        (chest() + CUBE, "pick up the cube halfway", "halfway"),
    ],
    ids=["no latch", "spring", "open", "too narrow", "no mechanism"],
)
def test_a_setting_that_cannot_be_kept_is_refused(tmp_path, world, sentence, words):
    result = say(tmp_path, world, sentence)
    assert result.status == "refused"
    assert words in result.error.message
