"""Where a dataset's wordings came from, and which of the user's were untrue of an episode."""

from collections import Counter
from collections.abc import Sequence

from eisa.isa.base import Model
from eisa.learning.datasets.format import Attempt


class UntrueWording(Model):
    """A listed wording that was passed over in `count` episodes. The first had this `seed`, and this `reason`."""

    text: str
    count: int
    seed: int
    reason: str


class WordingTally(Model):
    """The `distinct` wordings of a dataset, and how many episodes have one from each source.

    `unchecked` are the listed ones that were stored although the command front end could not check them.
    """

    distinct: int
    generated: int
    listed: int
    instruction: int
    unchecked: tuple[str, ...]
    untrue: tuple[UntrueWording, ...]


def tally_wordings(attempts: Sequence[Attempt]) -> WordingTally:
    """The tally of these attempts' episodes."""
    episodes = [(attempt.seed, attempt.episode) for attempt in attempts if attempt.episode]
    sources = Counter(episode.source for _, episode in episodes)
    counts = Counter(text for _, episode in episodes for text in episode.passed_over)
    firsts = {text: (seed, why) for seed, episode in reversed(episodes) for text, why in episode.passed_over.items()}
    unchecked = (episode.task for _, episode in episodes if episode.source == "listed" and not episode.read_back)
    return WordingTally(
        distinct=len({episode.task for _, episode in episodes}),
        generated=sources["generated"],
        listed=sources["listed"],
        instruction=sources["instruction"],
        unchecked=tuple(dict.fromkeys(unchecked)),
        untrue=tuple(
            UntrueWording(text=text, count=count, seed=firsts[text][0], reason=firsts[text][1])
            for text, count in counts.most_common()
        ),
    )
