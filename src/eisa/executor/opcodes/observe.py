"""OBSERVE: reads properties of entities from the latest observation."""

from pydantic import JsonValue

from eisa.executor.frames import Frames
from eisa.executor.judging.figures import UnknownError
from eisa.executor.judging.properties import measure, properties
from eisa.executor.opcodes.base import Operation
from eisa.executor.run import Behaviour, Run
from eisa.executor.tracking import await_sight
from eisa.isa.base import suggest
from eisa.isa.errors import Code, Failure
from eisa.isa.events import Reading
from eisa.isa.parameters import Observe
from eisa.isa.spatial import WORLD, Placement, Position
from eisa.isa.world import Manifest


class ObserveOperation(Operation[Observe]):
    def check(self, manifest: Manifest) -> None:
        if "object_pose" not in self.profile.sensing:
            raise Failure(Code.NOT_MEASURABLE, "this robot senses no objects, so it cannot observe one")
        if self.parameters.viewpoint:
            raise Failure(Code.PARAMETER, "OBSERVE does not support a viewpoint")
        for target in self.parameters.targets:
            self._check_fields(manifest, target.id)

    def run(self, run: Run) -> Behaviour[None]:
        while True:
            yield from await_sight(run, (target.id for target in self.parameters.targets))
            try:
                run.readings[:] = [
                    self._read(run, name, key) for name in self._targets(run) for key in self.parameters.fields
                ]
                return
            except UnknownError:
                yield

    def _check_fields(self, manifest: Manifest, entity: str) -> None:
        for key in self.parameters.fields:
            if key != "pose" and key not in (valid := ["pose", *properties(manifest, entity)]):
                raise Failure(Code.NOT_MEASURABLE, f"{entity!r} has no measurable {key!r}; {suggest(key, valid)}")

    def _targets(self, run: Run) -> list[str]:
        world, names = run.world, [target.id for target in self.parameters.targets]
        for zone in map(Frames(world.now.poses, world.assembly.mount).zone, self.parameters.regions):
            for name in (name for name, pose in world.now.poses.items() if zone.outside_m(pose.position) <= 0):
                self._check_fields(world.assembly.manifest, name)
                names.append(name)
        return list(dict.fromkeys(names))

    def _read(self, run: Run, entity: str, key: str) -> Reading:
        world = run.world
        if (pose := world.now.poses.get(entity)) is None:
            raise UnknownError(f"{entity!r} is not in sight")
        value: JsonValue
        if key == "pose":
            value = Placement(
                position=Position.of(pose.position), quaternion_xyzw=pose.quaternion_xyzw.tolist()
            ).to_wire()
        else:
            value = measure(world, entity, key).to_wire()
        return Reading(
            entity=entity, field=key, value=value, frame=WORLD, stamp=world.stamp, confidence=1, source=world.now.source
        )
