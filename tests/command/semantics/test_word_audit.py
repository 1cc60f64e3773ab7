"""No word is accepted and then dropped. The expected goals are model-labeled."""

import math
from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from benchmarks.worlds import World
from eisa import Failure
from eisa.command.interpret import interpret
from eisa.command.parse.compounds import TOWERS
from eisa.command.parse.tagger import ADVERBS, MARKS
from eisa.command.semantics import transport_verbs
from eisa.command.semantics.entailment import ADVERB_RULES, SENSE_RULES
from eisa.command.vocabulary import KINDS, PACKAGING, split, table, words
from eisa.compiler.task_planner.constraints import PlanningConstraints
from eisa.compiler.task_planner.planner import plan
from eisa.geometry.transform import Transform, rotation_about
from eisa.scene_graph.goals import GoalPredicate
from eisa.scene_graph.posture import postures_of
from eisa.scene_graph.scene_object import SceneObject
from tests.command.kitchen import kitchen
from tests.command.test_grammar import UNDERSTOOD
from tests.command.test_phrasing import IN_THE_KITCHEN

LAYOUT, LEXICON = kitchen().layout(), table("lexicon")
SENTENCES = [each for known in (UNDERSTOOD, IN_THE_KITCHEN) for sentences in known.values() for each in sentences]
HONOURED = {
    "on(soupCan, plate); soupCan kept standing": ["stand the can up on the plate", "put the can upright on the plate"],
    "on(soupCan, table); soupCan kept standing": ["stand the can up"],
    "on(sponge, plate); sponge kept lying": ["lay the sponge down on the plate", "put the sponge flat on the plate"],
    "on(soupCan, plate); at most 0.15 m/s; everything lowered until it rests": ["gently put the can on the plate"],
    "inside(soupCan, red_bin); at most 0.15 m/s; everything lowered until it rests": [
        "drop the can carefully in the red bin"
    ],
    "inside(soupCan, red_bin); soupCan lowered until it rests": ["lower the can into the red bin"],
    "inside(sponge, red_bin); sponge may fall 0.3 m into its container": [
        "drop the sponge in the red bin",
        "toss the sponge into the red bin",
    ],
    "on(soupCan, plate); nothing else set aside": ["put only the can on the plate", "put just the can on the plate"],
    "on(soupCan, plate)": ["just put the only can directly on the plate", "put the standing can on the plate"],
    "open(drawer_b); drawer_b opened to its stop": [
        "open the top drawer fully",
        "slide the top drawer all the way out",
    ],
    "holding(mug_2)": ["pick up the mug that is empty"],
    "holding(blue_cube)": ["lift the cube lying on the plate"],
    "off(soupCan); then holding(soupCan)": ["pick up the can, put it down and pick it back up"],
    "on(red_cube, green_cube), on(blue_cube, red_cube)": [
        "stack the cubes from smallest to largest from top to bottom"
    ],
}
# Each with the word that its refusal names.
REFUSED = {
    "hand me the can": "me",
    "hand over the can": "hand",
    "give the can to the plate": "give",
    "bring me the can": "me",
    "put the can here": "here",
    "come here": "here",
    "insert the can on the plate": "insert",
    "throw the sponge to the plate": "throw",
    "stack the cubes neatly": "neatly",
    "quickly and gently put the can on the plate": "quickly",
    "press the button and again": "again",
    "press the button all the way": "all the way",
    "pick the can over": "over",
    "take the can in": "in",
    "push the button open": "open",
    "pick up the red cube by colour": "by colour",
    "pick up the matching can": "matching",
    "move the can alone": "alone",
    "open the top drawer but don't leave the blue cube on the plate": "leave",
    "open the top drawer but don't move the vase quickly": "quickly",
    "grab the handle of the yellow mug": "handle",
    "pull the purple handle of the top drawer": "purple",
    "wipe the blue cube off the plate": "off the plate",
    "pour the milk into the white mug": "milk",
    "put the can closest to me": "closest",
    "search the top drawer": "search",
    "enter the rack": "enter",
    "put the can on the plate, later": "later",
    "put the can on the plate. Sorry, put the vase on the plate": "sorry",
}


def outcome(sentence, layout=LAYOUT):
    try:
        return interpret(sentence, layout)
    except Failure:
        return None


@pytest.mark.parametrize(("sentence", "goals"), [(each, key) for key, all_ in HONOURED.items() for each in all_])
def test_a_word_becomes_a_goal_or_a_constraint(sentence, goals):
    assert str(interpret(sentence, LAYOUT)) == goals


@pytest.mark.parametrize(("sentence", "word"), REFUSED.items())
def test_a_word_that_nothing_honours_is_refused_by_name_with_a_remedy(sentence, word):
    with pytest.raises(Failure) as refusal:
        print(interpret(sentence, LAYOUT))
    error = refusal.value.error
    assert (error.code, error.details["word"]) == ("UNSUPPORTED.PHRASE", word)
    assert any(mark in error.message for mark in (": ", "; ", "stops short"))


