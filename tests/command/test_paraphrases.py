"""Many wordings of one request mean the same goals. The sentences and their goals are model-written."""

import pytest

from benchmarks.worlds import World
from eisa import Failure
from eisa.command.interpret import interpret
from eisa.command.vocabulary import words


def pantry():
    world = World().table(size=(1.0, 1.8))
    world.chest("sideboard", (0.85, -0.6, 0), ["drawer_1", "drawer_2", "drawer_3"], ["drawer_3"])
    world.solid("red_apple", world.top("drawer_3")).solid("green_apple", world.top("sideboard"))
    world.hollow("basket", (0.7, 0.6, 0), (0.25, 0.25, 0.12), mobility="movable")
    world.hollow("saucer_1", (0.3, 0.5, 0), (0.14, 0.14, 0.015)).hollow("saucer_2", (0.3, -0.4, 0), (0.14, 0.14, 0.015))
    world.solid("crackers", (0.5, 0.3, 0), (0.08, 0.06, 0.03)).solid("mustard", (0.5, -0.1, 0), (0.04, 0.04, 0.12))
    world.hollow("cup_1", (0.5, 0.1, 0), (0.07, 0.07, 0.07), mobility="movable")
    world.hollow("cup_2", (0.15, 0.8, 0), (0.07, 0.07, 0.07), mobility="movable")
    return world.hollow("plastic_bowl", (0.2, -0.1, 0), (0.12, 0.12, 0.05), mobility="movable")


PANTRY = pantry().layout()
# {a|b} stands for each, and a semicolon for a comma.
UNDERSTOOD = {
    "inside(cup_1, basket)": """
        {seize|take hold of|collect|hoist} the cup beside the mustard and {settle|slip} it into the basket,
        move the cup from {between the crackers and the mustard|beside the mustard} to the basket,
        put the cup {that you see|which is currently sitting|wedged|in the gap} next to the mustard in the basket,
        put the cup {closer to the mustard|near the middle of the table} in the basket,
        put the cup (the one next to the mustard) in the {wicker basket|hamper|same basket},
        cup 1 {should be placed|is to be moved|needs to go} into the basket,
        {make sure cup 1 is placed|i want cup 1 put} in the basket,
        {your task is|use the gripper} to put cup 1 in the basket,
        pick up cup 1 {in order to|so you can} {put|set} that in the basket,
        move cup 1 {so that it is|until it sits} in the basket,
        cup 1 into the basket""",
    "inside(cup_2, basket)": """
        put the cup {that is not located|not sitting} between the crackers and the mustard in the basket,
        put the cup {that is not in the middle|farther from the mustard} in the basket""",
    "inside(crackers, basket)": "put the {box|snack|box with the crackers|box labeled crackers} in the basket",
    "inside(mustard, basket)": "put the {condiment|bottle|mustard bottle} in the basket",
    "holding(green_apple)": "lift the apple {on the sideboard|on the drawers|outside the top drawer}",
    "holding(red_apple)": "pick up the apple {in the sideboard|kept in the top drawer}, lift the red-colored apple",
    "inside(red_apple, basket)": "{pull|extract} the apple out of the top drawer and put it in the basket",
    "inside(crackers, basket), inside(mustard, basket)": """
        put the crackers and the mustard {both|together} in the basket,
        pick up the crackers and the mustard and put {both|each one|those items|these} in the basket,
        put the crackers in the basket{; and also|; along with| as well as|; and add} the mustard""",
    "inside(crackers, basket); then inside(mustard, basket)": """
        put the crackers and then the mustard in the basket,
        put the crackers in the basket{; then|; followed by} the mustard""",
    "inside(cup_1, basket), inside(cup_2, basket)": "put {the 2 cups|both cups one after the other} in the basket",
    "on(crackers, saucer_1), on(mustard, saucer_2)": """
        put the crackers {on|in|over} the left saucer and the mustard on the {right|other|right-side} saucer,
        put the crackers on the left saucer and the mustard on the right""",
    "left_of(mustard, cup_2)": """put the mustard {to the left cup's left|over to the left of cup 2},
        put the mustard {to a spot left of cup 2|beside cup 2 on its left}""",
    "pushed(mustard, crackers, front)": """{drag|scoot} the mustard {to|toward} the front of the crackers,
        push the mustard across the table until it is in front of the crackers,
        move the mustard in front of the crackers by pushing it""",
    "open(drawer_1)": """open the {drawer at the bottom of the sideboard|bottom drawer by its handle},
        {tug|get} the bottom drawer open, the bottom drawer should be opened""",
    "open(drawer_2)": "open the {mid-level drawer|drawer between the top and the bottom drawer}",
    "closed(drawer_3)": "push the top drawer back in, ensure the top drawer is shut",
    "open(drawer_1), inside(crackers, drawer_1)": """open the bottom drawer {and stow|and insert} the crackers,
        open the bottom drawer to put the crackers inside""",
}
REFUSED = {
    "put the ceramic bowl in the basket": "'ceramic'",
    "put the drinking cup in the basket": "cup_1 or cup_2",
    "put those in the basket": "",
    "move the mustard over the basket": "'over'",
    "move the mustard further from the basket": "'further'",
    "move the mustard across the table": "say where",
    "put the mustard at the edge of the table": "edge",
    "stow the crackers": "say where",
    "put the crackers and the mustard together": "say where",
}


@pytest.mark.parametrize(
    ("sentence", "goals"),
    [(each.replace(";", ","), goals) for goals, text in UNDERSTOOD.items() for each in words(text)],
)
def test_it_is_understood(sentence, goals):
    assert str(interpret(sentence, PANTRY)) == goals


@pytest.mark.parametrize(("sentence", "why"), REFUSED.items())
def test_it_is_refused(sentence, why):
    with pytest.raises(Failure) as refusal:
        print(interpret(sentence, PANTRY))
    assert why in str(refusal.value)
