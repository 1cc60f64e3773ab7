"""Generated wordings are varied, and true of their episode."""

import re
from pathlib import Path

import pytest

import eisa
from eisa.learning.language import templates
from eisa.tasks import bundled_tasks
from tests.learning.language.described import (
    BALL,
    BLUE,
    CUBE,
    GREEN,
    generated,
    loose,
    narrators,
    plate,
    program,
    put,
    scene,
    wordings,
)

KITCHEN = Path(eisa.__file__).parents[2] / "examples/scenes/kitchen.xml"
NOT_READ = ("drive_screw", "hand_over")


@pytest.mark.parametrize("task", sorted(set(bundled_tasks()) - {"repeated_pick_place"}))
def test_each_bundled_task_has_varied_wordings_that_read_back(task):
    found = wordings(task, 5)
    assert len({each.text for each in found}) >= 3
    assert all(each.read_back == (task not in NOT_READ) for each in found)


def test_wordings_vary_in_verb_and_in_reference():
    texts = generated("pick_place", 60)
    assert len(set(texts)) > 40
    for word in ("put", "place", "move", "pick up", "red cube", "the cube", "block", "white plate", "please"):
        assert any(word in text for text in texts), word


def test_a_wording_that_reads_back_as_something_else_is_never_used(monkeypatch):
    monkeypatch.setitem(templates.TEMPLATES["goal"], "put", ["put {a} next to {b}"])
    monkeypatch.setitem(templates.TEMPLATES["sentence"], "result", ["pick up {a}"])
    assert {each.text for each in wordings("pick_place", 3)} == {"Put the cube on the plate."}


@pytest.mark.parametrize(
    ("other", "telling"),
    [
        (loose("cube_2", 0.45, 0.15, BLUE), "red|right|front|closest"),
        (loose("cube_2", 0.45, 0.15), "right"),
        (loose("item", 0.45, 0.15), "right"),
        (loose("cube_2", 0.65, -0.15), "front|closest to (you|the robot)"),
        (loose("cube_2", 0.45, -0.115, shape=CUBE.replace("0.02", "0.01"), z=0.01), "big|large"),
    ],
    ids=["color", "side", "unnamed", "depth", "size"],
)
def test_an_object_is_told_from_its_like(tmp_path, other, telling):
    file = scene(tmp_path, plate(), loose("cube_1", 0.45, -0.15), other)
    for text in generated(program(*put("cube_1")), 12, scene=file):
        assert re.search(telling, text) and not re.search("left|blue|small|farthest|[0-9_]", text), text


def test_left_is_the_speakers(tmp_path):
    file = scene(tmp_path, plate(), loose("cube_1", 0.45, -0.15), loose("cube_2", 0.45, 0.15))
    assert all("left" in text for text in generated(program(*put("cube_1")), 8, scene=file, viewpoint="facing"))


def test_an_object_that_no_words_single_out_leaves_the_instruction(tmp_path):
    cubes = [loose(f"cube_{k}", 0.45, 0.1 * k - 0.2) for k in range(5)]
    found = wordings(program(*put("cube_1")), 3, scene=scene(tmp_path, plate(x=0.75), *cubes))
    assert {(each.text, each.source) for each in found} == {("Do the task.", "instruction")}


def test_a_name_that_the_object_belies_is_not_repeated(tmp_path):
    file = scene(tmp_path, plate(), loose("red_cube", 0.45, -0.15, GREEN, BALL))
    for text in generated(program(*put("red_cube")), 8, scene=file):
        assert re.search("ball|sphere", text) and not re.search("red|cube|block", text), text


def test_an_exporters_names_become_english(tmp_path):
    bodies = plate("plate_1_main"), loose("acme_blue_mug_2_main", 0.45, -0.15, BLUE, CUBE.replace("box", "ellipsoid"))
    texts = generated(program(*put("acme_blue_mug_2_main", "plate_1_main")), scene=scene(tmp_path, *bodies))
    assert not any(re.search("acme|main|[0-9_]", text) for text in texts)
    assert any("the blue mug" in text for text in texts)


def test_each_seed_is_described_by_its_own_instance(tmp_path):
    shapes = [{"shape_type": "Cube", "size": [0.04] * 3}, {"shape_type": "Sphere", "radius": 0.02}]
    event = {"func": "randomize_rigid_object_instance", "params": {"entity_cfg": {"uid": "cube"}, "shapes": shapes}}
    text = bundled_tasks()["pick_place"].scene.read_text("utf-8")
    (file := tmp_path / "env.yaml").write_text(text[: text.index("    plate_pose:")] + f"    instance: {event}\n")
    kinds = set()
    for seed in range(6):
        (narrator,) = narrators(program(*put("cube")), 1, scene=file, seed=seed)
        kinds.add(kind := narrator.world.manifest.by_id["cube"].shapes[0].kind)
        assert re.search({"box": "cube|block", "sphere": "ball|sphere"}[kind], narrator.wording.text)
    assert kinds == {"box", "sphere"}


def test_a_color_is_said_only_of_what_randomization_does_not_repaint(tmp_path):
    assert any("green" in text for text in generated("push_to_goal", 8, vary=True))
    bodies = plate(), plate("mat", 0.45, -0.15, BLUE), loose("cube", 0.45, -0.15, z=0.03)
    listed = ["take the cube from the blue mat and put it on the plate"]
    for vary, source in ((False, "listed"), (True, "generated")):
        found = wordings(program(*put("cube")), 8, listed, scene=scene(tmp_path, *bodies), vary=vary)
        assert {(each.source, "blue" in each.text) for each in found} == {(source, not vary)}


def test_a_programs_order_is_said_where_it_matters():
    for text in generated("stack_three", 12):
        assert re.search(r"green.*blue.*\b(then|after that|next)\b.*red.*green", text), text


def test_a_sentence_keeps_its_order_and_its_conditions_and_gains_none():
    sentence = "slowly put the butter in the basket, then open the top drawer without touching the vase"
    wanted = r"slowly.*butter.*basket.*(then|after that|next).*(top|upper).* drawer.*touch.*(vase|cyl)"
    for text in generated(sentence, 8, scene=KITCHEN):
        assert re.search(wanted, text), text
    assert all("drop" in text for text in generated("drop the red cube in the basket", 4, scene=KITCHEN))
    for text in generated("put the butter in the basket and the red cube on the plate", 8, scene=KITCHEN):
        assert not re.search(r"\b(then|first|after|next|finally)\b", text), text


@pytest.mark.parametrize(
    "task",
    [
        program({"kind": "registered", "call_id": "eisa.open", "arguments": {"target": "top_drawer", "amount": 0.5}}),
        "swap the red cube and the green cube",
        "hold the red cube over the plate",
        program(*put("red_cube"), *put("red_cube", "table"), *put("red_cube")),
        {
            **program(),
            "program": {
                "kind": "segment",
                "name": "off center",
                "steps": program(*put("red_cube"))["program"],
                "validators": [
                    {"kind": "object_relative_position", "object": "red_cube", "reference": "butter"},
                ],
            },
        },
    ],
    ids=["amount", "swap", "hold over", "repetition", "validator"],
)
def test_what_no_template_says_in_full_keeps_its_instruction(task):
    assert {each.text for each in wordings(task, 3, scene=KITCHEN)} == {
        task if isinstance(task, str) else "Do the task."
    }
