"""Imports the robot of a scene, through the cache of imported robots."""

import hashlib
import re
import shutil
import zipfile
import zlib
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

from eisa._util.documents.file_scan import scan
from eisa.deployment.sources import Sources
from eisa.geometry.transform import Transform
from eisa.isa.errors import Code, InputError
from eisa.robot_import.cache import MODEL, ROBOT_FILE, cached_import
from eisa.robot_import.two_arms import SECOND, joined
from eisa.robots import Robot, load_robot
from eisa.robots.description import ModelFile
from eisa.scene.draft import compile_spec
from eisa.scene.own_robot import OwnRobot
from eisa.scene.spec_edits import without_visuals

SCENE_SETTINGS = ("option", "size", "visual", "statistic")


def imported(own: OwnRobot, scene_file: Path) -> Robot:
    """The scene's robot, from a cached folder with its file, model and meshes, which is made again if deleted."""

    def write(folder: Path) -> None:
        _write_model(own, folder, scene_file)
        _write_robot_file(own, folder)

    return _loaded(cached_import(_content(own, scene_file), write))


def imported_pair(first: Robot, second: Robot, pose: Transform) -> Robot:
    """Two imported arms as one robot, from a cached folder likewise. The second stands at `pose` from the first."""
    assert first.document.file and second.document.file
    folders = first.document.file.parent, second.document.file.parent
    text = joined(first.document.data, second.document.data, pose).text()

    def write(folder: Path) -> None:
        shutil.copytree(folders[0], folder, dirs_exist_ok=True)
        shutil.copytree(folders[1], folder / SECOND)
        (folder / ROBOT_FILE).rename(folder / f"first_{ROBOT_FILE}")
        note = f"# Joined from first_{ROBOT_FILE} and {SECOND}/{ROBOT_FILE}, which mark each guess and are not read.\n"
        (folder / ROBOT_FILE).write_text(note + text, encoding="utf-8")

    return _loaded(cached_import(f"{folders[0].name} {folders[1].name} {text}".encode(), write))


_loaded = lru_cache(maxsize=4)(load_robot)  # the same `Robot` has its model and its tables ready


def _write_model(own: OwnRobot, folder: Path, scene_file: Path) -> None:
    spec = own.spec.copy()
    archive = folder / "model.mjz"
    model, _ = compile_spec(spec, scene_file)
    try:
        spec.encode(str(archive), model)
        with zipfile.ZipFile(archive) as files:  # whose checksums show a short write
            files.extractall(folder)
    except (ValueError, mujoco.FatalError, zipfile.BadZipFile) as error:
        raise InputError(f"MuJoCo cannot save it in {folder.parent.parent}: {error}", code=Code.SCENE) from None
    archive.unlink()
    (folder / MODEL).write_bytes(_without_scene_settings((folder / MODEL).read_text(encoding="utf-8")))


def _without_scene_settings(mjcf: str) -> bytes:
    root = ElementTree.fromstring(mjcf)
    root.attrib.clear()
    root[:] = [section for section in root if section.tag not in SCENE_SETTINGS]
    return bytes(ElementTree.tostring(root))


def _write_robot_file(own: OwnRobot, folder: Path) -> None:
    from eisa.robot_import.importer import UnfinishedImportError, import_robot  # most runs have no use for it

    try:
        sheet = import_robot("own", ModelFile(path=MODEL), None, folder / ROBOT_FILE)
    except UnfinishedImportError as error:  # loading it then gives the cause, and the user has a file to finish
        sheet = error.sheet
    (folder / ROBOT_FILE).write_text(sheet.text(), encoding="utf-8")


def _content(own: OwnRobot, scene_file: Path) -> bytes:
    """A digest of the robot's physics, appearance and asset files, and of the code that imports it."""
    spec = without_visuals(own.spec, scene_file)
    model, _ = compile_spec(spec, scene_file)
    digest = hashlib.sha256(
        Path(__file__).read_bytes() + _without_scene_settings(spec.to_xml()) + model.mesh_vert.tobytes()
    )
    digest.update(repr(_looks(own.spec, scene_file)).encode())
    return digest.digest()


def _looks(spec: mujoco.MjSpec, scene_file: Path) -> list[object]:
    """All that is only rendered. To compile that would take as long as the import that the cache saves."""
    by_name = defaultdict[str, list[str]](list)
    for file in Sources(scene_file).files.values():
        by_name[file.name].append(scan(file).digest)
    looks: list[object] = []
    for asset in (*spec.meshes, *spec.textures):
        files = [asset.file, *getattr(asset, "cubefiles", ())]
        looks.append([asset.name, *(by_name[re.split(r"[/\\]", file)[-1]] for file in files)])
    for elements, keys in (
        (spec.meshes, ("scale", "refpos", "refquat", "uservert", "userface", "usertexcoord")),
        (spec.textures, ("rgb1", "rgb2", "markrgb", "width", "height")),
        (spec.materials, ("rgba", "texrepeat", "specular", "shininess", "reflectance", "emission")),
        (spec.geoms, ("pos", "quat", "size", "fromto", "rgba", "group")),
    ):
        looks += [zlib.crc32(np.array(getattr(each, key), float).tobytes()) for each in elements for key in keys]
    looks += [(each.name, each.fovy, *each.pos, *each.quat, *each.alt.euler, *each.alt.xyaxes) for each in spec.cameras]
    looks += [bytes(hashlib.sha256(bytes(texture.data)).digest()) for texture in spec.textures]
    looks += [list(material.textures) for material in spec.materials]
    return [*looks, *((int(geom.type), geom.meshname, geom.material) for geom in spec.geoms)]
