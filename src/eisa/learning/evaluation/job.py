"""What a worker needs to score a policy. It loads the task and the policy itself, once for each evaluation."""

import os
import pickle
import random
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

import numpy as np

from eisa.api.config import RunConfig
from eisa.api.task import TaskSource
from eisa.api.trace_start import VERSIONS
from eisa.isa.errors import Code, Error, Failure, InputError
from eisa.learning.agent import Agent
from eisa.learning.datasets.demonstration import recipe_of
from eisa.learning.env_factory import EnvFactory
from eisa.learning.evaluation.result import Conditions
from eisa.learning.lerobot.interface import Interface
from eisa.learning.policy_loader import load_agent


@dataclass(frozen=True)
class EvalJob:
    """An evaluation. `agent` is a pickled policy or its name, and relative paths start from `folder`.

    Once the `conditions` are known, a worker that finds others refuses the job.
    """

    id: UUID
    task: TaskSource = field(compare=False)
    options: RunConfig = field(compare=False)
    vary: bool = field(compare=False)
    agent: bytes = field(compare=False)
    given: Interface = field(compare=False)
    folder: Path = field(compare=False)
    conditions: Conditions | None = field(compare=False, default=None)


class Loaded(NamedTuple):
    """A job's task and policy, in a worker."""

    env: EnvFactory
    agent: Agent
    conditions: Conditions


def describe(job: EvalJob) -> Conditions | Error:
    """Loads a job, and gives its conditions, or why the robot cannot do the task at all."""
    try:
        with loaded(job) as found:
            return found.conditions
    except Failure as failure:
        return failure.error


@contextmanager
def loaded(job: EvalJob) -> Iterator[Loaded]:
    """The job's task and policy, with the command's working folder as this worker's, if it has that folder."""
    with chdir(job.folder if os.path.isdir(job.folder) else os.curdir):  # noqa: PTH112 (never raises)
        found = _load(job)
        if job.conditions and job.conditions != found.conditions:
            key = next(key for key, value in job.conditions if value != getattr(found.conditions, key))
            raise InputError(f"the workers differ in {key}; give each the same files and versions", code=Code.FILE)
        yield found


def seed_globally(seed: int) -> None:
    """Seeds the random numbers that a policy may draw: Python's, NumPy's and, if it is in use, torch's."""
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)  # each core has a worker, and a sum's rounding follows the number of threads
        torch.manual_seed(seed)


@lru_cache(maxsize=1)
def _load(job: EvalJob) -> Loaded:
    seed_globally(0)
    env = EnvFactory.load(job.task, job.options, vary=job.vary)
    agent = load_agent(pickle.loads(job.agent), env, job.given)
    env = replace(env, actions=agent.actions)
    env.check_enforceable()
    env.check_judgeable()
    assert env.spec  # a task with no goal is bad input
    recipe = recipe_of(env, job.options, env.frame_rate(agent.fps), keep_failures=False)
    conditions = Conditions(
        task=recipe.task,
        robot=recipe.robot,
        fps=recipe.fps,
        actions=recipe.actions,
        cameras=env.aimed(agent.cameras),
        time_limit_s=job.options.time_limit,
        vary=recipe.vary,
        fixed_layout=env.layout.has_fixed_layout(),
        randomize=recipe.randomize,
        wordings=recipe.wordings,
        viewpoint=recipe.viewpoint,
        max_speed=recipe.max_speed,
        disturb=recipe.disturb,
        perception=recipe.perception,
        driver=recipe.driver,
        digests={key.removesuffix("_digest"): value for key, value in recipe if key.endswith("_digest") and value},
        versions=VERSIONS,
    )
    return Loaded(env, agent, conditions)
