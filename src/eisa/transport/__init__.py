"""The control plane across threads (`Runtime`) and across HTTP (`Client`, which needs the extra `server`)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eisa.transport.client import Client
    from eisa.transport.runtime import Runtime

__all__ = ["Client", "Runtime"]


def __getattr__(name: str) -> Any:
    """On demand, since a client needs no simulator and a runtime no HTTP."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{name.lower()}"), name)
