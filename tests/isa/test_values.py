import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from eisa.isa.base import suggest
from eisa.isa.errors import Code, Error, Failure
from eisa.isa.predicates import Property
from eisa.isa.quantities import Angle, Length, Quantity, Speed, Temperature, Timestamp
from eisa.isa.safety import CollisionPolicy, KinematicLimits, SafetyEnvelope
from eisa.isa.spatial import Placement, Position
from tests.executor.rig import graph, wait


def test_quantities_convert_to_si():
    assert Length.parse({"value": 70, "unit": "mm"}) == 0.07
    assert Angle.parse({"value": 180, "unit": "deg"}) == pytest.approx(math.pi)
    assert Temperature.parse({"value": 20, "unit": "degC"}) == 293.15
    assert Position(value=[1, 2, 30], unit="cm") == Position.of([0.01, 0.02, 0.3])


@settings(derandomize=True, database=None, deadline=None)
@given(st.sampled_from([unit for kind in Quantity.__subclasses__() for unit in kind.units]), st.floats(-1e6, 1e6))
def test_a_quantity_survives_the_wire_exactly(unit, value):
    once = Quantity.parse({"value": value, "unit": unit})
    again = Quantity.parse(once.to_wire())
    assert (type(again), again) == (type(once), once)


@pytest.mark.parametrize(
    "speed",
    [
        0.5,
        {"value": 1},
        {"value": 1, "unit": "m"},
        *({"value": v, "unit": "m/s"} for v in (math.nan, True, "1", 0, 1e13)),
    ],
)
def test_a_speed_limit_needs_a_sound_value_and_unit(speed):
    with pytest.raises(ValidationError, match="max_speed"):
        KinematicLimits(max_speed=speed)


def test_a_quaternion_may_be_rounded_but_not_unnormalized():
    origin = Position.of([0, 0, 0])
    rounded = Placement(position=origin, quaternion_xyzw=[0, 0, 0.7071, 0.7071])
    assert math.hypot(*rounded.quaternion_xyzw) == pytest.approx(1, abs=1e-12)
    with pytest.raises(ValidationError, match="normalized"):
        Placement(position=origin, quaternion_xyzw=[0, 0, 1, 1])


def test_a_property_has_one_dimension():
    with pytest.raises(ValidationError, match="one dimension"):
        Property(entity="door", key="joint/hinge", minimum=Length(0), maximum=Angle(1))


def test_tai_is_ahead_of_utc():
    utc = Timestamp.at(1_800_000_000)
    assert Timestamp(value=utc.value, scale="TAI").unix_s == utc.unix_s - 37


def test_an_envelope_inherits_and_may_only_tighten():
    def envelope(speed=None, **policy):
        limits = KinematicLimits(max_speed=speed and Speed(speed))
        return SafetyEnvelope(kinematic_limits=limits, collision_policy=CollisionPolicy(**policy))

    outer = envelope(0.5, prohibited=["vase"], min_clearance=Length(0.02))
    assert envelope(prohibited=["lamp"]).within(outer) == envelope(
        0.5, prohibited=["vase", "lamp"], min_clearance=Length(0.02)
    )
    assert envelope(0.1).within(outer).kinematic_limits.max_speed == 0.1
    for looser in (envelope(0.6), envelope(min_clearance=Length(0.01)), envelope(allowed_contacts=["wall"])):
        with pytest.raises(Failure) as caught:
            looser.within(outer)
        assert caught.value.error.code == Code.RELAXED_CONSTRAINT


def test_every_code_matches_its_category_and_no_mere_prefix():
    for code in Code:
        error, category = Error(code=code, message=""), code.split(".")[0]
        assert all(map(error.matches, ("*", code, category, f"{category}.*")))
        assert not error.matches(code[:-1])


def test_suggestions_are_near_names_or_a_short_list():
    assert suggest("PLAT", ["plate", "bin"]) == "did you mean 'plate'?"
    assert suggest("zebra", map(str, range(100))).endswith("and 88 more")


@pytest.mark.parametrize("where", ["graph", "node"])
def test_an_integer_that_json_cannot_carry_is_bad_input_and_no_fault_in_a_digest(where):
    def made(count):
        metadata = {"metadata": {"counts": [count]}}
        return graph(wait(1), **metadata) if where == "graph" else graph(wait(1, **metadata))

    assert made(2**53 - 1).digest()
    with pytest.raises(ValidationError, match="give it as a string"):
        made(2**53)
