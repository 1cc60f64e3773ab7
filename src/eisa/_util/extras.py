"""Imports that fail by how the package is installed or set up: its optional parts, and MuJoCo's OpenGL."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from eisa.isa.errors import Code, InputError


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Turns a missing module within the block into an `InputError` that says to install this extra."""
    try:
        yield
    except ModuleNotFoundError as missing:
        if not missing.name or missing.name.startswith("eisa"):
            raise
        cause = f"{missing.name} is not installed; in eisa's folder, run: pip install '.[{name}]'"
        raise InputError(cause, code=Code.FEATURE) from None


@contextmanager
def checked_gl_backend() -> Iterator[None]:
    """Explains a `MUJOCO_GL` that fails to load within the block. MuJoCo loads it on import, even with no rendering."""
    try:
        yield
    except Exception as fault:  # each backend fails in its own way
        modules = (str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_tb(fault.__traceback__))
        chose_backend = any(name.startswith("mujoco.") and name.endswith(".gl_context") for name in modules)
        if not chose_backend or not (backend := os.getenv("MUJOCO_GL")):
            raise
        cause = f"MUJOCO_GL is {backend!r}, and MuJoCo cannot load that: {fault!s:.200}"
        remedy = "unset it, or name a backend that is installed: egl, osmesa or glfw (on macOS, cgl or glfw)"
        raise InputError(f"{cause}; {remedy}", code=Code.FEATURE) from None
