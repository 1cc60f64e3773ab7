"""Draws from the templates of `templates.toml`."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

TEMPLATES: dict[str, Any] = tomllib.loads(Path(__file__).with_name("templates.toml").read_text("utf-8"))


class Unsayable(Exception):
    """There are no true words for a goal or an object."""


def fill(templates: Iterable[str], slots: Mapping[str, str], random: Random) -> str:
    """One of the templates whose slots all have a value, filled in. Raises `Unsayable` if there is none."""
    usable = [each for each in templates if all(slots.get(slot) for slot in re.findall(r"{(\w+)}", each))]
    if not usable:
        raise Unsayable
    chosen = re.sub(r"\((.*?)\)", lambda found: random.choice(found[1].split("|")), random.choice(usable))
    return chosen.format_map(slots)


def listing(phrases: Sequence[str]) -> str:
    """The phrases as a list in English: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))
