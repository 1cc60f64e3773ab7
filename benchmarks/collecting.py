"""What collecting costs, and what it survives, with `pick_place` on `panda`.

python -m benchmarks.collecting [rate] [memory] [replay] [kills] [render]
"""

import json
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import eisa
from benchmarks.motion import measure
from eisa.learning.datasets import is_dataset
from eisa.learning.datasets.reader import Dataset


def start(folder, episodes):
    command = [sys.executable, "-c", "import eisa.cli; eisa.cli.main()", "collect", "pick_place", "--json"]
    return psutil.Popen([*command, f"--episodes={episodes}", f"--out={folder}"], stdout=subprocess.DEVNULL)


def contents(folder, pattern="*"):
    return {each.relative_to(folder): each.read_bytes() for each in folder.rglob(pattern) if each.is_file()}


def rate(folder):
    """Start-up included."""
    runs = [eisa.collect("pick_place", episodes=200, out=folder / str(count), workers=count) for count in (1, 2)]
    one, two = (each.added / each.seconds for each in runs)
    same = contents(runs[0].folder) == contents(runs[1].folder)
    print(
        f"episodes a second: {one:.2f} with one worker, {two:.2f} with two, {two / one:.2f} times; same bytes: {same}"
    )


def memory(folder):
    """Of the command and its workers together."""
    for episodes in (100, 1000):
        process, peak = start(folder / f"memory{episodes}", episodes), 0
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.1)
        attempts = len(Dataset(folder / f"memory{episodes}").attempts)
        print(f"peak memory at {episodes} episodes ({attempts} attempts): {peak / 2**20:.0f} MiB")


def replay(folder):
    """In each action space, with how fluent the same episodes are."""
    for actions in ("joint", "pose", "delta"):
        print(actions, measure("pick_place", folder / actions, episodes=200, fps=50, actions=actions))
        replayed = eisa.replay_dataset(folder / actions)
        print(f"{replayed.succeeded} of {replayed.episodes} replay to success, {replayed.exact} to the bit", flush=True)


def kills(folder):
    """Two kills in three come while episodes are being written, and the rest during start-up."""
    dice, killed, finished, lost = random.Random(0), folder / "killed", {}, 0
    for turn in range(20):
        process, before = start(killed, 10_000), len(Dataset(killed).attempts) if is_dataset(killed) else 0
        while turn % 3 and not (is_dataset(killed) and len(Dataset(killed).attempts) > before):
            time.sleep(0.02)
        time.sleep(dice.uniform(0, 0.5 if turn % 3 else 2.5))
        process.kill()
        process.wait()
        now = contents(killed / "data")
        lost += sum(now.get(name) != content for name, content in finished.items())
        told = json.loads(info.read_text())["total_episodes"] if (info := killed / "meta/info.json").exists() else 0
        lost += max(0, len(finished) - told)
        finished = dict(sorted(now.items())[:told])
    wanted = len(Dataset(killed).episodes) + 3
    for each in (killed, folder / "unharmed"):
        eisa.collect("pick_place", episodes=wanted, out=each)
    same = contents(killed) == contents(folder / "unharmed")
    print(f"20 kills over {wanted} episodes: {lost} lost; the same bytes as without them: {same}")


def render(folder):
    drawn = eisa.collect("pick_place", episodes=10, fps=30, cameras=["scene", "wrist"], out=folder / "video").rendered
    print(f"{drawn.pictures / drawn.seconds:.0f} pictures of 320x240 a second, by {drawn.renderer}")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (rate, replay, memory, kills, render)}
    with TemporaryDirectory() as name:
        for part in sys.argv[1:] or parts:
            parts[part](Path(name))
