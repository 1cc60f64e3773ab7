"""Draws the README's animation: one program on an arm, a wheeled robot, a quadruped and a humanoid.

Each film shows the physics record of a run that the oracle finds true. It is sped up so that all end together.

python -m benchmarks.animation docs/images/robots.gif
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import eisa
from eisa.api.task import scene_file
from eisa.bench.oracle.claims import Claims
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.hardware.sim.rgb_renderer import Renderer
from eisa.robots import load_robot
from eisa.scene import load_scene
from eisa.tasks import bundled_tasks

TASK, SEED = "pick_place", 0
FRAMES, FRAME_MS, PAUSE_MS, PIXELS = 72, 140, 1200, 220
CLOSE = {"position_m": [1.45, -0.95, 1.5], "look_at_m": [0.3, 0, 1.02]}
ACROSS = {"position_m": [0.9, 2.25, 1.95], "look_at_m": [0.25, -0.3, 0.68]}
BESIDE = {"position_m": [2.45, -1.5, 1.7], "look_at_m": [0.2, -0.55, 0.62]}
VIEWS = {"ur5e": CLOSE, "stretch": ACROSS, "spot": BESIDE, "g1": BESIDE}


def states_of(robot, folder):
    """Evenly spaced states of a run on this robot, and the simulated seconds between two."""
    result = eisa.run(TASK, robot=robot, seed=SEED, out=folder, save_physics=True)
    assert result.status == "succeeded", (robot, result.error)
    claims = Claims.of(bundled_tasks()[TASK].program)
    record = claims.record(folder)
    assert not claims.faults(record), (robot, claims.faults(record))
    steps = np.linspace(0, len(record.track) - 1, FRAMES).round().astype(int)
    return record.track[steps], steps[1] * record.model.opt.timestep


def film(robot, states, frame_s):
    """A labeled picture of each state."""
    view = CameraConfig(name="side", frame="world", pixels=(2 * PIXELS,) * 2, vertical_fov_rad=0.75, **VIEWS[robot])
    label = f"{robot}, {1000 * frame_s / FRAME_MS:.1f}x"
    with Renderer(load_scene(scene_file(TASK), SEED), load_robot(robot), [view]) as renderer:
        for qpos in states:
            picture = Image.fromarray(renderer.pictures(qpos, np.empty((0, 7)))[view.key]).reduce(2)
            ImageDraw.Draw(picture).text((8, 6), label, "black", font_size=14)
            yield np.array(picture)


def save(films, file):
    """Writes the films side by side, with one palette."""
    rows = [np.hstack(frames) for frames in zip(*films, strict=True)]
    palette = Image.fromarray(np.vstack(rows[::10])).quantize(96, Image.Quantize.FASTOCTREE)
    first, *rest = (Image.fromarray(row).quantize(palette=palette, dither=Image.Dither.NONE) for row in rows)
    first.save(
        file, save_all=True, append_images=rest, duration=[FRAME_MS] * len(rest) + [PAUSE_MS], loop=0, optimize=True
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        save([list(film(robot, *states_of(robot, Path(scratch, robot)))) for robot in VIEWS], sys.argv[1])
