"""A language model's goals for the sentences of `benchmarks.sentences`, against those that the grammar gives.

python -m benchmarks.model NAME URL
"""

import sys
import time
from collections import Counter

import eisa
from benchmarks.sentences import CASES

if __name__ == "__main__":
    counts, began_s = Counter(), time.monotonic()
    for scene, robot, sentence, _ in CASES:
        given = {"scene": scene, "robot": robot, "dry_run": True}
        wanted, result = (
            eisa.do(sentence, **given).goals,
            eisa.do(sentence, **given, model=sys.argv[1], endpoint=sys.argv[2]),
        )
        verdict = "refused" if result.error else "right" if sorted(result.goals) == sorted(wanted) else "wrong"
        counts[verdict] += 1
        print(verdict, sentence, result.error.message if result.error else result.goals, sep=" | ", flush=True)
    print(dict(counts), f"in {(time.monotonic() - began_s) / len(CASES):.0f} s a command")
