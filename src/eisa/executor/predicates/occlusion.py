"""What may have happened to a thing while it was out of sight."""

from dataclasses import replace

from eisa.executor.memory import SWEEP_FOR_S
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Transform

NEAR_M = 0.04  # which covers how far a hand moves between two sweeps


class Occlusions:
    """Tells whether an unseen entity can be assumed unchanged: it can if nothing that moved came near it."""

    def __init__(self, world: WorldModel, since_s: float) -> None:
        self._world = world
        self._since_s = since_s
        self._cleared_s: dict[
            tuple[str, float], float | None
        ] = {}  # how far each occlusion is checked; None if in doubt

    def why_unknown(self, name: str) -> str:
        """Why the entity's state is in doubt, or an empty text if it is known."""
        world = self._world
        memory = self._world.memory
        if name not in world.poses and name not in world.scene.movable:  # its place is known, though not its position
            neared = self._was_neared(name, None, self._since_s, world.time_s)
            return f"something moved near {name!r}, which has not been seen" if neared else ""
        if name not in world.poses:
            return f"{name!r} has not been seen; put it in a camera's view, or eisa.scan for it first"
        first = memory.first_seen.get(name)
        if first and self._was_neared(name, first.poses[name], self._since_s, first.time_s):
            return f"something moved near {name!r} before it was first seen; eisa.scan for it first"
        hidden_s = memory.hidden_s.get(name)
        if hidden_s is not None and self._was_neared(name, world.poses[name], hidden_s, world.time_s):
            return f"something moved near {name!r} while it was out of sight"
        return ""

    def _was_neared(self, name: str, pose: Transform | None, start_s: float, end_s: float) -> bool:
        world = self._world
        start_s = max(start_s, self._since_s)
        cleared_s = self._cleared_s.get((name, start_s), start_s)
        if cleared_s is None or (cleared_s < end_s and world.time_s - cleared_s > SWEEP_FOR_S):
            return True
        own = world.scene.subtree(name)
        for sweep in (sweep for sweep in world.memory.sweeps if cleared_s < sweep.time_s <= end_s):
            state = replace(sweep.state, poses={**sweep.state.poses, name: pose}) if pose else sweep.state
            if world.scene.distance_m(state, sweep.moving - own, own, NEAR_M) < NEAR_M:
                self._cleared_s[name, start_s] = None
                return True
        self._cleared_s[name, start_s] = max(cleared_s, end_s)
        return False
