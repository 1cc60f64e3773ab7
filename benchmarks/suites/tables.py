"""Writes the tables of docs/benchmarks.md from files of results.

python -m benchmarks.suites.tables [FOLDER]

Each `<!-- table NAME -->` of the page is filled from FOLDER/NAME.jsonl, if that exists. NAME begins with its suite.
"""

import argparse
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.suites.libero_names import suite_of
from benchmarks.suites.outcome import Outcome, read_outcomes
from benchmarks.suites.suite_process import REPOSITORY

PAGE = REPOSITORY / "docs" / "benchmarks.md"
RESULTS = REPOSITORY / "runs" / "suites"
BLOCK = re.compile(r"(<!-- table (?P<name>[\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
FOLDER_IN_PATH = re.compile(r"(?<!\S)/\S+/")  # an episode's temporary one
COLUMNS = ("Succeeded", "At the end", "In time", "Claimed", "Disputed", "Median CPU")
LONGEST_CAUSE = 170  # characters


def summary_table(suite: str, outcomes: list[Outcome]) -> str:
    """The totals, and for LIBERO those of each of its suites."""
    parts = _grouped(outcomes, lambda outcome: suite_of(outcome.task)) if suite == "libero" else {}
    rows = [[name, *_counts(own)] for name, own in parts.items() if len(parts) > 1]
    tasks = _grouped(outcomes, lambda outcome: outcome.task).values()
    reliable = sum(10 * sum(outcome.at_any_step for outcome in own) >= 9 * len(own) for own in tasks)
    seeds = [outcome.seed for outcome in outcomes]
    span = f"{'Initial states' if suite == 'libero' else 'Seeds'} {min(seeds)} to {max(seeds)}."
    table = _markdown(["Tasks", *COLUMNS], [*rows, ["All", *_counts(outcomes)]])
    return f"{span} {reliable} of {len(tasks)} tasks succeeded in at least 9 episodes of 10.\n\n{table}"


def task_table(outcomes: list[Outcome]) -> str:
    """A row for each task and arm, with the commonest cause of its misses."""
    rows = [
        [own[0].task, own[0].robot, *_counts(own), _commonest_cause(own)]
        for own in _grouped(outcomes, lambda outcome: f"{outcome.task} {outcome.robot}").values()
    ]
    return _markdown(["Task", "Arm", *COLUMNS, "Commonest cause of a miss"], rows)


def filled(page: str, folder: Path) -> str:
    """The page, with each table that has results written anew."""

    def block(match: re.Match[str]) -> str:
        if not (outcomes := read_outcomes(folder / f"{match['name']}.jsonl")):
            return match[0]
        summary = summary_table(match["name"].partition("-")[0], outcomes)
        every = f"<details><summary>Every task</summary>\n\n{task_table(outcomes)}\n\n</details>"
        return f"{match[1]}{summary}\n\n{every}\n{match[3]}"

    return BLOCK.sub(block, page)


def _grouped(outcomes: list[Outcome], key: Callable[[Outcome], str]) -> dict[str, list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key(outcome)].append(outcome)
    return groups


def _counts(outcomes: list[Outcome]) -> list[str]:
    succeeded = sum(outcome.at_any_step for outcome in outcomes)
    share = f" ({succeeded / len(outcomes):.1%})" if len(outcomes) >= 50 else ""
    return [
        f"{succeeded} of {len(outcomes)}{share}",
        str(sum(outcome.at_any_step and outcome.at_end for outcome in outcomes)),
        str(sum(outcome.in_time for outcome in outcomes)),
        str(sum(outcome.claim == "succeeded" for outcome in outcomes)),
        str(sum(outcome.disputed for outcome in outcomes)),
        f"{statistics.median(outcome.cpu_s for outcome in outcomes):.1f} s",
    ]


def _commonest_cause(outcomes: list[Outcome]) -> str:
    """One message of the commonest kind. Messages of one kind differ only in their numbers."""
    causes = [outcome.cause or "The suite's check never held" for outcome in outcomes if not outcome.at_any_step]
    if not causes:
        return ""
    causes = [FOLDER_IN_PATH.sub("", cause) for cause in causes]
    kinds = [re.sub(r"-?[\d.]+", "", cause) for cause in causes]
    cause = causes[kinds.index(Counter(kinds).most_common(1)[0][0])]
    return cause if len(cause) <= LONGEST_CAUSE else f"{cause[:LONGEST_CAUSE].rpartition(' ')[0]} ..."


def _markdown(head: list[str], rows: Iterable[list[str]]) -> str:
    lines = [" | ".join(" ".join(cell.replace("|", "/").split()) for cell in row) for row in (head, *rows)]
    return "\n".join([f"| {lines[0]} |", f"|{'---|' * len(head)}", *(f"| {line} |" for line in lines[1:])])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=RESULTS)
    PAGE.write_text(filled(PAGE.read_text(), parser.parse_args().folder))
