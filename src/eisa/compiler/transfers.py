"""Pairs each pick with its place, so that either can be lowered with the other in view."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

from eisa.compiler.configuration import CompileConfig
from eisa.compiler.name_resolution import NameResolver
from eisa.compiler.selectors import Selectors
from eisa.compiler.steps import given, length, pose_in
from eisa.compiler.targets import target_pose
from eisa.deployment.providers import ConfiguredHandoverPose
from eisa.geometry.matrix import pose_of
from eisa.isa.errors import Code
from eisa.isa.frames import frame_entity
from eisa.isa.goals import PoseGoal, RelationGoal
from eisa.isa.quantities import Angle, Length
from eisa.isa.references import EntityRef, ResourceSelector
from eisa.isa.spatial import ENTITY, ENTITY_ORIGIN, WORLD, Tolerance
from eisa.isa.world import EntityInfo
from eisa.program import Call, HandOverCfg, PickCfg, PlaceCfg, RegisteredSemanticCallCfg
from eisa.program.calls import Landing
from eisa.program.grasp_state import Hands, Need
from eisa.robots.presets.options import PlaceOptions
from eisa.robots.skills import AmbiguousSkillBindingError

AT_TOLERANCE = Tolerance(position=Length(0.005), orientation=Angle(0.05))
MAX_FOLLOWERS = 100  # followers counted for one object, which keeps compilation linear

# The object is set down and picked again, by another arm or by the same hand, or is passed on in the air.
Regrasp = Literal["relay", "same_hand", "hand_over"]
Needs = Mapping[int, tuple[Need, str | None]]  # what each registered call asks of a hand, and of which


@dataclass
class Transfer:
    """One object's path from a pick to a place. One that stays in the hand has no `goal`."""

    object: EntityRef
    pick: Call
    resource: str | None
    goal: PoseGoal | RelationGoal | None = None
    keeps_heading: bool = False
    followers: set[str] = field(default_factory=set)  # the objects that join it on its support
    uses: list[Call] = field(default_factory=list)  # the registered calls that work with it in hand
    giver: ResourceSelector | None = None  # the hand that picks, in a hand-over or a relay
    place: Call | None = None  # the call that lets go of it, unless that is the one that picks it
    regrasp: Regrasp | None = None  # which comes before its place
    selector: ResourceSelector = field(init=False)  # the hand that sets it down

    def add_regrasp(self, kind: Regrasp, selectors: Selectors) -> None:
        """Has the place begin with a regrasp. For two of the kinds, it gets a hand of its own."""
        self.regrasp = kind
        if kind != "same_hand":
            self.giver = self.selector
            self.selector = selectors.of(self.pick, None, besides=self.giver)

    def bind(self, hand: str, *, passed: bool) -> None:
        """Names the hand that holds the object. That is the giver, unless a `hand_over` call has `passed` it on."""
        if self.giver and (self.regrasp or not passed):
            self.giver = self.giver.model_copy(update={"id": hand})
            self.selector = self.selector.model_copy(update={"apart_from": (*self.selector.apart_from, hand)})
        else:
            self.selector = self.selector.model_copy(update={"id": hand})


def plan_transfers(setup: CompileConfig, names: NameResolver, needs: Needs) -> dict[int, Transfer]:
    """The transfer of each pick, use and place, by the call's index. Raises `InputError` for one that cannot work."""
    calls = [(call, call.cfg) for call in setup.program.calls if isinstance(call.cfg, PickCfg | PlaceCfg)]
    transfers: dict[int, Transfer] = {}
    latest: dict[str, Transfer] = {}
    objects: dict[int, str] = {}
    for call, cfg in calls:
        entity = names.movable(cfg.object, (*call.location, "object"))
        objects[call.index] = entity.id
        resource = setup.named_resource(call)
        if isinstance(cfg, PickCfg):
            if cfg.grasp:
                names.check_grasp(cfg.grasp, entity, (*call.location, "grasp"))
            transfers[call.index] = latest[entity.id] = Transfer(EntityRef(id=entity.id), call, resource)
            continue
        goal = _destination(call, cfg, entity, setup, names)
        if transfer := latest.pop(entity.id, None):
            transfer.goal = goal
            transfer.place = call
            transfer.resource = transfer.resource or resource
            transfer.keeps_heading = setup.options(call, PlaceOptions).preserve_current_object_orientation
            transfers[call.index] = transfer
    _follow_hands(setup, names, needs, objects, transfers)
    for transfer in transfers.values():
        transfer.selector = setup.selectors.of(transfer.pick, transfer.resource, besides=transfer.giver)
    _leave_room({call.index: transfers[call.index] for call, _ in calls})
    _fit_to_drawers(setup, names, transfers)
    return transfers


def _follow_hands(
    setup: CompileConfig, names: NameResolver, needs: Needs, objects: Mapping[int, str], transfers: dict[int, Transfer]
) -> None:
    """Checks that each call has its hand, and adds the transfers of uses and hand-overs. `objects` go by call."""
    latest: dict[str, Transfer] = {}
    hands = Hands(setup.program.document, setup.hands)
    default = setup.default_resource(PickCfg.skill) or setup.default_resource(PlaceCfg.skill)
    for call in setup.program.calls:
        if call.index in needs:
            need, resource = needs[call.index]
            if need.hand == "full" and need.name:
                need = need._replace(name=names.entity(need.name, (*call.location, "arguments", need.key)).id)
            if held := hands.provide(call, need, resource):
                transfers[call.index] = latest[held]
                latest[held].uses.append(call)
                if need.releases:
                    latest[held].place = call
                latest[held].resource = latest[held].resource or resource
        elif isinstance(call.cfg, PickCfg):
            transfer = latest[objects[call.index]] = transfers[call.index]
            transfer.resource = transfer.resource or default
            hands.take(call, transfer.object.id, transfer.resource)
        elif isinstance(call.cfg, HandOverCfg):
            transfer = transfers[call.index] = _passing(call, call.cfg, setup, names)
            giver = transfer.giver.id if transfer.giver else None
            hands.pass_over(call, transfer.object.id, (giver, transfer.resource))
        else:
            hands.let_go(call, objects[call.index], setup.named_resource(call))


