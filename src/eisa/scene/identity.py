"""Whether two manifests are of the same scene."""

from typing import Any

import rfc8785

from eisa.isa.base import digest_of
from eisa.isa.world import Manifest

# What the scene's file states. What is inferred from that (kinds, colors, handles, regions, shut ends) is left out,
# so that a stored run still finds its scene when inference has improved.
ENTITY_FACTS: dict[str, Any] = {
    **dict.fromkeys(("id", "mobility", "parent", "shapes", "mass_kg", "center_of_mass_m", "friction", "person"), True),
    "joints": {"__all__": {"name", "kind", "axis", "anchor_m", "limits"}},
}


def physical_digest(manifest: Manifest) -> str:
    """A hash of the physical facts of a manifest's entities."""
    facts = [entity.model_dump(mode="json", include=ENTITY_FACTS) for entity in manifest.entities]
    return digest_of(rfc8785.dumps(facts))
