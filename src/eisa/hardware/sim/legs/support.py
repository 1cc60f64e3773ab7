"""The feet of a standing robot: the frame that they give it, and the polygon that bears it."""

import cmath
from dataclasses import dataclass
from typing import Self

import mujoco
import numpy as np

from eisa.geometry.transform import Transform
from eisa.model.legs import Legs
from eisa.model.mobile_base import planar, standing

CORNERS = (0.5 + 0.5j, -0.5 + 0.5j, -0.5 - 0.5j, 0.5 - 0.5j)


@dataclass(frozen=True)
class Support:
    """The soles' level poses, the base's frame that fits them best, and their convex hull, anticlockwise."""

    soles: list[Transform]
    frame: Transform
    hull: list[complex]

    @classmethod
    def measure(cls, legs: Legs, data: mujoco.MjData) -> Self:
        """From where the feet are."""
        poses = [Transform(data.site_xpos[site], data.site_xmat[site].reshape(3, 3)) for site in legs.soles]
        spots = [planar(pose) for pose in poses]
        places = np.array([complex(x, y) for x, y, _ in spots])
        facings = np.array([cmath.rect(1, heading) for _, _, heading in spots])
        stance = np.array([complex(*leg.stance_m[:2]) for leg in legs.drive.legs])
        heading_rad = cmath.phase(facings.sum() if legs.flat else np.vdot(stance - stance.mean(), places))
        middle = places.mean() - cmath.rect(1, heading_rad) * stance.mean()
        height_m = min(pose.position[2] - leg.stance_m[2] for pose, leg in zip(poses, legs.drive.legs, strict=True))
        corners = [
            complex(place + facing * complex(corner.real * leg.sole_size_m[0], corner.imag * leg.sole_size_m[1]))
            for place, facing, leg in zip(places, facings, legs.drive.legs, strict=True)
            for corner in CORNERS
        ]
        return cls(
            soles=[standing(spot, pose.position[2]) for spot, pose in zip(spots, poses, strict=True)],
            frame=standing(np.array([middle.real, middle.imag, heading_rad]), height_m),
            hull=_hull(corners),
        )

    def depth_m(self, point: complex) -> float:
        """How far a point is inside the polygon. It is negative outside."""
        edges = zip(self.hull, [*self.hull[1:], self.hull[0]], strict=True)
        return min(_left_of(start, end, point) / abs(end - start) for start, end in edges)


def _left_of(start: complex, end: complex, point: complex) -> float:
    return ((point - start) * (end - start).conjugate()).imag


def _hull(points: list[complex]) -> list[complex]:
    """Andrew's monotone chain."""
    ordered = sorted(set(points), key=lambda point: (point.real, point.imag))
    hull: list[complex] = []
    for half in (ordered, ordered[::-1]):
        chain: list[complex] = []
        for point in half:
            while len(chain) > 1 and _left_of(chain[-2], chain[-1], point) <= 0:
                chain.pop()
            chain.append(point)
        hull += chain[:-1]
    return hull
