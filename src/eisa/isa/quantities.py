"""Physical quantities (A.4.1): `{value, unit}` on the wire, and a float in the canonical SI unit inside."""

import math
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator
from pydantic_core import PydanticCustomError, core_schema

from eisa.isa.base import Model

DEGREE = math.pi / 180
LARGEST = 1e12  # far above any real use, and far below where arithmetic overflows
TAI_AHEAD_OF_UTC = timedelta(seconds=37)


def _unit_error(message: str) -> PydanticCustomError:
    return PydanticCustomError("unit", "{message}", {"message": message})


class Quantity(float):
    """A number with a dimension. As a field's type, this base accepts a quantity of any dimension."""

    units: ClassVar[dict[str, float]] = {}  # the canonical unit first, each with its size in that unit

    @classmethod
    def unit(cls) -> str:
        """The canonical SI unit."""
        return next(iter(cls.units))

    @classmethod
    def _by_unit(cls) -> dict[str, type[Self]]:
        return {unit: kind for kind in (cls, *cls.__subclasses__()) for unit in kind.units}

    @classmethod
    def parse(cls, data: object) -> Self:
        """Reads `{value, unit}` and converts it to the canonical unit. Raises `ValueError`."""
        if isinstance(data, cls):
            data = data.to_wire()
        kinds = cls._by_unit()
        if not isinstance(data, dict) or data.keys() != {"value", "unit"}:
            raise _unit_error(f"a quantity is written {{value: 1, unit: {next(iter(kinds))}}}, even when it is zero")
        value = data["value"]
        unit = data["unit"]
        if not isinstance(unit, str) or unit not in kinds:
            raise _unit_error(f"{unit!r} is not a unit of {cls.__name__}; use {', '.join(kinds)}")
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= LARGEST:
            raise ValueError(f"the value {value!r} must be a finite number of at most {LARGEST:g}")
        # Rounding makes 70 mm and 0.07 m the same float, and so the same digest.
        return kinds[unit](float(f"{value * kinds[unit].units[unit] + (273.15 if unit == 'degC' else 0):.15g}"))

    def to_wire(self) -> dict[str, Any]:
        """`{value, unit}`, in the canonical unit."""
        return {"value": float(self), "unit": self.unit()}

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> core_schema.CoreSchema:
        serialization = core_schema.plain_serializer_function_ser_schema(Quantity.to_wire)
        return core_schema.no_info_plain_validator_function(cls.parse, serialization=serialization)

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> dict[str, Any]:
        properties = {"value": {"type": "number"}, "unit": {"enum": list(cls._by_unit())}}
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


class Length(Quantity):
    """A length, in meters."""

    units: ClassVar = {"m": 1, "cm": 0.01, "mm": 0.001}


class Speed(Quantity):
    """A linear speed, in m/s."""

    units: ClassVar = {"m/s": 1, "cm/s": 0.01, "mm/s": 0.001}


class Acceleration(Quantity):
    """A linear acceleration, in m/s²."""

    units: ClassVar = {"m/s2": 1, "m/s^2": 1}


class Jerk(Quantity):
    """A linear jerk, in m/s³."""

    units: ClassVar = {"m/s3": 1, "m/s^3": 1}


class Angle(Quantity):
    """An angle, in radians."""

    units: ClassVar = {"rad": 1, "deg": DEGREE}


class AngularSpeed(Quantity):
    """An angular speed, in rad/s."""

    units: ClassVar = {"rad/s": 1, "deg/s": DEGREE}


class AngularAcceleration(Quantity):
    """An angular acceleration, in rad/s²."""

    units: ClassVar = {"rad/s2": 1, "rad/s^2": 1, "deg/s2": DEGREE}


class Force(Quantity):
    """A force, in newtons."""

    units: ClassVar = {"N": 1}


class Torque(Quantity):
    """A torque, in newton meters."""

    units: ClassVar = {"N*m": 1}


class Impulse(Quantity):
    """A linear impulse, in newton seconds."""

    units: ClassVar = {"N*s": 1}


class Pressure(Quantity):
    """A pressure, in pascals."""

    units: ClassVar = {"Pa": 1, "kPa": 1000}


class Mass(Quantity):
    """A mass, in kilograms."""

    units: ClassVar = {"kg": 1, "g": 0.001}


class Temperature(Quantity):
    """A temperature, in kelvins."""

    units: ClassVar = {"K": 1, "degC": 1}


class Duration(Quantity):
    """A duration, in seconds."""

    units: ClassVar = {"s": 1, "ms": 0.001, "min": 60}


def _above_zero(quantity: Quantity) -> Quantity:
    if quantity <= 0:
        raise ValueError(f"{quantity:g} {quantity.unit()} must be above zero")
    return quantity


def _not_negative(quantity: Quantity) -> Quantity:
    if quantity < 0:
        raise ValueError(f"{quantity:g} {quantity.unit()} must not be negative")
    return quantity


ABOVE_ZERO = AfterValidator(_above_zero)
NOT_NEGATIVE = AfterValidator(_not_negative)
Distance = Annotated[Length, NOT_NEGATIVE]
Span = Annotated[Duration, NOT_NEGATIVE]


class Timestamp(Model):
    """A point in time, on a declared scale."""

    value: datetime
    scale: Literal["UTC", "TAI"]

    @classmethod
    def at(cls, unix_s: float) -> Self:
        """The UTC timestamp of a Unix time."""
        return cls(value=datetime.fromtimestamp(unix_s, UTC), scale="UTC")

    @property
    def unix_s(self) -> float:
        """The Unix time, whichever the scale."""
        moment = self.value if self.value.tzinfo else self.value.replace(tzinfo=UTC)
        elapsed = moment - datetime.fromtimestamp(0, UTC)
        return (elapsed - TAI_AHEAD_OF_UTC if self.scale == "TAI" else elapsed).total_seconds()
