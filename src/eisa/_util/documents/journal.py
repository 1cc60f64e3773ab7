"""A file that one process at a time appends to, such as a folder's marker or a dataset's ledger."""

import fcntl
import os
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from eisa._util.documents.writer import partial_beside


def open_journal(file: Path) -> IO[bytes]:
    """Opens a file to append, unbuffered and locked. Raises `BlockingIOError` if another holds it, or else `OSError`.

    A file that is a link, as `cp -al` leaves it, first gives way to a copy, so that its other names keep their content.
    """
    with ExitStack() as unless_returned:
        stream = unless_returned.enter_context(_locked(file))
        status = os.fstat(stream.fileno())
        if not os.path.samestat(status, file.stat()):  # another has just put its own copy there
            raise BlockingIOError
        if status.st_nlink > 1 or file.is_symlink():
            return _locked_copy(file)
        unless_returned.pop_all()
        return stream


def _locked(file: Path) -> IO[bytes]:
    with ExitStack() as on_error:
        stream = on_error.enter_context(file.open("ab", buffering=0))
        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        on_error.pop_all()
    return stream


def _locked_copy(file: Path) -> IO[bytes]:
    """Replaces a file by a copy, which is locked first so that no other process can come between."""
    with partial_beside(file) as partial, ExitStack() as on_error:
        shutil.copyfile(file, partial)
        stream = on_error.enter_context(_locked(partial))
        os.fsync(stream.fileno())
        partial.replace(file)
        on_error.pop_all()
    return stream
