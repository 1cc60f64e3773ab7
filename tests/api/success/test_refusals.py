"""Bad endings that the scene and the program make foreseeable are refused before motion, by name."""

import pytest

import eisa
from tests.api.success.scenes import CUBE, EDGE_M, PLATE, ball, bottle, call, hollow, run, scene, target
from tests.executor.rig import box
from tests.program.phrases import move, pick, program
from tests.scene.furniture import chest, locker

pytestmark = pytest.mark.slow

CUP = hollow("cup", 0.45, -0.15, 0.024, 0.05, free=True)
BEAD = ball("bead", (0.45, -0.15, 0.012), 0.008)
CRATE = hollow("crate", 0.5, 0.15, 0.07, 0.18)
TRAY = box("tray", (0.5, 0.15, 0.008), (0.03, 0.07, 0.008), mass=0.1)
ON_PLATE, TO_GOAL = move("cube", on="plate"), move("cube", at="goal")
OPEN = call("open", target="unit")
WELD = '<equality><weld body1="cube" body2="plate"/></equality>'

CASES = {
    "a target past the table": ([CUBE], [TO_GOAL], target((0.4, EDGE_M + 0.06, 0.02)), "would bear 'cube'"),
    "a target on the edge": ([CUBE], [TO_GOAL], target((0.4, EDGE_M + 0.004, 0.021)), "would bear 'cube'"),
    "a loaded tray over nothing": (
        [CUBE, TRAY],
        [move("cube", on="tray"), move("tray", at="goal")],
        target((0.3, EDGE_M + 0.12, 0.008)),
        "would bear 'tray'",
    ),
    "a full cup let go on its side": (
        [CUP, BEAD],
        [move("cup", at="goal")],
        target((0.5, 0.15, 0.05), (0.7071, 0, 0, 0.7071)),
        "'bead' would spill",
    ),
    "a ball on the load": ([CUBE, PLATE, ball("egg", (0.45, -0.15, 0.056))], [ON_PLATE], None, "'egg' rides on 'cube'"),
    "a candle on the load": (
        [CUBE, PLATE, bottle("candle", 0.45, -0.15, 0.006, 0.08, z=0.04)],
        [ON_PLATE],
        None,
        "'candle' rides on 'cube', and would tip",
    ),
    "a vase before a drawer": ([chest(), bottle("vase", 0.54, 0.09, height_m=0.17)], [OPEN], None, "'vase'"),
    "a vase before a door": ([locker(), bottle("vase", 0.53, 0.02)], [OPEN], None, "'vase'"),
    "an empty cup": (
        [CUP, hollow("bowl", 0.5, 0.15, 0.07, 0.05)],
        [pick("cup"), call("pour", target="bowl")],
        None,
        "'cup' is empty",
    ),
    "a long fall": ([CUBE, CRATE], [move("cube", inside="crate")], None, "it would have to fall"),
    "masks that shut the robot out": (
        [box("cube", (0.45, -0.15, 0.03), mass=0.06, more='contype="4" conaffinity="4"'), PLATE,
         box("mat", (0.45, -0.15, 0.005), (0.05, 0.05, 0.005), more='contype="5" conaffinity="5"')],
        [ON_PLATE],
        None,
        "the robot cannot touch 'cube'",
    ),
    "masks that let it through its support": (
        [each.replace("<geom", '<geom conaffinity="0"') for each in (CUBE, PLATE)],
        [ON_PLATE],
        None,
        "'cube' cannot touch 'plate'",
    ),
}  # fmt: skip


@pytest.mark.parametrize(("bodies", "steps", "goal", "cause"), CASES.values(), ids=CASES)
def test_a_foreseeable_bad_ending_is_refused(tmp_path, bodies, steps, goal, cause):
    result = run(scene(tmp_path, *bodies), *steps, goal=goal)
    assert (result.status, result.sim_time_s) == ("refused", 0) and cause in result.error.message, result.error


@pytest.mark.parametrize("step", [ON_PLATE, call("push", object="cube", target="plate")], ids=["pick", "push"])
def test_what_is_welded_in_place_is_refused(tmp_path, step):
    result = run(scene(tmp_path, CUBE, PLATE, rest=WELD), step)
    assert result.status == "refused" and "ties it to" in result.error.message


def test_a_weld_that_is_switched_off_holds_nothing(tmp_path):
    file = scene(tmp_path, CUBE, PLATE, rest=WELD.replace("<weld", '<weld active="false"'))
    assert run(file, ON_PLATE).status == "succeeded"


def test_a_refused_ending_is_not_collected(tmp_path):
    task = program(TO_GOAL, goal=target((0.4, EDGE_M + 0.06, 0.02)))
    collected = eisa.collect(task, scene=scene(tmp_path, CUBE), episodes=1, workers=1, out=tmp_path / "data")
    assert collected.episodes == 0


def test_a_program_may_ask_for_a_longer_fall(tmp_path):
    result = run(scene(tmp_path, CUBE, CRATE), move("cube", inside="crate", max_drop=0.12))
    assert result.status == "succeeded" and result.objects["cube"].position_m[2] < 0.03


@pytest.mark.parametrize(
    ("thing", "status"), [(CUBE, "succeeded"), (bottle("cube", 0.45, -0.15, 0.012, 0.04), "refused")]
)
def test_only_what_cannot_tip_is_given_a_short_fall(tmp_path, thing, status):
    file = scene(tmp_path, thing, hollow("crate", 0.5, 0.15, 0.05, 0.09))
    assert run(file, move("cube", inside="crate")).status == status
    assert run(file, move("cube", inside="crate", max_drop=0)).status == "refused"


def test_a_standing_bottle_is_not_dropped_into_a_crate(tmp_path):
    result = eisa.do(
        "stand the bottle in the crate", scene=scene(tmp_path, bottle("bottle", 0.45, -0.15, 0.012, 0.09), CRATE)
    )
    assert (result.status, result.error.code) == ("refused", "PLANNING.NO_FREE_SPOT")


@pytest.mark.parametrize(
    ("bodies", "sentence", "obstacle"),
    [
        ([locker(), bottle("vase", 0.53, 0.02)], "open the door", "vase"),
        (
            [
                CUBE,
                PLATE,
                ball("egg", (0.45, -0.15, 0.056)).replace(
                    'density="900"', 'density="900" condim="6" friction="1 0.01 0.002"'
                ),
            ],
            "put the cube on the plate",
            "egg",
        ),
    ],
)
def test_a_sentence_moves_the_obstacle_first(tmp_path, bodies, sentence, obstacle):
    result = eisa.do(sentence, scene=scene(tmp_path, *bodies))
    assert result.status == "succeeded", result.error
    assert result.segments[0].calls[0].label == f"pick {obstacle}"
