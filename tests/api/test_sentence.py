"""A sentence is its `planned.yaml`: the same motion and the same recoveries, under the same disturbance."""

import pytest

import eisa
from benchmarks.parity import both_ways, course
from benchmarks.sentences import BLOCKS, CASES, KITCHEN
from eisa.api.session import Session
from tests.executor.rig import CUBE, PLATE, box, scene_file

pytestmark = pytest.mark.slow

TOWER = next(case for case in CASES if "disturb" in case[3])


@pytest.mark.parametrize(
    ("sentence", "scene", "disturb"),
    [
        ("put the cube on the plate", "pick_place", "tug"),
        ("stack the cubes", "stack_three", "tug"),
        ("put block 1 beside the coaster, but don't touch the coaster", BLOCKS, "tug"),
        (TOWER[2], TOWER[0], "topple"),
    ],
)
def test_a_sentence_and_its_program_move_and_recover_alike(sentence, scene, disturb, tmp_path):
    said, written = both_ways(sentence, tmp_path, scene=scene, disturb=disturb, seed=0)
    assert said.status == "succeeded" and said.recoveries
    assert course(written) == course(said)
    assert [each.claim for each in written.final_check.evidence] == [each.claim for each in said.final_check.evidence]


def test_the_program_is_the_one_that_was_repaired(tmp_path):
    tins = (
        box("left_tin", (0.5, -0.098, 0.06), (0.015, 0.03, 0.06), 0.1),
        box("long_tin", (0.452, -0.17, 0.06), (0.025, 0.035, 0.06), 0.1),
    )
    scene = scene_file(tmp_path, CUBE, PLATE, *tins)
    said, written = both_ways("put the cube on the plate", tmp_path / "run", scene=scene)
    assert said.status == "succeeded" and len(said.segments[0].calls) > 2
    assert course(written) == course(said)


@pytest.mark.parametrize(
    ("sentence", "scene"),
    [
        ("gently put the cube on the plate", "pick_place"),
        ("pick up the cube", "find_and_pick"),
        ("put the butter in the bottom drawer", KITCHEN),
    ],
    ids=["its speed", "the scene's own robot and perception", "nothing to do"],
)
def test_an_undisturbed_sentence_is_its_program_too(sentence, scene, tmp_path):
    said, written = both_ways(sentence, tmp_path, scene=scene)
    assert said.status == "succeeded" and course(written) == course(said)


def test_the_program_carries_the_speed_the_protection_and_the_goals():
    sentence = "slowly put block 1 beside the coaster, but don't touch the coaster"
    program = eisa.do(sentence, scene=BLOCKS, dry_run=True).program
    assert (program["max_speed"], program["protected"]) == (0.15, ["coaster"])
    graph = eisa.compile_task(program, scene=BLOCKS)
    *goals, _, unharmed = graph.nodes[-1].contract.success.of
    assert [goal.relation for goal in goals] == ["on", "near"] and unharmed.spared == ("coaster",)
    assert graph.safety.kinematic_limits.max_speed == 0.15
    assert [each.id for each in graph.safety.collision_policy.prohibited] == ["coaster"]


def test_a_program_whose_calls_miss_its_goals_does_not_succeed():
    program = eisa.do("put the cube on the plate", scene="pick_place", dry_run=True).program
    program["goals"][0]["relation"] = "inside"
    result = eisa.run(program, scene="pick_place")
    assert (result.status, result.error.details["step"]) == ("failed", "final check")


@pytest.mark.parametrize(
    ("words", "status"), [("put the cube on the plate", "succeeded"), ("only put the cube on the plate", "failed")]
)
def test_a_thing_that_lands_on_the_target_is_set_aside_unless_that_is_forbidden(words, status, tmp_path, monkeypatch):
    tick = Session.tick

    def disturbed(session):
        if session.time_s == pytest.approx(1, abs=0.009):
            model = session.assembly.model
            session.simulator._data.qpos[model.jnt_qposadr[model.body("tin").jntadr[0]] :][:3] = (0.5, 0.15, 0.0305)
        return tick(session)

    monkeypatch.setattr(Session, "tick", disturbed)
    plate, tin = (
        box("plate", (0.5, 0.15, 0.005), (0.03, 0.03, 0.005)),
        box("tin", (0.35, 0.3, 0.02), (0.025, 0.025, 0.02), 0.1),
    )
    said, written = both_ways(words, tmp_path / "run", scene=scene_file(tmp_path, CUBE, plate, tin))
    assert (said.status, course(written)) == (status, course(said))
    assert (abs(said.objects["tin"].position_m[1] - 0.15) + abs(said.objects["tin"].position_m[0] - 0.5) > 0.05) == (
        status == "succeeded"
    )
