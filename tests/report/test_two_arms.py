"""With two arms at work, a result and its report tell each step's own story."""

import pytest

import eisa
from tests.report.browser import browser, needs_browser

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def slipped(tmp_path_factory):
    """The tug takes the left arm's cube, and so the right arm's lift is cancelled in the same tick."""
    result = eisa.run("parallel_sort", disturb="tug", seed=2, out=tmp_path_factory.mktemp("slipped"))
    assert (result.error.code, result.error.details["entity"]) == ("EXECUTION.SLIP", "red_cube")
    return result


def test_each_arm_has_only_its_own_side_effects(slipped):
    effects = {
        each.node_id: [(effect.effect, effect.subject) for effect in each.side_effects] for each in slipped.instructions
    }
    assert effects[slipped.error.details["node_id"]] == [("moved", "red_cube"), ("released", "red_cube")]
    for arm, cube in (("left", "red_cube"), ("right", "blue_cube")):
        steps = [each for each in slipped.instructions if each.resources == (arm,)]
        assert {subject for each in steps for _, subject in effects[each.node_id]} == {cube}


def test_two_loads_that_move_at_once_are_each_credited_to_the_arm_that_holds_it():
    result = eisa.run("parallel_sort")
    taken = {}
    for step in sorted((each for each in result.instructions if each.resources), key=lambda each: each.started_s):
        if step.opcode == "GRASP":
            (taken[step.resources],) = (each.subject for each in step.side_effects if each.effect == "held")
        assert {each.subject for each in step.side_effects} <= {taken.get(step.resources)}, step.node_id
        if step.opcode == "CARRY":
            assert [each.effect for each in step.side_effects] == ["moved", "held"]
    assert len(taken) == 2


@needs_browser
def test_the_report_opens_on_the_failed_step_and_captions_each_arm(slipped, tmp_path):
    with browser(tmp_path) as page:
        page.open(slipped.write_report().as_uri(), 1280, 720)
        page.until("document.querySelector('#caption b')")
        assert page.text("#caption") == "leftCARRYpick red_cube"
        assert page.text("#labels") == "red_cube"
        assert page.value("[...document.querySelectorAll('.now')].map((row) => row.className)") == ["FAILED now"]
        title, panel = (
            page.value(f"document.querySelector('{each}').getBoundingClientRect().top") for each in (".now", "aside")
        )
        assert panel <= title < 720

        lanes = page.value("[...document.querySelectorAll('.lane > label')].map((each) => each.textContent)")
        assert {"left calls", "right calls", "left", "right"} <= set(lanes)
        for arm, cube in (("left", "red_cube"), ("right", "blue_cube")):
            lane = f"[...document.querySelectorAll('.lane')].find((each) => each.firstChild.textContent === '{arm}')"
            page.click(f"{lane}.querySelector('.GRASP')")
            assert page.text("#caption") == f"{arm}GRASPpick {cube}"

        page.value("location.hash = '#t=0.5'")
        page.until("document.querySelector('#clock').textContent.startsWith('0.50')")
        assert page.text("#caption").split("\n") == ["leftREACHpick red_cube", "rightREACHpick blue_cube"]