@pytest.mark.parametrize(
    "sentence",
    [
        "pick up the can that is lying on the table",
        "push the can from the left",
        "put the can aside",
        "put one of the two cubes in the red bin",
        "press on the button and the vase",
        "put the mug with the bead next to it on the plate",
        "go into the red bin",
        "press the ok button",
        "pick up the red fast cube",
        "pick up the can at the back",
        "take the can to the right",
        "close the top drawer on the left",
    ],
)
def test_what_is_not_true_of_the_scene_is_not_passed_over(sentence):
    assert outcome(sentence) is None


def test_every_adverb_and_sense_of_the_lexicon_has_a_rule_and_every_rule_a_word():
    assert {meaning for kind in ADVERBS for meaning in LEXICON[kind]} - {"alone"} | {"angle", "facing"} == set(
        ADVERB_RULES
    )
    assert {key.partition("/")[2] for key in LEXICON["VERB"]} - {""} == set(SENSE_RULES)


# The meanings that may be added at a | and change nothing: the goal says so already, or they are true of its thing.
ANYWHERE = {"filler", "and", "then", "first", "now", "again", "too", "safely", "quickly", "singly", "purpose", "suffix"}
POSTURED = "that/standing that/lying"
ENTAILED = {
    "put the can | on the plate": "directly securely down back over out off away aside to all front near middle right "
    "own_right bottom that/standing result clearing",
    "pick the can |": "directly securely up off out front near middle right own_right bottom that/standing clearing",
    "close the top drawer |": f"securely wholly up closed right own_right back far top middle {POSTURED}",
    "press the button |": f"down front near right own_right bottom {POSTURED}",
}
NOUNS = {*PACKAGING, *KINDS, *TOWERS}  # "the can pack"


@pytest.mark.parametrize(("frame", "entailed"), ENTAILED.items())
def test_each_phrase_of_the_lexicon_changes_the_intent_or_is_refused_or_is_entailed(frame, entailed):
    meanings, tried = defaultdict(set), set()
    for key, text in (each for kind in LEXICON.values() for each in kind.items()):
        for phrase in (phrases := words(text)):
            meanings[phrase].add(key)
        tried |= {*phrases[::11], *(each for each in phrases if len(each.split()) < 3)}  # of long variants, a sample
    plain, pieces = str(interpret(frame.replace("|", ""), LAYOUT)), frame.split("|")
    dropped = {
        phrase: meanings[phrase]
        for phrase, gap in product(tried - NOUNS, range(1, len(pieces)))
        if meanings[phrase].isdisjoint((*ANYWHERE, *entailed.split()))
        and str(outcome(" ".join([*pieces[:gap], phrase, *pieces[gap:]]))) == plain
    }
    assert not dropped, str(dropped)


def test_an_unknown_word_is_refused_wherever_it_stands():
    for sentence in SENTENCES[::6]:
        said = sentence.split()
        for at in range(len(said) + 1):
            assert outcome(garbled := " ".join([*said[:at], "zigzag", *said[at:]])) is None, garbled


def test_a_word_that_a_verb_overlooks_is_refused(monkeypatch):
    monkeypatch.setitem(transport_verbs.VERBS, "press", lambda *_: iter([[GoalPredicate("pressed", "button")]]))
    with pytest.raises(Failure, match="cannot honor 'vase'"):
        interpret("press the vase", LAYOUT)


def test_the_account_has_every_word_in_order():
    for sentence in SENTENCES:
        account = interpret(sentence, LAYOUT).words
        told = [word for phrase, _ in account for word in split(phrase) if word not in MARKS]
        assert len(told) == sum(word not in MARKS for word in split(sentence)), sentence
        assert all(by.startswith(("goal: ", "constraint: ", "step toward", "courtesy")) for _, by in account)
    assert interpret("please stand the can gently on the plate without touching the vase", LAYOUT).words == (
        ("please", "courtesy"),
        ("stand", "goal: on(soupCan, plate); constraint: soupCan kept standing"),
        ("the can", "goal: on(soupCan, plate)"),
        ("gently", "constraint: at most 0.15 m/s, everything lowered until it rests"),
        ("on the plate", "goal: on(soupCan, plate)"),
        ("without", "constraint: never touching vase"),
        ("touching", "constraint: never touching vase"),
        ("the vase", "constraint: never touching vase"),
    )


def shaped(kind, size):
    world = World()
    layout = (
        world.hollow("it", (0, 0, 0), size) if kind == "cup" else world.solid("it", (0, 0, 0), size, kind)
    ).layout()
    return layout["it"]


BOTH = ("standing", "lying")


