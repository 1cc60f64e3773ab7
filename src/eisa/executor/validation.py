"""Validation: all that can be found wrong with an instruction without looking at the world."""

from collections.abc import Iterable
from typing import Any

from eisa._util.documents import Document
from eisa.executor.opcodes import operations
from eisa.executor.opcodes.base import Operation
from eisa.executor.predicates.properties import check_property, properties
from eisa.executor.safety.covariance import allowing_for_covariance
from eisa.executor.safety.enforceable import check_enforceable
from eisa.hardware.protocol import inferable
from eisa.isa.base import Model, suggest
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Code, Failure, InputError
from eisa.isa.frames import frame_entity
from eisa.isa.goals import RelationGoal
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Instruction
from eisa.isa.orientation import Facing, Orientation
from eisa.isa.parameters import Halt, WrenchGoal
from eisa.isa.predicates import (
    Condition,
    EventSeen,
    Lasting,
    Lifted,
    Observed,
    Poured,
    Property,
    Relation,
    Stable,
    Unharmed,
)
from eisa.isa.references import END_EFFECTOR, MOBILE_BASE, EntityRef, ResourceSelector
from eisa.isa.regions import BEARING, PLACING
from eisa.isa.safety import SafetyEnvelope, WrenchLimit
from eisa.isa.spatial import Spatial
from eisa.isa.world import Manifest

CONTAINING = ("inside", "supported_within", "caught_by", "pouring_into")


