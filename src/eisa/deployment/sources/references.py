"""How MJCF, URDF, `env.yaml` and a robot's file name other files, and how to point such a name elsewhere."""

import html
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from eisa._util.documents import read_document

DOCUMENT_SUFFIXES = (".yaml", ".yml", ".json")
COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
TAG = re.compile(r"""<\s*([\w:]+)((?:"[^"]*"|'[^']*'|[^<>"'])*+)>""")
ATTRIBUTE = re.compile(r"""(?<![\w:])(file\w*|meshdir|texturedir|assetdir)(\s*=\s*)(?:"([^"]*)"|'([^']*)')""")
STRIPS_PATHS = re.compile(r"""<robot\b|\bstrippath\s*=\s*["']true""")


class XmlReference(NamedTuple):
    """The name of a file or an asset folder, and the tag that gives it."""

    tag: str
    name: str
    is_folder: bool


def xml_references(text: str) -> Iterator[XmlReference]:
    """The references of an MJCF or URDF file. They are found as text, since MuJoCo takes XML that parsers refuse."""
    for tag, attributes in TAG.findall(COMMENT.sub("", text)):
        for key, _, double, single in ATTRIBUTE.findall(attributes):
            yield XmlReference(tag, html.unescape(double or single), is_folder=not key.startswith("file"))


def document_references(data: Any) -> Iterator[tuple[dict[str, Any], str]]:
    """Each mapping that names a file, with its key: a scene's `fpath`, or the `path` of a robot's `model`."""
    if isinstance(data, dict):
        if isinstance(data.get("fpath"), str):
            yield data, "fpath"
        if isinstance(model := data.get("model"), dict) and isinstance(model.get("path"), str):
            yield model, "path"
    for value in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from document_references(value)


def document_name(mapping: dict[str, Any], key: str) -> str:
    """A file in an installed package is named `PACKAGE:FILE`."""
    return f"{mapping['package']}:{mapping[key]}" if mapping.get("package") else str(mapping[key])


def redirect(file: Path, targets: Mapping[str, Path]) -> None:
    """Rewrites the file, so that each of these names in it gives way to a path."""
    if file.suffix.lower() in DOCUMENT_SUFFIXES:
        content = _redirected_document(read_document(file).data, targets).encode()
    elif file.suffix.lower() == ".glb":  # its header holds its length
        return
    else:
        text = file.read_bytes().decode(errors="surrogateescape")
        is_mesh = file.suffix.lower() in (".obj", ".mtl", ".dae", ".ply", ".gltf")
        content = (_redirected_mesh if is_mesh else _redirected_xml)(text, targets).encode(errors="surrogateescape")
    file.write_bytes(content)


def _redirected_document(data: Any, targets: Mapping[str, Path]) -> str:
    for mapping, key in list(document_references(data)):
        if target := targets.get(document_name(mapping, key)):
            mapping[key] = str(target)
            mapping.pop("package", None)
    return json.dumps(data, ensure_ascii=False)  # which is YAML too


def _redirected_xml(text: str, targets: Mapping[str, Path]) -> str:
    def replacement(found: re.Match[str]) -> str:
        target = targets.get(html.unescape(found[3] or found[4] or ""))
        return f'{found[1]}{found[2]}"{html.escape(str(target))}"' if target else found[0]

    return ATTRIBUTE.sub(replacement, text)


def _redirected_mesh(text: str, targets: Mapping[str, Path]) -> str:
    longest_first = sorted(targets, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), lambda found: str(targets[found[0]]), text)
