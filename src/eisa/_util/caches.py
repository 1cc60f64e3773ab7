"""Where results that are slow to compute are kept between runs. All of it is safe to delete."""

import os
import sys
from pathlib import Path


def cache_folder(kind: str) -> Path:
    """The folder of one kind of cached result. It may not exist yet."""
    default = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or default) / "eisa" / kind
