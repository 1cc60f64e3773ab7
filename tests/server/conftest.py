from tests.transport.conftest import rig

__all__ = ["rig"]
