"""Sentences about scenes that were named by an exporter, and not for us."""

import pytest

from eisa.command.understanding import understand
from eisa.isa.errors import Failure
from tests.exported import block, body, box, chest, crate, done, hob, layout_of, site, write

ORGANIZER = body(
    "desk_caddy_1_main",
    (0.45, 0.45, 0),
    crate(0.1, 0.06, 0.06),
    box((0, 0, 0.03), (0.003, 0.06, 0.03)),
    site("caddy_1_front_contain_region", (-0.05, 0, 0.03), (0.045, 0.055, 0.03)),
    site("caddy_1_back_contain_region", (0.05, 0, 0.03), (0.045, 0.055, 0.03)),
)
SHELF = body(
    "pine_shelf_1_main",
    (0.9, 0.45, 0),
    *(box((0, side * 0.15, 0.15), (0.1, 0.005, 0.15)) for side in (-1, 1)),
    *(box((0, 0, z), (0.1, 0.15, 0.005)) for z in (0.12, 0.3)),
    site("lower_space", (0, 0, 0.05), (0.09, 0.14, 0.05)),
    site("upper_space", (0, 0, 0.2), (0.09, 0.14, 0.08)),
)
SAUCER = body("plate_1_main", (0.5, 0, 0), body("plate_1_col", (0, 0, 0), box((0, 0, 0.004), (0.06, 0.06, 0.004))))
ZONES = (
    site("table_plate_right_region", (0, -0.12, 0), (0.04, 0.04, 0.005))
    + site("table_plate_left_region", (0.3, 0.7, 0), (0.04, 0.04, 0.005))  # nowhere near the plate
    + site("table_next_to_mug_region", (-0.2, 0.2, 0), (0.03, 0.03, 0.005))
    + site("goal", (-0.1, 0.2, 0), (0.03, 0.002), "cylinder")
    + site("sky_zone", (0, 0, 0.4), (0.05, 0.05, 0.05))
)
THINGS = (
    block("tomato_paste_1_main", 0.3, -0.1),
    block("cubeA_main", 0.3, 0),
    block("cubeB_main", 0.3, 0.1),
    block("obj", 0.3, 0.3, more='name="eraser_collision"'),
    SAUCER,
    ORGANIZER,
    SHELF,
    chest("oak_cabinet_1_base", 0.95, -0.05),
    hob("flat_stove_1", 0.6, -0.4),
)
MEANT = {
    "put the tomato paste on the plate": "on(tomato_paste_1_main, plate_1_main)",
    "put tomato_paste_1_main on plate_1_main": "on(tomato_paste_1_main, plate_1_main)",
    "stack cube A on cube B": "on(cubeA_main, cubeB_main)",
    "pick up the eraser": "holding(obj)",
    "open the top drawer": "open(link_2)",
    "open the bottom drawer of the cabinet": "open(link_1)",
    "put cube A in the back compartment of the caddy": (
        "inside(cubeA_main, desk_caddy_1_main, caddy_1_back_contain_region)"
    ),
    "put cube A in the caddy's front section": "inside(cubeA_main, desk_caddy_1_main, caddy_1_front_contain_region)",
    "put cube A in the caddy": "inside(cubeA_main, desk_caddy_1_main)",
    "put cube A on the goal": "on(cubeA_main, table_1_main, goal)",
    "put cube A under the shelf": "on(cubeA_main, table_1_main, lower_space)",
    "put cube A on the shelf": "on(cubeA_main, pine_shelf_1_main, upper_space)",
    "put cube A on top of the shelf": "on(cubeA_main, pine_shelf_1_main)",
    "put cube A right of the plate": "right_of(cubeA_main, plate_1_main, table_plate_right_region)",
    "put cube A left of the plate": "left_of(cubeA_main, plate_1_main)",
    "put cube A next to the plate": "next_to(cubeA_main, plate_1_main)",
    "turn on the stove and put cube A on it": (
        "turned_on(flat_stove_1_link_2), on(cubeA_main, flat_stove_1_burner, heat)"
    ),
    "switch the burner off": "turned_off(flat_stove_1_link_2)",
    "turn the knob": "turned_on(flat_stove_1_link_2)",
    "turn the stove's knob anticlockwise by 45 degrees": "turned(flat_stove_1_link_2, 0.7854 rad)",
}
REFUSED = {
    "put cube A in the mug": "nothing in the scene is 'the mug'",  # though a region is named after one
    "put cube A in the sky zone": "no surface is under the region 'sky_zone'",
    "put cube A left of the goal": "'goal' is a region",
    "pick up the goal": "'goal' is fixed",
    "turn the knob clockwise": "turned that way already",
    "turn the stove": "say 'turn on' or 'turn off'",
    "turn on the cabinet": "has no knob or lever",
}


@pytest.fixture(scope="module")
def layout(tmp_path_factory):
    return layout_of(write(tmp_path_factory.mktemp("exported"), *THINGS, sites=ZONES))


@pytest.mark.parametrize(("sentence", "goals"), MEANT.items())
def test_a_sentence_finds_its_things_and_regions(layout, sentence, goals):
    assert str(understand(sentence, layout)) == goals


@pytest.mark.parametrize(("sentence", "why"), REFUSED.items())
def test_what_cannot_be_meant_is_refused(layout, sentence, why):
    with pytest.raises(Failure) as refusal:
        print(understand(sentence, layout))
    assert why in str(refusal.value)


def test_a_region_beside_a_thing_is_not_used_once_that_has_moved(tmp_path):
    file = write(tmp_path, block("plate_1_main", 0.5, 0, (0.03, 0.03, 0.01)), block("cube", 0.3, 0), sites=ZONES)
    intent = understand("move the plate forward, then put the cube right of the plate", layout_of(file))
    assert str(intent.goals[-1]) == "right_of(cube, plate_1_main)"


def test_right_of_is_close_beside(tmp_path):
    """From where it is on that side already, but far off."""
    record = done("put cube A right of the plate", write(tmp_path, block("cubeA_main", 0.5, -0.3), SAUCER))
    assert -0.19 < record.data.body("cubeA_main").xpos[1] < -0.08


def test_a_stove_is_turned_on_and_its_own_region_is_used(tmp_path):
    file = write(tmp_path, block("tomato_paste_1_main", 0.4, 0.15), hob("flat_stove_1", 0.6, -0.1))
    record = done("turn on the stove and put the tomato paste on it", file)
    assert record.data.joint("dial_joint").qpos[0] > 0.5 and record.on("tomato_paste_1_main", "flat_stove_1_burner")
    assert abs(record.data.body("tomato_paste_1_main").xpos[:2] - (0.6, -0.1)).max() < 0.06
