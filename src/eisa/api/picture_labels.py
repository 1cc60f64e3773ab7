"""Labels in the margins of a picture, each with a line to what it names."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.optimize import linear_sum_assignment

from eisa.geometry.transform import Array

MOST_CALLOUTS = 200
MOST_CHARACTERS = 48
ROW_PX = 36
PAD_PX = 10
LEGEND_PX = 30


class Callout(NamedTuple):
    """A label. `note` is written under `title`, and `pixel` is the column and row that it points at."""

    title: str
    note: str
    color: str
    pixel: Array


def with_callouts(picture: Image.Image, callouts: Sequence[Callout], legend: Mapping[str, str]) -> Image.Image:
    """A larger picture, with a row of a margin for each callout. `legend` gives the color of each kind.

    Rows are assigned so that the lines are shortest in sum, which also keeps any two from crossing.
    """
    in_view = [callout for callout in callouts if ((callout.pixel >= 0) & (callout.pixel < picture.size)).all()]
    shown = in_view[:MOST_CALLOUTS]
    large = ImageFont.load_default(14)
    small = ImageFont.load_default(12)
    widths = [large.getlength(_cut(text)) for callout in shown for text in (callout.title, callout.note)]
    margin = math.ceil(max(widths, default=0)) + 2 * PAD_PX
    rows = max(picture.height // ROW_PX, math.ceil(len(shown) / 2))
    height = max(picture.height, rows * ROW_PX)
    page = Image.new("RGB", (picture.width + 2 * margin, height + LEGEND_PX), "white")
    corner = (margin, (height - picture.height) // 2)
    page.paste(picture, corner)

    draw = ImageDraw.Draw(page)
    slots = np.array([(x, (row + 0.5) * ROW_PX) for x in (margin, margin + picture.width) for row in range(rows)])
    targets = np.reshape([callout.pixel + corner for callout in shown], (-1, 2))
    for index, slot in zip(*linear_sum_assignment(np.linalg.norm(targets[:, None] - slots, axis=2)), strict=True):
        callout = shown[index]
        x, y = slots[slot].tolist()
        target = tuple(targets[index].tolist())
        draw.line([(x, y), target], "white", 3)
        draw.line([(x, y), target], callout.color, 1)
        draw.circle(target, 4, callout.color, "white")
        side, text_x = ("r", x - PAD_PX) if x == margin else ("l", x + PAD_PX)
        draw.text((text_x, y), _cut(callout.title), callout.color, large, f"{side}s")
        draw.text((text_x, y + 14), _cut(callout.note), "#555555", small, f"{side}s")

    left_off = len(callouts) - len(shown)
    x = margin
    for text, color in {**legend, **({f"{left_off} more, not labelled": "#555555"} if left_off else {})}.items():
        draw.circle((x + 4, height + LEGEND_PX / 2), 4, color)
        draw.text((x + 14, height + LEGEND_PX / 2), text, color, large, "lm")
        x += math.ceil(large.getlength(text)) + 40
    return page


def _cut(text: str) -> str:
    """The text on one line, without its middle if it is long: exporters' names differ at either end."""
    text = " ".join(text.split())
    half = MOST_CHARACTERS // 2 - 1
    return text if len(text) <= MOST_CHARACTERS else f"{text[:half]}..{text[-half:]}"
