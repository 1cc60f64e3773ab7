"""The trial of a hand with fingers: in each synergy it opens, takes a test piece, and holds that against a pull."""

from collections import defaultdict
from collections.abc import Iterator

import mujoco
import numpy as np

from eisa.executor.predicates.grasp_intent import links_in_use
from eisa.executor.predicates.measurement import at_most
from eisa.geometry.transform import Transform, norm, rotation_about
from eisa.hardware.mujoco_driver import SIMULATOR, STEPS_A_PERIOD
from eisa.hardware.protocol import GripCommand
from eisa.hardware.sim.finger_drive import FingerDrive
from eisa.isa.events import Measurement
from eisa.model.assembly import Limb, Rig
from eisa.model.physics import CONTACT_SOLREF

STAGE_S = 2.0
PIECE_KG = 0.1
PIECE_DRAG = 20.0  # N*s/m, as a table would steady it
PIECE_TURN_DRAG = 0.01
PULLED_SHARE = 0.5  # of what the pads' friction should hold
MOST_ASTRAY_RAD = 0.03
MOST_SHIFT_M = 0.01  # the fingers bend by about half of that
AWAY = (0, 0, -10)
ALONG_X = Transform(np.zeros(3), rotation_about(np.array([0, 1.0, 0]), np.pi / 2))


def try_synergies(rig: Rig, resource: str) -> Iterator[tuple[Measurement, str]]:
    """The measurements of each synergy, each with what to change if it is not met."""
    for synergy in rig.limbs[resource].synergies:
        for measurement, remedy in _Bench(rig, rig.limbs[resource].shaped(synergy)).measure():
            yield measurement.model_copy(update={"name": f"{synergy}: {measurement.name}"}), remedy


class _Bench:
    """The robot with no gravity and its arms at home, and a block or a cylinder that is half as wide as it can take."""

    def __init__(self, rig: Rig, limb: Limb) -> None:
        assert limb.manipulator.synergy
        self._limb = limb
        self._gripper = gripper = limb.manipulator.gripper
        self._width_m = (gripper.opening_m + (gripper.min_gap_m or 0)) / 2
        self._wraps = limb.synergies[limb.manipulator.synergy].wraps
        spec = rig.spec.copy()
        spec.option.gravity = [0, 0, 0]
        piece = spec.worldbody.add_body(pos=AWAY)
        piece.add_freejoint()
        kind = mujoco.mjtGeom.mjGEOM_CYLINDER if self._wraps else mujoco.mjtGeom.mjGEOM_BOX
        half_length_m = gripper.pad_width_m * 0.75
        across_m = (self._width_m / 2, half_length_m, 0) if self._wraps else (0.015, self._width_m / 2, half_length_m)
        piece.add_geom(
            type=kind,
            size=across_m,
            mass=PIECE_KG,
            friction=[gripper.pad_friction, 0.005, 0.0001],
            solref=CONTACT_SOLREF,
        )
        self._model = model = spec.compile()
        model.dof_damping[-6:] = [PIECE_DRAG] * 3 + [PIECE_TURN_DRAG] * 3
        others = np.isin(range(model.nv - 6), model.jnt_dofadr[model.actuator_trnid[limb.jaw_drive, 0]], invert=True)
        model.dof_armature[np.flatnonzero(others)] += 1e6  # all but the fingers stands still
        self._data = data = mujoco.MjData(model)
        for each in rig.limbs.values():
            each.place(data.qpos, np.array(each.manipulator.arm.home))
            data.qpos[each.jaw_qpos] = each.jaws.positions(each.manipulator.gripper.opening_m)
        mujoco.mj_forward(model, data)
        self._drive = FingerDrive(model, data, rig.limbs[limb.manipulator.id], SIMULATOR.period_s)

    def measure(self) -> Iterator[tuple[Measurement, str]]:
        limb = self._limb
        gripper = self._gripper
        data = self._data
        self._run(gripper.opening_m)
        astray_rad = np.abs(data.qpos[limb.jaw_qpos] - limb.jaws.positions(gripper.opening_m)).max()
        blocked = (
            "if two links of the hand meet by design, list them under simulation.touching; else change the postures"
        )
        yield at_most("error of its pre-shape", astray_rad, MOST_ASTRAY_RAD, "rad"), blocked

        tool = Transform(data.site_xpos[limb.site].copy(), data.site_xmat[limb.site].reshape(3, 3).copy())
        depth_m = limb.jaws.at(limb.jaws.tip_depths_m, self._width_m) - gripper.pad_length_m / 2
        place = tool @ Transform.of((limb.jaws.across_m, limb.jaws.at(limb.jaws.middles_m, self._width_m), depth_m))
        data.qpos[-7:] = *place.position, *(place @ ALONG_X).quaternion_wxyz
        self._run(0)
        for measurement in links_in_use(self._model, limb, self._forces_n()):
            yield measurement, "check its pads and postures against the fingers"

        before = data.qpos[-7:-4].copy()
        pull_n = PULLED_SHARE * 2 * gripper.pad_friction * gripper.force_n[1]
        data.xfrc_applied[-1, :3] = pull_n * tool.rotation[:, 0]
        self._run(0)
        slip = at_most(f"movement under a pull of {pull_n:.1f} N", norm(data.qpos[-7:-4] - before), MOST_SHIFT_M, "m")
        yield slip, "lower its force_n to what the motors give, or raise max_joint_effort"

    def _run(self, gap_m: float) -> None:
        command = GripCommand(gap_m, self._gripper.force_n[1], self._limb.manipulator.synergy)
        for _ in range(round(STAGE_S / SIMULATOR.period_s)):
            self._data.ctrl[self._limb.jaw_drive] = self._drive.control(command)
            mujoco.mj_step(self._model, self._data, STEPS_A_PERIOD)

    def _forces_n(self) -> dict[str, float]:
        """The force of each link on the test piece."""
        model = self._model
        forces_n = defaultdict[str, float](float)
        force = np.zeros(6)
        for index, (link, piece) in enumerate(np.sort(model.geom_bodyid[self._data.contact.geom])):
            mujoco.mj_contactForce(model, self._data, index, force)
            forces_n[model.body(link).name] += force[0] * (piece == model.nbody - 1)
        return forces_n
