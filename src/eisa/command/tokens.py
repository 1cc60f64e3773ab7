"""From a sentence to the grammar's terminals. Where a word stands decides whether it is a verb or part of a name."""

from collections.abc import Collection, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from eisa.command.spelling import mended
from eisa.command.vocabulary import ADJECTIVES, KINDS, NUMBERS, SAME, Phrase, phrases, split, table, usual
from eisa.isa.errors import Code, Failure

MARKS = {",": ("AND", ","), ";": ("AND", "and"), ":": ("AND", ","), **dict.fromkeys(".!?", ("THEN", "."))}
OPENS_CLAUSE = (None, "AND", "THEN", "ORDER", "NOT")
OPENS_NAME = ("WORD", "DET", "NUMBER", "PRONOUN")
LONGEST = 7  # words in a phrase


class Word(NamedTuple):
    """`kind` is a terminal, and `text` what was said, with its spelling mended."""

    kind: str
    meaning: str
    text: str


@cache
def _lexicon() -> dict[Phrase, dict[str, str]]:
    found: dict[Phrase, dict[str, str]] = {}
    for kind, meanings in table("lexicon").items():
        for meaning, text in meanings.items():
            for first, *rest in phrases(text):
                forms = (
                    (first, first + "ing", first[:-1] + "ing", first + first[-1] + "ing") if kind == "VERB" else [first]
                )
                for form in forms:
                    found.setdefault((form, *rest), {})[kind] = meaning
    return found


@cache
def _known() -> frozenset[str]:
    kinds = (word for key, words in KINDS.items() for word in (key, *words))
    own = (word for phrase in _lexicon() for word in phrase if not word.endswith("ing") or word == "everything")
    return frozenset((*own, *kinds, *SAME, *ADJECTIVES, *NUMBERS))


def spelled(sentence: str, names: Collection[str]) -> list[str]:
    """`names` are the words in the names of the scene's things."""
    own = {*names, *(name + "s" for name in names)}
    known = _known() | own
    said, verbs = split(sentence), {phrase[0] for phrase, kinds in _lexicon().items() if "VERB" in kinds}
    return [
        word if (word,) in _lexicon() else mended(word, known, verbs if before in ("", "then", "please") else own)
        for before, word in pairwise(["", *said])
    ]


def tag(sentence: str, names: Collection[str], nouns: Collection[str]) -> list[Word]:
    """`nouns` say what the scene's things are. Raises `Failure` for a word whose meaning no goal can keep."""
    said, tagged, at = spelled(sentence, names), list[Word](), 0
    while at < len(said):
        word, at = _next(said, at, tagged, names)
        if word.kind == "CONDITION":
            cause = f"cannot honour {word.text!r}: a command is what to achieve, with no condition or alternative"
            raise Failure(Code.PHRASE, cause, word=word.text)
        tagged += [word] * (word.kind != "FILLER")
    return list(_linked(tagged, nouns))


def _next(said: list[str], at: int, before: list[Word], names: Collection[str]) -> tuple[Word, int]:
    text, last = said[at], before[-1].kind if before else None
    if text in MARKS:
        return Word(*MARKS[text], text), at + 1
    purpose = _lexicon().get(tuple(said[at + 1 : at + 2]), {}).get("VERB") == "put" and said[at + 2 : at + 3] in (
        ["it"],
        ["them"],
    )
    if text == "to" and purpose and before:
        return Word("AND", "and", text), at + 1
    if last == "DET" and text in names and text not in ("a", "the", "of"):
        return Word("WORD", text, text), at + 1
    for end in range(min(len(said), at + LONGEST), at, -1):
        meanings = _lexicon().get(tuple(said[at:end]), {})
        for kind in ("VERB", "PLACE", "PARTICLE", *meanings):
            if kind in meanings and _fits(kind, meanings, said[at:end], before, said[end:], names):
                return Word(kind, meanings[kind], " ".join(said[at:end])), end
    leads_verb = (last in OPENS_CLAUSE or not said[at + 1 :]) and text in ("robot", "first", "to")
    if text == "'s" or (leads_verb and text not in names and not _names_follow(said[at + 1 :], names, verbs=False)):
        return Word("FILLER", "", text), at + 1
    if (text in NUMBERS or text.isdigit()) and last != "WORD" and (text != "one" or last != "DET"):
        return Word("NUMBER", text if text.isdigit() else str(NUMBERS.index(text)), text), at + 1
    return Word("WORD", text, text), at + 1


