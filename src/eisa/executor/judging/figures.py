"""Measurements against their bounds."""

from eisa.isa.events import Measurement


class UnknownError(Exception):
    """The observations do not tell. Its text says what is lacking."""


def at_most(name: str, value: float, bound: float, unit: str = "") -> Measurement:
    return Measurement(name=name, value=value, unit=unit, required=f"<= {bound:.4g}", met=bool(value <= bound))


def at_least(name: str, value: float, bound: float, unit: str = "") -> Measurement:
    return Measurement(name=name, value=value, unit=unit, required=f">= {bound:.4g}", met=bool(value >= bound))


def between(name: str, value: float, low: float | None, high: float | None, unit: str = "") -> list[Measurement]:
    bounds = ((at_least, low), (at_most, high))
    return [compare(name, value, bound, unit) for compare, bound in bounds if bound is not None]
