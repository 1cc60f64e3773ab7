"""Manner: the words that say how an object is handled, as constraints for the planner."""

from collections.abc import Iterator, Sequence

from eisa.command.grounding.errors import cannot_honor
from eisa.command.parse.parser import Clause
from eisa.command.parse.tagger import ADVERBS, Word
from eisa.command.semantics.entailment import Reading
from eisa.scene_graph.goals import Constraint, GoalPredicate, Intent
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.posture import require_posture

GENTLE_M_S = 0.15
SLOW = ("gently", "slowly")
POSTURE_OF = {"stand": "standing", "standing": "standing", "lay": "lying", "lying": "lying"}


def demand(word: Word) -> str:
    """A verb's sense, or an adverb's meaning. Other words ask for nothing by themselves."""
    return word.sense if word.kind == "VERB" else word.meaning if word.kind in ADVERBS else ""


def posture_asked(clause: Clause) -> bool:
    """Whether the clause asks that an object stand, lie or be upside down."""
    return any(demand(word) in (*POSTURE_OF, "inverted") for word in clause.words)


def speed_limit_m_s(words: Sequence[Word]) -> float | None:
    """The speed limit that the words set for the whole command. Raises `Failure` if they also ask for speed."""
    slow = [word.text for word in words if demand(word) in SLOW]
    fast = [word.text for word in words if demand(word) == "quickly"]
    if slow and fast:
        raise cannot_honor(fast[0], f"{slow[0]!r} slows the whole command; give two commands")
    return GENTLE_M_S if slow else None


def constraints_of(readings: Sequence[Reading], intent: Intent) -> tuple[Constraint, ...]:
    """The constraints of a whole command. Where one word allows a fall and another forbids it, nothing falls."""
    asked = dict.fromkeys(
        constraint
        for reading in readings
        for word in reading.clause.words
        for constraint in asked_by(word, reading.goals, intent, reading.resolver.scene)
    )
    gripped = dict[str, Constraint]()
    for grip in (grip for reading in readings for grip in reading.grips):
        if gripped.setdefault(grip.subject, grip) != grip:
            raise cannot_honor(grip.part, f"the command has {gripped[grip.subject]} too; give two commands")
    asked |= dict.fromkeys(gripped.values())
    if Constraint("nothing_else") in asked and any(
        demand(word) == "clearing" for each in readings for word in each.clause.words
    ):
        raise cannot_honor("only", "the command also says to move what is in the way; say one")
    lowered = {each.subject for each in asked if each.kind == "lowered"}
    return tuple(each for each in asked if each.kind != "may_fall" or lowered.isdisjoint(("", each.subject)))


def asked_by(word: Word, goals: Sequence[GoalPredicate], intent: Intent, scene: SceneGraph) -> Iterator[Constraint]:
    """The constraints that a word puts on its `goals`. Raises `Failure` for a posture that an object does not have."""
    match demand(word):
        case "gently":
            yield Constraint("lowered")
        case "only":
            yield Constraint("nothing_else")
        case "both_hands":
            yield from (Constraint("both_hands", goal.subject) for goal in goals)
        case "lower":
            yield from (Constraint("lowered", goal.subject) for goal in goals if scene[goal.subject].loose)
        case "drop" | "throw":
            yield from (Constraint("may_fall", goal.subject) for goal in goals if goal.relation == "inside")
        case "wholly":
            opened = (goal for goal in goals if goal.relation in ("open", "turned_on"))
            yield from (Constraint("fully_open", goal.subject) for goal in opened)
        case "hold" | "keep":
            lasting = (goal for goal in goals if scene[goal.subject].loose and goal in intent.goals)
            yield from (Constraint("not_set_aside", goal.subject) for goal in lasting)
        case asked if asked in POSTURE_OF:
            for goal in (goal for goal in goals if not goal.orientation or not goal.orientation.attitude):
                require_posture(scene[goal.subject], POSTURE_OF[asked], word.text)
                yield Constraint(POSTURE_OF[asked], goal.subject)
