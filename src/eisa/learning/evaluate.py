"""Runs in which a user's policy moves the robot: for the whole task, or for some of its opcodes."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, cast

from numpy.typing import ArrayLike

from eisa.api.commission import Commission, Verdict
from eisa.api.job import Job
from eisa.api.local_client import LocalClient
from eisa.api.options import Options
from eisa.api.result import Score
from eisa.api.runner import Runner
from eisa.command.permissions import Permissions
from eisa.executor.execution import internal
from eisa.executor.learned.policy import Learned, Policy
from eisa.executor.learned.spaces import Vectors
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import WorldView
from eisa.isa.errors import Failure, InputError
from eisa.isa.graph import ActionGraph
from eisa.learning.env_factory import EnvFactory, check_governable, named_in, time_limit_s
from eisa.learning.policy_loader import PolicySource, equipped, load_policies, policy_from
from eisa.learning.rollout import Rollout


@dataclass
class Attempt(Commission):
    """The graph only says what the goals are. None of it runs."""

    challenge: EnvFactory
    policy: Policy
    limit_s: float | None = None
    scores: tuple[Score, ...] = ()

    @property
    def name(self) -> str:
        return self.challenge.job.name

    @property
    def learned(self) -> tuple[str, ...]:
        return ("task",)

    def begin(
        self, profile: CapabilityProfile, world: WorldView, permissions: Permissions | None = None
    ) -> ActionGraph:
        check_governable(graph := self.challenge.graph())
        self.challenge.terms(graph)
        return graph

    def conduct(self, runner: Runner, graph: ActionGraph) -> Verdict:
        episode = cast(LocalClient, runner.link)
        limit_s = self.limit_s or time_limit_s(graph)
        trial = Rollout(episode.session, self.challenge.terms(graph), getattr(self.policy, "fps", None), episode.note)
        with ExitStack() as stack:
            learned = equipped(self.policy, episode.session, trial.vectors, self.challenge.instruction(graph), stack)
            try:
                _play(learned, trial, limit_s)
            except Exception as fault:
                trial.stop((fault if isinstance(fault, Failure) else internal(fault)).error)
        trial.stop()
        episode.session.executor.observe(episode.session.supervisor.observe())
        self.scores = trial.scorecard.scores()
        if trial.succeeded:
            return "succeeded", None
        return "failed", trial.error or trial.scorecard.shortfall(f"after {trial.time_s:.1f} s")

    def facts(self) -> dict[str, Any]:
        return {"scores": self.scores}


@dataclass
class Delegation(Commission):
    """The task runs as ever, but for the opcodes that have `policies`."""

    job: Job
    policies: Mapping[str, Policy]

    @property
    def name(self) -> str:
        return self.job.name

    @property
    def learned(self) -> tuple[str, ...]:
        return tuple(self.policies)

    def begin(
        self, profile: CapabilityProfile, world: WorldView, permissions: Permissions | None = None
    ) -> ActionGraph:
        return self.job.begin(profile, world)

    def conduct(self, runner: Runner, graph: ActionGraph) -> Verdict:
        session = cast(LocalClient, runner.link).session
        words = EnvFactory(self.job).instruction(graph)
        vectors = Vectors(session.assembly, named_in(graph))
        with ExitStack() as stack:
            for opcode, policy in self.policies.items():
                session.executor.set_policy(opcode, equipped(policy, session, vectors, words, stack))
            return self.job.conduct(runner, graph)


def commission_for(
    job: Job, options: Options, agent: PolicySource | None, learned: Mapping[str, PolicySource]
) -> Commission:
    if agent is None:
        return Delegation(job, load_policies(learned))
    if learned or options.driver:
        raise InputError(f"an agent does the whole task, in the simulator; drop --{'learned' if learned else 'driver'}")
    return Attempt(EnvFactory(job, options.disturb), policy_from(agent), options.time_limit)


def _play(learned: Learned, trial: Rollout, limit_s: float) -> None:
    """A policy that has finished holds still, while what it let go comes to rest."""

    def actions() -> Iterator[ArrayLike]:
        while (chunk := learned.ask({**trial.observe(), **learned.extras()})) is not None:
            yield from trial.vectors.chunk(chunk)
        yield from trial.confirming()

    learned.reset()
    for action in actions():
        trial.step(action)
        if trial.succeeded or trial.error or trial.time_s >= limit_s:
            return
