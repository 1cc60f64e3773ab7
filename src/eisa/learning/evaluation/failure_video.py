"""The video of a failed episode: a view of the scene, beside what the policy saw."""

import math
from collections.abc import Mapping
from contextlib import ExitStack, closing
from functools import partial

import numpy as np
from PIL import Image

from eisa._util.process_pool import Pool, in_order
from eisa.api.out_folder import OutFolder
from eisa.geometry.transform import Array
from eisa.hardware.sim.rgb_camera import SCENE, CameraConfig
from eisa.hardware.sim.rgb_renderer import Picture, viewable
from eisa.isa.errors import InputError
from eisa.learning.datasets import Progress
from eisa.learning.datasets.video import VideoEncoder
from eisa.learning.driver_cameras import driver_pictures
from eisa.learning.evaluation.job import EvalJob, loaded
from eisa.learning.live_cameras import LiveCameras

VIEW = CameraConfig(name=SCENE, pixels=(320, 240))
MOST_FPS = 10  # in software, pictures cost more than all else


def write_videos(
    job: EvalJob, actions: Mapping[int, Array], folder: OutFolder, pool: Pool, on_progress: Progress | None
) -> dict[int, str]:
    """Writes the video of each seed's `actions`, and gives their names by seed."""
    names = {}
    for done, ((seed, _), video) in enumerate(in_order(pool, partial(_video, job), actions.items()), 1):
        if video:
            names[seed] = f"videos/seed-{seed}.mp4"
            folder.write(names[seed], video)
        if on_progress:
            on_progress("rendering", done, len(actions))
    return names


def _video(job: EvalJob, episode: tuple[int, Array]) -> bytes:
    """Applies a seed's actions again, with no policy, and gives the MP4 file. It ends with the robot at rest.

    It is empty over a driver that has no camera `scene`, or whose robot is real and so is not to fail twice.
    """
    seed, actions = episode
    with loaded(job) as (env, agent, conditions), ExitStack() as stack:
        if not env.driver_info.simulated:
            return b""
        env = env.seeded(seed)
        rollout = stack.enter_context(closing(env.rollout(conditions.fps)))
        try:
            driver_pictures(rollout.session, [VIEW] if env.workcell.driver else [])
        except InputError:
            return b""
        every = math.ceil(conditions.fps / MOST_FPS)
        with LiveCameras(env, rollout.session, [VIEW]) as view, LiveCameras(env, rollout.session, agent.cameras) as own:

            def frame() -> Picture:
                seen = own.pictures()
                pictures = [viewable(seen[camera.key], camera.modality) for camera in conditions.cameras]
                return np.hstack([view.pictures()[VIEW.key], *map(_as_tall_as_the_view, pictures)])

            first = frame()
            video = VideoEncoder((first.shape[1], first.shape[0]), round(conditions.fps / every))
            video.add(first)
            for count, action in enumerate(actions, 1):
                rollout.step(action)
                if count % every == 0:
                    video.add(frame())
            rollout.stop()
            video.add(frame())
    return video.finish()


def _as_tall_as_the_view(picture: Picture) -> Picture:
    """The picture scaled without smoothing, so that its pixels show, and to an even width, as a video needs."""
    height = VIEW.pixels[1]
    width = 2 * math.ceil(picture.shape[1] * height / picture.shape[0] / 2)
    return np.asarray(Image.fromarray(picture).resize((width, height), Image.Resampling.NEAREST))
