"""The tables of the state file, and the migration from each earlier version."""

import sqlite3
from pathlib import Path

from eisa.isa.errors import Code, InputError

APPLICATION_ID = int.from_bytes(b"EISA")
VERSION = 2
TABLES = """
CREATE TABLE instructions (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    plan TEXT NOT NULL,
    entry TEXT NOT NULL,
    world TEXT, -- null where version 1 did not note it
    ended INTEGER NOT NULL DEFAULT 0,
    interrupted INTEGER NOT NULL DEFAULT 0 -- it was ended by a restart
);
CREATE INDEX by_id ON instructions (id);
CREATE INDEX open_plans ON instructions (plan) WHERE ended = 0;
CREATE TABLE events (
    instruction INTEGER NOT NULL REFERENCES instructions ON DELETE CASCADE,
    sequence INTEGER NOT NULL,
    event TEXT NOT NULL,
    PRIMARY KEY (instruction, sequence)
);
"""
TOMBSTONES = """
CREATE TABLE IF NOT EXISTS tombstones (
    number INTEGER PRIMARY KEY,
    id BLOB NOT NULL,
    simulation BLOB -- the only world in which the id is used up; null if it is in all
);
CREATE INDEX IF NOT EXISTS tombstones_by_id ON tombstones (id);
"""
FROM_VERSION_1 = f"""
ALTER TABLE instructions RENAME TO old_instructions;
ALTER TABLE events RENAME TO old_events;
{TABLES}
INSERT INTO instructions (number, id, plan, entry, ended)
    SELECT rowid, id, json_extract(entry, '$.plan_id'), entry, ended FROM old_instructions;
INSERT INTO events
    SELECT old_instructions.rowid, sequence, event FROM old_events JOIN old_instructions USING (id);
UPDATE instructions SET interrupted = 1 WHERE number IN
    (SELECT instruction FROM events WHERE json_extract(event, '$.result.error.code') = '{Code.RESTARTED}');
DROP TABLE old_events;
DROP TABLE old_instructions;
"""


def prepare(database: sqlite3.Connection, file: Path | None) -> None:
    """Makes or migrates the tables, all at once or not at all. A file that is not ours is left as it is."""
    owner, version, changes = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("application_id", "user_version", "schema_version")
    )
    if changes and owner != APPLICATION_ID:
        raise InputError("is the database of another program", code=Code.FILE, file=file)
    if changes and version not in (1, VERSION):
        cause = f"holds state of version {version}, and this eisa reads 1 to {VERSION}"
        raise InputError(cause, code=Code.FILE, file=file)
    database.execute("PRAGMA synchronous = FULL")
    database.execute("PRAGMA fullfsync = ON")  # on macOS a plain fsync stops at the drive's cache
    if version != VERSION or not changes:
        stamps = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};"
        database.executescript(f"BEGIN; {FROM_VERSION_1 if changes else TABLES} {stamps} COMMIT;")
    database.executescript(f"BEGIN; {TOMBSTONES} COMMIT;")
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA foreign_keys = ON")
