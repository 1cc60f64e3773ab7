import math
import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from eisa.hardware.mujoco_driver import MujocoDriver
from eisa.hardware.protocol import Command, Fault, GripCommand, JointCommand, JointState
from eisa.hardware.supervisor import Supervisor
from eisa.hardware.watchdog import Watchdog
from eisa.isa.errors import Code, Failure
from tests.executor.rig import ROBOTS, Bench, box, carry, graph, pick, place

PERIOD_S, DECELERATION = 0.02, 12


class Tap:
    """The simulator, with a note of what reaches it and a way to spoil what it reports."""

    def __init__(self, assembly):
        self.inner, self.sent, self.spoil = MujocoDriver(assembly), [], lambda seen: seen
        self.info = self.inner.info

    def observe(self):
        return self.spoil(self.inner.observe())

    def apply(self, command):
        self.sent.append(command)
        self.inner.apply(command)


class Rig:
    """A supervisor with no executor above it."""

    def __init__(self, *bodies):
        self.assembly = Bench(*bodies).session.assembly
        self.tap = Tap(self.assembly)
        self.supervisor = Supervisor(self.tap, self.assembly)
        self.aim = self.joints

    @property
    def joints(self):
        return self.tap.inner.observe().joints["arm"].position

    @property
    def fault(self):
        return self.supervisor.observe().fault

    def turn(self, joint=0, speed=1.0, periods=15):
        """Speeds one joint up and keeps it going, until there is a fault."""
        for period in range(periods):
            velocity = np.eye(7)[joint] * speed * min(1, (period + 1) / 10)
            self.aim = self.aim + velocity * PERIOD_S
            self.supervisor.apply(Command({"arm": JointCommand(self.aim, velocity)}))
            if self.fault:
                break
        return self

    def idle(self, periods=30):
        for _ in range(periods):
            self.supervisor.apply(None)

    def hold(self, periods=30):
        for _ in range(periods):
            self.aim = self.joints
            self.supervisor.apply(Command({"arm": JointCommand(self.aim, np.zeros(7))}))

    def assert_braked(self):
        self.idle()
        velocities = np.array([command.joints["arm"].velocity for command in self.tap.sent if command.joints])
        assert np.abs(np.diff(velocities, axis=0)).max() <= DECELERATION * PERIOD_S + 1e-9
        assert self.supervisor.at_rest


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_sound_run_is_the_same_bit_for_bit_without_it(robot):
    bench = Bench(robot=robot)
    bench.succeed(*pick(), *place())
    bare = MujocoDriver(bench.session.assembly)
    for tick in bench.ticks:
        bare.apply(tick.command)
    assert np.array_equal(bare.qpos, bench.session.simulator.qpos)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda q, v: Command({"arm": JointCommand(q * math.nan, v)}), "not finite"),
        (lambda q, v: Command({"arm": JointCommand(q, v + math.inf)}), "not finite"),
        (lambda q, v: Command({"arm": JointCommand(q[:6], v[:6])}), "7 positions"),
        (lambda q, v: Command({"arm": JointCommand(q[:, None], v[:, None])}), "7 positions"),
        (lambda q, v: Command({"arm": None}), "7 positions"),
        (lambda q, v: Command({"arm": JointCommand(q, v), "leg": JointCommand(q, v)}), "'leg'"),
        (lambda q, v: Command({"arm": JointCommand(q, v * 3)}), "over its 2.175/s"),
        (lambda q, v: Command({"arm": JointCommand(q + 0.3, v)}), "over its 2.175/s"),
        (lambda q, v: Command({"arm": JointCommand(q, v)}, {"eef": GripCommand(0, math.nan)}), "finite"),
        (lambda q, v: Command({"arm": JointCommand(q, v)}, {"eef": GripCommand(0, -5)}), "negative"),
        (lambda q, v: Command({"arm": JointCommand(q, v, np.full(7, 20.0))}), "over its effort limit of 12"),
        (lambda q, v: Command({"arm": JointCommand(q, v, v * math.nan)}), "exert nan"),
        (lambda q, v: Command({"arm": JointCommand(q, v, v[:6])}), "effort must be an array of 7"),
        (lambda q, v: Command(), "silent"),
        (lambda q, v: None, "silent"),
    ],
)
def test_a_bad_or_missing_command_begins_a_stop_in_the_same_period(spoil, words):
    rig = Rig().turn()
    rig.supervisor.apply(spoil(rig.aim, np.eye(7)[0]))
    assert rig.fault.code == Code.SUPERVISOR
    assert words in rig.fault.message
    assert rig.tap.sent[-1].joints["arm"].velocity[0] == pytest.approx(1 - DECELERATION * PERIOD_S)
    rig.assert_braked()


def test_an_effort_reaches_the_servos_and_lasts_only_while_it_is_sent():
    rig = Rig()
    command = JointCommand(rig.aim, np.zeros(7), 45 * np.eye(7)[0])
    assert len(command) == 2  # as drivers unpack it
    for _ in range(40):
        rig.supervisor.apply(Command({"arm": command}))
    assert rig.joints[0] - rig.aim[0] == pytest.approx(45 / 4500, rel=0.02)
    rig.idle(40)
    assert (rig.joints[0], rig.fault) == (pytest.approx(rig.aim[0], abs=1e-4), None)


