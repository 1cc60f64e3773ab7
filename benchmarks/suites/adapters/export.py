"""A suite's scene at one reset as plain MJCF, without its robot unless that is to do the task."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.suites.adapters.episode import Episode
from eisa.robosuite.server.export import Export


def export_scene(episode: Episode, mount_offset_m: Iterable[float], file: Path) -> None:
    """Writes the scene. A site `robot_mount` is where the suite's arm stood, plus an offset in the world.

    It faces the suite's tool point, to the nearest quarter turn. A scene that keeps its robots has no such site.
    """
    export = Export(episode.xml, episode.model, episode.data)
    export.remove(episode.left_out if episode.keeps_robots else [episode.robot_base, *episode.left_out])
    episode.lighten(export, file.parent)
    if not episode.keeps_robots:
        _add_mount(episode, export, mount_offset_m)
    export.add_start_keyframe()
    file.write_text(export.text(), "utf-8")


def _add_mount(episode: Episode, export: Export, mount_offset_m: Iterable[float]) -> None:
    base_m = episode.data.body(episode.robot_base).xpos
    toward = episode.tool()[0] - base_m
    yaw = np.round(np.arctan2(toward[1], toward[0]) / (np.pi / 2)) * np.pi / 2
    export.add_mount(base_m + np.array(mount_offset_m), [np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)])
