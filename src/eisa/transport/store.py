"""The state file: each instruction's id and digest, its world and its events, in SQLite."""

import fcntl
import math
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple
from uuid import UUID

from pydantic_core import to_json

from eisa.isa.base import Model
from eisa.isa.errors import Code, InputError
from eisa.isa.events import Event
from eisa.transport.schema import prepare
from eisa.transport.wire import shutting_down
from eisa.transport.world_identity import WorldIdentity

MOST_BYTES = 64 * 2**20  # besides the tombstones
MOST_TOMBSTONES = 1_000_000
TOMBSTONE_BYTES = 72
REMOVED_AT_ONCE = 16
# The row that an id stands for in this world. That a restart cut an instruction short is true in any world.
CURRENT = """(SELECT max(number) FROM instructions
    WHERE id = :id AND (world = :world OR world IS NULL OR interrupted OR NOT ended))"""


class Entry(Model):
    """What is kept of a submitted instruction: enough to know it again, and to write its result after a crash.

    `principal` is who submitted it, or None for the owner. `trace` names its trace, if one is kept.
    """

    instruction_id: UUID
    plan_id: UUID
    node_id: str | None
    opcode: str
    content_digest: str
    projected: bool
    principal: str | None = None
    trace: str | None = None


class Record(NamedTuple):
    """A stored instruction. `world` is None if version 1 wrote it, and `interrupted` says that a restart ended it."""

    number: int
    entry: Entry
    world: WorldIdentity | None
    interrupted: bool


class Outcome(Model):
    """What became of an instruction in one world. That is null if a state file of version 1 did not note it."""

    world: WorldIdentity | None
    events: tuple[Event, ...]


