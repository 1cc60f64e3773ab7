"""The parser: from a sentence to its clauses, by `grammar.lark`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput
from lark.lexer import Lexer

from eisa.command.parse.conjunctions import tag_conjunctions
from eisa.command.parse.normalize import normalize
from eisa.command.parse.tagger import UNPARSED, Word, is_known, tag
from eisa.isa.errors import Code, Failure

LIKEWISE = ("also", "as well as", "along with", "together with")  # what they add goes the same way
QUANTIFIERS = {"everything": "all", "something": "any"}


@dataclass(frozen=True)
class NounGroup:
    """A noun with its determiner and adjectives, or a pronoun. `names` has several for "the red and blue cubes".

    `apart` says that each had its own article. `at` is its position, which tells it from another of the same words.
    """

    text: str
    at: int
    names: tuple[tuple[str, ...], ...] = ()
    determiner: str = ""
    count: int | None = None
    exact: bool = False  # "the two cubes", and not "two cubes"
    pronoun: str = ""
    apart: bool = False
    among: int | None = None  # "one of the three cubes"

    def described(self, *adjectives: str) -> "NounGroup":
        """The same with more adjectives before each name."""
        return replace(self, names=tuple((*adjectives, *name) for name in self.names))


@dataclass(frozen=True)
class Phrase:
    """A prepositional phrase. With no group it is a place, such as "on the left", or `words` that describe.

    A `relative` one can only describe what comes before it, and a `result` can only say where that ends.
    """

    relation: str
    text: str
    groups: tuple[NounGroup, ...] = ()
    relative: bool = False
    words: tuple[str, ...] = ()
    negated: bool = False
    result: bool = False
    sense: str = ""  # that of its preposition

    @property
    def within(self) -> bool | None:
        """Whether a side is a part of the thing, as in "at the back of". None if it may be that or beside it."""
        said = self.text.split()
        said = said[: said.index("of")] if "of" in said else said
        if "behind" in said or said[-2:] in (["in", "front"], ["in", "back"]) or "infront" in said:
            return False
        inner = {"in", "into", "onto", "half", "part"} & {*said} or self.relation == "back"
        return True if inner or (self.relation == "front" and "at" in said) else None


@dataclass(frozen=True)
class Part:
    """One conjunct of a verb's arguments: a direct object and the phrases after it, up to the next "and"."""

    group: NounGroup | None
    phrases: tuple[Phrase, ...]


@dataclass
class Clause:
    """A verb with its arguments and adverbs. `adverbs` map meanings to words.

    `links` are the meanings of the words that join it to the clause before. `words` are all that were said for it, with
    those that the grammar never saw: each word of the sentence is in some clause.
    """

    verb: Word
    links: frozenset[str] = frozenset()
    negated: bool = False
    parts: list[Part] = field(default_factory=list)
    adverbs: dict[str, str] = field(default_factory=dict)
    words: tuple[Word, ...] = ()


class _Tagged(Lexer):
    def __init__(self, _: object) -> None:
        pass

    def lex(self, kinds: Any) -> Iterator[Token]:  # type: ignore[override]
        return (Token(kind, kind, start_pos=index) for index, kind in enumerate(kinds))


@cache
def _parser() -> Lark:
    return Lark(Path(__file__).with_name("grammar.lark").read_text("utf-8"), start="command", lexer=_Tagged)


@lru_cache(maxsize=4096)
def _tree(kinds: tuple[str, ...]) -> Tree[Token]:
    """The tree of any words of these kinds. It is kept, since a dataset's wordings are many and their forms few."""
    return _parser().parse(kinds)


def parse(sentence: str, names: Collection[str], nouns: Collection[str]) -> list[Clause]:
    """The clauses of a sentence. Raises `Failure`, naming the first word that does not fit the grammar."""
    said = tag(sentence, names)
    words = list(tag_conjunctions(normalize([each for each in said if each.kind not in UNPARSED]), nouns))
    try:
        tree = _tree(tuple(word.kind for word in words))
    except UnexpectedInput as fault:
        raise _not_understood(words, getattr(fault, "token", None), names) from None
    clauses = list[Clause]()
    links = list[Word]()
    owners: dict[int, int] = {}
    for child in tree.children:
        if isinstance(child, Tree):
            own = [words[each.start_pos or 0] for each in child.scan_values(lambda _: True)]
            owners = {each.at: len(clauses) for each in (*links, *own)} | owners
            meanings = frozenset(each.meaning for each in links)
            links = []
            clauses.append(replace(_TreeReader(words).clause(child), links=meanings, negated="not" in meanings))
        else:
            links.append(words[child.start_pos or 0])
    if dangling := [each.text for each in links if each.kind != "AND" and each.meaning != "." and each.text != "then"]:
        raise Failure(Code.PHRASE, f"the command stops short after {dangling[0]!r}", word=dangling[0])
    _assign_words(said, words, owners, clauses)
    return clauses


def _assign_words(said: list[Word], parsed: list[Word], owners: dict[int, int], clauses: list[Clause]) -> None:
    """Gives each word, as the grammar took it, to its clause. One that it never saw goes with the word before."""
    taken = {each.at: each for each in parsed}
    owner = 0
    for word in said:
        owner = owners.get(word.at, owner)
        clauses[owner].words += (taken.get(word.at, _merged(word))._replace(said=word.text),)


def _merged(word: Word) -> Word:
    """A word that the grammar never saw. "On its left" is then part of the preposition before it."""
    return word._replace(kind="SIDE") if word.meaning.startswith("its_") else word


