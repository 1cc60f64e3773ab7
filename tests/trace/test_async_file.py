import errno
import io
import threading

import pytest

from eisa.trace import async_file
from tests.transport.served import PATIENCE_S


class Disk(io.BytesIO):
    def __init__(self, room=100):
        super().__init__()
        self.ready, self.room, self.content = threading.Event(), room, b""

    def write(self, data):
        self.ready.wait(PATIENCE_S)
        if len(self.content + data) > self.room:
            raise OSError(errno.ENOSPC, "full")
        self.content += data


def test_writes_do_not_wait_for_the_disk():
    with async_file.AsyncFile(disk := Disk()) as file:
        file.write(b"ab")
        file.write(b"c")
        assert (file.tell(), disk.content) == (3, b"")
        disk.ready.set()
    assert disk.content == b"abc"


@pytest.mark.parametrize(("room", "backlog", "cause"), [(1, 100, "full"), (100, 1, "does not keep up")])
def test_a_full_or_hopelessly_slow_disk_is_reported(monkeypatch, room, backlog, cause):
    monkeypatch.setattr(async_file, "MOST_BYTES", backlog)
    with pytest.raises(OSError, match=cause), async_file.AsyncFile(disk := Disk(room)) as file:
        try:
            file.write(b"ab")
            file.write(b"c")
        finally:
            disk.ready.set()
