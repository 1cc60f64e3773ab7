import math
import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest

from eisa.isa.errors import InputError
from eisa.isa.events import TRANSITIONS
from eisa.transport.journal import RESTARTED, Journal, closing_events
from eisa.transport.store import Store
from eisa.transport.submission import entries_of
from tests.executor.rig import wait
from tests.transport.served import alone


@pytest.mark.parametrize("written", range(4))
def test_a_restart_ends_an_instruction_by_legal_steps_wherever_it_was(tmp_path, written):
    [entry] = entries_of(alone(wait(1)))
    before = list(closing_events(entry, None, RESTARTED))[:written]
    with closing(Store(tmp_path / "state")) as store:
        store.write([entry], before)
    for _ in range(2):
        with closing(Journal(tmp_path / "state")) as journal:
            events, ended = journal.read(entry.instruction_id, 0)
        assert ended and events[:written] == before
        assert [event.sequence for event in events] == [0, 1, 2, 3]
        assert all(after.state in TRANSITIONS[event.state] for event, after in pairwise(events))
        assert (events[-1].state, events[-1].result.error.code) == ("FAILED", "INTERNAL.RESTARTED")


def test_an_event_with_an_endless_figure_can_be_read_again(tmp_path):
    [entry] = entries_of(alone(wait(1)))
    *_, event = closing_events(entry, None, RESTARTED)
    event.result.margins["silence"] = -math.inf
    with closing(Store(tmp_path / "state")) as store:
        store.write([entry], [event])
        assert store.last_event(entry.instruction_id).result.margins["silence"] < -1e308


def test_a_second_server_is_kept_out_under_any_name(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "state")
    with closing(Store(tmp_path / "state")):
        for name in ("state", "link"):
            with pytest.raises(InputError, match="in use by another server"):
                Store(tmp_path / name)


@pytest.mark.parametrize(
    ("change", "cause"), [("user_version = 3", "version 3, and"), ("application_id = 7", "another program")]
)
def test_a_database_that_is_not_of_this_version_is_left_alone(tmp_path, change, cause):
    Store(file := tmp_path / "state").close()
    with closing(sqlite3.connect(file)) as database:
        database.execute(f"PRAGMA {change}")
    content = file.read_bytes()
    with pytest.raises(InputError, match=cause):
        Store(file)
    assert file.read_bytes() == content


def test_what_is_no_database_is_left_alone(tmp_path):
    (file := tmp_path / "notes.txt").write_text("notes " * 100)
    for wrong in (file, file / "state"):
        with pytest.raises(InputError, match="cannot hold the server's state"):
            Store(wrong)
    assert file.read_text() == "notes " * 100
