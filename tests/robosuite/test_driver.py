"""The driver, against a stand-in environment in a child process."""

from contextlib import closing

import numpy as np
import pytest

import eisa
from eisa.api.config import RunConfig
from eisa.hardware.protocol import Command, GripCommand, JointCommand
from eisa.learning.env_factory import EnvFactory


@pytest.fixture(scope="module")
def file(environment_file):
    return environment_file()


def workcell_of(file):
    return EnvFactory.load(file, RunConfig.given(driver="robosuite")).layout


def swing(session, rates, seconds):
    """Swings the joints out and back, and yields the commanded and the measured posture at each period."""
    start = session.supervisor.observe().joints["arm"].position
    for time_s in np.arange(0.05, seconds, 0.05):
        position = start + rates * (1 - np.cos(2 * time_s)) / 2
        session.supervisor.apply(Command({"arm": JointCommand(position, rates * np.sin(2 * time_s))}))
        yield position, session.supervisor.observe().joints["arm"].position


def test_the_tool_follows_its_command_without_the_controllers_lag(file):
    with closing(workcell_of(file).settled()) as session:
        arm = session.executor._world.arm("primary_manipulator")
        pairs = list(swing(session, np.array([0.35, -0.1, 0, 0, 0, 0.2, 0.8]), 3))
        assert session.supervisor.fault is None
    assert max(arm.tool(told).distance_to(arm.tool(pairs[0][0])) for told, _ in pairs) > 0.15
    assert max(arm.tool(told).distance_to(arm.tool(seen)) for told, seen in pairs) < 0.002  # its lag makes 0.03
    assert max(arm.tool(told).angle_to(arm.tool(seen)) for told, seen in pairs) < 0.02


def test_a_joint_position_controller_is_followed_joint_by_joint(environment_file):
    with closing(workcell_of(environment_file(controller="JOINT_POSITION")).settled()) as session:
        errors = [np.abs(told - seen).max() for told, seen in swing(session, np.full(7, -0.3), 2)]
        assert session.supervisor.fault is None
    assert max(errors) < 0.002


def test_the_supervisor_stops_a_tool_that_is_blocked(file):
    with closing(workcell_of(file).settled()) as session:
        list(swing(session, np.array([0, 0.7, 0, 0, 0, -0.7, 0]), 1.5))  # into the table
        assert "the tool is" in session.supervisor.fault.message


def test_plans_have_the_posture_that_the_controller_chooses(file):
    with closing(workcell_of(file).settled()) as session:
        arm = session.executor._world.arm("primary_manipulator")
        told, _ = list(swing(session, np.array([0.6, 0, 0, 0, 0, 0, 0]), np.pi / 2))[-1]
        for _ in range(50):
            session.supervisor.apply(Command({"arm": JointCommand(told, 0 * told)}))
        seen = session.supervisor.observe().joints["arm"].position
    planned, _ = arm.solve(arm.tool(told), told)
    assert np.abs(seen - told).max() > 0.15
    assert np.abs(seen - planned).max() < 0.05


def test_the_gripper_is_halted_only_to_stay_half_open(file):
    with closing(workcell_of(file).settled()) as session:
        opening_m = session.assembly.robot.body.grippers["eef"].opening_m
        for share in (1, 0.5, 0):
            for _ in range(16):
                session.supervisor.apply(Command(grips={"eef": GripCommand(share * opening_m, 10)}))
            assert session.supervisor.observe().grips["eef"].gap_m == pytest.approx(share * opening_m, abs=0.004)
        actions = session.driver.native_record().arrays["actions"][:, -1]
    assert actions.tolist() == [-1] * 16 + [1] * 4 + [0] * 12 + [1] * 16


def test_a_seed_decides_the_scene_and_two_episodes_can_be_open_at_once(file):
    workcell = workcell_of(file)
    sessions = [workcell.seeded(seed).settled() for seed in (1, 2, 1)]
    for session in sessions:
        session.supervisor.apply(Command())
        session.close()
    for name in ("cube", "tray"):  # the tray is moved in the model, and the cube in the state
        first, other, again = (session.supervisor.observe().poses[name] for session in sessions)
        assert first.distance_to(again) == 0
        assert first.distance_to(other) > 0.005


@pytest.mark.slow
def test_an_environment_does_its_own_instruction_and_the_run_stands_alone(file, tmp_path):
    result = eisa.run(file, driver="robosuite", seed=3, out=tmp_path / "run")
    assert (result.status, result.robot) == ("succeeded", "stick")
    assert result.write_report().stat().st_size > 10_000
    assert eisa.replay(tmp_path / "run").status == "same"


@pytest.mark.slow
def test_success_takes_the_environments_check_as_well_as_ours(environment_file):
    result = eisa.do("put the cube on the tray", scene=environment_file(within_m=0), driver="robosuite")
    assert result.final_check.state == "SUCCEEDED"
    assert (result.status, result.error.details) == ("failed", {"own_check": False})


def test_an_error_in_the_environment_is_a_fault_of_the_drive(environment_file):
    result = eisa.run(environment_file(breaks_at_s=1.5), driver="robosuite")
    assert (result.status, result.error.code) == ("failed", "HARDWARE.DRIVE_FAULT")
    assert "RuntimeError: the stand-in broke" in result.error.message.splitlines()[0]


@pytest.mark.parametrize(
    ("name", "text", "options", "cause"),
    [
        ("task.bddl", "(define)", {}, "give --driver robosuite"),
        ("task.bddl", "(define)", {"driver": "robosuite"}, "no module 'libero'; set EISA_ROBOSUITE_PYTHON"),
        ("task.bddl", "(define)", {"driver": "robosuite", "scene": "pick_place"}, "drop --scene"),
        ("both.yaml", "{bddl: a.bddl, robosuite: Lift}", {"driver": "robosuite"}, "exactly one of"),
        ("lost.yaml", "bddl: gone.bddl", {"driver": "robosuite"}, "gone.bddl"),
        ("other.yaml", "factory: collections:OrderedDict", {"driver": "robosuite"}, "is no robosuite environment"),
    ],
)
def test_a_bad_environment_is_bad_input(tmp_path, name, text, options, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(eisa.InputError, match=cause):
        eisa.run(tmp_path / name, **options)


def test_what_the_driver_cannot_take_is_refused_by_name(environment_file, file, monkeypatch):
    with pytest.raises(eisa.InputError, match="its controller is JOINT_VELOCITY"):
        eisa.run(environment_file(controller="JOINT_VELOCITY"), driver="robosuite")
    with pytest.raises(eisa.InputError, match="drop --robot"):
        eisa.do("lift the cube", scene=file, driver="robosuite", robot="ur5e")
    with pytest.raises(eisa.InputError, match="is no environment"):
        eisa.run("pick_place", driver="robosuite")
    monkeypatch.setenv("EISA_ROBOSUITE_PYTHON", str(file.with_name("python")))
    with pytest.raises(eisa.InputError, match="cannot be run"):
        eisa.run(file, driver="robosuite")
