"""Collects REACH data, trains a small network on it, and lets that be the executor of REACH.

    python examples/06_learned_reach.py [EPISODES] [TRIALS]
    eisa run pick_place --learned REACH=examples/06_learned_reach.py:Reach

It needs the `data` extra and scikit-learn, and writes into `runs/`.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import eisa

NETWORK = Path("runs/reach.pickle")
FPS = 25
UNSEEN = 100_000
TURN_M = 0.2  # what a radian counts as
JOINT_SPEED = 0.8  # rad/s, on average over a chunk


def features(joints, tool, goal):
    """The posture and the direction of the goal; and how far that is. Poses are a position and a quaternion."""
    turn = Rotation.from_quat(goal[:, 3:7]) * Rotation.from_quat(tool[:, 3:7]).inv()
    error = np.hstack([goal[:, :3] - tool[:, :3], TURN_M * turn.as_rotvec()])
    distance = np.linalg.norm(error, axis=1, keepdims=True) + 1e-9
    return np.hstack([joints, error / distance, distance]), distance


def train(folder, pairs):
    """In hindsight any frame is a goal for any other. The network learns the joints' change per unit of distance."""
    table = pq.read_table(folder / "data")
    random = np.random.default_rng(0)
    states, tools = (np.stack(table[f"observation.{key}"].to_numpy()) for key in ("state", "tool_pose"))
    joints = states[:, :-1]
    starts = random.integers(len(states), size=pairs)
    spreads = np.exp(random.uniform(np.log(0.02), np.log(0.6), (pairs, 1)))
    ends = KDTree(joints).query(joints[starts] + spreads * random.normal(size=(pairs, joints.shape[1])))[1]
    inputs, distances = features(joints[starts], tools[starts], tools[ends])
    apart = distances[:, 0] > 0.005
    network = MLPRegressor(
        hidden_layer_sizes=(128, 128), batch_size=256, early_stopping=True, n_iter_no_change=4, random_state=0
    )
    return make_pipeline(StandardScaler(), network).fit(
        inputs[apart], ((joints[ends] - joints[starts]) / distances)[apart]
    )


class Reach:
    """Each chunk is a smooth move to where the network thinks the goal is. The next one mends what that missed."""

    fps = FPS

    def __init__(self):
        self.network = pickle.loads(NETWORK.read_bytes())

    def __call__(self, observation):
        joints = observation["observation.state"][:-1]
        goal = observation["observation.goal"]
        inputs, distance = features(joints[None], observation["observation.tool_pose"][None], goal[None])
        change = (self.network.predict(inputs) * distance)[0]
        frames = min(2 * FPS, 6 + round(FPS * np.abs(change).max() / JOINT_SPEED))
        shares = (1 - np.cos(np.linspace(0, np.pi, frames + 1)[1:, None])) / 2
        return np.hstack([joints + shares * change, np.tile([goal[7], 20], (frames, 1))])  # the jaws' gap and force


def main(episodes=100, trials=50):
    eisa.collect("pick_place", episodes=episodes, fps=FPS, out="runs/reach-episodes")
    reaches = eisa.cut("runs/reach-episodes", opcodes="REACH", out="runs/reaches")
    NETWORK.write_bytes(pickle.dumps(train(reaches.folder, pairs=8 * reaches.frames)))
    results = [eisa.run("pick_place", seed=UNSEEN + n, learned={"REACH": Reach}) for n in range(trials)]
    reached = sum(
        bool(result.instructions)
        and all(each.state == "SUCCEEDED" for each in result.instructions if each.opcode == "REACH")
        for result in results
    )
    print(f"every REACH met its goal in {reached} of {trials} episodes")
    print(f"the task succeeded in {sum(result.status == 'succeeded' for result in results)} of {trials}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
