"""Pronouns, order, sides, exceptions and turns of speech. The expected goals are model-labeled."""

import pytest

from eisa import Failure
from eisa.command.interpret import interpret
from tests.command.kitchen import kitchen, study

KITCHEN, STUDY = kitchen().layout(), study().layout()
TWO_CUBES = "inside(red_cube, red_bin), inside(green_cube, red_bin)"
IN_THE_KITCHEN = {
    "off(blue_cube, plate), on(sponge, plate)": ["clear the plate and put the sponge on it"],
    "off(blue_cube, plate); then wiped(plate, sponge)": ["clear the plate and wipe it"],
    "off(bead, mug_1), inside(mug_1, red_bin)": ["empty the yellow mug and put it in the red bin"],
    "on(soupCan, plate); then off(blue_cube, plate), off(soupCan, plate)": [
        "put the can on the plate then clear the plate"
    ],
    "inside(bead, mug_2); then off(bead, mug_2)": ["put the bead in the white mug and take it out again"],
    "inside(soupCan, drawer_b); then off(soupCan, drawer_b)": ["put the can in the top drawer and take it out again"],
    "holding(soupCan); then off(soupCan)": ["pick up the can then put it down"],
    "holding(soupCan); then on(soupCan, table)": ["pick up the can and put it back"],
    "wiped(plate, sponge); then on(sponge, table)": ["wipe the plate then put the sponge back"],
    "open(drawer_b); then on(soupCan, plate)": [
        "put the can on the plate, but first open the top drawer",
        "put the can on the plate but open the top drawer first",
    ],
    "open(drawer_b), on(soupCan, plate); then pressed(button)": [
        "press the button after you open the top drawer and put the can on the plate",
        "after you open the top drawer and put the can on the plate, press the button",
    ],
    "pressed(button); then open(drawer_b), on(soupCan, plate)": [
        "before you open the top drawer and put the can on the plate, press the button"
    ],
    "open(drawer_b); then open(drawer_a)": ["open the top drawer and then the bottom one"],
    "on(red_cube, plate); then on(green_cube, red_cube)": ["put the red cube on the plate, then the green one on it"],
    "inside(soupCan, red_bin, back)": [
        "put the can in the back of the red bin",
        "put the can at the back of the red bin",
    ],
    "on(soupCan, table, back)": ["put the can at the back of the table"],
    "moved(soupCan, forward)": ["move the can forward", "move the can away from you"],
    "pushed(blue_cube, right)": ["go push the blue block right"],
    "left_of(soupCan, plate), right_of(sponge, plate)": [
        "put the can to the left of the plate and the sponge on the right",
        "put the can on the left and the sponge on the right of the plate",
        "put the can left of the plate and put the sponge on the right",
    ],
    "on(soupCan, plate), left_of(sponge, soupCan)": ["put the can on the plate and the sponge to its left"],
    "inside(soupCan, drawer_b); never closing drawer_b": [
        "put the can in the top drawer but don't close it",
        "put the can in the top drawer without closing it",
    ],
    "next_to(soupCan, vase); never touching vase": [
        "put the can right next to the vase without touching it",
        "put the can beside the vase, avoiding the vase",
    ],
    TWO_CUBES: [
        "put the two leftmost cubes in the red bin",
        "put the cubes bigger than the blue one in the red bin",
        "put the cubes that aren't blue in the red bin",
        "put the non-blue cubes in the red bin",
        "put the cubes not on the plate in the red bin",
        "put the red cube in the red bin, and the green one too",
        "put the red cube in the red bin and do the same with the green cube",
    ],
    TWO_CUBES + "; never touching blue_cube": [
        "put the cubes in the red bin but don't touch the blue one",
        "put the cubes in the red bin but leave the blue one",
    ],
    TWO_CUBES + ", on(blue_cube, plate)": ["put the cubes in the red bin but leave the blue one on the plate"],
    "inside(blue_cube, red_bin), inside(red_cube, red_bin)": [
        "put the two smallest cubes in the red bin",
        "put the smallest two cubes in the red bin",
    ],
    "inside(mug_2, red_bin), inside(mug_1, blue_bin)": ["put one mug in the red bin and the other in the blue bin"],
    "inside(green_cube, red_bin), inside(red_cube, blue_bin), inside(blue_cube, green_bin)": ["put a cube in each bin"],
    "inside(red_cube, red_bin), inside(green_cube, green_bin), inside(blue_cube, blue_bin)": [
        "put the cubes each in the matching bin"
    ],
    "inside(red_cube, blue_bin), inside(soupCan, blue_bin)": ["put everything red in the blue bin"],
    "inside(blue_cube, red_bin)": ["put whatever is on the plate in the red bin"],
    "inside(bead, red_bin)": ["put the contents of the yellow mug in the red bin"],
    "on(mug_2, plate)": ["put the mug without the bead on the plate", "put the white coffee mug on the plate"],
    "on(soupCan, plate)": [
        "don't forget to put the can on the plate",
        "um, put the can ontop of the plate",
        "I'd like the can on the plate",
        "the can goes on the plate",
        "make sure the can is on the plate",
        "pickup the can and chuck it on the plate",
    ],
    "on(green_cube, red_cube)": ["put the red cube underneath the green cube"],
    "wiped(plate, sponge)": ["use the sponge to wipe the plate"],
}
IN_THE_STUDY = {
    "open(middle_drawer)": ["open the second drawer from the top", "open the second highest drawer"],
    "closed(top_drawer)": ["close the drawer", "close the dresser"],
    "holding(bowl_two)": ["pick up bowl two", "pick up bowl #2"],
    "holding(bowl_one)": ["pick up bowl one", "pick up bowl number 1"],
    "left_of(apple, banana)": ["put the apple on the shelf to the left of the banana"],
    "on(apple, shelf, left)": ["put the apple on the left side of the shelf"],
    "behind(apple, tray)": ["put the apple behind the tray"],
}
REFUSED = {
    "take the cube off the plate and put the sponge on it": "'it' may mean blue_cube or plate",
    "pour the yellow mug into the white mug and put it in the red bin": "'it' may mean mug_1 or mug_2",
    "put the can at the back of the plate": "on(soupCan, plate, back) or behind(soupCan, plate)",
    "move the can back": "'back'",
    "put the can down": "'down'",
    "take the can out": "say where",
    "get the can off the table": "say where",
    "move the can all the way to the left": "'all the way'",
    "move the can far to the left": "'far to'",
    "move the can to the far left": "'far'",
    "put the can to the far left of the plate": "far left",
    "move the can closer to the plate": "'closer'",
    "move the can toward the plate": "'toward'",
    "hold the can next to the plate": "'next to the plate'",
    "put the can on the plate then move it left": "yet to be chosen",
    "put the can on the plate later": "'later'",
    "press the button again and again": "'again and again'",
    "pour half of the yellow mug into the white mug": "'half'",
    "pour the banana into the other mug": "'the banana'",
    "put the non-wooden cubes in the red bin": "'wooden'",
    "put the yellow mug on the plate without the bead": "'without the bead'",
    "put the cubes in the red bin that are not on the plate": "not on the plate'",
    "put whatever is on the plate": "say where blue_cube",
    "push the top drawer open, then the bottom one": "after 'then'",
    "open the second drawer": "'second'",
    "turn the button on": "cannot turn",
}


