"""Geometric queries on the simulator's state, for the disturbance scripts."""

from collections.abc import Generator
from itertools import product

import mujoco
import numpy as np

from eisa.geometry.transform import UP, Array, Transform
from eisa.hardware.sim.disturbances.script import POLL_S, Disturbance
from eisa.model import Assembly
from eisa.model.assembly import Indices, Limb
from eisa.scene.entities import ROBOT_PREFIX

FAR_M = 1.0


class StateView:
    """The simulator's state, and the log of disturbances.

    `robot`, `scene` and `movable` (the robot and all on joints) list solid geoms. `loose` lists free bodies.
    """

    def __init__(self, assembly: Assembly, data: mujoco.MjData, log: list[Disturbance]) -> None:
        self.assembly = assembly
        self.data = data
        self.limbs = list(assembly.limbs.values())
        self.model = model = assembly.model
        self._log = log
        self._scratch = mujoco.MjData(model)
        self._solid = (model.geom_contype | model.geom_conaffinity) > 0
        of_robot = np.array([owner.startswith(ROBOT_PREFIX) for owner in assembly.owners])
        self.robot = np.flatnonzero(self._solid & of_robot)
        self.scene = np.flatnonzero(self._solid & ~of_robot)
        unfixed = self.scene[model.body_dofnum[model.body_weldid[model.geom_bodyid[self.scene]]] > 0]
        self.movable = np.concatenate([self.robot, unfixed])
        entities = assembly.manifest.entities
        self.loose: list[int] = [model.body(e.id).id for e in entities if e.mobility == "movable" and not e.person]

    def begin(self, kind: str, body: int) -> Disturbance:
        """Logs that a disturbance of this body starts now."""
        name = self.model.body(body).name
        now_s = round(self.data.time, 3)
        self._log.append(entry := Disturbance(kind=kind, entity=name, start_s=now_s, end_s=None, figures={}))
        return entry

    def end(self, entry: Disturbance, **figures: float | bool) -> None:
        """Logs that it ends now, with these measurements."""
        entry["end_s"] = round(self.data.time, 3)
        entry["figures"] |= figures

    def geoms(self, body: int) -> Indices:
        """The solid geoms of a child of the world and its descendants."""
        return np.flatnonzero(self._solid & (self.model.body_rootid[self.model.geom_bodyid] == body))

    def mocap_position(self, body: int) -> Array:
        """A mocap body's position, as a view: writing to it moves the body."""
        return np.asarray(self.data.mocap_pos[self.model.body_mocapid[body]])

    def tool(self, limb: Limb) -> Transform:
        """The tool's pose in the world."""
        return Transform(self.data.site_xpos[limb.site].copy(), self.data.site_xmat[limb.site].reshape(3, 3).copy())

    def tool_velocity(self, limb: Limb) -> Array:
        """The tool point's linear velocity in the world."""
        twist = np.empty(6)
        mujoco.mj_objectVelocity(self.model, self.data, mujoco.mjtObj.mjOBJ_SITE, limb.site, twist, 0)
        return twist[3:]

    def until_a_tool_moves(self, distance_m: float) -> Generator[float, None, Limb]:
        """Waits until any tool has moved this far, and returns its limb."""
        starts = [self.tool(limb).position for limb in self.limbs]
        while True:
            yield POLL_S
            for limb, start in zip(self.limbs, starts, strict=True):
                if np.linalg.norm(self.tool(limb).position - start) > distance_m:
                    return limb

    def touching(self, body: int) -> set[str]:
        """The entities and robot bodies in contact with a child of the world."""
        pairs = self.data.contact.geom
        own = self.model.body_rootid[self.model.geom_bodyid[pairs]] == body
        return {self.assembly.owners[geom] for geom in pairs[own[:, ::-1] & ~own]}

    def depth_m(self, point: Array, body: int) -> float:
        """The distance from a point down to the first surface that is not this body's."""
        return float(mujoco.mj_ray(self.model, self.data, point, -UP, None, 1, body, None))

    def gap_m(self, these: Indices, those: Indices, shift: Array | float = 0.0, most_m: float = FAR_M) -> float:
        """The least distance between two sets of geoms if the first were shifted, or `most_m` if it is more."""
        model = self.model
        scratch = self._scratch
        those = those[~np.isin(those, these)]
        scratch.geom_xpos[:] = self.data.geom_xpos
        scratch.geom_xmat[:] = self.data.geom_xmat
        scratch.geom_xpos[these] += shift
        radii = np.where(model.geom_rbound > 0, model.geom_rbound, np.inf)  # a plane's is given as zero
        apart = np.linalg.norm(scratch.geom_xpos[these, None] - scratch.geom_xpos[those], axis=2)
        bounds = (apart - radii[these, None] - radii[those]).ravel()
        pairs = list(product(these, those))
        for index in np.argsort(bounds):
            if bounds[index] >= most_m:
                break
            most_m = min(most_m, mujoco.mj_geomDistance(model, scratch, *pairs[index], most_m, None))
        return float(most_m)
