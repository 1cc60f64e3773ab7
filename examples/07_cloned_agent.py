"""Clones whole pick_place episodes into a small network, and has the task's own goals score it.

    python examples/07_cloned_agent.py [EPISODES] [TRIALS]
    eisa run pick_place --agent examples/07_cloned_agent.py:Clone

It needs the `data` extra and scikit-learn, and writes into `runs/`.
"""

import pickle
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from scipy.spatial.transform import Rotation
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import eisa

NETWORK = Path("runs/clone.pickle")
FPS = 10
UNSEEN = 100_000
KEYS = ("observation.state", "observation.tool_pose", "observation.environment_state")
PREDICTED = 6
PLAYED = 3  # frames of a chunk


def features(state, tool, scene, before):
    """Where the plate and the cube are from the tool, and how the robot has just moved. A cube has four like sides."""
    turn = Rotation.from_quat(scene[:, 10:14]).inv() * Rotation.from_quat(tool[:, 3:7])
    heading = 4 * np.arctan2(*turn.as_matrix()[:, 1::-1, 0].T)
    plate = scene[:, :3] - tool[:, :3]
    cube = scene[:, 7:10] - tool[:, :3]
    close = np.tanh(np.hstack([plate, cube]) / 0.03)
    return np.column_stack([state, state - before, plate, cube, close, scene[:, 9], np.sin(heading), np.cos(heading)])


def train(folder):
    """The network gives a chunk of actions, as offsets from the state."""
    inputs = []
    chunks = []
    every_frame = pq.read_table(folder / "data", columns=[*KEYS, "action"])
    for episode in pq.read_table(folder / "meta/episodes").to_pylist():
        table = every_frame[episode["dataset_from_index"] : episode["dataset_to_index"]]
        state, tool, scene, actions = (np.stack(table[key].to_numpy()) for key in (*KEYS, "action"))
        frames = np.arange(len(state))
        inputs.append(features(state, tool, scene, state[np.maximum(frames - 1, 0)]))
        ahead = actions[np.minimum(frames[:, None] + np.arange(PREDICTED), frames[-1])]
        chunks.append((ahead - np.pad(state, ((0, 0), (0, 1)))[:, None]).reshape(len(state), -1))
    network = MLPRegressor(
        hidden_layer_sizes=(256, 256, 256), max_iter=400, n_iter_no_change=15, tol=1e-4, random_state=0
    )
    regressor = TransformedTargetRegressor(make_pipeline(StandardScaler(), network), transformer=StandardScaler())
    return regressor.fit(np.vstack(inputs), np.vstack(chunks))


class Clone:
    """It is asked at each frame, so that it sees how the robot moves, and predicts anew at every third."""

    fps = FPS

    def __init__(self):
        self.network = pickle.loads(NETWORK.read_bytes())

    def reset(self):
        self.before = None
        self.queue = []

    def __call__(self, observation):
        state, tool, scene = (observation[key][None] for key in KEYS)
        if not self.queue:
            offsets = self.network.predict(features(state, tool, scene, state if self.before is None else self.before))
            self.queue = list(offsets.reshape(PREDICTED, -1)[:PLAYED] + np.append(state, 0))
        self.before = state
        return self.queue.pop(0)


def main(episodes=200, trials=50):
    demonstrations = eisa.collect("pick_place", episodes=episodes, fps=FPS, vary=False, out="runs/clone-episodes")
    NETWORK.write_bytes(pickle.dumps(train(demonstrations.folder)))
    results = [eisa.run("pick_place", seed=UNSEEN + n, agent=Clone, time_limit=15) for n in range(trials)]
    for outcome, count in Counter(each.error.code if each.error else each.status for each in results).most_common():
        print(f"{outcome}: {count} of {trials}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
