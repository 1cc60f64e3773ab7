"""From a sentence to the grammar's terminals. Where a word stands decides whether it is a verb or part of a name."""

import re
from collections.abc import Collection
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from eisa.command.parse.spellcheck import mended
from eisa.command.vocabulary import ADJECTIVES, KINDS, NUMBERS, SAME, Phrase, phrases, singular, split, table, usual
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.posture import POSTURES

MARKS = {",": ("AND", ","), ";": ("AND", "and"), ":": ("AND", ","), **dict.fromkeys(".!?", ("THEN", "."))}
OPENS_CLAUSE = (None, "AND", "THEN", "ORDER", "NOT")
ADVERBS = ("PARTICLE", "MANNER", "QUALIFIER")
UNPARSED = ("FILLER", "OPENER", "QUALIFIER", "GLUE")  # the grammar has no place for these
LONGEST = 7  # words in a phrase
UNKEPT = {
    "condition": "a command is what to achieve, with no condition or alternative",
    "amount": "no goal keeps an amount or a distance; say it without one",
    "neatness": "no goal keeps an alignment or a tolerance; say it without that",
    "correction": "it may take back what came before; say the command again without it",
}


class Word(NamedTuple):
    """`kind` is a terminal, and `text` what was said, with its spelling mended.

    `sense` narrows the meaning, as "stand" does "put". `at` is its place in the sentence, or -1 if nobody said it.
    In a clause's `words`, `said` is the text from before it was reworded for the grammar.
    """

    kind: str
    meaning: str
    text: str
    sense: str = ""
    at: int = -1
    said: str = ""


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
    said = split(sentence)
    verbs = {phrase[0] for phrase, kinds in _lexicon().items() if "VERB" in kinds}
    return [
        word if (word,) in _lexicon() else mended(word, known, verbs if before in ("", "then", "please") else own)
        for before, word in pairwise(["", *said])
    ]


def is_known(word: str, names: Collection[str]) -> bool:
    return not {word, singular(word)}.isdisjoint((*_known(), *names)) or word.isdigit()


def tag(sentence: str, names: Collection[str]) -> list[Word]:
    """Every word of the sentence, in order. Raises `Failure` for a word whose meaning no goal can keep."""
    if signed := re.search(r"(?<!\w)[-\u2212]\d+", sentence):  # `split` would drop the sign
        cause = f"cannot honour {signed[0]!r}: say the way in words, such as 'clockwise'"
        raise Failure(Code.PHRASE, cause, word=signed[0])
    words = classify(sentence, names)
    for word in words:
        if word.kind == "CONDITION":
            raise Failure(Code.PHRASE, f"cannot honour {word.text!r}: {UNKEPT[word.meaning]}", word=word.text)
    return words


def classify(sentence: str, names: Collection[str]) -> list[Word]:
    """Like `tag`, but it refuses nothing."""
    said = spelled(sentence, names)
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
    text = said[at]
    last = before[-1].kind if before else None
    if text in MARKS:
        return Word(*MARKS[text], text), at + 1
    rest = said[at + 1 :]
    if (text == "to" and _is_purpose(before, rest)) or (
        text == "but" and "VERB" in _kinds(rest[:1]) and rest[0] not in names
    ):
        return Word("AND", "and", text), at + 1
    if text == "each" and last in ("WORD", "PRONOUN") and "PREP" in _kinds(rest[:1]) and rest[0] != "of":
        return Word("GLUE", "", text), at + 1  # "the cubes each in the matching bin"
    labels = text == "number" and last == "WORD" and any(each.isdigit() or each in NUMBERS for each in rest[:1])
    if labels or (text == "'s" and last == "WORD"):
        return Word("GLUE", "", text), at + 1
    if (
        text == "just"
        and rest
        and last != "DET"
        and (last not in OPENS_CLAUSE or _opens_phrase(rest[0]))
        and not _clause_next(rest)
    ):
        return Word("QUALIFIER", "only" if _opens_phrase(rest[0]) or rest[0] in NUMBERS else "directly", text), at + 1
    if last == "DET" and text in names and text not in ("a", "the", "of"):
        return Word("WORD", text, text), at + 1
    for end in range(min(len(said), at + LONGEST), at, -1):
        meanings = _kinds(said[at:end])
        for kind in ("OPENER", "VERB", "PLACE", "PARTICLE", *meanings):
            if kind in meanings and _fits(kind, meanings, said[at:end], before, said[end:], names):
                return Word(kind, meanings[kind], " ".join(said[at:end])), end
    apart = text not in names and not _names_follow(said[at + 1 :], names, verbs=False)
    if text == "first" and apart and last != "DET":
        return Word("ORDER", text, text), at + 1
    addresses = text == "robot" and (last in OPENS_CLAUSE or not rest)
    if text == "'s" or (apart and (addresses or (text == "to" and last in OPENS_CLAUSE))):
        return Word("FILLER", "", text), at + 1
    if (text in NUMBERS or text.isdigit()) and last != "WORD" and (text != "one" or last != "DET"):
        return Word("NUMBER", text if text.isdigit() else str(NUMBERS.index(text)), text), at + 1
    return Word("WORD", text, text), at + 1


