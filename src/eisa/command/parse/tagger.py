"""The tagger: gives each word one of the grammar's terminals, by the lexicon and by its context."""

import re
from collections.abc import Callable, Collection
from functools import cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from eisa.command.parse.adjuncts import adjunct_at
from eisa.command.parse.spellcheck import correct_spelling
from eisa.command.vocabulary import ADJECTIVES, KINDS, NUMBERS, SAME, Phrase, lemmatize, phrases, singular, split, table
from eisa.geometry.posture import POSTURES
from eisa.isa.errors import Code, Failure

MARKS = {",": ("AND", ","), ";": ("AND", "and"), ":": ("AND", ","), **dict.fromkeys(".!?", ("THEN", "."))}
OPENS_CLAUSE = ("", "AND", "THEN", "ORDER", "NOT")
BESIDE = ("next_to", "left", "right", "front", "back", "under", "over")
ADVERBS = ("PARTICLE", "MANNER", "QUALIFIER")
UNPARSED = ("FILLER", "OPENER", "QUALIFIER", "GLUE")  # the grammar has no place for these
TRIED_FIRST = ("OPENER", "VERB", "RESULT", "AND", "COPULA", "RELATIVE", "PLACE", "PARTICLE", "PRONOUN")
LONGEST = 7  # words in a phrase
UNSUPPORTED = {
    "condition": "a command is what to achieve, with no condition or alternative",
    "amount": "no goal keeps an amount or a distance; say it without one",
    "neatness": "no goal keeps an alignment or a tolerance; say it without that",
    "correction": "it may take back what came before; say the command again without it",
}


class Word(NamedTuple):
    """A tagged word or fixed phrase. `kind` is its terminal, and `text` what was said, with its spelling corrected.

    `sense` narrows the meaning, as "stand" does "put". `at` is its place in the sentence, or -1 if nobody said it. In a
    clause's `words`, `said` is the text from before it was reworded for the grammar.
    """

    kind: str
    meaning: str
    text: str
    sense: str = ""
    at: int = -1
    said: str = ""


NOTHING = Word("", "", "")  # stands before the first word and after the last


@cache
def _lexicon() -> dict[Phrase, dict[str, str]]:
    found: dict[Phrase, dict[str, str]] = {}
    for kind, meanings in table("lexicon").items():
        for meaning, text in meanings.items():
            for first, *rest in phrases(text):
                gerunds = (first + "ing", first[:-1] + "ing", first + first[-1] + "ing") if kind == "VERB" else ()
                for form in (first, *gerunds):
                    found.setdefault((form, *rest), {})[kind] = meaning
    return found


@cache
def _known() -> frozenset[str]:
    kinds = (word for key, words in KINDS.items() for word in (key, *words))
    own = (word for phrase in _lexicon() for word in phrase if not word.endswith("ing") or word == "everything")
    return frozenset((*own, *kinds, *SAME, *ADJECTIVES, *NUMBERS))


def tokenize_corrected(sentence: str, names: Collection[str]) -> list[str]:
    """The tokens of a sentence, with typos corrected. `names` are the words in the names of the scene's objects."""
    own = {*names, *(name + "s" for name in names)}
    known = _known() | own
    said = split(sentence)
    verbs = {phrase[0] for phrase, kinds in _lexicon().items() if "VERB" in kinds}
    return [
        word
        if (word,) in _lexicon()
        else correct_spelling(word, known, verbs if before in ("", "then", "please") else own)
        for before, word in pairwise(["", *said])
    ]


def is_known(word: str, names: Collection[str]) -> bool:
    """Whether a word is in the vocabulary or in `names`, or is a number."""
    return not {word, singular(word)}.isdisjoint((*_known(), *names)) or word.isdigit()


def tag(sentence: str, names: Collection[str]) -> list[Word]:
    """The tagged words of a sentence. Raises `Failure` for a word whose meaning no goal can express."""
    if signed := re.search(r"(?<!\w)[-\u2212]\d+", sentence):  # `split` would drop the sign
        cause = f"cannot honor {signed[0]!r}: say the way in words, such as 'clockwise'"
        raise Failure(Code.PHRASE, cause, word=signed[0])
    words = classify(sentence, names)
    for word in words:
        if word.kind == "CONDITION":
            raise Failure(Code.PHRASE, f"cannot honor {word.text!r}: {UNSUPPORTED[word.meaning]}", word=word.text)
    return words


def classify(sentence: str, names: Collection[str]) -> list[Word]:
    """The tagged words of a sentence. Unlike `tag`, it refuses nothing."""
    said = tokenize_corrected(sentence, names)
    at = 0
    words = list[Word]()
    parsed = list[Word]()
    while at < len(said):
        word, at = _next(said, at, parsed, names)
        meaning, _, sense = word.meaning.partition("/")
        words.append(word._replace(meaning=meaning, sense=sense, at=len(words)))
        if word.kind not in UNPARSED:
            parsed.append(words[-1])
    return words


