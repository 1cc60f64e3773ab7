import pytest

from tests.transport.served import Rig


@pytest.fixture
def rig():
    made = Rig()
    with made.runtime:
        yield made
