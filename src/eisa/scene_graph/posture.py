"""Whether an observed thing stands or lies, and the refusal of a word that asks for the other."""

from eisa.geometry.posture import postures, standing_axes
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.scene_object import SceneObject


def postures_of(thing: SceneObject) -> tuple[str, ...]:
    """The postures that it has. One that has not been seen has none, and nor has one that stands on its top."""
    found = postures(thing) if thing.seen else ()
    if found == ("standing",) and not thing.hollow:
        axes = standing_axes(thing.shape, thing.mass_offset_m)
        return () if len(axes) == 1 and axes[0] @ thing.pose.rotation[2] < -0.9 else found
    return found


def require_posture(thing: SceneObject, posture: str, word: str) -> None:
    """Raises `Failure` unless it has the posture that `word` asked for, for a goal that does not turn it."""
    if posture in postures_of(thing):
        return
    why = f"is not {posture} now" if thing.seen else "has not been seen, so it may not be " + posture
    cause = f"cannot honor {word!r}: {thing.id!r} {why}, and no goal turns it"
    remedy = "say 'put' to move it as it is, or turn it in a clause of its own"
    raise Failure(Code.PHRASE, f"{cause}; {remedy}", word=word, entity=thing.id)
