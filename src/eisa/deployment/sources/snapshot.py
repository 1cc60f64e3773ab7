"""A copy of the files of a scene and a robot, from which both load again when the originals are gone."""

import base64
import hashlib
import os
import shutil
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import Annotated, Self

from pydantic import AfterValidator, Field

from eisa._util.documents.file_scan import scan
from eisa._util.documents.writer import writing
from eisa.deployment.sources.assets import DIGEST, Assets, forget_unused
from eisa.deployment.sources.dependencies import Sources
from eisa.deployment.sources.references import redirect
from eisa.isa.base import Model
from eisa.isa.errors import Code, InputError

EMBEDDED_BYTES = 256 * 1024  # in all


def _check_inner(path: str) -> str:
    if "\0" in path or PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
        raise ValueError(f"{path!r} is no path within the copy")
    return path


InnerPath = Annotated[str, AfterValidator(_check_inner)]
Digest = Annotated[str, Field(pattern=f"^{DIGEST}$")]


class Tree(Model):
    """`Sources` as they are stored: paths start at the folder that holds them all, and `files` gives each a digest."""

    entry: InnerPath
    fingerprint: str
    files: dict[InnerPath, Digest]
    folders: tuple[InnerPath, ...]
    redirects: dict[InnerPath, dict[str, InnerPath]]
    packages: dict[str, str]

    @classmethod
    def of(cls, sources: Sources, digests: Mapping[Path, str]) -> Self:
        """The stored form of `sources`, given the digest of each file."""
        targets = [key for names in sources.redirects.values() for key in names.values()]
        root = os.path.commonpath([*sources.folders, *(key.parent for key in (*sources.files, *targets))])

        def inner(key: Path) -> str:
            return key.relative_to(root).as_posix()

        return cls(
            entry=inner(sources.entry),
            fingerprint=sources.fingerprint,
            files={inner(key): digests[path] for key, path in sources.files.items()},
            folders=tuple(sorted(map(inner, sources.folders))),
            redirects={
                inner(key): {name: inner(target) for name, target in names.items()}
                for key, names in sources.redirects.items()
            },
            packages=sources.packages,
        )


class Snapshot(Model):
    """A copy of a scene's and a robot's files. The smallest are `embedded` in Base64, and the others are `Assets`."""

    scene: Tree
    robot: Tree
    embedded: dict[Digest, str]

    @classmethod
    def take(cls, scene: Path, robot: Path, assets: Assets, *, embed: bool = True) -> Self:
        """Copies the files. Raises `InputError` if one cannot be read, or its copy cannot be written."""
        both = Sources(scene), Sources(robot)
        paths = dict.fromkeys([scene.absolute(), robot.absolute(), *(p for each in both for p in each.files.values())])
        digests = dict[Path, str]()
        embedded = dict[str, str]()
        room_bytes = EMBEDDED_BYTES if embed else -1
        try:
            for path in sorted(paths, key=lambda path: scan(path).size_bytes):
                if (room_bytes := room_bytes - scan(path).size_bytes) < 0:
                    digests[path] = assets.put_file(path)
                else:
                    digests[path] = hashlib.sha256(content := path.read_bytes()).hexdigest()
                    embedded[digests[path]] = base64.b64encode(content).decode()
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", code=Code.FILE, file=Path(error.filename)) from None
        forget_unused()
        return cls(scene=Tree.of(both[0], digests), robot=Tree.of(both[1], digests), embedded=embedded)

    @property
    def assets(self) -> list[str]:
        """The digests of the files that are not embedded."""
        return sorted({*self.scene.files.values(), *self.robot.files.values()} - self.embedded.keys())

    @property
    def notes(self) -> list[str]:
        """A note for each package of models that has another version now."""
        return [
            f"recorded with {name} {version}, and replayed with {installed.version}"
            for name, version in (self.scene.packages | self.robot.packages).items()
            for installed in metadata.distributions(name=name)
            if installed.version != version
        ]

    def lacking(self, tree: Tree, assets: Assets) -> Path | None:
        """The first of a tree's assets that is missing or damaged."""
        wanted = (digest for digest in tree.files.values() if digest not in self.embedded)
        return next((assets.file(digest) for digest in wanted if not assets.holds(digest)), None)

    def unpack(self, tree: Tree, assets: Assets, folder: Path) -> Path:
        """Lays a tree's files out in an empty folder, and returns the one to load."""
        with writing(folder):
            for name in tree.folders:
                (folder / name).mkdir(parents=True, exist_ok=True)
            for name, digest in tree.files.items():
                (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
                if digest in self.embedded:
                    file.write_bytes(base64.b64decode(self.embedded[digest]))
                else:
                    shutil.copyfile(assets.file(digest), file)
            for name, targets in tree.redirects.items():
                redirect(folder / name, {spelling: folder / target for spelling, target in targets.items()})
        return folder / tree.entry
