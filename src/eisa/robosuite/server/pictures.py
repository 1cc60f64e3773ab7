"""Pictures from an environment's cameras, drawn by robosuite's own renderer."""

from __future__ import annotations

import importlib
from typing import Any

from eisa.robosuite.server.requests import UnsupportedError

ALIASES = {"scene": "agentview", "wrist": "eye_in_hand"}  # eisa's default cameras, and how robosuite's names end


def draw(env: Any, camera: str, width: int, height: int) -> Any:
    """A camera's RGB rows, top first. The renderer is made on first use, since most runs need none."""
    sim = env.sim
    model = sim.model._model
    names = [model.camera(index).name for index in range(model.ncam)]
    if camera not in names and camera in ALIASES:
        camera = next((name for name in names if name.endswith(ALIASES[camera])), camera)
    if camera not in names:
        raise UnsupportedError(f"it has no camera {camera!r}; it has {', '.join(names)}")
    if sim._render_context_offscreen is None:
        guess = sim.data._data.qacc_warmstart.copy()  # or pictures would change the physics, if only in the last bits
        bindings = importlib.import_module("robosuite.utils.binding_utils")
        context = bindings.MjRenderContextOffscreen(sim, device_id=env.render_gpu_device_id)
        context.vopt.geomgroup[:2] = env.render_collision_mesh, env.render_visual_mesh
        sim.data._data.qacc_warmstart[:] = guess
    return sim.render(camera_name=camera, width=width, height=height)[::-1]