def _finite(value: Any) -> Any:
    """The data with every number finite. JSON would hold any other as null, which could not be read again."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return math.copysign(sys.float_info.max, value)
    return value


class Store:
    """The state file. One thread writes, and any may read, through a connection that never waits for a write.

    With no `file`, all is kept in a file without a name, which ends with the process however that ends.
    Set `world` before the first entry is written.
    """

    def __init__(self, file: Path | None) -> None:
        self.world: WorldIdentity | None = None
        self._reading = Lock()
        self._closed = False
        try:
            with ExitStack() as stack:
                if file:
                    stack.enter_context(_claimed(file))
                self._writer = stack.enter_context(_connect(file))
                prepare(self._writer, file)
                self._reader = stack.enter_context(_connect(file)) if file else self._writer
                self._held = stack.pop_all()
        except BlockingIOError:
            raise InputError("is in use by another server; name another", code=Code.FILE, file=file) from None
        except (OSError, ValueError, sqlite3.Error) as fault:
            cause = f"cannot hold the server's state: {getattr(fault, 'strerror', fault)}"
            raise InputError(cause, code=Code.FILE, file=file) from None

    def close(self) -> None:
        """Closes the file, and releases its lock."""
        with self._reading:
            self._closed = True
            self._held.close()

    def write(self, entries: Sequence[Entry], events: Sequence[Event]) -> None:
        """Stores these in one transaction, which is on the disk when it returns."""
        with self._reading if self._reader is self._writer else nullcontext(), self._writer as database:
            if entries:
                self._make_room()
            database.executemany(
                "INSERT INTO instructions (id, plan, entry, world) VALUES (:id, :plan, :entry, :world)",
                [
                    self._key(entry.instruction_id, plan=str(entry.plan_id), entry=entry.model_dump_json())
                    for entry in entries
                ],
            )
            database.executemany(
                f"INSERT INTO events VALUES ({CURRENT}, :sequence, :event)",
                [self._key(event.instruction_id, sequence=event.sequence, event=_json(event)) for event in events],
            )
            database.executemany(
                f"UPDATE instructions SET ended = 1, interrupted = :interrupted WHERE number = {CURRENT}",
                [self._key(event.instruction_id, interrupted=_interrupted(event)) for event in events if event.result],
            )

    def record(self, instruction_id: UUID) -> Record | None:
        """The record that the id stands for in this world."""
        return next(iter(self._records(f"number = {CURRENT}", self._key(instruction_id))), None)

    def records(self, instruction_id: UUID) -> list[Record]:
        """The id's records in every world, the oldest first."""
        return self._records("id = :id ORDER BY number", self._key(instruction_id))

    def was_removed(self, instruction_id: UUID) -> bool:
        """Whether it made room for newer ones, and must still not run in this world."""
        query = "1 FROM tombstones WHERE id = :id AND (simulation IS NULL OR simulation = :simulation)"
        return bool(self._select(query, {"id": instruction_id.bytes, "simulation": _simulation(self.world)}))

    def unfinished(self) -> list[Entry]:
        """The instructions that have no result."""
        return [record.entry for record in self._records("ended = 0", {})]

    def events(self, instruction_id: UUID, from_sequence: int, most: int) -> list[Event]:
        """At most this many of an instruction's events, from a sequence number on."""
        key = self._key(instruction_id, first=min(from_sequence, 2**62), most=most)
        return self._events(f"{CURRENT} AND sequence >= :first ORDER BY sequence LIMIT :most", key)

    def last_event(self, instruction_id: UUID) -> Event | None:
        """An instruction's latest event, if it has any."""
        return next(iter(self._events(f"{CURRENT} ORDER BY sequence DESC LIMIT 1", self._key(instruction_id))), None)

    def outcome(self, record: Record) -> Outcome:
        """A record's world and all its events."""
        events = self._events(":number ORDER BY sequence", {"number": record.number})
        return Outcome(world=record.world, events=tuple(events))

    def _key(self, instruction_id: UUID, **more: object) -> dict[str, object]:
        return {"id": str(instruction_id), "world": self.world and self.world.model_dump_json(), **more}

    def _records(self, condition: str, values: dict[str, object]) -> list[Record]:
        rows = self._select(f"number, entry, world, interrupted FROM instructions WHERE {condition}", values)
        return [
            Record(number, Entry.model_validate_json(entry), world and WorldIdentity.model_validate_json(world), cut)
            for number, entry, world, cut in rows
        ]

    def _events(self, condition: str, values: dict[str, object]) -> list[Event]:
        rows = self._select(f"event FROM events WHERE instruction = {condition}", values)
        return [Event.model_validate_json(event) for (event,) in rows]

    def _select(self, query: str, values: dict[str, object]) -> list[Any]:
        with self._reading:
            if self._closed:
                raise shutting_down()
            return self._reader.execute(f"SELECT {query}", values).fetchall()

    def _make_room(self) -> None:
        """Replaces the oldest instructions whose plans have ended by tombstones, until the rest fit."""
        database = self._writer
        oldest = f"""SELECT number, id, world, interrupted FROM instructions
            WHERE plan NOT IN (SELECT plan FROM instructions WHERE ended = 0) ORDER BY number LIMIT {REMOVED_AT_ONCE}"""
        while self._used_bytes() > MOST_BYTES and (rows := database.execute(oldest).fetchall()):
            for number, key, stored_world, interrupted in rows:
                world = WorldIdentity.model_validate_json(stored_world) if stored_world and not interrupted else None
                database.execute("INSERT INTO tombstones VALUES (NULL, ?, ?)", (UUID(key).bytes, _simulation(world)))
                database.execute("DELETE FROM instructions WHERE number = ?", (number,))
            database.execute(
                f"DELETE FROM tombstones WHERE number <= (SELECT max(number) FROM tombstones) - {MOST_TOMBSTONES}"
            )

    def _used_bytes(self) -> int:
        """The size of the stored data, without the tombstones."""
        query = """SELECT (page_count - freelist_count) * page_size, (SELECT ifnull(max(number), 0) FROM tombstones)
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        [(used_bytes, removed)] = self._writer.execute(query).fetchall()
        return int(used_bytes - min(removed, MOST_TOMBSTONES) * TOMBSTONE_BYTES)


def _simulation(world: WorldIdentity | None) -> bytes | None:
    return bytes.fromhex(world.id) if world and world.simulated else None


@contextmanager
def _claimed(file: Path) -> Iterator[None]:
    """Locks the state file. The system drops the lock with the process, however that ends."""
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    file.touch(mode=0o600)
    with Path(f"{file.resolve()}-lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


def _connect(file: Path | None) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(file.resolve() if file else "", check_same_thread=False))


def _json(event: Event) -> str:
    return to_json(_finite(event.model_dump())).decode()


def _interrupted(event: Event) -> bool:
    return bool(event.result and event.result.error and event.result.error.code == Code.RESTARTED)
