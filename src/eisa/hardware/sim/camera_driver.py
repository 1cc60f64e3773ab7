"""The simulated robot as one with cameras knows it: no pose of what can move, and no contacts but a bumper's."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eisa.geometry.transform import Transform
from eisa.hardware.declared import declared_poses
from eisa.hardware.mujoco_driver import SIMULATOR, MujocoDriver
from eisa.hardware.protocol import Command, Contact, Driver, Estimate, FloorScan, Observation
from eisa.hardware.sim.depth_camera import RayScene
from eisa.hardware.sim.floor_scanner import FloorScanner
from eisa.isa.errors import Code, InputError
from eisa.isa.world import EntityInfo
from eisa.model import Assembly
from eisa.model.camera_mount import camera_pose
from eisa.perception.locating import JointConstraint, Locator
from eisa.perception.registration import screw
from eisa.perception.shape import KnownShape
from eisa.robots.description import Camera
from eisa.scene.solidity import solid_geoms

CAMERAS = replace(SIMULATOR, senses=SIMULATOR.senses - {"contact", "people"} | {"camera"})
UNSEEN = "something unseen"


class CameraDriver(Driver):
    """A driver that perceives by cameras. Estimates stand until the next frame, whose noise is seeded."""

    info = CAMERAS

    def __init__(self, simulator: MujocoDriver, assembly: Assembly, seed: int) -> None:
        self._simulator = simulator
        self._assembly = assembly
        self._seed = seed
        self._cameras = assembly.robot.body.cameras
        model = assembly.model
        manifest = assembly.manifest
        if people := [entity.id for entity in manifest.entities if entity.person]:
            cause = f"cameras lose sight of things, so they cannot keep the robot away from {people[0]!r}"
            raise InputError(f"{cause}; use --perception state", code=Code.FEATURE)
        self._sites = {limb.manipulator.arm_part: limb.site for limb in assembly.limbs.values()}
        arms = frozenset[str]().union(*(limb.bodies for limb in assembly.limbs.values()))
        self._chassis = assembly.robot_bodies - arms if assembly.base else frozenset()
        self._declared = declared_poses(assembly)
        mocaps = {model.body(body).name for body in np.flatnonzero(model.body_mocapid >= 0)}
        roots = [entity for entity in manifest.entities if entity.mobility != "fixed" or entity.id in mocaps]
        moving = {name for root in roots for name in manifest.subtree(root.id)}
        self._fixed = {name: pose for name, pose in self._declared.poses.items() if name not in moving}
        roots = [root for root in roots if root.shapes and root.parent not in moving and len(root.joints) < 2]
        self._locators = {root.id: Locator(KnownShape(root.shapes), self._guide(root)) for root in roots}
        owners = np.array(assembly.owners)
        geoms = {root.id: np.flatnonzero(np.isin(owners, manifest.welded(root.id))).tolist() for root in roots}
        self._scene = RayScene(model, geoms)
        self._base_cameras = assembly.robot.body.base_cameras
        self._scanned = dict[str, tuple[int, FloorScan]]()
        loose: dict[str, list[int]] = {}
        for geom in solid_geoms(model) if self._base_cameras else ():
            if assembly.owners[geom] in moving:
                loose.setdefault(assembly.owners[geom], []).append(geom)
        self._scanner = FloorScanner(model, self._scene, loose)
        self.actual = simulator.observe()  # for a viewer, never for the executor
        self._frames: dict[str, tuple[int, list[Estimate]]] = {}

    def observe(self) -> Observation:
        self.actual = seen = self._simulator.observe()
        for index, (name, camera) in enumerate(self._cameras.items()):
            frame = int(seen.time_s * camera.rate_hz + 1e-6)
            if name not in self._frames or self._frames[name][0] != frame:
                self._frames[name] = frame, self._capture(name, seen.time_s, (self._seed, index, frame))
        estimates = [each for _, frame in self._frames.values() for each in frame]
        bumps = list(self._bumps(seen))
        return replace(
            seen,
            poses=self._fixed,
            scene_joints={},
            contacts=bumps,
            estimates=estimates,
            floor_scans=self._floor_scans(seen),
            source="camera",
        )

    def apply(self, command: Command) -> None:
        self._simulator.apply(command)

    def _bumps(self, seen: Observation) -> Iterator[Contact]:
        """The bumper's contacts: a mobile base feels where it is touched, but not by what."""
        for first, second, position, force in seen.contacts if self._chassis else ():
            if first in self._chassis and second not in self._assembly.robot_bodies:
                yield Contact(first, UNSEEN, position, force)
            elif second in self._chassis and first not in self._assembly.robot_bodies:
                yield Contact(UNSEEN, second, position, force)

    def _capture(self, name: str, time_s: float, seed: tuple[int, ...]) -> list[Estimate]:
        camera = self._cameras[name]
        scene = self._scene
        scene.arrange(self._simulator.qpos, self._simulator.mocap)
        pose = self._pose(camera)
        return [
            Estimate(entity, name, pose.position, time_s, *found)
            for entity, cloud in scene.capture(camera, pose, np.random.default_rng(seed))
            if (found := self._locators[entity].locate(cloud, time_s))
        ]

    def _pose(self, camera: Camera) -> Transform:
        """Where a camera is, once the rays' scene has been arranged."""
        if camera.arm:
            return self._scene.site(self._sites[camera.arm]) @ Transform.of(camera.position_m, camera.quaternion_xyzw)
        return camera_pose(self._assembly, camera, self._scene.data)

    def _floor_scans(self, seen: Observation) -> list[FloorScan]:
        """The floor scans that are taken at this tick."""
        for index, (name, camera) in enumerate(self._base_cameras.items(), len(self._cameras)):
            frame = int(seen.time_s * camera.rate_hz + 1e-6)
            if name not in self._scanned or self._scanned[name][0] != frame:
                self._scene.arrange(self._simulator.qpos, self._simulator.mocap)
                pose = self._pose(camera)
                points = self._scanner.scan(camera, pose, np.random.default_rng((self._seed, index, frame)))
                self._scanned[name] = frame, FloorScan(name, seen.time_s, points)
        return [scan for _, scan in self._scanned.values() if scan.time_s == seen.time_s]

    def _guide(self, entity: EntityInfo) -> JointConstraint | None:
        """The joint that constrains an entity. It is part of what the entity is fixed to, so is as declared."""
        if not entity.joints:
            return None
        (joint,) = entity.joints
        declared = self._declared
        guide = JointConstraint(joint, declared.poses[entity.id], self._assembly.model.joint(joint.name).pos)
        return replace(guide, closed=guide.closed @ screw(-guide.twist * declared.scene_joints[joint.name]))
