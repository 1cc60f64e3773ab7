"""Goal predicates: what a command asks to be true, with no word on how."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from eisa.isa.orientation import Orientation

SIDES = {"left_of": "left", "right_of": "right", "in_front_of": "front", "behind": "back"}
MATED = ("covering", "inserted_into")
RESTING = ("on", "inside", "hanging_from", *MATED)
BESIDE = (*SIDES, "next_to", "between")
PLACING = (*RESTING, *BESIDE, "off", "moved", "pushed", "holding")  # each says where its subject is
ORIENTABLE = ("on", "inside", *BESIDE, "off", "moved")  # these leave the way up and the heading free
# Each state of a mechanism, with the end of its travel that it means.
ENDS = {"open": "open", "closed": "closed", "turned_on": "open", "turned_off": "closed"}
STATES = tuple(ENDS)
SETTINGS = ("turned", "set", "struck")  # each leaves a mechanism at a position of its own
# These are verified as they happen. Of them, only the settings are verified at the end too.
EVENTS = ("pressed", *SETTINGS, "poured", "wiped", "seen", "at", "returned", "reached", "posed")


class GoalPredicate(NamedTuple):
    """A relation that is to hold of a subject, such as `on(cube, plate)`.

    `other` is the second of `between`, and `side` a part of a support or a way to move. `point_m` is in the world.
    `wiped` has the tool as its object. `seen` with no subject means everything. A thing that goes beside another stands
    on `surface`, where that is not the usual one. With a `region` of the scene, it must end within that too.

    What is `holding` with an object is held above that. A thing that is slid to its place and never lifted has the
    `means` "pushed" or "pulled", unless its relation says so, and may have a `tool`.
    """

    relation: str
    subject: str = ""
    object: str = ""
    other: str = ""
    side: str = ""
    point_m: tuple[float, ...] = ()
    surface: str = ""
    region: str = ""
    angle_rad: float = 0.0  # from off, to which a knob is `turned`
    share: float = 0.0  # of its range, to which a mechanism is `set`
    state: str = ""  # or else the named state to which it is, or the configuration in which the robot is `posed`
    orientation: Orientation | None = None
    means: str = ""
    tool: str = ""

    @property
    def is_slid(self) -> bool:
        """Whether its subject is pushed or pulled to its place."""
        return self.relation == "pushed" or bool(self.means)

    @property
    def entities(self) -> list[str]:
        """The entities that it names."""
        facing = self.orientation.facing if self.orientation else None
        toward = facing.toward.id if facing and facing.toward else ""
        return [name for name in (self.subject, self.object, self.other, self.surface, toward, self.tool) if name]

    def listed(self) -> list[str]:
        """Its relation, and then each argument that it has."""
        angle = f"{self.angle_rad:g} rad" if self.relation == "turned" else ""
        share = f"{self.share:.0%} open" if self.share else ""
        places = [self.subject, self.object, self.other, self.surface, self.side, self.region]
        turned = _in_words(self.orientation) if self.orientation else []
        how = [self.means, self.tool and f"with {self.tool}"]
        return [self.relation, *filter(None, [*places, angle, share, self.state, *turned, *how])]

    def replaces(self, earlier: "GoalPredicate") -> bool:
        """Whether it overrides an earlier goal: both place the same subject, or both set its state."""
        alike = any(self.relation in kinds and earlier.relation in kinds for kinds in (PLACING, STATES))
        return alike and self.subject == earlier.subject

    def __str__(self) -> str:
        return f"{self.relation}({', '.join(self.listed()[1:])})"


def _in_words(orientation: Orientation) -> list[str]:
    words: list[str] = [orientation.attitude or ""]
    if orientation.turn is not None:
        words.append(f"turned by {math.degrees(orientation.turn):g} deg")
    if facing := orientation.facing:
        where = facing.toward.id if facing.toward else "[{:g} {:g} {:g}]".format(*facing.direction or ())
        words.append(f"{facing.part} {'away from' if facing.away else 'toward'} {where}")
    return words


Stage = tuple[GoalPredicate, ...]
DROP_M = 0.3  # the longest fall that "drop" allows
CONSTRAINTS = {
    "lowered": "{} lowered until it rests",
    "may_fall": f"{{}} may fall {DROP_M:g} m into its container",
    "standing": "{} kept standing",
    "lying": "{} kept lying",
    "not_set_aside": "{} never set aside",
    "nothing_else": "nothing else set aside",
    "fully_open": "{} opened to its stop",
    "held_by": "{} held by its {}",
    "both_hands": "{} held with both hands",
}


class Constraint(NamedTuple):
    """How a thing is handled throughout a command. `kind` is one of `CONSTRAINTS`. No subject means everything."""

    kind: str
    subject: str = ""
    part: str = ""

    def __str__(self) -> str:
        return CONSTRAINTS[self.kind].format(self.subject or "everything", self.part)


@dataclass(frozen=True)
class Intent:
    """All that a command asks for: stages of goals, and constraints on how they are reached.

    The stages come true in turn, and each keeps what the earlier ones achieved unless it replaces that. The robot must
    not touch or move what is `untouched`, nor bring about what is `barred`. `words` pairs each phrase of the request
    with what honors it.
    """

    stages: tuple[Stage, ...]
    untouched: tuple[str, ...] = ()
    max_speed_m_s: float | None = None
    barred: tuple[GoalPredicate, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    words: tuple[tuple[str, str], ...] = ()

    def standing(self) -> Iterator[list[GoalPredicate]]:
        """For each stage, all goals that hold at its end.

        An object does not follow the one that it was put beside, and does not stay in one that is poured.
        """
        kept: dict[tuple[str, bool], GoalPredicate] = {}
        for stage in self.stages:
            moved = {goal.subject for goal in stage if goal.relation in PLACING}
            emptied = {goal.subject for goal in stage if goal.relation == "poured"}
            kept = {
                key: goal
                for key, goal in kept.items()
                if (goal.relation not in BESIDE or moved.isdisjoint(goal.entities))
                and not (goal.relation in RESTING and goal.object in emptied)
            }
            for goal in (goal for goal in stage if goal.relation not in EVENTS):
                kept[goal.subject, goal.relation in STATES] = goal
            yield list(kept.values())

    @property
    def goals(self) -> list[GoalPredicate]:
        """The goals that are not replaced later, in their order."""
        last = [[], *self.standing()][-1]
        kept = (goal for stage in self.stages for goal in stage if goal in last or goal.relation in EVENTS)
        return list(dict.fromkeys(kept))

    @property
    def notes(self) -> list[str]:
        """All that it asks besides its goals, in words."""
        notes = [f"never touching {name}" for name in self.untouched]
        notes += [f"never {'opening' if goal.relation == 'open' else 'closing'} {goal.subject}" for goal in self.barred]
        notes += [f"at most {self.max_speed_m_s:g} m/s"] if self.max_speed_m_s else []
        return [*notes, *map(str, self.constraints)]

    def __str__(self) -> str:
        return "; ".join(["; then ".join(", ".join(map(str, stage)) for stage in self.stages), *self.notes])