@pytest.mark.parametrize(
    ("kind", "size", "by_tilt_deg"),
    [
        ("box", (0.03, 0.04, 0.1), {0: ("standing",), 45: (), 90: ("lying",)}),
        ("box", (0.2, 0.14, 0.02), {0: ("lying",), 45: (), 90: ("standing",)}),
        ("box", (0.04, 0.04, 0.04), {0: BOTH, 90: BOTH}),
        ("sphere", (0.04, 0.04, 0.04), {0: BOTH}),
        ("cylinder", (0.03, 0.03, 0.12), {0: ("standing",), 40: (), 90: ("lying",)}),
        ("cylinder", (0.06, 0.06, 0.062), {0: ("standing",), 90: ("lying",)}),
        ("cylinder", (0.1, 0.1, 0.01), {0: ("lying",), 90: ("standing",)}),
        ("cup", (0.07, 0.07, 0.07), {0: ("standing",), 90: ("lying",), 180: ("lying",)}),
        ("cup", (0.16, 0.16, 0.04), {0: BOTH, 180: ("lying",)}),
    ],
)
def test_a_posture_comes_from_the_shape_whatever_the_frame_and_heading(kind, size, by_tilt_deg):
    thing = shaped(kind, size)
    frame = Transform(np.zeros(3), rotation_about(np.array([2, 3, 6]) / 7, 1.1))
    for tilt_deg, postures in by_tilt_deg.items():
        turn = rotation_about(np.array([0, 0, 1]), 0.6) @ rotation_about(np.array([1, 0, 0]), math.radians(tilt_deg))
        pose = Transform(np.zeros(3), turn) @ frame.inverse()
        assert postures_of(SceneObject(thing.shape.moved(frame), pose, info=thing.info)) == postures, tilt_deg


def calls(sentence, world=None):
    layout = (world or kitchen()).layout()
    entries = plan(interpret(sentence, layout), layout, PlanningConstraints(mobile=True)).entries
    return [each.call.get("arguments", each.call) for each in entries if each.call["kind"] != "pick"]


def test_the_plan_keeps_the_constraints_on_every_thing_that_they_bind():
    world = kitchen().solid("lid", (0.75, 0.55, 0.06), (0.17, 0.17, 0.005))
    manners = {
        verb: [
            (each.get("max_drop"), each.get("keep_attitude")) for each in calls(f"{verb} the can in the red bin", world)
        ]
        for verb in ("put", "gently put", "drop", "stand")
    }
    assert manners == {
        "put": [(None, None), (None, None)],
        "gently put": [(0, None), (0, None)],
        "drop": [(None, None), (0.3, None)],
        "stand": [(None, None), (None, True)],
    }


@pytest.mark.parametrize(
    ("sentence", "name"),
    [("put only the can in the red bin", "lid"), ("hold the vase and press the button", "vase")],
)
def test_what_is_to_stay_is_not_set_aside(sentence, name):
    with pytest.raises(Failure, match=f"need '{name}' set aside"):
        calls(sentence, kitchen().solid("lid", (0.75, 0.55, 0.06), (0.17, 0.17, 0.005)))


def test_a_thing_that_toppled_is_not_planned_for_again_as_if_it_stood():
    intent = interpret("stand the can on the plate", LAYOUT)
    fallen = kitchen().solid("soupCan", (0.45, -0.08, 0), (0.1, 0.04, 0.04)).layout()
    with pytest.raises(Failure, match="'soupCan' is not standing"):
        plan(intent, fallen, PlanningConstraints())


def test_a_drawer_that_is_nearly_open_is_still_opened_fully():
    world = kitchen()
    world.joints["drawer_b_slide"] = 0.18
    assert calls("open the top drawer", world) == []
    assert calls("open the top drawer fully", world) == [{"target": "drawer_b", "amount": 1}]


def with_person(x_m):
    return kitchen().solid("guest", (x_m, 0, -0.75), (0.3, 0.4, 1.7), mobility="fixed", person=True)


@pytest.mark.parametrize(
    "sentence", ["hand me the can", "give the can to the guest", "hand over the can", "bring me the cubes"]
)
def test_what_is_handed_to_a_person_is_set_down_in_their_reach(sentence):
    layout = with_person(1.2).layout()
    intent = interpret(sentence, layout)
    after = plan(intent, layout, PlanningConstraints(mobile=True)).scene
    assert not after.held and all(after[goal.subject].gap_m(after["guest"]) < 0.6 for goal in intent.goals)


def test_with_no_surface_in_their_reach_a_thing_can_be_brought_but_not_handed():
    layout = with_person(4).layout()
    assert str(interpret("bring me the can", layout)) == "holding(soupCan); then at(guest)"
    with pytest.raises(Failure, match="cannot honor 'hand': no skill puts a thing into a hand"):
        interpret("hand me the can", layout)
