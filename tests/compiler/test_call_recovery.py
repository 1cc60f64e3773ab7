"""Workflow recovery of programs with registered calls, against an executor that fails as told."""

import pytest

from eisa.isa.predicates import Poured
from tests.api.test_recovery import SLIP, UNMET, conducted, steps
from tests.api.test_recovery import compiled as compiled_for
from tests.compiler.workshop import MANIFEST, ONE_ARM, call
from tests.program.phrases import move, pick, place, segment

STOW = call("open", target="drawer"), move("cube", inside="drawer"), call("close", target="drawer")
WIPE = pick("tool"), call("wipe", target="desk"), place("tool", on="bowl")
POUR = pick("jug"), call("pour", target="bowl"), place("jug", on="desk")


def compiled(*nodes):
    return compiled_for(*nodes, manifest=MANIFEST, profile=ONE_ARM)


def resumed(nodes, faults, **script):
    verdict, (_, _, again) = conducted(compiled(*nodes), faults, **script)
    assert verdict == ("succeeded", None)
    return again


def test_a_handle_that_slipped_is_taken_again_and_let_go_again():
    again = resumed(STOW, {"call3.exert": SLIP})
    assert steps(again) == [3, "final_check"] and again.nodes[0].metadata["origin"] == "call3.reach"
    assert {edge.type for edge in again.edges} == {"AFTER_SUCCESS", "AFTER_TERMINAL", "JOIN_ALL"}
    assert len(again.nodes[-1].contract.success.of) == 4


def test_a_drop_leaves_an_open_drawer_alone_and_reopens_one_that_has_been_shut():
    assert steps(resumed(STOW, {"call2.carry": SLIP})) == [1, 2, 3, "final_check"]
    assert steps(resumed(STOW, {"final_check": UNMET, "look for cube": UNMET})) == [0, 1, 2, 3, "final_check"]


def test_a_button_is_not_pressed_twice_because_the_way_out_failed():
    again = resumed([call("press", target="button")], {"call0.withdraw": UNMET})
    assert [node.metadata["origin"] for node in again.nodes] == ["call0.withdraw", "final_check"]


def test_what_was_pushed_on_is_not_put_back():
    nodes = move("cube", on="desk"), call("push", object="cube", target="bowl")
    assert steps(resumed(nodes, {"call2.check": UNMET, "look for cube": UNMET})) == [2, "final_check"]


def test_a_tool_that_is_still_held_starts_its_work_again_in_that_hand():
    reach, exert, *_ = resumed(WIPE, {"call1.exert": UNMET}, held={"main": "tool"}).nodes
    assert (reach.metadata["origin"], exert.parameters.resource.id) == ("call1.reach", "main")


def test_a_dropped_tool_is_picked_up_and_finished_work_is_left():
    assert steps(resumed(WIPE, {"call1.exert": SLIP})) == [0, 1, 2, "final_check"]
    assert steps(resumed(WIPE, {"call2.carry": SLIP})) == [0, 2, "final_check"]


@pytest.mark.parametrize("node", ["call0.lift", "call1.tilt", "call2.carry"])
def test_no_recovery_forgives_what_may_have_been_spilt(node):
    (status, error), graphs = conducted(compiled(*POUR), {node: SLIP})
    assert (status, error.code, len(graphs)) == ("failed", SLIP, 1)


def test_a_pour_that_is_still_to_come_counts_from_its_new_plan():
    again = resumed([move("cube", on="desk"), *POUR], {"call1.carry": SLIP})
    assert {count.since for count in again.find(Poured)} == {"recovery1.call2.contents"}


def test_a_program_that_moved_nothing_has_nothing_to_recover():
    looked = segment(call("scan"), validators=[{"kind": "object_upright", "object": "cube"}])
    (status, _), graphs = conducted(compiled(looked), {"segment0.validator0": UNMET})
    assert (status, len(graphs)) == ("failed", 1)
