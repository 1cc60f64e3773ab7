"""The planner in the blocks world, judged by a simulator and an exhaustive search of this file's own.

python -m benchmarks.blocks [FOLDER with planbench.jsonl]
"""

import random
import statistics
import sys
import time
from itertools import pairwise
from pathlib import Path

from benchmarks.commands import rows_of
from benchmarks.worlds import World
from eisa.compiler.task_planner.constraints import PlanningConstraints
from eisa.compiler.task_planner.planner import plan
from eisa.scene_graph.goals import GoalPredicate, Intent

TABLE = "table"


def moves_for(start, goal):
    """`start` and `goal` give what each block is on. Returns the planner's moves, and the seconds that it took."""
    world, side = World().table(size=(1.4, 1.4), at=(0.9, 0)), max(3, int(len(start) ** 0.5) + 1)
    pending, towers = dict(start), 0
    while pending:
        name = next(name for name, below in pending.items() if below not in pending)
        below = pending.pop(name)
        world.solid(
            name,
            (0.35 + 0.15 * (towers // side), 0.15 * (towers % side - side / 2), 0)
            if below == TABLE
            else world.top(below),
        )
        towers += below == TABLE
    began_s = time.process_time()
    script = plan(
        Intent((tuple(GoalPredicate("on", *each) for each in goal.items()),)), world.layout(), PlanningConstraints()
    )
    return [(each.subject, each.target) for each in script.entries if each.target], time.process_time() - began_s


def legal(state):
    clear = state.keys() - set(state.values())
    return [(name, onto) for name in clear for onto in (*clear, TABLE) if onto != name]


def is_valid(start, goal, moves):
    state = dict(start)
    for name, onto in moves:
        if (name, onto) not in legal(state):
            return False
        state[name] = onto
    return goal.items() <= state.items()


def fewest(start, goal):
    states, seen, count = [start], set(), 0
    while not any(goal.items() <= state.items() for state in states):
        after = {tuple(sorted((state | {name: onto}).items())) for state in states for name, onto in legal(state)}
        states, seen, count = [dict(each) for each in after - seen], seen | after, count + 1
    return count


def random_towers(count, dice):
    names = dice.sample([f"b{index}" for index in range(count)], count)
    return {name: TABLE if dice.random() < 0.2 else below for below, name in pairwise([TABLE, *names])}


def main():
    ratios, invalid = [], 0
    for row in rows_of(Path(sys.argv[1]), "planbench") if sys.argv[1:] else ():
        start, goal = (
            {each[1]: [*each, TABLE][2] for each in row[key] if each[0] in ("on", "ontable")}
            for key in ("init", "goal")
        )
        moves, _ = moves_for(start, goal)
        invalid += not is_valid(start, goal, moves)
        ratios.append(len(moves) / least if (least := fewest(start, goal)) else 1 + len(moves))
    if ratios:
        print(
            f"{len(ratios) - invalid} of {len(ratios)} valid,",
            f"at {statistics.mean(ratios):.3f} times the optimum; at most {max(ratios):.2f}",
        )
    cases = [[random_towers(50, random.Random(2 * seed + end)) for end in range(2)] for seed in range(20)]
    plans = [moves_for(*case) for case in cases]
    valid, seconds = (
        sum(is_valid(*case, moves) for case, (moves, _) in zip(cases, plans, strict=True)),
        [each for _, each in plans],
    )
    print(
        f"50 blocks: {valid} of {len(cases)} valid, in {statistics.median(seconds):.2f} s; at most {max(seconds):.2f} s"
    )


if __name__ == "__main__":
    main()
