"""Bounded contact work: on handles, with fingertips and with tools."""

import numpy as np
import pytest

from tests.executor.rig import (
    CUBE,
    ROBOTS,
    Bench,
    box,
    check,
    crate,
    graph,
    node,
    pick,
    pose,
    q,
    region,
    relation,
    toward,
)

pytestmark = [pytest.mark.parametrize("robot", ROBOTS), pytest.mark.slow]


def drawer(friction_n=3, limit=0.2):
    return f"""<body name="drawer" pos="0.72 0.1 0.16" euler="0 0 15">
      <joint name="slide" type="slide" axis="-1 0 0" range="0 {limit}" damping="10" frictionloss="{friction_n}"/>
      <geom type="box" size="0.1 0.1 0.04" mass="0.6"/>
      <geom name="handle" type="capsule" size="0.008" fromto="-0.15 -0.05 0 -0.15 0.05 0" mass="0.03"/></body>"""


DOOR = """<body name="door" pos="0.78 0.2 0.25"><joint name="hinge" axis="0 0 -1" range="0 100" damping="0.2"/>
  <geom type="box" size="0.008 0.12 0.12" pos="0 -0.12 0" mass="0.5"/>
  <geom name="handle" type="capsule" size="0.008" fromto="-0.055 -0.2 -0.05 -0.055 -0.2 0.05" mass="0.03"/></body>"""
BUTTON = """<body name="button" pos="0.5 0.1 0.06">
  <joint name="plunger" type="slide" axis="0 0 -1" range="0 0.008" stiffness="900" damping="5"/>
  <geom type="cylinder" size="0.015 0.008" mass="0.02"/></body>"""


def joint(entity, name, unit, **bounds):
    return {"type": "property", "entity": entity, "key": f"joint/{name}", **{k: q(v, unit) for k, v in bounds.items()}}


def exert(target, interaction, effect, direction=(0, 0, -1), force_n=50, least_n=None, torque_nm=None, **more):
    wrench = {"frame": "world/map", "direction": direction, "max_force": q(force_n, "N")}
    wrench |= ({"min_force": q(least_n, "N")} if least_n else {}) | (
        {"max_torque": q(torque_nm, "N*m")} if torque_nm else {}
    )
    return {"target": target, "interaction": interaction, "effect_goal": effect, "wrench_goal": wrench, **more}


def by_handle(work):
    wish, target = {"preferences": {"next_exert": work}}, work["target"]
    return [*(each | wish for each in pick(target)[:2]), node("EXERT", work)]


def by_touch(work):
    return [
        node("REACH", {"goal": toward("precontact", work["target"])}, preferences={"next_exert": work}),
        node("EXERT", work),
    ]


def let_go(entity):
    return [node("RELEASE", {"object": entity}), node("REACH", {"goal": toward("clear_of", entity)})]


def pressing(bench, entity):
    """The net force of contacts on the entity, at each tick: from the simulator's contacts, not the wrist."""
    for tick in bench.ticks:
        contacts = tick.observation.contacts
        signed = [np.array(force) * ((a == entity) - (b == entity)) for a, b, _, force in contacts]
        yield np.sum([[0, 0, 0], *signed], axis=0)


def position(bench, name):
    return bench.executor.snapshot().joint_positions[name]


def test_a_drawer_is_pulled_open_and_pushed_shut_with_the_fingertips(robot):
    bench = Bench(drawer(), robot=robot)
    bench.succeed(
        *by_handle(exert("drawer", "pull", joint("drawer", "slide", "m", minimum=0.16), (-1, 0, 0))), *let_go("drawer")
    )
    assert 0.16 < position(bench, "slide") < 0.17
    bench.succeed(*by_touch(exert("drawer", "push", joint("drawer", "slide", "m", maximum=0.004), (1, 0, 0))))
    assert position(bench, "slide") < 0.004


def test_a_door_is_swung_open(robot):
    bench = Bench(DOOR, robot=robot)
    bench.succeed(
        *by_handle(exert("door", "pull", joint("door", "hinge", "deg", minimum=65), (-1, 0, 0))), *let_go("door")
    )
    assert np.degrees(position(bench, "hinge")) > 65
    assert max(map(np.linalg.norm, pressing(bench, "door"))) < 25


@pytest.mark.parametrize("sticks_at", [0, 0.07])
def test_a_drawer_that_is_locked_or_sticks_jams_within_the_budget_and_is_let_go(robot, sticks_at):
    bench = Bench(drawer(), robot=robot)
    work = by_handle(exert("drawer", "pull", joint("drawer", "slide", "m", minimum=0.16), (-1, 0, 0), 40))
    edges = [
        {"sources": [f"n{n}"], "target": f"n{n + 1}", "type": "AFTER_TERMINAL" if n == 2 else "AFTER_SUCCESS"}
        for n in range(4)
    ]
    ids = bench.start(*work, *let_go("drawer"), edges=edges)
    bench.session.assembly.model.joint("slide").range[1] = sticks_at + 1e-4
    bench.finish()
    assert [bench.error(each) and bench.error(each).code for each in ids] == [
        None,
        None,
        "EXECUTION.JAMMED",
        None,
        None,
    ]
    assert 25 < max(map(np.linalg.norm, pressing(bench, "drawer"))) < 40
    assert not bench.ticks[-1].observation.contacts


