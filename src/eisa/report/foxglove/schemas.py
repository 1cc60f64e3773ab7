"""The topics, and the JSON Schema of each. Lichtblick's parser follows no `$ref`, so each type is written in place.

A schema that is named `foxglove.*` has the fields of that type which are used here.
"""

from typing import Any, NamedTuple

Schema = dict[str, Any]
NUMBER: Schema = {"type": "number"}
INTEGER: Schema = {"type": "integer"}
TEXT: Schema = {"type": "string"}
FLAG: Schema = {"type": "boolean"}
BYTES: Schema = {"type": "string", "contentEncoding": "base64"}


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties}


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


TIME = _object(sec=INTEGER, nsec=INTEGER)
VECTOR = _object(x=NUMBER, y=NUMBER, z=NUMBER)
QUATERNION = _object(x=NUMBER, y=NUMBER, z=NUMBER, w=NUMBER)
POSE = _object(position=VECTOR, orientation=QUATERNION)
COLOR = _object(r=NUMBER, g=NUMBER, b=NUMBER, a=NUMBER)
TRANSFORM = _object(timestamp=TIME, parent_frame_id=TEXT, child_frame_id=TEXT, translation=VECTOR, rotation=QUATERNION)
MODEL = _object(pose=POSE, scale=VECTOR, color=COLOR, override_color=FLAG, url=TEXT, media_type=TEXT, data=BYTES)
LINE = _object(type=INTEGER, pose=POSE, thickness=NUMBER, scale_invariant=FLAG, points=_array(VECTOR), color=COLOR)
ENTITY = _object(
    timestamp=TIME, frame_id=TEXT, id=TEXT, lifetime=TIME, frame_locked=FLAG, lines=_array(LINE), models=_array(MODEL)
)
SCENE_UPDATE = _object(entities=_array(ENTITY))


def _named(key: str, **fields: Schema) -> Schema:
    """A stamped list of things by name, from which a plot picks one as in `/margins.margins[:]{name=="x"}.share`."""
    return _object(timestamp=TIME, **{key: _array(_object(name=TEXT, **fields))})


JOINT_STATES = _named("joints", position=NUMBER, velocity=NUMBER, effort=NUMBER)


class Topic(NamedTuple):
    """A channel, and the name and JSON Schema of its messages."""

    name: str
    type_name: str
    schema: Schema


TRANSFORMS = Topic("/tf", "foxglove.FrameTransforms", _object(transforms=_array(TRANSFORM)))
SCENE = Topic("/scene", "foxglove.SceneUpdate", SCENE_UPDATE)
CONTACTS = Topic("/contacts", "foxglove.SceneUpdate", SCENE_UPDATE)
JOINTS = Topic("/joint_states", "foxglove.JointStates", JOINT_STATES)
COMMANDS = Topic("/joint_commands", "foxglove.JointStates", JOINT_STATES)
GRIPPERS = Topic(
    "/grippers",
    "eisa.Grippers",
    _named("grippers", gap_m=NUMBER, force_n=NUMBER, target_gap_m=NUMBER, max_force_n=NUMBER),
)
TOOLS = Topic(
    "/tools", "eisa.Tools", _named("tools", position_m=VECTOR, speed_m_s=NUMBER, force_n=VECTOR, torque_nm=VECTOR)
)
MARGINS = Topic("/margins", "eisa.Margins", _named("margins", share=NUMBER))
EVENTS = Topic(
    "/events", "foxglove.Log", _object(timestamp=TIME, level=INTEGER, message=TEXT, name=TEXT, file=TEXT, line=INTEGER)
)
