"""Applies an integration file's `scene_overrides` to a scene's manifest."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import mujoco

from eisa._util.documents import Document, Location
from eisa.command.vocabulary import COLORS, split
from eisa.deployment.scene_overrides import RegionOverride, SceneOverrides, ThingOverride
from eisa.geometry.transform import Transform
from eisa.isa.articulation import NEAR
from eisa.isa.base import suggest
from eisa.isa.errors import Code
from eisa.isa.joints import Joint, JointState
from eisa.isa.world import EntityInfo, Manifest, Region, Shape
from eisa.scene import Scene
from eisa.scene.draft import compile_spec
from eisa.scene.entities import describe
from eisa.scene.file_geoms import file_geoms
from eisa.scene.mechanisms.kinds import NAMED_KINDS
from eisa.scene.shapes import geom_pose

KEY = "scene_overrides"
REASON = "the integration file says so"
LIMIT_SLACK = 1e-3  # meters or radians, for a limit that was copied with few digits


def overridden(scene: Scene, overrides: SceneOverrides, source: Document) -> Scene:
    """The scene with the overrides. Raises `InputError`, at its line of `source`, for one that does not fit."""
    entities = dict(scene.manifest.by_id)
    regions = dict(scene.manifest.region_by_id)
    for name, thing in overrides.things.items():
        where: Location = (KEY, "things", name)
        if name not in entities:
            raise source.error(where, f"the scene has no thing {name!r}; {suggest(name, entities)}", Code.UNKNOWN_NAME)
        entities[name] = _thing(scene, entities[name], thing, source, where)
    for name, region in overrides.regions.items():
        where = (KEY, "regions", name)
        if region.size_m:
            regions[name] = _new_region(scene, name, region, source, where)
        elif name not in regions:
            cause = f"the scene has no region {name!r}, and a new one needs position_m and size_m"
            raise source.error(where, f"{cause}; {suggest(name, regions)}", Code.UNKNOWN_NAME)
        regions[name] = regions[name].model_copy(update={"called": region.name or ""})
    manifest = Manifest(scene_id=scene.manifest.scene_id, entities=entities.values(), regions=regions.values())
    return replace(scene, manifest=manifest)


def _thing(scene: Scene, entity: EntityInfo, given: ThingOverride, source: Document, where: Location) -> EntityInfo:
    changes: dict[str, Any] = {}
    topics = []
    if given.colour:
        changes |= {"rgba": (*given.colour, 1.0), "accents_rgb": ()}
        words = [word for word in split(entity.id) if word.isalnum()]
        if any(word in COLORS for word in words[:-1]):  # a color in its name would overrule the one that it has
            changes["called"] = " ".join([*(word for word in words[:-1] if word not in COLORS), words[-1]])
        topics.append("colour")
    if given.name:
        changes["called"] = given.name
        topics.append("name")
    if given.kind:
        if len(entity.joints) == 1 and given.kind not in (kinds := NAMED_KINDS[entity.joints[0].kind]):
            cause = f"what moves on a {entity.joints[0].kind} is no {given.kind!r}; valid: {', '.join(kinds)}"
            raise source.error((*where, "kind"), f"{cause}. To call it that, give it as its name")
        changes["kind"] = given.kind
        topics.append("kind")
    if given.handle is not None:
        if not entity.joints:
            raise source.error((*where, "handle"), f"{entity.id!r} has no slide or hinge for a handle to move")
        changes["handle"] = _handle(scene, entity, given.handle, source, (*where, "handle"))
        topics.append("handle")
    if given.shut_at is not None:
        changes["joints"] = _shut_at(entity, given.shut_at, source, (*where, "shut_at"))
        topics.append("shut")
    if given.states:
        changes["joints"] = _named_states(entity.model_copy(update=changes), given.states, source, (*where, "states"))
        topics.append("states")
    inferred = [reason for reason in entity.reasons if reason.partition(":")[0] not in topics]
    return entity.model_copy(update=changes | {"reasons": (*inferred, *(f"{topic}: {REASON}" for topic in topics))})


def _shut_at(entity: EntityInfo, position: float, source: Document, where: Location) -> tuple[Joint, ...]:
    joint = _only_joint(entity, source, where)
    return (joint.model_copy(update={"shut_at": _in_range(joint, position, source, where)}),)


def _named_states(
    entity: EntityInfo, given: Mapping[str, float | tuple[float, float]], source: Document, where: Location
) -> tuple[Joint, ...]:
    """The joint with these states, which replace inferred ones of the same name."""
    joint = _only_joint(entity, source, where)
    near = NEAR[joint.kind]
    states = []
    for name, place in given.items():
        for position in place if isinstance(place, tuple) else (place,):
            _in_range(joint, position, source, (*where, name))
        low, high = place if isinstance(place, tuple) else (place - near, place + near)
        if low >= high:
            raise source.error((*where, name), f"the lower bound, {low:g}, must be less than the upper, {high:g}")
        states.append(JointState(name=name, low=low, high=high))
    inferred = (state for state in joint.states if state.name not in given)
    return (joint.model_copy(update={"states": (*states, *inferred)}),)


def _only_joint(entity: EntityInfo, source: Document, where: Location) -> Joint:
    if len(entity.joints) != 1:
        cause = f"{entity.id!r} has {len(entity.joints)} slides or hinges, and {where[-1]} is for one"
        raise source.error(where, cause)
    return entity.joints[0]


def _in_range(joint: Joint, position: float, source: Document, where: Location) -> float:
    """The position, brought within the joint's limits. Raises if it is more than a rounding error outside them."""
    low, high = joint.limits or (position, position)
    if not low - LIMIT_SLACK <= position <= high + LIMIT_SLACK:
        unit = "m" if joint.kind == "slide" else "rad"
        raise source.error(where, f"{position:g} is outside the range of {joint.name!r}, {low:g} to {high:g} {unit}")
    return min(max(position, low), high)