def _next(said: list[str], at: int, before: list[Word], names: Collection[str]) -> tuple[Word, int]:
    """The word or longest fixed phrase that begins at `at`, and where the next begins."""
    single = _Span(said[at : at + 1], before, said[at + 1 :], names)
    if before and not single.in_name and (adjunct := adjunct_at(said[at:])):
        return Word(adjunct.kind, adjunct.meaning, " ".join(said[at : at + adjunct.length])), at + adjunct.length
    if word := _tag_ahead_of_lexicon(single):
        return word, at + 1
    for end in range(min(len(said), at + LONGEST), at, -1):
        span = _Span(said[at:end], before, said[end:], names)
        for kind in (*TRIED_FIRST, *span.meanings):
            if kind in span.meanings and (kind not in CONTEXT_RULES or CONTEXT_RULES[kind](span)):
                return Word(kind, span.meanings[kind], " ".join(span.phrase)), end
    return _tag_outside_lexicon(single), at + 1


class _Span:
    """Consecutive tokens in their context: the tagged words `before` them and the `rest` of the sentence."""

    def __init__(self, phrase: list[str], before: list[Word], rest: list[str], names: Collection[str]) -> None:
        self.phrase = phrase
        self.before = before
        self.rest = rest
        self.names = names
        self.meanings = _kinds(phrase)
        self.last = before[-1] if before else NOTHING
        self.follows = rest[0] if rest else ""
        self.opens_clause = self.last.kind in OPENS_CLAUSE
        self.in_name = self.last.kind in ("DET", "NUMBER")
        self.leads_name = _names_follow(rest, names)

    @property
    def verb(self) -> Word:
        """The latest verb."""
        return next((word for word in reversed(self.before) if word.kind == "VERB"), NOTHING)

    @property
    def next_meanings(self) -> dict[str, str]:
        """The terminals and meanings of the longest phrase of the lexicon that comes next."""
        return next(filter(None, (_kinds(self.rest[:length]) for length in range(LONGEST, 0, -1))), {})

    @property
    def leads_relation(self) -> bool:
        """Whether a relation such as "beside" or "between" comes next."""
        meanings = self.next_meanings
        return "BETWEEN" in meanings or meanings.get("PREP") in BESIDE


def _tag_ahead_of_lexicon(span: _Span) -> Word | None:
    """The tag of a token whose context overrules the lexicon."""
    (text,) = span.phrase
    last = span.last.kind
    follows = span.follows
    if text in MARKS:
        return Word(*MARKS[text], text)
    verb_next = "VERB" in _kinds([follows]) and follows not in span.names
    if text == "to" and _is_purpose(span):
        return Word("AND", "purpose", text)
    if text == "but" and verb_next:
        return Word("AND", "and", text)
    floats = text == "each" or (text == "both" and any(word.kind == "AND" for word in span.before))
    if floats and last in ("WORD", "PRONOUN") and "PREP" in _kinds([follows]) and follows != "of":
        return Word("GLUE", "", text)  # "the cubes each in the matching bin"
    if last == "WORD" and text == "number" and (follows.isdigit() or follows in NUMBERS):
        return Word("GLUE", "", text)
    if text in ("side", "level") and last == "WORD" and is_adjective(span.last.text) and follows in span.names:
        return Word("GLUE", "", text)  # "the left-side plate"
    qualifies = follows and last != "DET" and (not span.opens_clause or _opens_phrase(follows))
    if text == "just" and qualifies and not _clause_next(span.rest):
        return Word("QUALIFIER", "only" if _opens_phrase(follows) or follows in NUMBERS else "directly", text)
    counts = text.isdigit() and any(word != singular(word) for word in takewhile(_is_free, span.rest))  # "the 2 cups"
    if last == "DET" and text in span.names and text not in ("a", "the", "of") and not counts:
        return Word("WORD", text, text)
    return None


def _tag_outside_lexicon(span: _Span) -> Word:
    """The tag of a token for which no entry of the lexicon fits."""
    (text,) = span.phrase
    last = span.last.kind
    apart = text not in span.names and not _names_follow(span.rest, span.names, verbs=False)
    if text == "first" and apart and last != "DET":
        return Word("ORDER", text, text)
    if text == "'s" and last == "WORD":
        return Word("GLUE", "", text)
    addresses = text == "robot" and (span.opens_clause or not span.rest)
    if text == "'s" or (apart and (addresses or (text == "to" and span.opens_clause))):
        return Word("FILLER", "", text)
    if (text in NUMBERS or text.isdigit()) and last != "WORD" and (text != "one" or last != "DET"):
        return Word("NUMBER", text if text.isdigit() else str(NUMBERS.index(text)), text)
    return Word("WORD", text, text)


