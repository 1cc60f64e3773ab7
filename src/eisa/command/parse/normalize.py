"""Normalization: rewrites idioms into the words and the word order that the grammar accepts."""

from collections.abc import Iterator
from itertools import pairwise

from eisa.command.parse.tagger import NOTHING, Word, is_adjective
from eisa.geometry.posture import POSTURES
from eisa.isa.errors import Code, Failure

LINKS = ("AND", "THEN", "ORDER")
CARRIED = ("put", "stack", "open", "close", "press")  # the meanings of the verbs that may be left out
WANT = Word("VERB", "want", "put")


def normalize(words: list[Word]) -> list[Word]:
    """The tagged words, with idioms replaced, omitted verbs restored and words of time moved to the front."""
    return _front_time_words(
        _restore_gapped_verbs(_as_imperative(list(_expand_idioms(_with_sides_first(_one_relative(words))))))
    )


def _one_relative(words: list[Word]) -> list[Word]:
    """Joins the words that open one description, such as "that is currently sitting" or "not located"."""
    result = list[Word]()
    for word in words:
        negated = [each.text for each in result[-1:]] == ["not"]
        at = len(result) - 1 - negated
        if word.kind != "RELATIVE" or (negated and word.sense in POSTURES):
            result.append(word)
        elif at >= 0 and result[at].kind == "RELATIVE":
            result[at] = result[at]._replace(sense=result[at].sense or word.sense)
        else:
            result.insert(at + 1, word)
    return result


def _with_sides_first(words: list[Word]) -> list[Word]:
    """Turns "to the plate's left" into "to the left of the plate"."""
    result = list[Word]()
    for word in words:
        at = max((at for at, each in enumerate(result) if each.kind not in ("WORD", "DET")), default=0)
        if word.kind == "SIDE" and result[at].kind == "PREP" and result[at].meaning in ("to", "at", "on", "in", "from"):
            side = word.text.removeprefix("'s ")
            result[at] = result[at]._replace(meaning=word.meaning, text=f"{result[at].text} the {side} of")
        elif word.meaning in ("its_left", "its_right") and result and result[at].meaning == "next_to":
            side = word.meaning.removeprefix("its_")  # "beside the plate, on its left"
            result[at] = result[at]._replace(meaning=side, text=f"to the {side} of")
        else:
            result.append(word)
    return result


def _expand_idioms(words: list[Word]) -> Iterator[Word]:
    words = [
        word._replace(kind="AND", meaning="and") if word.text == "but" and word.kind == "WORD" else word
        for word in words
    ]
    for last, word, after in zip([NOTHING, *words], words, [*words[1:], NOTHING], strict=False):
        if word.kind == "AND" and after.kind == "AND":
            continue
        if word.kind == "AND" and last.kind == "AND":
            yield word._replace(meaning=", and") if word.meaning in ("and", ",") else word
        elif word.meaning == "avoid" and word.kind == "VERB":
            yield from (Word("NOT", "not", word.text), word._replace(meaning="touch"))
        elif word.meaning in ("its_left", "its_right"):
            side = word.meaning.removeprefix("its_")
            yield from (Word("PREP", side, f"to the {side} of", at=word.at), Word("PRONOUN", "it", "it"))
        elif word.kind == "RELATIVE" and word.sense in POSTURES:  # "lying on the plate" says two things of it
            yield from (word._replace(text="that is"), Word("WORD", word.sense, word.sense))
            if after.kind in ("PREP", "BETWEEN", "PLACE") or after.text == "not":
                yield Word("RELATIVE", "that", "")
        elif word.kind == "PRONOUN" and word.text.startswith("what"):  # what follows says which, and never where to
            yield from (word._replace(text=word.text.split()[0]), Word("RELATIVE", "that", "is"))
        elif word.text == "not" and after.kind in ("PREP", "BETWEEN", "PLACE"):
            yield word._replace(kind="UN")
        elif word.kind == "PRONOUN" and word.meaning in ("everything", "something") and after.kind == "WORD":
            yield word._replace(kind="DET")  # "everything red"
        else:
            yield word


