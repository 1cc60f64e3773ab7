"""The color by which an object may be described."""

import colorsys
from itertools import product

from eisa.command.grounding.colors import color_terms
from eisa.command.vocabulary import COLORS, HUES
from eisa.isa.world import EntityInfo

SHADES = ("black", "white", "grey")
UNSET = ((1, 1, 1), (0.5, 0.5, 0.5))  # MuJoCo's colors for a material and a geom that state none
# How far light and randomization may change what a camera sees.
HUE_TURNS = (-0.015, 0.015)
SCALES = (0.9, 1.1)
SPOKEN = {"grey": "gray", "cyan": "teal"}


def color_of(info: EntityInfo, modifiers: list[str]) -> str:
    """Its color in words, or "" if people might disagree. `modifiers` are the words of its name before the noun.

    A name's colors are believed unless its geoms plainly have another hue, as after a randomization.
    """
    stated = stated_colors(modifiers)
    seen = _plain_color(info)
    if stated:
        belied = seen and seen not in SHADES and color_terms(info.rgba)[1].isdisjoint(stated)
        return "" if belied else " and ".join(SPOKEN.get(word, word) for word in stated)
    return SPOKEN.get(seen, seen)


def stated_colors(modifiers: list[str]) -> list[str]:
    """The colors that the words of a name give, or else that its material implies."""
    return [word for word in modifiers if word in COLORS] or [HUES[word] for word in modifiers if word in HUES]


def _plain_color(info: EntityInfo) -> str:
    """The one color of its surface, unless that lies near the border of another."""
    if info.accents_rgb or info.rgba[:3] in UNSET:
        return ""
    hue, saturation, value = colorsys.rgb_to_hsv(*info.rgba[:3])
    term = color_terms(info.rgba)[0]
    nearby = (
        colorsys.hsv_to_rgb((hue + turn) % 1, min(1, saturation * fade), min(1, value * dim))
        for turn, fade, dim in product(HUE_TURNS, SCALES, SCALES)
    )
    return term if all(term in color_terms(rgb)[1] for rgb in nearby) else ""