def _fits(
    kind: str, meanings: dict[str, str], phrase: list[str], before: list[Word], rest: list[str], names: Collection[str]
) -> bool:
    last, follows = before[-1] if before else Word("", "", ""), rest[0] if rest else ""
    in_name, leads_name = last.kind in ("DET", "NUMBER"), _names_follow(rest, names)
    verb_next = "VERB" in _lexicon().get((follows,), {})
    match kind:
        case "VERB":
            fronted = last.kind == "WORD" and before[0].kind == "PREP" and all(each.kind != "VERB" for each in before)
            opens = (last.kind or None) in OPENS_CLAUSE or (
                last.kind == "MANNER" and (len(before) < 2 or before[-2].kind in OPENS_CLAUSE)
            )
            return (
                opens
                or (last.kind == "VERB" and last.meaning == "go" and follows != "to")
                or (fronted and phrase[0] not in names)
            )
        case "PLACE":
            return not (in_name or leads_name or follows == "of") and (
                len(phrase) > 1 or phrase[0] not in names or last.kind == "VERB"
            )
        case "PARTICLE":
            after_verb = last.kind == "VERB" and (
                "PREP" not in meanings or phrase[0] == "off" or last.meaning == "push"
            )
            ends = not (leads_name or _opens_phrase(follows)) if "PREP" in meanings else not leads_name
            return not in_name and (ends or (after_verb and last.meaning != "go"))
        case "PREP":
            return (
                not (in_name and len(phrase) == 1 and phrase[0] != "of")
                and not (not before and verb_next)
                and not (phrase == ["but"] and _clause_next(rest))
            )
        case "DET":
            return phrase != ["a"] or leads_name
        case "THEN" | "RELATIVE":
            return not in_name
        case "FILLER":
            return phrase[0] not in names or (len(phrase) > 1 and (last.kind or None) in OPENS_CLAUSE)
    return True


def _clause_next(rest: list[str]) -> bool:
    return any(not {"VERB", "NOT"}.isdisjoint(_lexicon().get(tuple(rest[:length]), {})) for length in (1, 2, 4))


def _opens_phrase(word: str) -> bool:
    return not {"DET", "PRONOUN"}.isdisjoint(_lexicon().get((word,), {}))


def _names_follow(rest: list[str], names: Collection[str], *, verbs: bool = True) -> bool:
    """Whether the next word may be part of a name."""
    if not rest or rest[0] in MARKS:
        return False
    kinds = {kind for length in range(1, LONGEST) for kind in _lexicon().get(tuple(rest[:length]), {})}
    if not verbs and not {"VERB", "FILLER", "NOT"}.isdisjoint(kinds):
        return False
    return (
        (rest[0] in names and rest[0] not in ("a", "of"))
        or _adjective(rest[0])
        or not kinds - {"VERB"}
        or rest[0] in ("open", "closed")
    )


def _adjective(word: str) -> bool:
    return usual([word])[-1] in ADJECTIVES


def _linked(tagged: list[Word], nouns: Collection[str]) -> Iterator[Word]:
    """An "and" within a name becomes ALSO, and one that goes with "between" or "except" becomes TIE."""
    tying = None
    for index, word in enumerate(tagged):
        last, after = (
            tagged[index - 1] if index else word,
            [each for each in tagged[index + 1 : index + 4] if each.kind != "AND"],
        )
        if word.kind == "WORD" and word.text == "but":
            word = word._replace(kind="AND")
        if word.kind == "AND" and last.kind == "AND":
            continue
        if word.kind == "AND" and after:
            named = next((each for each in after[:2] if each.kind != "DET"), word)
            if (
                last.kind == named.kind == "WORD"
                and _adjective(last.text)
                and _adjective(named.text)
                and last.text not in nouns
            ):
                word = word._replace(kind="ALSO")
            elif tying and after[0].kind in OPENS_NAME:
                word, tying = word._replace(kind="TIE"), tying if tying == "except" else None
            elif word.meaning == "," and after[0].kind in (
                "PREP",
                "RELATIVE",
                "MANNER",
                "PARTICLE",
                "PLACE",
                "BETWEEN",
            ):
                continue
        elif word.text == "of" and last.kind == "NUMBER":
            word = word._replace(kind="OF")
        elif word.kind == "VERB" and word.meaning == "go" and after and after[0].kind == "VERB":  # "go get it"
            continue
        elif word.kind in ("PREP", "BETWEEN", "VERB"):
            tying = word.meaning if word.meaning in ("between", "except") else None
        yield word
