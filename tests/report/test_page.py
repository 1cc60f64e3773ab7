"""The report's page under a reader's hands: keys, scrolling, narrow screens and wording."""

import json
import re

import pytest

import eisa
from tests.api import runs
from tests.report.browser import browser, needs_browser

pytestmark = [pytest.mark.slow, needs_browser]

NO_WEBGL = "HTMLCanvasElement.prototype.getContext = () => null"
# The words of a length that a name may have, which stand on two lines.
BROKEN_WORDS = r"""(() => {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range(), broken = [];
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/(?<!\w)\w{2,26}(?!\w)/g)) {
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((each) => each.top)).size > 1) broken.push(word[0]);
    }
  }
  return broken;
})()"""


@pytest.fixture(scope="module")
def shared_page(tmp_path_factory):
    """These tests are not about the picture, which takes most of a page's time without a GPU."""
    with browser(tmp_path_factory.mktemp("browser")) as page:
        page.before_each_page(NO_WEBGL)
        yield page


@pytest.fixture
def opened(shared_page, tmp_path_factory):
    def report(run, width=1280, height=720):
        result = run if isinstance(run, eisa.RunResult) else run(tmp_path_factory).result
        shared_page.open(result.write_report(tmp_path_factory.mktemp("page") / "report.html").as_uri(), width, height)
        shared_page.until("byId('clock').textContent")
        return shared_page

    return report


def is_within(page, inner, outer):
    own, frame = (
        page.value(f"document.querySelector('{each}').getBoundingClientRect().toJSON()") for each in (inner, outer)
    )
    return frame["top"] <= own["top"] and own["bottom"] <= frame["bottom"]


@pytest.mark.parametrize("width", [1280, 800])
def test_the_panel_follows_a_scrub_and_the_page_stays_where_it_is(opened, width):
    page = opened(runs.recovered, width)
    steps = page.value("JSON.parse(byId('data').text).result.instructions")
    grasps = [step for step in steps if step["opcode"] == "GRASP" and step["started_s"] is not None]
    for grasp in reversed(grasps):
        time_s = round(grasp["started_s"] + 0.1, 2)
        page.value(f"location.hash = '#t={time_s}'")
        page.until(f"byId('clock').textContent.startsWith('{time_s:.2f}')")
        assert is_within(page, ".now > summary", "aside")
    page.click("[...document.querySelectorAll('.bar.RELEASE')].at(-1)")
    assert "RELEASE" in page.text(".now > summary") and is_within(page, ".now > summary", "aside")
    assert page.value("scrollY") == 0


def test_the_panel_follows_play(opened):
    page = opened(runs.succeeded, height=500)
    page.value("byId('rate').value = '4'")
    page.click("byId('play')")
    page.until("document.querySelector('.now > summary')?.innerText.includes('on(plate)') && !byId('play').click()")
    assert is_within(page, ".now > summary", "aside")


@pytest.mark.parametrize("width", [1280, 800])
def test_a_failed_run_opens_on_the_steps_title_with_the_picture_in_view(opened, width):
    page = opened(runs.failed, width)
    assert is_within(page, ".FAILED > summary", "aside")
    assert page.value("scrollY") == 0


def test_space_plays_after_a_click_on_a_button(opened):
    page = opened(runs.succeeded)
    page.value("byId('rate').value = '0.1'; byId('views').append(element('button', {}, 'Top'))")
    page.click("byId('views').lastChild")
    page.press(" ")
    assert page.text("#play") == "Pause"


def test_the_notice_about_webgl_shows_on_a_narrow_screen(opened):
    page = opened(runs.succeeded, 800)
    assert page.value("byId('hint').checkVisibility()") and "no WebGL 2" in page.text("#hint")


def test_a_sentence_stands_once_in_the_header(opened):
    sentence = "put the cube on the plate"
    assert opened(eisa.do(sentence, scene="pick_place")).text("header").count(sentence) == 1


@pytest.mark.parametrize("width", [1280, 900, 420])
def test_no_name_breaks_in_mid_word_and_nothing_sticks_out(opened, width):
    page = opened(runs.recovered, width)
    page.value("for (const row of document.querySelectorAll('details')) row.open = true")
    page.until("[...document.querySelectorAll('details')].every((row) => row.children.length > 1)")
    assert page.value(BROKEN_WORDS) == []
    assert page.value(
        "[...document.querySelectorAll('.card, body')].every((each) => each.scrollWidth <= each.clientWidth)"
    )


def test_a_failed_steps_values_have_their_units(opened):
    facts = opened(runs.recovered).text(".FAILED .facts")
    figures = dict(re.findall(r"^(.+)\t(-?[0-9.]+.*)$", facts, re.MULTILINE))
    assert "margin: speed" in figures and {"slip", "force at each jaw"} & figures.keys()
    assert all(re.search(r"(%| m| N| rad| s)$", each) for each in figures.values()), figures


def test_of_two_durations_of_a_claim_the_harder_is_listed(opened):
    page = opened(runs.succeeded)
    held = [
        {"name": "true for", "value": 0.4, "unit": "s", "required": f">= {need}", "met": need < 0.4}
        for need in (0.5, 0.3)
    ]
    evidence = json.dumps({"claim": "on(cube, plate)", "truth": "unknown", "source": "", "measurements": held})
    text = page.value(f"evidenceBlock({evidence}).textContent")
    assert text.count("true for") == 1 and "0.5" in text
