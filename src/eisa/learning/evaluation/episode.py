"""One seed's episode, as a worker plays it."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from eisa.executor.predicates.relations import squeeze_n
from eisa.geometry.transform import Array
from eisa.isa.errors import Failure, InputError
from eisa.isa.parameters import Grasp
from eisa.isa.references import EntityRef
from eisa.learning.env_factory import EnvFactory
from eisa.learning.evaluation.job import EvalJob, loaded, seed_globally
from eisa.learning.evaluation.result import EpisodeResult, SubgoalTime
from eisa.learning.rollout import Rollout
from eisa.learning.success_tracker import SQUEEZED_N


class Played(NamedTuple):
    """An episode's result. A failure has its `actions` as rows, from which it can be played again."""

    result: EpisodeResult
    actions: Array | None = None


def play(job: EvalJob, seed: int) -> Played:
    """Plays the episode that `eisa collect` and Gymnasium make of this seed."""
    with loaded(job) as (env, agent, conditions), ExitStack() as stack:
        try:
            env = env.seeded(seed)
            rollout = stack.enter_context(closing(env.rollout(conditions.fps)))
            wording = env.narrator(rollout.session).wording.text
        except (Failure, InputError) as fault:
            return Played(EpisodeResult(seed=seed, status="skipped", error=fault.error))
        log = _Log(env, rollout)
        seed_globally(seed)
        error = agent.play(env, rollout, conditions.time_limit_s or env.time_limit_s, log.add)
    result = EpisodeResult(
        seed=seed,
        status="failed" if error else "succeeded",
        error=error,
        task=wording,
        sim_time_s=rollout.time_s,
        subgoals=tuple(log.subgoals()),
    )
    return Played(result, np.array(log.actions, float) if error else None)


class _Log:
    """An episode's actions, and when the jaws first closed on each object that the task's own plan would grasp."""

    def __init__(self, env: EnvFactory, rollout: Rollout) -> None:
        self.actions = list[ArrayLike]()
        self._rollout = rollout
        self._start_s = rollout.world.time_s
        grasps = (node.parameters for node in env.graph.nodes if isinstance(node.parameters, Grasp))
        self._grasped_s: dict[str, float | None] = {grasp.object.id: None for grasp in grasps}

    def add(self, action: ArrayLike) -> None:
        self.actions.append(action)
        world = self._rollout.world
        for name, time_s in self._grasped_s.items():
            if time_s is None and any(squeeze_n(world, name, hand) > SQUEEZED_N for hand in world.assembly.limbs):
                self._grasped_s[name] = self._rollout.time_s

    def subgoals(self) -> Iterator[SubgoalTime]:
        """The task's subgoals, with each grasp before the first that is about its object."""
        grasped_s = dict(self._grasped_s)
        claims = (subgoal.claim for subgoal in self._rollout.terms.milestones if subgoal.claim)
        for claim, score in zip(claims, self._rollout.tracker.scores(), strict=True):
            subject = next((entity.id for entity in claim.find(EntityRef)), "")
            if subject in grasped_s:
                yield SubgoalTime(label=f"grasp {subject}", met_s=grasped_s.pop(subject), required=False)
            met_s = None if score.met_s is None else round(score.met_s - self._start_s, 9)
            yield SubgoalTime(label=score.label, met_s=met_s)
