import pytest

from eisa.isa.errors import Code, InputError
from eisa.program import check_alone, load_program
from tests.program.phrases import invoke, move, pick, place, program, repeat


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ([place("cube", on="plate")], "not held; pick it first"),
        ([move("cube", on="plate"), place("cube", on="plate")], "not held"),
        ([pick("cube"), place("cueb", on="plate")], "did you mean 'cube'?"),
        ([pick("cube"), place("ball", on="plate")], "only 'cube' is"),
        ([repeat(2, pick("cube"))], "already held; place it first (in round 2"),
        ([pick("cube", "left"), pick("ball", "left")], "'left' still holds 'cube'"),
        ([pick("cube"), invoke("hand_over", object="cube")], "already held"),
        ([pick("cube", "left"), invoke("hand_over", object="can", resources={"destination": "left"})], "still holds"),
    ],
)
def test_certain_faults_need_no_scene(nodes, cause):
    loaded = load_program(program(*nodes))
    with pytest.raises(InputError) as caught:
        check_alone(loaded)
    assert caught.value.code == Code.PROGRAM and cause in caught.value.cause


@pytest.mark.parametrize(
    "nodes",
    [
        [pick("cube"), pick("ball")],  # the robot may have two hands
        [pick("cube", "right"), place("cube", "primary_manipulator", on="plate")],  # these may be one
        [pick("coat", "left"), invoke("registered", call_id="home.hang"), pick("hat", "left")],
        [repeat(3, move("cube", on="plate"))],
    ],
)
def test_what_depends_on_the_robot_is_left_to_the_compiler(nodes):
    assert check_alone(load_program(program(*nodes))) is None
