"""Color names for RGB values."""

import colorsys

# Degrees of hue: where a color is plainly meant, and where it may be.
HUE_RANGES = {
    "red": ((-15, 14), (-25, 20)),
    "orange": ((14, 42), (10, 48)),
    "yellow": ((42, 68), (38, 75)),
    "green": ((68, 168), (62, 185)),
    "cyan": ((168, 195), (160, 205)),
    "blue": ((195, 255), (175, 268)),
    "purple": ((255, 305), (245, 325)),
    "pink": ((305, 345), (290, 355)),
}


def color_terms(rgb: tuple[float, ...]) -> tuple[str, set[str]]:
    """The basic color term for an RGB value, and all the terms that someone might use for it."""
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb[:3])
    if value < 0.2 or saturation < 0.15:
        shade = "black" if value < 0.25 else "white" if value > 0.82 else "grey"
        return shade, {shade, *["white"] * (value > 0.72), *["black"] * (value < 0.35)}
    plain, loose = (
        [name for name, ranges in HUE_RANGES.items() if (hue * 360 - ranges[k][0]) % 360 < ranges[k][1] - ranges[k][0]]
        for k in range(2)
    )
    if "orange" in loose and (value < 0.7 or saturation < 0.5):
        plain = ["brown"]
    elif plain == ["red"] and saturation < 0.5 and value > 0.7:
        plain = ["pink"]
    return plain[0], {*plain, *loose}
