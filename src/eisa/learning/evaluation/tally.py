"""Gathers an evaluation's episodes from the workers."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from itertools import chain, count, islice, zip_longest

from eisa._util.process_pool import MAX_ATTEMPTS, Pool, in_order
from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Error, Failure
from eisa.learning.datasets import Progress
from eisa.learning.evaluation.episode import Played, play
from eisa.learning.evaluation.job import EvalJob
from eisa.learning.evaluation.result import EpisodeResult

PATIENCE = 20  # seeds in a row that may be skipped
DIED = Error(code=str(Code.INTERNAL), message=f"each of the {MAX_ATTEMPTS} workers that played this seed died")


class Tally:
    """The `results` so far, in the order of their seeds, with the actions of the failures that may get a video."""

    def __init__(self, wanted: int, most_videos: int) -> None:
        self.results = list[EpisodeResult]()
        self.scored = 0
        self._wanted = wanted
        self._most_videos = most_videos
        self._failures = defaultdict[object, list[tuple[int, Array]]](list)  # by cause

    def gather(self, job: EvalJob, first_seed: int, pool: Pool, on_progress: Progress | None) -> Error | None:
        """Plays seeds until enough are scored. Returns why it gave up, or raises `Failure` if none could be set up.

        A seed that kills its workers is a failure, since the policy may be the cause.
        """
        seeds = (seed % 2**32 for seed in count(first_seed))
        skipped = 0
        for seed, played in in_order(pool, partial(play, job), seeds, lambda: self._wanted - self.scored):
            result, actions = played or Played(EpisodeResult(seed=seed, status="failed", error=DIED))
            self.results.append(result)
            if actions is not None and len(alike := self._failures[result.cause]) < self._most_videos:
                alike.append((seed, actions))
            skipped = skipped + 1 if result.status == "skipped" else 0
            self.scored += not skipped
            if on_progress:
                on_progress("evaluating", self.scored, self._wanted)
            if skipped == PATIENCE and (error := result.error):
                cause = f"{PATIENCE} seeds in a row could not be set up; seed {seed}: {error.message}"
                if not self.scored:
                    raise Failure(error.code, cause)
                return Error(code=error.code, message=cause)
        return None

    def failures_to_show(self) -> dict[int, Array]:
        """Actions by seed: of the first failure of each cause, then of the second of each, and so on."""
        in_turn = chain.from_iterable(zip_longest(*self._failures.values()))
        return dict(islice(filter(None, in_turn), self._most_videos))

    def note_videos(self, names: Mapping[int, str]) -> None:
        """Gives these seeds' results their videos."""
        self.results = [result.model_copy(update={"video": names.get(result.seed)}) for result in self.results]
