"""How a case ends other than by passing, and the checks that end it."""

from eisa.conformance.wire import Wire


class Violation(Exception):
    """The executor broke the specification."""


class Skip(Exception):
    """The profile or the world cannot support the case."""


def require(met: object, otherwise: str) -> None:
    """Fails the case with the message `otherwise`, unless `met` is true."""
    if not met:
        raise Violation(otherwise)


def code_of(answer: Wire) -> str:
    """The error code of a receipt or a result, or ""."""
    return str(answer["error"]["code"]) if answer.get("error") else ""


def has_code(answer: Wire, *names: str) -> bool:
    """Whether the answer's code has one of these categories, or of the details that the specification names."""
    return not set(names).isdisjoint(code_of(answer).split("."))


def described(answer: Wire) -> str:
    """A receipt or a result, in words for a message."""
    error = answer.get("error")
    cause = f"{error['code']} ({error.get('message')})" if error else ""
    return f"{answer.get('state', '')} {cause}".strip() or "an acceptance"


def require_error(answer: Wire, *names: str) -> None:
    """Fails the case unless the answer is an error with one of these categories or details."""
    met = has_code(answer, *names) and answer.get("state") != "SUCCEEDED"
    require(met, f"expected {' or '.join(names)}, but got {described(answer)}")


def require_success(*results: Wire) -> None:
    """Fails the case unless every result is a success."""
    for result in results:
        require(result["state"] == "SUCCEEDED", f"expected success, but got {described(result)}")