def _passing(call: Call, cfg: HandOverCfg, setup: CompileConfig, names: NameResolver) -> Transfer:
    entity = names.movable(cfg.object, (*call.location, "object"))
    provider = setup.provider(call)
    hands = {slot: setup.named_resource(call, slot) for slot in cfg.slots}
    with suppress(AmbiguousSkillBindingError):  # the executor chooses
        hands |= setup.skills.resolve(cfg.skill, cfg.resources).resource_ids
    if cfg.at or cfg.on or cfg.inside:
        goal = _destination(call, cfg, entity, setup, names)
    elif isinstance(provider, ConfiguredHandoverPose):
        pose = pose_in(WORLD, provider.final_position, provider.final_quaternion_xyzw, tolerance=AT_TOLERANCE)
        goal = PoseGoal(pose=pose)
    else:
        cause = "hand_over needs somewhere to set down: give final_target, on or inside, or select a grounding provider"
        raise setup.program.document.error(call.location, cause, Code.PROGRAM)
    giver = setup.selectors.of(call, hands["source"])
    if hands["destination"] and not giver.id:
        giver = giver.model_copy(update={"apart_from": (*giver.apart_from, hands["destination"])})
    return Transfer(EntityRef(id=entity.id), call, hands["destination"], goal, giver=giver)


def _destination(
    call: Call, cfg: PlaceCfg | HandOverCfg, entity: EntityInfo, setup: CompileConfig, names: NameResolver
) -> PoseGoal | RelationGoal:
    turns = isinstance(cfg, HandOverCfg) or not setup.options(call, PlaceOptions).preserve_current_object_orientation
    if cfg.at:
        at = target_pose(setup.program, names, cfg.at.target, call.iteration)
        if frame_entity(at.frame) in names.manifest.subtree(entity.id):
            cause = f"the target {cfg.at.target!r} moves with {cfg.object!r}; make it relative to something else"
            raise setup.program.document.error(call.location, cause, Code.PROGRAM)
        return PoseGoal(pose=pose_in(at.frame, at.position, at.xyzw if turns else None, tolerance=AT_TOLERANCE))
    relation, kind = ("on", "support_surface") if cfg.on else ("inside", "container")
    location = (*call.location, relation)
    region = names.region(getattr(cfg, relation), location)
    support, affordance = names.support(getattr(cfg, relation), kind, location)
    if any(each is entity for each in names.lineage(support)):
        raise setup.program.document.error(location, f"{cfg.object!r} cannot be placed {relation} itself", Code.PROGRAM)
    if region:
        return RelationGoal(relation=region.relation, entity=EntityRef(id=support.id), region=region.id, **landing(cfg))
    pose = None
    if affordance and affordance.object_target_pose:
        spot = pose_of(affordance.object_target_pose)
        frame = (ENTITY if affordance.object_target_frame == "parent" else ENTITY_ORIGIN) + support.id
        pose = pose_in(frame, spot.position_m, spot.quaternion_xyzw if turns else None)
    return RelationGoal(relation=relation, entity=EntityRef(id=support.id), pose=pose, **landing(cfg))


def landing(cfg: Landing) -> dict[str, Any]:
    """The fields of a goal that say how its object may be set down."""
    return given(max_drop=length(cfg.max_drop), keep_attitude=cfg.keep_attitude)


def _fit_to_drawers(setup: CompileConfig, names: NameResolver, transfers: Mapping[int, Transfer]) -> None:
    """Lets what goes into a drawer be laid down, if a later call shuts that drawer and nothing says how it stands."""
    shut: set[str] = set()
    for call in reversed(setup.program.calls):
        if isinstance(call.cfg, RegisteredSemanticCallCfg) and call.id == "eisa.close":
            shut.add(str(call.cfg.arguments.get("target")))
        elif isinstance(call.cfg, PlaceCfg | HandOverCfg) and (transfer := transfers.get(call.index)):
            goal = transfer.goal
            if isinstance(goal, RelationGoal) and goal.relation == "inside" and not (goal.pose or goal.region):
                drawer = names.entity(goal.entity.id, call.location)
                slides = any(joint.kind == "slide" for joint in drawer.joints)
                is_shut = shut & {call.cfg.inside, *(each.id for each in names.lineage(drawer))}
                if slides and is_shut and goal.keep_attitude is None:
                    transfer.goal = goal.model_copy(update={"keep_attitude": False})


def _leave_room(transfers: dict[int, Transfer]) -> None:
    """Counts the other objects that come to each object's support while it is still there."""
    occupants: defaultdict[str, dict[str, Transfer]] = defaultdict(dict)
    supports: dict[str, str] = {}
    for index, transfer in transfers.items():
        name = transfer.object.id
        if index == transfer.pick.index:
            if name in supports:
                del occupants[supports.pop(name)][name]
        elif isinstance(transfer.goal, RelationGoal):
            supports[name] = transfer.goal.entity.id
            for occupant in islice(reversed(occupants[supports[name]].values()), MAX_FOLLOWERS):
                occupant.followers.add(name)
            occupants[supports[name]][name] = transfer
