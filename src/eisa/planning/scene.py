"""The planner's own model of a robot in its scene. It is never the simulator's."""

from collections.abc import Container, Iterable, Mapping
from functools import cache, cached_property
from itertools import product

import mujoco
import numpy as np

from eisa.geometry import support
from eisa.geometry.convex import ConvexSet
from eisa.geometry.region import Zone
from eisa.geometry.support import Body
from eisa.geometry.transform import Array, Transform
from eisa.model import Assembly
from eisa.planning.collision_model import CollisionModel
from eisa.planning.constraints import SphereModel
from eisa.planning.ik import Kinematics
from eisa.planning.state import SceneState
from eisa.planning.style import MotionStyle
from eisa.planning.whole_body.body import WholeBody
from eisa.planning.whole_body.kinematics import WholeBodyKinematics
from eisa.planning.whole_body.stance_limits import PointMass
from eisa.scene.solidity import solid_geoms

NOTHING = frozenset[str]()
LEVEL_M = 0.005  # from the floor, within which something is level with it
NOWHERE = Transform.of((0, 0, 1000))  # for what has never been seen, or is to be overlooked


class PlanningScene:
    """The geometry, kinematics and masses of a robot and its scene. It has scratch data, so each thread needs one."""

    def __init__(self, assembly: Assembly, seed: int = 0) -> None:
        self.assembly = assembly
        self.seed = seed
        self.style = MotionStyle.sampled(seed) if assembly.varied else MotionStyle()
        self.learned = set[str]()  # the opcodes that a learned policy carries out
        self.entities = assembly.manifest.by_id
        self.arms = {name: Kinematics(assembly.rig, name, assembly.mount) for name in assembly.planned_limbs}
        self.whole_body = WholeBody(assembly) if assembly.torso else None
        self.movable = [name for name, entity in self.entities.items() if entity.mobility == "movable"]
        self._rolling_arms: dict[str, Kinematics] = {}
        self._solids: dict[str, ConvexSet] = {}
        self._handles: dict[str, ConvexSet] = {}
        self._subtrees: dict[str, frozenset[str]] = {}
        self._masses_kg: dict[tuple[str, ...], float] = {}
        self._covers: dict[tuple[frozenset[str], float], SphereModel] = {}
        self._posed: tuple[object, Array] | None = None
        self._standing: frozenset[str] | None = None
        self.loose = self.subtrees(self.movable)  # with their parts, which may be fixed to them
        self.people = self.subtrees(name for name, entity in self.entities.items() if entity.person)
        model = assembly.model
        bodies = {name: model.body(name) for name in self.movable}
        self.free_qpos = {name: int(model.jnt_qposadr[body.jntadr[0]]) for name, body in bodies.items()}
        self._mocaps = {model.body(b).name: int(model.body_mocapid[b]) for b in np.flatnonzero(model.body_mocapid >= 0)}
        self._geoms: dict[str, list[int]] = {}
        for geom in solid_geoms(model):
            self._geoms.setdefault(assembly.owners[geom], []).append(geom)

    @cached_property
    def collider(self) -> CollisionModel:
        """The model for collision checks, built on first use."""
        return CollisionModel(self.assembly)

    @cached_property
    def _data(self) -> mujoco.MjData:
        return mujoco.MjData(self.assembly.model)

    def arm(self, resource: str, base: Transform | None, torso: Array) -> Kinematics:
        """An arm by itself, on a torso in this posture, with the robot's base at this pose or else at its mount."""
        mount = base or self.assembly.mount
        return self.arms[resource].mounted(self.assembly.torso.mount(mount, torso) if self.assembly.torso else mount)

    def arm_on_torso(self, resource: str, state: SceneState, *, still: bool) -> WholeBodyKinematics:
        """An arm with the torso as its first joints, which its solutions leave as they are if it is to be `still`."""
        assert self.whole_body
        loads = []
        for hand, load in state.loads.items():
            if not load.jointed and state.holder(load.entity) == hand:
                center = (load.grip @ state.poses[load.entity].inverse()).apply(self.center_of(load.grips, state.poses))
                loads.append(PointMass(self.assembly.rig.limbs[hand].site, self.mass_kg(load.grips), center))
        arm = self.whole_body.arms[resource]
        return arm.posed(state.base or self.assembly.mount, state.joints, loads, state.torso if still else None)

    def rolling_arm(self, resource: str, anchor: Transform) -> Kinematics:
        """An arm's kinematics with one more first joint: how far the base has rolled from the `anchor`."""
        if resource not in self._rolling_arms:
            assert self.assembly.base
            roll_m = self.assembly.base.chassis.assist_m
            self._rolling_arms[resource] = Kinematics(self.assembly.rig, resource, anchor, roll_m)
        return self._rolling_arms[resource].mounted(anchor)

    def solid(self, entity: str) -> ConvexSet:
        """An entity's shape, in its own frame."""
        if entity not in self._solids:
            self._solids[entity] = ConvexSet.of(self.entities[entity].shapes)
        return self._solids[entity]

    def handle(self, entity: str) -> ConvexSet:
        """The shape of an entity's handle, or else its whole shape, in its own frame."""
        if entity not in self._handles:
            shapes = self.entities[entity].handle
            self._handles[entity] = ConvexSet.of(shapes) if shapes else self.solid(entity)
        return self._handles[entity]

    def body(self, entity: str, pose: Transform) -> Body:
        """The entity as a rigid body at this pose."""
        return Body(self.solid(entity), pose, self.entities[entity].center_of_mass_m)

    def bodies(self, poses: Mapping[str, Transform], without: Container[str]) -> list[Body]:
        """Each entity that has a pose, but those named."""
        return [self.body(name, pose) for name, pose in poses.items() if name not in without]

    def subtree(self, entity: str) -> frozenset[str]:
        """An entity and all its parts."""
        if entity not in self._subtrees:
            self._subtrees[entity] = frozenset(self.assembly.manifest.subtree(entity))
        return self._subtrees[entity]

    def subtrees(self, entities: Iterable[str]) -> frozenset[str]:
        """These entities and all their parts."""
        return NOTHING.union(*map(self.subtree, entities))

    def center(self, entity: str, poses: Mapping[str, Transform]) -> Array:
        """An entity's center of mass in the world."""
        return poses[entity].apply(np.array(self.entities[entity].center_of_mass_m))

    def standing_on_floor(self, poses: Mapping[str, Transform]) -> frozenset[str]:
        """The entities that a wheel could run into: all but the floor, and what lies flat on it or is sunk into it."""
        if self._standing is None:
            floor_m = self.assembly.mount.position[2]
            fixed = (name for name in poses.keys() - self.loose if self.solid(name).parts)
            heights_m = {name: poses[name].apply(self.solid(name).vertices)[:, 2] - floor_m for name in fixed}
            floors = {name for name, z in heights_m.items() if z.min() < -LEVEL_M or z.max() < LEVEL_M}
            self._standing = frozenset(self.entities.keys() - floors)
        return self._standing

    def dangles(self, entity: str) -> bool:
        """Whether it is a loose thing with parts on joints, which swing as it is carried."""
        return entity in self.movable and any(self.entities[name].joints for name in self.subtree(entity))

    def mass_kg(self, names: Iterable[str]) -> float:
        """The mass of these entities and all that is attached to them. Each one's own includes its welded parts."""
        if (key := tuple(names)) not in self._masses_kg:
            self._masses_kg[key] = sum(self.entities[name].mass_kg for name in self._massive(key))
        return self._masses_kg[key]

    def center_of(self, names: Iterable[str], poses: Mapping[str, Transform]) -> Array:
        """The center of mass of these entities and all that is attached to them, in the world."""
        parts = [name for name in self._massive(names) if name in poses]
        masses = [self.entities[name].mass_kg + 1e-12 for name in parts]
        return np.asarray(np.dot(masses, [self.center(name, poses) for name in parts]) / sum(masses))

    def _massive(self, names: Iterable[str]) -> list[str]:
        members = {name: self.entities[name] for name in sorted(self.subtrees(names))}
        return [name for name, info in members.items() if info.mobility != "fixed" or info.parent not in members]

    def drop_m(self, entity: str, pose: Transform, onto: ConvexSet) -> float:
        """How far the entity would fall, without turning, before it met a solid of the world."""
        return support.drop_m(self.body(entity, pose), [Body(onto, Transform.of())])

    def static_margins(self, entity: str, pose: Transform, poses: Mapping[str, Transform]) -> tuple[float, float]:
        """An entity's support margin at this pose, and the angle by which it may tilt before it tips."""
        return support.static_margins(self.body(entity, pose), self.bodies(poses, without=self.subtree(entity)))

    def cover(self, names: frozenset[str], finest_m: float = 0.01) -> SphereModel:
        """The spheres that cover these entities or robot bodies."""
        if (names, finest_m) not in self._covers:
            self._covers[names, finest_m] = SphereModel(self.assembly.model, self.geoms_of(names), finest_m)
        return self._covers[names, finest_m]

    def supported_objects(self, entity: str, poses: Mapping[str, Transform]) -> list[str]:
        """The loose objects that rest on or in the entity, and on those in turn."""
        loose = [name for name in self.movable if name in poses]
        body = cache(lambda name: self.body(name, poses[name]))
        return support.supported_objects(
            entity, loose, lambda upper, lower: lower in poses and support.rests_on(body(upper), body(lower))
        )

    def pose(self, data: mujoco.MjData, state: SceneState) -> None:
        """Writes a scene state into the positions of `data`."""
        if self._posed is None or self._posed[0] is not state.poses:
            qpos = self.assembly.start_qpos.copy()
            for name, at in self.free_qpos.items():
                pose = state.poses.get(name, NOWHERE)
                qpos[at : at + 3] = pose.position
                qpos[at + 3 : at + 7] = pose.quaternion_wxyz
            self._posed = state.poses, qpos
        qpos = data.qpos
        qpos[:] = self._posed[1]
        for name, position in state.scene_joints.items():
            qpos[self.assembly.model.joint(name).qposadr[0]] = position
        for name, limb in self.assembly.limbs.items():
            limb.place(qpos, state.joints[name])
            jaws = limb.shaped(state.synergies.get(name)).jaws
            qpos[limb.jaw_qpos] = state.fingers[name] if name in state.fingers else jaws.positions(state.gaps_m[name])
        if self.assembly.base and state.base:
            self.assembly.base.place(qpos, state.base)
        if self.whole_body:
            self.whole_body.place(qpos, state.base, state.torso)
        for name in self._mocaps.keys() & state.poses.keys():
            pose = state.poses[name]
            mocap = self._mocaps[name]
            data.mocap_pos[mocap] = pose.position
            data.mocap_quat[mocap] = pose.quaternion_wxyz

    def distance_m(self, state: SceneState, these: Iterable[str], those: Iterable[str], most_m: float) -> float:
        """The least distance between two sets of entities or robot bodies, or `most_m` if they are further apart."""
        model = self.assembly.model
        data = self._placed(state)
        first = self.geoms_of(these)
        second = self.geoms_of(those)
        apart = np.linalg.norm(data.geom_xpos[first, None] - data.geom_xpos[second], axis=2)
        radii = np.where(model.geom_rbound > 0, model.geom_rbound, np.inf)  # a plane's is given as zero
        bounds = (apart - radii[first, None] - radii[second]).ravel()
        pairs = list(product(first, second))
        least = most_m
        for index in np.argsort(bounds):
            if bounds[index] >= least:
                break
            least = min(least, mujoco.mj_geomDistance(model, data, *pairs[index], least, None))
        return float(least)

    def zone_distance_m(self, state: SceneState, these: frozenset[str], zones: Iterable[Zone]) -> float:
        """The least distance from these entities or robot bodies to any of the zones."""
        return self.cover(these).distance_m(self._placed(state), zones)

    def _placed(self, state: SceneState) -> mujoco.MjData:
        self.pose(self._data, state)
        mujoco.mj_kinematics(self.assembly.model, self._data)
        return self._data

    def geoms_of(self, names: Iterable[str]) -> list[int]:
        """The ids of the solid geoms of these entities or robot bodies."""
        return [geom for name in sorted(names) for geom in self._geoms.get(name, ())]