def _is_purpose(span: _Span) -> bool:
    """Whether "to" opens a purpose clause: "take the cube to put it away", "use the sponge to wipe"."""
    if span.verb is NOTHING or "VERB" not in _kinds([span.follows]):
        return False
    objects = span.rest[2:3] if span.rest[1:2] in (["on"], ["off"]) else span.rest[1:2]
    return span.verb.meaning == "use" or any(map(_opens_phrase, objects))


def _is_free(word: str) -> bool:
    """Whether a word is no mark, and in the lexicon at most as a verb."""
    return word not in MARKS and _kinds([word]).keys() <= {"VERB"}


def _kinds(phrase: list[str]) -> dict[str, str]:
    return _lexicon().get(tuple(phrase), {})


def _is_opener(span: _Span) -> bool:
    first = all(word.kind == "AND" for word in span.before)
    new_sentence = span.last.meaning == "." and "CONDITION" not in span.meanings
    return (first or new_sentence) and span.phrase[0] not in span.names


def _is_verb(span: _Span) -> bool:
    last = span.last
    before = span.before
    if span.meanings["VERB"] == "avoid":
        return not _clause_next(span.rest)
    if span.meanings["VERB"] == "rise" and (span.leads_name or _opens_phrase(span.follows)):
        return False  # "stand up the bottle"
    if last.kind == "MANNER":
        return len(before) < 2 or before[-2].kind in OPENS_CLAUSE or last.text.startswith("be ")
    if last.kind == "VERB":
        return last.meaning == "go" and span.follows != "to"
    fronted = (
        last.kind == "WORD"
        and before[0].kind in ("PREP", "BETWEEN", "RELATIVE")
        and all(word.kind != "VERB" for word in before)
    )
    return span.opens_clause or (fronted and span.phrase[0] not in span.names)


def _is_place(span: _Span) -> bool:
    governs = span.follows == "of" or ("PREP" in span.meanings and _opens_phrase(span.follows))
    is_name = len(span.phrase) == 1 and span.phrase[0] in span.names and span.last.kind != "VERB"
    return not (span.in_name or span.leads_name or governs or is_name)


def _is_particle(span: _Span) -> bool:
    last = span.last
    has_object = span.leads_name or _opens_phrase(span.follows)
    if span.meanings["PARTICLE"] in ("on", "active") and "PREP" in span.meanings:
        counted = span.follows.isdigit() or span.follows in NUMBERS
        return (last.kind, last.meaning) == ("VERB", "turn") or not (has_object or counted)
    if span.meanings["PARTICLE"] in (*POSTURES, "inverted", "around"):  # not "the flat thing"
        return not span.in_name and not span.leads_name and not ("PREP" in span.meanings and has_object)
    phrasal = "PREP" not in span.meanings or span.phrase[0] == "off" or last.meaning in ("push", "turn")
    phrasal |= last.sense in ("give", "plug")
    ends = not (has_object if "PREP" in span.meanings else span.leads_name)
    return not span.in_name and (ends or (last.kind == "VERB" and phrasal and last.meaning != "go"))


def _is_preposition(span: _Span) -> bool:
    if span.meanings["PREP"] == "around":  # not "the big round thing"
        return _opens_phrase(span.follows)
    if span.phrase in (["over", "to"], ["up", "to"], ["from", "in"]):  # "over to the left of", "from in between"
        longer = (_kinds([span.phrase[-1], *span.rest[:length]]) for length in range(1, LONGEST))
        return not span.rest or all({"PREP", "BETWEEN", "RESULT"}.isdisjoint(kinds) for kinds in longer)
    return not (
        (span.in_name and len(span.phrase) == 1 and span.phrase != ["of"])
        or (not span.before and "VERB" in _kinds([span.follows]))
        or (span.phrase in (["but"], ["without"]) and _clause_next(span.rest))
    )


def _is_determiner(span: _Span) -> bool:
    is_label = span.last.kind == "WORD" and "a" in span.names  # "cube A"
    return span.phrase != ["a"] or (span.leads_name and not is_label)


def _is_copula(span: _Span) -> bool:
    after_subject = span.last.kind in ("WORD", "PRONOUN", "PLACE")
    if span.meanings["COPULA"] == "is/bare" and span.verb.meaning != "want":
        return False  # "I want the cup placed on the shelf", and not "take the cup placed on the shelf"
    return after_subject and (not span.leads_name or span.follows in ("open", "closed"))