def test_effort_that_rises_at_the_goal_is_seated_not_jammed(robot):
    bench = Bench(drawer(), robot=robot)
    ids = bench.start(
        *by_handle(exert("drawer", "pull", joint("drawer", "slide", "m", minimum=0.05, maximum=0.15), (-1, 0, 0)))
    )
    bench.session.assembly.model.joint("slide").range[1] = 0.07
    bench.finish()
    assert bench.executor.inspect(ids[2]).result.outputs["stop"] == "seated"
    assert bench.state(ids[2]) == "SUCCEEDED"


def test_a_budget_too_low_for_the_job_is_refused(robot):
    work = exert("drawer", "pull", joint("drawer", "slide", "m", minimum=0.16), (-1, 0, 0), 400, least_n=300)
    assert Bench(drawer(), robot=robot).submit(graph(*by_handle(work))).code == "PLANNING.TOO_WEAK"


def test_a_button_is_verified_while_it_is_pressed(robot):
    bench = Bench(BUTTON, robot=robot)
    work = exert("button", "press", joint("button", "plunger", "mm", minimum=6), force_n=20)
    bench.succeed(*by_touch(work), let_go("button")[1])
    assert (
        max(tick.observation.scene_joints["plunger"] for tick in bench.ticks)
        > 0.006
        > 0.001
        > position(bench, "plunger")
    )


@pytest.mark.parametrize("shape", ['type="box" size="0.045 0.05 0.025"', 'type="cylinder" size="0.05 0.025"'])
def test_an_object_too_wide_to_grasp_is_pushed_to_its_goal(robot, shape):
    geom = f'<geom {shape} mass="0.4" friction="0.5"/>'
    thing = f'<body name="cube" pos="0.45 -0.15 0.025" euler="0 0 25"><freejoint/>{geom}</body>'
    bench, goal = Bench(thing, robot=robot), pose((0.55, 0.12, 0.025), tolerance={"position": q(15, "mm")})
    bench.succeed(*by_touch(exert("cube", "push", {"type": "pose_in", "subject": "cube", "pose": goal}, (0, 1, 0))))
    assert bench.position("cube") == pytest.approx((0.55, 0.12, 0.025), abs=0.015)


@pytest.mark.parametrize("slope_deg", [0, 2])
def test_wiping_holds_its_force_and_covers_the_region(robot, slope_deg):
    board = box("board", (0.5, 0.15, 0.02), (0.13, 0.13, 0.01), more=f'friction="0.5" euler="{slope_deg} 0 0"')
    bench = Bench(
        box("cube", (0.5, -0.15, 0.02), (0.035, 0.025, 0.02), 0.04, 'solref="0.04 1" solimp="0.5 0.9 0.003"'),
        board,
        robot=robot,
    )
    patch = region((0.5, 0.15, 0.03), (0.12, 0.18, 0.02))
    wiped = {"type": "eisa/wiped", "entity": "board", "region": patch, "share": 0.95, "min_force": q(6, "N")}
    assert not bench.holds(wiped)
    bench.succeed(*pick(), *by_touch(exert("board", "wipe", wiped, force_n=10, least_n=6, contact_region=patch)))
    forces = -np.array(list(pressing(bench, "board")))[:, 2]
    stroke = forces[np.argmax(forces > 7) :]
    assert len(stroke) > 200
    assert np.mean(np.abs(stroke - 8) < 1.6) > 0.95
    assert not bench.holds(wiped | {"region": region((0.5, 0.15, 0.03), (0.25, 0.25, 0.02))})
    assert [bench.holds(wiped | {"steady_force": q(force_n, "N")}) for force_n in (6.5, 8, 10)] == [False, True, False]


def screw(threaded):
    sides = "".join(
        f'<geom type="box" size="0.012 0.0045 0.003" pos="0 {y} 0.006" mass="0.005"/>' for y in (-0.007, 0.007)
    )
    coupling = '<equality><joint joint1="spin" joint2="depth" polycoef="0 1570.8 0 0 0"/></equality>'
    return f"""<body name="screw" pos="0.5 0.1 0.05" euler="0 0 40">
      <joint name="spin" axis="0 0 -1" frictionloss="0.05" damping="0.002" armature="0.0005"/>
      <joint name="depth" type="slide" axis="0 0 -1" range="0 {0.009 if threaded else 0.0002}" armature="1"/>
      <geom type="cylinder" size="0.012 0.003" mass="0.02"/>{sides}</body>
      </worldbody>{coupling * threaded}<worldbody>"""


