"""Where a goal puts its subject, in words."""

from random import Random

from eisa.command.grounding.names import noun_like
from eisa.command.grounding.regions import levels_of, own_region, shelf_of
from eisa.command.vocabulary import AREAS, MARKS, SHELVING, SIDES
from eisa.learning.language.descriptions import Describer
from eisa.learning.language.templates import TEMPLATES, Unsayable, fill
from eisa.scene_graph.goals import BESIDE, GoalPredicate
from eisa.scene_graph.goals import SIDES as SIDE_OF
from eisa.scene_graph.scene_object import SceneObject

RAISED = 0.3  # the height over the width of what has a top, as against a flat thing
LEVELS = {2: ("bottom", "top"), 3: ("bottom", "middle", "top")}
RELATION_OF = {side: relation for relation, side in SIDE_OF.items()}


def reference_of(goal: GoalPredicate, describer: Describer) -> str:
    """The entity by which the goal's place is described, if any is."""
    if goal.region and goal.relation not in BESIDE and not goal.other:
        return describer.whole(describer.scene.regions[goal.region].owner)
    return goal.other if goal.relation == "pushed" and goal.other else goal.object


def place_slots(goal: GoalPredicate, describer: Describer, said: dict[str, str], random: Random) -> dict[str, str]:
    """The slots `at` and `to`. `said` has the words for `b`, which is the goal's reference, and for any third, `c`."""
    key, noun_phrase = _place(goal, describer, said.get("b", ""))
    templates = TEMPLATES["place"][key]
    return {slot: fill([template], said | {"b": noun_phrase}, random) for slot, template in templates.items()}


def is_implied(goal: GoalPredicate, describer: Describer) -> bool:
    """Whether the goal's region is all that "on" or "in" its owner means."""
    scene = describer.scene
    region = scene.regions[goal.region]
    return goal.region == own_region(scene, describer.whole(region.owner), region.relation)


def is_flat(thing: SceneObject) -> bool:
    """Whether it is so low that it has no top to speak of, as a plate or a tray is."""
    if not thing.shape.parts:
        return True
    *widths_m, height_m = thing.high - thing.low
    return bool(height_m < RAISED * min(widths_m))


def _place(goal: GoalPredicate, describer: Describer, reference: str) -> tuple[str, str]:
    """The key of the place's templates, and the noun phrase that goes in them."""
    if goal.relation in BESIDE:
        return goal.relation, reference
    if goal.relation == "pushed" and goal.other:
        return RELATION_OF[goal.side], reference
    if goal.region and not is_implied(goal, describer):
        return _region(goal.region, describer, reference)
    if goal.side in TEMPLATES["place"]:
        return goal.side, reference
    if goal.side or not goal.object:
        raise Unsayable
    return _relation(goal, describer), reference


def _relation(goal: GoalPredicate, describer: Describer) -> str:
    thing = describer.scene[describer.whole(goal.object)]
    is_shelving = describer.names.of[thing.id].noun in SHELVING
    if goal.relation == "inside":
        return "shelf" if is_shelving else "inside"
    if goal.relation == "pushed":
        return "on"
    if is_shelving and shelf_of(describer.scene, thing.id):
        return "top"
    return "on" if is_flat(thing) or thing.wide else "on_top"


def _region(region_id: str, describer: Describer, reference: str) -> tuple[str, str]:
    """A region that a person can see: a shelf, a compartment, the space under something, or a marked zone."""
    scene = describer.scene
    region = scene.regions[region_id]
    owner = describer.whole(region.owner)
    words = describer.names.of[region_id].words
    levels = levels_of(scene, describer.names, owner)
    if region.covered and region.support not in scene.manifest.subtree(owner):
        return "under", reference
    if describer.names.of[owner].noun in SHELVING and region_id == shelf_of(scene, owner):
        return "shelf", reference
    if region_id in levels and len(levels) in LEVELS:
        return "shelf", f"the {LEVELS[len(levels)][levels.index(region_id)]} shelf of {reference}"
    if region.enclosed and len(sides := [word for word in words if word in SIDES]) == 1:
        return "inside", f"the {sides[0]} compartment of {reference}"
    if len(words) <= 2 and words[-1] in (*MARKS, *AREAS) and noun_like(words[-1]):
        return ("inside" if words[-1] in ("zone", "area", "region") else "shelf"), f"the {' '.join(words)}"
    raise Unsayable
