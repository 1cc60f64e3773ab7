"""The constraints of task planning: what the robot has, what it must leave alone, and what has been refused."""

from dataclasses import dataclass, field

from eisa.geometry.region import Zone
from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import ENDS, GoalPredicate
from eisa.scene_graph.graph import SceneGraph


@dataclass(frozen=True)
class PlanningConstraints:
    """What the robot has, and what it must leave alone. `barred` are states that no step may bring about."""

    hands: int = 1
    mobile: bool = False
    protected: frozenset[str] = frozenset()
    zones: tuple[Zone, ...] = ()
    barred: tuple[GoalPredicate, ...] = ()

    def check_free(self, scene: SceneGraph, name: str, under: str = "") -> None:
        """Raises unless the robot may handle an entity, for its own sake or to get at what is `under` it."""
        if name in self.protected:
            why = f"it is on {under!r}" if under else "the goals need it moved; say 'except' to leave it out"
            raise Failure(Code.FORBIDDEN, f"{name!r} is not to be touched, and {why}", entity=name)
        if self.protected and (
            carried := next((each for each in scene.supported_objects(name) if each in self.protected), None)
        ):
            raise Failure(
                Code.FORBIDDEN, f"{carried!r} is not to be moved, and it is on or in {name!r}", entity=carried
            )
        self.check_outside(scene, name, f"{name!r} is")

    def check_outside(self, scene: SceneGraph, name: str, what: str) -> None:
        """Raises if an entity is in a keep-out zone. `what` begins the message."""
        if scene[name].seen and any(zone.outside_m(scene[name].center) <= 0 for zone in self.zones):
            raise Failure(Code.GOAL_IN_COLLISION, f"{what} within a keep_out zone", entity=name)

    def check_allowed(self, part: str, state: str) -> None:
        """Raises if the command bars a mechanism from being put in this state."""
        if any(goal.subject == part and ENDS[goal.relation] == state for goal in self.barred):
            done = "opened" if state == "open" else "closed"
            raise Failure(Code.FORBIDDEN, f"{part!r} is not to be {done}, and the goals need that", entity=part)


@dataclass
class Nogoods:
    """What refused plans rule out: spots to avoid, and what is to be moved first.

    `obstacles` are moved in their order, away from what they have `blocked`. Those to be `repacked` are packed tightly
    in the container that they are in, and supports that are to be `cleared` bear nothing else.
    """

    obstacles: tuple[str, ...] = ()
    blocked: tuple[str, ...] = ()
    repacked: tuple[str, ...] = ()
    cleared: frozenset[str] = frozenset()
    opened_wide: frozenset[str] = frozenset()  # mechanisms that are open, but must be opened to their stops
    nested: frozenset[str] = frozenset()  # containers that go on another by being let into it
    refused_points: list[Array] = field(default_factory=list)
