"""The live 3D view: the report's renderer, fed the latest poses."""

from collections.abc import Callable
from pathlib import Path
from string import Template
from typing import Any
from uuid import uuid4

import mujoco
from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse, JSONResponse

from eisa.hardware.protocol import Observation
from eisa.model import Assembly
from eisa.model.assembly import moving_bodies
from eisa.report.assets import stage_script, static
from eisa.report.replay import body_poses, pose_bodies, replay_data
from eisa.report.state_log import StateLog, frame_of

VIEW_PATH = "/view"
STATIC = Path(__file__).parent / "static"


class View:
    """The live view of what the executor observes. The page itself holds no data: it asks for the token."""

    def __init__(self, assembly: Assembly, observe: Callable[[], Observation]) -> None:
        self._assembly = assembly
        self._observe = observe
        self._data = mujoco.MjData(assembly.model)
        title = f"{assembly.robot.id} in {assembly.manifest.scene_id}"
        self._latest = frame_of(assembly, observe())
        still = StateLog.of(0, 1, [self._latest], [])
        self._id = uuid4().hex  # by which a page that was left open knows that its scene is another server's
        self._scene = JSONResponse({"view_id": self._id, "title": title, **replay_data(assembly, still)}).body

    def routes(self) -> APIRouter:
        """The routes of the page, its scene and its latest frame."""
        routes = APIRouter()
        page, policy = _page()

        @routes.get(VIEW_PATH)
        async def shell() -> Response:
            return HTMLResponse(page, headers={"Content-Security-Policy": policy})

        @routes.get("/v1/eisa/view/scene")
        async def scene() -> Response:
            return Response(self._scene, media_type="application/json", headers={"Cache-Control": "no-store"})

        @routes.get("/v1/eisa/view/frame")
        async def frame() -> Response:
            return JSONResponse(self._frame(), headers={"Cache-Control": "no-store"})

        return routes

    def _frame(self) -> dict[str, Any]:
        """The latest poses, in the layout of one frame of a replay."""
        model = self._assembly.model
        data = self._data
        seen = self._observe()
        self._latest = frame_of(self._assembly, seen, self._latest)
        pose_bodies(model, data, *self._latest)
        poses = body_poses(data, moving_bodies(model))
        tools = data.site_xpos[[limb.site for limb in self._assembly.planned_limbs.values()]]
        return {
            "view_id": self._id,
            "time_s": seen.time_s,
            "poses": poses.round(5).ravel().tolist(),
            "tools": tools.round(5).ravel().tolist(),
        }


def _page() -> tuple[str, str]:
    """The page, and the content security policy by which only its own script runs, and talks only to this server."""
    script, digest = stage_script((STATIC / "live.js").read_text("utf-8"))
    style = static("report.css")
    policy = (
        f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; "
        "connect-src 'self'; form-action 'none'; frame-ancestors 'none'"
    )
    return Template((STATIC / "live.html").read_text("utf-8")).substitute(style=style, script=script), policy
