"""A resource once its endpoints are resolved: what it offers, what it occupies, and where its commands go."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from eisa.isa.capability import EndpointProfile


class RuntimeEndpointTarget(NamedTuple):
    """One controller, and the transport that reaches it."""

    transport_id: str
    target_id: str


@dataclass(frozen=True)
class ResourceClaim:
    """What a resource occupies: leaf resources, joints, and tokens of other controllers."""

    leaf_resource_ids: frozenset[str] = frozenset()
    joint_ids: frozenset[str] = frozenset()
    claim_tokens: frozenset[str] = frozenset()

    def __or__(self, other: "ResourceClaim") -> "ResourceClaim":
        return ResourceClaim(
            self.leaf_resource_ids | other.leaf_resource_ids,
            self.joint_ids | other.joint_ids,
            self.claim_tokens | other.claim_tokens,
        )

    @property
    def names(self) -> tuple[str, ...]:
        """Its parts, as a capability profile lists them."""
        leaves = (f"resource:{each}" for each in self.leaf_resource_ids)
        joints = (f"joint:{j}" for j in self.joint_ids)
        return tuple(sorted({*leaves, *joints, *self.claim_tokens}))

    def conflicts_with(self, other: "ResourceClaim") -> bool:
        """Whether the two share a part."""
        return not set(self.names).isdisjoint(other.names)


@dataclass(frozen=True)
class ResolvedResource:
    """A resource's offers and `targets`, by endpoint. A compiler sends no commands, and so has no targets."""

    resource_id: str
    endpoints: Mapping[str, EndpointProfile]
    claim: ResourceClaim
    targets: Mapping[str, RuntimeEndpointTarget] = field(default_factory=dict)

    @property
    def capabilities(self) -> tuple[str, ...]:
        """The capabilities of all its endpoints."""
        return tuple(sorted({each for endpoint in self.endpoints.values() for each in endpoint.capabilities}))
