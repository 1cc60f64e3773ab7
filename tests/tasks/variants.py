"""A bundled task's scene with its geometry stated, so that a test of a hard case does not rest on a seed."""

import json
import shutil
from typing import NamedTuple

from eisa._util.documents import read_document
from eisa.api.config import RunConfig
from eisa.bench.outcome import measure
from eisa.tasks import bundled_tasks


class Stated(NamedTuple):
    """How one object differs from what `env.yaml` writes. `resistance` is a factor for its joints."""

    shift_m: tuple = (0, 0)
    turn_deg: float = 0
    scale: float | tuple | None = None
    mass_kg: float | None = None
    resistance: float | None = None

    def events(self, uid):
        pose = {"position_range": (*self.shift_m, 0), "rotation_range": (0, 0, self.turn_deg)}
        values = {
            "rigid_object_pose": pose if any(self.shift_m) or self.turn_deg else None,
            "rigid_object_scale": self.scale and {"scale_range": self.scale},
            "rigid_object_mass": self.mass_kg and {"mass_range": self.mass_kg},
            "joint_resistance": self.resistance and {"factor_range": self.resistance},
        }
        for kind, given in values.items():
            if given:
                params = {"entity_cfg": {"uid": uid}} | {key: (value, value) for key, value in given.items()}
                yield f"{uid}_{kind}", {"func": f"randomize_{kind}", "params": params}


def variant(folder, task, **objects):
    """The task's `env.yaml`, with these objects as stated and nothing left to chance."""
    file = shutil.copytree(bundled_tasks()[task].program.parent, folder / task) / "env.yaml"
    env = read_document(file).data
    events = dict(event for uid, stated in objects.items() for event in stated.events(uid))
    file.write_text(json.dumps({**env, "env": {"events": events}}))
    return file


def outcome_of(folder, task, robot, **objects):
    """The status and the message of a run in such a scene. A success is judged again from its physics record."""
    scene = variant(folder, task, **objects)
    outcome = measure(scene.with_name("program.yaml"), RunConfig(scene=scene, robot=robot))
    return outcome.status, outcome.message