class InstructionValidator:
    """Checks a graph's instructions against a robot's capability profile and a scene's manifest."""

    def __init__(self, graph: ActionGraph, profile: CapabilityProfile, manifest: Manifest) -> None:
        self._graph = graph
        self._profile = profile
        self._manifest = manifest
        self._nodes = {node.name for node in graph.nodes}

    def check_graph(self) -> None:
        """Raises if the graph was compiled for another robot, or an edge names what does not exist."""
        graph = self._graph
        digest = self._profile.digest()
        if not {graph.capability_digest, *(node.capability_digest for node in graph.nodes)} <= {None, digest}:
            cause = (
                f"the graph was compiled for another robot or mode than this {self._profile.robot_id}; compile it again"
            )
            raise Failure(Code.CAPABILITY_PROFILE_STALE, cause, capability_digest=digest)
        for node in graph.nodes:
            if part := self._profile.missing_part(node.opcode):
                cause = f"{self._profile.robot_id} has no {part}, so it cannot {node.opcode}"
                raise Failure(Code.OPERATION, cause, name=node.opcode, node_id=node.name)
        for edge in graph.edges:
            if edge.predicate:
                self._check_names(edge.predicate)

    def admit(self, instruction: Instruction) -> Operation[Any]:
        """The instruction's operation, under the robot's own limits. Raises `Failure` if it is not valid."""
        profile = self._profile
        versions = self._profile.versions
        if not versions.admits(instruction.eisa_version):
            cause = f"EISA {instruction.eisa_version} is not within {versions.lowest} to {versions.highest}"
            raise Failure(Code.VERSION, cause)
        for feature in instruction.required_features:
            _among(feature, profile.features, "feature", Code.FEATURE)
        _among(instruction.opcode, profile.operations, "operation", Code.OPERATION)
        kind = operations()[instruction.opcode]
        if kind.extension:
            try:
                typed = Document(instruction.parameters.to_wire()).parse(kind.extension.schema)
            except InputError as fault:
                raise Failure(fault.code, f"the parameters of {instruction.opcode}: {fault}") from None
            instruction = instruction.model_copy(update={"parameters": typed})
        if not instruction.projected and (lacking := set(kind.senses) - inferable(profile.sensing)):
            cause = f"this robot cannot verify {instruction.opcode}, as it lacks the sense {min(lacking)!r}"
            raise Failure(Code.FEATURE, f"{cause}; use a policy with effect_assurance: projected")
        self._check_names(instruction)
        for key, valid in profile.operations[instruction.opcode].choices.items():
            goal = getattr(instruction.parameters, "goal", None)
            if value := getattr(
                goal if isinstance(goal, RelationGoal) and key == "relation" else instruction.parameters, key, None
            ):
                _among(value, valid, f"{key} for {instruction.opcode}", Code.PARAMETER)
        instruction = allowing_for_covariance(instruction)
        safety = instruction.safety.within(profile.limits, whose=f"the {profile.robot_id}'s own")
        check_enforceable(safety, profile)
        self._check_frames_watched(safety)
        operation = kind(instruction.under(safety), profile)
        operation.check(self._manifest)
        return operation

    def _check_frames_watched(self, safety: SafetyEnvelope) -> None:
        """A limit that goes along with a thing cannot be kept by a robot that does not see the thing move."""
        manifest = self._manifest
        for value in () if "object_pose" in self._profile.sensing else safety.find(Spatial):
            entity = frame_entity(value.frame)
            if entity and any(manifest.by_id[name].mobility != "fixed" for name in manifest.lineage(entity)):
                cause = f"a limit in the frame of {entity!r}, which can move, takes the sense 'object_pose'"
                raise Failure(Code.CONSTRAINT_UNENFORCEABLE, f"{cause}; give it in a fixed frame", sense="object_pose")

    def _check_names(self, whole: Model) -> None:
        """Entities and predicates come first, since the other checks look them up."""
        parts = list(whole.find(Model))
        for part in parts:
            if isinstance(part, Relation | RelationGoal):
                self._check_region(part)
            if isinstance(part, EntityRef):
                self._check_entities(part.id)
            if isinstance(part, Condition):
                kind = "predicate that this robot can sense called"
                _among(dict(part)["type"], self._profile.predicates, kind, Code.PREDICATE)
        for part in parts:
            self._check_frame(part)
            self._check_resources(part)
            self._check_predicate(part)
            if isinstance(part, Orientation) and part.since:
                _among(part.since, self._nodes, "node", Code.UNKNOWN_NAME)

    def _check_entities(self, *names: str) -> None:
        for name in names:
            _among(name, self._manifest.by_id, "entity", Code.UNKNOWN_NAME)

    def _check_frame(self, part: Model) -> None:
        if not isinstance(part, WrenchGoal | Spatial | Facing):
            return
        entity = frame_entity(part.frame)
        if entity is not None and isinstance(part, Spatial | Facing):
            _among(entity, self._manifest.by_id, "entity for a frame called", Code.FRAME_UNAVAILABLE)
        elif entity not in self._manifest.by_id:
            _among(part.frame, self._profile.frames.values(), "frame", Code.FRAME_UNAVAILABLE)

    def _check_resources(self, part: Model) -> None:
        resources = self._profile.resources
        match part:
            case Halt():
                known = [name for resource in resources for name in (resource.id, *resource.aliases)]
                for name in part.resources:
                    _among(name, known, "resource", Code.RESOURCE)
            case WrenchLimit(resource=str(name)):
                hands = [resource.id for resource in resources if END_EFFECTOR in resource.roles]
                _among(name, hands, "resource", Code.RESOURCE)
            case ResourceSelector() if not any(resource.fits(part) for resource in resources):
                has = "; ".join(f"{each.id} ({', '.join(each.roles + each.capabilities)})" for each in resources)
                raise Failure(Code.RESOURCE, f"no resource fits {part.to_wire(brief=True)}; there is {has}")

    def _check_predicate(self, part: Model) -> None:
        match part:
            case Relation():
                self._check_relation(part)
            case RelationGoal() if part.relation in CONTAINING:
                self._check_solid(part.entity)
            case Observed():
                for key in part.fields:
                    _among(key, ["pose", *properties(self._manifest, part.entity.id)], "field", Code.NOT_MEASURABLE)
            case EventSeen():
                _among(part.name, self._profile.events, "event", Code.PREDICATE)
            case Lifted() | Poured():
                _among(part.since, self._nodes, "node", Code.UNKNOWN_NAME)
                self._check_solid(*part.find(EntityRef) if isinstance(part, Poured) else ())
            case Stable(entity=ResourceSelector(role=role)):
                _among(role, [MOBILE_BASE], "part of the robot that can be stable called", Code.PREDICATE)
                if "wrist_wrench" not in self._profile.sensing:
                    raise Failure(Code.PREDICATE, "stable of the robot takes the sense 'wrist_wrench'")
            case Lasting():
                self._check_entities(*part.named)
            case Unharmed():
                self._check_entities(*part.named, *part.moved, *part.tumbling, *part.spared, *part.poured)
            case Property():
                check_property(self._manifest, part)

    def _check_relation(self, relation: Relation) -> None:
        _among(relation.relation, self._profile.relations, "relation", Code.PREDICATE)
        if relation.subject == relation.object:
            raise Failure(Code.PREDICATE, f"{relation.object.id!r} stands in no relation to itself")
        self._check_solid(relation.subject)
        if relation.relation in CONTAINING:
            self._check_solid(relation.object)

    def _check_region(self, part: Relation | RelationGoal) -> None:
        regions = self._manifest.region_by_id
        named = part.object if isinstance(part, Relation) else part.entity
        if part.region:
            _among(part.region, regions, "region", Code.UNKNOWN_NAME)
        if not (region := regions.get(part.region or named.id)):
            return
        if part.relation not in (*PLACING, *BEARING):
            cause = f"the region {region.id!r} takes only on and inside, and not {part.relation!r}"
            raise Failure(Code.PARAMETER, cause, region=region.id)
        if region.support is None:
            raise Failure(Code.NO_FREE_SPOT, region.refusal, region=region.id)

    def _check_solid(self, *subjects: EntityRef | ResourceSelector) -> None:
        for each in subjects:
            if isinstance(each, EntityRef) and not self._manifest.by_id[each.id].shapes:
                raise Failure(
                    Code.PREDICATE, f"{each.id!r} has no solid shape of its own, which this takes", entity=each.id
                )


def _among(name: str, valid: Iterable[str], kind: str, code: str) -> None:
    if name not in valid:
        raise Failure(code, f"there is no {kind} {name!r}; {suggest(name, valid)}", name=name)
