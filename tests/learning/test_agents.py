"""Whole-task policies, judged by the task and then again by the physics."""

import json
from functools import cache

import gymnasium
import numpy as np
import pytest
from typer.testing import CliRunner

import eisa
import eisa.gym
from eisa.bench.oracle.claims import Claims
from eisa.bench.oracle.physics import Record
from eisa.cli.app import app
from eisa.robots import load_robot
from tests.api import runs
from tests.program.phrases import invoke

SPEED_LIMIT = load_robot("panda").embodiment.limits.max_speed


@cache
def demonstration(task="pick_place", **options):
    env = gymnasium.make(f"eisa/{task}-v0", vary=False, **options)
    env.reset(seed=0)
    actions = []
    for segment in env.unwrapped.create_demo_segments():
        for action in segment.actions:
            env.step(action)
            actions.append(action)
    return np.array(actions), env.unwrapped.bridge.spans


def playing(actions):
    chunks = iter([actions])
    return lambda observation: next(chunks, None)


def test_an_agent_that_does_the_task_succeeds(tmp_path):
    result = eisa.run("pick_place", agent=playing(demonstration()[0]), out=tmp_path, save_physics=True)
    assert (result.status, [each.label for each in result.scores]) == (
        "succeeded",
        ["place cube on plate", "final check"],
    )
    assert Claims(on=[("cube", "plate")]).faults(tmp_path) == []
    assert "place cube on plate" in result.write_report().read_text()
    with pytest.raises(eisa.InputError, match="a policy did its task"):
        eisa.replay(tmp_path)


@pytest.mark.parametrize("kept", ["hovering", "still_held", "dropped"])
def test_an_agent_that_stops_short_fails(kept):
    actions, spans = demonstration()
    lift, release = (next(each for each in spans if each.opcode == opcode) for opcode in ("CARRY", "RELEASE"))
    actions = actions[: {"hovering": release.first - 15, "still_held": release.first, "dropped": lift.end}[kept]]
    if kept == "dropped":
        actions = np.vstack([actions, *[[*actions[-1, :7], 0.08, 20]] * 25])
    result = eisa.run("pick_place", agent=playing(actions))
    assert (result.status, result.error.code) == ("failed", "EXECUTION.GOAL_NOT_REACHED")
    assert "on(cube, plate) is false" in result.error.message


def test_an_agent_cannot_pass_for_a_hand_over_with_one_hand():
    actions, spans = demonstration("hand_over")
    taken = [each for each in spans if each.opcode == "GRASP"][1].first
    result = eisa.run("hand_over", agent=playing(actions[:taken]))
    assert [each.met_s is not None for each in result.scores][:2] == [True, False]


def flailing(observation, random=np.random.default_rng(0)):  # noqa: B008
    return np.append(observation["observation.state"][:7] + random.uniform(-0.3, 0.3, 7), [0.04, 20])


def leaping(observation):
    return np.append(observation["observation.state"] + 2, 20)


def not_a_number(observation):
    return np.full(9, np.nan)


def misshapen(observation):
    return [0.0] * 4


def ramming(observation):
    """The shoulder leans on, until the hand would be in the table."""
    return np.append(observation["observation.state"], 20) + np.outer(np.arange(1, 11), np.eye(9)[1]) * 0.012


@pytest.mark.parametrize("role", ["agent", "REACH"])
@pytest.mark.parametrize(
    ("policy", "code"),
    [
        (flailing, "SAFETY.KINEMATIC_LIMIT"),
        (leaping, "SAFETY.KINEMATIC_LIMIT"),
        (not_a_number, "SAFETY.POLICY"),
        (misshapen, "SAFETY.POLICY"),
        (ramming, "SAFETY."),
    ],
)
def test_a_wild_policy_is_stopped_inside_the_envelope(policy, code, role, tmp_path):
    given = {"agent": policy} if role == "agent" else {"learned": {role: policy}}
    result = eisa.run("pick_place", max_speed=0.3, out=tmp_path, save_physics=True, **given)
    assert result.status == "failed" and result.error.code.startswith(code)
    record = Record(tmp_path)
    assert record.replays and record.peak_speed() <= 0.3 < SPEED_LIMIT
    assert role == "agent" or not record.arms_that_touched(record.geoms("table"))


@pytest.mark.parametrize("role", ["agent", "REACH"])
def test_a_policy_that_raises_fails_the_run(role):
    def broken(observation):
        raise KeyError("weights")

    result = eisa.run("pick_place", **({"agent": broken} if role == "agent" else {"learned": {role: broken}}))
    assert (result.status, result.error.code, "weights" in result.error.message) == ("failed", "SAFETY.POLICY", True)


