"""Resolves a region's name, given in place of an entity's, into its support and the region on that."""

from typing import TypeVar

from eisa.isa.base import Model
from eisa.isa.goals import RelationGoal
from eisa.isa.predicates import Relation
from eisa.isa.references import EntityRef
from eisa.isa.world import Manifest

M = TypeVar("M", bound=Model)
PLACING = ("on", "inside")  # of a region, the two mean the same
BEARING = ("supported_by", "supported_within", "caught_by")  # as those, of what is still held


def with_regions_resolved(whole: M, manifest: Manifest) -> M:
    """The message with its regions resolved. One with no support is left as it is, for admission to refuse."""

    def resolved(part: Model) -> Model:
        if not isinstance(part, Relation | RelationGoal) or part.relation not in (*PLACING, *BEARING):
            return part
        key = "object" if isinstance(part, Relation) else "entity"
        region = manifest.region_by_id.get(getattr(part, key).id)
        if region is None or region.support is None:
            return part
        relation = region.relation if part.relation in PLACING else "caught_by" if region.enclosed else "supported_by"
        return part.model_copy(update={key: EntityRef(id=region.support), "region": region.id, "relation": relation})

    return whole.rewritten(resolved) if manifest.regions else whole
