"""Success is claimed only where the physics bears it out."""

import pytest

from tests.executor.rig import (
    CUBE,
    HAND,
    PLATE,
    ROBOTS,
    Bench,
    box,
    carry,
    check,
    crate,
    node,
    pick,
    place,
    pose,
    q,
    region,
    relation,
    toward,
)

ON_PLATE = relation("cube", "on", "plate", hold_for=q(0.3, "s"))


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_cube_is_on_the_plate_only_once_it_is_borne_let_go_and_at_rest(robot):
    bench = Bench(robot=robot)
    bench.succeed(*pick(), carry((0.5, 0.15, 0.035)))
    hovering = bench.run(check(ON_PLATE, 1))[0]
    assert hovering.error.code == "EXECUTION.GOAL_NOT_REACHED"
    assert {each.name for each in hovering.evidence[0].measurements if not each.met} == {
        "share of its weight borne by plate",
        "contacts with the robot",
    }
    bench.succeed(place()[0])
    assert bench.holds(relation("cube", "supported_by", "plate"))
    assert not bench.holds(ON_PLATE, 1)
    bench.succeed(*place()[1:])


def test_a_cube_that_topples_off_its_support_is_never_on_it():
    bench = Bench(CUBE, box("plate", (0.5, 0.15, 0.04), (0.03, 0.03, 0.04)))
    bench.succeed(*pick(), carry((0.535, 0.15, 0.11)))
    verdict = bench.run(node("RELEASE", {"object": "cube"}), check(ON_PLATE, 2))[1]
    assert verdict.error.code == "EXECUTION.GOAL_NOT_REACHED"
    assert bench.position("cube")[2] < 0.03


def test_a_ball_that_creeps_down_a_slope_is_not_at_rest():
    slope = '<body name="plate" pos="0.5 0 0.05" euler="0.12 0 0"><geom type="box" size=".3 .3 .01"/></body>'
    bench = Bench('<body name="cube" pos="0.5 0 0.08"><freejoint/><geom size="0.02" mass="0.1"/></body>', slope)
    assert not bench.holds(ON_PLATE, 1)


def test_inside_takes_walls_not_just_a_floor():
    bench = Bench(
        box("cube", (0.5, 0.2, 0.024), mass=0.1),
        crate("crate", 0.5, 0.2, 0.08, 0.05),
        box("loose", (0.5, -0.2, 0.03), mass=0.1),
        box("slab", (0.5, -0.2, 0.005), (0.06, 0.06, 0.005)),
    )
    assert bench.holds(relation("cube", "inside", "crate"), 1)
    assert bench.holds(relation("loose", "on", "slab"), 1)
    assert not bench.holds(relation("loose", "inside", "slab"), 1)
    assert not bench.holds(relation("loose", "inside", "crate"), 1)


@pytest.fixture(scope="module")
def holding():
    bench = Bench(CUBE, PLATE, box("block", (0.35, 0.3, 0.02), mass=0.2))
    bench.succeed(*pick(), carry((0.5, 0.15, 0.13)))
    return bench


def wrench(low, high):
    return {"type": "wrench_in", "target": "block", "range": {"min_force": q(low, "N"), "max_force": q(high, "N")}}


def clearance(metres):
    return {"type": "clearance", "subject": "cube", "obstacles": ["plate", "block"], "distance": q(metres, "m")}


def stable(margin_m):
    return {"type": "stable", "entity": "block", "margin": q(margin_m, "m")}


def mass(grams):
    return {"type": "property", "entity": "cube", "key": "mass", "value": q(grams, "g"), "tolerance": q(1, "g")}


def contact(subject, other, state):
    return {"type": "contact", "subject": subject, "object": other, "state": state}


GRASPED, NOT_GRASPED = ({"type": "grasped", "object": name} for name in ("cube", "block"))


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (GRASPED, NOT_GRASPED),
        (wrench(1.9, 2.0), wrench(2.1, 3)),
        (clearance(0.095), clearance(0.105)),
        (stable(0.015), stable(0.025)),
        (mass(100), mass(103)),
        (contact(HAND, "cube", "stable"), contact(HAND, "cube", "sliding")),
        (contact("block", "ground", "touching"), contact("block", "ground", "none")),
        (
            relation("cube", "near", "plate", distance=q(11, "cm")),
            relation("cube", "near", "plate", distance=q(9, "cm")),
        ),
        tuple(
            {"type": "pose_in", "subject": "cube", "pose": pose((0, 0, z), frame="entity/plate")} for z in (0.125, 0.14)
        ),
        tuple({"type": "pose_in", "subject": HAND, "region": region((0.5, y, 0.13), (0.1,) * 3)} for y in (0.11, 0.09)),
        tuple(
            {"type": "event", "name": "STATE_CHANGED", "filter": {"state": state}} for state in ("RUNNING", "PAUSED")
        ),
        tuple({"type": kind, "of": [GRASPED, NOT_GRASPED]} for kind in ("any_of", "all_of")),
        tuple({"type": "not", "of": each} for each in (NOT_GRASPED, GRASPED)),
    ],
)
def test_each_predicate_tells_true_from_false(holding, true, false):
    assert holding.holds(true)
    assert not holding.holds(false)


def test_unknown_never_becomes_success_even_when_negated():
    bench = Bench()
    unknown = {"type": "eisa/lifted", "entity": "cube", "height": q(1, "cm"), "since": "n1"}
    for claim in (unknown, {"type": "not", "of": unknown}):
        assert bench.run(check(claim), check(GRASPED))[0].error.code == "EXECUTION.GOAL_UNVERIFIED"


def test_release_waits_for_the_support_that_it_requires():
    bench = Bench()
    release = node("RELEASE", {"object": "cube", "support_required": relation("cube", "supported_by", "plate")})
    assert bench.run(*pick(), release)[-1].error.code == "EXECUTION.NO_SUPPORT"
    assert bench.holds(GRASPED)


def test_a_result_names_what_moved_and_what_is_held():
    lift = Bench().succeed(
        *pick()[:2], node("CARRY", {"object": "cube", "goal": toward("lifted", "cube", distance=q(8, "cm"))})
    )[-1]
    assert [(each.effect, each.subject) for each in lift.side_effects] == [("moved", "cube"), ("held", "cube")]
    assert lift.side_effects[0].distance_m == pytest.approx(0.084, abs=0.002)