@pytest.mark.parametrize("opcode", ["REACH", "GRASP", "CARRY", "RELEASE"])
def test_a_policy_implements_an_opcode_under_its_contract(opcode, tmp_path):
    actions, spans = demonstration()
    parts = {each.node_id: actions[each.first : each.end + 5] for each in spans if each.opcode == opcode}

    def recorded(observation):
        return parts.pop(observation["instruction"].name, None)

    result = eisa.run("pick_place", learned={opcode: recorded}, out=tmp_path, save_physics=True)
    assert (result.status, result.error, parts) == ("succeeded", None, {})
    assert Claims(on=[("cube", "plate")]).faults(tmp_path) == []
    idle = eisa.run("pick_place", learned={opcode: lambda observation: None})
    assert idle.status == "failed" and next(each for each in idle.instructions if each.error).opcode == opcode


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("--agent policy.py:Still --time-limit 0.5", 1, "not met after 0.5 s"),
        ("--agent policy.py:Stil", 2, "did you mean 'Still'"),
        ("--agent absent.py:Still", 2, "does not load"),
        ("--agent policy.py:Unready", 2, "does not start: no weights"),
        ("--learned EXERT=policy.py:Still", 2, "cannot implement 'EXERT'"),
        ("--learned policy.py:Still", 2, "REACH=reach.py:Policy"),
        ("--time-limit 3", 2, "give --agent too"),
    ],
)
def test_the_command_line_loads_a_policy_from_a_file(arguments, status, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "policy.py").write_text(
        "class Still:\n    fps = 10\n    def __call__(self, seen): return [*seen['observation.state'], 20]\n"
        "class Unready:\n    def __init__(self): raise OSError('no weights')\n"
    )
    ran = CliRunner().invoke(app, ["run", "pick_place", "--json", *arguments.split()])
    assert (ran.exit_code, words in json.loads(ran.stdout)["error"]["message"]) == (status, True)


def scored(task, policy=None, **options):
    """By default the policy is the expert's own demonstration."""
    if policy is None:
        env, actions = eisa.gym.TaskEnv(task, vary=False, **options), []
        env.reset(seed=0)
        actions = [(env.step(each), each)[1] for segment in env.create_demo_segments() for each in segment.actions]
        assert env.bridge.verdict == ("succeeded", None)
        policy = playing(actions)
    return eisa.run(task, agent=policy, **options)


AT = {"position": [0.4, 0.2, 0.021], "quaternion_xyzw": [0, 0, 0, 1]}
PICK, PRESS = invoke("pick", object="cube"), invoke("registered", call_id="eisa.press", arguments={"target": "button"})


def segment(*calls, **gates):
    steps = {"kind": "sequence", "items": list(calls)}
    targets = {"spot": {"kind": "cyclic_pose", "values": [AT]}}
    return {"program_id": "p", "targets": targets, "program": {"kind": "segment", "name": "s", "steps": steps, **gates}}


PLACE_AT = invoke("place", object="cube", at={"kind": "target_ref", "target": "spot"})


@pytest.mark.parametrize(
    "task",
    [
        segment(PICK, PLACE_AT),
        segment(PICK, PLACE_AT, post=[{"kind": "wait_stable", "entity": "cube"}]),
        segment(PICK, invoke("place", object="cube", on="plate"), PICK),
    ],
    ids=["at", "at and stable", "taken again"],
)
def test_what_the_expert_does_is_a_success_and_doing_nothing_is_not(task, tmp_path):
    assert scored(task, scene=runs.scene(tmp_path)).status == "succeeded"
    assert scored(task, lambda observation: None, scene=runs.scene(tmp_path)).status == "failed"


def test_a_goal_that_holds_from_the_start_must_be_met_anew():
    task = segment(PICK, invoke("place", object="cube", on="table"))
    assert "it held already" in scored(task, lambda observation: None, scene="pick_place").error.message
    assert scored(task, scene="pick_place").status == "succeeded"


def test_passing_through_a_pose_is_not_letting_go_there(tmp_path):
    task, scene = segment(PICK, PLACE_AT), runs.scene(tmp_path)
    env = eisa.gym.TaskEnv(task, scene=scene, vary=False)
    env.reset(seed=0)
    actions = np.array([(env.step(each), each)[1] for part in env.create_demo_segments() for each in part.actions])
    there = actions[: next(each.first for each in env.bridge.spans if each.opcode == "RELEASE")]
    assert scored(task, playing(np.vstack([there, there[::-1]])), scene=scene).status == "failed"


def test_one_press_is_not_three():
    times = [each.met_s for each in scored(segment(PRESS, PRESS, PRESS), scene="press_button").scores[:-1]]
    assert len(times) == 3 and np.diff(times).min() > 1


def test_the_time_limit_covers_the_wait_for_rest():
    actions, spans = demonstration()
    released = actions[: next(each.end for each in spans if each.opcode == "RELEASE")]
    met_s = eisa.run("pick_place", agent=playing(released)).scores[-1].met_s
    assert eisa.run("pick_place", agent=playing(released), time_limit=met_s - 0.05).status == "failed"
