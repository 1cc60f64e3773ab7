"""Renders the scene graph from over the speaker's shoulder, with a grid of anchors that a model can point at."""

import io
import math
from dataclasses import dataclass
from itertools import product
from string import ascii_uppercase
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import UP, Array, Transform, cross, norm
from eisa.scene_graph.graph import SceneGraph

WIDTH = 512
HEIGHT = 384
FOV_RAD = 0.8
PITCH_RAD = 0.95
FOCAL = HEIGHT / 2 / math.tan(FOV_RAD / 2)
COLUMNS = 10
ROWS = 8
SKY = (0.93, 0.95, 0.98)
LIGHT = np.array([-0.3, 0.4, 0.866])


class Anchor(NamedTuple):
    """A labeled pixel, the entity that it shows and the world point at its depth."""

    pixel: tuple[int, int]
    entity: str
    point_m: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Picture:
    """A color image and a point cloud, without the robot. `shown` has each pixel's index into `names`, or -1."""

    colors: Array
    points: Array
    shown: NDArray[np.int_]
    names: list[str]

    @classmethod
    def of(cls, scene: SceneGraph) -> Self:
        """Renders the objects that have been seen, by ray casting."""
        camera = _camera(scene)
        things = [each for each in scene.things.values() if each.seen]
        x, y = np.meshgrid((np.arange(WIDTH) + 0.5 - WIDTH / 2) / FOCAL, (np.arange(HEIGHT) + 0.5 - HEIGHT / 2) / FOCAL)
        rays = np.stack([x, y, np.ones_like(x)], axis=2) @ camera.rotation.T
        depths = np.full(x.shape, np.inf)
        shown = np.full(x.shape, -1)
        colors = np.tile(SKY, (*x.shape, 1))
        for index, thing in enumerate(things):  # a part follows its whole, and so shows on the shapes that they share
            for part in thing.solid.parts:
                window = _window(camera, part.vertices)
                if not (own := rays[window]).size:
                    continue
                spans = ConvexSet((part,)).spans(camera.position, own.reshape(-1, 3))
                depth = spans.enter.reshape(own.shape[:2])
                front = (depth > 0) & np.isfinite(depth) & (depth <= depths[window] + 1e-7)
                shade = 0.6 + 0.4 * np.maximum(spans.enter_normal.reshape(own.shape) @ (scene.view @ LIGHT), 0)
                depths[window][front] = depth[front]
                shown[window][front] = index
                colors[window][front] = shade[front, None] * thing.info.rgba[:3]
        points = camera.position + rays * np.where(shown < 0, 0, depths)[..., None]
        return cls(colors, points, shown, [each.id for each in things])

    def anchors(self) -> dict[str, Anchor]:
        """One anchor for each cell of the grid: at its center, or on a small object whose center is in the cell."""
        cell_w = WIDTH / COLUMNS
        cell_h = HEIGHT / ROWS
        pixels = {
            (c, r): (int((c + 0.5) * cell_w), int((r + 0.5) * cell_h)) for c, r in product(range(COLUMNS), range(ROWS))
        }
        areas = [np.argwhere(self.shown == index)[:, ::-1] for index in range(len(self.names))]
        for area in sorted((each for each in areas if 0 < len(each) < 2 * cell_w * cell_h), key=len, reverse=True):
            x, y = area[np.linalg.norm(area - area.mean(axis=0), axis=1).argmin()]
            pixels[int(x / cell_w), int(y / cell_h)] = int(x), int(y)
        return {
            f"{ascii_uppercase[column]}{row + 1}": Anchor(
                (x, y), self.names[self.shown[y, x]], tuple(self.points[y, x].tolist())
            )
            for (column, row), (x, y) in pixels.items()
            if self.shown[y, x] >= 0
        }

    def png(self, anchors: dict[str, Anchor] | None = None) -> bytes:
        """The image as a PNG file, with the anchors marked."""
        image = Image.fromarray((np.clip(self.colors, 0, 1) * 255).astype(np.uint8))
        draw = ImageDraw.Draw(image)
        font = ImageFont.load_default(11)
        file = io.BytesIO()
        for label, ((x, y), _, _) in (anchors or {}).items():
            draw.ellipse((x - 2, y - 2, x + 2, y + 2), "white", "black")
            draw.text((x + 4, y + 1), label, "white", font, stroke_width=1, stroke_fill="black")
        image.save(file, "PNG")
        return file.getvalue()


def _camera(scene: SceneGraph) -> Transform:
    """The pose of a camera that looks along its z axis, and frames all that can move and what is near that."""
    things = [each for each in scene.things.values() if each.seen and each.shape.parts and not each.info.person]
    loose = [each for each in things if each.info.mobility != "fixed"]
    near = [each for each in things if not each.wide and any(each.gap_m(other) < 0.5 for other in loose)]
    framed = [each.corners for each in (*loose, *near)] or [scene.base.position]
    corners = np.vstack(framed)
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    radius_m = max(0.15, *(norm(each) for each in (corners.min(axis=0) - middle, corners.max(axis=0) - middle)))
    forward = scene.axis("back") * math.cos(PITCH_RAD) - UP * math.sin(PITCH_RAD)
    right = scene.axis("right")
    rotation = np.column_stack([right, cross(forward, right), forward])
    return Transform(middle - forward * radius_m / math.sin(FOV_RAD / 2), rotation)


def _window(camera: Transform, vertices: Array) -> tuple[slice, slice]:
    local = camera.inverse().apply(vertices)
    if local[:, 2].min() <= 0:
        return slice(None), slice(None)
    pixels = np.clip(local[:, :2] / local[:, 2:] * FOCAL + (WIDTH / 2, HEIGHT / 2), 0, (WIDTH, HEIGHT))
    left, top = np.floor(pixels.min(axis=0)).astype(int)
    right, bottom = np.ceil(pixels.max(axis=0)).astype(int)
    return slice(top, bottom), slice(left, right)
