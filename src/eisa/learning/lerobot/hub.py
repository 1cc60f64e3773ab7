"""Downloads from the Hugging Face Hub, and the check that LeRobot is there."""

import re
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from eisa.isa.errors import Code, InputError

HUB_ID = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(@(?P<revision>[\w./-]+))?")
LEAST_PYTHON = (3, 12)  # LeRobot's


def require_lerobot(what: str) -> None:
    """Raises `InputError`, which begins with `what`, unless LeRobot is installed."""
    if find_spec("lerobot"):
        return
    remedy = "in eisa's folder, run: pip install '.[lerobot]'"
    if sys.version_info < LEAST_PYTHON:
        remedy = f"it needs Python 3.12 or later, and this is {sys.version.split()[0]}; with such a Python, {remedy}"
    raise InputError(f"{what}, and LeRobot is not installed beside eisa; {remedy}", code=Code.FEATURE)


def download(name: str, kind: str, *, only: Sequence[str] | None = None, without: Sequence[str] | None = None) -> Path:
    """The folder in the Hub's cache of a `model` or a `dataset`, named as `owner/name` or `owner/name@revision`."""
    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")
    try:
        folder = snapshot_download(
            repository, repo_type=kind, revision=revision or None, allow_patterns=only, ignore_patterns=without
        )
    except Exception as fault:  # the network, the Hub and its cache each fail in their own way
        cause = f"{name!r} is no folder, and the Hugging Face Hub gives no such {kind}"
        raise InputError(f"{cause}: {str(fault).splitlines()[0]:.200}", code=Code.FILE) from None
    return Path(folder)
