"""The user's own wordings: how they are read, and which are kept from being a label."""

import pytest

import eisa
from eisa.learning.language.wording_list import load_wordings
from tests.learning.language.described import BLUE, loose, plate, program, put, scene, wordings

TWO = ("Put the cube on the plate.", "Take it, and set it down")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("w.txt", "Put the cube on the plate.\nTake it, and set it down"),
        ("w.txt", "\ufeff# mine\r\n\r\n  Put the  cube\xa0on the plate. \r\nTake it, and set it down\r\n\r\n"),
        ("w", "1. Put the cube on the plate.\r2) Take it, and set it down\r3\tPut the cube on the plate."),
        ("w.txt", "Task 1: Put the cube on the plate.\nTask 2: Take it, and set it down"),
        ("w.md", "# Wordings\n- “Put the cube on the plate.”\n* Take it, and set it down\n"),
        ("w.csv", 'Put the cube on the plate.,\n"Take it, and set it down",\n,\n'),
        ("w.csv", "Put the cube on the plate.;;\nTake it, and set it down;;\n"),
        ("w.yaml", "- Put the cube on the plate.\n- Take it, and set it down\n"),
        ("w.YML", "wordings:\n  - Put the cube on the plate.\n  - 'Take it, and set it down'\n"),
        ("w.json", '["Put the cube on the plate.", "Take it, and set it down"]'),
    ],
)
def test_a_list_is_read_as_people_save_it(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert load_wordings(tmp_path / name, ["cube"]) == TWO


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("w.txt", b"# none\n", "1 to 10,000 texts"),
        ("w.txt", b"\nwording\nput it down", ":2.*looks like a heading"),
        ("w.txt", b"put it down\nput {cub} down", ":2.*did you mean 'cube'"),
        ("w.txt", "put it down".encode("utf-16"), "save it as UTF-8"),
        ("w.txt", "put it down".encode("utf-16-le"), "cannot be shown"),
        ("w.txt", b"put " * 501, "the most is 2,000"),
        ("w.csv", b"put it down,en\n", ":1.*more than one column"),
        ("w.yaml", b"- put it down\n- robot: put it down\n", ":2.*quote one that has a colon"),
        ("w.yaml", b"put it down\n", "a list of"),
    ],
)
def test_a_bad_list_is_refused_with_its_line(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(eisa.InputError, match=words):
        load_wordings(tmp_path / name, ["cube"])


@pytest.mark.parametrize(("source", "words"), [("put it down", "no file"), ([], "1 to"), (3, "or a list of texts")])
def test_a_bad_option_is_refused(source, words):
    with pytest.raises(eisa.InputError, match=words):
        load_wordings(source, [])


@pytest.mark.parametrize(
    ("task", "text", "why"),
    [
        ("pick_place", "put the blue cube on the plate", "no cube is blue"),
        ("pick_place", "put the ball on the plate", "nothing in the scene is 'the ball'"),
        ("pick_place", "put the cube next to the plate", "it means next_to(cube, plate)"),
        ("pick_place", "pick up the cube", "it means holding(cube)"),
        ("pick_place", "slowly put the cube on the plate", "at most 0.15 m/s"),
        ("pick_place", "do not put the cube on the plate", "a negated 'put'"),
        ("pick_place", "deftly put the blue cube on the plate", "blue"),
        ("pick_place", "put the cube under the plate", "cannot put anything under 'plate'"),
        ("pick_place", "empty the plate", "nothing is in or on 'plate'"),
        ("pick_place", "put the cube next to the plate 👍🏽", "it means next_to(cube, plate)"),
        ("stack_three", "put the green cube on the blue cube", "it leaves out on(red_cube, green_cube)"),
        ("stack_three", "put the cube on the blue cube", "may mean"),
        ("clear_clutter", "put the bar in the bin, then put the cube and the can in the bin", "keep that order"),
        ("stand_bottle", "lay the bottle on the table", "it"),
    ],
)
def test_a_wording_that_means_something_else_is_passed_over(task, text, why):
    (wording,) = wordings(task, 1, [text])
    assert wording.source != "listed" and why in wording.passed_over[text]


@pytest.mark.parametrize(
    ("task", "text", "read_back"),
    [
        ("pick_place", "Grab the red block and set it on the plate, please", True),
        ("pick_place", "put the cube on the plate ✔️", True),
        ("hand_over", "Pass the can from one hand to the other, and stand it on the plate.", False),
        ("find_and_pick", "put the cube on the plate", True),
        ("pour_water", "pour the tumbler into the cup", True),
        ("stand_bottle", "pick up the bottle and stand it upright", True),
        ("over_the_wall", "Carry the block over the wall and put it into the tray.", True),
        ("pick_place", "Leg den Würfel auf den Teller", False),
        ("pick_place", "مکعب را روی بشقاب می\u200cگذاری", False),  # noqa: RUF001
        ("pick_place", "put the doohickey on the plate", False),
    ],
)
def test_a_true_wording_is_kept_and_so_is_one_that_cannot_be_read(task, text, read_back):
    (wording,) = wordings(task, 1, [text])
    assert (wording.text, wording.source, wording.read_back) == (text, "listed", read_back)


def test_a_color_is_checked_against_the_object_and_not_its_name(tmp_path):
    file = scene(tmp_path, plate(), loose("red_cube", 0.45, -0.15, BLUE))
    (wording,) = wordings(program(*put("red_cube")), 1, ["put the red cube on the plate"], scene=file)
    assert [*wording.passed_over.values()] == [
        "no cube is red in this episode's pictures"
    ] and "red" not in wording.text


def test_seeds_choose_among_the_true_ones():
    true = ["put the cube on the plate", "move the red block onto the plate"]
    assert {each.text for each in wordings("pick_place", 10, [*true, "put the green cube on the plate"])} == {*true}


def test_placeholders_take_the_episodes_own_words(tmp_path):
    file = scene(tmp_path, plate(), loose("a", 0.45, -0.15, BLUE), loose("b", 0.45, 0.15))
    listed = ["the {a.color} cube goes on {plate}", "Put the {a} on the plate"]
    texts = {each.text.replace("block", "cube") for each in wordings(program(*put("a")), 12, listed, scene=file)}
    assert texts == {
        *(f"the blue cube goes on the {noun}" for noun in ("plate", "white plate")),
        "Put the blue cube on the plate",
    }
