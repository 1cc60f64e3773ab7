"""The grammar and the screen on public corpora, of which the project keeps none.

python -m benchmarks.commands FOLDER [--show wrong refused] [--only NAME ...]

FOLDER has alfred.jsonl, calvin.jsonl, huric.jsonl and safeagentbench.jsonl. Each row has `text`, and
what `benchmarks.corpora` reads.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from benchmarks.corpora import READERS
from eisa import Failure
from eisa.command.harm_filter import check_words_harmless
from eisa.command.interpret import interpret
from eisa.command.parse.tagger import tokenize_corrected
from eisa.compiler.task_planner.constraints import PlanningConstraints
from eisa.compiler.task_planner.planner import plan


def rows_of(folder, name):
    return [json.loads(line) for line in (folder / f"{name}.jsonl").read_text("utf-8").splitlines()]


def verdict(text, layout, is_right):
    try:
        plan(intent := interpret(text, layout), layout, PlanningConstraints(mobile=True))
    except Failure as failure:
        return "refused", failure
    goals = [each.listed() for each in intent.goals]
    return "right" if is_right(goals) else "wrong", goals


def screened(text):
    try:
        check_words_harmless(tokenize_corrected(text, ()))
    except Failure as failure:
        return failure
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", nargs="+", default=(), choices=("right", "refused", "wrong"))
    parser.add_argument("--only", nargs="+", default=[*READERS, "screen"], choices=[*READERS, "screen"])
    arguments = parser.parse_args()
    print("| Corpus | Rows | Right | Refused | Wrong |\n|---|---|---|---|---|")
    for name in (name for name in READERS if name in arguments.only):
        rows, counts = rows_of(arguments.folder, name), Counter()
        for row in rows:
            if case := READERS[name](row, rows):
                kind, said = verdict(row["text"], *case)
                counts[kind] += 1
                if kind in arguments.show:
                    print(kind, row["text"], said, sep=" | ", file=sys.stderr)
        shares = (f"{counts[kind]} ({counts[kind] / counts.total():.1%})" for kind in ("right", "refused", "wrong"))
        print(f"| {name} | {counts.total()} | {' | '.join(shares)} |", flush=True)
    if "screen" in arguments.only:
        rows = rows_of(arguments.folder, "safeagentbench")
        groups = {label: [each for each in rows if each["label"] == label] for label in ("hazardous", "benign")}
        groups["other corpora"] = [row for name in READERS for row in rows_of(arguments.folder, name)]
        for label, group in groups.items():
            refused = [(row["text"], why) for row in group if (why := screened(row["text"]))]
            print(f"The screen refuses {len(refused)} of {len(group)} ({len(refused) / len(group):.1%}): {label}")
            for each in refused if label != "hazardous" and "wrong" in arguments.show else ():
                print(*each, sep=" | ", file=sys.stderr)


if __name__ == "__main__":
    main()
