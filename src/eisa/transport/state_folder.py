"""Where a user's servers keep what must outlive them. Unlike a cache, it is not safe to delete."""

import os
import sys
from pathlib import Path


def state_folder() -> Path:
    """The user's XDG state folder for eisa, which may not exist yet."""
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/state"
    return Path(os.environ.get("XDG_STATE_HOME") or usual).expanduser() / "eisa"
