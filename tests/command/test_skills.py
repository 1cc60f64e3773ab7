"""Sentences for turning, covering, inserting, grasping by a part, tools and points. The goals are model-labeled."""

import json
import math
from pathlib import Path

import pytest
import yaml

import eisa
from eisa import Failure
from eisa.command.interpret import interpret
from eisa.compiler.task_planner.constraints import PlanningConstraints
from eisa.compiler.task_planner.emit import program_of
from eisa.compiler.task_planner.planner import plan
from eisa.isa.world import Pose
from tests.command.workshop import workshop
from tests.executor.rig import box, scene_file
from tests.planning.samplers.test_settled_placement import JAR, PLATE, dish_rack
from tests.planning.test_tools import HOOK, MALLET, STICK, block, nail

LAYOUT = workshop().layout()
LIMITS = PlanningConstraints()
UNDERSTOOD = {
    ("on(bottle, table, standing)", "pick stand"): [
        "stand the bottle up",
        "set the bottle upright",
        "turn the bottle right side up",
    ],
    ("on(bottle, plate, standing)", "pick stand"): [
        "stand the bottle on the plate",
        "stand up the bottle and put it on the plate",
    ],
    ("on(bottle, table, standing); then on(bottle, plate, standing)", "pick stand pick place"): [
        "stand the bottle up, then put it on the plate"
    ],
    ("left_of(bottle, plate, standing)", "pick stand pick set_down"): ["stand the bottle left of the plate"],
    ("on(can, table, lying)", "pick lay"): ["lay the can down", "turn the can onto its side"],
    ("on(can, table, lying); then on(can, table, standing)", "pick lay pick stand"): [
        "lay the can down, then stand it up"
    ],
    ("on(book, table, turned_over)", "pick turn_over"): [
        "turn over the book",
        "flip the book",
        "turn the book upside down",
    ],
    ("on(mug, plate, upside_down)", "pick stand"): ["put the mug upside down on the plate"],
    ("on(book, table, turned by -90 deg)", "pick rotate"): [
        "rotate the book 90 degrees clockwise",
        "turn the book to the right by 90 degrees",
        "turn the book a quarter turn clockwise",
    ],
    ("on(book, table, turned by -270 deg)", "pick rotate"): [
        "rotate the book three quarters of a turn clockwise",
        "turn the book a three quarter turn clockwise",
    ],
    ("on(book, table, turned by 180 deg)", "pick rotate"): ["turn the book around"],
    ("on(book, plate, turned by 90 deg)", "pick rotate"): [
        "rotate the book by 90 degrees and put it on the plate",
        "put the book on the plate, then rotate it by 90 degrees",
    ],
    ("on(mug, table, handle toward [-1 0 0])", "pick face"): [
        "turn the mug so that its handle faces me",
        "turn the mug's handle toward me",
    ],
    ("on(mug, table, handle away from plate)", "pick face"): ["point the handle of the mug away from the plate"],
    ("left_of(mug, plate, handle toward pot)", "pick set_down pick face"): [
        "put the mug left of the plate with its handle toward the pot"
    ],
    ("covering(lid, pot)", "pick cover"): ["cover the pot", "put the lid on the pot", "close the pot with the lid"],
    ("covering(lid, pot), inside(cube, pot)", "pick place pick cover"): ["cover the pot and put the cube in it"],
    ("inside(cube, pot), covering(lid, pot)", "pick place pick cover"): ["put the cube in the pot and put the lid on"],
    ("on(lid, plate)", "pick place"): ["put the lid on the plate"],
    ("inserted_into(plug, socket)", "pick insert"): [
        "insert the plug into the hole in the socket",
        "plug in the plug",
        "put the plug in the hole",
        "push the plug into the socket",
    ],
    ("inside(cube, pot)", "pick place"): ["insert the cube into the pot"],
    ("inserted_into(nut, peg)", "pick insert"): ["put the nut over the peg", "slide the nut onto the peg"],
    ("hanging_from(mug, hook)", "pick hang"): ["put the mug on the hook", "hang the mug on the hook by its handle"],
    ("holding(mug); mug held by its handle", "pick"): ["pick the mug up by the handle", "grab the mug's handle"],
    ("holding(mug)", "pick"): ["pick up the mug by the pot"],
    ("set(window, 20% open)", "open"): ["open the window a little"],
    ("open(window)", "open"): ["slide the window up", "raise the window"],
    ("turned_on(lever)", "turn_on"): ["push the lever down", "lower the lever", "flip the lever on"],
    ("turned(dial, -0.7854 rad)", "turn"): ["turn the dial clockwise"],
    ("turned(dial, -0.2618 rad)", "turn"): ["turn the dial a little to the right"],
    ("inside(puck, pit, pushed); never touching vase", "push"): ["push the puck round the vase into the pit"],
    ("pushed(cube, left, with stick)", "pick push_with set_down"): [
        "use the stick to push the cube to the left",
        "take the stick and push the cube to the left with it",
    ],
    ("pushed(cube, backward, pulled, with stick)", "pick pull_with set_down"): [
        "pull the cube toward you with the stick"
    ],
    ("struck(nail, with hammer)", "pick strike set_down"): ["hit the nail with the hammer", "hammer the nail in"],
    ("reached(pot, above)", "reach"): ["reach for the pot", "move the gripper above the pot"],
    ("holding(cube, pot, above); then on(cube, plate)", "pick hold place"): [
        "carry the cube over the pot and put it on the plate"
    ],
}
REFUSED = {
    "stand the lid up": "no face on which it would stand",
    "put the book on the plate and the bottle upright in the pot": "cannot honor 'upright'",
    "gently lay the can in the pot": "may fall",
    "turn the book over and turn it over again": "no turn can count from that",
    "rotate the book": "how far",
    "rotate the puck by 90 degrees and push it into the pit": "may undo the turn",
    "turn the lid over, then cover the pot with it": "may undo the turn",
    "turn the plug over and insert it into the socket": "may undo the turn",
    "rotate the book 1.5 radians": "angle in degrees",
    "hold the cube 10 cm above the plate": "'10 cm': no goal keeps a distance",
    "hold the cube over the plate for 5 seconds": "no goal keeps a time",
    "tip the can over": "'lay it down' or 'turn it over'",
    "push the plug in": "say what 'plug' goes into",
    "set the dial to warm": "it has no named states",
    "grab the mug by the rim and the bottle by the neck": "say 'grab' once for each thing",
    "rotate the book by 360 degrees": "from 2 to 358",
    "put the book on the plate 90 degrees": "cannot honor '90 degrees'",
    "put the book left of the plate and rotate it 90 degrees": "a move may turn it",
    "turn the mug to face the plate": "known to be its front",
    "pick up the mug with its handle facing me": "only with setting a thing down",
    "cover the cube with the lid": "no container",
    "uncover the pot": "has no lid on it",
    "unplug the plug": "not plugged into anything",
    "pick up the cube by its handle": "has no handle",
    "lift the mug by its handle, then put it on the plate by its rim": "held by its handle too",
    "close the window a bit": "room to move that way",
    "push the puck around the can into the pit": "not in the way",
    "hit the cube with the hammer": "no slide or hinge",
    "hammer the window": "only a small part",
    "put the can next to the bottle on its side": "may be said of 'bottle'",
    "remove the can on its side": "'can'",
    "put the cube in the mug and turn the mug over": "mouth down",
    "touch the cube": "cannot honor 'touch'",
    "carry the cube over the pot": "say where 'cube' goes",
}


