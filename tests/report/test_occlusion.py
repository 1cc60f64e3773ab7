"""No wall hides the robot, in a report or in the live view."""

import numpy as np
import pytest

import eisa
from tests.api.runs import graph, wait
from tests.executor.rig import scene_file
from tests.report.browser import browser, needs_browser, pixels
from tests.report.test_live_view import LIVE, enter
from tests.transport.served import TOKEN, process

pytestmark = [pytest.mark.slow, needs_browser]

GREEN = 'rgba="0 0.8 0 1"'
RED_CUBE = '<body name="cube" pos="0.6 0 0.05"><freejoint/><geom type="box" size=".05 .05 .05" rgba="1 0 0 1"/></body>'
SIDES = [(1, 0), (-1, 0), (0, 1), (0, -1)]
VIEWS = ("Overview", "Front", "Side", "Top")


def boxes():
    walls = [(x, y, 1.5, 1.02 - abs(x), 1.02 - abs(y), 1.5) for x, y in SIDES] + [(0, 0, 1.4, 1, 1, 0.02)]
    return ['<geom type="box" pos="{} {} {}" size="{} {} {}" {}/>'.format(*wall, GREEN) for wall in walls]


def planes():
    return [f'<geom type="plane" pos="{x} {y} 0" zaxis="{-x} {-y} 0" size="4 4 .1" {GREEN}/>' for x, y in SIDES]


def room(folder, kind):
    """One mesh that is only seen, as a scan of a room is, or else walls of these geoms."""
    if kind != "mesh":
        return scene_file(folder, RED_CUBE, *{"boxes": boxes, "planes": planes}[kind]())
    file = scene_file(folder, RED_CUBE, f'<geom type="mesh" mesh="room" contype="0" conaffinity="0" {GREEN}/>')
    corners = " ".join(f"{x} {y} {z}" for x in (-1, 1) for y in (-1, 1) for z in (-0.1, 1.4))
    mesh = f'<asset><mesh name="room" vertex="{corners}"/></asset>'
    file.write_text(file.read_text().replace("<worldbody>", f"{mesh}<worldbody>"))
    return file


def assert_seen(page, view):
    red, green, blue = pixels(page)
    assert (red > 1.5 * green + 20).sum() > 20, f"the cube is hidden in {view}"
    assert (np.maximum(np.maximum(red, green), blue) < 95).sum() > 20, f"the robot's black parts are hidden in {view}"


@pytest.mark.parametrize("kind", ["boxes", "planes", "mesh"])
def test_a_report_shows_the_robot_in_a_shut_room_from_every_side(kind, tmp_path):
    result = eisa.run(graph(wait("a")), scene=room(tmp_path, kind))
    with browser(tmp_path) as page:
        page.open(result.write_report(tmp_path / "report.html").as_uri(), 900, 600)
        page.until("byId('clock').textContent")
        for view in VIEWS:
            page.click(f"[...byId('views').children].find((each) => each.textContent === '{view}')")
            assert_seen(page, view)


def test_so_does_the_live_view(tmp_path):
    with browser(tmp_path) as page, process(tmp_path, "--view", "--scene", str(room(tmp_path, "boxes"))) as (_, url):
        page.open(f"{url}/view", 600, 400)
        enter(page, TOKEN)
        page.until(LIVE)
        assert_seen(page, "the live view")
