"""The manual's relative links lead somewhere, and the tests that it names exist."""

import re
from pathlib import Path
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
TARGET = re.compile(r'\]\(([^)\s]+)[^)]*\)|\b(?:src|href)="([^"]+)"')


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings, with a number after a repeated one."""
    headings = re.findall(r"^#+ +(.*?) *$", re.sub(r"\]\([^)]*\)", "", prose(page)), re.MULTILINE)
    slugs = [re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings]
    return {f"{slug}-{n}" if (n := slugs[:at].count(slug)) else slug for at, slug in enumerate(slugs)}


def resolves(page, target):
    name, _, anchor = unquote(target).partition("#")
    file = page.parent / name if name else page
    return file.exists() and (not anchor or file.suffix != ".md" or anchor in anchors(file))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    targets = ["".join(groups) for groups in TARGET.findall(re.sub(r"`[^`\n]*`", "", prose(page)))]
    assert [each for each in targets if not re.match(r"[a-z]+:", each) and not resolves(page, each)] == []


def test_each_test_named_for_a_clause_is_in_its_file():
    page = ROOT / "docs" / "specifications.md"
    named = re.findall(r"\[`(\w+)`\]\(([^)]+\.py)\)", prose(page))
    assert named
    assert [name for name, file in named if f"def {name}(" not in (page.parent / file).read_text("utf-8")] == []