def program(sentence, layout=LAYOUT):
    intent = interpret(sentence, layout)
    return program_of(plan(intent, layout, LIMITS), intent, LIMITS)


@pytest.mark.parametrize(("sentence", "meant"), [(each, key) for key, said in UNDERSTOOD.items() for each in said])
def test_a_sentence_has_these_goals_and_calls(sentence, meant):
    intent = interpret(sentence, LAYOUT)
    calls = (entry.call for entry in plan(intent, LAYOUT, LIMITS).entries)
    assert (str(intent), " ".join(each.get("call_id", each["kind"]).removeprefix("eisa.") for each in calls)) == meant
    assert " ".join(phrase for phrase, _ in intent.words).replace(",", "") == sentence.replace(",", "")


@pytest.mark.parametrize(("sentence", "cause"), REFUSED.items())
def test_what_no_goal_keeps_is_refused(sentence, cause):
    with pytest.raises(Failure, match=cause):
        print(program(sentence))


def test_a_block_that_stands_alike_on_either_end_is_turned_over_to_be_upside_down():
    layout = workshop().solid("eraser", (0.45, -0.1, 0), (0.07, 0.044, 0.024), center_of_mass_m=(0, 0, 0.012)).layout()
    assert str(interpret("put the eraser upside down on the plate", layout)) == "on(eraser, plate, turned_over)"


def test_an_angle_in_degrees_is_bad_input_to_a_program(tmp_path):
    turn = program("rotate the book by 90 degrees") | {"program_id": "turn"}
    (file := tmp_path / "turn.json").write_text(json.dumps(turn).replace('"by": 1.570796', '"by": 90'))
    bodies = box("book", (0.5, 0, 0.01), (0.03, 0.02, 0.01)), box("table", (0.5, 0.3, 0.01), (0.1, 0.1, 0.01))
    with pytest.raises(eisa.InputError, match=r"angles are in radians, and 90 degrees is 1\.571"):
        eisa.run(file, scene=scene_file(tmp_path, *bodies))


