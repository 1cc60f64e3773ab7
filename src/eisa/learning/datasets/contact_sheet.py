"""A dataset's contact sheet: a few moments of a few episodes from each camera, in one picture."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.hardware.sim.rgb_renderer import viewable
from eisa.learning.datasets.reader import Dataset

CONTACT_SHEET = "contact_sheet.jpg"
MOST_ROWS = 12  # each of one episode from one camera
MOMENTS = 6
CELL_HEIGHT = 144
MOST_CELL_WIDTH = 320
CAPTION_HEIGHT = 18
GAP = 2
PAPER = "#111827"
INK = "#e5e7eb"


def contact_sheet(dataset: Dataset) -> bytes:
    """The JPEG file of a dataset that has episodes and all their videos. Its episodes are spread over the dataset."""
    cameras = dataset.header.cameras
    count = len(dataset.episodes)
    chosen = np.linspace(0, count - 1, min(count, max(1, MOST_ROWS // len(cameras)))).round().astype(int).tolist()
    width = min(MOST_CELL_WIDTH, max(CELL_HEIGHT * camera.pixels[0] // camera.pixels[1] for camera in cameras))
    block_height = CAPTION_HEIGHT + len(cameras) * (CELL_HEIGHT + GAP)
    sheet = Image.new("RGB", (MOMENTS * (width + GAP) + GAP, len(chosen) * block_height), PAPER)
    draw = ImageDraw.Draw(sheet)
    font = ImageFont.load_default(12)
    for block, index in enumerate(chosen):
        top = block * block_height
        attempt = dataset.episodes[index]
        outcome = "" if attempt.status == "succeeded" else f", {attempt.status}"
        words = " ".join(dataset.episode(index).task.split())[:200]
        draw.text((2 * GAP, top + GAP), f"episode {index}, seed {attempt.seed}{outcome}: {words}", INK, font)
        for row, camera in enumerate(cameras):
            row_top = top + CAPTION_HEIGHT + row * (CELL_HEIGHT + GAP)
            for column, cell in enumerate(_cells(dataset, index, camera, width)):
                sheet.paste(cell, (GAP + column * (width + GAP), row_top))
            draw.text((3 * GAP, row_top + GAP), camera.name, INK, font, stroke_width=1, stroke_fill=PAPER)
    sheet.save(stream := io.BytesIO(), "JPEG", quality=85)
    return stream.getvalue()


def _cells(dataset: Dataset, index: int, camera: CameraConfig, most_width: int) -> list[Image.Image]:
    """Evenly spaced pictures of a video, from its first to its last."""
    frames = np.linspace(0, dataset.episode(index).length - 1, MOMENTS).round().astype(int).tolist()
    scale = min(CELL_HEIGHT / camera.pixels[1], most_width / camera.pixels[0])
    size = max(1, round(camera.pixels[0] * scale)), max(1, round(camera.pixels[1] * scale))
    cells = {
        frame: Image.fromarray(viewable(picture, camera.modality)).resize(size)
        for frame, picture in enumerate(dataset.pictures(index, camera.key))
        if frame in frames
    }
    return [cells[frame] for frame in frames]
