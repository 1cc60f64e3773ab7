"""A bound profile from a capability profile alone, which is all that a compiler has."""

from eisa._util.documents import Document
from eisa.isa.capability import CapabilityProfile, EndpointProfile, ResourceProfile
from eisa.isa.errors import Code, Failure, InputError
from eisa.isa.references import END_EFFECTOR
from eisa.robots.skills.choices import SkillChoices
from eisa.robots.skills.claims import ResolvedResource, ResourceClaim
from eisa.robots.skills.contracts import GRASP_CAPABILITY
from eisa.robots.skills.engine import GRASP, MOTION

# An executor need not publish endpoints: an end effector that can grasp is then taken to be a hand.
A_HAND = {
    each.endpoint_id: EndpointProfile(capabilities=each.capabilities, commands=each.required_commands)
    for each in (MOTION, GRASP)
}


def published_choices(profile: CapabilityProfile) -> SkillChoices:
    """The defaults and presets that an executor publishes."""
    try:
        return Document({"profile_id": profile.robot_id, **profile.skill_profile}).parse(SkillChoices)
    except InputError as fault:
        raise Failure(Code.FEATURE, f"the executor's skill_profile cannot be read: {fault}") from None


def published_resources(profile: CapabilityProfile) -> dict[str, ResolvedResource]:
    """The resources that an executor publishes, by each of their names."""
    return {name: _resolved(name, each) for each in profile.resources for name in (each.id, *each.aliases)}


def _resolved(name: str, resource: ResourceProfile) -> ResolvedResource:
    grasps = END_EFFECTOR in resource.roles and GRASP_CAPABILITY in resource.capabilities
    claim = ResourceClaim(claim_tokens=frozenset(resource.claims or [resource.id]))
    return ResolvedResource(name, resource.endpoints or (A_HAND if grasps else {}), claim)
