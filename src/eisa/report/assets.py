"""The scripts and the style that a report shares with the live view."""

import base64
import hashlib
from pathlib import Path

STATIC = Path(__file__).parent / "static"
STAGE_SCRIPTS = ("math", "replay", "camera", "renderer", "dom", "occlusion", "finding", "overlay", "stage")


def static(name: str) -> str:
    """The text of a bundled script, style sheet or page."""
    return (STATIC / name).read_text(encoding="utf-8")


def stage_script(*more: str) -> tuple[str, str]:
    """The 3D stage followed by these sources, and the hash by which a content security policy allows just that."""
    script = "\n".join(['"use strict";', *(static(f"{name}.js") for name in STAGE_SCRIPTS), *more])
    return script, base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
