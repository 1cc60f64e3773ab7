"""The word audit: each word of a sentence is entailed by a goal or a constraint, is courtesy, or is refused.

It works from the words as they were said, and not from what the grammar kept of them. So a word that a verb's function
overlooks is refused, and never dropped.
"""

from collections.abc import Iterable, Iterator, Sequence

from eisa.command.grounding.errors import listed
from eisa.command.parse.compounds import GRIPS
from eisa.command.parse.tagger import ADVERBS, MARKS, Word
from eisa.command.semantics.delivery_verbs import reaches_person
from eisa.command.semantics.entailment import ADVERB_RULES, SAME_COLOR, SENSE_RULES, Reading, Rule
from eisa.command.semantics.manner import SLOW, asked_by, demand
from eisa.command.semantics.prohibitions import forbids
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import GoalPredicate, Intent

COURTESY = ("FILLER", "OPENER")
LINKS = ("AND", "THEN", "ORDER")
NAMING = ("WORD", "PRONOUN", "PLACE")  # each must have been used to find a thing or a place
OPENING = ("PREP", "BETWEEN", "RELATIVE", "RESULT", "PLACE")  # each begins a phrase that says which or where
CONTINUING = ("WORD", "DET", "NUMBER", "PRONOUN", "GLUE", "OF", "ALSO", "TIE", "UN", "SIDE")
WITH_A_BAN = ("too", "again", "now")  # the manners that a ban can have. With a particle, the ban is only the wider.
# What every run keeps to, for the words that ask no more.
BY_DEFAULT = {
    "safely": "constraint: the safety envelope, and the check that nothing else was harmed",
    "quickly": "constraint: no speed limit but the robot's and the run's own",
    "singly": "constraint: one pick and place at a time",
    "clearing": "constraint: what is in the way may be set aside",
    "now": "constraint: the command starts at once",
}


def check_words(reading: Reading) -> None:
    """Raises `Failure` for the first word of the clause that its reading does not bear out."""
    for word in reading.clause.words:
        if remedy := _fault(word, reading):
            verb = reading.clause.verb
            context = "" if word.at == verb.at else f" with {'a negated ' * reading.clause.negated}{verb.text!r}"
            raise Failure(Code.PHRASE, f"cannot honor {word.said!r}{context}: {remedy}", word=word.said)


def account(readings: Sequence[Reading], intent: Intent) -> tuple[tuple[str, str], ...]:
    """Each phrase of the sentence, in order, with what honors it."""
    entries: dict[int, tuple[str, str]] = {}
    for reading in readings:
        for words in _phrases(reading.clause.words):
            text = " ".join(word.said for word in words).replace(" 's", "'s").replace(" ,", ",")
            entries.setdefault(words[0].at, (text, _honored_by(words[0], reading, intent)))
    return tuple(entries[at] for at in sorted(entries))


def _fault(word: Word, reading: Reading) -> str:
    """Why the word is not honored, with the remedy. Nothing if it is."""
    clause = reading.clause
    if word.kind == "PRONOUN" and word.text == clause.adverbs.get("here"):  # "bring me the can"
        word = word._replace(kind="PARTICLE", meaning="here")
    if word.kind in NAMING and not _was_used(word, reading):
        return "it names nothing that the goals are about; say it without that, or as a clause of its own"
    if demand(word) == "again" and _stands_alone(word, clause.words):
        return "say in full what is to be repeated"
    if forbids(clause):
        narrows = word.kind in ("MANNER", "QUALIFIER") and word.meaning not in WITH_A_BAN
        return "a ban holds in every manner; say it without that" if narrows else ""
    if not (rule := _rule(word, reading)):
        return ""
    passed = [bool(rule.test(reading, goal)) for goal in reading.goals]
    return "" if passed and (any(passed) if rule.one else all(passed)) else rule.remedy