def test_the_final_check_has_the_turn_the_part_and_the_mate():
    _, turned = program("rotate the book by 4 degrees clockwise")["goals"]
    assert (turned["type"], turned["start_xyzw"]) == ("eisa/oriented", [0, 0, 0, 1])
    assert [turned[key]["value"] for key in ("turn", "tolerance")] == pytest.approx([-math.radians(4), math.radians(2)])
    assert program("lift the mug by the rim")["goals"][0]["constraints"] == {"part": "rim"}
    assert "eisa/oriented" in json.dumps(program("stand the bottle up, then push it into the pit")["goals"])
    assert program("plug the plug in")["goals"][0]["relation"] == "inserted_into"
    assert "eisa/oriented" in json.dumps(program("stand the bottle up, then put it in the pot")["goals"])


def test_what_is_seen_to_be_mated_is_left_so_or_parted():
    world = workshop()
    world.poses |= {"lid": Pose(position_m=(0.7, 0.3, 0.08)), "plug": Pose(position_m=(0.5, -0.3, 0.004))}
    world.poses["nut"] = Pose(position_m=(0.7, -0.3, 0))
    layout = world.layout()
    for sentence in ("cover the pot", "plug the plug in", "put the nut on the peg"):
        assert program(sentence, layout)["program"] is None
    parted = {"open the pot": "off(lid, pot)", "unplug the plug": "off(plug, socket)"}
    for sentence, goal in (parted | {"take the nut off the peg": "off(nut, peg)"}).items():
        assert program(sentence, layout)["program"]["items"][0]["name"] == goal
    calls = plan(interpret("put the cube in the pot and cover it", layout), layout, LIMITS).entries
    assert [entry.subject for entry in calls[::2]] == ["lid", "cube", "lid"]


def test_a_bottle_on_its_neck_does_not_stand():
    world = workshop()
    world.poses["bottle"] = Pose(position_m=(0.25, -0.15, 0.14), quaternion_xyzw=(1, 0, 0, 0))
    assert str(interpret("stand the bottle up", world.layout())) == "on(bottle, table, standing)"


@pytest.mark.parametrize(
    ("task", "goal"),
    [
        ("stand_bottle", ["on", "bottle", "table", "standing"]),
        ("insert_peg", ["inserted_into", "peg", "socket"]),
        ("lid_on_pot", ["covering", "lid", "pot"]),
        ("stack_three", ["on", "red_cube", "green_cube"]),
        ("over_the_wall", ["inside", "block", "tray"]),
        ("push_to_goal", ["pushed", "box", "goal"]),
        pytest.param("find_and_pick", ["on", "cube", "plate"], marks=pytest.mark.slow),
        pytest.param("wipe_table", ["wiped", "tray_table", "sponge", "middle"], marks=pytest.mark.slow),
        pytest.param("hang_mug", ["hanging_from", "mug", "rack"], marks=pytest.mark.slow),
        pytest.param("shelve", ["inside", "can", "shelf/shelf", "shelf/board"], marks=pytest.mark.slow),
        pytest.param("stack_bowls", ["inside", "red_bowl", "green_bowl"], marks=pytest.mark.slow),
        pytest.param("clear_clutter", ["inside", "bar", "bin"], marks=pytest.mark.slow),
    ],
)
def test_a_bundled_task_s_instruction_does_it(task, goal):
    file = Path(eisa.__file__).with_name("tasks") / task / "program.yaml"
    result = eisa.do(yaml.safe_load(file.read_text())["instruction"], scene=task).to_dict()
    assert (result["status"], result["goals"][-1]) == ("succeeded", goal)


@pytest.mark.slow
def test_bowls_are_stacked_though_a_finger_has_no_room_between_them():
    result = eisa.do("stack the bowls", scene="stack_bowls")
    assert (result.status, [goal[0] for goal in result.goals]) == ("succeeded", ["on", "on"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sentence", "bodies"),
    [
        ("push the block to the left with the stick", (STICK, block(0.45, 0.02))),
        ("pull the block toward you with the hook", (HOOK, block(0.85, 0.05))),
        ("hit the nail with the mallet", (MALLET, nail((0, 0, -1), "0.5 0.15 0.1"))),
        ("pick up the mallet by its handle", (MALLET,)),
        ("lay the jar left of the block", (JAR, block(0.45, 0.1))),
        ("turn the jar over", (JAR,)),
        ("rotate the block 30 degrees clockwise, then hold the jar over it", (JAR, block(0.45, 0.1))),
    ],
)
def test_the_final_check_bears_a_sentence_out(tmp_path, sentence, bodies):
    result = eisa.do(sentence, scene=scene_file(tmp_path, *bodies), robot="panda")
    assert result.status == "succeeded", result.error


def test_a_plate_goes_in_a_rack_on_edge(tmp_path):
    result = eisa.do("put the plate in the rack", scene=scene_file(tmp_path, PLATE, dish_rack()), robot="panda")
    assert (result.status, result.to_dict()["goals"]) == ("succeeded", [["inside", "plate", "rack"]])