def _is_result(span: _Span) -> bool:
    if span.verb.meaning in ("", "want") or span.in_name:
        return False
    if span.meanings["RESULT"] == "spot":
        return span.leads_relation and span.phrase[-1] not in span.names
    return not {"PREP", "BETWEEN"}.isdisjoint(span.next_meanings)


def _is_conjunction(span: _Span) -> bool:
    if span.meanings["AND"] == "means":
        return span.follows.endswith("ing") and "VERB" in _kinds([span.follows]) and span.follows not in span.names
    return True


def _is_relative(span: _Span) -> bool:
    """Whether it opens a description. "From" does before a relation, and "the one" after a noun and a comma."""
    sense = span.meanings["RELATIVE"].partition("/")[2]
    if sense == "source":
        return span.leads_relation
    if sense == "apposed":
        listed = any(each in ("and", "&") for each in takewhile(lambda word: word != ",", span.rest))
        after_noun = span.last.meaning == "," and [word.kind for word in span.before[-2:-1]] == ["WORD"]
        closed = "," in span.rest and (not listed or "between" in span.rest)
        after_aside = span.rest[span.rest.index(",") + 1 :] if closed else []
        goes_on = after_aside[1:] if after_aside[:1] == ["and"] else after_aside
        return after_noun and closed and not any(map(_opens_phrase, goes_on[:1]))
    return not span.in_name and span.last.kind != "VERB"


def _is_pronoun(span: _Span) -> bool:
    if "/" not in span.meanings["PRONOUN"]:
        return True
    named = any(word.kind == "WORD" for word in span.before)
    ends = not span.rest or span.follows in MARKS or not {"PREP", "PARTICLE"}.isdisjoint(_kinds([span.follows]))
    return named and span.last.kind == "VERB" and ends and span.follows != "of" and not span.leads_name


def _is_glue(span: _Span) -> bool:
    if span.phrase[-1] in span.names:
        return False
    match span.meanings["GLUE"]:
        case "spot":
            return span.leads_relation
        case "suffix":
            return span.last.kind == "WORD" and (span.leads_name or span.phrase == ["itself"])
    return span.in_name and is_adjective(span.follows)


def _is_outside_name(span: _Span) -> bool:
    if span.leads_name and (span.in_name or (span.last.kind == "WORD" and is_adjective(span.last.text))):
        return False  # "the fast car", "the red ok button"
    return span.phrase[0] not in span.names or (len(span.phrase) > 1 and span.opens_clause)


# Where a phrase may have each terminal that the lexicon gives it. A terminal with no rule fits anywhere.
CONTEXT_RULES: dict[str, Callable[[_Span], bool]] = {
    "OPENER": _is_opener,
    "VERB": _is_verb,
    "PLACE": _is_place,
    "PARTICLE": _is_particle,
    "PREP": _is_preposition,
    "DET": _is_determiner,
    "COPULA": _is_copula,
    "CONDITION": lambda span: span.meanings["CONDITION"] == "condition" or span.phrase[-1] not in span.names,
    "RESULT": _is_result,
    "AND": _is_conjunction,
    "RELATIVE": _is_relative,
    "PRONOUN": _is_pronoun,
    "GLUE": _is_glue,
    "SIDE": lambda span: span.last.kind == "WORD" and not span.leads_name,
    "MANNER": lambda span: span.meanings["MANNER"] != "little" or not span.leads_name,  # not "a little cube"
    "THEN": lambda span: not span.in_name,
    **dict.fromkeys(("FILLER", "QUALIFIER"), _is_outside_name),
}


def _clause_next(rest: list[str]) -> bool:
    return any({"VERB", "NOT", "ORDER", "THEN"} & _kinds(rest[:length]).keys() for length in range(1, LONGEST))


def _opens_phrase(word: str) -> bool:
    return not {"DET", "PRONOUN"}.isdisjoint(_kinds([word]))


def _names_follow(rest: list[str], names: Collection[str], *, verbs: bool = True) -> bool:
    """Whether the next word may be part of a name."""
    if not rest or rest[0] in MARKS:
        return False
    kinds = {kind for length in range(1, LONGEST) for kind in _kinds(rest[:length])}
    if not verbs and not {"VERB", "FILLER", "QUALIFIER", "NOT"}.isdisjoint(kinds):
        return False
    named = rest[0] in names and rest[0] not in ("a", "of")
    return named or is_adjective(rest[0]) or kinds <= {"VERB"} or rest[0] in ("open", "closed")


def is_adjective(word: str) -> bool:
    """Whether a word is one of color, place, size or rank."""
    return lemmatize([word])[-1] in ADJECTIVES
