"""The constraints on a pick's grasp: from the call, or else from its affordance, or else from its options."""

from eisa.compiler.context import Context
from eisa.compiler.steps import given, pose_in
from eisa.compiler.transfers import Transfer
from eisa.deployment.scene_binding import GraspAffordance
from eisa.geometry.matrix import IDENTITY_MATRIX, inverse, pose_of, product
from eisa.isa.grasp import Approach, GraspConstraints
from eisa.isa.quantities import Angle, Length
from eisa.isa.spatial import ENTITY, IDENTITY, PoseSE3, Tolerance
from eisa.program import PickCfg
from eisa.robots.presets.options import PickUpOptions

AUTHORED = Tolerance(position=Length(0.005), orientation=Angle(0.1))
ANYWHERE = "center"
# The format's grasp frame closes along its x. This is the pose in that frame of a tool, which closes along its y.
TOOL_IN_GRASP_FRAME = (0.0, 1.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, *IDENTITY_MATRIX[8:])


def grasp_constraints(transfer: Transfer, context: Context) -> GraspConstraints | None:
    """Those on each grasp of a transfer's object, or None if any will do."""
    cfg = transfer.pick.cfg
    entity = transfer.object.id
    if not isinstance(cfg, PickCfg) or context.transfers[transfer.pick.index] is not transfer:
        return None
    options = context.setup.options(transfer.pick, PickUpOptions)
    affordance = context.names.grasp(cfg.grasp, entity)
    own = cfg.grasp_pose and _in_frame_of(entity, cfg.grasp_pose.position, cfg.grasp_pose.quaternion_xyzw)
    places = (
        given(part=cfg.part, pose=own),
        given(part=_link(entity, affordance, context), pose=_afforded_pose(entity, affordance)),
        given(pose=_fixed_pose(entity, options)),
        given(part=None if options.pick_object_part == ANYWHERE else options.pick_object_part),
    )
    fields = next(filter(None, places), {})
    if not ("pose" in fields and fields["pose"].value.quaternion_xyzw):
        fields |= given(approach=_approach(options))
    return GraspConstraints(**fields) if fields else None


def _link(entity: str, affordance: GraspAffordance | None, context: Context) -> str | None:
    """The link to take, if that is a part of the object and not as good as all of it."""
    link = affordance.grasp_link if affordance else None
    names = (part.name for part in context.names.manifest.by_id[entity].parts)
    return link if link and link in (name.removeprefix(f"{entity}/") for name in names) else None


def _afforded_pose(entity: str, affordance: GraspAffordance | None) -> PoseSE3 | None:
    """An affordance that is moved but not turned says only where."""
    if affordance is None or affordance.relative_pose == IDENTITY_MATRIX:
        return None
    tool = pose_of(product(affordance.relative_pose, TOOL_IN_GRASP_FRAME))
    is_turned = pose_of(affordance.relative_pose).quaternion_xyzw != IDENTITY
    return _in_frame_of(entity, tool.position_m, tool.quaternion_xyzw if is_turned else None)


def _fixed_pose(entity: str, options: PickUpOptions) -> PoseSE3 | None:
    """The calibration of the robot that it was written for is taken out, so that it suits any."""
    if options.fixed_object_to_eef is None:
        return None
    grasp_frame = product(options.fixed_object_to_eef, inverse(options.grasp_frame_to_eef))
    tool = pose_of(product(grasp_frame, TOOL_IN_GRASP_FRAME))
    return _in_frame_of(entity, tool.position_m, tool.quaternion_xyzw)


def _in_frame_of(entity: str, position: tuple[float, ...], xyzw: tuple[float, ...] | None) -> PoseSE3:
    return pose_in(ENTITY + entity, position, xyzw, tolerance=AUTHORED)


def _approach(options: PickUpOptions) -> Approach | None:
    direction = given(direction=options.approach_direction)
    if options.rotate_upright is not None:
        return Approach(**direction, lean=Angle(options.rotate_upright), **given(upright=options.obj_upright_direction))
    if options.approach_alignment_max_angle is not None:
        return Approach(**direction, max_angle=Angle(options.approach_alignment_max_angle))
    return None
