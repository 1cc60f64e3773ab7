"""Spelling correction, which never turns one real word into another."""

from collections.abc import Collection
from functools import cache

from spellchecker import SpellChecker

RARE = 200  # uses in the dictionary's 1.6 billion words
SHORTEST = 3
LONG = 7
LONGEST = 24


@cache
def _english() -> SpellChecker:
    return SpellChecker()


def correct_spelling(word: str, known: Collection[str], preferred: Collection[str]) -> str:
    """The only known word at an edit distance of 1, or of 2 for a long word. Otherwise the word itself."""
    if word in known or not SHORTEST <= len(word) <= LONGEST or not (word.isascii() and word.isalpha()):
        return word
    english = _english()
    if english[word] > RARE:
        return word
    once = english.edit_distance_1(word)
    near = {each for each in once if each in known}
    if not near and len(word) >= LONG:
        alike = (each for each in known if abs(len(each) - len(word)) <= 2 and each[:1] == word[:1])
        near = {each for each in alike if not once.isdisjoint(english.edit_distance_1(each))}
    shuffled = {each for each in near if sorted(each) == sorted(word)}
    near = shuffled or near.intersection(preferred) or near
    return near.pop() if len(near) == 1 else word
