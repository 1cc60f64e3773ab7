"""Makes a new file or folder appear whole, and never in the place of another."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from eisa._util.documents.writer import writing
from eisa.isa.errors import Code, InputError


@contextmanager
def staged(out: Path, *, is_folder: bool) -> Iterator[Path]:
    """A temporary path, which becomes `out` if the block ends well. A folder may take the place of an empty one."""
    with writing(out):
        _check_free(out, is_folder)
        home = out if out.is_dir() else next(folder for folder in out.absolute().parents if folder.exists())
        scratch = home / f".eisa-{secrets.token_hex(4)}.partial"
        scratch.mkdir()
        try:
            partial = scratch / "export"
            yield partial
            if home == out:  # which may be a mount point, or a shell's folder, and so is not replaced
                for each in sorted(partial.iterdir()):
                    _move(each, out / each.name)
            else:
                out.parent.mkdir(parents=True, exist_ok=True)
                _move(partial, out)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _check_free(out: Path, is_folder: bool = False) -> None:
    if os.path.lexists(out) and not (is_folder and out.is_dir() and not any(out.iterdir())):
        cause = "is not empty" if is_folder and out.is_dir() else "exists"
        raise InputError(f"{cause}, and an export replaces nothing; name another", code=Code.FILE, file=out)


def _move(source: Path, target: Path) -> None:
    with suppress(OSError):  # a link fails if the name has been taken meanwhile, but not all can be linked
        target.hardlink_to(source)
        return
    _check_free(target)
    source.rename(target)
