"""What `eisa.evaluate` returns, and what `eval.json` holds."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from scipy.stats import binomtest

from eisa.api.command_result import CommandResult
from eisa.api.config import Perception
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.isa.action_space import ActionSpace
from eisa.isa.base import Model
from eisa.isa.errors import Error
from eisa.learning.language.wording_list import Wordings
from eisa.scene_graph.graph import Viewpoint


class Conditions(Model):
    """All that the episodes of an evaluation have in common. Without a `time_limit_s`, each has the task's default.

    `digests` are of the robot, the scene, the program, and any folders of textures and distractors.
    With a `fixed_layout`, the objects start in the same places in every episode.
    """

    task: str
    robot: str
    fps: int
    actions: ActionSpace
    cameras: tuple[CameraConfig, ...]
    time_limit_s: float | None
    vary: bool
    fixed_layout: bool
    randomize: tuple[str, ...]
    wordings: Wordings
    viewpoint: Viewpoint
    max_speed: float | None
    disturb: tuple[str, ...]
    perception: Perception
    driver: str | None = None
    digests: dict[str, str]
    versions: dict[str, str]


class SubgoalTime(Model):
    """A subgoal of one episode. `met_s` is when it was met, from the episode's start, if it was.

    One that is not `required`, a grasp, only shows how far the episode came.
    """

    label: str
    met_s: float | None
    required: bool = True


class EpisodeResult(Model):
    """One seed's outcome. A seed is `skipped` if its scene could not be set up, so that the policy never acted.

    `task` is the wording that the policy was given, and `video` a path within the output folder.
    """

    seed: int
    status: Literal["succeeded", "failed", "skipped"]
    error: Error | None = None
    task: str | None = None
    sim_time_s: float = 0.0
    subgoals: tuple[SubgoalTime, ...] = ()
    video: str | None = None

    @property
    def cause(self) -> tuple[str, str | None] | None:
        """Its error's code, and the first subgoal that it did not meet."""
        unmet = next((subgoal.label for subgoal in self.subgoals if subgoal.met_s is None), None)
        return (self.error.code, unmet) if self.error else None


class SubgoalRate(Model):
    """In how many episodes a subgoal was met, and their share of all that were scored."""

    label: str
    met: int
    rate: float


class FailureCause(Model):
    """An error code that ended episodes short of a `subgoal`. `example` is the message of the first, of this `seed`."""

    code: str
    subgoal: str | None
    count: int
    seed: int
    example: str


class Evaluated(CommandResult):
    """A policy's score. `interval` is the 95% Wilson score interval of `rate`, which is `successes` over `episodes`.

    `results` has each seed, also the `skipped` ones, which count for nothing. An `incomplete` evaluation has fewer
    episodes than were asked for, and its `error` says why.
    """

    format_version: Literal[1] = 1
    status: Literal["scored", "incomplete"]
    error: Error | None
    agent: str
    conditions: Conditions
    episodes: int
    successes: int
    rate: float
    interval: tuple[float, float]
    skipped: int
    subgoals: tuple[SubgoalRate, ...]
    causes: tuple[FailureCause, ...]
    results: tuple[EpisodeResult, ...]
    seconds: float


def summarize(
    agent: str, conditions: Conditions, results: Sequence[EpisodeResult], error: Error | None, seconds: float
) -> Evaluated:
    """The score of these results, of which at least one was not skipped."""
    scored = [result for result in results if result.status != "skipped"]
    successes = sum(result.status == "succeeded" for result in scored)
    low, high = binomtest(successes, len(scored)).proportion_ci(method="wilson")
    return Evaluated(
        status="incomplete" if error else "scored",
        error=error,
        agent=agent,
        conditions=conditions,
        episodes=len(scored),
        successes=successes,
        rate=successes / len(scored),
        interval=(float(low), float(high)),
        skipped=len(results) - len(scored),
        subgoals=_subgoal_rates(scored),
        causes=_causes(scored),
        results=tuple(results),
        seconds=seconds,
    )


def _subgoal_rates(scored: Sequence[EpisodeResult]) -> tuple[SubgoalRate, ...]:
    """Subgoals go by their label, and by how often it came before, since a task may ask for one thing twice."""
    met = Counter[tuple[str, int]]()
    for result in scored:
        before = Counter[str]()
        for subgoal in result.subgoals:
            met[subgoal.label, before[subgoal.label]] += subgoal.met_s is not None
            before[subgoal.label] += 1
    return tuple(SubgoalRate(label=label, met=count, rate=count / len(scored)) for (label, _), count in met.items())


def _causes(scored: Sequence[EpisodeResult]) -> tuple[FailureCause, ...]:
    """The commonest first."""
    counts = Counter(result.cause for result in scored if result.cause)
    firsts = {each.cause: (each.seed, each.error.message) for each in reversed(scored) if each.error}
    return tuple(
        FailureCause(code=cause[0], subgoal=cause[1], count=count, seed=firsts[cause][0], example=firsts[cause][1])
        for cause, count in counts.most_common()
    )
