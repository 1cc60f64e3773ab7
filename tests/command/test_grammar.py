"""Sentences and the goals that they mean. The expected goals are model-labeled."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.worlds import World
from eisa import Failure
from eisa.command.interpret import interpret
from eisa.compiler.task_planner.constraints import PlanningConstraints
from eisa.compiler.task_planner.planner import plan
from tests.command.kitchen import kitchen

LAYOUT = kitchen().layout()
CUBES = ("red_cube", "green_cube", "blue_cube")


def each(relation, names, target):
    return ", ".join(f"{relation}({name}, {target})" for name in names)


UNDERSTOOD = {
    "inside(red_cube, blue_bin)": [
        "put the red cube in the blue bin",
        "Please, could you PUT the Red Cube into the blue bin? Thanks!",
        "pick up the red block and stash it in the blue bin",
        "pick the red cube up, then place it inside the blue bin.",
        "move red cube to blue bin",
        "put teh red cbue in the blue bin",
        "plase the red_cube in the blue_bin",
        "robot, I'd like you to transfer the red cube from the table to the blue bin",
        "in the blue bin, put the red cube",
        "take the leftmost cube and put it in the middle bin",
        "put the cube on the left in the blue bin",
        "put the cube that is red in the bin that is blue",
        "put the second largest cube in the blue container",
        "put the cube to the left of the green cube in the blue bin",
        "put the cube closest to the yellow mug in the second bin from the left",
        "first, put the square red thing in the blue bin",
        "go get the red cube and put it in the blue bin",
        "pick up the red cube to put it in the blue bin",
    ],
    "inside(blue_cube, red_bin)": [
        "put the cube on the plate in the red bin",
        "put the smallest cube in the red bin",
        "take the cube off the plate and put it in the red bin",
        "put the block that's lying on the plate into the left bin",
        "empty the plate into the red bin",
    ],
    "on(soupCan, plate)": [
        "put the can on the plate",
        "can you put the soup can on the dish",
        "put the can of soup on top of the plate",
        "put the red cylinder onto the plate",
        "put the thing between the plate and the white mug on the plate",
        "put the soup on the plate",
    ],
    "on(mug_1, plate)": [
        "put the left mug on the plate",
        "put the yellow cup on the plate",
        "put mug 1 on the plate",
        "put the mug with the bead in it on the plate",
    ],
    "on(mug_2, plate)": [
        "put the empty mug on the plate",
        "set the mug next to the can on the plate",
        "put mug two on the plate",
    ],
    each("inside", CUBES, "red_bin"): [
        "put the cubes in the red bin",
        "put all of the blocks into the red bin",
        "put every cube in the red bin",
        "put the three cubes in the red bin",
        "put the red, green and blue cubes in the red bin",
        "put the red cube, the green one, and the blue one in the red bin",
        "pick up all the cubes and put them in the red bin",
    ],
    each("inside", CUBES[:2], "red_bin"): [
        "put all the cubes except the blue one in the red bin",
        "put all cubes but the one on the plate in the red bin",
        "put the cubes in the red bin, except for the smallest",
        "put the cubes in the red bin but not the blue cube",
        "put both the red cube and the green cube in the red bin",
        "put the red and the green cube in the red bin",
        "put the cubes on the left in the red bin",
    ],
    "inside(green_cube, red_bin)": [
        "put all the cubes except the red one and the blue one in the red bin",
        "put a cube in the red bin",
    ],
    "inside(green_cube, red_bin), inside(red_cube, red_bin)": [
        "put two cubes in the red bin",
        "put 2 of the cubes in the red bin",
    ],
    each("inside", ("mug_1", "mug_2"), "red_bin"): ["put both mugs in the red bin"],
    "inside(red_cube, red_bin), inside(green_cube, blue_bin)": [
        "put the red cube in the red bin and the green one in the blue one",
        "put the red cube in the red bin, and put the green in the blue",
    ],
    "on(red_cube, plate), on(blue_cube, green_cube)": [
        "put the red cube on the plate and the blue cube on the green one"
    ],
    "on(red_cube, plate), inside(soupCan, blue_bin)": [
        "put the red cube on the plate and the can in the blue bin",
        "put the red cube on the plate, put the can in the blue bin",
    ],
    "inside(red_cube, red_bin), inside(green_cube, blue_bin), inside(blue_cube, blue_bin)": [
        "put the red cube in the red bin and the other cubes in the blue bin",
        "put the red cube in the red bin and put the others in the blue bin",
        "put the red cube in the red bin and the rest of the cubes in the blue bin",
    ],
    "inside(red_cube, red_bin), inside(green_cube, green_bin), inside(blue_cube, blue_bin)": [
        "sort the cubes by colour",
        "sort the blocks into the bins by color",
        "put each cube in the matching bin",
        "put the cubes in the bins of the same colour",
        "put each cube in the bin of its own colour",
    ],
    each("inside", CUBES, "drawer_b") + ", closed(drawer_b)": [
        "put the cubes in the top drawer and close it",
        "put the cubes in the upper drawer of the cabinet and shut the drawer",
    ],
    "open(drawer_a)": [
        "open the bottom drawer",
        "pull out the cabinet's lower drawer",
        "pull the bottom drawer open",
        "grab the handle of the bottom drawer and open it",
        "open drawer a",
        "open the drawer with the keys",
    ],
    "closed(drawer_b)": ["push the top drawer shut", "close the top drawer", "push in the top drawer"],
    "open(drawer_b); then closed(drawer_b)": ["open and close the top drawer"],
    "open(drawer_b), inside(red_cube, drawer_b)": [
        "open the top drawer and put the red cube in it",
        "open the top drawer and put the red cube inside",
    ],
    "closed(drawer_b), on(red_cube, cabinet)": ["close the top drawer and put the red cube on top of it"],
    "on(red_cube, plate); then pressed(button)": [
        "put the red cube on the plate and press the button",
        "press the button after you put the red cube on the plate",
        "before pressing the button, put the red cube on the plate",
        "after putting the red cube on the plate, push the button",
    ],
    "on(red_cube, green_cube), on(blue_cube, red_cube)": [
        "stack the cubes",
        "build a tower out of the blocks",
        "stack the cubes from largest to smallest",
        "stack the green, red and blue cubes",
        "put the cubes on top of each other",
    ],
    "on(blue_cube, green_cube), on(red_cube, blue_cube)": ["make a tower of the cubes with the red one on top"],
    "on(red_cube, green_cube), on(green_cube, blue_cube)": [
        "stack the red cube on the green cube on the blue cube",
        "put the red cube on the green cube and the green cube on the blue cube",
    ],
    "on(red_cube, green_cube), inside(green_cube, red_bin)": [
        "stack the red cube on the green one and put them in the red bin"
    ],
    "on(green_cube, red_cube)": ["put the red cube under the green cube"],
    "left_of(soupCan, plate)": [
        "put the can to the left of the plate",
        "put the can on the left side of the plate",
        "put the can on the table, left of the plate",
    ],
    "in_front_of(soupCan, red_bin)": ["put the can in front of the red bin"],
    "behind(soupCan, vase)": ["move the can behind the vase"],
    "next_to(soupCan, vase)": ["put the can beside the vase", "move the can next to the vase"],
    "between(soupCan, vase, plate)": ["put the can between the vase and the plate"],
    "on(soupCan, table, middle)": ["put the can in the middle of the table"],
    "on(soupCan, table, left)": ["put the can on the left side of the table", "put the can on the table on the left"],
    "moved(soupCan, right)": ["move the can to the right"],
    "pushed(red_cube, left)": ["push the red cube to the left", "slide the red block left"],
    "off(keys, drawer_a)": [
        "take the keys out of the bottom drawer",
        "remove the keys from the drawer",
        "empty the bottom drawer",
    ],
    "off(blue_cube, plate)": ["clear the plate", "take the cube off the plate"],
    "holding(keys)": ["pick up the keys", "get the keys from the bottom drawer", "lift the keys"],
    "holding(soupCan); then returned()": ["fetch the can", "bring the can back"],
    "poured(mug_1, mug_2)": [
        "pour the yellow mug into the white mug",
        "pour the beads from the left mug into the other mug",
        "fill the white mug from the yellow mug",
        "pour the bead into the empty mug",
    ],
    "wiped(plate, sponge)": [
        "wipe the plate",
        "clean the plate with the sponge",
        "pick up the sponge and wipe the plate with it",
    ],
    "hanging_from(coat, rack)": ["hang the coat on the rack", "hang up my jacket", "take the coat and hang it up"],
    "at(rack)": ["go to the rack", "drive over to the rack", "move to the rack"],
    "seen(keys)": ["find my keys", "look for the keys"],
    "on(red_cube, plate); never touching vase": [
        "put the red cube on the plate without touching the vase",
        "don't touch the vase, and put the red cube on the plate",
        "put the red cube on the plate but do not move the vase",
        "put the red cube on the plate and leave the vase alone",
    ],
    "on(red_cube, plate); at most 0.15 m/s": ["put the red cube on the plate slowly"],
    "on(red_cube, plate), next_to(soupCan, red_cube)": ["put the red cube on the plate and the can next to it"],
    "inside(red_cube, red_bin), inside(soupCan, red_bin)": [
        "put the red cube in the red bin and put the can there too"
    ],
}
REFUSED = {
    "put the cube on the plate": "red_cube or green_cube or blue_cube",
    "put the red cube in the bin": "red_bin or blue_bin or green_bin",
    "put the red cube in the cabinet": "drawer_a or drawer_b",
    "put the cubes in the bins": "the place for 'red_cube'",
    "put some cubes in the red bin": "how many",
    "put the two cubes in the red bin": "asks for 2, and there are 3",
    "put four cubes in the red bin": "asks for 4",
    "put the purple cube on the plate": "no cube is known to be 'purple'",
    "put the wooden cube on the plate": "'wooden'",
    "put the dirty mug in the red bin": "'dirty'",
    "put the big blue cube in the red bin": "nothing fits",
    "put the left vase on the plate": "nothing fits",
    "put the red cube from the plate in the red bin": "nothing fits",
    "put the banana on the plate": "nothing in the scene is 'the banana'",
    "put the cap on the plate": "nothing in the scene is 'the cap'",
    "put the cane on the plate": "nothing in the scene is 'the cane'",
    "put the plate in the red bin": "is fixed",
    "open the plate": "no slide or hinge",
    "don't put the red cube on the plate": "negated",
    "never open the top drawer": "only what not to do",
    "put the red cube not on the plate": "",
    "put the red cube on the plate if the drawer is open": "'if'",
    "put the red cube on the plate unless it is full": "'unless'",
    "put the red or the green cube on the plate": "'or'",
    "pick up the red cube upside down": "",
    "put the red cube on the plate twice": "",
    "put the red cube on the plate in 5 minutes": "",
    "put the red cube on the plate with the left hand": "",
    "put the red cube on the plate tomorrow": "",
    "put the red cube 5 cm to the left of the plate": "",
    "put the red cube halfway on the plate": "",
    "move the red cube a little to the left": "",
    "press the button three times": "",
    "put the red cube on the plate and dance": "",
    "put the red cube on the plate and rotate it": "how far to rotate",
    "put the red cube on the plate without opening anything": "",
    "put all the cubes except the can in the red bin": "cannot be an exception",
    "put the red cube on the plate and the can": "where soupCan",
    "put the red cube": "where red_cube",
    "put it on the plate": "nothing that was said before",
    "put the red cube under the plate": "under",
    "put the red cube on the left hand": "",
    "the desk is messy": "begins with what to do",
    "put the red cube in the mug on the right and move it to the plate": "'it' may mean",
}


@pytest.mark.parametrize(
    ("sentence", "goals"), [(each, goals) for goals, sentences in UNDERSTOOD.items() for each in sentences]
)
def test_it_is_understood(sentence, goals):
    assert str(interpret(sentence, LAYOUT)) == goals


@pytest.mark.parametrize(("sentence", "why"), REFUSED.items())
def test_it_is_refused_and_no_word_is_dropped(sentence, why):
    with pytest.raises(Failure) as refusal:
        print(interpret(sentence, LAYOUT))
    assert why in str(refusal.value)


def test_a_question_settles_each_doubt():
    asked = []
    intent = interpret(
        "put the cube in the bin", LAYOUT, lambda question, options: asked.append(question) or options[1]
    )
    assert str(intent) == "inside(green_cube, blue_bin)" and len(asked) == 2
    with pytest.raises(Failure, match="may mean"):
        interpret("put the cube in the bin", LAYOUT, lambda *_: None)


def test_someone_who_faces_the_robot_has_the_other_left():
    facing = kitchen().layout("facing")
    assert str(interpret("pick up the left mug", facing)) == "holding(mug_2)"
    assert str(interpret("pick up the mug on your left", facing)) == "holding(mug_1)"
    assert str(interpret("pick up the front cube", facing)) == "holding(blue_cube)"


def test_names_that_are_also_other_words():
    world = World().table()
    for index, name in enumerate(
        ("a", "b", "orange", "orange_juice", "place_mat", "top", "tomato_sauce", "Tasse_für_Tee")
    ):
        world.solid(name, (0.4, 0.1 * index - 0.4, 0))
    for sentence, goals in {
        "put a on b": "on(a, b)",
        "put block b on block a": "on(b, a)",
        "put the orange on the place mat": "on(orange, place_mat)",
        "put the top on the orange juice": "on(top, orange_juice)",
        "pick up the Tasse für Tee": "holding(Tasse_für_Tee)",
    }.items():
        assert str(interpret(sentence, world.layout())) == goals
    with pytest.raises(Failure, match="nothing in the scene is 'the tomato'"):
        interpret("pick up the tomato", world.layout())


def test_what_is_in_the_hand_is_it():
    world = kitchen()
    world.held["hand"] = "green_cube"
    for sentence in ("put it in the red bin", "put the cube in the red bin", "place in the red bin"):
        assert str(interpret(sentence, world.layout())) == "inside(green_cube, red_bin)"


WORDS = sorted({word for sentences in UNDERSTOOD.values() for each in sentences for word in each.split()})


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from([each for sentences in UNDERSTOOD.values() for each in sentences]), st.data())
def test_a_garbled_sentence_gets_a_plan_or_a_refusal_and_never_a_crash(sentence, data):
    words = sentence.split()
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(words)))
        words[at : at + data.draw(st.integers(0, 2))] = data.draw(st.lists(st.sampled_from(WORDS), max_size=2))
    with suppress(Failure):
        intent = interpret(" ".join(words), LAYOUT)
        assert all(name in LAYOUT.things for goal in intent.goals for name in goal.entities)
        plan(intent, LAYOUT, PlanningConstraints())
