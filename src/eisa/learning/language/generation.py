"""Generates a wording of a task: its clauses, joined in their order, in one of the frames that people use."""

from itertools import groupby
from random import Random

from eisa.learning.language.clauses import ClauseWriter
from eisa.learning.language.descriptions import Describer
from eisa.learning.language.meaning import Meaning
from eisa.learning.language.templates import TEMPLATES, Unsayable, fill, listing
from eisa.scene_graph.goals import Constraint, GoalPredicate

MOST_GOALS = 8  # that a person would say in one breath
RESULT_SHARE = 0.08  # of the wordings of a single placement, which say its result
IN_TURN_SHARE = 0.4  # of the wordings of a program, which give the order of all its goals
LISTED_SHARE = 0.8  # of those that could, which list the objects that go to one place
LOWERCASE_SHARE = 0.4  # of single sentences, which have no capital and no full stop, as in many datasets
UNREADABLE = ("handed_over", "screwed")


def generate(meaning: Meaning, describer: Describer, random: Random) -> tuple[str, str | None]:
    """A wording, and the part of it that the command front end can read back. Raises `Unsayable` if there is none."""
    goals = meaning.goals
    if len(goals) > MOST_GOALS:
        raise Unsayable
    writer = ClauseWriter(meaning, describer, random)
    is_plain = len(goals) == 1 and not meaning.intent.notes and writer.key(goals[0]) == "put"
    if is_plain and random.random() < RESULT_SHARE:
        text = fill(TEMPLATES["sentence"]["result"], writer.slots(goals), random)
        return _punctuated(text, random), text
    body = _with_manner(_joined(_stages(meaning, writer, random), random), meaning, writer, random)
    whole = fill(TEMPLATES["manner"]["together"], {"do": body}, random) if meaning.together else body
    is_framed = ". " not in whole and not whole.startswith("first ")
    text = _punctuated(fill(TEMPLATES["sentence"]["plain"], {"do": whole}, random) if is_framed else whole, random)
    return text, None if any(goal.relation in UNREADABLE for goal in goals) else body if meaning.together else text


def _stages(meaning: Meaning, writer: ClauseWriter, random: Random) -> list[str]:
    """The clauses of each stage."""
    stages = list(meaning.intent.stages)
    if meaning.in_turn and random.random() < IN_TURN_SHARE:
        stages = [(goal,) for goal in meaning.goals]
    is_listed = random.random() < LISTED_SHARE

    def place(goal: GoalPredicate) -> GoalPredicate:
        return goal._replace(subject="") if is_listed and writer.key(goal) == "put" else goal

    texts = []
    for stage in stages:
        clauses = [writer.clause(list(alike)) for _, alike in groupby(stage, place)]
        if len(clauses) == 2 and not any(" and " in clause for clause in clauses):
            texts.append(fill(TEMPLATES["join"]["and"], {"first": clauses[0], "second": clauses[1]}, random))
        else:
            texts.append(listing(clauses) if len(clauses) == 1 else f"{', '.join(clauses[:-1])}, and {clauses[-1]}")
    return texts


def _joined(stages: list[str], random: Random) -> str:
    text, *rest = stages
    if rest:
        text = fill(TEMPLATES["join"]["opening"], {"do": text}, random)
    for number, stage in enumerate(rest, 2):
        templates = TEMPLATES["join"]["last" if number == len(stages) > 2 else "then"]
        if len(stages) == 2 and " and " not in f"{text} {stage}":
            templates = templates + TEMPLATES["join"]["short"]
        text = fill(templates, {"first": text, "second": stage}, random)
    return text


def _with_manner(text: str, meaning: Meaning, writer: ClauseWriter, random: Random) -> str:
    intent = meaning.intent
    if intent.max_speed_m_s:
        key = "gently" if Constraint("lowered") in intent.constraints else "slowly"
        text = fill(TEMPLATES["manner"][key], {"do": text.removeprefix("first ")}, random)
    if intent.untouched:
        things = " or ".join(map(writer.noun_phrase, intent.untouched))
        text = fill(TEMPLATES["manner"]["untouched"], {"do": text, "b": things}, random)
    return text


def _punctuated(text: str, random: Random) -> str:
    if ". " not in text and not text.endswith("?") and random.random() < LOWERCASE_SHARE:
        return text
    return text[0].upper() + text[1:] + "." * (not text.endswith("?"))
