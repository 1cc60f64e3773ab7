"""A report draws why a task was refused, and what a jam pressed on."""

import json
import re

import numpy as np
import pytest

import eisa
from eisa.isa.explanation import Explanation
from tests.api.runs import program
from tests.executor.control.test_admittance import stiff_task
from tests.executor.rig import CUBE, PLATE, box, graph, node, pose, reach, scene_file
from tests.report.browser import browser, needs_browser, pixels

pytestmark = pytest.mark.slow

ROOF = box("roof", (0.5, 0.15, 0.09), (0.2, 0.12, 0.005)), box("side", (0.5, 0.035, 0.04), (0.2, 0.005, 0.04))
BLOCK = box("block", (0.5, 0, 0.2), (0.1, 0.1, 0.2))
PILLAR = box("pillar", (2, 0.2, 0.5), (0.1, 0.1, 0.5))
REFUSED = {
    "a hand, checked alone": (program(), (CUBE, PLATE, *ROOF), "ur5e"),
    "a load, checked alone": (program(), (CUBE, PLATE, box("pile", (0.5, 0.15, 0.03), (0.07, 0.07, 0.02))), "panda"),
    "a whole arm": (graph(reach((0.5, 0, 0.35))), (BLOCK,), "panda"),
    "a mobile base": (
        graph(node("NAVIGATE", {"goal": {"type": "pose", "pose": pose((2, 0, 0), [0, 0, 0, 1])}})),
        (PILLAR,),
        "panda_mobile",
    ),
}


def findings_of(file):
    return json.loads(re.search('type="application/json">(.*?)</script>', file.read_text())[1])["findings"]


def refusal(case, folder):
    task, bodies, robot = REFUSED[case]
    result = eisa.run(task, scene=scene_file(folder, *bodies), robot=robot)
    assert result.status == "refused"
    return result, result.write_report(folder / "report.html")


def is_orange(red, green, blue):
    return (red > 1.25 * green) & (green > 2 * blue + 20)


@pytest.fixture(scope="module")
def jam(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jam")
    task, scene = stiff_task(folder, 40)
    result = eisa.run(task, scene=scene)
    assert result.error.code == "EXECUTION.JAMMED"
    return result, result.write_report(folder / "report.html")


@pytest.mark.parametrize("case", REFUSED)
def test_the_drawn_pose_has_the_overlap_that_the_refusal_states(case, tmp_path):
    result, file = refusal(case, tmp_path)
    (finding,) = findings_of(file)
    (mark,) = finding["marks"]
    assert finding["main"] and finding["mover"] and finding["blocker"]
    assert mark["distance_m"] == pytest.approx(result.error.details["distance_m"], abs=5e-4)
    assert mark["text"].endswith(repr(result.error.details["blocker"]))


def test_a_pose_that_is_not_of_this_robot_is_left_out(tmp_path):
    result, _ = refusal("a whole arm", tmp_path)
    data = result.to_dict()
    for error in filter(None, (data["error"], *(each["error"] for each in data["instructions"]))):
        error["details"]["rejected_pose"]["joints"] = {"tail": [0.0]}
    (finding,) = findings_of(result._report_writer(data, tmp_path / "other.html"))
    assert "poses" not in finding and finding["blocker"]


@needs_browser
def test_a_refusal_opens_on_its_rejected_pose_with_the_blocker_marked(tmp_path):
    result, file = refusal("a hand, checked alone", tmp_path)
    with browser(tmp_path) as page:
        page.open(file.as_uri(), 900, 500)
        page.until("document.querySelector('.told')")
        assert page.text(".told") in result.error.message
        assert page.text("#told b") == "Best rejected pose"
        assert "joints" not in page.text("aside")
        marked = is_orange(*pixels(page)).sum()

        page.click("byId('why')")
        assert (page.text("#why"), page.value("document.querySelector('.told')")) == ("Show why", None)
        assert marked > 200 + is_orange(*pixels(page)).sum()


@needs_browser
def test_a_jam_opens_on_its_peak_with_the_force_and_what_was_touching(jam, tmp_path):
    result, file = jam
    told = Explanation.of(result.error)
    with browser(tmp_path) as page:
        page.open(file.as_uri(), 1280, 720)
        page.until("document.querySelector('.told')")
        assert page.text("#clock").startswith(f"{told.contacts_at_s:.2f} /")
        assert page.text(".told") == str(told.contacts[0])
        assert page.value("document.querySelectorAll('#labels .point').length") == len(told.contacts[0].points_m)
        assert page.value("document.querySelector('#labels .force').getBBox().width") > 20
        assert page.text(".now .contacts").endswith(f"{np.linalg.norm(told.contacts[0].force_n):.1f} N")
        assert re.search(r"^force\s+[0-9.]+ N$", page.text(".now .facts"), re.MULTILINE)

        page.press("ArrowLeft")
        assert page.value("document.querySelector('.told')") is None
        page.click("document.querySelector('.now > summary')")
        assert page.text(".told") == str(told.contacts[0])
