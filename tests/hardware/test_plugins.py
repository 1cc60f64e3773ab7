import tomllib
from pathlib import Path

import numpy as np
import pytest

import eisa
from eisa.api.session import Session
from eisa.hardware.protocol import Command
from tests.executor.rig import ROBOTS, Bench

EXAMPLE = Path(__file__).parents[2] / "examples" / "10_servo_bus_driver"


@pytest.fixture
def drivers(tmp_path, monkeypatch):
    """Installs the example with the entry points that it declares, and lists the drivers that it then makes."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    (info := tmp_path / "eisa_servo_bus-0.1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    points = "".join(f"{name} = {value}\n" for name, value in project["entry-points"]["eisa.drivers"].items())
    (info / "entry_points.txt").write_text(f"[eisa.drivers]\n{points}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLE)
    import eisa_servo_bus

    made, connect = [], eisa_servo_bus.connect
    monkeypatch.setattr(eisa_servo_bus, "connect", lambda assembly: made.append(connect(assembly)) or made[-1])
    return made


@pytest.mark.parametrize("robot", ROBOTS)
def test_joint_positions_alone_run_pick_place_as_projected(drivers, robot):
    result = eisa.run("pick_place", robot=robot, driver="servo_bus", policy=EXAMPLE / "projected.yaml")
    assert (result.status, result.error) == ("projected", None)
    (driver,) = drivers
    told, truth = driver.observe(), driver.bus.world.observe()
    touches = [contact for contact in truth.contacts if "cube" in contact[:2]]
    assert {name for contact in touches for name in contact[:2]} == {"cube", "plate"}
    assert truth.poses["cube"].position[2] > truth.poses["plate"].position[2]
    assert np.linalg.norm(told.poses["cube"].position - truth.poses["cube"].position) > 0.05
    assert (told.contacts, told.joints["arm"].effort, told.grips["eef"].force_n) == ((), None, None)


def test_what_it_cannot_verify_is_refused_before_motion(drivers):
    result = eisa.run("pick_place", driver="eisa_servo_bus:connect")
    assert result.status == "refused"
    assert drivers[0].observe().time_s == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"driver": "servo_buss"}, "servo_bus"),
        ({"driver": "no_such_module:connect"}, "cannot be loaded"),
        ({"driver": "eisa_servo_bus:absent"}, "cannot be loaded"),
        ({"driver": "not a name:!"}, "cannot be loaded"),
        ({"driver": "math:pi"}, "no function"),
        ({"driver": "builtins:id"}, "lacks info, observe, apply"),
        ({"driver": "servo_bus", "record": True}, "built-in simulator"),
        ({"driver": "servo_bus", "disturb": ["shove"]}, "built-in simulator"),
    ],
)
def test_a_driver_that_cannot_serve_is_bad_input(drivers, options, words):
    with pytest.raises(eisa.InputError, match=words):
        Bench(**options)


def test_an_interrupted_run_leaves_a_plug_in_robot_at_rest(drivers, monkeypatch):
    ticks, tick = [], Session.tick

    def interrupted(session):
        if len(ticks) == 25:
            raise KeyboardInterrupt
        ticks.append(tick(session))
        return ticks[-1]

    monkeypatch.setattr(Session, "tick", interrupted)
    with pytest.raises(KeyboardInterrupt):
        eisa.run("pick_place", driver="servo_bus", policy=EXAMPLE / "projected.yaml")
    (driver,) = drivers
    before = driver.observe()
    assert np.abs(ticks[-1].command.joints["arm"].velocity).max() > 0.5
    assert before.time_s > ticks[-1].observation.time_s + 0.04
    driver.apply(Command())
    assert driver.observe().joints["arm"].position == pytest.approx(before.joints["arm"].position, abs=0.005)
