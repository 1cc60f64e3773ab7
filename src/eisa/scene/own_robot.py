"""The robot that a scene file held."""

from dataclasses import dataclass

import mujoco
import numpy as np

from eisa.geometry.transform import Transform
from eisa.isa.world import Manifest
from eisa.meshes import COLLISION_GROUP
from eisa.scene.solidity import is_solid

PEDESTAL = "robot pedestal"
IDLE_ARM = "idle robot"


@dataclass(frozen=True, eq=False)
class OwnRobot:
    """The robot that came with a scene. `spec` holds it alone, in the frame of `mount`, and is not to be changed.

    `root` is its top body, which the file has at `root_pose`. `posture` is that of the start keyframe, or else the
    reference pose. `fixtures` says what each body is that stays in the scene and goes with robots.

    It `has_partner` if one more arm works in the same place. If that was taken too, it is the `second`.
    """

    root: str
    spec: mujoco.MjSpec
    root_pose: Transform
    mount: Transform
    posture: dict[str, float]
    reason: str
    fixtures: dict[str, str]
    has_partner: bool = False
    second: "OwnRobot | None" = None

    def hide_collision_shapes(self, model: mujoco.MjModel) -> None:
        """Hides collision geoms that the file keeps in a visible group. The robot's geoms tell which group that is."""
        solid_groups = {geom.group for geom in self.spec.geoms if is_solid(geom)}
        visual_groups = {geom.group for geom in self.spec.geoms if not is_solid(geom)}
        if not visual_groups:
            return
        solid = (model.geom_contype | model.geom_conaffinity) > 0
        trees = model.body_rootid[model.geom_bodyid]
        clad = np.isin(trees, trees[~solid & np.isin(model.geom_group, list(visual_groups))]) & (trees > 0)
        model.geom_group[solid & clad & np.isin(model.geom_group, list(solid_groups - visual_groups))] = COLLISION_GROUP

    def with_fixtures_whole(self, manifest: Manifest) -> Manifest:
        """The manifest with each fixture as one entity, so that its parts' names do not compete with the task's."""
        parts = {part for whole in self.fixtures for part in manifest.subtree(whole)}
        entities = []
        for entity in manifest.entities:
            if kind := self.fixtures.get(entity.id):
                why = "it only carries the robot" if kind == PEDESTAL else "it is a second arm, which is not driven"
                facts = {"kind": kind, "called": kind, "labels": (), "reasons": (f"kind: {why}",)}
                entities.append(entity.model_copy(update=facts))
            elif entity.id not in parts:
                entities.append(entity)
        regions = [region for region in manifest.regions if parts.isdisjoint((region.owner, region.support))]
        return Manifest(scene_id=manifest.scene_id, entities=entities, regions=regions)
