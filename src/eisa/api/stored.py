"""Copies a scene and a robot into a stored run or dataset, and loads them from there."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from eisa.api.config import OWN_ROBOT
from eisa.api.robot_digest import robot_digest
from eisa.api.task import scene_file
from eisa.api.workcell_spec import WorkcellSpec
from eisa.deployment.sources import Assets, Snapshot
from eisa.deployment.sources.snapshot import Tree
from eisa.isa.errors import Code, InputError
from eisa.robots import Robot, bundled_robots
from eisa.trace import Header

# Release 0.1.0 stored only the names of bundled scenes and robots. These are its files, which never change.
RELEASED = Path(__file__).with_name("released") / "0.1.0"


def take_snapshot(spec: WorkcellSpec, robot: Robot, folder: Path, *, embed: bool = True) -> Snapshot:
    """Copies the files of a scene and a robot, the large ones into `folder`. Of an own robot it has the import's."""
    robot_file = robot.document.file or bundled_robots().get(spec.robot) or Path(spec.robot)
    return Snapshot.take(scene_file(spec.scene), robot_file, Assets(folder), embed=embed)


@contextmanager
def restored(
    recorded: WorkcellSpec, snapshot: Snapshot | None, folder: Path, scene: str | None = None, robot: str | None = None
) -> Iterator[WorkcellSpec]:
    """A recorded workcell with the files that it had then, which last as long as the context.

    A `scene` or `robot` that is given takes the stored one's place, unless it is the recorded bundled name.
    If the snapshot's large files are not in `folder`, the recorded paths are tried.
    """
    spec = replace(recorded, scene=scene or recorded.scene, robot=robot or recorded.robot).absolute()
    keeps_scene = _is_kept(scene, recorded.scene)
    keeps_robot = _is_kept(robot, recorded.robot)
    if snapshot is None:
        yield replace(
            spec,
            scene=_released(f"scenes/{recorded.scene}/env.yaml", recorded.scene) if keeps_scene else spec.scene,
            robot=_released(f"robots/{recorded.robot}.yaml", recorded.robot) if keeps_robot else spec.robot,
        )
        return
    with tempfile.TemporaryDirectory(prefix="eisa-") as scratch:
        assets = Assets(folder)
        if keeps_scene and (file := _unpacked(snapshot, snapshot.scene, assets, Path(scratch, "scene"), spec.scene)):
            spec = replace(spec, scene=str(file))
        if keeps_robot and (file := _unpacked(snapshot, snapshot.robot, assets, Path(scratch, "robot"), spec.robot)):
            is_own = spec.robot == OWN_ROBOT
            spec = replace(spec, own_robot_file=file) if is_own else replace(spec, robot=str(file))
            spec = replace(spec, robot_is_stored=True)
        yield spec


@contextmanager
def stored_spec(
    header: Header, folder: Path, scene: str | None = None, robot: str | None = None
) -> Iterator[WorkcellSpec]:
    """The scene and the robot of the trace with this header, as `restored` gives them from this folder."""
    origin = header.origin
    recorded = WorkcellSpec(
        origin.scene,
        origin.robot,
        header.seed,
        overrides=origin.overrides,
        scene_overrides=origin.scene_overrides,
        loader_version=origin.loader_version,
    )
    with restored(recorded, origin.snapshot, folder, scene, robot) as spec:
        yield spec


def is_recorded_robot(robot: Robot, spec: WorkcellSpec, header: Header) -> bool:
    """Whether a robot is that of a trace. The trace's own copy is, though its file now names the model's copy."""
    return spec.robot_is_stored or robot_digest(robot.embodiment) == header.origin.robot_digest


def _is_kept(given: str | None, recorded: str) -> bool:
    """Whether the stored copy is used. A given path means the file as it is now, even the path that was recorded."""
    return given is None or (given == recorded and not Path(given).is_absolute())


def _released(inner: str, name: str) -> str:
    is_bundled = not Path(name).is_absolute() and (RELEASED / inner).is_file()
    return str(RELEASED / inner) if is_bundled else name


def _unpacked(snapshot: Snapshot, tree: Tree, assets: Assets, folder: Path, recorded: str) -> Path | None:
    """Unpacks a copy and returns its main file. None if it is incomplete, and the recorded path can be tried."""
    if not (lacking := snapshot.lacking(tree, assets)):
        return snapshot.unpack(tree, assets, folder)
    if Path(recorded).is_absolute() and not Path(recorded).is_file():
        cause = f"is missing or damaged, and {recorded} is gone too; restore either, or give --scene and --robot"
        raise InputError(cause, code=Code.FILE, file=lacking)
    return None
