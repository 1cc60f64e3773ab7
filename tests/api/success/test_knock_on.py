"""Harm that comes by way of something else: a spring that is unloaded, a coupling, a plank, a pour."""

import pytest

import eisa
from tests.api.success.scenes import CUBE, PLATE, ball, bottle, call, hollow, run, scene, target
from tests.executor.rig import box
from tests.program.phrases import move, pick, place
from tests.scene.furniture import chest

pytestmark = pytest.mark.slow

DIE = box("die", (0.4, 0.0, 0.008), (0.006, 0.006, 0.008), mass=0.005)
CUP, BOWL = hollow("cup", 0.45, -0.17, 0.028, 0.022, free=True), hollow("bowl", 0.5, 0.17, 0.07, 0.04)


def lift(damping):
    """A platform whose spring just balances its own weight and the cube's."""
    joint = f'<joint type="slide" axis="0 0 1" range="0 0.15" stiffness="2" springref="0.785" damping="{damping}"/>'
    platform = (
        f'<body name="lift" pos="0.45 -0.15 0.01">{joint}<geom type="box" size="0.05 0.05 0.004" mass="0.1"/></body>'
    )
    return platform + box("cube", (0.45, -0.15, 0.034), mass=0.06)


@pytest.mark.parametrize("damping", [300, 30000], ids=["slowly", "too slowly to see"])
def test_a_mechanism_that_the_task_sets_going_is_no_success(tmp_path, damping):
    result = run(scene(tmp_path, lift(damping), PLATE), move("cube", on="plate"))
    assert result.status == "failed" and "lift" in result.error.message, result.error


def test_a_button_that_is_pressed_by_the_way_is_harm(tmp_path):
    joint = '<joint type="slide" axis="0 0 -1" range="0 0.01" stiffness="20" damping="2"/>'
    button = (
        f'<body name="alarm" pos="0.5 0.15 0.02">{joint}<geom type="box" size="0.03 0.03 0.004" mass="0.001"/></body>'
    )
    result = run(scene(tmp_path, CUBE, button), move("cube", at="goal"), goal=target((0.5, 0.15, 0.046)))
    assert result.status == "failed" and "shift of alarm" in result.error.message, result.error


def test_what_is_coupled_to_a_spared_thing_is_refused(tmp_path):
    flag = '<body name="flag" pos="0.3 0.3 0.1"><joint name="k" type="slide" axis="0 0 1"/><geom size="0.01"/></body>'
    file = scene(tmp_path, chest(), flag, rest='<equality><joint joint1="k" joint2="j"/></equality>')
    result = eisa.do("open the drawer without touching the flag", scene=file)
    assert (result.status, result.error.code) == ("refused", "PRECONDITION.FORBIDDEN")
    assert eisa.do("open the drawer", scene=file).status == "succeeded"


def test_nested_contents_that_arrive_are_not_spilt(tmp_path):
    tray = hollow("tray", 0.45, -0.15, 0.032, 0.02, free=True)
    cup = hollow("cup", 0.45, -0.15, 0.014, 0.014, free=True).replace('-0.15 0"', '-0.15 0.004"')
    result = run(scene(tmp_path, tray, cup, ball("pea", (0.45, -0.15, 0.014), 0.006), PLATE), move("tray", on="plate"))
    assert result.status == "succeeded", result.error


def test_a_pour_undoes_what_was_put_in_the_cup(tmp_path):
    file = scene(tmp_path, DIE, CUP, BOWL)
    steps = move("die", inside="cup", max_drop=0.05), pick("cup"), call("pour", target="bowl"), place("cup", on="table")
    for result in (run(file, *steps), eisa.do("drop the die in the cup and pour the cup into the bowl", scene=file)):
        assert result.status == "succeeded", result.error
        assert result.objects["die"].position_m[1] > 0.1
        assert "poured(cup, bowl)" in {each.claim for each in result.final_check.evidence}


def test_an_id_as_written_beats_a_synonym_that_was_just_mentioned(tmp_path):
    file = scene(tmp_path, CUBE, PLATE, box("block", (0.35, 0.25, 0.02), mass=0.05), bottle("vase", 0.6, -0.3))
    result = eisa.do("put the cube on the plate and put the block next to the vase", scene=file, dry_run=True)
    assert result.goals == [["on", "cube", "plate"], ["next_to", "block", "vase"]]
