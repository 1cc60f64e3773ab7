"""The folder of a benchmark's results."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from eisa.api.out_folder import OutFolder

TABLES = ("bench.json", "bench.md", "bench.svg")
HEADLINE = re.compile(rb"\d+ of \d+ episodes succeeded .* possible pairings")  # near the start of each view


class BenchFolder(OutFolder):
    """The `--out` folder of `eisa bench`."""

    kind = "bench"

    def _unmarked(self) -> Iterable[str]:
        with suppress(OSError, ValueError, RecursionError):
            data = json.loads((self.path / TABLES[0]).read_bytes())
            if isinstance(data, dict) and data.keys() >= {"versions", "first_seed", "cells"}:
                return [TABLES[0], *filter(self._is_view, TABLES[1:])]
        return ()

    def _is_view(self, name: str) -> bool:
        file = self.path / name
        return file.is_file() and bool(HEADLINE.search(file.read_bytes(), endpos=1024))
