"""Whether an observed thing stands or lies, and the refusal of a word that asks for the other."""

from eisa.geometry.posture import postures
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.scene_object import SceneObject


def postures_of(thing: SceneObject) -> tuple[str, ...]:
    """The postures that it has. One that has not been seen has none."""
    return postures(thing) if thing.seen else ()


def require_posture(thing: SceneObject, posture: str, word: str) -> None:
    """Raises `Failure` unless it has the posture that `word` asked for, since no sentence turns a thing over."""
    if posture in postures_of(thing):
        return
    why = f"is not {posture} now" if thing.seen else "has not been seen, so it may not be " + posture
    cause = f"cannot honor {word!r}: {thing.id!r} {why}, and no sentence turns a thing over"
    remedy = "say 'put' to move it as it is"
    if posture == "standing":
        remedy += ", or call eisa.stand in a program"
    raise Failure(Code.PHRASE, f"{cause}; {remedy}", word=word, entity=thing.id)