def _is_purpose(before: list[Word], rest: list[str]) -> bool:
    """ "Take the cube to put it away", "use the sponge to wipe"."""
    verbs = [each.meaning for each in before if each.kind == "VERB"]
    meaning = _kinds(rest[:1]).get("VERB")
    return bool(verbs and meaning) and (
        verbs[-1] == "use" or (str(meaning).startswith("put") and rest[1:2] in (["it"], ["them"]))
    )


def _kinds(phrase: list[str]) -> dict[str, str]:
    return _lexicon().get(tuple(phrase), {})


def _fits(
    kind: str, meanings: dict[str, str], phrase: list[str], before: list[Word], rest: list[str], names: Collection[str]
) -> bool:
    last = before[-1] if before else Word("", "", "")
    follows = rest[0] if rest else ""
    in_name = last.kind in ("DET", "NUMBER")
    leads_name = _names_follow(rest, names)
    verb_next = "VERB" in _kinds([follows])
    match kind:
        case "OPENER":
            opens = all(each.kind == "AND" for each in before) or (last.meaning == "." and "CONDITION" not in meanings)
            return opens and phrase[0] not in names
        case "VERB" if meanings[kind] == "avoid":
            return not _clause_next(rest)
        case "VERB":
            fronted = last.kind == "WORD" and before[0].kind == "PREP" and all(each.kind != "VERB" for each in before)
            opens = (last.kind or None) in OPENS_CLAUSE or (
                last.kind == "MANNER" and (len(before) < 2 or before[-2].kind in OPENS_CLAUSE)
            )
            return (
                opens
                or (last.kind == "MANNER" and last.text.startswith("be "))
                or (last.kind == "VERB" and last.meaning == "go" and follows != "to")
                or (fronted and phrase[0] not in names)
            )
        case "PLACE":
            governs = follows == "of" or ("PREP" in meanings and _opens_phrase(follows))
            return not (in_name or leads_name or governs) and (
                len(phrase) > 1 or phrase[0] not in names or last.kind == "VERB"
            )
        case "PARTICLE" if phrase == ["on"]:
            verb = next((word for word in reversed(before) if word.kind == "VERB"), None)
            return (
                verb is not None
                and verb.meaning == "turn"
                and (last is verb or not (leads_name or _opens_phrase(follows)))
            )
        case "PARTICLE" if meanings[kind] in POSTURES:  # not "the flat thing"
            return not in_name and not leads_name
        case "PARTICLE":
            after_verb = last.kind == "VERB" and (
                "PREP" not in meanings or phrase[0] == "off" or last.meaning == "push" or last.sense == "give"
            )
            ends = not (leads_name or _opens_phrase(follows)) if "PREP" in meanings else not leads_name
            return not in_name and (ends or (after_verb and last.meaning != "go"))
        case "PREP":
            return (
                not (in_name and len(phrase) == 1 and phrase[0] != "of")
                and not (not before and verb_next)
                and not (phrase in (["but"], ["without"]) and _clause_next(rest))
            )
        case "DET":
            is_label = last.kind == "WORD" and "a" in names  # "cube A"
            return phrase != ["a"] or (leads_name and not is_label)
        case "THEN" | "RELATIVE":
            return not in_name
        case "COPULA":
            return last.kind in ("WORD", "PRONOUN", "PLACE") and not (leads_name and follows not in ("open", "closed"))
        case "CONDITION" if meanings[kind] != "condition":
            return phrase[-1] not in names
        case "FILLER" | "QUALIFIER" if leads_name and (in_name or (last.kind == "WORD" and is_adjective(last.text))):
            return False  # "the fast car", "the red ok button"
        case "FILLER" | "QUALIFIER":
            return phrase[0] not in names or (len(phrase) > 1 and (last.kind or None) in OPENS_CLAUSE)
    return True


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
    return (
        (rest[0] in names and rest[0] not in ("a", "of"))
        or is_adjective(rest[0])
        or not kinds - {"VERB"}
        or rest[0] in ("open", "closed")
    )


def is_adjective(word: str) -> bool:
    return usual([word])[-1] in ADJECTIVES
