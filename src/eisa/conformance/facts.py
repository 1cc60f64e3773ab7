"""Statements whose truth the suite knows from the world query."""

from eisa.conformance.client import Probe
from eisa.conformance.verdicts import Skip
from eisa.conformance.wire import Wire, claiming, pose

NEAR_M = 0.05
FAR_M = 50.0


class Facts:
    """About one `entity` that is in sight and unlikely to move."""

    def __init__(self, probe: Probe) -> None:
        probe.needs("predicates", "pose_in")
        world = probe.world()
        self._frame = probe.frame
        poses = world["snapshot"]["poses"]
        entities = world["manifest"]["entities"]
        seen = [each for each in entities if each["id"] in poses and each.get("shapes") and not each.get("person")]
        if not seen:
            raise Skip("no entity is in sight")
        self.info: Wire = max(seen, key=lambda each: (each["mobility"] == "movable", each.get("mass_kg", 0)))
        self.entity: str = self.info["id"]
        self.position_m: list[float] = poses[self.entity]["position_m"]

    def at(self, where: Wire) -> Wire:
        return {"type": "pose_in", "subject": self.entity, "pose": where}

    @property
    def place(self) -> Wire:
        return pose(self._frame, self.position_m, NEAR_M)

    @property
    def true(self) -> Wire:
        return self.at(self.place)

    @property
    def false(self) -> Wire:
        return self.at(pose(self._frame, [each + FAR_M for each in self.position_m], NEAR_M))

    def failing(self) -> Wire:
        """An instruction that starts, and then fails."""
        return claiming(self.false)
