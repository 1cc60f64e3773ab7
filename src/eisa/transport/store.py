"""The state file: each instruction's id and digest, and its events, in SQLite."""

import fcntl
import math
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Lock
from typing import Any
from uuid import UUID

from pydantic_core import to_json

from eisa.isa.base import Model
from eisa.isa.errors import Code, InputError
from eisa.isa.events import Event
from eisa.transport.wire import shutting_down

APPLICATION_ID, VERSION = int.from_bytes(b"EISA"), 1
SCHEMA = f"""
BEGIN;
CREATE TABLE instructions (id TEXT PRIMARY KEY, entry TEXT NOT NULL, ended INTEGER DEFAULT 0);
CREATE INDEX unfinished ON instructions (ended) WHERE ended = 0;
CREATE TABLE events (id TEXT, sequence INTEGER, event TEXT NOT NULL, PRIMARY KEY (id, sequence));
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Entry(Model):
    """What is kept of a submitted instruction: enough to know it again, and to write its result after a crash."""

    instruction_id: UUID
    plan_id: UUID
    node_id: str | None
    opcode: str
    content_digest: str
    projected: bool


def _finite(value: Any) -> Any:
    """JSON would hold any other number as null, and its event could never be read again."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return math.copysign(sys.float_info.max, value)
    return value


class Store:
    """One thread writes. Any may read, through a connection of its own that never waits for a write."""

    def __init__(self, file: Path) -> None:
        self._reading, self._closed = Lock(), False
        try:
            with ExitStack() as stack:
                file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                file.touch(mode=0o600)
                # The system drops this lock with the process, however that ends.
                lock = stack.enter_context(Path(f"{file.resolve()}-lock").open("a"))
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._writer, self._reader = (
                    stack.enter_context(closing(sqlite3.connect(file.resolve(), check_same_thread=False))) for _ in "wr"
                )
                self._prepare(file)
                self._held = stack.pop_all()
        except BlockingIOError:
            raise InputError("is in use by another server; name another", code=Code.FILE, file=file) from None
        except (OSError, ValueError, sqlite3.Error) as fault:
            cause = f"cannot hold the server's state: {getattr(fault, 'strerror', fault)}"
            raise InputError(cause, code=Code.FILE, file=file) from None

    def close(self) -> None:
        with self._reading:
            self._closed = True
            self._held.close()

    def write(self, entries: Sequence[Entry], events: Sequence[Event]) -> None:
        """All or nothing, and on the disk when it returns."""
        with self._writer as database:
            database.executemany(
                "INSERT INTO instructions (id, entry) VALUES (?, ?)",
                [(str(each.instruction_id), each.model_dump_json()) for each in entries],
            )
            database.executemany(
                "INSERT INTO events VALUES (?, ?, ?)",
                [
                    (str(each.instruction_id), each.sequence, to_json(_finite(each.model_dump())).decode())
                    for each in events
                ],
            )
            ended = [(str(each.instruction_id),) for each in events if each.result]
            database.executemany("UPDATE instructions SET ended = 1 WHERE id = ?", ended)

    def entry(self, instruction_id: UUID) -> Entry | None:
        rows = self._select("entry FROM instructions WHERE id = ?", str(instruction_id))
        return Entry.model_validate_json(rows[0]) if rows else None

    def unfinished(self) -> list[Entry]:
        return [Entry.model_validate_json(row) for row in self._select("entry FROM instructions WHERE ended = 0")]

    def events(self, instruction_id: UUID, from_sequence: int, most: int) -> list[Event]:
        query = "event FROM events WHERE id = ? AND sequence >= ? ORDER BY sequence LIMIT ?"
        rows = self._select(query, str(instruction_id), min(from_sequence, 2**62), most)
        return [Event.model_validate_json(row) for row in rows]

    def last_event(self, instruction_id: UUID) -> Event | None:
        rows = self._select("event FROM events WHERE id = ? ORDER BY sequence DESC LIMIT 1", str(instruction_id))
        return Event.model_validate_json(rows[0]) if rows else None

    def _select(self, query: str, *values: object) -> list[Any]:
        with self._reading:
            if self._closed:
                raise shutting_down()
            return [row[0] for row in self._reader.execute(f"SELECT {query}", values).fetchall()]

    def _prepare(self, file: Path) -> None:
        database = self._writer
        owner, version, changes = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "schema_version")
        )
        if not changes:
            database.executescript(SCHEMA)
        elif owner != APPLICATION_ID:
            raise InputError("is the database of another program", code=Code.FILE, file=file)
        elif version != VERSION:
            raise InputError(f"holds state of version {version}, not {VERSION}", code=Code.FILE, file=file)
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = FULL")
