"""Checks the text of an MJCF or URDF file, and of those that it includes, before MuJoCo expands it."""

import html
import math
import re
from collections.abc import Iterator
from pathlib import Path

from eisa._util.documents import read_text
from eisa.isa.errors import Code, InputError

MAX_BYTES = 16 * 1024 * 1024
MAX_ELEMENTS = 10_000  # bodies, geoms and the like, once all is expanded
MAX_CELLS = 1 << 27  # of the textures, height fields and arrays that are given by their size alone
MAX_NESTING = 20  # of files within files
COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
TAG = re.compile(r"""<\s*(/?)([\w:]+)((?:"[^"]*"|'[^']*'|[^<>"'])*+)>""")
ATTRIBUTE = re.compile(r"""(?<![\w:])([\w:]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
# Looked for in the text, since MuJoCo would pass over them and the model would no longer know their lines.
REFUSED = {
    r"""\b(pos|quat|euler|size|fromto|mass|density|friction|xyz|rpy)\s*=\s*["'][^"']*\b(nan|inf)""": (
        "a number is not finite; give its value"
    ),
    r"<mimic\b": "a mimic joint in a scene is not planned for; make it fixed, or let it move by itself",
    r"<xacro:": "this is a xacro template; expand it to URDF first",
}
ELEMENTS = {"body", "geom", "site", "frame", "camera", "light", "pair", "link", "visual", "collision"}
SUBTREES = {"body", "frame"}
GRIDS = {"composite", "flexcomp", "replicate"}  # each makes as many elements as its `count` says
# The attributes whose product is the number of cells that an element takes.
CELLS = {"texture": ("width", "height"), "hfield": ("nrow", "ncol"), "numeric": ("size",)}
SIZE_FACTOR = 10_000  # each of `<size nkey>`, `nuser_geom` and the like takes a row for each of many things


def check_xml(text: str, file: Path) -> None:
    """Raises `InputError` for what MuJoCo would pass over, and for a small file that expands to a huge model."""
    _ElementCounter(file.parent).count(text, file, 0)


def without_comments(text: str) -> str:
    """The text without its XML comments. Lines keep their numbers."""
    return COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)


class _ElementCounter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._counts: dict[Path, float] = {}
        self._subtrees: dict[str, float] = {}  # the counts of the models, bodies and frames that `<attach>` may name
        self._cells = 0.0

    def count(self, text: str, file: Path, depth: int) -> float:
        """The elements that the file expands to."""
        text = without_comments(text)
        for pattern, cause in REFUSED.items():
            if found := re.search(pattern, text, re.IGNORECASE):
                raise _error(cause, Code.SCENE, file, text, found.start())
        tags = list(_tags(text))
        for _, name, attributes, _ in tags:  # assets may come after the bodies that use them
            if name == "model":
                self._remember(attributes.get("name", ""), self._count_file(attributes, file, depth))
        total = 0.0
        copies = [1.0]
        open_subtrees: list[tuple[str, float]] = []  # each with the total before it
        for offset, name, attributes, is_empty in tags:
            if name in SUBTREES and not is_empty:
                open_subtrees.append((attributes.get("name", ""), total))
            elif name.removeprefix("/") in SUBTREES and not is_empty and open_subtrees:
                subtree, before = open_subtrees.pop()
                self._remember(subtree, (total - before) / copies[-1])
            if name == "replicate" and not is_empty:
                copies.append(copies[-1] * _product(attributes, "count"))
            elif name == "/replicate" and len(copies) > 1:
                copies.pop()
            else:
                total += copies[-1] * self._elements(name, attributes, file, depth)
            self._cells += _cells(name, attributes)
            if (count := max(total, copies[-1])) > MAX_ELEMENTS:
                cause = f"expands to at least {count:,.0f} bodies, geoms and sites, over the limit of {MAX_ELEMENTS:,}"
                raise _error(f"{cause}; make fewer copies", Code.TOO_LARGE, file, text, offset)
            if self._cells > MAX_CELLS:
                cause = f"<{name}> brings the scene's arrays to over {MAX_CELLS:,} cells; give it a smaller size"
                raise _error(cause, Code.TOO_LARGE, file, text, offset)
        return total

    def _elements(self, name: str, attributes: dict[str, str], file: Path, depth: int) -> float:
        """How many one tag makes."""
        if name == "include":
            return self._count_file(attributes, file, depth)
        if name == "attach":
            source = attributes.get("body") or attributes.get("frame") or attributes.get("model", "")
            return self._subtrees.get(source, max(self._subtrees.values(), default=1))
        return _product(attributes, "count") if name in GRIDS else name in ELEMENTS

    def _remember(self, name: str, count: float) -> None:
        self._subtrees[name] = max(count, self._subtrees.get(name, 0))

    def _count_file(self, attributes: dict[str, str], parent: Path, depth: int) -> float:
        if depth >= MAX_NESTING:
            cause = f"files are nested more than {MAX_NESTING} deep; see that none includes itself"
            raise InputError(cause, code=Code.TOO_LARGE, file=parent)
        for file in (folder / attributes.get("file", "") for folder in (self._folder, parent.parent)):
            if file not in self._counts:
                try:
                    text = read_text(file, MAX_BYTES)
                except InputError as error:
                    if error.error.code == Code.TOO_LARGE:
                        raise
                    continue  # MuJoCo says better what is wrong with it
                self._counts[file] = self.count(text, file, depth + 1)
            return self._counts[file]
        return 0


def _tags(text: str) -> Iterator[tuple[int, str, dict[str, str], bool]]:
    """Each tag's offset, name, attributes and whether it closes itself. MuJoCo takes XML that strict parsers refuse."""
    for tag in TAG.finditer(text):
        name = tag[1] + tag[2]
        pairs = () if name in ELEMENTS - SUBTREES else ATTRIBUTE.findall(tag[3])
        attributes = {key: html.unescape(double or single) for key, double, single in pairs}
        yield tag.start(), name, attributes, tag[3].endswith("/")


def _product(attributes: dict[str, str], *keys: str) -> float:
    words = [word for key in keys for word in attributes.get(key, "").split()]
    return math.prod(max(1.0, float(word)) for word in words if re.fullmatch(r"\+?[0-9]+", word))


def _cells(name: str, attributes: dict[str, str]) -> float:
    if name == "size":
        return sum(SIZE_FACTOR * _product(attributes, key) for key in attributes if key.startswith(("nkey", "nuser_")))
    if name == "texture" and attributes.get("type", "cube") != "2d":  # six square faces
        return 6 * _product(attributes, "width") ** 2
    return _product(attributes, *CELLS[name]) if name in CELLS else 0


def _error(cause: str, code: str, file: Path, text: str, offset: int) -> InputError:
    return InputError(cause, code=code, file=file, line=text.count("\n", 0, offset) + 1)
