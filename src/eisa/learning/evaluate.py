"""Runs in which a learned policy moves the robot: for the whole task, or for some of its opcodes."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import partial

from numpy.typing import ArrayLike

from eisa.api.local_client import LocalClient
from eisa.api.local_run import Control
from eisa.api.result import Verdict
from eisa.api.runner import Runner
from eisa.compiler.replan import GraphSource
from eisa.executor.execution import internal
from eisa.executor.learned.policy import Learned, Policy
from eisa.executor.learned.spaces import Vectors
from eisa.isa.errors import Failure, InputError
from eisa.learning.env_factory import EnvFactory
from eisa.learning.policy_loader import PolicySource, load_policies, policy_from, wrap_policy
from eisa.learning.rollout import Rollout


def learned_control(
    env: EnvFactory, agent: PolicySource | None, learned: Mapping[str, PolicySource], limit_s: float | None
) -> Control:
    """Loads the policies of a run: an `agent` for the whole task, or else the `learned` ones by opcode."""
    if agent is None:
        return partial(_run_with_policies, env, load_policies(learned))
    if learned or env.workcell.driver:
        raise InputError(f"an agent does the whole task, in the simulator; drop --{'learned' if learned else 'driver'}")
    policy = policy_from(agent)
    with suppress(Failure):  # the run reports that as its refusal
        env.check_enforceable()
        assert env.spec  # a task with no goal is bad input, and so is found before the run folder is touched
    return lambda _runner, client, _source: _evaluate(env, policy, limit_s or env.time_limit_s, client)


def _run_with_policies(
    env: EnvFactory, policies: Mapping[str, Policy], runner: Runner, client: LocalClient, source: GraphSource
) -> Verdict:
    session = client.session
    vectors = Vectors(session.assembly, env.named)
    with ExitStack() as stack:
        for opcode, policy in policies.items():
            session.executor.set_policy(opcode, wrap_policy(policy, session, vectors, env.instruction, stack))
        return runner.run(client, source)


def _evaluate(env: EnvFactory, policy: Policy, limit_s: float, client: LocalClient) -> Verdict:
    """Rolls out a whole-task policy. The task only says what the goals are, and none of its graph runs."""
    session = client.session
    rollout = Rollout(session, env.spec, getattr(policy, "fps", None), client.note)
    with ExitStack() as stack:
        learned = wrap_policy(policy, session, rollout.vectors, env.instruction, stack)
        try:
            _play(learned, rollout, limit_s)
        except Exception as fault:
            rollout.stop((fault if isinstance(fault, Failure) else internal(fault)).error)
    rollout.stop()
    session.executor.observe(session.supervisor.observe())
    env.task.facts["scores"] = rollout.tracker.scores()
    if rollout.succeeded:
        return "succeeded", None
    return "failed", rollout.error or rollout.tracker.shortfall(f"after {rollout.time_s:.1f} s")


def _play(learned: Learned, rollout: Rollout, limit_s: float) -> None:
    """Steps until the episode ends. A policy that has finished holds still, while what it let go comes to rest."""

    def actions() -> Iterator[ArrayLike]:
        while (chunk := learned.ask({**rollout.observe(), **learned.extras()})) is not None:
            yield from rollout.vectors.chunk(chunk)
        yield from rollout.confirming()

    learned.reset()
    for action in actions():
        rollout.step(action)
        if rollout.succeeded or rollout.error or rollout.time_s >= limit_s:
            return
