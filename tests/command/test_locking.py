"""What a sentence locks ends shut, and a latch that it keeps closed is not drawn."""

import pytest

import eisa
from tests.scene.furniture import latched_door, write


def dry_run(sentence, folder, open_deg=0):
    scene = latched_door(open_deg, bolt=True).replace("link_1", "door").replace("link_2", "bolt")
    return eisa.do(sentence, scene=write(folder, scene), robot="panda", dry_run=True)


@pytest.mark.parametrize(
    ("sentence", "why"),
    [
        ("open the door, then lock it", "while that is open"),
        ("open the door halfway and lock it", "while that is open"),
        ("lock the door, then open the door", "is to stay locked"),
        ("lock the door, then open the door halfway", "is to stay locked"),
    ],
)
def test_a_door_is_not_both_open_and_locked(sentence, why, tmp_path):
    result = dry_run(sentence, tmp_path)
    assert result.status == "refused" and why in result.error.message


def test_a_door_that_an_earlier_clause_closes_can_be_locked(tmp_path):
    assert dry_run("close the door and lock it", tmp_path, 30).status == "compiled"


def test_the_final_check_of_a_lock_has_the_door_shut(tmp_path):
    (shut,) = dry_run("close the door", tmp_path).program["goals"]
    assert shut in dry_run("lock the door", tmp_path).program["goals"]


@pytest.mark.parametrize("ban", ["but do not open the bolt", "and keep the bolt closed"])
def test_a_bolt_that_is_to_stay_closed_is_unmoved(ban, tmp_path):
    assert dry_run(f"open the door {ban}", tmp_path).program["unmoved"] == ["bolt"]
