"""Tells apart the uses of "and": between clauses, between things, and within a name."""

from collections.abc import Collection, Iterator

from eisa.command.parse.tagger import NOTHING, Word, is_adjective
from eisa.command.vocabulary import NUMBERS

OPENS_NAME = ("WORD", "DET", "NUMBER", "PRONOUN")
MODIFIERS = ("PREP", "UN", "RELATIVE", "MANNER", "PARTICLE", "PLACE", "BETWEEN")


def tag_conjunctions(words: list[Word], nouns: Collection[str]) -> Iterator[Word]:
    """Retags conjunctions: an "and" within a name as ALSO, and one that goes with "between" or "except" as TIE."""
    tying = None
    last = NOTHING
    for index, word in enumerate(words):
        after = words[index + 1 : index + 4]
        if word.kind == "AND" and after:
            if _within_name(last, after, nouns):
                word = word._replace(kind="ALSO")
            elif tying and after[0].kind in OPENS_NAME:
                word = word._replace(kind="TIE")
                tying = tying if tying == "except" else None
            elif word.meaning == "," and after[0].kind in MODIFIERS and [each.kind for each in after[1:2]] != ["VERB"]:
                continue
        elif word.kind == "NUMBER" and last.kind == "ALSO":
            word = word._replace(kind="WORD", text=word.meaning)
        elif word.text == "of" and last.kind == "NUMBER":
            word = word._replace(kind="OF")
        elif word.kind == "VERB" and word.meaning == "go" and after and after[0].kind == "VERB":  # "go get it"
            continue
        elif word.kind in ("PREP", "BETWEEN", "VERB"):
            tying = word.meaning if word.meaning in ("between", "except") else None
        yield (last := word)


def _within_name(last: Word, after: list[Word], nouns: Collection[str]) -> bool:
    """Whether an "and" lies within one noun phrase, as in "the red and the blue cube" or "bowl 1 and 2"."""
    if last.kind != "WORD":
        return False
    if after[0].kind == "NUMBER":
        counts = any(each.kind == "WORD" or each.text == "of" for each in after[1:2])
        return (last.text.isdigit() or last.text in NUMBERS) and not counts
    named = next((each for each in after[:2] if each.kind != "DET"), after[0])
    return named.kind == "WORD" and is_adjective(last.text) and is_adjective(named.text) and last.text not in nouns
