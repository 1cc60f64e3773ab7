"""One module for each area. A new one is listed here, and registers its functions with `case`."""

from eisa.conformance.cases import (  # noqa: F401
    audits,
    bodies,
    contracts,
    exertion,
    graphs,
    handling,
    idempotency,
    lifecycle,
    mobile,
    negotiation,
    opcodes,
    predicates,
    references,
    resources,
    safety,
    stopping,
    validation,
)
