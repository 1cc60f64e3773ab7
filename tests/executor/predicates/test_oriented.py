"""`eisa/oriented` on things that the test poses by hand, and turns that a graph or a recovery counts from a start."""

import math

import pytest
from pydantic import ValidationError
from scipy.spatial.transform import Rotation

from eisa.compiler.start_state import Recovery
from eisa.isa.goals import RelationGoal
from eisa.isa.predicates import Oriented
from tests.api import test_recovery as recoveries
from tests.executor.rig import PLATE, Bench, box, check, node, pick, q, toward
from tests.program import phrases

UPRIGHT = {"start_xyzw": [0, 0, 0, 1]}
HALF = (0.015, 0.025, 0.05)


def brick(roll=0, yaw=0):
    x, y, z, w = Rotation.from_euler("xz", (roll, yaw), degrees=True).as_quat()
    body = box("brick", (0.5, -0.15, HALF[1 if roll == 90 else 2]), HALF, mass=0.1)
    return body.replace("<body ", f'<body quat="{w} {x} {y} {z}" ')


def oriented(**fields):
    return {"type": "eisa/oriented", "entity": "brick", **fields}


CLAIMS = {
    "stands": oriented(attitude="standing"),
    "lies": oriented(attitude="lying"),
    "is turned over": oriented(attitude="turned_over", **UPRIGHT),
    "is rotated": oriented(turn=q(90, "deg"), **UPRIGHT),
    "faces the plate": oriented(facing={"axis": [1, 0, 0], "toward": "plate"}),
    "has its y up": oriented(facing={"axis": [0, 1, 0], "direction": [0, 0, 1]}),
}


@pytest.mark.parametrize(
    ("roll", "yaw", "true"),
    [
        (0, 0, {"stands"}),
        (0, 87, {"stands", "is rotated", "faces the plate"}),
        (0, 83, {"stands"}),
        (0, -90, {"stands"}),
        (90, 90, {"lies", "faces the plate", "has its y up"}),
        (180, 90, {"stands", "is turned over", "faces the plate"}),
    ],
)
def test_only_what_is_so_holds(roll, yaw, true):
    bench = Bench(brick(roll, yaw), PLATE)
    assert {words for words, claim in CLAIMS.items() if bench.holds(claim)} == true


def test_a_graph_counts_its_turn_from_the_node_that_it_names():
    bench = Bench(brick(yaw=20), PLATE)
    turn = {"turn": q(-60, "deg"), "since": "n1"}
    bench.succeed(
        *pick("brick"),
        node("CARRY", {"object": "brick", "goal": toward("on", "plate", **turn)}),
        node("RELEASE", {"object": "brick"}),
        check(oriented(**turn), target="brick"),
    )
    turned = Rotation.from_quat(bench.executor.snapshot().poses["brick"].quaternion_xyzw)
    assert turned.as_rotvec(degrees=True) == pytest.approx((0, 0, -40), abs=1)


def test_a_turn_from_an_unknown_node_is_refused():
    (result,) = Bench(brick()).run(check(oriented(attitude="turned_over", since="nowhere"), target="brick"))
    assert "there is no node 'nowhere'" in result.error.message


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"turn": q(1, "rad")}, "exactly one of since and start_xyzw"),
        ({"attitude": "lying", "since": "n0"}, "go only with a turn"),
        ({"attitude": "lying", "turn": q(1, "rad"), "since": "n0"}, "no attitude and no facing"),
        ({"facing": {"axis": [0, 0, 0], "toward": "plate"}}, "cannot be zero"),
        ({"facing": {"axis": [1, 0, 0]}}, "exactly one of direction and toward"),
        ({"attitude": "lying", "relation": "hanging_from"}, "only on and inside"),
        ({"attitude": "lying", "keep_attitude": True}, "no keep_attitude"),
    ],
)
def test_a_goal_that_contradicts_itself_is_invalid(fields, cause):
    with pytest.raises(ValidationError, match=cause):
        RelationGoal.model_validate(toward("on", "plate") | fields)


def test_a_recovery_counts_from_the_first_look_and_not_from_its_own(monkeypatch):
    first = (0, 0, math.sin(0.2), math.cos(0.2))
    seen = recoveries.seen

    def turned(entity):
        reading = seen(entity)
        return reading.model_copy(update={"value": {**reading.value, "quaternion_xyzw": list(first)}})

    monkeypatch.setattr(recoveries, "seen", turned)
    call = phrases.invoke("registered", call_id="eisa.turn_over", arguments={"target": "plate"})
    _, graphs = recoveries.conducted(recoveries.compiled(phrases.pick("cube"), call), {"call1.carry": recoveries.SLIP})
    turns = [part for kind in (Oriented, RelationGoal) for part in graphs[-1].find(kind) if part.attitude]
    assert graphs[-1].nodes[0].name.startswith(Recovery(1, None, None).prefix)
    assert len(turns) == 4 and {(turn.since, turn.start_xyzw) for turn in turns} == {(None, first)}
