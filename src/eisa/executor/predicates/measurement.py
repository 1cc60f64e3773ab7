"""Measurements against their bounds."""

from collections.abc import Iterable, Sequence

from eisa.isa.events import Measurement

MOST_UNMET = 6


class UnknownError(Exception):
    """The observations do not tell. Its text says what is lacking, and a look at the `unseen` things might tell."""

    def __init__(self, lack: str, unseen: Sequence[str] = ()) -> None:
        super().__init__(lack)
        self.unseen = unseen


def at_most(name: str, value: float, bound: float, unit: str = "") -> Measurement:
    return Measurement(name=name, value=value, unit=unit, required=f"<= {bound:.4g}", met=bool(value <= bound))


def at_least(name: str, value: float, bound: float, unit: str = "") -> Measurement:
    return Measurement(name=name, value=value, unit=unit, required=f">= {bound:.4g}", met=bool(value >= bound))


def between(name: str, value: float, low: float | None, high: float | None, unit: str = "") -> list[Measurement]:
    bounds = ((at_least, low), (at_most, high))
    return [compare(name, value, bound, unit) for compare, bound in bounds if bound is not None]


def all_met(figures: Iterable[Measurement]) -> bool:
    """Whether each is within its bound."""
    return all(figure.met for figure in figures)


def worst_of(figures: Iterable[Measurement]) -> list[Measurement]:
    """Of figures about many things: the first few that are not met, or else the nearest to each bound."""
    figures = list(figures)
    if unmet := [figure for figure in figures if not figure.met]:
        return unmet[:MOST_UNMET]
    nearest: dict[tuple[str, str], Measurement] = {}
    for figure in sorted(figures, key=lambda figure: figure.value * (1 if figure.required[0] == "<" else -1)):
        nearest[figure.name.partition(" ")[0], figure.unit] = figure
    return list(nearest.values())
