"""Sentences about scenes that were named by an exporter, and not for us."""

import pytest

import eisa
from eisa.command.interpret import interpret
from eisa.isa.errors import Failure
from tests.scene.exported import block, body, box, chest, crate, done, hob, layout_of, site, write

ORGANIZER = body(
    "desk_caddy_1_main",
    (0.45, 0.45, 0),
    crate(0.1, 0.06, 0.06),
    box((0.01, 0, 0.03), (0.003, 0.06, 0.03)),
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
    block("Peach.001", 0.3, -0.2),
    body("bench_main_group_main", (0.3, -0.6, 0), box((0, 0, 0.02), (0.1, 0.1, 0.02))),
    block("distr_bench_main", 0.3, -0.3),
    SAUCER,
    ORGANIZER,
    SHELF,
    chest("oak_cabinet_1_base", 0.95, -0.05),
    hob("flat_stove_1", 0.6, -0.4),
)
MEANT = {
    "put the tomato paste on the plate": "on(tomato_paste_1_main, plate_1_main)",
    "put tomato_paste_1_main on plate_1_main": "on(tomato_paste_1_main, plate_1_main)",
    "put Peach.001 on the bench": "on(Peach.001, bench_main_group_main)",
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
    "put cube A on the top shelf": "on(cubeA_main, pine_shelf_1_main, upper_space)",
    "put cube A on the bottom shelf": "on(cubeA_main, table_1_main, lower_space)",
    "put cube A on top of the shelf": "on(cubeA_main, pine_shelf_1_main)",
    "put cube A right of the plate": "right_of(cubeA_main, plate_1_main, table_plate_right_region)",
    "put cube A left of the plate": "left_of(cubeA_main, plate_1_main)",
    "put cube A next to the plate": "next_to(cubeA_main, plate_1_main)",
    "turn on the stove and put cube A on it": (
        "turned_on(flat_stove_1_link_2), on(cubeA_main, flat_stove_1_burner, heat)"
    ),
    "put cube A on the goal, then pick up cube B, then put it there": (
        "on(cubeA_main, table_1_main, goal); then on(cubeB_main, table_1_main, goal)"
    ),
    "push cube A in front of cube B": "pushed(cubeA_main, cubeB_main, front)",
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
    "turn the knob 0 degrees": "no turn",
    "turn the knob by -45 degrees": "cannot honor '-45'",
    "turn on the stove and then turn the knob by 20 degrees": "cannot tell where",
    "turn the knob by 20 degrees, then turn off the stove": "in two commands",
    "move cube B forward, then push cube A in front of cube B": "whose spot is yet to be chosen",
    "wipe the goal with the eraser": "'goal' is a region",
    "hang cube A on the goal": "'goal' is a region",
    "open the left drawer": "'left' does not tell link_1 from link_2",
    "put cube A on top of the caddy": "open at the top",
    "turn on the cabinet": "has no knob or lever",
}


@pytest.fixture(scope="module")
def layout(tmp_path_factory):
    return layout_of(write(tmp_path_factory.mktemp("exported"), *THINGS, sites=ZONES))


@pytest.mark.parametrize(("sentence", "goals"), MEANT.items())
def test_a_sentence_finds_its_things_and_regions(layout, sentence, goals):
    assert str(interpret(sentence, layout)) == goals


@pytest.mark.parametrize(("sentence", "why"), REFUSED.items())
def test_what_cannot_be_meant_is_refused(layout, sentence, why):
    with pytest.raises(Failure) as refusal:
        print(interpret(sentence, layout))
    assert why in str(refusal.value)


def test_a_region_beside_a_thing_is_not_used_once_that_has_moved(tmp_path):
    file = write(tmp_path, block("plate_1_main", 0.5, 0, (0.03, 0.03, 0.01)), block("cube", 0.3, 0), sites=ZONES)
    intent = interpret("move the plate forward, then put the cube right of the plate", layout_of(file))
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


def test_a_region_under_a_thing_is_not_on_it_and_one_within_it_is_not_under_it(tmp_path):
    board, space = (0.1, 0.1, 0.005), (0.09, 0.09, 0.04)
    shelf = body("shelf", (0.6, 0.3, 0), box((0, 0, 0.15), board), site("beneath", (0, 0, 0.04), space))
    boards = [box((0, 0, z), board) for z in (0.005, 0.1, 0.2)]
    cabinet = body(
        "cabinet", (0.6, -0.3, 0), *boards, site("low", (0, 0, 0.05), space), site("high", (0, 0, 0.15), space)
    )
    layout = layout_of(write(tmp_path, block("cube", 0.4, 0), shelf, cabinet))
    assert str(interpret("put the cube on the shelf", layout)) == "on(cube, shelf)"
    with pytest.raises(Failure, match="cannot put anything under 'cabinet'"):
        interpret("put the cube under the cabinet", layout)


def test_a_thing_is_not_turned_on_by_its_neighbour_s_knob(tmp_path):
    lamp = body("lamp", (0.6, 0.3, 0), box((0, 0, 0.1), (0.03, 0.03, 0.1)))
    layout = layout_of(write(tmp_path, body("kitchen", (0, 0, 0), hob("stove", 0.6, 0), lamp)))
    with pytest.raises(Failure, match="cannot turn 'lamp'"):
        interpret("turn on the lamp", layout)


def test_a_drawer_that_only_looks_closed_is_pushed_shut(tmp_path):
    file = write(tmp_path, chest("chest", 0.7, 0))
    file.write_text(file.read_text().replace("</mujoco>", '<keyframe><key qpos="0 0.004"/></keyframe></mujoco>'))
    assert done("close the top drawer", file).data.joint("link_2_joint").qpos[0] < 0.002


def test_what_is_over_a_region_on_something_else_is_moved_onto_its_support(tmp_path):
    mat = body("mat", (0.5, 0.05, 0), box((0, 0, 0.003), (0.025, 0.025, 0.003)))
    cube = body("cube", (0.5, 0.05, 0.026), box((0, 0, 0), (0.02, 0.02, 0.02), 'mass="0.05"'), free=True)
    file = write(tmp_path, mat, cube, sites=site("goal", (0, 0, 0), (0.1, 0.1, 0.002)))
    assert done("put the cube on the goal", file).on("cube", "table_1_main")


def test_a_door_is_what_swings_and_is_left_alone_if_it_is_not_in_a_drawer_s_way(tmp_path):
    hinge = '<joint type="hinge" axis="0 0 1" pos="0 0.12 0" range="-1.6 0" damping="0.1"/>'
    leaf = box((0, 0, 0.05), (0.005, 0.12, 0.045)) + box((-0.03, -0.09, 0.05), (0.025, 0.005, 0.02), 'name="handle"')
    door = body("door_1_door", (-0.116, 0, 0), hinge, leaf)
    cupboard = chest("door_1_main", 0.8, 0).removesuffix("</body>") + door + "</body>"
    file = write(tmp_path, block("cube", 0.4, -0.2), cupboard)
    assert str(interpret("open the door", layout_of(file))) == "open(door_1_door)"
    eisa.do("put the cube in the bottom drawer", scene=file, dry_run=True, out=tmp_path / "plan")
    assert "door_1_door" not in (tmp_path / "plan" / "planned.yaml").read_text()


def test_a_robot_s_model_in_place_of_its_file_says_what_to_do(tmp_path):
    file = write(tmp_path, block("cube", 0.4, 0))
    with pytest.raises(eisa.InputError, match="eisa robots add"):
        eisa.do("pick up the cube", scene=file, robot=file)
