import math

import pytest

from eisa.compiler import compile_program
from eisa.isa.errors import Code, Failure, InputError
from eisa.program import load_program
from tests.compiler.world import MANIFEST, ONE_ARM, TWO_ARMS, compiled, robot
from tests.program.phrases import invoke, move, parallel, pick, place, segment


def validated(kind, **fields):
    return segment(pick("cube"), validators=[{"kind": kind, **fields}])


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ([pick("Cube"), place("cube", on="plate")], "unknown entity 'Cube'; did you mean 'cube'"),
        ([move("cube", on="plat")], "did you mean 'plate'"),
        ([pick("cube", "left")], "valid: main"),
        ([pick("cube", grasp="rim")], "no grasp affordance 'rim'"),
        ([pick("plate")], "fixed in the scene"),
        ([pick("drawer")], "a mechanism"),
        ([pick("mug_handle")], "part of 'mug'"),
        ([move("cube", inside="cube")], "inside itself"),
        ([move("mug", on="mug_handle")], "on itself"),
        ([place("cube", on="plate")], "not held"),
        ([pick("cube"), pick("ball")], "the hand still holds 'cube'"),
        ([segment(pick("cube"), post=[{"kind": "wait_stable", "entity": "plate"}])], "nothing to wait for"),
        ([validated("object_lifted", object="bal")], "did you mean 'ball'"),
        ([validated("object_relative_position", object="cube", reference="bim")], "did you mean 'bin'"),
        (
            [validated("articulation_joint_position", articulation="cabinet", joint="runer", minimum_position=0)],
            "'runner'",
        ),
    ],
)
def test_faults_are_found_before_anything_is_live(nodes, cause):
    with pytest.raises(InputError, match=cause):
        compiled(*nodes)


def test_a_fault_points_at_its_line(tmp_path):
    text = "program_id: p\nprogram:\n  kind: invoke\n  call:\n    kind: pick\n    object: cub\n"
    (file := tmp_path / "task.yaml").write_text(text)
    with pytest.raises(InputError) as caught:
        compile_program(load_program(file), manifest=MANIFEST, profile=ONE_ARM)
    assert (caught.value.code, caught.value.file, caught.value.line) == (Code.UNKNOWN_NAME, file, 6)


def test_hands_are_counted_by_their_claims():
    assert compiled(pick("cube"), pick("ball", "right"), place("ball", "main", on="bin"), profile=TWO_ARMS).nodes
    for nodes, cause in [
        ([pick("cube"), pick("ball"), pick("can")], "hands still hold 'cube' and 'ball'"),
        ([pick("cube", "right"), pick("ball", "main")], "'main' still holds 'cube'"),
        ([pick("cube", "right"), place("cube", "left", on="bin")], "which 'right' holds"),
    ]:
        with pytest.raises(InputError, match=cause):
            compiled(*nodes, profile=TWO_ARMS)


@pytest.mark.parametrize(
    ("node", "profile", "code"),
    [
        (invoke("hand_over", object="can", on="bin"), ONE_ARM, Code.RESOURCE),
        (invoke("registered", call_id="kitchen.pour"), ONE_ARM, Code.OPERATION),
        (parallel(pick("cube"), pick("ball")), TWO_ARMS, Code.FEATURE),
        (pick("cube"), robot(), Code.RESOURCE),
    ],
)
def test_what_is_sound_but_unsupported_is_refused(node, profile, code):
    with pytest.raises(Failure) as caught:
        compiled(node, profile=profile)
    assert caught.value.error.code == code


@pytest.mark.parametrize("speed", [0, -1, 1e-20, math.nan, math.inf])
def test_a_senseless_speed_is_bad_input(speed):
    with pytest.raises(InputError, match="maximum speed"):
        compiled(pick("cube"), max_speed_m_s=speed)