def no_goal_for(verb: str) -> Failure:
    """The refusal of a verb that no goal expresses."""
    known = "put, stack, turn, insert, push, open, press, pour, wipe and go to"
    return Failure(Code.PHRASE, f"cannot {verb}: no goal of this robot means that; it can {known}", word=verb)


def _not_understood(words: list[Word], token: Token | None, names: Collection[str]) -> Failure:
    """The failure for a syntax error. The parser often stops just after the unknown word that is to blame."""
    if not words:
        return Failure(Code.PHRASE, "the command does not say what to do")
    index = len(words) if token is None or token.start_pos is None else token.start_pos
    strange = [word for word in words[: index + 1][-3:] if word.kind == "WORD" and not is_known(word.text, names)]
    if not any(word.kind == "VERB" for word in words[: index + 1]):
        word = words[min(index, len(words) - 1)].text
        cause = f"a command begins with what to do, such as put, stack, open, pour or go, and not with {word!r}"
    elif undoable := [word.text for word in words if (word.kind, word.meaning) == ("VERB", "other")]:
        return no_goal_for(undoable[0])
    elif strange:
        cause = f"cannot make out {(word := strange[0].text)!r}; say it in other words"
    elif index == len(words):
        cause = f"the command stops short after {(word := words[-1].text)!r}"
    else:
        cause = f"cannot make out {(word := words[index].text)!r} after {words[index - 1].text!r}; say it more simply"
    return Failure(Code.PHRASE, cause, word=word)


class _TreeReader:
    def __init__(self, words: list[Word]) -> None:
        self._words = words
        self._adverbs = dict[str, str]()

    def clause(self, tree: Tree[Token]) -> Clause:
        verb = next(each for each in self._own(tree) if each.kind == "VERB")
        self._adverbs |= {each.meaning: each.text for each in self._own(tree) if each.kind == "MANNER"}
        parts = [self._part(each) for each in tree.find_data("part")]
        parts = [part for part in parts if part.group or part.phrases]
        tops = (top.children for top in tree.find_data("fronted"))
        fronted = [self._phrase(child) for children in tops for child in children if isinstance(child, Tree)]
        if any(each.kind == "AND" and each.text in LIKEWISE for each in self._own(tree)):
            self._adverbs.setdefault("too", "")
        if fronted:
            first = parts[0] if parts else Part(None, ())
            parts[:1] = [Part(first.group, (*first.phrases, *fronted))]
        return Clause(verb, parts=parts, adverbs=self._adverbs)

    def _own(self, tree: Tree[Token]) -> list[Word]:
        return [self._words[child.start_pos or 0] for child in tree.children if isinstance(child, Token)]

    def _text(self, tree: Tree[Token]) -> str:
        return " ".join(self._words[token.start_pos or 0].text for token in tree.scan_values(bool))

    def _part(self, tree: Tree[Token]) -> Part:
        group = None
        phrases = []
        for child in tree.children:
            if isinstance(child, Token) and (word := self._words[child.start_pos or 0]).kind == "PLACE":
                phrases.append(Phrase(word.meaning, word.text, sense=word.sense))
            elif isinstance(child, Token):
                self._adverbs[word.meaning] = word.text
            elif child.data == "recipient":
                if (word := self._own(child)[0]).meaning != "me":
                    raise Failure(Code.PHRASE, f"cannot make out {self._text(tree)!r}", word=word.text)
                self._adverbs["here"] = word.text
            elif child.data == "group":
                group = self._group(child)
            else:
                phrases.append(self._phrase(child))
        return Part(group, tuple(phrases))

    def _phrase(self, tree: Tree[Token]) -> Phrase:
        own = self._own(tree)
        relation = next((each.meaning for each in own if each.kind in ("PREP", "BETWEEN", "PLACE")), "")
        groups = tuple(self._group(child) for child in tree.children if isinstance(child, Tree))
        words = tuple(each.text for each in own if each.kind == "WORD")
        negated = (relation == "without") != any(each.kind == "UN" for each in own)
        relative = negated or own[0].kind == "RELATIVE"
        text = self._text(tree)
        if result := own[0].kind == "RESULT":
            text = text.removeprefix(f"{own[0].text} ")
        if relation == "outside":
            relation, negated, relative = "in", not negated, True
        relation = "with" if relation == "without" else relation
        sense = next((each.sense for each in own if each.kind in ("PREP", "PLACE")), "")
        return Phrase(relation, text, groups, relative, words, negated, result, sense)

    def _group(self, tree: Tree[Token]) -> NounGroup:
        own = self._own(tree)
        names = list[list[str]]()
        apart = False
        for word in (word for each in tree.find_data("names") for word in [Word("ALSO", "", ""), *self._own(each)]):
            apart |= word.kind == "DET"
            if word.kind == "ALSO":
                names.append([])
            elif word.kind == "WORD":
                names[-1].append(word.text)
        meanings = {each.kind: each.meaning for each in reversed(own)}
        if meanings.get("DET") in QUANTIFIERS:
            meanings["DET"] = QUANTIFIERS[meanings["DET"]]
            names = [[*name, "thing"] for name in names]
        numbers = [int(each.meaning) for each in own if each.kind == "NUMBER"]
        count = int(meanings["NUMBER"]) if "NUMBER" in meanings else 2 if meanings.get("DET") == "both" else None
        return NounGroup(
            text=self._text(tree),
            at=next(tree.scan_values(lambda _: True)).start_pos or 0,
            names=tuple(map(tuple, names)),
            determiner=meanings.get("DET", ""),
            count=count,
            exact=count is not None and own[0].kind == "DET" and own[0].meaning != "any",
            pronoun=meanings.get("PRONOUN", ""),
            apart=apart,
            among=numbers[1] if len(numbers) > 1 else None,
        )