def _handle(
    scene: Scene, entity: EntityInfo, parts: tuple[str | int, ...], source: Document, where: Location
) -> tuple[Shape, ...]:
    geoms = file_geoms(scene.spec, entity.id)
    names = {name for geom in geoms for name in geom.names}
    chosen = []
    for index, part in enumerate(parts):
        if isinstance(part, int) and part >= len(geoms):
            cause = f"{entity.id!r} has the solid geoms 0 to {len(geoms) - 1}, and no {part}"
            raise source.error((*where, index), cause, Code.UNKNOWN_NAME)
        if isinstance(part, str) and part not in names:
            cause = f"{entity.id!r} has no solid geom or body {part!r}; {suggest(part, sorted(names))}"
            raise source.error((*where, index), cause, Code.UNKNOWN_NAME)
        chosen += [geoms[part]] if isinstance(part, int) else [geom for geom in geoms if part in geom.names]
    return tuple(entity.shapes[shape] for geom in chosen for shape in geom.shapes)


def _new_region(scene: Scene, name: str, given: RegionOverride, source: Document, where: Location) -> Region:
    """The region that the scene would have if its file had a site there."""
    entities = scene.manifest.by_id
    spec = (scene.physics_spec or scene.spec).copy()
    if name in entities:
        raise source.error(where, f"{name!r} is a thing of the scene; give the region another name")
    if given.owner and given.owner not in entities:
        cause = f"the scene has no thing {given.owner!r}; {suggest(given.owner, entities)}"
        raise source.error((*where, "owner"), cause, Code.UNKNOWN_NAME)
    if replaced := spec.site(name):
        replaced.name = ""
    body = spec.body(given.owner) if given.owner else spec.worldbody
    pose = Transform.of(given.position_m)
    if body is None:  # a geom of the world body
        model, data = compile_spec(spec, scene.file)
        body = spec.worldbody
        pose = geom_pose(data, model.geom(given.owner).id) @ pose
    site = body.add_site(name=name, type=mujoco.mjtGeom.mjGEOM_BOX, pos=pose.position, quat=pose.quaternion_wxyz)
    site.size = [side_m / 2 for side_m in given.size_m or ()]
    region = describe(scene.manifest.scene_id, *compile_spec(spec, scene.file)).region_by_id.get(name)
    if region is None or region.support not in entities or region.owner not in entities:
        frame = f"the frame of {given.owner!r}" if given.owner else "the world"
        cause = f"no surface bears a box of {given.size_m} m at {given.position_m} in {frame}"
        raise source.error((*where, "position_m"), f"{cause}; put its bottom on one, and make it over 1 cm wide")
    return region
