import signal

import numpy as np
import pytest

from eisa.api.session import Session
from eisa.api.workcell_spec import WorkcellSpec
from eisa.hardware.protocol import Command
from eisa.report.state_log import frame_of
from tests.report.browser import browser, needs_browser
from tests.transport.served import TOKEN, process

pytestmark = pytest.mark.slow

LIVE = "/^[0-9.]+ s$/.test(byId('notice').textContent) && !byId('stale').checkVisibility()"


def not_live(cause):
    return f"byId('stale').checkVisibility() && /^Not live: .*{cause}/.test(byId('stale').textContent)"


def enter(page, token):
    page.until("byId('entry').checkVisibility()")
    page.value(f"byId('token').value = '{token}'; byId('entry').requestSubmit(); byId('entry').requestSubmit()")


@needs_browser
def test_it_never_shows_a_stale_scene_as_live(tmp_path):
    with browser(tmp_path) as page:
        with process(tmp_path, "--view") as (server, url):
            page.open(f"{url}/view", 500, 400)
            enter(page, TOKEN)
            page.until(LIVE)
            assert page.text("#title").startswith("panda in ")

            server.send_signal(signal.SIGSTOP)
            page.until(not_live("does not answer"))
            server.send_signal(signal.SIGCONT)
            page.until(LIVE)

        again = ("--view", "--port", url.rpartition(":")[2])
        with process(tmp_path, *again, "--robot", "ur5e", "--scene", "open_drawer"):
            page.until(f"byId('title').textContent.startsWith('ur5e in ') && {LIVE}")
            assert "drawer" in page.text("#labels") and "cube" not in page.text("#labels")
            assert page.value("byId('views').children.length") == 5

        with process(tmp_path, *again, token="another"):
            page.until(not_live("token"))
            enter(page, "another")
            page.until(f"byId('title').textContent.startsWith('panda in ') && {LIVE}")


def test_a_mobile_base_is_drawn_where_it_is():
    session = Session(*WorkcellSpec("pick_place", "panda_mobile", 0).load())
    for _ in range(25):
        session.driver.apply(Command(controllers={"base": {"forward_m_s": -0.2, "left_m_s": 0, "turn_rad_s": 0.2}}))
    drawn, _ = frame_of(session.assembly, session.driver.observe())
    joints = session.assembly.base.qpos
    assert np.abs(session.simulator.qpos[joints]).max() > 0.05
    np.testing.assert_allclose(drawn[joints], session.simulator.qpos[joints], atol=1e-6)