def _rule(word: Word, reading: Reading) -> Rule | None:
    """The entailment rule for a word. None for one that the goals were made from, and that asks for no more."""
    no_goal = Rule(lambda *_: False, "no goal of this robot means that")
    if word.kind in ADVERBS:
        return ADVERB_RULES.get(word.meaning, no_goal)
    if word.meaning == "facing":
        return ADVERB_RULES["facing"]
    if word.kind == "VERB" and word.sense:
        return SENSE_RULES.get(word.sense, no_goal)
    if word.kind == "WORD" and reading.resolver.names.lemmatize([word.text]) == ["matching"]:
        return ADVERB_RULES["shape"] if "shape" in reading.clause.adverbs else SAME_COLOR
    return None


def _was_used(word: Word, reading: Reading) -> bool:
    """Whether a word helped to ground something. "Handle" counts for a mechanism, but not for a loose object."""
    used_words = reading.resolver.used_words
    scene = reading.resolver.scene
    if used_words.issuperset(word.text.split()):
        return True
    names = [*(goal.subject for goal in (*reading.goals, *reading.barred)), *reading.untouched]
    return word.text in GRIPS and all(name and scene.moving_parts(name) for name in names)


def _stands_alone(word: Word, words: Sequence[Word]) -> bool:
    """Whether a word is a clause by itself, as in "press it, and again"."""
    said = [word for word in words if word.kind not in COURTESY]
    at = said.index(word)
    return at > 0 and said[at - 1].kind in LINKS and all(each.kind in LINKS for each in said[at + 1 :])


def _phrases(words: Sequence[Word]) -> Iterator[list[Word]]:
    """Chunks words: a noun goes with its article, adjectives and preposition, and any other word stands alone."""
    phrase = list[Word]()
    for word in words:
        after_relative = word.kind in OPENING and [each.kind for each in phrase[-1:]] in (
            ["RELATIVE"],
            ["RESULT"],
            ["UN"],
        )
        joins = phrase and phrase[0].kind in (*OPENING, *CONTINUING) and (word.kind in CONTINUING or after_relative)
        joins = joins and phrase[0].meaning != "me"
        if phrase and not joins:
            yield phrase
            phrase = []
        if joins or word.text not in MARKS:
            phrase.append(word)
    if phrase:
        yield phrase


def _honored_by(word: Word, reading: Reading, intent: Intent) -> str:
    if word.kind in COURTESY:
        return "courtesy"
    if word.kind in ("THEN", "ORDER"):
        return "constraint: the order of the goals"
    if forbids(reading.clause):
        ban = Intent((), tuple(reading.untouched), barred=tuple(reading.barred))
        return _named("constraint", ban.notes)
    if demand(word) in BY_DEFAULT:
        return BY_DEFAULT[demand(word)]
    if word.meaning == "around" and reading.untouched:
        return _named("constraint", Intent((), tuple(reading.untouched)).notes)
    if reading.grips and word.kind == "PREP" and word.text == "by":
        return _named("constraint", map(str, reading.grips))
    asked = asked_by(word, reading.goals, intent, reading.resolver.scene)
    constraints = [str(each) for each in asked if each in intent.constraints]
    if demand(word) in SLOW:
        constraints.insert(0, f"at most {intent.max_speed_m_s:g} m/s")
    if constraints and word.kind != "VERB":
        return _named("constraint", constraints)
    return "; ".join(filter(None, [_goals_of(reading, intent), _named("constraint", constraints)]))


def _goals_of(reading: Reading, intent: Intent) -> str:
    """Describes a clause's goals. One that a later goal implies, as placing implies holding, is a step toward that."""
    if not reading.goals:
        return "constraint: a handle is let go once its part has been moved"
    staged = {goal._replace(region=""): goal for stage in intent.stages for goal in stage}
    staged = {goal._replace(orientation=None): final for goal, final in staged.items()} | staged
    own = [goal._replace(region="") for goal in reading.goals]
    goals = _named("goal", (_described(staged[goal], reading) for goal in own if goal in staged))
    steps = _named("step toward a later goal", (str(goal) for goal in own if goal not in staged))
    return "; ".join(filter(None, [goals, steps]))


def _described(goal: GoalPredicate, reading: Reading) -> str:
    handed = goal.point_m and reaches_person(goal, reading.resolver.scene)
    return f"{goal} within a person's reach" if handed else str(goal)


def _named(kind: str, items: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(items))
    return f"{kind}: {listed(distinct)}" if distinct else ""
