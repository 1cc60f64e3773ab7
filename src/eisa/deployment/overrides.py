"""The little that a deployment may change about its robot."""

from eisa.isa.base import Bounded, Id, Model, Point
from eisa.robots import Robot


class Overrides(Model):
    """The robot's name, base pose and home. `init_rot` is Rx Ry Rz in degrees; `init_qpos` goes by `control_parts`.

    Values for the other parts may follow, and have no effect: jaws start open.
    """

    uid: Id | None = None
    init_pos: Point | None = None
    init_rot: Point | None = None
    init_qpos: tuple[Bounded, ...] | None = None

    def of_robot(self, robot: Robot) -> Robot:
        """The robot with this name and home. Raises `ValueError` for an `init_qpos` of the wrong length."""
        if self.uid is None and self.init_qpos is None:
            return robot
        body = robot.body
        arms = dict(robot.body.arms)
        start = 0
        if (values := self.init_qpos) is not None:
            if not (least := arm_joint_count(robot)) <= len(values) <= sum(map(len, body.control_parts.values())):
                raise ValueError(f"has {len(values)} values, but {robot.id} has {least} arm joints; give one for each")
            for part in (part for part in body.control_parts if part in arms):
                end = start + len(body.control_parts[part])
                arms[part] = arms[part].model_copy(update={"home": values[start:end]})
                start = end
            body = body.model_copy(update={"arms": arms, "start": None})  # so that it starts at that home
        update = {"embodiment_id": self.uid or robot.id, "simulation": body}
        return Robot(robot.embodiment.model_copy(update=update), robot.document, robot.loader_version)


def arm_joint_count(robot: Robot) -> int:
    """How many joints the robot's arms have in all."""
    return sum(len(robot.body.control_parts[part]) for part in robot.body.arms)
