"""Endpoints, and the adapters that find the controller behind each."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import BeforeValidator, SerializeAsAny

from eisa.isa.base import Id, Model, suggest
from eisa.robots.description import RobotDescription
from eisa.robots.skills import contracts
from eisa.robots.skills.claims import RuntimeEndpointTarget

JOINT_TRANSPORT = "joint"
TWIST_TRANSPORT = "base_velocity"
BASE_CONTROLLER = "base"
WHEELS = RuntimeEndpointTarget(TWIST_TRANSPORT, BASE_CONTROLLER)
SOLVED = (
    contracts.CARTESIAN_POSE_CAPABILITY,
    contracts.FORWARD_KINEMATICS_CAPABILITY,
    contracts.INVERSE_KINEMATICS_CAPABILITY,
    contracts.BATCH_INVERSE_KINEMATICS_CAPABILITY,
)


class ResourceEndpoint(Model):
    """One way to command a resource. A subclass fixes `kind`. No capability is inherited or guessed."""

    kind: Id
    endpoint_id: Id = "control"
    capabilities: tuple[Id, ...] = ()


class ControlPartEndpoint(ResourceEndpoint):
    """An endpoint of joints. With no `command_preset`, its commands are any filed under the part's name."""

    kind: Literal["control_part"] = "control_part"
    control_part: Id
    command_preset: Id | None = None


class TwistEndpoint(ResourceEndpoint):
    """The endpoint of a mobile base, which is told its velocity and not its wheels'."""

    kind: Literal["twist"] = "twist"


class EndpointResolution(NamedTuple):
    """An endpoint's controller, and the joints or tokens that it occupies. An `exclusive` one needs some."""

    runtime_target: RuntimeEndpointTarget
    command_profile_key: str | None = None
    requires_command_profile: bool = False
    joint_ids: tuple[str, ...] = ()
    claim_tokens: Collection[str] = ()
    exclusive: bool = True


class ResourceEndpointAdapter(Model, ABC):
    """Resolves exactly `endpoint_type`, and no subclass. Its targets may use only `transport_ids`."""

    endpoint_type: ClassVar[type[ResourceEndpoint]]
    transport_ids: ClassVar[tuple[str, ...]]

    @abstractmethod
    def resolve(self, endpoint: Any, body: RobotDescription) -> EndpointResolution:
        """Finds the endpoint's controller. Raises `ValueError` if the robot has none such."""


class ControlPartEndpointAdapter(ResourceEndpointAdapter):
    """Resolves an endpoint to the joints of its control part."""

    endpoint_type = ControlPartEndpoint
    transport_ids = (JOINT_TRANSPORT,)

    def resolve(self, endpoint: ControlPartEndpoint, body: RobotDescription) -> EndpointResolution:
        part = endpoint.control_part
        lead = f"endpoint {endpoint.endpoint_id!r} cannot use {endpoint.control_part!r}"
        if part not in body.control_parts:
            raise ValueError(f"{lead}; {suggest(part, body.control_parts)}")
        for capability in endpoint.capabilities:
            if capability in SOLVED and part not in body.arms:
                raise ValueError(f"{lead} for {capability}, which takes a part under arms; {suggest(part, body.arms)}")
            if capability == contracts.GRASP_CAPABILITY and part not in body.grippers:
                raise ValueError(f"{lead} for {capability}, which takes a gripper; {suggest(part, body.grippers)}")
        return EndpointResolution(
            RuntimeEndpointTarget(JOINT_TRANSPORT, part),
            command_profile_key=endpoint.command_preset or part,
            requires_command_profile=endpoint.command_preset is not None,
            joint_ids=body.control_parts[part],
        )


class TwistEndpointAdapter(ResourceEndpointAdapter):
    """Resolves an endpoint to the mobile base."""

    endpoint_type = TwistEndpoint
    transport_ids = (TWIST_TRANSPORT,)

    def resolve(self, endpoint: TwistEndpoint, body: RobotDescription) -> EndpointResolution:
        if body.base is None:
            raise ValueError(f"endpoint {endpoint.endpoint_id!r} has no base to drive; declare simulation.base")
        return EndpointResolution(WHEELS, claim_tokens={f"controller:{BASE_CONTROLLER}"})


# Of the kinds that a file may declare.
ADAPTERS: list[ResourceEndpointAdapter] = [ControlPartEndpointAdapter(), TwistEndpointAdapter()]


def _typed_by_kind(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    kinds = {each.endpoint_type.model_fields["kind"].default: each.endpoint_type for each in ADAPTERS}
    if (kind := str(data.get("kind", "control_part"))) not in kinds:
        raise ValueError(f"unknown kind of endpoint {kind!r}; {suggest(kind, kinds)}")
    return kinds[kind].model_validate(data)


class OtherEndpoint(ResourceEndpoint, extra="allow"):
    """In a JSON Schema, an endpoint whose adapter knows its fields."""


Endpoint = Annotated[
    SerializeAsAny[ResourceEndpoint],
    BeforeValidator(_typed_by_kind, json_schema_input_type=ControlPartEndpoint | OtherEndpoint),
]
