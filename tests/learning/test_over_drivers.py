"""Collecting, evaluating and Gymnasium over a plug-in driver: the example's bus of servos, which senses no objects."""

import time
from pathlib import Path

import pytest

import eisa
from eisa.gym import TaskEnv
from eisa.learning.datasets.reader import Dataset

EXAMPLE = Path(__file__).parents[2] / "examples" / "10_servo_bus_driver"
BUS = {"driver": "eisa_servo_bus:connect", "policy": EXAMPLE / "projected.yaml"}


@pytest.fixture(autouse=True)
def bus(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    import eisa_servo_bus

    return eisa_servo_bus


def with_members(bus, monkeypatch, **members):
    monkeypatch.setattr(bus.driver, "ServoBusDriver", type("Changed", (bus.ServoBusDriver,), members))


class Still:
    def __call__(self, observation):
        return [*observation["observation.state"], 30]


@pytest.mark.slow
def test_a_blind_robots_episodes_are_judged_by_its_drivers_ground_truth(tmp_path):
    done = eisa.collect("pick_place", episodes=1, out=tmp_path, **BUS)
    assert (done.status, done.verified) == ("succeeded", 1)
    poses = Dataset(tmp_path).episode_data(0).columns["observation.environment_state"]
    assert abs(poses[-1] - poses[0]).max() > 0.05
    assert eisa.replay_dataset(tmp_path, driver=BUS["driver"]).succeeded == 1
    scored = eisa.evaluate("pick_place", agent=Still, episodes=1, time_limit=0.5, out=tmp_path / "scores", **BUS)
    assert (scored.conditions.driver, scored.results[0].error.code) == (BUS["driver"], "EXECUTION.GOAL_NOT_REACHED")


def test_each_episode_resets_one_driver_and_closes_it(bus, monkeypatch):
    calls = []
    with_members(bus, monkeypatch, reset=lambda _, seed: calls.append(seed), close=lambda _: calls.append("close"))
    env = TaskEnv("pick_place", **BUS)
    observation, _ = env.reset(seed=7)
    assert env.step(Still()(observation))[4]["error"] == ""
    env.close()
    assert calls == ["close", 0, "close", 7, "close"]  # the first was only asked for its info


def test_a_robot_in_real_time_is_stopped_when_the_steps_cease():
    env = TaskEnv("pick_place", actions="delta", **BUS | {"driver": "eisa_servo_bus:connect_in_real_time"})
    for _ in range(10):
        env.step([0, 0, 0.004, 0, 0, 0, -1])
    supervisor = env._rollout.session.supervisor
    end_s = time.monotonic() + 10
    while not (supervisor.fault and supervisor.at_rest) and time.monotonic() < end_s:
        time.sleep(0.05)
    assert supervisor.at_rest
    assert "fell silent" in supervisor.fault.message
    env.close()


def test_what_a_driver_cannot_give_is_refused(bus, monkeypatch, tmp_path):
    with pytest.raises(eisa.InputError, match="no method picture"):
        TaskEnv("pick_place", cameras="wrist", **BUS).reset(seed=0)
    with pytest.raises(eisa.InputError, match="has one robot"):
        eisa.collect("pick_place", episodes=1, out=tmp_path, workers=2, **BUS)
    with_members(bus, monkeypatch, ground_truth=None)
    with pytest.raises(eisa.InputError, match="no episode can be judged"):
        eisa.collect("pick_place", episodes=1, out=tmp_path, **BUS)
    with pytest.raises(eisa.InputError, match="no episode can be judged"):
        TaskEnv("pick_place", **BUS)
    assert not any(tmp_path.iterdir())
