"""Where the models are that an MJCF file attaches. MuJoCo reads each one's meshes from its own folder."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

MAX_NESTING = 20  # of files within files


def attached_folders(file: Path, depth: int = 0) -> list[tuple[str, Path]]:
    """Each attached model's prefix and folder, the longest prefix first. A spec does not tell an element's file."""
    elements = list(_elements(file, file.parent, depth))
    folders = list[tuple[str, Path]]()
    models = {}
    for model in (element for element in elements if element.tag == "model"):
        child = file.parent / model.get("file", "")
        stated = (each.get("model") for each in _elements(child, child.parent, depth) if each.tag == "mujoco")
        models[model.get("name") or next(stated, None)] = child
    for attach in (element for element in elements if element.tag == "attach" and element.get("model") in models):
        prefix = attach.get("prefix", "")
        child = models[attach.get("model")]
        folders.append((prefix, child.parent))
        folders += [(prefix + inner, folder) for inner, folder in attached_folders(child, depth + 1)]
    return sorted(folders, key=lambda each: -len(each[0]))


def _elements(file: Path, main_folder: Path, depth: int) -> Iterator[ElementTree.Element]:
    """A file's elements with its includes', which are sought from the main file, then from the one that names them."""
    try:
        root = ElementTree.parse(file).getroot()
    except (OSError, ElementTree.ParseError):  # MuJoCo has read it, or says what is wrong with it
        return
    for element in root.iter() if depth < MAX_NESTING else ():
        yield element
        if element.tag == "include":
            name = element.get("file", "")
            included = main_folder / name if (main_folder / name).is_file() else file.parent / name
            yield from _elements(included, main_folder, depth + 1)