@pytest.mark.parametrize(
    ("layout", "sentence", "goals"),
    [
        pytest.param(layout, each, goals, id=each)
        for layout, table in ((KITCHEN, IN_THE_KITCHEN), (STUDY, IN_THE_STUDY))
        for goals, sentences in table.items()
        for each in sentences
    ],
)
def test_it_is_understood(layout, sentence, goals):
    assert str(interpret(sentence, layout)) == goals


@pytest.mark.parametrize(("sentence", "why"), REFUSED.items())
def test_a_refusal_names_the_words_at_fault(sentence, why):
    with pytest.raises(Failure) as refusal:
        print(interpret(sentence, KITCHEN))
    assert why in str(refusal.value)


def test_a_fruit_is_not_what_is_named_after_it():
    with pytest.raises(Failure, match="nothing in the scene is 'the orange'"):
        interpret("pick up the orange", STUDY)


@pytest.mark.parametrize("viewpoint", ["robot", "facing"])
def test_forward_is_away_from_the_robot_and_moves_add_up(viewpoint):
    (goal,) = interpret("move the can forward, then move it forward", kitchen().layout(viewpoint)).goals
    assert goal.point_m[:2] == pytest.approx((0.65, -0.08))


def test_a_spot_beside_what_is_elsewhere_is_not_taken_for_the_whole_surface():
    with pytest.raises(Failure, match="'laptop' is not on 'shelf'"):
        print(interpret("put the apple on the shelf to the left of the laptop", STUDY))
