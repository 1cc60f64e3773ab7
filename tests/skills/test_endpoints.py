"""A controller that is not joints: its endpoint, its adapter, and the way of its commands."""

import math
from dataclasses import replace
from typing import Literal, NamedTuple

import pytest

import eisa
from eisa.api.job import Setting
from eisa.api.session import Session
from eisa.executor import transports
from eisa.executor.transports import EndpointCommandRouter, EndpointCommandTransport, JointTransport
from eisa.hardware.protocol import Command, GripCommand
from eisa.robots import load_robot
from eisa.robots.skills import (
    ADAPTERS,
    ControlPartEndpoint,
    ControlPartEndpointAdapter,
    EndpointResolution,
    ProfileError,
    ResourceEndpoint,
    ResourceEndpointAdapter,
    RuntimeEndpointTarget,
    SkillEngine,
)
from eisa.trace.ticks import dump_command, load_command
from tests.skills.bodies import BODY, panda_with, profile, resource

WHEELS = RuntimeEndpointTarget("base_velocity", "base")
BASE = {"resource_id": "base", "endpoints": [{"kind": "twist", "endpoint_id": "motion", "controller": "base"}]}


class TwistEndpoint(ResourceEndpoint):
    kind: Literal["twist"] = "twist"
    controller: str = "base"


class TwistAdapter(ResourceEndpointAdapter):
    endpoint_type, transport_ids = TwistEndpoint, ("base_velocity",)
    changes: dict = {}  # noqa: RUF012

    def resolve(self, endpoint, body):
        target = RuntimeEndpointTarget("base_velocity", endpoint.controller)
        return EndpointResolution(target, claim_tokens={f"controller:{endpoint.controller}"})._replace(**self.changes)


class Twist(NamedTuple):
    forward_m_s: float
    turn_rad_s: float


class TwistTransport(EndpointCommandTransport):
    transport_id, payload_types = "base_velocity", (Twist,)

    def encode(self, target_id, payload, command):
        return replace(command, controllers={**command.controllers, target_id: payload._asdict()})


class Subtype(ControlPartEndpoint):
    pass


@pytest.fixture
def adapter():
    ADAPTERS.append(TwistAdapter())
    yield
    ADAPTERS.pop()


def bind(resources=None, **changes):
    engine = SkillEngine(BODY, adapters=[TwistAdapter(changes=changes)])
    return profile(resources or resource("base", motion=TwistEndpoint())).bind(engine)


def test_an_adapter_claims_a_token_and_no_joint():
    base = bind().resources["base"]
    assert (base.claim.claim_tokens, base.claim.joint_ids, base.targets["motion"]) == (
        {"controller:base"},
        set(),
        WHEELS,
    )
    views = resource("a", motion=TwistEndpoint()) | resource("b", motion=TwistEndpoint())
    a, b = bind(views, claim_tokens=(), exclusive=False).resources.values()
    assert not a.claim.conflicts_with(b.claim)
    with pytest.raises(ProfileError, match="'a' and 'b' both claim controller:base"):
        bind(views)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: bind(claim_tokens=()), "claims nothing; give it joints or claim_tokens, or exclusive=False"),
        (lambda: bind(command_profile_key="gaits", requires_command_profile=True), "no command preset 'gaits'"),
        (lambda: bind(runtime_target=RuntimeEndpointTarget("can", "base")), "'can', which it does not declare"),
        (lambda: bind(resource("a", motion=Subtype(control_part="torso"))), "an adapter for exactly Subtype"),
        (lambda: SkillEngine(BODY, adapters=[ControlPartEndpointAdapter()]), "already has an adapter"),
        (lambda: EndpointCommandRouter([], [WHEELS]), "there is no transport 'base_velocity'"),
        (lambda: EndpointCommandRouter([TwistTransport()] * 2, [WHEELS]), "two transports are called"),
        (lambda: EndpointCommandRouter([TwistTransport(), JointTransport()], [WHEELS]), "uses the transport 'joint'"),
        (
            lambda: EndpointCommandRouter([TwistTransport()], [WHEELS]).route({WHEELS: GripCommand(0, 1)}),
            "takes no Grip",
        ),
        (lambda: EndpointCommandRouter([], []).route({WHEELS: Twist(0, 0)}), "leads to base_velocity/base"),
    ],
)
def test_a_faulty_adapter_or_route_is_rejected(build, cause):
    with pytest.raises(ProfileError, match=cause):
        build()


def test_a_file_may_declare_only_a_kind_that_has_an_adapter(tmp_path):
    with pytest.raises(eisa.InputError, match=r"resources\[1\]\.endpoints\[0\]: unknown kind of endpoint 'twist'"):
        load_robot(panda_with(tmp_path, BASE))


def test_a_robot_whose_transport_is_missing_does_not_run(tmp_path, adapter):
    with pytest.raises(eisa.InputError, match=r"robot\.json:\d+: .*there is no transport 'base_velocity'"):
        eisa.run("pick_place", robot=panda_with(tmp_path, BASE))


def test_a_payload_reaches_the_driver_for_one_tick_and_never_in_a_stop(tmp_path, adapter, monkeypatch):
    monkeypatch.setattr(transports, "TRANSPORTS", [*transports.TRANSPORTS, TwistTransport()])
    session = Session(*Setting("pick_place", str(panda_with(tmp_path, BASE)), 0).load())
    assert "controller:base" in session.executor.profile.resources[1].claims
    heard, apply = [], session.driver.apply
    monkeypatch.setattr(session.driver, "apply", lambda command: (heard.append(command), apply(command)))
    for twist in (Twist(0.2, 0), None, Twist(math.nan, 0), Twist(0.2, 0)):
        if twist:
            session.executor._station.send("base", "motion", twist)
        session.tick()
    assert [each.controllers for each in heard] == [{"base": {"forward_m_s": 0.2, "turn_rad_s": 0}}, {}, {}, {}]
    assert "the figures for 'base' must be finite" in session.supervisor.fault.message
    assert load_command(dump_command(heard[0])).controllers == heard[0].controllers


def test_the_supervisor_stops_for_a_controller_that_the_robot_lacks():
    session = Session(*Setting("pick_place", "panda", 0).load())
    session.supervisor.apply(Command(controllers={"base": {"forward_m_s": 0.1}}))
    assert "names the controller 'base'" in session.supervisor.fault.message
