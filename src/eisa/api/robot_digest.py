"""The digest by which a stored run or dataset knows its robot."""

from typing import Any

import rfc8785

from eisa.isa.base import digest_of
from eisa.robots.embodiment import Embodiment

# The keys that `simulation` has gained since 0.1.0, unless their default is None. At its default each is left out,
# or adding a key would change the digest of every robot, and strand all that was stored.
ADDED_DEFAULTS: dict[str, object] = {"ratio": 1, "wrist_sensor": True, "solid_visuals": [], "concave": []}


def robot_digest(embodiment: Embodiment) -> str:
    """The digest of a robot's file in canonical JSON, without later keys that are at their defaults."""
    data = embodiment.to_wire()
    return digest_of(rfc8785.dumps(data | {"simulation": _without_added_defaults(data["simulation"])}))


def _without_added_defaults(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    return {key: _without_added_defaults(value) for key, value in data.items() if value != ADDED_DEFAULTS.get(key)}
