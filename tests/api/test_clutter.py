"""What is in the way of a pick or a place is moved first, and a container is packed so that the next thing fits."""

import numpy as np
import pytest

import eisa
from eisa.api.config import RunConfig
from eisa.api.session import Session
from eisa.bench.oracle.claims import Claims
from eisa.bench.outcome import measure
from eisa.executor.opcodes.carry import CarryOperation
from eisa.isa.errors import Code, Failure
from tests.executor.rig import CUBE, PLATE, box, crate, scene_file

pytestmark = pytest.mark.slow


def tin(name, x, y, height=0.1):
    return box(name, (x, y, height / 2), (0.015, 0.015, height / 2), 0.1)


FENCE = [tin("east", 0.54, -0.15), tin("west", 0.46, -0.15), tin("north", 0.5, -0.11), tin("south", 0.5, -0.19)]
TRAY = crate("tray", 0.5, 0.15, 0.055, 0.02)
BRICK = box("brick", (0.5, -0.15, 0.02), (0.022, 0.04, 0.02), 0.1)
DIE = box("die", (0.5, 0.15, 0.024), (0.015, 0.015, 0.02), 0.05)


def program(*moves, **header):
    calls = [
        call
        for name, where in moves
        for call in ({"kind": "pick", "object": name}, {"kind": "place", "object": name, **where})
    ]
    items = [{"kind": "invoke", "call": call} for call in calls]
    return {"program_id": "move", "may_set_aside": True, **header, "program": {"kind": "sequence", "items": items}}


def run(folder, task, *bodies, **options):
    """The result of a program or a sentence, and the things that it picked up, by the physics."""
    scene = scene_file(folder, *bodies)
    result = (eisa.do if isinstance(task, str) else eisa.run)(
        task, scene=scene, out=folder / "run", save_physics=True, **options
    )
    if not result.sim_time_s:
        return result, set()
    record = Claims().record(folder / "run")
    names = (record.model.body(body).name for body in record.loose)
    return result, {
        name for name in names if np.linalg.norm(record.data.body(name).xpos - record.idle.body(name).xpos) > 0.005
    }


TO_PLATE = ("cube", {"on": "plate"})


@pytest.mark.parametrize("task", [program(TO_PLATE), "put the cube on the plate"])
def test_two_opposite_neighbors_are_moved_and_no_more(task, tmp_path):
    result, moved = run(tmp_path, task, CUBE, PLATE, *FENCE, robot="ur5e")
    assert result.status == "succeeded", result.error
    assert moved in ({"cube", "east", "west"}, {"cube", "north", "south"})
    assert Claims(on=[("cube", "plate")]).faults(tmp_path / "run") == []


@pytest.mark.parametrize("spared", ["east", "north"])
def test_what_is_to_stay_decides_which_go(spared, tmp_path):
    result, moved = run(tmp_path, program(TO_PLATE, unmoved=[spared]), CUBE, PLATE, *FENCE, robot="ur5e")
    assert result.status == "succeeded", result.error
    assert spared not in moved and len(moved) == 3


@pytest.mark.parametrize("header", [{"may_set_aside": False}, {"unmoved": ["east", "north"]}])
def test_without_leave_it_is_refused_before_any_motion_with_the_things_in_the_way(header, tmp_path):
    result, _ = run(tmp_path, program(TO_PLATE, **header), CUBE, PLATE, *FENCE, robot="ur5e")
    assert (result.status, result.error.code, result.sim_time_s) == ("refused", "PLANNING.NO_GRASP", 0)
    assert sorted(result.error.details["obstructions"]["cube"]) == [["east", "west"], ["north", "south"]]
    assert ("may_set_aside: true" in result.error.message) == ("may_set_aside" in header)


def test_a_blocker_with_a_place_of_its_own_goes_straight_there(tmp_path):
    bodies = [CUBE, crate("crate", 0.5, 0.15, 0.1, 0.03), *FENCE]
    result, _ = run(tmp_path, "put the cube and the east and the west in the crate", *bodies, robot="ur5e")
    assert result.status == "succeeded", result.error
    assert len(result.segments[0].calls) == 6


@pytest.mark.parametrize("task", [program(("brick", {"inside": "tray"})), "put the brick in the tray"])
def test_what_stands_in_the_middle_of_a_tray_is_packed_to_one_side(task, tmp_path):
    result, moved = run(tmp_path, task, TRAY, BRICK, DIE)
    assert result.status == "succeeded", result.error
    assert moved == {"brick", "die"}
    assert Claims(inside=[("brick", "tray"), ("die", "tray")]).faults(tmp_path / "run") == []


@pytest.mark.parametrize("robot", ["panda", "ur5e"])
def test_three_bars_are_laid_side_by_side_in_a_tray_that_just_takes_them(robot, tmp_path):
    bars = {f"bar{index}": (0.35 + 0.12 * index, -0.2, 0.02) for index in range(3)}
    bodies = [box(name, at, (0.013, 0.03, 0.02), 0.05) for name, at in bars.items()]
    task = program(*((name, {"inside": "tray"}) for name in bars), may_set_aside=False)
    result, _ = run(tmp_path, task, TRAY, *bodies, robot=robot)
    assert result.status == "succeeded", result.error
    assert Claims(inside=[(name, "tray") for name in bars]).faults(tmp_path / "run") == []


@pytest.mark.parametrize("drops_cube", [False, True])
def test_a_recovery_goes_on_from_the_things_that_were_set_aside(drops_cube, tmp_path, monkeypatch):
    tick = Session.tick
    done = []

    def disturbed(session):
        """Puts what the hand holds back on the floor."""
        held = [grasp.load.entity for grasp in session.executor._manager.world.grasps.values()]
        if held and not done and (held == ["cube"]) == drops_cube:
            done.append(held[0])
            model = session.assembly.model
            joint = model.body(held[0]).jntadr[0]
            session.simulator._data.qpos[model.jnt_qposadr[joint] :][:7] = (
                0.35,
                -0.3,
                model.body(held[0]).pos[2],
                1,
                0,
                0,
                0,
            )
            session.simulator._data.qvel[model.jnt_dofadr[joint] :][:6] = 0
        return tick(session)

    monkeypatch.setattr(Session, "tick", disturbed)
    result = eisa.run(program(TO_PLATE), scene=scene_file(tmp_path, CUBE, PLATE, *FENCE), robot="ur5e")
    assert result.status == "succeeded", result.error
    assert result.recoveries and done


def test_a_recovery_first_puts_down_an_obstacle_that_is_still_in_the_hand(tmp_path, monkeypatch):
    attempt = CarryOperation.attempt

    def failing(operation, context):
        name = operation.instruction.name
        if name.startswith("call") and name.endswith("aside.carry"):
            raise Failure(Code.NO_FREE_SPOT, "the spot is taken")
        return attempt(operation, context)

    monkeypatch.setattr(CarryOperation, "attempt", failing)
    result, moved = run(tmp_path, program(TO_PLATE), CUBE, PLATE, *FENCE, robot="ur5e")
    assert result.status == "succeeded", result.error
    assert len(result.recoveries) == 1 and len(moved) == 3


@pytest.mark.parametrize(("robot", "seed"), [("panda", 1), ("xarm7", 2)])
def test_the_bundled_task_passes_the_oracle(robot, seed):
    outcome = measure("clear_clutter", RunConfig.given(robot=robot, seed=seed))
    assert outcome.status == "succeeded", outcome.message
