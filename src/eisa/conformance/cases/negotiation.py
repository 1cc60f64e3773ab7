"""The capability profile, versions, required features and extensions."""

from itertools import pairwise

from eisa.conformance.case import case
from eisa.conformance.client import STALE_DIGEST, Probe
from eisa.conformance.fixtures import Arm
from eisa.conformance.verdicts import Skip, require
from eisa.conformance.wire import UNHEARD_OF, Wire, q, wait
from eisa.isa.capability import CapabilityProfile


@case("A.9")
def _the_profile_is_complete(probe: Probe) -> None:
    fields = CapabilityProfile.model_fields
    missing = [key for key, field in fields.items() if field.is_required() and key not in probe.profile]
    require(not missing, f"the profile lacks {missing}")
    known = {resource["id"] for resource in probe.profile["resources"]}
    for opcode, operation in probe.profile["operations"].items():
        require(isinstance(operation.get("parameter_schema"), dict), f"{opcode} has no parameter schema")
        require(known.issuperset(operation.get("resources", ())), f"{opcode} names a resource that is not published")


@case("A.9")
def _a_stale_digest_is_answered_with_the_current_one(probe: Probe) -> None:
    receipt = probe.refuses(probe.plan(wait(), capability_digest=STALE_DIGEST), "CAPABILITY_PROFILE_STALE")
    given = receipt["error"].get("details", {}).get("capability_digest")
    require(given, "the refusal does not give the current digest")
    probe.succeeds(wait(), capability_digest=given)


@case("A.9", audit=True)
def _the_digest_changed_with_the_profile(probe: Probe) -> None:
    if len(probe.digests) < 2:
        raise Skip("the profile did not change, and no client can make it")
    for (_, before), (_, after) in pairwise(probe.digests):
        require(before != after, f"the profile changed, but its digest stayed {before}")


@case("A.9")
def _a_core_operation_not_offered_is_refused(probe: Probe) -> None:
    harmless: dict[str, Wire] = {
        "CONFIGURE": {"configuration": UNHEARD_OF},
        "NAVIGATE": {"goal": {"type": "relation", "relation": "near", "entity": UNHEARD_OF}},
    }
    opcode = next((each for each in harmless if each not in probe.profile["operations"]), None)
    if opcode is None:
        raise Skip(f"the profile offers {' and '.join(harmless)}")
    probe.refuses(probe.alone(wait(), opcode=opcode, parameters=harmless[opcode]), "UNSUPPORTED", "REFERENCE")


@case("A.9")
def _a_parameter_outside_its_domain_is_refused(probe: Probe) -> None:
    arm = Arm(probe)
    stay = arm.reach(arm.home)
    stay["parameters"]["contact_policy"] = UNHEARD_OF
    probe.refuses(probe.plan(stay), "UNSUPPORTED", "INVALID")


@case("A.9")
def _a_preference_out_of_range_is_no_cause_for_refusal(probe: Probe) -> None:
    arm = Arm(probe)
    probe.succeeds(arm.reach(arm.home, preferences={"speed": q(1000, "m/s")}))


@case("A.12", {"the next major": (1, 0), "the next minor": (0, 1)})
def _a_version_beyond_the_range_is_refused(probe: Probe, variant: tuple[int, int]) -> None:
    major, minor = (int(part) + step for part, step in zip(probe.version.split("."), variant, strict=False))
    probe.refuses(probe.plan(wait(), eisa_version=f"{major}.{minor}.0"), "UNSUPPORTED")


@case("A.12")
def _each_version_of_the_range_is_accepted(probe: Probe) -> None:
    short = ".".join(probe.version.split(".")[:2])
    for version in (probe.profile["versions"]["lowest"], short, f"{short}.99"):
        probe.succeeds(wait(), eisa_version=version)


@case("A.12")
def _a_malformed_version_is_refused(probe: Probe) -> None:
    probe.refuses(probe.plan(wait(), eisa_version="latest"), "INVALID", "UNSUPPORTED")


@case("A.12", {"of a graph": False, "of a node": True})
def _an_unknown_required_feature_is_refused(probe: Probe, variant: bool) -> None:
    asked: Wire = {"required_features": [*probe.profile.get("required_features", ()), f"{UNHEARD_OF}/x"]}
    probe.refuses(probe.plan(wait(**asked)) if variant else probe.plan(wait(), **asked), "UNSUPPORTED")


@case("A.12")
def _an_unknown_extension_is_refused(probe: Probe) -> None:
    probe.refuses(probe.alone(wait(), opcode=f"{UNHEARD_OF}/WHISTLE@1.0", parameters={}), "UNSUPPORTED")


@case("A.12")
def _metadata_and_unknown_preferences_change_nothing(probe: Probe) -> None:
    """The metadata would make it fail, were it read as the envelope's fields."""
    metadata = {"contract": {"timeout": q(1, "ms")}, "required_features": [UNHEARD_OF], "deep": [{"é": None}]}
    probe.succeeds(wait(metadata=metadata, preferences={UNHEARD_OF: 1}), metadata=metadata)
