"""Measurements against their bounds."""

from collections.abc import Callable, Iterable, Sequence

from eisa.isa.events import Measurement

MOST_UNMET = 6


class UnknownError(Exception):
    """The observations do not tell. Its text says what is lacking, and a look at the `unseen` things might tell."""

    def __init__(self, lack: str, unseen: Sequence[str] = ()) -> None:
        super().__init__(lack)
        self.unseen = unseen


def at_most(name: str, value: float, bound: float, unit: str = "") -> Measurement:
    """A measurement with an upper bound."""
    return Measurement(name=name, value=value, unit=unit, required=f"<= {bound:.4g}", met=bool(value <= bound))


def at_least(name: str, value: float, bound: float, unit: str = "") -> Measurement:
    """A measurement with a lower bound."""
    return Measurement(name=name, value=value, unit=unit, required=f">= {bound:.4g}", met=bool(value >= bound))


def between(name: str, value: float, low: float | None, high: float | None, unit: str = "") -> list[Measurement]:
    """One measurement for each bound that is given."""
    bounds = ((at_least, low), (at_most, high))
    return [compare(name, value, bound, unit) for compare, bound in bounds if bound is not None]


def of_each(resources: Sequence[str], measure: Callable[[str], list[Measurement]]) -> list[Measurement]:
    """The measurements of each resource. With more than one, each is named after its own."""
    if len(resources) == 1:
        return measure(resources[0])
    return [each.model_copy(update={"name": f"{each.name} ({own})"}) for own in resources for each in measure(own)]


def all_met(measurements: Iterable[Measurement]) -> bool:
    """Whether each is within its bound."""
    return all(measurement.met for measurement in measurements)


def worst_of(measurements: Iterable[Measurement]) -> list[Measurement]:
    """The first few measurements that are not met, or else the nearest to each kind of bound."""
    measurements = list(measurements)
    if unmet := [measurement for measurement in measurements if not measurement.met]:
        return unmet[:MOST_UNMET]
    nearest: dict[tuple[str, str], Measurement] = {}
    for measurement in sorted(
        measurements, key=lambda measurement: measurement.value * (1 if measurement.required[0] == "<" else -1)
    ):
        nearest[measurement.name.partition(" ")[0], measurement.unit] = measurement
    return list(nearest.values())