def test_silence_at_rest_is_no_fault():
    rig = Rig()
    rig.idle()
    assert rig.fault is None


def test_too_much_grip_is_limited():
    rig = Rig()
    rig.supervisor.apply(Command(grips={"eef": GripCommand(1, 500)}))
    assert (rig.tap.sent[-1].grips["eef"], rig.fault) == ((0.08, 70), None)


def test_it_stops_short_of_a_joints_limit_and_lets_it_come_back():
    rig = Rig().turn(6, 2.0, 200)
    assert "outside -2.8973 to 2.8973" in rig.fault.message
    rig.assert_braked()
    assert 2.8 < max(command.joints["arm"].position[6] for command in rig.tap.sent) <= 2.8973
    rig.hold()
    assert rig.turn(6, -1.0).fault is None


@pytest.mark.parametrize(("feels_effort", "speed", "words"), [(True, 0.05, "effort limit"), (False, 0.3, "blocked")])
def test_a_blocked_arm_ceases_to_push(feels_effort, speed, words):
    rig = Rig(box("wall", (0.1, 0.175, 0.5), (0.4, 0.02, 0.5)))
    if not feels_effort:
        rig.tap.spoil = lambda seen: replace(seen, joints={"arm": JointState(seen.joints["arm"].position)})
    rig.turn(0, speed, 600)

    def push_n():
        return sum(math.hypot(*each.force_n) for each in rig.tap.inner.observe().contacts if "wall" in each[:2])

    assert words in rig.fault.message
    pushed_n = push_n()
    rig.idle()
    assert pushed_n > 100
    assert push_n() < pushed_n / 4


def test_a_joint_that_runs_away_is_a_fault():
    rig = Rig()
    rig.tap.spoil = lambda seen: replace(seen, joints={"arm": JointState(seen.joints["arm"].position + 0.058)})
    rig.idle(1)
    assert "moves at 2.9/s" in rig.fault.message


def unplugged(seen):
    raise OSError("the port is gone")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda seen: replace(seen, fault=Fault(Code.DRIVE_FAULT, "joint 3 is too hot")),
        lambda seen: replace(seen, joints={"arm": JointState(np.full(7, math.nan))}),
        unplugged,
    ],
)
def test_a_drive_fault_stops_it_for_as_long_as_it_lasts(spoil):
    rig = Rig().turn()
    rig.tap.spoil = spoil
    rig.turn().idle(10)
    rig.hold()
    assert rig.fault.code == Code.DRIVE_FAULT
    assert not rig.tap.sent[-1].joints["arm"].velocity.any()
    assert rig.supervisor.observe().time_s == pytest.approx(len(rig.tap.sent) * PERIOD_S)
    rig.tap.spoil = lambda seen: seen
    rig.hold()
    assert rig.fault is None


def test_a_stop_ends_only_once_the_executor_asks_for_rest_where_the_arm_is():
    rig = Rig().turn()
    rig.idle()
    for _ in range(30):
        rig.supervisor.apply(Command({"arm": JointCommand(rig.joints + 0.2, np.zeros(7))}))
    assert rig.fault
    rig.hold()
    assert rig.fault is None


@pytest.mark.parametrize("by_command", [True, False])
def test_an_emergency_stop_latches_until_it_is_reset_at_rest(by_command):
    rig = Rig().turn()
    if by_command:
        rig.supervisor.apply(Command(emergency_stop=True))
    else:
        button = threading.Thread(target=rig.supervisor.emergency_stop, args=["the button"])
        button.start()
        button.join()
    with pytest.raises(Failure, match="still moves"):
        rig.supervisor.reset()
    rig.assert_braked()
    rig.hold()
    stopped = rig.joints
    rig.turn()
    assert rig.fault.code == Code.EMERGENCY_STOP
    assert rig.joints == pytest.approx(stopped, abs=1e-4)
    rig.supervisor.reset()
    rig.hold()
    assert rig.turn().fault is None


def test_the_watchdog_stops_an_arm_whose_executor_has_died():
    rig = Rig()
    with Watchdog(rig.supervisor, silence_s=0.05):
        rig.turn()
        give_up = time.monotonic() + 10
        while not (rig.fault and rig.supervisor.at_rest) and time.monotonic() < give_up:
            time.sleep(0.01)
    assert "silent" in rig.fault.message
    assert rig.supervisor.at_rest


def test_an_emergency_stop_keeps_the_grip_and_work_goes_on_after_the_reset():
    bench = Bench()
    bench.succeed(*pick())
    bench.submit(plan := graph(carry((0.4, 0.2, 0.3))))
    bench.tick(20)
    bench.session.supervisor.emergency_stop("the button")
    bench.finish()
    bench.tick(30)
    assert bench.results(plan)[0].error.code == Code.EMERGENCY_STOP
    assert math.dist(bench.position("cube"), bench.position("primary_manipulator")) < 0.02
    bench.session.supervisor.reset()
    bench.tick(10)
    bench.succeed(*place())