DRIVER = """<body name="cube" pos="0.45 -0.15 0.07"><freejoint/><geom type="box" size="0.013 0.013 0.03" mass="0.08"/>
  <geom type="box" size="0.008 0.0015 0.015" pos="0 0 -0.045" mass="0.01"/></body>"""
HOLDER = [box(f"holder{y}", (0.45, -0.15 + y, 0.02), (0.02, 0.005, 0.02)) for y in (-0.009, 0.009)]


@pytest.mark.parametrize("threaded", [True, False])
def test_a_screw_is_driven_in_strokes_and_a_stripped_thread_is_a_failure(robot, threaded):
    bench = Bench(DRIVER, *HOLDER, screw(threaded), robot=robot)
    bench.executor.manifest.by_id["screw"].joints[1].__dict__["limits"] = (0, 0.009)
    work = exert("screw", "twist", joint("screw", "depth", "mm", minimum=7.5), force_n=8, least_n=4, torque_nm=0.5)
    *_, driving = bench.run(*pick(), *by_touch(work | {"thread_pitch": q(4, "mm")}))
    assert (driving.error and driving.error.code) == (None if threaded else "EXECUTION.DECOUPLED"), driving.error
    assert not threaded or position(bench, "spin") == pytest.approx(
        position(bench, "depth") / 0.004 * 2 * np.pi, rel=0.05
    )


def test_beads_are_poured_and_counted(robot):
    cup = crate("cube", 0.45, -0.2, 0.022, 0.11).replace('0">', '0"><freejoint/>', 1)
    ball = '<geom size="0.007" mass="0.004" condim="6" friction="0.5 0.005 0.001"/>'
    spots = [(0.45 + x, -0.2 + y, z) for z in (0.011, 0.025) for x in (-0.008, 0.008) for y in (-0.008, 0.008)]
    beads = [f'<body name="bead{n}" pos="{x} {y} {z}"><freejoint/>{ball}</body>' for n, (x, y, z) in enumerate(spots)]
    bench, into = Bench(cup, crate("bowl", 0.55, 0.1, 0.055, 0.06), *beads, robot=robot), toward("pouring_into", "bowl")
    bench.tick(25)
    counted = {"type": "eisa/poured", "source": "cube", "destination": "bowl", "since": "n0"}
    reach, grasp, lift = pick()
    lift["parameters"]["handling"] = {"prevent_spill": True}
    moves = [
        node("CARRY", {"object": "cube", "goal": goal})
        for goal in (into, toward("upright", "cube"), toward("on", "ground"))
    ]
    before = check({"type": "not", "of": counted})
    bench.succeed(
        reach | {"preferences": {"next_goal": into}},
        grasp,
        lift,
        before,
        moves[0],
        check(counted, 5),
        *moves[1:],
        *let_go("cube"),
    )
    for n in range(len(beads)):
        assert bench.position(f"bead{n}") == pytest.approx((0.55, 0.1, 0.02), abs=0.05)


def test_what_lies_beside_a_cup_was_never_in_it(robot):
    handle = '<geom type="box" size="0.02 0.004 0.004" pos="0.04 0 0.06"/></body>'
    mug = crate("cube", 0.5, 0, 0.022, 0.08).replace('0">', '0"><freejoint/>', 1).replace("</body>", handle)
    bench = Bench(
        mug, crate("bowl", 0.5, 0, 0.15, 0.04), box("bead", (0.545, 0, 0.011), (0.007,) * 3, 0.004), robot=robot
    )
    bench.tick(25)
    assert bench.holds(relation("bead", "inside", "bowl"), 1)
    assert not bench.holds({"type": "eisa/poured", "source": "cube", "destination": "bowl", "since": "n0"}, 1)


def test_a_sponge_that_rides_on_ribs_has_not_wiped_between_them(robot):
    ribs = "".join(f'<geom type="box" size=".001 .1 .0009" pos="{x / 50} 0 0.0109"/>' for x in range(-4, 5))
    board = box("board", (0.5, 0.15, 0.01), (0.1, 0.1, 0.01)).replace("</body>", ribs + "</body>")
    bench, patch = Bench(CUBE, board, robot=robot), region((0.5, 0.15, 0.02), (0.04, 0.06, 0.02))
    work = exert("board", "wipe", {"type": "eisa/wiped", "entity": "board", "region": patch}, contact_region=patch)
    assert "share wiped" in bench.run(*pick(), *by_touch(work))[-1].error.message


def test_an_effect_that_holds_already_takes_no_motion(robot):
    bench = Bench(drawer(), robot=robot)
    bench.succeed(*by_touch(exert("drawer", "push", joint("drawer", "slide", "mm", minimum=-5, maximum=5), (1, 0, 0))))
    assert not bench.speeds(commanded=True).any()
