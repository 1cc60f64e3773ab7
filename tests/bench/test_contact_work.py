"""Each physics-only judge must be able to say no."""

import numpy as np
import pytest

import eisa
from eisa.bench.oracle.claims import Claims
from eisa.bench.oracle.contact_work import closed, screwed, wiped
from eisa.tasks import bundled_tasks
from tests.program.phrases import invoke, program


def idle(task, folder):
    """The record of a run in the task's scene in which the robot only looks."""
    (_, arguments), *_ = (claims := Claims.of(bundled_tasks()[task].program)).work
    look = program(invoke("registered", call_id="eisa.scan", arguments={"target": arguments["target"]}))
    assert eisa.run(look, scene=task, out=folder / "run", save_physics=True).status == "succeeded"
    return claims.record(folder / "run"), arguments


@pytest.mark.parametrize(
    ("task", "fault"),
    [
        ("open_drawer", "drawer is not open"),
        ("open_door", "door is not open"),
        ("press_button", "button was not pressed"),
        ("push_to_goal", "m from goal"),
        ("drive_screw", "short of 0.008 m"),
        ("pour_water", "0 of the 8 things"),
        ("wipe_table", "0% of the region"),
    ],
)
def test_work_that_was_never_done_is_found_wanting(task, fault, tmp_path):
    found = Claims.of(bundled_tasks()[task].program).faults(idle(task, tmp_path)[0])
    assert fault in found[-1] and found[:-1] == ["screwdriver is not held"] * (task == "drive_screw")


def test_a_drawer_left_ajar_is_not_closed(tmp_path):
    record, arguments = idle("open_drawer", tmp_path)
    assert not list(closed(record, **arguments))
    record.data.joint("runner").qpos = 0.006
    assert list(closed(record, **arguments)) == ["drawer is not closed: it stands at 0.006"]


def test_a_screw_that_sank_without_turning_was_not_driven(tmp_path):
    record, arguments = idle("drive_screw", tmp_path)
    record.data.joint("screw_advance").qpos = 0.008
    assert list(screwed(record, **arguments)) == ["screw advanced 0.0080 m in 0.00 turns"]


@pytest.mark.parametrize(
    ("force", "rows", "fault"),
    [(8, (-0.04, 0, 0.04), None), (10, (-0.04, 0, 0.04), "of the stroke"), (8, (0,), "was wiped")],
)
def test_a_wipe_needs_both_its_area_and_its_force(force, rows, fault, tmp_path):
    record, arguments = idle("wipe_table", tmp_path)
    height = sum(record.model.geom_size[record.geoms(name), 2][0] for name in ("sponge", "tray_table"))
    places = [np.array([x, y, height]) for y in rows for x in np.linspace(-0.07, 0.07, 200)]
    record.rubbing["sponge", "tray_table"] = [(force, place, np.eye(3)) for place in places]
    assert [fault in found for found in wiped(record, **arguments)] == ([True] if fault else [])
