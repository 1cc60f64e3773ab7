"""Why nothing in the scene fits a name, down to the word at fault."""

from collections.abc import Sequence

from eisa.command.grounding.attributes import NEGATIONS, Describer
from eisa.command.grounding.roles import Role
from eisa.command.vocabulary import GENERIC
from eisa.isa.base import suggest
from eisa.isa.errors import Code, Failure


def nothing_is(text: str, words: list[str], role: Role, describer: Describer) -> Failure:
    layout = describer.layout
    noun = describer.noun_of(words)

    def named(words: list[str]) -> list[str]:
        return describer.matching(words, layout.nameable)[0]

    if unfit := [name for name in named(words) if not role.admits(layout, name)]:
        return Failure(Code.PARAMETER, f"{unfit[0]!r} {role.lacks}", entity=unfit[0])
    if noun not in GENERIC and (alike := named([noun])):
        odd = next(
            (
                word
                for word in words
                if word not in (noun, *NEGATIONS) and not describer.matching([word, noun], alike)[0]
            ),
            None,
        )
        cause = f"no {noun} is known to be {odd!r}" if odd else f"no {noun} is left to be {text!r}"
        return Failure(Code.UNKNOWN_NAME, f"{cause}; there is {listed(alike)}", candidates=alike)
    begun = (end for end in range(len(words) - 1, 0, -1) if words[end - 1] in describer.names.nouns)
    if end := next((end for end in begun if named(words[:end])), 0):
        return Failure(Code.UNKNOWN_NAME, f"cannot honour {' '.join(words[end:])!r} in {text!r}", name=text)
    hint = suggest("_".join(words), layout.things)
    return Failure(Code.UNKNOWN_NAME, f"nothing in the scene is {text!r}; {hint}", name=text)


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
