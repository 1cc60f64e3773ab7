"""One spelling for each value, so that equal actions are equal bytes."""

import json
import math
from typing import Any

SCALE = 1e6


def canonical_json(data: object) -> str:
    """One line, with sorted keys. Numbers are rounded to 6 decimals, half away from zero, and -0 is 0."""
    return json.dumps(_rounded(data), sort_keys=True, separators=(",", ":"), allow_nan=False)


def _rounded(data: Any) -> Any:
    if isinstance(data, float):
        return math.copysign(math.floor(abs(data) * SCALE + 0.5), data) / SCALE + 0.0
    if isinstance(data, dict):
        return {key: _rounded(value) for key, value in data.items()}
    return [_rounded(value) for value in data] if isinstance(data, list | tuple) else data
