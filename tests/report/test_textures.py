"""A report shows a scene's textures."""

import pytest

import eisa
from tests import textured
from tests.hardware.pictures.views import PICK
from tests.report.browser import browser, needs_browser, pixels

pytestmark = [pytest.mark.slow, needs_browser]


def test_the_view_has_both_colors_of_a_texture(tmp_path):
    report = eisa.run(PICK, scene=textured.write_scene(tmp_path / "scene")).write_report(tmp_path / "report.html")
    with browser(tmp_path) as page:
        page.open(report.as_uri(), 900, 600)
        page.until("byId('clock').textContent")
        red, green, blue = pixels(page)
    assert (green > 2.5 * (red + blue) / 2).sum() > 100 and ((red + blue) / 2 > 2.5 * green).sum() > 100
