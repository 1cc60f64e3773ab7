"""A controller that is not joints: its endpoint, its adapter, and the way of its commands."""

import math
from dataclasses import replace
from typing import Literal, NamedTuple

import pytest

import eisa
from eisa.api.session import Session
from eisa.api.workcell_spec import WorkcellSpec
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
from tests.robots.skills.bodies import BODY, panda_with, profile, resource

BELT = RuntimeEndpointTarget("belt_speed", "conveyor")
CONVEYOR = {
    "resource_id": "conveyor",
    "endpoints": [{"kind": "belt", "endpoint_id": "motion", "controller": "conveyor"}],
}


class BeltEndpoint(ResourceEndpoint):
    kind: Literal["belt"] = "belt"
    controller: str = "conveyor"


class BeltAdapter(ResourceEndpointAdapter):
    endpoint_type, transport_ids = BeltEndpoint, ("belt_speed",)
    changes: dict = {}  # noqa: RUF012

    def resolve(self, endpoint, body):
        target = RuntimeEndpointTarget("belt_speed", endpoint.controller)
        return EndpointResolution(target, claim_tokens={f"controller:{endpoint.controller}"})._replace(**self.changes)


class Drive(NamedTuple):
    forward_m_s: float
    turn_rad_s: float


class BeltTransport(EndpointCommandTransport):
    transport_id, payload_types = "belt_speed", (Drive,)

    def encode(self, target_id, payload, command):
        return replace(command, controllers={**command.controllers, target_id: payload._asdict()})


class Subtype(ControlPartEndpoint):
    pass


@pytest.fixture
def adapter():
    ADAPTERS.append(BeltAdapter())
    yield
    ADAPTERS.pop()


def bind(resources=None, **changes):
    engine = SkillEngine(BODY, adapters=[BeltAdapter(changes=changes)])
    return profile(resources or resource("conveyor", motion=BeltEndpoint())).bind(engine)


def test_an_adapter_claims_a_token_and_no_joint():
    conveyor = bind().resources["conveyor"]
    assert (conveyor.claim.claim_tokens, conveyor.claim.joint_ids, conveyor.targets["motion"]) == (
        {"controller:conveyor"},
        set(),
        BELT,
    )
    views = resource("a", motion=BeltEndpoint()) | resource("b", motion=BeltEndpoint())
    a, b = bind(views, claim_tokens=(), exclusive=False).resources.values()
    assert not a.claim.conflicts_with(b.claim)
    with pytest.raises(ProfileError, match="'a' and 'b' both claim controller:conveyor"):
        bind(views)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: bind(claim_tokens=()), "claims nothing; give it joints or claim_tokens, or exclusive=False"),
        (lambda: bind(command_profile_key="gaits", requires_command_profile=True), "no command preset 'gaits'"),
        (lambda: bind(runtime_target=RuntimeEndpointTarget("can", "conveyor")), "'can', which it does not declare"),
        (lambda: bind(resource("a", motion=Subtype(control_part="torso"))), "an adapter for exactly Subtype"),
        (lambda: SkillEngine(BODY, adapters=[ControlPartEndpointAdapter()]), "already has an adapter"),
        (lambda: EndpointCommandRouter([], [BELT]), "there is no transport 'belt_speed'"),
        (lambda: EndpointCommandRouter([BeltTransport()] * 2, [BELT]), "two transports are called"),
        (lambda: EndpointCommandRouter([BeltTransport(), JointTransport()], [BELT]), "uses the transport 'joint'"),
        (
            lambda: EndpointCommandRouter([BeltTransport()], [BELT]).route({BELT: GripCommand(0, 1)}),
            "takes no Grip",
        ),
        (lambda: EndpointCommandRouter([], []).route({BELT: Drive(0, 0)}), "leads to belt_speed/conveyor"),
    ],
)
def test_a_faulty_adapter_or_route_is_rejected(build, cause):
    with pytest.raises(ProfileError, match=cause):
        build()


def test_a_file_may_declare_only_a_kind_that_has_an_adapter(tmp_path):
    with pytest.raises(eisa.InputError, match=r"resources\[1\]\.endpoints\[0\]: unknown kind of endpoint 'belt'"):
        load_robot(panda_with(tmp_path, CONVEYOR))


def test_a_robot_whose_transport_is_missing_does_not_run(tmp_path, adapter):
    with pytest.raises(eisa.InputError, match=r"robot\.json:\d+: .*there is no transport 'belt_speed'"):
        eisa.run("pick_place", robot=panda_with(tmp_path, CONVEYOR))


def test_a_payload_reaches_the_driver_for_one_tick_and_never_in_a_stop(tmp_path, adapter, monkeypatch):
    monkeypatch.setattr(transports, "TRANSPORTS", [*transports.TRANSPORTS, BeltTransport()])
    session = Session(*WorkcellSpec("pick_place", str(panda_with(tmp_path, CONVEYOR)), 0).load())
    assert "controller:conveyor" in session.executor.profile.resources[1].claims
    heard, apply = [], session.driver.apply
    monkeypatch.setattr(session.driver, "apply", lambda command: (heard.append(command), apply(command)))
    for drive in (Drive(0.2, 0), None, Drive(math.nan, 0), Drive(0.2, 0)):
        if drive:
            session.executor._manager.send("conveyor", "motion", drive)
        session.tick()
    assert [each.controllers for each in heard] == [{"conveyor": {"forward_m_s": 0.2, "turn_rad_s": 0}}, {}, {}, {}]
    assert "the values for 'conveyor' must be finite" in session.supervisor.fault.message
    assert load_command(dump_command(heard[0])).controllers == heard[0].controllers


def test_the_supervisor_stops_for_a_controller_that_the_robot_lacks():
    session = Session(*WorkcellSpec("pick_place", "panda", 0).load())
    session.supervisor.apply(Command(controllers={"conveyor": {"forward_m_s": 0.1}}))
    assert "names the controller 'conveyor'" in session.supervisor.fault.message
