"""How a case ends other than by passing, and the checks that end it."""

from eisa.conformance.wire import Wire


class Violation(Exception):
    """The executor broke the specification."""


class Skip(Exception):
    """The profile or the world cannot support the case."""


def require(met: object, otherwise: str) -> None:
    if not met:
        raise Violation(otherwise)


def code_of(answer: Wire) -> str:
    """Of a receipt or a result. Empty if it has no error."""
    return str(answer["error"]["code"]) if answer.get("error") else ""


def has_code(answer: Wire, *names: str) -> bool:
    """Each name is a category, or one of the details that the specification spells out."""
    return not set(names).isdisjoint(code_of(answer).split("."))


def described(answer: Wire) -> str:
    error = answer.get("error")
    cause = f"{error['code']} ({error.get('message')})" if error else ""
    return f"{answer.get('state', '')} {cause}".strip() or "an acceptance"


def require_error(answer: Wire, *names: str) -> None:
    met = has_code(answer, *names) and answer.get("state") != "SUCCEEDED"
    require(met, f"expected {' or '.join(names)}, but got {described(answer)}")


def require_success(*results: Wire) -> None:
    for result in results:
        require(result["state"] == "SUCCEEDED", f"expected success, but got {described(result)}")
