"""A principal's permissions hold alike for a sentence, a program and a raw graph."""

import math
from contextlib import contextmanager

import pytest

import eisa
from eisa.api.session import Session
from eisa.command.permissions import Permissions
from eisa.robots import load_robot
from eisa.scene import load_scene
from eisa.transport import Client, Runtime
from tests.api.runs import program
from tests.executor.rig import CUBE, PLATE, box, crate, graph, node, pick, place, q, reach, scene_file, wait
from tests.transport.served import TOKEN, alone, code_of, hosted, process, running

pytestmark = pytest.mark.slow

TRAY = crate("tray", 0.35, 0.3, 0.035, 0.03).replace("><geom", "><freejoint/><geom", 1)
RING = box("ring", (0.35, 0.3, 0.012), (0.008,) * 3, 0.01)
FORBIDDEN = "PRECONDITION.FORBIDDEN"


@contextmanager
def served(folder, **permissions):
    """The owner's client, and a guest's."""
    scene, robot = load_scene(scene_file(folder, CUBE, PLATE, TRAY, RING)), load_robot("panda")
    guests = {"guest-token": Permissions(name="guest", **permissions)}
    with (
        Runtime(lambda worker: Session(scene, robot, worker=worker), speed=math.inf) as runtime,
        hosted(runtime, principals=guests) as (_, owner),
        Client(owner.url, "guest-token") as guest,
    ):
        yield owner, guest


def three_ways(plane, name="cube"):
    return [
        eisa.do(f"put the {name} on the plate", executor=plane),
        eisa.run(program(name), executor=plane),
        eisa.run(graph(*pick(name), *place(entity=name)), executor=plane),
    ]


@pytest.mark.parametrize(
    ("permissions", "name", "code"),
    [
        ({"robots": ["ur5e"]}, "cube", FORBIDDEN),
        ({"opcodes": ["REACH", "OBSERVE"]}, "cube", FORBIDDEN),
        ({"entities": ["ring"]}, "cube", FORBIDDEN),
        ({"protected": ["cube"]}, "cube", FORBIDDEN),
        ({"protected": ["plate"]}, "cube", FORBIDDEN),
        ({"protected": ["ring"]}, "tray", FORBIDDEN),
        ({"keep_out": [{"center": (0.5, 0.15, 0), "size": (0.2, 0.2, 0.2)}]}, "cube", "PLANNING"),
        ({"keep_within": {"center": (0.4, -0.2, 0.3), "size": (0.6, 0.5, 0.8)}}, "cube", "PLANNING"),
    ],
)
def test_what_it_may_not_do_is_refused_however_it_asks(tmp_path, permissions, name, code):
    with served(tmp_path, **permissions) as (owner, guest):
        before = owner.world().snapshot.tool_poses["primary_manipulator"].position_m
        for result in three_ways(guest, name):
            assert result.status == "refused" and result.error.matches(code), result.error
        assert math.dist(owner.world().snapshot.tool_poses["primary_manipulator"].position_m, before) < 0.001


def test_within_its_permissions_it_works_at_its_own_speed_and_the_owner_is_not_bound(tmp_path):
    with served(tmp_path, protected=["ring"], max_speed=0.1) as (owner, guest):
        assert (owner.permissions(), guest.permissions().protected) == (None, ("ring",))
        far, back = (eisa.run(graph(reach((0.5, y, 0.3))), executor=who) for y, who in ((0.3, guest), (0, owner)))
        assert far.sim_time_s > 3 > back.sim_time_s
        assert eisa.do("put the cube on the plate", executor=guest).status == "succeeded"
        assert eisa.do("pick up the tray", executor=owner).status == "succeeded"
        assert eisa.run(graph(reach((0.5, 0, 0.3))), executor=guest).error.code == FORBIDDEN


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ({"safety": {"kinematic_limits": {"max_speed": q(0.3, "m/s")}}}, "INVALID.RELAXED_CONSTRAINT"),
        ({"safety": {"collision_policy": {"allowed_contacts": ["plate"]}}}, FORBIDDEN),
        ({"priority": 5}, FORBIDDEN),
    ],
)
def test_it_cannot_loosen_anything(tmp_path, more, code):
    with served(tmp_path, max_speed=0.1) as (_, guest):
        motion = reach((0.5, 0, 0.3), **more)
        assert [guest.submit(work).error.code for work in (graph(motion), alone(motion))] == [code] * 2


def test_it_can_always_stop_the_robot_but_not_undo_the_stop_of_another(tmp_path):
    with served(tmp_path, opcodes=[]) as (owner, guest):
        waiting = running(owner, alone(wait(1e6))).instruction_id
        owner.pause(waiting), guest.pause(waiting)
        assert code_of(guest.resume, waiting) == FORBIDDEN
        assert guest.submit(alone(node("HALT", {}))).error is None
        guest.emergency_stop()
        assert code_of(guest.reset) == FORBIDDEN


def test_the_command_line_takes_a_file_and_a_token_for_each_principal(tmp_path, monkeypatch):
    (file := tmp_path / "principals.yaml").write_text(
        "principals: [{name: guest, token_env: GUEST, protected: [cube]}]"
    )
    monkeypatch.setenv("GUEST", "guest-token")
    with process(tmp_path, "--principals", file) as (_, url), Client(url, "guest-token") as guest:
        assert eisa.run("pick_place", executor=guest).error.code == FORBIDDEN
    for token, text, why in (
        ("", "cube", "set GUEST"),
        (TOKEN, "cube", "set GUEST"),
        ("t", "cub", "did you mean 'cube'"),
    ):
        monkeypatch.setenv("GUEST", token)
        file.write_text(f"principals: [{{name: guest, token_env: GUEST, protected: [{text}]}}]")
        with pytest.raises(AssertionError, match=why), process(tmp_path, "--principals", file):
            pass


def test_a_protected_thing_that_is_moved_without_a_touch_fails_the_run_however_it_asks(tmp_path):
    """The vase stands on the end of a sprung shelf, which sinks 7 mm under the cube: too little to harm a bystander."""
    spring = '<joint type="slide" axis="0 0 1" range="-0.03 0.03" stiffness="140" springref="0.0105" damping="8"/>'
    shelf = f'<body name="plate" pos="0.5 0.2 0.04">{spring}<geom type="box" size="0.06 0.14 0.004" mass="0.1"/></body>'
    file = scene_file(tmp_path, CUBE, shelf, box("vase", (0.5, 0.32, 0.054), (0.01,) * 3, 0.05))
    guests = {"guest-token": Permissions(name="guest", protected=["vase"])}

    def outcome_of(task, token):
        scene, robot = load_scene(file), load_robot("panda")
        with (
            Runtime(lambda worker: Session(scene, robot, worker=worker), speed=math.inf) as runtime,
            hosted(runtime, principals=guests) as (_, owner),
            Client(owner.url, token) as client,
        ):
            return eisa.run(task, executor=client)

    assert (unbound := outcome_of(program("cube"), TOKEN)).status == "succeeded", unbound.error
    for task in (program("cube"), graph(*pick(), *place())):
        result = outcome_of(task, "guest-token")
        assert result.status == "failed" and "shift of vase, which was to be left alone" in result.error.message
