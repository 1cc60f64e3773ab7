"""Each Python name that the manual shows, or showed in a release, can be imported."""

import pkgutil
import re
from pathlib import Path

import pytest

from eisa.compiler.catalog import BUNDLED

ROOT = Path(__file__).parents[1]
IMPORT = re.compile(r"^\s*from (eisa(?:\.\w+)*) import (?:\(([^)]*)\)|([\w, ]+))", re.MULTILINE)
DOTTED = re.compile(r"(?<![\w./-])eisa(?:\.\w+)+")
ENTRY_POINT_GROUPS = {"eisa.calls", "eisa.drivers", "eisa.operations"}


def names_shown(root):
    pages = [
        root / "README.md",
        *root.glob("docs/*.md"),
        *root.glob("examples/**/*.md"),
        *root.glob("examples/**/*.py"),
    ]
    names = set()
    for text in (page.read_text("utf-8") for page in pages):
        names |= set(DOTTED.findall(text))
        for module, bracketed, plain in IMPORT.findall(text):
            names |= {f"{module}.{each.split()[0]}" for each in (bracketed or plain).split(",") if each.strip()}
    return names


def unresolved(names):
    missing = []
    for name in sorted(names):
        try:
            pkgutil.resolve_name(name)
        except (ImportError, AttributeError):
            missing.append(name)
    return missing


def test_each_name_in_the_manual_can_be_imported():
    names = names_shown(ROOT) - ENTRY_POINT_GROUPS - set(BUNDLED)  # registered calls share the prefix
    assert len(names) > 100
    assert unresolved(names) == []


@pytest.mark.parametrize(
    "listing", sorted(ROOT.glob("tests/stored/*/manual_names.txt")), ids=lambda file: file.parent.name
)
def test_each_name_that_a_release_showed_can_still_be_imported_or_has_an_upgrade_step(listing):
    upgrade_steps = "".join(re.findall(r"### Upgrading(.*?)\n#", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.S))
    assert [name for name in unresolved(listing.read_text().split()) if f"`{name}`" not in upgrade_steps] == []
