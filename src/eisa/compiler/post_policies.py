"""The post-policy wait_stable, as a WAIT."""

from collections.abc import Iterable, Iterator

from eisa.compiler.context import Context
from eisa.compiler.steps import Step
from eisa.isa.annotations import Role
from eisa.isa.errors import Code
from eisa.isa.parameters import Wait
from eisa.isa.predicates import AllOf, Property
from eisa.isa.quantities import AngularSpeed, Duration, Speed
from eisa.isa.references import EntityRef
from eisa.program import Segment

# The format counts control steps. These are its counts at its usual 25 Hz, so that no robot's rate changes them.
LEAST_WAIT = Duration(0.4)
SLOW_FOR = Duration(0.16)
PRESETS = {
    "rigid_object": (Speed(0.03), AngularSpeed(0.2), Duration(9.6)),
    "articulation": (Speed(0.02), AngularSpeed(0.1), Duration(4.8)),
}


def lower_post_policies(segment: Segment, context: Context) -> Iterator[Step]:
    for index, cfg in enumerate(segment.post):
        location = (*segment.location, "post", index, "entity")
        entity = context.names.entity(cfg.entity, location)
        moving = [each for each in context.names.subtree(entity) if each.mobility != "fixed"]
        if not moving and all(each.mobility == "fixed" for each in context.names.lineage(entity)):
            cause = f"{cfg.entity!r} is fixed in the scene, so there is nothing to wait for"
            raise context.setup.program.document.error(location, cause, Code.PROGRAM)
        parts = [part.id for part in moving or [entity]]
        yield settle(f"post{index}", f"{cfg.kind} {entity.id}", "post_policy", parts, cfg.preset)


def settle(name: str, label: str, role: Role, entities: Iterable[str], preset: str = "rigid_object") -> Step:
    speed, spin, timeout = PRESETS[preset]
    slow = tuple(
        Property(entity=EntityRef(id=entity), key=key, maximum=maximum)
        for entity in entities
        for key, maximum in (("speed", speed), ("angular_speed", spin))
    )
    wait = Wait(until=AllOf(of=slow, hold_for=SLOW_FOR) if slow else None, duration=LEAST_WAIT)
    return Step(name, label, wait, role, {"timeout": timeout})
