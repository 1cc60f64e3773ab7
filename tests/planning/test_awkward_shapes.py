"""Rims of many parts, and things that must end otherwise than they stood."""

import random

import pytest

import eisa
from eisa.geometry.transform import matrix_from_xyzw
from tests.compiler.workshop import call
from tests.program.phrases import pick, place, program
from tests.scene.exported import block, body, bowl_parts, box, chest, done, write

pytestmark = pytest.mark.slow

PLATE = body("plate", (0.5, 0.2, 0), box((0, 0, 0.004), (0.08, 0.08, 0.004)))


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_bowl_is_taken_by_its_rim_whatever_the_order_of_its_parts(tmp_path, shuffled):
    """It is wider than the jaws, and its floor alone has more parts than are tried in full."""
    parts = bowl_parts()
    if shuffled:
        random.Random(0).shuffle(parts)
    file = write(tmp_path, body("bowl", (0.5, -0.1, 0), *parts, free=True), PLATE)
    assert done("put the bowl on the plate", file).on("bowl", "plate")


def test_what_leans_on_something_is_set_down_level(tmp_path):
    step = body("step", (0.545, -0.1, 0), box((0, 0, 0.01), (0.02, 0.05, 0.01)))
    bar = body(
        "bar",
        (0.5, -0.1, 0.0228),
        box((0, 0, 0), (0.05, 0.015, 0.01), 'mass="0.05"'),
        free=True,
        more='euler="0 -0.265 0"',
    )
    record = done("put the bar on the plate", write(tmp_path, step, bar, PLATE))
    assert record.on("bar", "plate") and record.data.body("bar").xmat[8] > 0.999


def test_what_is_wider_than_a_bowl_s_floor_is_wedged_in_it(tmp_path):
    file = write(tmp_path, body("bowl", (0.5, 0.15, 0), *bowl_parts()), block("bar", 0.5, -0.1, (0.047, 0.012, 0.008)))
    record = done("put the bar in the bowl", file)
    assert record.inside("bar", "bowl") and record.data.body("bar").xpos[2] > 0.02


def stowed(tmp_path, thing, name, **landing):
    """The result of putting a thing in the top drawer and closing that."""
    opening, closing = (call(verb, target="link_2") for verb in ("open", "close"))
    task = program(opening, pick(name), place(name, inside="link_2", **landing), closing)
    return eisa.run(task, scene=write(tmp_path, chest("chest", 0.78, 0.12), thing))


CARTON = block("carton", 0.55, -0.22, (0.015, 0.025, 0.055))


def test_what_is_too_tall_for_a_drawer_is_refused_by_name_if_it_must_stand(tmp_path):
    result = stowed(tmp_path, CARTON, "carton", keep_attitude=True)
    assert result.status == "refused"
    assert "'carton' is 110 mm tall, and 'link_2' has 79 mm of room" in result.error.message


def test_what_is_too_tall_for_a_drawer_is_laid_in_it_so_that_it_shuts(tmp_path):
    result = stowed(tmp_path, CARTON, "carton")
    assert result.status == "succeeded", result.error
    assert abs(matrix_from_xyzw(result.objects["carton"].quaternion_xyzw)[2, 2]) < 0.05


def test_what_a_drawer_cannot_shut_over_is_refused(tmp_path):
    keg = body("keg", (0.5, -0.22, 0), *bowl_parts(0.07, 0.12), free=True)
    result = stowed(tmp_path, keg, "keg", keep_attitude=False)
    assert result.status == "refused" and "cannot be laid lower" in result.error.message
