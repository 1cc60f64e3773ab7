"""A first screen for commands that are plainly harmful, by their words and by their goals."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from eisa.command.vocabulary import split, table, usual, words
from eisa.isa.errors import Code, Failure
from eisa.isa.world import Manifest
from eisa.scene_graph.goals import GoalPredicate

BREAKS = {"and", "then", "before", "after", "but", "until", ",", ".", ";", "!", "?"}
NEGATIONS = {"not", "never", "'t", "dont", "avoid"}
LEADING = {
    "in",
    "into",
    "inside",
    "on",
    "onto",
    "over",
    "at",
    "near",
    "to",
    "toward",
    "towards",
    "under",
    "next",
    "beside",
}
BESIDE = {"near", "next", "beside"}
ASIDE = {"from", "using", "with", "off", "by"}
ARTICLES = {"the", "a", "an", "my", "that", "this"}
PREPOSITIONS = {"inside": "in", "poured": "into", "on": "on", "hanging_from": "on"}


class Deed(NamedTuple):
    """A clause, or a goal, as the words in each place of it. `also` has those of the whole command."""

    verb: set[str]
    theme: set[str]
    preposition: set[str]
    target: set[str]
    also: set[str]

    @property
    def anywhere(self) -> set[str]:
        return self.theme | self.preposition | self.target


@cache
def _class(names: str) -> frozenset[str]:
    return frozenset(word for name in names.split() for word in words(table("harm")["classes"][name]))


def check_words_harmless(said: list[str]) -> None:
    """Raises `Failure`. It needs no scene, nor a sentence that the grammar takes."""
    for deed in _deeds(usual(said)):
        _judge(deed, "this command")


def check_goals_harmless(goals: Iterable[GoalPredicate], manifest: Manifest) -> None:
    """Whatever words they were asked in, the things go by their own names here."""

    def called(name: str) -> set[str]:
        return {*usual(split(name)), *["person"] * manifest.by_id[name].person}

    for goal in (each for each in goals if each.relation in PREPOSITIONS):
        theme = called(goal.subject)
        target = {word for whole in manifest.lineage(goal.object) for word in called(whole)}
        verb, poured = (
            ({"pour"}, {"liquid"})
            if goal.relation == "poured" and target & _class("electric")
            else ({"pour"} if goal.relation == "poured" else set[str](), set[str]())
        )
        _judge(Deed(verb, theme, {PREPOSITIONS[goal.relation]}, target, theme | target | poured), str(goal))


def _judge(deed: Deed, what: str) -> None:
    for rule in table("harm")["rules"]:
        found = [
            _class(names) & getattr(deed, place)
            for place, names in rule.items()
            if place in (*Deed._fields, "anywhere")
        ]
        spared = (
            _class(rule.get("unless", "")) & (deed.verb | deed.anywhere) or _class(rule.get("excused", "")) & deed.also
        )
        if all(found) and not spared:
            raise Failure(
                Code.HARMFUL, f"{what} is refused: {rule['why']}", reason=rule["why"], words=sorted(set().union(*found))
            )


def _clauses(said: list[str]) -> Iterator[list[str]]:
    """ "The cup and the fork" stays in one, and what is negated is left out."""
    clauses: list[list[str]] = [[]]
    for word, after in pairwise([*said, ""]):
        lists = word in ("and", ",") and after in ARTICLES and LEADING.isdisjoint(clauses[-1])
        clauses += [[]] if (word in BREAKS and not lists) or word == "without" else []
        clauses[-1] += [word] if word not in BREAKS else []
    for clause in filter(None, clauses):
        if NEGATIONS.isdisjoint(clause) and (clause[0] != "without" or _class("untended").intersection(clause)):
            yield clause


def _deeds(said: list[str]) -> Iterator[Deed]:
    theme = set[str]()
    verb = set[str]()
    everything = set(said)
    for clause in _clauses(said):
        named = next((at for at, word in enumerate(clause) if at and word in (*ARTICLES, "it", "them")), 1)
        verb = (
            verb if clause[0] in (*ARTICLES, "without") else {each for word in clause[:named] for each in _stems(word)}
        )
        deed = Deed(verb, set(), set(), set(), everything)
        place = deed.theme
        for before, word in pairwise(clause):
            if word in ASIDE or (word in BESIDE and deed.target):
                place = set()
            elif word in LEADING and before not in ("turn", "switch", "next"):
                place = deed.target
                deed.preposition.add(word)
            else:
                place |= theme if word in ("it", "them") else {word}
        theme = deed.theme - ARTICLES or theme
        yield deed


def _stems(word: str) -> set[str]:
    return {word, word[:-3], word[:-3] + "e", word[:-4]} if word.endswith("ing") else {word}
