"""The OpenGL context. A thread keeps one, since a new one would compile its shaders again in each episode."""

import atexit
import os
import sys
import threading
from importlib import import_module
from typing import Any, NamedTuple

import mujoco

from eisa.isa.errors import Code, InputError

SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software")
_own = threading.local()


class OpenGL(NamedTuple):
    """A context, and OpenGL's name for what draws in it."""

    context: Any
    renderer: str

    @property
    def is_software(self) -> bool:
        """Whether it draws on the CPU."""
        return any(word in self.renderer.lower() for word in SOFTWARE)


def open_gl() -> OpenGL:
    """This thread's context, made current. Unless MUJOCO_GL is set, Linux uses EGL, which needs no screen."""
    if getattr(_own, "process", None) != os.getpid():
        _own.gl = _start()
        _own.process = os.getpid()
    gl: OpenGL = _own.gl
    gl.context.make_current()
    return gl


def _start() -> OpenGL:
    try:
        backend = import_module("mujoco.egl") if sys.platform == "linux" and not os.getenv("MUJOCO_GL") else mujoco
        context = backend.GLContext(32, 32)  # pictures go to buffers of their own
        context.make_current()
        gl = import_module("OpenGL.GL")
        renderer = gl.glGetString(gl.GL_RENDERER).decode()
    except Exception as fault:  # each backend fails in its own way
        cause = f"pictures need OpenGL, which does not start: {fault!r:.200}"
        raise InputError(f"{cause}; on Debian, install libegl1 and libgl1-mesa-dri", code=Code.FEATURE) from None
    atexit.register(context.free)  # before the backend shuts down
    return OpenGL(context, renderer)