def _as_imperative(words: list[Word]) -> list[Word]:
    """Turns a statement into a command: "the sponge goes in the bin" gets a verb, and loses its "goes"."""
    if all(word.kind not in ("VERB", "COPULA") for word in words) and any(
        word.meaning in ("into", "onto") for word in words
    ):
        return [WANT, *words]
    result = list[Word]()
    verb = ""
    stated = False
    for word in words:
        if word.kind != "COPULA":
            verb, stated = (word.meaning, False) if word.kind == "VERB" else (verb, stated)
            result.append(word)
            continue
        if word.meaning == "is" and verb != "want":
            raise Failure(Code.PHRASE, f"cannot honor {word.text!r}: a command begins with what to do", word=word.text)
        if stated or verb != "want":
            links = [at + 1 for at, each in enumerate(result) if each.kind in LINKS and (verb or not at)]
            links = [at for at in links if not _joins_adjectives(result, at - 1)]
            result.insert(max(links, default=0), WANT)
        verb = "want"
        stated = True
    return result


def _joins_adjectives(words: list[Word], at: int) -> bool:
    return 0 < at < len(words) - 1 and is_adjective(words[at - 1].text) and is_adjective(words[at + 1].text)


def _restore_gapped_verbs(words: list[Word]) -> list[Word]:
    """Restores a gapped verb, as in "open the top drawer and then the bottom one", if it needs no particle."""
    result = list[Word]()
    for word, after in pairwise([*words, NOTHING]):
        result.append(word)
        verb = max((at for at, each in enumerate(result) if each.kind == "VERB"), default=None)
        if word.text.endswith(("then", "followed by")) and after.kind in ("DET", "NUMBER") and verb is not None:
            plain = all(each.kind not in ("NOT", "ORDER", "PARTICLE") for each in result[max(verb - 1, 0) :])
            if plain and result[verb].meaning in CARRIED:
                result += [result[verb], Word("MANNER", "too", "")]
    return result


def _front_time_words(words: list[Word]) -> list[Word]:
    """Moves a word of time from the end of its clause to the front, as in "but open the drawer first"."""
    result = list[Word]()
    for at, word in enumerate(words):
        timed = word.kind == "ORDER" or (word.kind, word.meaning) == ("THEN", "then")
        rest = [word for word in words[at + 1 :] if word.meaning != "." and word.kind != "AND"]
        verbs = [index for index, each in enumerate(result) if each.kind == "VERB"]
        ends = bool(verbs) and result[-1].kind not in LINKS and all(word.kind in LINKS for word in words[at + 1 :][:1])
        if word.text == "later" and not verbs:
            raise _untimely(word)
        if not timed or not ends or (word.text in ("then", "next") and (rest or len(verbs) == 1)):
            result.append(word)
            continue
        several = any(each.kind == "AND" for each in result[verbs[-1] :])
        if several or word.meaning in ("before", "after") or (word.meaning == "then" and (rest or len(verbs) == 1)):
            raise _untimely(word)
        result.insert(_start(result, verbs) if word.meaning == "first" else _link_of(result, verbs[-1]), word)
        result += [Word("THEN", ".", ""), Word("THEN", "then", "")] * bool(rest)
    return result


def _start(words: list[Word], verbs: list[int]) -> int:
    """Where the last clause begins, or that of its pronoun's antecedent: "but take the cube and put it away first"."""
    for verb, end in zip(reversed(verbs), [len(words), *reversed(verbs)], strict=False):
        start = _link_of(words, verb)
        if words[start - 1].text == "but" or all(word.kind != "PRONOUN" for word in words[verb:end]):
            break
    return start


def _link_of(words: list[Word], verb: int) -> int:
    return max((at + 1 for at, each in enumerate(words[:verb]) if each.kind in LINKS), default=0)


def _untimely(word: Word) -> Failure:
    cause = f"cannot honor {word.text!r} there: a command starts at once; say its steps in their order, with 'then'"
    return Failure(Code.PHRASE, cause, word=word.text)
