"""Finds a registered call that another package brings. None is imported before its fingerprint is approved."""

import hashlib
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from inspect import isabstract
from pathlib import Path
from typing import Any

from eisa._util.documents import Document
from eisa.compiler.calls import Lowerer
from eisa.compiler.profile_binding import refusal
from eisa.deployment import Integration
from eisa.deployment.lowerers import PluginLowerer
from eisa.isa.errors import Code
from eisa.program import Call

GROUP = "eisa.calls"


def installed() -> dict[str, EntryPoint]:
    """The entry points of the installed calls, by call id."""
    return {point.name: point for point in entry_points(group=GROUP)}


def fingerprint(point: EntryPoint) -> str:
    """A digest of an entry point, and of the source of the whole top-level package or module that it names."""
    digest = hashlib.sha256(f"{point.name}={point.value}".encode())
    spec = find_spec(point.module.partition(".")[0])
    roots = [Path(folder) for folder in (spec and spec.submodule_search_locations) or ()]
    files = {file.relative_to(root).as_posix(): file for root in roots for file in root.rglob("*.py")}
    if not roots and spec and spec.has_location and spec.origin:
        files[spec.name] = Path(spec.origin)
    for name in sorted(files):
        digest.update(name.encode() + hashlib.sha256(files[name].read_bytes().replace(b"\r\n", b"\n")).digest())
    return "sha256:" + digest.hexdigest()


def load(point: EntryPoint, call: Call, program: Document, integration: Integration | None) -> type[Lowerer[Any]]:
    """Imports a plug-in's lowerer. Raises `Failure` unless the integration allows this fingerprint and revision."""
    entries = integration.runtime_services.registered_semantic_lowerers if integration else ()
    found = fingerprint(point)
    index, entry = next(((i, each) for i, each in enumerate(entries) if each.call_id == call.id), (0, None))
    if not integration or not isinstance(entry, PluginLowerer):
        cause = (
            f"the call {call.id!r} is installed, but not allowed; to trust {point.value}, add "
            f'{{kind: plugin, call_id: {call.id}, fingerprint: "{found}"}} to '
            "runtime_services.registered_semantic_lowerers of an integration"
        )
        raise refusal(program, call.location, cause, Code.OPERATION)
    document = integration.document
    location = ("runtime_services", "registered_semantic_lowerers", index)
    if entry.fingerprint != found:
        cause = f"the installed {call.id} is not the one that was allowed: its fingerprint is {found}"
        raise refusal(document, (*location, "fingerprint"), cause, Code.OPERATION)
    try:
        kind = point.load()
    except Exception as error:
        raise refusal(document, location, f"{point.value} cannot be loaded: {error!r}", Code.OPERATION) from error
    if not (isinstance(kind, type) and issubclass(kind, Lowerer) and hasattr(kind, "schema")) or isabstract(kind):
        raise refusal(document, location, f"{point.value} is no Lowerer with a schema and steps", Code.OPERATION)
    if (declared := (getattr(kind, "call_id", None), kind.revision)) != (call.id, entry.revision):
        cause = f"{point.value} lowers {declared[0]} at revision {declared[1]}, not {call.id} at {entry.revision}"
        raise refusal(document, location, cause, Code.OPERATION)
    return kind
