import html
import json
import re

import numpy as np
import pytest

import eisa
from tests.api import runs
from tests.report.browser import browser, needs_browser

pytestmark = pytest.mark.slow

MARKUP = "</script><script>document.title='taken'</script><img src=x>$data"


def browse(file, folder, fragment=""):
    """The page's body once its script has run, and a picture of it."""
    with browser(folder) as page:
        page.open(file.as_uri() + fragment)
        page.until("byId('clock').textContent")
        document = page.value("document.body.outerHTML")
        return document[: document.index('<script id="data"')], page.picture()


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    task = runs.program(MARKUP, name=MARKUP) | {"program_id": MARKUP, "instruction": MARKUP}
    result = eisa.run(task, scene=runs.scene(folder, cube=html.escape(MARKUP), mass=20), robot="ur5e")
    return result.write_report(folder / "report.html")


@pytest.mark.parametrize("outcome", [runs.succeeded, runs.failed, runs.refused])
def test_each_outcome_has_one_small_offline_page(tmp_path_factory, outcome):
    result, folder = outcome(tmp_path_factory)
    assert result.write_report() == folder / "report.html"
    page = (folder / "report.html").read_text()
    assert f'<span id="status">{result.status}</span>' in page
    assert "default-src 'none'" in page
    assert re.findall(r'(?:src|href)="([^"]*)"', page) == ["data:,"]
    assert len(page) < 3e6


def test_names_cannot_add_elements(hostile):
    page = hostile.read_text()
    assert page.count("<script") == 2
    assert "<img" not in page


def test_it_needs_a_file_name_and_the_scene_as_it_was(tmp_path):
    result = eisa.run(runs.graph(runs.wait("a")), scene=runs.scene(tmp_path))
    with pytest.raises(eisa.InputError, match="name a file"):
        result.write_report()
    runs.scene(tmp_path, mass=1)
    with pytest.raises(eisa.InputError, match="changed since the run"):
        result.write_report(tmp_path / "report.html")


@needs_browser
def test_a_browser_shows_names_as_text(hostile, tmp_path):
    body, _ = browse(hostile, tmp_path)
    assert f"Segment 0 · {html.escape(MARKUP, quote=False)}" in body
    assert "<img" not in body


@needs_browser
def test_a_browser_draws_the_moment_asked_for(tmp_path_factory, tmp_path):
    result = runs.succeeded(tmp_path_factory).result
    body, picture = browse(result.write_report(), tmp_path, "#t=0.1")
    assert '<div id="caption"><div><b>REACH</b>pick cube' in body
    assert "on(cube, plate)" in body
    red, green, _ = np.array(picture.convert("RGB").crop((0, 60, 690, 500)), float).T
    assert (red > 2 * green + 20).sum() > 20, "the red cube is not in the picture"


@needs_browser
def test_a_browser_shows_the_recovery_the_margins_and_the_person(tmp_path_factory, tmp_path):
    result = runs.recovered(tmp_path_factory).result
    body, _ = browse(result.write_report(), tmp_path)
    assert "Recovery 1 · after EXECUTION.SLIP" in body
    assert all(f'class="bar {kind}"' in body for kind in ("disturbance", "recovery", "approached", "CARRY FAILED"))
    assert body.count('class="margin"') == body.count(" least ") > 3
    data = json.loads(re.search('type="application/json">(.*?)</script>', result.write_report().read_text())[1])
    walker = [geom["body"] for geom in data["replay"]["geoms"] if geom["visitor"]]
    assert walker
    assert None not in walker


@needs_browser
def test_a_click_on_a_check_shows_that_check_with_its_evidence_open(tmp_path_factory, tmp_path):
    with browser(tmp_path) as page:
        page.open(runs.succeeded(tmp_path_factory).result.write_report().as_uri())
        page.until("byId('clock').textContent")
        row = "[...document.querySelectorAll('details')].find((each) => each.innerText.includes('Effect check'))"
        page.value(f"{row}.scrollIntoView()")
        page.click(f"{row}.firstChild")
        assert page.text("#caption") == "Effect checkpick cube"
        assert page.value(f"{row}.open")
