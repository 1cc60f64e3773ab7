"""The user's own wordings, from a file or a list, with placeholders for an episode's objects."""

import csv
import os
import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path
from random import Random
from typing import Literal

from eisa._util.documents import Document, read_document
from eisa._util.documents.reader import MIB, read_text
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError
from eisa.learning.language.descriptions import Describer
from eisa.learning.language.templates import Unsayable

Wordings = Literal["generated", "instruction"] | tuple[str, ...]
WordingSource = str | os.PathLike[str] | Sequence[str]
MOST_WORDINGS = 10_000
MOST_CHARACTERS = 2000
BULLET = re.compile(r"^(?:[-*•–]|\(?\d+[.):]?|\w+ ?\d+:)\s+")  # noqa: RUF001
QUOTED = re.compile(r"""^["'“‘](.*)["'”’],?$""")  # noqa: RUF001
HEADING = re.compile(r"[A-Za-z_]+|.*:|[-=_*]+")
PLACEHOLDER = re.compile(r"(?i)(\bthe )?{([^{}]*?)(\.colou?r)?}")


def load_wordings(source: object, entities: Collection[str]) -> Wordings:
    """The validated form of the `wordings` option. `entities` are the ids that a placeholder may name."""
    if source in ("generated", "instruction"):
        return "generated" if source == "generated" else "instruction"
    if isinstance(source, str | os.PathLike):
        document = _read(Path(source))
    elif isinstance(source, list | tuple):
        document = Document(list(source))
    else:
        raise InputError(f"wordings are 'generated', 'instruction', a file or a list of texts, not {source!r:.60}")
    listed = document.data
    location: tuple[str, ...] = ()
    if isinstance(listed, dict) and list(listed) == ["wordings"]:
        listed = listed["wordings"]
        location = ("wordings",)
    if not isinstance(listed, list) or not 0 < len(listed) <= MOST_WORDINGS:
        raise document.error(location, f"wordings are a list of 1 to {MOST_WORDINGS:,} texts, one a line")
    for index, text in enumerate(listed):
        if fault := _fault(text, entities):
            raise document.error((*location, index), fault)
    return tuple(dict.fromkeys(" ".join(text.split()) for text in listed))


def expanded(wording: str, describer: Describer, random: Random) -> str:
    """A wording with its placeholders filled in. Raises `Unsayable` if an object has no such words in this episode."""

    def words(found: re.Match[str]) -> str:
        article, name, asks_color = found.groups(default="")
        if name not in describer.scene.things:
            raise Unsayable(f"this episode has no {name!r}")
        if asks_color:
            if not (color := describer.color(describer.whole(name))):
                raise Unsayable(f"{name!r} has no plain color")
            return article + color
        text = describer.describe(name, random, lasting=True).text
        return article + text.removeprefix("the ") if article else text

    return PLACEHOLDER.sub(words, wording)


def _read(file: Path) -> Document:
    if not os.path.exists(file):  # noqa: PTH110 (never raises)
        cause = f"the wordings {str(file)!r:.80} are no file; give a file with one a line, 'generated' or 'instruction'"
        raise InputError(cause, code=Code.FILE)
    if file.suffix.lower() in (".yaml", ".yml", ".json"):
        return read_document(file)
    lines = enumerate(read_text(file, 4 * MIB).splitlines(), 1)
    texts = {number: _bare(line, file, number) for number, line in lines if not line.lstrip().startswith("#")}
    numbers = [number for number, text in texts.items() if text]
    located: dict[tuple[str | int, ...], int] = {(index,): number for index, number in enumerate(numbers)}
    return Document([texts[number] for number in numbers], file, lambda: located)


def _bare(line: str, file: Path, number: int) -> str:
    """A line's text, without the bullet, number or quotation marks that people and spreadsheets add."""
    if file.suffix.lower() in (".csv", ".tsv"):
        rows = (next(csv.reader([line], delimiter=mark), []) for mark in ",;\t")
        line, *more = [cell for cell in max(rows, key=len) if cell.strip()] or [""]
        if more:
            cause = "has more than one column; keep only the wordings, or name the file .txt if it is plain text"
            raise InputError(cause, code=Code.SYNTAX, file=file, line=number)
    return QUOTED.sub(r"\1", BULLET.sub("", line.strip())).strip()


def _fault(text: object, entities: Collection[str]) -> str:
    if not isinstance(text, str) or not text.strip():
        return f"a wording is a sentence, not {text!r:.60}; in YAML, quote one that has a colon or begins with a brace"
    if len(text) > MOST_CHARACTERS:
        return f"the wording has {len(text):,} characters, and the most is {MOST_CHARACTERS:,}"
    if any(unicodedata.category(each) in ("Cc", "Cs") for each in "".join(text.split())):
        return f"{text!r:.60} has a character that cannot be shown; save the file as UTF-8 text"
    if HEADING.fullmatch(text.strip()):
        return f"{text!r:.60} looks like a heading, and no instruction; delete it, or begin its line with #"
    if unknown := [found[2] for found in PLACEHOLDER.finditer(text) if found[2] not in entities]:
        return f"the placeholder {{{unknown[0]}}} names no entity of the scene; {suggest(unknown[0], entities)}"
    return ""
