"""Runs in which a learned policy moves the robot: for the whole task, or for some of its opcodes."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from eisa.api.config import RunConfig
from eisa.api.local_client import LocalClient
from eisa.api.local_run import Control
from eisa.api.result import Verdict
from eisa.api.runner import Runner
from eisa.compiler.replan import GraphSource
from eisa.executor.learned.policy import frame_rate
from eisa.hardware.sim.rgb_camera import CameraSource, parse_cameras
from eisa.isa.errors import Failure, InputError
from eisa.learning.agent import Agent
from eisa.learning.env_factory import EnvFactory
from eisa.learning.lerobot.interface import Interface
from eisa.learning.policy_loader import PolicySource, load_agent, load_agents
from eisa.learning.rollout import Rollout


def learned_control(
    env: EnvFactory,
    agent: PolicySource | None,
    learned: Mapping[str, PolicySource],
    config: RunConfig,
    fps: int | None,
    cameras: CameraSource | Iterable[CameraSource],
) -> Control:
    """Loads the policies of a run: an `agent` for the whole task, or else the `learned` ones by opcode."""
    given = Interface(fps, config.actions, parse_cameras(cameras))
    if agent is not None and learned:
        raise InputError("an agent does the whole task; drop --learned")
    try:
        if agent is None:
            return partial(_run_opcodes, env, load_agents(learned, env, given))
        loaded = load_agent(agent, env, given)
        env = replace(env, actions=loaded.actions)
        env.check_enforceable()
        env.check_judgeable()
        assert env.spec  # a task with no goal is bad input, and so is found before the run folder is touched
    except Failure as failure:  # the robot cannot do the task
        refusal: Verdict = "refused", failure.error
        return lambda *_: refusal
    return lambda _runner, client, _source: _run_whole(env, loaded, config.time_limit or env.time_limit_s, client)


def _run_opcodes(
    env: EnvFactory, agents: Mapping[str, Agent], runner: Runner, client: LocalClient, source: GraphSource
) -> Verdict:
    session = client.session
    with ExitStack() as stack:
        for opcode, agent in agents.items():
            own = replace(env, actions=agent.actions)
            vectors = own.vectors(frame_rate(agent.fps, session.driver.info.period_s))
            session.executor.set_policy(opcode, stack.enter_context(agent.attached(env, session, vectors)))
        return runner.run(client, source)


def _run_whole(env: EnvFactory, agent: Agent, limit_s: float, client: LocalClient) -> Verdict:
    """Rolls out a whole-task policy. The task only says what the goals are, and none of its graph runs."""
    session = client.session
    rollout = Rollout(session, env.spec, agent.fps, client.note)
    error = agent.play(env, rollout, limit_s)
    session.executor.observe(session.supervisor.observe())
    env.task.facts["scores"] = rollout.tracker.scores()
    return "failed" if error else "succeeded", error
