"""A driver in real time gets a command each period, whatever is being planned."""

import time

import pytest

import eisa
from eisa.api.task import Task
from eisa.executor import executor, motion_request
from eisa.executor.executor import Executor
from tests.api import runs
from tests.executor.rig import graph, q, reach
from tests.transport.mock_robot import REAL, MockRobot
from tests.transport.served import AWAY, Rig, outcome

pytestmark = pytest.mark.slow

PERIODS, PATIENCE_S = 10, 5


@pytest.fixture
def slow(monkeypatch):
    """Makes functions compute for 10 periods of the driver's. Lists for each call the commands sent meanwhile."""
    calls = {}

    def slow_down(owner, name):
        function = getattr(owner, name)

        def slowly(*arguments, **options):
            commands, end_s = MockRobot.latest.commands, time.monotonic() + PATIENCE_S
            before = len(commands)
            while len(commands) < before + PERIODS and time.monotonic() < end_s:
                sum(range(1000))  # no sleep, so that the tick has to win the interpreter's lock
            calls.setdefault(name, []).append(commands[before:])
            return function(*arguments, **options)

        monkeypatch.setattr(owner, name, slowly)

    slow_down(Task, "source")  # compiling
    slow_down(executor, "review")  # admission and rehearsal
    slow_down(motion_request, "timed_segments")  # each motion's plan
    return calls


def never_waited(calls):
    return all(len(commands) >= PERIODS for each in calls.values() for commands in each)


def test_a_run_ticks_through_compiling_rehearsal_planning_and_recovery(slow, tmp_path):
    def move_the_cube_out_of_the_hand(event):
        if event.node_id == "call0.lift" and event.state == "RUNNING" and event.kind == "STATE_CHANGED":
            robot, apply = MockRobot.latest, MockRobot.latest.apply

            def once(command):
                model, data = robot._world._model, robot._world._data
                data.qpos[model.jnt_qposadr[model.body("cube").jntadr[0]] :][:3] = 0.42, 0.02, 0.02
                robot.apply = apply
                apply(command)

            robot.apply = once

    task = runs.program()
    del task["program"]["steps"]["items"][1]
    result = eisa.run(
        task, scene=runs.scene(tmp_path), driver=REAL, out=tmp_path / "run", on_event=move_the_cube_out_of_the_hand
    )
    assert (result.status, len(result.recoveries)) == ("succeeded", 1)
    assert slow.keys() == {"source", "review", "timed_segments"} and len(slow["review"]) == 3
    assert never_waited(slow)
    assert all(command.joints for name in ("review", "timed_segments") for each in slow[name] for command in each)


def test_a_served_robot_ticks_through_them_too(slow):
    with Rig(driver=REAL).runtime as plane:
        plane.submit(plan := graph(reach(AWAY)))
        assert outcome(plane, plan.nodes[0]).state == "SUCCEEDED"
    assert slow.keys() == {"review", "timed_segments"} and never_waited(slow)


def test_a_slow_callback_does_not_hold_up_the_robot_and_the_trace_replays(tmp_path):
    counts = []

    def dawdle(event):
        if event.state == "RUNNING" and not counts:
            before = len(MockRobot.latest.commands)
            time.sleep(0.5)
            counts.append(len(MockRobot.latest.commands) - before)

    watched = graph(reach(AWAY), safety={"timeout": {"max_silence": q(0.2, "s")}})
    result = eisa.run(watched, scene="pick_place", driver=REAL, out=tmp_path, on_event=dawdle)
    assert result.status == "succeeded" and counts[0] > 2
    assert eisa.replay(tmp_path).difference is None


def test_a_dry_run_sends_no_target():
    assert eisa.do("pick up the cube", scene="pick_place", driver=REAL, dry_run=True).status == "compiled"
    assert not any(command.joints or command.grips for command in MockRobot.latest.commands)


def test_an_interrupt_brings_the_arm_to_rest():
    def interrupt(event):
        if event.state == "RUNNING":
            while not MockRobot.latest.commands[-1].joints["arm"].velocity.any():
                time.sleep(0.01)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        eisa.run(graph(reach(AWAY)), scene="pick_place", driver=REAL, on_event=interrupt)
    sent = len(commands := MockRobot.latest.commands)
    time.sleep(0.1)
    assert len(commands) == sent and not commands[-1].joints["arm"].velocity.any()


def test_a_broken_executor_is_a_failure_and_no_hang(monkeypatch):
    step = Executor.step
    monkeypatch.setattr(Executor, "step", lambda self, seen: step(self, seen) if self.idle else 1 / 0)
    result = eisa.run(runs.graph(runs.wait("a")), scene="pick_place", driver=REAL)
    assert (result.status, result.error.code) == ("failed", "INTERNAL.FAULT")
