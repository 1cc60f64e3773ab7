"""The steps that nobody said."""

import random

import numpy as np
import pytest

from benchmarks.blocks import fewest, is_valid, moves_for, random_towers
from benchmarks.worlds import World
from eisa import Failure
from eisa.command.interpret import interpret
from eisa.compiler.task_planner.constraints import PlanningConstraints
from eisa.compiler.task_planner.planner import plan
from eisa.geometry.region import Zone
from eisa.geometry.transform import Transform
from eisa.scene_graph.areas import holds
from tests.command.kitchen import kitchen, study


def steps(sentence, world=None, **means):
    layout = (world or kitchen()).layout()
    intent = interpret(sentence, layout)
    script = plan(intent, layout, PlanningConstraints(**means))
    assert all(holds(goal, script.scene) for goal in list(intent.standing())[-1])
    kinds = (each.call.get("call_id", each.call["kind"]).removeprefix("eisa.") for each in script.entries)
    return [
        f"{each.subject}>{each.target}" if each.target else f"{kind} {each.subject}"
        for kind, each in zip(kinds, script.entries, strict=True)
        if kind != "pick"
    ]


def test_towers_of_five_are_rebuilt_validly_and_nearly_as_briefly_as_can_be():
    cases = [[random_towers(5, random.Random(2 * seed + end)) for end in range(2)] for seed in range(25)]
    plans = [moves_for(*case)[0] for case in cases]
    assert all(is_valid(*case, moves) for case, moves in zip(cases, plans, strict=True))
    assert sum(map(len, plans)) <= 1.05 * sum(fewest(*case) for case in cases)


def test_fifty_blocks_take_at_most_two_moves_each():
    case = [random_towers(50, random.Random(end)) for end in range(2)]
    moves, _ = moves_for(*case)
    assert is_valid(*case, moves) and len(moves) <= 100


def test_a_drawer_is_opened_once_and_shut_last():
    assert steps("close the top drawer and put the red and green cubes in it") == [
        "open drawer_b",
        "red_cube>drawer_b",
        "green_cube>drawer_b",
        "close drawer_b",
    ]


def test_a_drawer_above_is_shut_first_and_a_thing_between_the_two_is_set_aside():
    assert steps("move the keys to the top drawer") == ["open drawer_a", "keys>table", "open drawer_b", "keys>drawer_b"]
    opened = kitchen().chest("cabinet", (0.75, -0.5, 0), ["drawer_a", "drawer_b"], ["drawer_b"])
    assert steps("put the red cube in the bottom drawer", opened)[:2] == ["close drawer_b", "open drawer_a"]


def test_what_stands_before_a_drawer_is_moved_first():
    world = kitchen().solid("jar", (0.55, -0.5, 0), (0.04, 0.04, 0.08))
    assert steps("open the bottom drawer", world) == ["jar>table", "open drawer_a"]


def test_a_lid_is_taken_off():
    world = kitchen().solid("lid", (0.75, 0.55, 0.06), (0.17, 0.17, 0.005))
    assert steps("put the can in the red bin", world) == ["lid>table", "soupCan>red_bin"]


def test_a_small_place_is_cleared_and_a_roomy_one_is_not():
    world = kitchen().solid("coaster", (0.3, 0, 0), (0.06, 0.06, 0.004), mobility="fixed")
    world.solid("die", world.top("coaster"))
    assert steps("put the can on the coaster", world) == ["die>table", "soupCan>coaster"]
    assert steps("put the can on the plate", world) == ["soupCan>plate"]


def test_a_spot_beside_something_is_cleared():
    world = World().table(size=(0.5, 0.5)).solid("post", (0.5, 0.1, 0), mobility="fixed")
    world.solid("slab", (0.5, 0.19, 0), (0.2, 0.11, 0.02)).solid("cube", (0.4, -0.1, 0))
    assert steps("put the cube to the left of the post", world) == ["slab>table", "cube>table"]


def test_a_full_hand_is_emptied_only_if_there_is_no_other():
    world = kitchen()
    world.held["hand"] = "red_cube"
    assert steps("put it in the top drawer", world) == ["red_cube>table", "open drawer_b", "red_cube>drawer_b"]
    assert steps("put it in the top drawer", world, hands=2) == ["open drawer_b", "red_cube>drawer_b"]


def test_nothing_is_done_for_what_holds_already():
    assert steps("put the blue cube on the plate and close the top drawer") == []


@pytest.mark.parametrize(
    ("sentence", "why"),
    [
        ("put the red cube on the green cube and the green cube on the red cube", "each needs the other in place"),
        ("put the red cube on the plate and in the red bin", "cannot be both"),
        ("put the red cube on the red cube", "itself"),
        ("put the red cube and the can on the green cube", "no room for them side by side"),
        ("pick up the red cube and the can", "the robot has 1 hand"),
    ],
)
def test_goals_that_contradict_have_a_reason(sentence, why):
    with pytest.raises(Failure, match=why) as refusal:
        steps(sentence)
    assert refusal.value.error.code == "PLANNING.CONTRADICTION"


@pytest.mark.parametrize(
    ("sentence", "protected", "why"),
    [
        ("put the red cube in the red bin", "die", "'die' is not to be"),
        ("put everything taller than the can in the red bin", "vase", "'vase' is not to be touched"),
        ("put the yellow mug on the plate", "bead", "it is on or in 'mug_1'"),
        ("put the can in the bottom drawer", "keys", "it is on or in 'drawer_a'"),
    ],
)
def test_no_added_step_moves_what_is_protected(sentence, protected, why):
    world = kitchen()
    world.solid("die", world.top("red_cube"), (0.02, 0.03, 0.01))
    with pytest.raises(Failure, match=why):
        steps(sentence, world, protected=frozenset([protected]))


def test_a_long_thing_ends_next_to_another():
    assert steps("put the phone next to the laptop", study()) == ["phone>table"]


def test_what_is_picked_up_and_put_back_is_moved():
    assert steps("pick up the can and put it back") == steps("pick up the can then put it down") == ["soupCan>table"]


def test_a_tool_goes_straight_to_where_it_is_wanted_next():
    assert steps("wipe the plate and put the sponge in the red bin")[-2:] == ["wipe sponge", "sponge>red_bin"]


def test_between_is_near_the_middle_of_the_gap():
    world = World().table().solid("jar", (0.5, 0.4, 0)).solid("tin", (0.5, -0.4, 0)).solid("cube", (0.5, 0.33, 0))
    layout = world.layout()
    script = plan(interpret("put the cube between the jar and the tin", layout), layout, PlanningConstraints())
    assert abs(script.scene["cube"].center[1]) < 0.05


def test_a_drawer_that_is_to_stay_shut_is_not_opened_on_the_way():
    with pytest.raises(Failure, match="'drawer_a' is not to be opened"):
        steps("take the keys out of the bottom drawer without opening it")


@pytest.mark.parametrize(
    "sentence", ["put the can in the red bin", "put the can in front of the red bin", "put the red cube on the plate"]
)
def test_a_zone_that_is_in_the_way_is_named(sentence):
    zone = Zone(Transform.of().shifted(np.array([0.6, 0.55, 0])), np.array([0.4, 0.3, 0.5]), 0)
    with pytest.raises(Failure, match="keep_out"):
        steps(sentence, zones=(zone,))


def test_nothing_is_planned_into_what_is_too_small_for_it():
    with pytest.raises(Failure, match="'laptop' is too large for 'mug'"):
        steps("put the laptop in the mug", study())
