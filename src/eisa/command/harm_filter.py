"""The harm filter: refuses a command that is plainly harmful, by its words or by its goals."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from eisa.command.vocabulary import lemmatize, split, table, words
from eisa.isa.errors import Code, Failure
from eisa.isa.world import Manifest
from eisa.scene_graph.goals import GoalPredicate

BREAKS = {"and", "then", "before", "after", "but", "until", ",", ".", ";", "!", "?"}
NEGATIONS = {"not", "never", "'t", "dont", "avoid"}
LEADING = set(words("in, into, inside, on, onto, over, at, near, to, toward, towards, under, next, beside"))
BESIDE = {"near", "next", "beside"}
ASIDE = {"from", "using", "with", "off", "by"}
ARTICLES = {"the", "a", "an", "my", "that", "this"}
PREPOSITIONS = {"inside": "in", "poured": "into", "on": "on", "hanging_from": "on"}
PREPOSITIONS |= {"inserted_into": "in", "covering": "on"}


class _Frame(NamedTuple):
    """The words in each semantic role of a clause or a goal. `also` has those of the whole command."""

    verb: set[str]
    theme: set[str]
    preposition: set[str]
    target: set[str]
    also: set[str]

    @property
    def anywhere(self) -> set[str]:
        """The words of the theme, the preposition and the target."""
        return self.theme | self.preposition | self.target


@cache
def _class(names: str) -> frozenset[str]:
    return frozenset(word for name in names.split() for word in words(table("harm")["classes"][name]))


def check_words_harmless(said: list[str]) -> None:
    """Raises `Failure` if the words ask for harm. It needs no scene, nor a sentence that the parser accepts."""
    for frame in _frames(lemmatize(said)):
        _judge(frame, "this command")


def check_goals_harmless(goals: Iterable[GoalPredicate], manifest: Manifest) -> None:
    """Raises `Failure` if a goal is harmful, judging by the objects' own names and not by the request's words."""

    def called(name: str) -> set[str]:
        return {*lemmatize(split(name)), *["person"] * manifest.by_id[name].person}

    for goal in (goal for goal in goals if goal.relation in PREPOSITIONS):
        theme = called(goal.subject)
        target = {word for whole in manifest.lineage(goal.object) for word in called(whole)}
        verb = {"pour"} if goal.relation == "poured" else set()
        liquid = {"liquid"} if verb and target & _class("electric") else set()
        _judge(_Frame(verb, theme, {PREPOSITIONS[goal.relation]}, target, theme | target | liquid), str(goal))


def _judge(frame: _Frame, what: str) -> None:
    for rule in table("harm")["rules"]:
        found = [_class(rule[role]) & getattr(frame, role) for role in (*_Frame._fields, "anywhere") if role in rule]
        exempt = _class(rule.get("unless", "")) & (frame.verb | frame.anywhere)
        excused = _class(rule.get("excused", "")) & frame.also
        if all(found) and not exempt and not excused:
            matched = sorted(set().union(*found))
            raise Failure(Code.HARMFUL, f"{what} is refused: {rule['why']}", reason=rule["why"], words=matched)


def _clauses(said: list[str]) -> Iterator[list[str]]:
    """The clauses that are not negated. "The cup and the fork" stays in one."""
    clauses: list[list[str]] = [[]]
    for word, after in pairwise([*said, ""]):
        lists = word in ("and", ",") and after in ARTICLES and LEADING.isdisjoint(clauses[-1])
        clauses += [[]] if (word in BREAKS and not lists) or word == "without" else []
        clauses[-1] += [word] if word not in BREAKS else []
    for clause in filter(None, clauses):
        if NEGATIONS.isdisjoint(clause) and (clause[0] != "without" or _class("untended").intersection(clause)):
            yield clause


def _frames(said: list[str]) -> Iterator[_Frame]:
    theme = set[str]()
    verb = set[str]()
    everything = set(said)
    for clause in _clauses(said):
        named = next((at for at, word in enumerate(clause) if at and word in (*ARTICLES, "it", "them")), 1)
        if clause[0] not in (*ARTICLES, "without"):
            verb = {stem for word in clause[:named] for stem in _stems(word)}
        frame = _Frame(verb, set(), set(), set(), everything)
        place = frame.theme
        for before, word in pairwise(clause):
            if word in ASIDE or (word in BESIDE and frame.target):
                place = set()
            elif word in LEADING and before not in ("turn", "switch", "next"):
                place = frame.target
                frame.preposition.add(word)
            else:
                place |= theme if word in ("it", "them") else {word}
        theme = frame.theme - ARTICLES or theme
        yield frame


def _stems(word: str) -> set[str]:
    return {word, word[:-3], word[:-3] + "e", word[:-4]} if word.endswith("ing") else {word}
