"""A word of place that tells no things apart selects a board that is found from the shape, or is refused."""

import pytest

import eisa
from tests.executor.rig import scene_file

CUBE = '<body name="cube" pos="0.35 -0.15 0.016"><freejoint/><geom type="box" size=".016 .016 .016" mass=".03"/></body>'
STAIRS = (
    '<body name="step" pos="0.6 -0.3 0"><geom type="box" size=".1 .1 .02" pos="0 0 .02"/>'
    '<geom type="box" size=".05 .1 .03" pos=".05 0 .07"/></body>'
)


def shelving(name, heights_m, place='pos="0.66 0.15 0"'):
    half_m = max(heights_m) / 2
    sides = [f'<geom type="box" size=".08 .005 {half_m}" pos="0 {y_m} {half_m}"/>' for y_m in (-0.15, 0.15)]
    boards = [f'<geom type="box" size=".08 .15 .005" pos="0 0 {z_m}"/>' for z_m in heights_m]
    return f'<body name="{name}" {place}>{"".join(sides + boards)}</body>'


SHELF = shelving("shelf", (0.005, 0.2, 0.4))
BOOKCASE = shelving("bookcase", (0.05, 0.2, 0.35, 0.5), 'pos="0.66 0.15 0" euler="0 0 0.5"')
PAIR = SHELF + shelving("shelf_2", (0.005, 0.15), 'pos="0.66 -0.3 0"')


def dry_run(sentence, bodies, folder):
    return eisa.do(sentence, scene=scene_file(folder, CUBE, bodies), robot="panda", dry_run=True)


@pytest.mark.parametrize(
    ("bodies", "place", "region"),
    [
        (SHELF, "on the lowest shelf", "shelf_level_1"),
        (SHELF, "in the middle shelf", "shelf_level_2"),
        (SHELF, "on the top shelf", "shelf_level_3"),
        (SHELF, "on the shelf at the bottom", "shelf_level_1"),
        (SHELF, "on the second shelf from the top", "shelf_level_2"),
        (SHELF, "on shelf_level_2", "shelf_level_2"),
        (BOOKCASE, "on the top shelf of the bookcase", "bookcase_level_3"),
        (BOOKCASE, "on the middle board", "bookcase_level_2"),
    ],
    ids=lambda value: value[:36],
)
def test_a_level_is_a_board(bodies, place, region, tmp_path):
    assert dry_run(f"put the cube {place}", bodies, tmp_path).goals == [["on", "cube", region.split("_")[0], region]]


@pytest.mark.parametrize("place", ["on the shelf", "on top of the shelf", "on the shelf top"])
def test_with_no_level_it_is_the_whole(place, tmp_path):
    assert dry_run(f"put the cube {place}", SHELF, tmp_path).goals == [["on", "cube", "shelf"]]


@pytest.mark.parametrize(
    ("bodies", "sentence", "why"),
    [
        (shelving("shelf", (0.005, 0.2)), "put the cube on the middle shelf", "name one of shelf_level_1"),
        (PAIR, "put the cube on the bottom shelf", "cannot tell which level"),
        (SHELF, "put the cube on the fourth shelf from the top", "cannot tell which level"),
        (SHELF, "put the cube on the back shelf", "cannot honor 'back'"),
        (SHELF, "put the cube on the left shelf", "cannot honor 'left'"),
        (SHELF, "wipe the bottom shelf with the cube", "is a region"),
        (STAIRS, "put the cube on the lower step", "cannot honor 'bottom'"),
        (STAIRS, "put the cube on the middle step", "cannot honor 'middle'"),
    ],
    ids=lambda value: value[:40],
)
def test_a_place_that_names_nothing_is_refused(bodies, sentence, why, tmp_path):
    result = dry_run(sentence, bodies, tmp_path)
    assert result.status == "refused" and why in result.error.message
