"""Draws the README's animation: one task on four robots, at twice its speed.

python -m benchmarks.animation docs/images/robots.gif
"""

import sys

import numpy as np
from PIL import Image, ImageDraw

from eisa.gym import TaskEnv
from eisa.robots import load_robot

FPS, ROBOTS = 5, ("panda", "ur5e", "xarm7", "so101")


def film(robot):
    size = load_robot(robot).body.working_area_m[0] ** 0.8
    view = {"position_m": [1.75 * size, 1.15 * size, 0.95 * size], "look_at_m": [0.55 * size, 0, 0.42 * size]}
    env = TaskEnv(
        "stack_three", robot=robot, fps=FPS, vary=False, cameras={"name": "side", "pixels": [440, 440], **view}
    )
    env.reset(seed=1)
    for segment in env.create_demo_segments():
        for action in segment.actions:
            picture = Image.fromarray(env.step(action)[0]["observation.images.side"]).reduce(2)
            ImageDraw.Draw(picture).text((8, 6), robot, "black", font_size=14)
            yield np.array(picture)
    assert env.bridge.verdict[0] == "succeeded"
    env.close()


if __name__ == "__main__":
    films = [list(film(robot)) for robot in ROBOTS]
    rows = [np.hstack([each[min(at, len(each) - 1)] for each in films]) for at in range(max(map(len, films)) + FPS)]
    palette = Image.fromarray(np.vstack(rows[::10])).quantize(96, Image.Quantize.FASTOCTREE)
    first, *rest = (Image.fromarray(row).quantize(palette=palette, dither=Image.Dither.NONE) for row in rows)
    first.save(sys.argv[1], save_all=True, append_images=rest, duration=500 // FPS, loop=0, optimize=True)
