"""What an object may be called: the words of its name that a person would say, and those of its shape."""

from eisa.command.grounding.names import Name, noun_like, shapes_of
from eisa.command.vocabulary import (
    GENERIC,
    GRAMMATICAL,
    KINDS,
    MARKS,
    MATERIALS,
    PURPOSES,
    STRUCTURAL,
    lemmatize,
    singular,
    split,
)
from eisa.learning.language.templates import TEMPLATES
from eisa.scene_graph.scene_object import SceneObject

SOLIDS = {"cube": ("cube", "cuboid"), "ball": ("ball",), "cylinder": ("cylinder", "disc")}  # the shapes of each noun
OBLONG = 1.5  # the longest side over the shortest
SILENT = frozenset((*GENERIC, *STRUCTURAL))
SYNONYMS: dict[str, list[str]] = TEMPLATES["synonyms"]


def name_words(thing: SceneObject, name: Name) -> list[str]:
    """The words of its name as they are spelled, up to its noun. There are none if the name does not say what it is."""
    words = [word for word in split(thing.info.called or thing.id.rpartition("/")[2]) if word.isalnum()]
    ends = [at for at, word in enumerate(words, 1) if name.noun in (singular(word), lemmatize([word])[-1])]
    return words[: ends[-1]] if ends and _is_telling(name.noun) else []


def nouns_of(thing: SceneObject, name: Name) -> list[str]:
    """The nouns and compounds that are true of it, its own first. One that stands twice is twice as likely."""
    words = name_words(thing, name)
    shapes = _shape_nouns(thing)
    kind = thing.info.kind
    if kind and not (words and (name.noun == kind or name.noun in KINDS)):
        return [kind]
    if not words or _belies_shape(words[-1], thing):
        aliases = sorted(word for word in name.aliases if word in KINDS)
        return aliases[:1] or shapes or ["container" if thing.hollow else "object"]
    own = [*_compounds(words) * 4, *[words[-1]] * 3]
    synonyms = SYNONYMS.get(words[-1], [])
    plain = len([word for word in words if noun_like(word)]) == 1 and thing.loose and not thing.info.labels
    if name.noun in SOLIDS:
        return [*own, *shapes]
    return [*own, *synonyms, *(shapes[:1] if plain and shapes[:1] != ["block"] else [])]


def is_named(thing: SceneObject, name: Name) -> bool:
    """Whether its name or its kind says what it is."""
    return bool(name_words(thing, name) or thing.info.kind)


def plural(noun: str) -> str:
    """The plural of a regular noun."""
    if singular(noun) != noun:
        return noun
    return noun + ("es" if noun.endswith(("ch", "sh", "x", "s")) else "s")


def _compounds(words: list[str]) -> list[str]:
    """The noun with the word before it, as in "moka pot". Of a longer name, that may be half of another phrase."""
    if len(words) < 2 or not _is_telling(modifier := words[-2]) or modifier in (*MARKS, *GRAMMATICAL):
        return []
    known = modifier in (*MATERIALS, *PURPOSES.get(words[-1], ()))
    return [" ".join(words[-2:])] if known or sum(map(noun_like, words)) == 2 else []


def _is_telling(word: str) -> bool:
    return word == "orange" or (noun_like(word) and word.isalpha() and word not in SILENT)


def _shape_nouns(thing: SceneObject) -> list[str]:
    shapes = shapes_of(thing) if len(thing.info.shapes) == 1 else set()
    return next((nouns for shape, nouns in TEMPLATES["shapes"].items() if shape in shapes), [])


def _belies_shape(noun: str, thing: SceneObject) -> bool:
    """Whether the noun is that of a solid which it is not, as when a seed has drawn another instance."""
    if not _shape_nouns(thing):  # of a mesh, only its proportions tell
        return noun in ("cube", "ball", "sphere") and thing.size_m.max() > OBLONG * thing.size_m.min()
    fitting = ("cube",) if noun == "cube" else SOLIDS.get(lemmatize([noun])[-1])
    return fitting is not None and shapes_of(thing).isdisjoint(fitting)
