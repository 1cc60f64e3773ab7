"""Edits the text of a URDF so that MuJoCo keeps its visuals, with their names. Lines keep their numbers."""

import re

from eisa.scene.entities import fresh_name
from eisa.scene.xml_checks import without_comments

ROOT = re.compile(r"\A(?:\s|<[?!][^>]*>)*<robot\b[^>]*>")
NAMED_GEOMETRY = r"""(<{}\b[^>]*?\bname\s*=\s*)(["'])(.+?)\2"""
DISCARD = re.compile(r"""\bdiscardvisual\s*=\s*["'][^"']*["']""")
KEEP = 'discardvisual="false"'


def is_urdf(text: str) -> bool:
    """Whether the root element is `<robot>`."""
    return bool(ROOT.match(without_comments(text)))


def keeping_visuals(text: str) -> str:
    """The URDF with its visuals kept and each name made unique. MuJoCo drops both visuals and repeated names."""
    text = DISCARD.sub("", without_comments(text))
    if re.search(r"<compiler\b", text):
        text = re.sub(r"<compiler\b", f"<compiler {KEEP}", text, count=1)
    elif re.search(r"<mujoco\s*>", text):
        text = re.sub(r"<mujoco\s*>", f"<mujoco><compiler {KEEP}/>", text, count=1)
    else:
        text = ROOT.sub(lambda root: f"{root[0]}<mujoco><compiler {KEEP}/></mujoco>", re.sub(r"<mujoco\s*/>", "", text))
    taken: set[str] = set()
    for tag in ("collision", "visual"):
        text = re.sub(NAMED_GEOMETRY.format(tag), lambda at: at[1] + at[2] + fresh_name(at[3], taken) + at[2], text)
    return text
