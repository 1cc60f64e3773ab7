"""What `eisa collect` says of a dataset's wordings."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from eisa.cli.terminal import Line

if TYPE_CHECKING:
    from eisa.learning.datasets.wording_tally import WordingTally

MOST_LISTED = 10


def wording_lines(tally: "WordingTally") -> Iterator[Line]:
    """Where the episodes' wordings came from, and each listed one that was untrue or could not be checked."""
    sources = {"generated": tally.generated, "from your list": tally.listed, "the task's own": tally.instruction}
    counts = ", ".join(f"{count} {source}" for source, count in sources.items() if count)
    yield Line("wordings", f"{counts}; {tally.distinct} distinct")
    for each in tally.untrue[:MOST_LISTED]:
        yield Line(
            f"  {each.count} x untrue", f'"{each.text}" was passed over; seed {each.seed}: {each.reason}', "yellow"
        )
    for text in tally.unchecked[:MOST_LISTED]:
        yield Line("  unchecked", f'"{text}" could not be checked against the goals, and was stored on trust', "yellow")
    if more := len(tally.untrue[MOST_LISTED:]) + len(tally.unchecked[MOST_LISTED:]):
        yield Line("  and", f"{more} more, which --json lists", "yellow")
