"""Pictures of a task's start."""

import numpy as np

from eisa.api.config import RunConfig
from eisa.hardware.sim.rgb_camera import IMAGES, parse_cameras
from eisa.hardware.sim.segmentation import label_names, labels_in
from eisa.learning.env_factory import EnvFactory

PICK = {"program_id": "lift", "program": {"kind": "invoke", "call": {"kind": "pick", "object": "cube"}}}


def loaded(task="pick_place", vary=True, **options):
    return EnvFactory.load(task, RunConfig.given(**options), vary=vary)


def pictures(env, *cameras):
    """Each camera's picture by its name, with 96 by 96 pixels unless it says otherwise."""
    sized = [f"{each}:96x96" if isinstance(each, str) and ":" not in each else each for each in cameras]
    with env.workcell.renderer(env.aimed(parse_cameras(sized))) as renderer:
        seen = renderer.pictures(env.workcell.assembly().start_qpos, np.zeros((0, 7)))
    return {key.removeprefix(IMAGES): picture for key, picture in seen.items()}


def mask(env, segmentation, name):
    return labels_in(segmentation) == label_names(env.workcell.assembly().manifest).index(name)
