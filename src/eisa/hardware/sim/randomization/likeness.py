"""Whether a distractor could be taken for one of a task's objects: by its color, its shape or its name."""

import colorsys
import math
from collections.abc import Iterable, Sequence

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.hardware.sim.randomization.decor import Primitive
from eisa.hardware.sim.work_extent import words_of
from eisa.isa.world import EntityInfo

LEAST_RGB_DISTANCE = 0.35
LEAST_HUE_DISTANCE = 0.11  # of the color wheel: red differs from yellow, but not from orange
GRAY_SATURATION = 0.25
FLAT = 0.45  # the most height of what is flat, as a share of its width
TALL = 1.35
SLENDER = 3.0  # the least length of a rod, as a multiple of its other sides
OUTLINES = {"box": "box", "sphere": "ball", "ellipsoid": "ball"}  # all else, as most tableware is, counts as round


class TaskObjects:
    """The looks of the entities that a task names."""

    def __init__(self, entities: Iterable[EntityInfo]) -> None:
        entities = list(entities)
        self._colors = [rgb for entity in entities for rgb in (entity.rgba[:3], *entity.accents_rgb)]
        self._words = {word for entity in entities for word in words_of(f"{entity.id} {entity.called}")}
        self._shapes = set[str]()
        for entity in entities:
            if shapes := [shape for shape in entity.shapes if shape.kind != "plane"]:
                size_m = np.ptp(ConvexSet.of(shapes).vertices, axis=0)
                kinds = [shapes[0].kind] if len(shapes) == 1 else ["cylinder"]
                kinds += ["box", "sphere"] if shapes[0].kind == "hull" else []
                self._shapes |= {_shape_class(kind, size_m.tolist()) for kind in kinds}

    def have_color(self, rgb: Sequence[float]) -> bool:
        """Whether one of them has a color that would get the same word."""
        return any(_alike(rgb, color) for color in self._colors)

    def have_shape(self, part: Primitive) -> bool:
        """Whether one of them has the outline and proportions of this primitive."""
        radius_m, half_m, _ = part.size_m
        size_m = (radius_m, radius_m, half_m) if part.kind == "cylinder" else part.size_m
        return _shape_class(part.kind, size_m) in self._shapes

    def have_word(self, name: str) -> bool:
        """Whether one of their names shares a word with this one."""
        return not self._words.isdisjoint(words_of(name))


def _alike(first: Sequence[float], second: Sequence[float]) -> bool:
    hues, saturations, _ = zip(colorsys.rgb_to_hsv(*first), colorsys.rgb_to_hsv(*second), strict=True)
    same_hue = min(saturations) > GRAY_SATURATION and abs((hues[0] - hues[1] + 0.5) % 1 - 0.5) < LEAST_HUE_DISTANCE
    return same_hue or math.dist(first, second) < LEAST_RGB_DISTANCE


def _shape_class(kind: str, size_m: Sequence[float]) -> str:
    _, middle_m, longest_m = sorted(size_m)
    if longest_m > SLENDER * middle_m:
        return "rod"
    ratio = size_m[2] / max(size_m[:2])
    return f"{'flat' if ratio < FLAT else 'tall' if ratio > TALL else 'squat'} {OUTLINES.get(kind, 'round')}"
