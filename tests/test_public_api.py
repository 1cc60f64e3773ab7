"""`docs/api.md` lists the public Python API: all that it lists exists, and all that is shown or exported is listed."""

import importlib
import pkgutil
import re
import tomllib
from pathlib import Path

import pytest

from eisa.compiler.catalog import BUNDLED

ROOT = Path(__file__).parents[1]
IMPORT = re.compile(r"^\s*from (eisa(?:\.\w+)*) import (?:\(([^)]*)\)|([\w, ]+))", re.MULTILINE)
DOTTED = re.compile(r"(?<![\w./-])eisa(?:\.\w+)+")
ROW = re.compile(r"^\| (`.*?`) \|(.*)\|(.*)\|$", re.MULTILINE)
QUOTED = re.compile(r"`([\w.]+)`")


def names_by_section(text):
    """The names in the first column of each section's table, by the section's heading."""
    sections = (section.split("\n", 1) for section in text.split("\n## ")[1:])
    return {
        heading.strip("`"): [name for names, _, _ in ROW.findall(table) for name in QUOTED.findall(names)]
        for heading, table in sections
    }


PAGE = (ROOT / "docs" / "api.md").read_text("utf-8")
MODULES = names_by_section(PAGE)
ENTRY_POINT_GROUPS = set(MODULES.pop("Entry-point groups"))
LISTED = {*MODULES, *(f"{module}.{name}" for module, names in MODULES.items() for name in names)}


def names_shown():
    patterns = ("README.md", "docs/*.md", "examples/**/*.md", "examples/**/*.py")
    names = set()
    for text in (page.read_text("utf-8") for pattern in patterns for page in ROOT.glob(pattern)):
        names |= set(DOTTED.findall(text))
        for module, bracketed, plain in IMPORT.findall(text):
            names |= {f"{module}.{item.split()[0]}" for item in (bracketed or plain).split(",") if item.strip()}
    return names


@pytest.mark.parametrize("module", MODULES)
def test_each_listed_name_can_be_imported(module):
    assert MODULES[module]
    for name in MODULES[module]:
        pkgutil.resolve_name(f"{module}:{name}")


@pytest.mark.parametrize("module", MODULES)
def test_each_name_that_a_listed_module_exports_is_listed(module):
    exported = getattr(importlib.import_module(module), "__all__", ())
    assert sorted(set(exported) - set(MODULES[module])) == []


def test_each_row_says_what_it_is_and_links_to_a_page():
    rows = ROW.findall(PAGE)
    assert len(rows) == PAGE.count("\n| `")
    assert [names for names, meaning, link in rows if not meaning.strip() or ".md" not in link] == []


def test_each_name_in_the_manual_and_the_examples_is_listed():
    names = names_shown() - ENTRY_POINT_GROUPS - set(BUNDLED)  # registered calls share the prefix
    assert len(names) > 100
    assert sorted(names - LISTED) == []


def test_the_examples_register_in_each_listed_group_and_no_other():
    projects = [tomllib.loads(file.read_text("utf-8"))["project"] for file in ROOT.glob("examples/*/pyproject.toml")]
    assert {group for project in projects for group in project["entry-points"]} == ENTRY_POINT_GROUPS


@pytest.mark.parametrize(
    "listing", sorted(ROOT.glob("tests/stored/*/manual_names.txt")), ids=lambda file: file.parent.name
)
def test_each_name_that_a_release_showed_is_listed_or_has_an_upgrade_step(listing):
    upgrade_steps = "".join(re.findall(r"### Upgrading(.*?)\n#", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.S))
    assert [
        name for name in listing.read_text().split() if name not in LISTED and f"`{name}`" not in upgrade_steps
    ] == []
