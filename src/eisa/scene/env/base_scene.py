"""A whole MJCF scene that `env.yaml` takes as its start, adds to, and varies."""

from dataclasses import dataclass

import mujoco

from eisa.isa.base import suggest
from eisa.isa.errors import Code
from eisa.scene.contacts import make_touchable
from eisa.scene.draft import Draft
from eisa.scene.entities import FREE, name_entities
from eisa.scene.env.asset_randomization import AssetVariation
from eisa.scene.env.assets import attach
from eisa.scene.env.events import RandomizeInstance, RandomizeResistance, Settle
from eisa.scene.env.schema import SCENE_KEY, Environment
from eisa.scene.mjcf import RobotRoot, open_mjcf
from eisa.scene.regions import MOUNT_SITE
from eisa.scene.solidity import is_solid


@dataclass(frozen=True, eq=False)
class BaseScene:
    """An MJCF scene. Events may move `bodies`, the children of its world. `fixtures` are that world's solid geoms."""

    draft: Draft
    bodies: list[str]
    fixtures: list[str]

    @classmethod
    def load(cls, env: Environment, robot_root: RobotRoot) -> "BaseScene | None":
        """Reads `simulation.scene`, if there is one, and checks the names that `env.yaml` uses against it."""
        if (source := env.content.simulation.scene) is None:
            return None
        draft = open_mjcf(env.asset(SCENE_KEY, ("fpath",), source.fpath), source.keyframe, robot_root)
        make_touchable(draft)
        name_entities(draft.spec)
        world = draft.spec.worldbody
        bodies = [body.name for body in world.bodies if body.name and body.find_all("geom")]
        base_scene = cls(draft, bodies, [geom.name for geom in world.geoms if is_solid(geom)])
        base_scene._check_names(env)
        return base_scene

    def with_objects(self, env: Environment, objects: Draft, variation: AssetVariation) -> Draft:
        """This scene, varied, with the objects that `env.yaml` lists."""
        draft = self.draft.copy()
        draft.scene_id = objects.scene_id
        draft.work_area = objects.work_area
        draft.mount = objects.mount or (draft.robot.mount if draft.robot else None)
        if objects.mount and (site := draft.spec.site(MOUNT_SITE)):
            draft.spec.delete(site)
        for name in (name for name in variation.names if name not in env.items):
            try:
                variation.apply(name, draft, draft.spec.body(name))
            except ValueError as error:
                raise env.error(name, (), f"{name!r} {error}") from None
        if env.items:  # by attachment, so that the file's defaults and compiler settings do not reach them
            names = attach(draft.spec, objects.spec, draft.spec.worldbody, f"{objects.scene_id}/")
            draft.joint_positions |= {names[name]: position for name, position in objects.joint_positions.items()}
        draft.unused = [*(f"{draft.file.name}: {each}" for each in draft.unused), *objects.unused]
        draft.notes += objects.notes
        draft.file = env.file
        return draft

    def _check_names(self, env: Environment) -> None:
        spec = self.draft.spec
        file = self.draft.file.name
        taken = {each.name for each in (*spec.bodies, *spec.joints)} | set(self.fixtures)
        for uid in sorted(env.items.keys() & taken):
            raise env.error(uid, ("uid",), f"the uid {uid!r} is a name in {file}; choose another")
        jointed = [body.name for body in spec.bodies[1:] if body.name and _has_mechanism(body)]
        for name, event in env.content.env.events.items():
            if event is None or isinstance(event, Settle) or (uid := event.params.entity_cfg.uid) in env.items:
                continue
            known = {RandomizeResistance: jointed, RandomizeInstance: []}.get(type(event), self.bodies)
            if uid not in known:
                cause = f"there is no body {uid!r} in {file} for {event.func}; {suggest(uid, [*known, *env.items])}"
                if (body := spec.body(uid)) and known is self.bodies and body.parent and body.parent.parent:
                    cause = f"{uid!r} is a part of another body; name the one that is a child of the world in {file}"
                where = ("env", "events", name, "params", "entity_cfg", "uid")
                raise env.document.error(where, cause, Code.UNKNOWN_NAME)


def _has_mechanism(body: mujoco.MjsBody) -> bool:
    return any(int(joint.type) != FREE for joint in body.find_all("joint"))
