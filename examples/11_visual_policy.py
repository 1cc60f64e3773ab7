"""Trains a small network that sees only two cameras and its own joints, and scores it on seeds that it has not seen.

    python examples/11_visual_policy.py [EPISODES] [EPOCHS] [TRIALS]
    eisa eval pick_place --agent examples/11_visual_policy.py:Visual --episodes 100

It needs the `data` extra and torch, of which the CPU build will do, and writes into `runs/`.
"""

import sys
from pathlib import Path

import av
import numpy as np
import pyarrow.parquet as pq
import torch
from torch import nn

import eisa

DATASET = Path("runs/visual-episodes")
NETWORK = Path("runs/visual.pt")
FPS = 10
CAMERAS = ("scene", "wrist")
PIXELS = 96
SHIFT = 4  # pixels by which a training picture is moved at random
KEYPOINTS = 8
PREDICTED = 6
PLAYED = 2  # frames of a chunk
BATCH = 128
IDLE_M = 0.002  # a frame in which tool and jaws move less is skipped, or a clone would pause there for ever
WEIGHTS = torch.tensor([1.5, 1.5, 1.5, 0.3, 0.3, 0.9])  # of each component; the slight tilts are a matter of style


def convolution(inputs, outputs, size=3, stride=2):
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class Encoder(nn.Module):
    """From a picture to features, and to keypoints by a spatial softmax, which find a small thing on any background."""

    def __init__(self):
        super().__init__()
        self.patches = convolution(3, 32, 4, 4)
        self.heat = nn.Sequential(nn.Conv2d(32, KEYPOINTS, 1), nn.BatchNorm2d(KEYPOINTS))
        layers = (convolution(32, 48), convolution(48, 48, stride=1), convolution(48, 48))
        self.features = nn.Sequential(
            *layers, nn.Flatten(), nn.Linear(48 * (PIXELS // 16) ** 2, 128), nn.LayerNorm(128)
        )
        marks = torch.linspace(-2, 2, PIXELS // 4)
        self.register_buffer("places", torch.cartesian_prod(marks, marks))

    def forward(self, picture):
        patches = self.patches(picture)
        keypoints = (2 * self.heat(patches)).flatten(2).softmax(2) @ self.places
        return torch.cat([self.features(patches).relu(), keypoints.flatten(1)], 1)


class Network(nn.Module):
    """Gives a chunk: the tool's steps, scaled by their spread; the closure of the open hand; the logit of gripping."""

    def __init__(self, joints=8):
        super().__init__()
        self.eyes = nn.ModuleList(Encoder() for _ in CAMERAS)
        self.body = nn.Sequential(nn.Linear(joints, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU())
        self.head = nn.Sequential(
            nn.Linear((128 + 2 * KEYPOINTS) * len(CAMERAS) + 128, 512),
            nn.ReLU(),
            nn.Linear(512, 512),
            nn.ReLU(),
            nn.Linear(512, PREDICTED * 8),
        )
        self.register_buffer("state_mean", torch.zeros(joints))
        self.register_buffer("state_spread", torch.ones(joints))
        self.register_buffer("action_spread", torch.ones(6))

    def forward(self, pictures, state):
        seen = [eye(picture.permute(0, 3, 1, 2) / 127.5 - 1) for eye, picture in zip(self.eyes, pictures, strict=True)]
        felt = self.body((state - self.state_mean) / self.state_spread)
        return self.head(torch.cat([*seen, felt], 1)).unflatten(1, (PREDICTED, -1))


def read(folder):
    """Each frame's pictures, its state, and the actions from it on that are not idle."""
    table = pq.read_table(sorted(folder.glob("data/*/*.parquet")))
    state, actions = (torch.tensor(np.stack(table[key].to_numpy())) for key in ("observation.state", "action"))
    episodes = table["episode_index"].to_numpy()
    last = np.searchsorted(episodes, episodes, side="right") - 1
    shifts_m = actions[:, :3].norm(dim=1)
    closing_m = state[:, -1].diff(append=state[-1:, -1]).abs()
    moving = ((shifts_m > IDLE_M) | (closing_m > IDLE_M)).numpy()
    busy = np.flatnonzero(moving | (last == np.arange(len(last))))
    ahead = np.searchsorted(busy, np.arange(len(last)))[:, None] + np.arange(PREDICTED)
    ahead = np.minimum(busy[np.minimum(ahead, len(busy) - 1)], last[:, None])
    opened = actions[last, 6]
    chunks = torch.column_stack([actions[:, :6], opened, gripping(actions[:, 6], episodes)])[ahead]
    pictures = [frames_of(folder / "videos" / f"observation.images.{name}", len(state)) for name in CAMERAS]
    return pictures, state, chunks


def gripping(closures, episodes):
    """Whether the jaws are closed, or on their way to that. A clone of the gradual closure would copy its own gap."""
    grips = (closures > 0.99).tolist()
    rises = (closures.diff() > 0.01).tolist()
    for frame in reversed(range(1, len(grips) - 1)):
        grips[frame] |= grips[frame + 1] and rises[frame - 1] and episodes[frame - 1] == episodes[frame + 1]
    return torch.tensor(grips, dtype=torch.float32)


def frames_of(folder, count):
    """All frames of a camera, with a border for the random shift."""
    frames = np.empty((count, PIXELS + 2 * SHIFT, PIXELS + 2 * SHIFT, 3), np.uint8)
    decoded = (frame for file in sorted(folder.glob("*/*.mp4")) for frame in av.open(file).decode(video=0))
    for row, frame in zip(frames, decoded, strict=True):
        row[:] = np.pad(frame.to_ndarray(format="rgb24"), ((SHIFT, SHIFT), (SHIFT, SHIFT), (0, 0)), "edge")
    return torch.from_numpy(frames)


def augmented(frames, rows):
    """Those frames, each shifted and tinted at random."""
    corners = torch.randint(2 * SHIFT + 1, (len(rows), 2)).tolist()
    pairs = zip(rows.tolist(), corners, strict=True)
    pictures = torch.stack([frames[row, y : y + PIXELS, x : x + PIXELS] for row, (y, x) in pairs]).bfloat16()
    gains = torch.empty(len(rows), 1, 1).uniform_(0.7, 1.3) * torch.empty(len(rows), 1, 3).uniform_(0.88, 1.12)
    return (pictures.flatten(2) * gains.repeat(1, 1, PIXELS).bfloat16()).view_as(pictures)


def train(folder, epochs):
    """Behavior cloning with an L1 loss, in bfloat16."""
    torch.manual_seed(0)
    pictures, state, chunks = read(folder)
    network = Network().to(memory_format=torch.channels_last)
    network.state_mean = state.mean(0)
    network.state_spread = state.std(0)
    network.action_spread = chunks[:, 0, :6].std(0)
    batches = len(state) // BATCH
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, total_steps=epochs * batches, pct_start=0.05)
    for epoch in range(epochs):
        total = 0
        for rows in torch.randperm(len(state))[: batches * BATCH].view(batches, BATCH):
            with torch.autocast("cpu", torch.bfloat16):
                predicted = network([augmented(frames, rows) for frames in pictures], state[rows])
            steps, opened, logits = predicted.float().split([6, 1, 1], 2)
            misses = (steps - chunks[rows, :, :6] / network.action_spread).abs() * WEIGHTS
            loss = misses.mean() + 0.5 * (opened - chunks[rows, :, 6:7]).abs().mean()
            loss += 0.5 * nn.functional.binary_cross_entropy_with_logits(logits, chunks[rows, :, 7:])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch + 1}: loss {total / batches:.3f}", flush=True)
    return network


class Visual:
    """The trained policy. Of an observation it reads the pictures and `observation.state`, and nothing else."""

    fps = FPS
    actions = "delta"
    cameras = tuple(f"{name}:{PIXELS}x{PIXELS}" for name in CAMERAS)

    def __init__(self):
        self.network = Network().eval()
        self.network.load_state_dict(torch.load(NETWORK))

    @torch.no_grad()
    def __call__(self, observation):
        pictures = [torch.tensor(observation[f"observation.images.{name}"])[None] for name in CAMERAS]
        chunk = self.network(pictures, torch.tensor(observation["observation.state"])[None])[0]
        steps, opened, logits = chunk[:PLAYED].split([6, 1, 1], 1)
        return torch.cat([steps * self.network.action_spread, torch.where(logits > 0, 1, opened)], 1).numpy()


def main(episodes=700, epochs=22, trials=100):
    eisa.collect(
        "pick_place", episodes=episodes, fps=FPS, actions="delta", noise=1, cameras=Visual.cameras, out=DATASET
    )
    torch.save(train(DATASET, epochs).state_dict(), NETWORK)
    score = eisa.evaluate("pick_place", agent=f"{__file__}:Visual", episodes=trials, time_limit=15)
    print(f"{score.successes} of {score.episodes} unseen seeds")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
