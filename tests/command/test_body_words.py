"""Sentences about the robot's own body. The expected goals are model-labeled."""

import pytest

import eisa
from eisa import Failure
from eisa.command.interpret import interpret
from tests.command.kitchen import kitchen

LAYOUT = kitchen().layout()


@pytest.mark.parametrize(
    ("sentence", "meant"),
    [
        ("crouch", "posed(crouched)"),
        ("please squat down and stand up again", "posed(crouched); then posed(upright)"),
        ("pick up the red cube and stand up", "holding(red_cube); then posed(upright)"),
        ("walk to the table, then straighten up", "at(table); then posed(upright)"),
    ],
)
def test_a_posture_is_a_goal_in_its_turn(sentence, meant):
    assert str(interpret(sentence, LAYOUT)) == meant


@pytest.mark.parametrize("sentence", ["crouch by the table", "crouch a little", "do not crouch"])
def test_what_no_posture_keeps_is_refused(sentence):
    with pytest.raises(Failure) as refusal:
        interpret(sentence, LAYOUT)
    assert refusal.value.error.code == "UNSUPPORTED.PHRASE"


def test_to_stand_up_a_thing_is_no_posture():
    assert eisa.do("stand up the bottle", scene="stand_bottle", dry_run=True).goals[0][-1] == "standing"


def test_a_robot_that_cannot_crouch_says_so():
    assert "panda has no configuration 'crouched'" in eisa.do("crouch", scene="pick_place").error.message


def test_a_loose_thing_is_not_mistaken_for_its_parts():
    assert eisa.do("pick up the coat", scene="hang_coat", robot="g1", dry_run=True).goals == [["holding", "coat"]]


def test_both_hands_binds_each_pick_and_the_final_check():
    result = eisa.do("pick up the box with both hands", scene="carry_box", robot="dual_ur5e", dry_run=True)
    (pick,) = result.program["program"]["items"][0]["steps"]["items"]
    assert pick["call"]["resources"] == {"primary": "both_hands"}
    assert result.program["goals"][0]["resource"]["id"] == "both_hands"
    assert result.words[-1].honoured_by == "constraint: box held with both hands"


@pytest.mark.parametrize(
    ("sentence", "robot", "cause"),
    [
        ("put the box on the desk with both hands", "panda", "both_hands"),
        ("push the box to the left with both hands", "dual_ur5e", "only with picking up"),
    ],
)
def test_both_hands_is_refused_where_it_would_not_be_kept(sentence, robot, cause):
    result = eisa.do(sentence, scene="carry_box", robot=robot, dry_run=True)
    assert result.status == "refused" and cause in result.error.message
